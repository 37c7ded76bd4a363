"""The Box-Cox and Yeo-Johnson transforms."""

from __future__ import annotations

import math
from functools import partial
from typing import Any, ClassVar

import numpy as np

from akaike._arguments import read_count, read_finite
from akaike._models.arrays import as_array, is_dask, place, unmask
from akaike._models.gaps import overwritten
from akaike._models.transform import (
    BOX_COX,
    CAME_OUT_FLAT,
    YEO_JOHNSON,
    PowerMap,
)
from akaike._transforms.arguments import (
    FAULTS,
    check_out,
    like,
    not_positive,
    refused_by,
)
from akaike._transforms.forecast import back_transformed_mean


class PowerTransform:
    """What `BoxCox` and `YeoJohnson` share. An instance is immutable."""

    __slots__ = ("_center", "_lmbda", "_map")
    #: The kernels' number for the kind, which is the offset in its formula.
    _kind: ClassVar[int]

    def __init__(self, lmbda: float, center: float | None = None) -> None:
        self._lmbda = lmbda = read_finite(lmbda, "lmbda")
        if center is not None:
            center = read_finite(center, "center")
            if self._kind == BOX_COX and center <= 0:
                raise ValueError(f"center must be positive for Box-Cox, but is {center}")
        self._center, self._map = center, PowerMap(self._kind, lmbda, center)

    @property
    def lmbda(self) -> float:
        """The power λ."""
        return self._lmbda

    @property
    def center(self) -> float | None:
        """The value that maps to 0 with slope 1; None for the textbook form."""
        return self._center

    def __call__(self, y: Any, out: np.ndarray | None = None) -> Any:
        """Transform `y`, of any shape. NaN passes through, and a pandas index is kept.

        Parameters
        ----------
        y : array_like
        out : ndarray, optional
            Where to write: float64 (or float32 if `y` is) of the same shape. It may be `y`.

        Raises
        ------
        ValueError
            If a value is outside the domain or overflows, or if clearly different values would
            all come out as one.

        Examples
        --------
        >>> import akaike
        >>> akaike.BoxCox(0.5)([1, 4, 9]).round(12).tolist()
        [0.0, 2.0, 4.0]
        """
        if (z := self._map.quick(y, out, False)) is not None:
            return z
        return self._apply(y, out, False, FAULTS | CAME_OUT_FLAT)

    def inverse(self, z: Any, out: np.ndarray | None = None, *, out_of_range: str = "raise") -> Any:
        """The y whose transform is `z`. Of a forecast's mean or median, it gives the median.

        Parameters
        ----------
        z : array_like
        out : ndarray, optional
            As for the transform.
        out_of_range : {"raise", "nan"}
            What to do with a z that no y maps to. With ``"nan"``, a y that overflows is inf.

        Examples
        --------
        >>> import akaike
        >>> akaike.BoxCox(-0.5).inverse([0.0, 1.0, 3.0], out_of_range="nan").round(12).tolist()
        [1.0, 4.0, nan]
        """
        if out_of_range == "raise" and (y := self._map.quick(z, out, True)) is not None:
            return y
        return self._apply(z, out, True, refused_by(out_of_range))

    def inverse_mean(self, mean: Any, sd: Any, *, method: str = "exact") -> Any:
        """The mean of y, where its transform is normal: the back-transformed mean of a forecast.

        Parameters
        ----------
        mean, sd : array_like
            The forecast's mean and standard deviation on the transformed scale. They broadcast.
        method : {"exact", "taylor"}
            ``"exact"`` integrates. For Box-Cox with λ > 0, what lies below the range counts as
            y = 0. Where the inverse has a pole (λ < 0, or λ > 2 for Yeo-Johnson) that the forecast
            comes near, there is no mean, and that is an error. ``"taylor"`` is the usual
            second-order approximation, which is always finite.

        Examples
        --------
        >>> import akaike
        >>> t = akaike.BoxCox(0.5)
        >>> round(t.inverse(18.0), 6), round(t.inverse_mean(18.0, 2.0), 6)
        (100.0, 101.0)
        """
        result = back_transformed_mean(self, mean, sd, method)
        return like(mean if np.shape(mean) == result.shape else sd, result)

    def log_jacobian(self, y: Any) -> float:
        """Σ log dz/dy over all of `y`, which must be finite. Masked values are left out.

        Examples
        --------
        >>> import akaike
        >>> import numpy as np
        >>> round(akaike.BoxCox(0).log_jacobian([np.e, np.e**2]), 12)
        -3.0
        """
        return self._log_jacobian(y, 0)

    def correct_aic(self, aic: float, y: Any, n_used: int | None = None) -> float:
        """AIC′ = aic − 2 Σ log dz/dy: the AIC of a model of ``self(y)``, on the scale of `y`.

        Parameters
        ----------
        aic : float
        y : array_like
            The data before the transform.
        n_used : int, optional
            How many points the model's likelihood covers, if only the last ones: one that takes
            differences covers fewer than it was given.

        Examples
        --------
        >>> import akaike
        >>> import numpy as np
        >>> round(akaike.BoxCox(0).correct_aic(10.0, [5.0, np.e, np.e], n_used=2), 12)
        14.0
        """
        skipped = 0
        if n_used is not None:
            shape = as_array(y, "y").shape
            if len(shape) != 1:
                raise ValueError(f"y must be one-dimensional with n_used, but has shape {shape}")
            skipped = shape[0] - read_count(n_used, "n_used", 1)
            if skipped < 0:
                raise ValueError(
                    f"n_used must be from 1 to the length of y, {shape[0]}, but is {n_used}"
                )
        return read_finite(aic, "aic") - 2 * self._log_jacobian(y, skipped)

    def __repr__(self) -> str:
        center = "" if self._center is None else f", center={self._center!r}"
        return f"{type(self).__name__}(lmbda={self._lmbda!r}{center})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._lmbda, self._center)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PowerTransform) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash(self.__reduce__())

    def _log_jacobian(self, y: Any, skipped: int) -> float:
        if is_dask(y):
            from akaike._transforms.lazy import log_jacobian

            return log_jacobian(self, y)
        values, mask = unmask(y, "y")
        if mask is not None:
            neutral = 1.0 - self._kind if self._center is None else self._center
            values = overwritten(values, mask, neutral)
        flat = values if values.ndim == 1 else values.ravel("K")
        total = self._map.log_jacobian(flat[skipped:] if skipped else flat)
        if math.isfinite(total):
            return total + 0.0
        bad = ~np.isfinite(values) | ((values <= 0) & (self._kind == BOX_COX))
        bad.flat[:skipped] = False
        if not bad.any():
            raise ValueError(f"the log Jacobian of {self!r} overflows")
        index = int(bad.argmax())
        culprit = f"{place('y', values.shape, index)} is {values.flat[index]}"
        if np.isfinite(values.flat[index]):
            raise not_positive("y", culprit)
        raise ValueError(
            f"y must be finite for a Jacobian, but {culprit.replace('nan', 'NaN')}; "
            "pass only the points that the likelihood covers"
        )

    def _apply(self, given: Any, out: np.ndarray | None, backward: bool, refused: int) -> Any:
        if is_dask(given):
            from akaike._transforms.lazy import map_lazily

            each = partial(self._apply, out=None, backward=backward, refused=refused)
            return map_lazily(each, given, out)
        values = as_array(given, "z" if backward else "y")
        overlaps = False
        if out is None:
            result = np.empty(len(values)) if values.ndim == 1 else np.empty_like(values, float)
        else:
            result = check_out(out, values)
            overlaps = np.may_share_memory(values, result)
            if overlaps:  # A fault could not be traced once the values were overwritten.
                self._inspect(values, result.dtype, backward, refused)
        if values.ndim == 1 and not overlaps:
            flags = self._map.run(values, result, backward)
        else:
            flags = self._run_chunks(values, result, backward)
        if flags & refused and not overlaps and (flags & FAULTS or values.size > 1):
            self._inspect(values, result.dtype, backward, refused)
        if out is not None:
            return out
        return result if given is values and result.ndim else like(given, result)

    def _run_chunks(self, values: np.ndarray, out: np.ndarray, backward: bool) -> int:
        faults, flat = 0, CAME_OUT_FLAT
        with np.nditer(
            [values, out],
            ["external_loop", "buffered", "grow_inner", "zerosize_ok", "copy_if_overlap"],
            [
                ["readonly", "overlap_assume_elementwise"],
                ["writeonly", "overlap_assume_elementwise"],
            ],
        ) as chunks:
            for source, target in chunks:
                flags = self._map.run(source, target, backward)
                faults, flat = faults | flags & FAULTS, flat & flags
        return faults | flat

    def _inspect(self, values: np.ndarray, dtype: Any, backward: bool, refused: int) -> None:
        """Raise the error, if there is one. The transform rises, so the ends tell."""
        if not values.size:
            return
        ends = np.array([np.fmin.reduce(values, None), np.fmax.reduce(values, None)], float)
        if np.isinf(ends).any():
            ends = np.unique(values).astype(float)
        images = np.empty(len(ends), dtype)
        flags = self._map.run(ends, images, backward) & refused
        if flags & FAULTS:
            raise self._fault(values, dtype, backward)
        low, high = ends[0], ends[-1]
        clear = 1e-4 if dtype == np.float32 else 1e-9
        if flags and high / 2 - low / 2 > clear * (self._kind + max(-low, high)):
            raise ValueError(
                f"{self!r} would turn all of y, from {low} to {high}, into the constant "
                f"{images[0]:.15g}; pass a center among the values, such as "
                f"center={high if self._lmbda < 1 else low}, which gives the same fit and AIC"
            )

    def _fault(self, values: np.ndarray, dtype: Any, backward: bool) -> ValueError:
        flat, images = values.ravel(), np.empty(values.size, dtype)
        self._map.run(flat, images, backward)
        bad = (np.isnan(images) & ~np.isnan(flat)) | (np.isinf(images) & np.isfinite(flat))
        index = int(bad.argmax())
        culprit = f"{place('z' if backward else 'y', values.shape, index)} is {flat[index]}"
        if np.isinf(images[index]):
            way_out = "" if backward else "; pass a center among the values, or a smaller lmbda"
            action = "the inverse of " if backward else ""
            return ValueError(f"{action}{self!r} overflows {dtype} where {culprit}{way_out}")
        if not backward:
            return not_positive("y", culprit)
        low, high = self._range()
        return ValueError(
            f"z must lie in the range of {self!r}, ({low:.15g}, {high:.15g}), but {culprit}, "
            'which is outside it; out_of_range="nan" gives NaN there'
        )

    def _images(self, y: Any) -> np.ndarray:
        """The transform with its limits in place of errors; y ≤ 0 is 0 to Box-Cox."""
        values = np.asarray(y, dtype=float)
        images = np.empty(values.shape)
        self._run_chunks(values, images, False)
        if self._kind == BOX_COX:
            least = -(self._center or 1.0) / self._lmbda if self._lmbda > 0 else -math.inf
            images[values <= 0] = least
        return images

    def _range(self) -> list[float]:
        return self._images([-math.inf, math.inf]).tolist()


