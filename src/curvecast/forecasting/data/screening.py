"""Decide which covariates a forecast can use, and fill their gaps."""

from dataclasses import dataclass, field, replace

import numpy as np

from curvecast.errors import CurvecastError, listing

from .cleaning.codes import find_codes
from .covariates import padded
from .future import is_a_flag
from .horizons import StepsAhead
from .seasons import fill_gaps
from .series import GriddedSeries, Panel

NO_FUTURE = "its future is not given"
_MOST_MISSING, _MOST_MISSING_AT_THE_END = 0.5, 0.2  # of the steps ahead
_FAR_OUTSIDE = 0.5  # of the past range


@dataclass
class Screened:
    series: GriddedSeries  # with only the covariates in use, which have no gaps
    ignored: dict[str, str] = field(default_factory=dict)  # the reason for each other one
    notes: list[str] = field(default_factory=list)


class _Unusable(Exception):
    """With the reason why."""


def screen_covariates(
    series: GriddedSeries, panel: Panel, steps: StepsAhead, reach: int, are_named: bool
) -> Screened:
    """A covariate that the user named must have a future; one that nobody named, a believable future."""
    used, result = {}, Screened(series)
    for name, rows in series.covariates.items():
        covariate = _Covariate(name, padded(rows, len(series) + reach), series, panel, steps)
        try:
            covariate.check_future(are_named)
            covariate.check_past()
            if not are_named:
                covariate.check_likeness()
        except _Unusable as reason:
            result.ignored[name] = str(reason)
            if covariate.could_have_mattered():
                result.notes.append(f"the covariate {name!r} is not used: {reason}")
        else:
            result.notes += covariate.cautions()
            used[name] = covariate.filled()
    result.series = replace(series, covariates=used)
    return result


class _Covariate:
    def __init__(self, name: str, rows: np.ndarray, series: GriddedSeries, panel: Panel, steps: StepsAhead):
        self.name, self.rows, self.series, self.steps = name, rows, series, steps
        self.stamp_format, self.categories = panel.stamp_format, panel.categories.get(name)
        if self.categories is not None:
            # A blank is a day type of its own only if the past has blanks too.
            is_blank = (rows == 0).all(axis=1)
            if not is_blank[: len(series)].any():
                rows[is_blank] = np.nan
        self.codes = np.empty(0)
        if self.categories is None:
            coded = find_codes(replace(series, values=rows[:, 0]), np.zeros(len(rows), bool))
            self.codes, rows[coded] = np.unique(rows[coded]), np.nan
        self.is_known = ~np.isnan(rows).any(axis=1)
        self.past = rows[: len(series)][self.is_known[: len(series)]]
        wanted = len(series) - 1 + steps.ahead
        self.is_missing = ~self.is_known[wanted]
        self.future = rows[wanted][~self.is_missing]

    def check_future(self, is_named: bool) -> None:
        # A series that ends early need not have its covariates up to where its peers' future begins.
        missing = self.is_missing[self.steps.overdue :]
        at_the_end = np.argmin(missing[::-1]) if not missing.all() else len(missing)
        if missing.sum() <= _MOST_MISSING * len(missing) and at_the_end <= _MOST_MISSING_AT_THE_END * len(
            missing
        ):
            return
        first = self.stamp_format.listed(self.steps.stamps[self.is_missing][:1])
        lack = (
            f"is needed for {len(self.is_missing)} steps ahead and known for {len(self.future)}, "
            f"first missing at {first}"
        )
        if is_named:
            raise CurvecastError(
                f"the covariate {self.name!r} {lack}. Give it in rows after the last y, or in `future`"
            )
        raise _Unusable(f"it {lack}" if len(self.future) else NO_FUTURE)

    def check_past(self) -> None:
        if 2 * len(self.past) < np.count_nonzero(~np.isnan(self.series.values)):
            raise _Unusable("it is missing from most of the past")
        if not np.ptp(self.past, axis=0).any():
            raise _Unusable("it never changed in the past, so its effect is unknown")

    def check_likeness(self) -> None:
        """A side column, such as the number of customers, is often filled with zeros in the future rows."""
        if not len(self.future):
            return
        if self.categories is not None:
            is_unlike = self.future[:, ~self.past.any(axis=0)].sum() > len(self.future) / 2
        else:
            past, future = self.past[:, 0], self.future[:, 0]
            margin = _FAR_OUTSIDE * np.ptp(past)
            is_outside = not past.min() - margin <= np.median(future) <= past.max() + margin
            is_zeroed = not future.any() and np.mean(past == 0) < 0.5
            is_unlike = is_outside or (is_zeroed and _longest_run(past == 0) < len(future))
        if is_unlike:
            raise _Unusable("its future looks nothing like its past. Name it in `covariates` if it is right")

    def could_have_mattered(self) -> bool:
        """Not so a column with no future, nor one that is the same throughout, such as a shop's size."""
        is_constant = len(self.past) > 0 and not np.ptp(self.rows[self.is_known], axis=0).any()
        return len(self.future) > 0 and not is_constant

    def cautions(self) -> list[str]:
        notes = []
        if len(self.codes):
            codes = listing(f"{code:g}" for code in self.codes)
            notes.append(f"in the covariate {self.name!r}, {codes} was taken as a code for missing values")
        if self.is_missing.any():
            stamps = self.stamp_format.listed(self.steps.stamps[self.is_missing])
            notes.append(f"the covariate {self.name!r} is missing ahead, and was filled: {stamps}")
        if self.categories is not None:
            new = np.flatnonzero(self.future.any(axis=0) & ~self.past.any(axis=0))
            if len(new):
                types = listing(repr(self.categories[place]) for place in new)
                notes.append(f"the covariate {self.name!r} never was {types}, so that counts as a usual day")
        elif len(self.future):
            low, high = self.past.min(), self.past.max()
            beyond = np.abs(self.future - self.future.clip(low, high))
            if beyond.max() > high - low:
                notes.append(
                    f"the covariate {self.name!r} reaches {self.future.flat[beyond.argmax()]:g}, far outside its "
                    f"past range of {low:g} to {high:g}, so its effect is extrapolated"
                )
        return notes

    def filled(self) -> np.ndarray:
        """Numbers follow their neighbours and their cycle. Flags and day types are as usual for their phase."""
        is_known = self.is_known
        if self.categories is not None:
            is_new = self.rows[:, ~self.past.any(axis=0)].any(axis=1)
            is_known = is_known & ~is_new
        if is_known.all():
            return self.rows
        if self.categories is None and not is_a_flag(self.rows):
            return fill_gaps(self.rows[:, 0], self.series.season)[:, None]
        states, state_of = np.unique(self.rows[is_known], axis=0, return_inverse=True)
        season = self.series.season
        cycle = season.period * (season.cycles_a_week or 1)
        phases = np.arange(len(self.rows)) % cycle
        counts = np.zeros((cycle, len(states)))
        np.add.at(counts, (phases[is_known], state_of.ravel()), 1)
        overall = counts.sum(axis=0) / counts.sum()  # it decides where a phase is seldom seen
        usual = states[(counts + 2 * overall).argmax(axis=1)]
        return np.where(is_known[:, None], self.rows, usual[phases])


def _longest_run(flags: np.ndarray) -> int:
    breaks = np.flatnonzero(np.concatenate([[True], ~flags, [True]]))
    return int(np.diff(breaks).max()) - 1
