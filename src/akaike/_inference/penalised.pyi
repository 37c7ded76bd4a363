from collections.abc import Callable, Mapping

import numpy as np

from akaike._inference.likelihood import Likelihood

class Axis:
    name: str
    bounds: tuple[float, float]
    is_reciprocal: bool
    def __init__(self, likelihood: Likelihood, name: str, stderr: float) -> None: ...

class Penalised:
    target: float
    stiffness: float
    def __init__(
        self,
        likelihood: Likelihood,
        axes: list[Axis],
        mix: list[list[float]],
        quantile: Callable[[Mapping[str, float]], float],
        stderr: float,
        step: float,
    ) -> None: ...
    def params(self, point: np.ndarray) -> dict[str, float]: ...
    def first_slopes(self) -> list[float]: ...
    def __call__(self, point: np.ndarray) -> float: ...
    def forward_slopes(self, point: np.ndarray) -> list[float]: ...
