from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

class Named:
    grad: Callable[..., Any] | None
    hess: Callable[..., Any] | None
    n_terms: int
    def __init__(
        self,
        names: tuple[str, ...],
        loglik: Callable[..., Any],
        grad: Callable[..., Any] | None,
        hess: Callable[..., Any] | None,
    ) -> None: ...
    def total(self, x: np.ndarray) -> float: ...
    def terms(self, x: np.ndarray) -> np.ndarray: ...
    def score(self, x: np.ndarray) -> np.ndarray: ...
    def hessian(self, x: np.ndarray) -> Any: ...

class Ending:
    stop: str
    x: np.ndarray
    value: float
    grad: np.ndarray
    inv_hessian: np.ndarray
    held: list[float]
    noise: float
    factor: np.ndarray
    n_iter: int
    n_evals: int
    n_grad_evals: int
    runaway: str | None

def climb(
    f: Callable[[np.ndarray], Any] | Named,
    grad: Callable[[np.ndarray], Any] | None,
    hess: Callable[[np.ndarray], Any] | None,
    start: np.ndarray,
    lower: np.ndarray | None,
    upper: np.ndarray | None,
    *,
    steps: list[tuple[np.ndarray, float, np.ndarray, np.ndarray, float]] | None = None,
    callback: Callable[[np.ndarray], Any] | None = None,
    max_iter: int | None = None,
    is_loglik: bool = False,
    size: float = ...,
    tolerance: float = ...,
    first_inv_hessian: np.ndarray | None = None,
) -> Ending: ...
def measure_steps(
    loglik: Callable[[np.ndarray], float],
    score: Callable[[np.ndarray], list[float]] | None,
    x: list[float],
    lower: Sequence[float],
    upper: Sequence[float],
    errors: list[float],
    size: float,
    noise: float,
) -> tuple[list[list[float]], list[float], float]: ...
