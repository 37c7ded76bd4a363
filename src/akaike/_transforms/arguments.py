"""Checks the arguments of a transform, and gives its result the form of its input."""

from typing import Any

import numpy as np

from akaike._models.arrays import is_masked_array, masked_like
from akaike._models.transform import MET_OUTSIDE, MET_OVERFLOW

FAULTS = MET_OUTSIDE | MET_OVERFLOW


def refused_by(out_of_range: str) -> int:
    """The flags of an inverse that are errors under this policy."""
    if out_of_range not in ("raise", "nan"):
        raise ValueError(f'out_of_range must be "raise" or "nan", but is {out_of_range!r}')
    return FAULTS if out_of_range == "raise" else 0


def not_positive(name: str, culprit: str, other: str = '"yeojohnson"') -> ValueError:
    return ValueError(
        f"{name} must be positive for Box-Cox, but {culprit}; "
        f"use {other} (Yeo-Johnson), which takes any sign"
    )


def check_out(out: Any, values: np.ndarray) -> np.ndarray:
    if not isinstance(out, np.ndarray) or is_masked_array(out):
        raise TypeError(f"out must be a NumPy array, but is a {type(out).__name__}")
    if not (out.dtype == np.float64 or out.dtype == np.float32 == values.dtype):
        raise WrongOut(
            f"out must have dtype float64, or float32 if the input has, but has dtype {out.dtype}"
        )
    if out.shape != values.shape:
        raise ValueError(f"out must have the input's shape, {values.shape}, but has {out.shape}")
    if not (out.flags.writeable and out.flags.aligned):
        raise ValueError("out must be writeable and aligned, but is read-only or unaligned")
    return np.asarray(out)


class WrongOut(TypeError, ValueError):
    """An `out` array of the wrong dtype."""


def like(given: Any, result: np.ndarray) -> Any:
    """The result as a float, or with the mask or the pandas labels of what was given."""
    if not result.ndim:
        return float(result)
    if getattr(given, "shape", None) != result.shape:
        return result
    if is_masked_array(given):
        return masked_like(given, result)
    if hasattr(given, "iloc"):
        labels = {"name": given.name} if result.ndim == 1 else {"columns": given.columns}
        return type(given)(result, index=given.index, copy=False, **labels)
    return result
