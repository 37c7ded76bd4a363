from collections.abc import Sequence

import numpy as np

from akaike._models.fitter import Fitter
from akaike._models.sample import Sample

TOO_SHORT: int
PREDICTABLE: int
NEARLY_PREDICTABLE: int
CONSTANT_DIFFERENCES: int
NOT_STATIONARY: int
VARIANCE_OUT_OF_RANGE: int
DEFAULT_TOP: int

def default_max_order(n: int) -> int: ...
def layout(width: int) -> tuple[int, int, int]: ...

class ARFitter(Fitter):
    top: int
    diff: int
    season: int
    order_at: int
    theta_at: int
    aic_at: int
    def __init__(
        self, top: int, choose: bool, automatic: bool, diff: int, season: int, held: Sequence[float]
    ) -> None: ...
    def covariance_factor(self, sample: Sample) -> np.ndarray | None: ...

class PowerARFitter(Fitter):
    inner: ARFitter
    def __init__(self, inner: ARFitter, kind: int, lower: float, upper: float) -> None: ...

def theta_of(coef: Sequence[float]) -> list[float] | None: ...
def prediction_errors(
    theta: Sequence[float],
    values: np.ndarray,
    diff: int,
    season: int | None,
    mean: float,
    sigma2: float,
    logs: list[float] | None,
) -> tuple[np.ndarray, bool]: ...
def color(theta: Sequence[float], noise: np.ndarray, mean: float, sigma: float) -> None: ...
