"""The search for a maximum under censoring or truncation."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from akaike._derived import subset
from akaike._estimator import Params
from akaike._families.causes import DOMAINS
from akaike._families.incomplete import Intervals, Parts
from akaike._families.likelihood import FamilyLikelihood
from akaike._families.restated import restate
from akaike._models.distribution import OUTSIDE
from akaike._models.fitter import BOUNDARY, FIRST_VALUE, LOGLIK, N_OBS, NOT_REACHED, OK, by_name
from akaike._models.sample import Sample

Row = list[float]


def fit_any(likelihood: FamilyLikelihood, sample: Sample, fixed: Params) -> tuple[int, Row]:
    """The code and row of a compiled fit, whether or not the sample is complete."""
    if sample.censoring is None and sample.truncation is None:
        return likelihood.fitter(fixed).run(sample)
    restated = restate(likelihood.family, sample, fixed)
    if restated is None:
        return _Search(likelihood, sample).run(fixed)
    twin = _Search(FamilyLikelihood(restated.family), restated.sample)
    code, row = twin.run(restated.fixed)
    found = restated.back(twin.params(row)) if code <= BOUNDARY else None
    if found is None:
        same = restated.family is likelihood.family and code != OUTSIDE
        return (code, row) if same else _Search(likelihood, sample).run(fixed)
    params = {**found, **fixed}
    row[FIRST_VALUE:] = [params[key] for key in likelihood.param_names]
    row[LOGLIK] = likelihood.loglik(sample, params)
    return code if row[LOGLIK] > -math.inf else NOT_REACHED, row


class _Search:
    def __init__(self, likelihood: FamilyLikelihood, sample: Sample) -> None:
        self.likelihood, self.sample, self.parts = likelihood, sample, Parts.of(sample)
        #: The values from which starts are taken. Censored ones may lie outside the support.
        self.guide, fitter = sample, likelihood.all_free
        if not fitter.admits(sample) and fitter.admits(self.parts.exact):
            self.guide = subset(sample, ~DOMAINS[fitter.domain][1](sample.values))

    def _loglik(self, params: Params) -> float:
        return self.likelihood.loglik(self.sample, params)

    def params(self, row: Row) -> Params:
        return by_name(self.likelihood.param_names, row)

    def run(self, fixed: Params) -> tuple[int, Row]:
        code, row = self._search(fixed)
        if self.sample.truncation and self.likelihood.all_free.walled and not self.likelihood.start:
            other = self._from_untruncated(fixed)
            if other[0] <= BOUNDARY and (code > BOUNDARY or other[1][LOGLIK] > row[LOGLIK]):
                code, row = other
        if code <= BOUNDARY and self.sample.truncation and self._runs_off(fixed, code, row):
            return NOT_REACHED, row
        return code, row

    def _from_untruncated(self, fixed: Params) -> tuple[int, Row]:
        """A support that ends just outside the window has a narrow maximum of its own."""
        sample = self.sample
        whole = Sample(sample.values, sample.weights, sample.kept, sample.censoring)
        code, row = fit_any(self.likelihood, whole, fixed)
        if code > BOUNDARY:
            return code, row
        local = FamilyLikelihood(self.likelihood.family, row[FIRST_VALUE:])
        return _Search(local, sample)._search(fixed)

    def _runs_off(self, fixed: Params, code: int, row: Row) -> bool:
        """Whether the profile of ℓ fails to fall on both sides of some parameter.

        Under truncation ℓ can level off along a curved ridge, on which a climb seems to converge.
        The model's mass then drains out of the interval, so other fits need no test.
        """
        params, parts = self.params(row), self.parts
        held = {*fixed, *self.likelihood.support_ends}
        if len(held) == len(params):
            return False
        model = self.likelihood.build(params)
        if self.likelihood.has_corner and "loc" not in fixed:
            # Outside the interval, the location has no effect at all.
            return not parts.low <= params["loc"] <= parts.high
        log_mass = parts.log_mass(model)
        if log_mass > -4:
            return False
        if log_mass < min(model.logsf(parts.low), model.logcdf(parts.high)) - 18:
            return True  # The mass is a difference that has lost half its digits.
        if code == BOUNDARY:
            return log_mass < -100  # Stand-ins have level profiles of their own.
        level = self._loglik(params) - 1e-3 * self.sample.n_obs / len(self.sample.values)
        moves = [move for move in self._long_moves(params) if held.isdisjoint(move)]
        if any(self._loglik({**params, **move}) > level for move in moves):
            return True
        refits = (self._search({**fixed, **move})[1] for move in moves)
        return any(self._loglik(self.params(refit)) > level for refit in refits)

    def _long_moves(self, params: Params) -> Iterator[Params]:
        """Each parameter a unit to either side, or at half and twice the distance from its end."""
        units = self.likelihood.all_free.units(list(params.values()))
        for (key, value), unit in zip(params.items(), units, strict=True):
            end = self.likelihood.family.ranges[key][0]
            down, up = (unit, unit) if end == -math.inf else ((value - end) / 2, value - end)
            if value - down > self.likelihood.limits(self.sample, key)[0]:
                yield {key: value - down}
            yield {key: value + up}

    def _climb(self, fixed: Params, intervals: Intervals) -> tuple[int, Row]:
        family, fitter = self.likelihood.family, self.likelihood.fitter(fixed)

        def log_chances(values: list[float]) -> tuple[float, np.ndarray | None]:
            try:
                model = family(*values)
            except ValueError:
                return -math.inf, None
            return intervals.log_chances(model)

        with np.errstate(all="ignore"):
            code, row = fitter.run_corrected(self.guide, self.parts.exact, log_chances, intervals)
        row[N_OBS] = self.sample.n_obs
        return code, row

    def _climb_condensed(self, fixed: Params) -> tuple[int, Row]:
        """A long sample's fit from its condensed intervals, if their sum proves to be right."""
        condensed = None if self.likelihood.has_corner else self.parts.condensed
        if condensed is not None:
            code, row = self._climb(fixed, condensed)
            if code <= BOUNDARY:
                loglik = self._loglik(self.params(row))
                if abs(loglik - row[LOGLIK]) < 1e-10 * self.sample.n_obs:
                    row[LOGLIK] = loglik
                    return code, row
        return self._climb(fixed, self.parts.intervals)

    def _search(self, fixed: Params) -> tuple[int, Row]:
        code, row = self._climb_condensed(fixed)
        for name, kinks in self._kinks(code, fixed):
            found = self.params(row)
            kink = self._best_kink(fixed, name, kinks, found[name])
            # Where BFGS got higher, it has found a smooth maximum or is running off.
            level = self._loglik(found) - 1e-9 * self.sample.n_obs
            if kink[0] <= BOUNDARY and kink[1][LOGLIK] > level:
                return self._beside(fixed, name, kinks, kink)
        return code, row

    def _kinks(self, code: int, fixed: Params) -> Iterator[tuple[str, np.ndarray]]:
        """Each parameter beside whose kinks BFGS may have stalled, and where they lie."""
        exact, intervals = self.parts.exact, self.parts.intervals
        if self.likelihood.has_corner and "loc" not in fixed and code in (OK, NOT_REACHED):
            yield "loc", np.unique(exact.values).astype(np.float64)
        for name in self.likelihood.support_ends if code == NOT_REACHED else ():
            # A censored value becomes certain once the end has passed it.
            above, below = np.split(intervals.values, [intervals.n_above])
            kinks = below[below > exact.high] if name == "high" else above[above < exact.low]
            if len(kinks) and name not in fixed:
                yield name, np.sort(kinks)

    def _beside(
        self, fixed: Params, name: str, kinks: np.ndarray, best: tuple[int, Row]
    ) -> tuple[int, Row]:
        """The best kink, unless ℓ has a smooth top between it and the next."""
        params, top = self.params(best[1]), best[1][LOGLIK]
        at = int(np.searchsorted(kinks, params[name]))
        for gap in kinks[max(at - 1, 0) : at + 2] - params[name]:
            if not gap:
                continue
            half, whole = (
                self._loglik({**params, name: params[name] + share * gap}) - top
                for share in (0.5, 1.0)
            )
            slope, bend = 4 * half - whole, 8 * half - 4 * whole
            if 0 < slope < bend:
                other = self._search({**fixed, name: params[name] + gap * slope / bend})
                if other[0] <= BOUNDARY and other[1][LOGLIK] > top:
                    return other
        return best

    def _best_kink(
        self, fixed: Params, name: str, kinks: np.ndarray, near: float
    ) -> tuple[int, Row]:
        @cache
        def held_at(index: int) -> tuple[int, Row]:
            return self._search({**fixed, name: kinks[index]})

        def height(index: int) -> float:
            code, row = held_at(index)
            return row[LOGLIK] if code <= BOUNDARY else -math.inf

        def climb(at: int, step: int) -> int:
            while step:
                best = max(at, max(at - step, 0), min(at + step, last), key=height)
                at, step = best, step // 2 if best == at else step
            return at

        last = len(kinks) - 1
        peaks = [climb(int(np.argmin(np.abs(kinks - near))), 1)]
        if self.sample.truncation:
            # The likelihood is no longer concave, so look along all of it.
            step = max(last // 32, 1)
            highest = sorted([*range(0, last, step), last], key=height)[-3:]
            peaks += [climb(at, step) for at in highest]
        return held_at(max(peaks, key=height))
