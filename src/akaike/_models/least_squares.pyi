import numpy as np

from akaike._models.sample import Sample

class Collinear(Exception): ...
class NotFinite(Exception): ...

class Design:
    inverse: np.ndarray
    means: list[float]
    scales: list[float]
    def __init__(
        self, x: np.ndarray, weights: np.ndarray | None, centred: bool, names: tuple[str, ...]
    ) -> None: ...
    def solve(self, sample: Sample) -> tuple[dict[str, float], bool]: ...

def exact_dot(a: list[float], b: list[float]) -> float: ...
