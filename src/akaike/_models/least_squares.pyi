import numpy as np

from akaike._models.fitter import Fitter

EXACT: int
OVERFLOWED: int
WRONG_LENGTH: int

class Collinear(Exception): ...
class NotFinite(Exception): ...

class Design:
    inverse: np.ndarray
    means: list[float]
    scales: list[float]
    def __init__(self, x: np.ndarray, weights: np.ndarray | None, centred: bool) -> None: ...
    def basis(self) -> np.ndarray: ...

class LeastSquares(Fitter):
    def __init__(self, design: Design, scale: float, many: bool) -> None: ...

def exact_dot(a: list[float], b: list[float]) -> float: ...
