"""The information criteria of one fit, or of arrays of fits."""

from typing import Any

import numpy as np

#: How each is printed.
CRITERIA = {"aic": "AIC", "aicc": "AICc", "bic": "BIC", "tic": "TIC"}


def aic(loglik: Any, k: Any) -> Any:
    return 2 * (k - loglik)


def aicc(loglik: Any, k: Any, n: Any) -> Any:
    """It is inf where n ≤ k + 1, unless nothing was estimated."""
    spare = n - k - 1
    penalty = 2 * k * (k + 1) / (spare + (spare == 0))
    return aic(loglik, k) + np.where((spare <= 0) & (k > 0), np.inf, penalty)


def bic(loglik: Any, k: Any, n: Any) -> Any:
    return k * np.log(n) - 2 * loglik


def check_criterion(criterion: str) -> str:
    if not isinstance(criterion, str) or criterion.lower() not in CRITERIA:
        raise ValueError(f"criterion must be one of {', '.join(CRITERIA)}, but is {criterion!r}")
    return criterion.lower()
