"""The stationary Gaussian model: its autocovariances and its exact likelihood."""

import math
from typing import Any

import numpy as np

from akaike._arguments import read_count, read_finite
from akaike._models.arrays import as_array, is_masked_array
from akaike._models.sample import Sample
from akaike._models.stationary import direct_autocovariance, mirrored_deviations, toeplitz_loglik
from akaike._observations import read_series

#: The most values × lags that `stationary_loglik` takes: 100,000 values with every lag.
MAX_WORK = 10**10
# Direct sums beat the FFT up to about this many lags.
_DIRECT_LAGS = 256


def autocovariance(y: Any, max_lag: int | None = None) -> np.ndarray:
    """The sample autocovariances Ĉₖ = (1/N) Σ (yₙ − ȳ)(yₙ₋ₖ − ȳ).

    The divisor is N at every lag, which makes their Toeplitz matrix positive definite.

    Parameters
    ----------
    y : array_like
        A series without gaps.
    max_lag : int, optional
        The last lag; by default N − 1.

    Returns
    -------
    ndarray
        Lags 0 to `max_lag`.

    Examples
    --------
    >>> import akaike
    >>> akaike.autocovariance([1, 2, 3, 4], max_lag=2).tolist()
    [1.25, 0.3125, -0.375]
    """
    values = as_array(y, "y")
    if values.ndim != 1 or not values.size or is_masked_array(y):
        read_series(y, "y")  # names the fault, if there is one
    n = len(values)
    last = n - 1 if max_lag is None else read_count(max_lag, "max_lag")
    if last >= n:
        raise ValueError(f"max_lag must be less than the length of y, {n}, but is {last}")
    # The later lags of a short series have few terms.
    is_direct = last * (1 - last / (2 * n)) <= _DIRECT_LAGS * (1 + 512 / n)
    # A variance in this range shows that the values were finite, which saves a pass to check them.
    if is_direct and 1e-200 < (acov := direct_autocovariance(values, last, 1.0))[0] < 1e200:
        return acov
    sample = read_series(values, "y")
    if sample.sd and not 1e-153 < sample.sd < 1e153:
        raise ValueError(
            f"the variance of y, {sample.sd:.3g} squared, is beyond float64; rescale y"
        )
    if is_direct:
        return direct_autocovariance(values, last, sample.sd)
    return _fourier_autocovariance(sample, last)


def _fourier_autocovariance(sample: Sample, max_lag: int) -> np.ndarray:
    """Through the periodogram at odd frequencies, for which three cosine transforms are enough."""
    from scipy import fft

    n = len(sample)
    length = fft.next_fast_len(n, real=True)
    rows, unit = mirrored_deviations(sample, length)
    parts = fft.dct(rows, 3, overwrite_x=True)  # twice the real and imaginary parts, but for sign
    np.square(parts, out=parts)
    power = np.add(parts[0], parts[1], out=parts[0])
    sums = fft.dct(power, 2, overwrite_x=True)[: max_lag + 1]
    sums /= 8.0 * length * n
    return sums * (unit * unit)


def stationary_loglik(y: Any, mean: float, acov: Any) -> float:
    """The exact log-likelihood of y ~ N(mean, C), where C[i, j] = acov[|i − j|].

    It takes time proportional to ``len(y) * len(acov)``, which may be at most 10¹⁰, and memory
    proportional to ``len(y)``.

    Parameters
    ----------
    y : array_like
        A series without gaps.
    mean : float
    acov : array_like
        Autocovariances from lag 0. Lags past its end are zero.

    Returns
    -------
    float

    Raises
    ------
    ValueError
        If C is not positive definite. The message names the lag at which it fails.

    Examples
    --------
    >>> import akaike
    >>> round(akaike.stationary_loglik([0.3, -0.1, 0.8], 0.0, [1.25, 0.5]), 6)
    -3.362229
    """
    sample, lags = read_series(y, "y"), read_series(acov, "acov", "")
    mean = read_finite(mean, "mean")
    n, variance = len(sample), float(lags.values[0])
    if not variance > 0:
        raise ValueError(
            f"acov is not positive definite at lag 0: the variance acov[0] is {variance}"
        )
    m = min(len(lags), n)
    if m > 64 and abs(float(lags.values[m - 1])) <= 1e-40 * variance:
        # Lags this small change nothing, and would cost time.
        sizes = np.abs(lags.values[:m], dtype=np.float64)
        m = int(np.flatnonzero(sizes > 1e-40 * variance)[-1]) + 1
    if n * m > MAX_WORK:
        raise ValueError(
            f"y has {n:,} values and acov {m:,} lags, which is past the limit of {MAX_WORK:.0e} "
            f"on their product; shorten acov to {MAX_WORK // n:,} lags, or fit an AR model"
        )
    value, lag = toeplitz_loglik(sample, mean, lags, m)
    if lag:
        advice = (
            "" if lag < len(lags) else "; lags past its end count as zero, so extend or taper it"
        )
        raise ValueError(
            f"acov is not positive definite at lag {lag}: no stationary series has these "
            f"autocovariances at lags 0 to {lag}{advice}"
        )
    # Only an overflow of the standardised values can give NaN.
    return -math.inf if math.isnan(value) else value
