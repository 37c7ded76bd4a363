from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from akaike._models.fitter import Fitter
from akaike._models.sample import Sample

DOMAIN: int
OUTSIDE: int
TIES: int
COLLAPSE: int
SHAPE_LIMIT: int

class DistributionFitter(Fitter):
    def __init__(
        self,
        name: str,
        names: tuple[str, ...],
        fixed: Mapping[str, float],
        start: Sequence[float] | None = None,
    ) -> None: ...
    def run_corrected(
        self,
        everything: Sample,
        exact: Sample,
        function: Callable[[list[float]], tuple[float, Any]],
        intervals: Any,
    ) -> tuple[int, list[float]]: ...
    @property
    def domain(self) -> int: ...
    @property
    def walled(self) -> bool: ...
    def units(self, values: Sequence[float]) -> list[float]: ...
    def admits(self, sample: Sample) -> bool: ...
    def to_closure(self, values: Iterable[float]) -> list[float]: ...
    def from_closure(self, wider: Iterable[float]) -> list[float]: ...
    def term_scores(
        self, sample: Sample, values: Sequence[float], wanted: Sequence[int]
    ) -> np.ndarray: ...
    def loglik_and_score(
        self, sample: Sample, values: Sequence[float], with_score: bool
    ) -> tuple[float, list[float] | None]: ...

def gamma_shape_information(shape: float) -> float: ...
