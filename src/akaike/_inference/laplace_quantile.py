"""The exact profile of Laplace's quantile, whose maxima lie on kinks that stall a climb."""

import math
from bisect import bisect_left

import numpy as np

from akaike._inference.intervals import Drop
from akaike._inference.likelihood import Likelihood


def laplace_drop(likelihood: Likelihood, z: float) -> Drop:
    """The profile of q = loc + z scale, for complete data with both parameters estimated."""
    sample, centre, unit = likelihood.sample, *likelihood.params.values()
    way, z, n = math.copysign(1.0, z), abs(z), sample.n_obs  # mirrored, so that loc ≤ q
    x = (sample.values.astype(np.float64, copy=False) - centre) * (way / unit)
    if sample.weights is None:
        x.sort()
        weights = np.ones(len(x))
    else:
        order = x.argsort()
        x, weights = x[order], sample.weights[order]
    counts, sums = (np.append(0.0, terms).cumsum() for terms in (weights, weights * x))

    def spread(k: int, at: float) -> float:
        """The mean of |x − at|, continued as the line that it is with k values below `at`."""
        return float(sums[-1] - 2 * sums[k] - (n - 2 * counts[k]) * at) / n

    def drop(value: float) -> float:
        # ℓ is concave in 1/scale, and on each line it is greatest at scale = spread(k, q).
        q = (value - centre) * (way / unit)
        k = bisect_left(range(len(x)), True, key=lambda k: q - z * max(spread(k, q), 0) <= x[k])
        scale = spread(k, q)
        if k and q - z * scale < x[k - 1]:
            scale = float(q - x[k - 1]) / z
        return n * (math.log(scale) + spread(k, q - z * scale) / scale - 1)

    return drop
