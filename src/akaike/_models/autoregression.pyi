from collections.abc import Sequence
from typing import Any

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
MAX_ORDER: int
MAX_DIFF: int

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

class Filter:
    def __init__(
        self, theta: Sequence[float], mean: float, sigma2: float, diff: int, season: int | None
    ) -> None: ...
    def log_sds(self, n: int) -> list[float]: ...
    def errors(self, y: object, standardized: bool, checked: bool) -> Any: ...
    def color(self, x: np.ndarray) -> None: ...