class BoxCox(PowerTransform):
    """The Box-Cox transform h(y) = (y^λ − 1)/λ, which is log y at λ = 0, for y > 0.

    Parameters
    ----------
    lmbda : float
    center : float, optional
        With a centre c, the transform is (h(y) − h(c)) / h′(c), formed without cancellation. It
        gives the same fit and corrected AIC, but keeps values apart where h would not.

    Examples
    --------
    >>> import akaike
    >>> t = akaike.BoxCox(-8, center=2000)
    >>> t([1990, 2000, 2010]).round(3).tolist()
    [-10.229, 0.0, 9.779]
    >>> t.inverse(t(1990.0))
    1990.0
    """

    __module__ = "akaike"
    __slots__ = ()
    _kind = BOX_COX


class YeoJohnson(PowerTransform):
    """The Yeo-Johnson transform, for data of any sign.

    It is Box-Cox of 1 + y with λ for y ≥ 0, and minus Box-Cox of 1 − y with 2 − λ for y < 0.

    Parameters
    ----------
    lmbda : float
    center : float, optional
        As for `BoxCox`.

    Examples
    --------
    >>> import akaike
    >>> akaike.YeoJohnson(0.5)([-3, 0, 3]).round(4).tolist()
    [-4.6667, 0.0, 2.0]
    """

    __module__ = "akaike"
    __slots__ = ()
    _kind = YEO_JOHNSON


KINDS: dict[str, type[PowerTransform]] = {"boxcox": BoxCox, "yeojohnson": YeoJohnson}
#: The key in KINDS for each lower-case name, and for each class.
KIND_NAMES: dict[Any, str] = {
    **dict.fromkeys(("boxcox", "box-cox", "box_cox", BoxCox), "boxcox"),
    **dict.fromkeys(("yeojohnson", "yeo-johnson", "yeo_johnson", YeoJohnson), "yeojohnson"),
}


def kind_of(given: Any) -> str | None:
    """The key in KINDS for a name in any case or for a class; None for anything else."""
    if isinstance(given, str):
        return KIND_NAMES.get(given.lower())
    return KIND_NAMES.get(given) if isinstance(given, type) else None


def read_kind(kind: Any) -> str:
    if (name := kind_of(kind)) is None:
        raise ValueError(f'kind must be "boxcox" or "yeojohnson", but is {kind!r}')
    return name
