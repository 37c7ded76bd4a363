"""Power transforms of Dask collections."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from akaike._dask.chunks import as_dask_array
from akaike._dask.sample import DaskSums
from akaike._models.transform import BOX_COX
from akaike._transforms.arguments import not_positive

if TYPE_CHECKING:
    from akaike._transforms.maps import PowerTransform


def map_lazily(function: Callable[[Any], Any], given: Any, out: Any) -> Any:
    """A collection of the same kind. Errors come when it is computed, and count within a chunk."""
    if out is not None:
        raise ValueError("out cannot be used with a Dask collection, whose result is lazy")
    if hasattr(given, "map_partitions"):
        return given.map_partitions(function, meta=function(given._meta))
    array = as_dask_array(given)
    return array.map_blocks(function, meta=array._meta.astype(np.float64))


def log_jacobian(transform: PowerTransform, y: Any) -> float:
    sums = DaskSums.flat(y, "y")
    total = transform._map.log_jacobian(sums)
    if math.isfinite(total):
        return total + 0.0
    sums.check_finite()
    if transform._kind == BOX_COX and (culprit := sums.first(lambda values: values <= 0)):
        raise not_positive("y", culprit)
    raise ValueError(f"the log Jacobian of {transform!r} overflows")
