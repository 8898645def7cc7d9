"""Find the values that say nothing of what is to come, and turn them into gaps."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

import numpy as np

from ..calendar import StampFormat
from ..series import GriddedSeries
from .codes import find_codes
from .collapses import find_collapse
from .glitches import find_dropouts, find_spikes
from .last_values import LOG_OFFSET, doubt_of
from .peers import cut_short_together, ending_together, usual_leap
from .reasons import explained_steps

_STEPS_NEARBY = 3
_OVER_USUAL_LEAP = 2.0


def cleaned(
    panel: Sequence[GriddedSeries], stamp_format: StampFormat, named: Collection[str]
) -> tuple[list[GriddedSeries], dict[Hashable, list[str]]]:
    """The series with such values as gaps, and notes that name them. `named` are the user's covariates."""
    cleaners = {series.name: _Cleaner(series, stamp_format, named) for series in panel}
    for cleaner in cleaners.values():
        cleaner.remove_codes()
    for group in ending_together([cleaner.series for cleaner in cleaners.values()]):
        leap = usual_leap(group)
        for series in group:
            cleaners[series.name].usual_leap = leap
    for cleaner in cleaners.values():
        cleaner.clean_the_past()
    groups = ending_together([cleaner.series for cleaner in cleaners.values() if cleaner.ends_unexplained])
    unfinished = {name for group in groups for name in cut_short_together(group)}
    for name, cleaner in cleaners.items():
        cleaner.question_the_end(is_unfinished=name in unfinished)
    notes = {name: cleaner.notes for name, cleaner in cleaners.items() if cleaner.notes}
    return [cleaner.series for cleaner in cleaners.values()], notes


def fit_to_score(
    panel: Sequence[GriddedSeries], stamp_format: StampFormat, named: Collection[str]
) -> tuple[list[GriddedSeries], dict[Hashable, list[str]]]:
    """The series without codes or a doubtful end, and notes. To leave out other odd values would flatter."""
    series, notes = [], {}
    for given, clean in zip(panel, cleaned(panel, stamp_format, named)[0], strict=True):
        steps = find_codes(given, explained_steps(given, named))
        if clean.doubt is not None:
            steps = np.append(steps, np.arange(len(given) - clean.doubt.count, len(given)))
            notes[given.name] = [f"the last value, {clean.doubt.given:g}, is in doubt, and was not scored"]
        series.append(_with_gaps(given, steps))
    return series, notes


def _with_gaps(series: GriddedSeries, steps: np.ndarray) -> GriddedSeries:
    if not len(steps):
        return series
    values = series.values.copy()
    values[steps] = np.nan
    return replace(series, values=values)


class _Cleaner:
    """The grossest faults go first, because they would hide the others."""

    def __init__(self, series: GriddedSeries, stamp_format: StampFormat, named: Collection[str]):
        self.series, self.stamp_format = series, stamp_format
        self.explained = explained_steps(series, named)
        self.notes: list[str] = []
        self.usual_leap = 0.0  # among its peers, if it has any

    @property
    def ends_unexplained(self) -> bool:
        return not self.explained[-1] and not np.isnan(self.series.values[-1])

    def remove_codes(self) -> None:
        if len(steps := find_codes(self.series, self.explained)):
            codes = " or ".join(f"{code:g}" for code in np.unique(self.series.values[steps]))
            self._remove(steps, f"a code for missing values was left out: {codes} at {self._when(steps)}")

    def clean_the_past(self) -> None:
        steps = find_collapse(self.series)
        if len(steps) and self.explained[steps].mean() <= 0.5:
            span = f"from {self._when(steps[:1])} to {self._when(steps[-1:])}"
            self._remove(steps, f"a collapse that has ended, such as a lockdown, was left out: {span}")
        if len(steps := find_dropouts(self.series, self.explained)):
            self._remove(steps, f"zeros far below all other values were left out: {self._when(steps)}")
        steps = find_spikes(self.series, self.explained)
        if len(steps := steps[[not self._rose_as_peers_do(step) for step in steps]]):
            values = ", ".join(f"{value:g}" for value in self.series.values[steps[:3]])
            self._remove(steps, f"values far from all others were left out: {values} at {self._when(steps)}")

    def question_the_end(self, is_unfinished: bool) -> None:
        doubt = doubt_of(self.series, is_unfinished) if self.ends_unexplained else None
        if doubt is None or (doubt.given > doubt.expected and self._rose_as_peers_do(len(self.series) - 1)):
            return
        steps = np.arange(len(self.series) - doubt.count, len(self.series))
        cause = "a glitch or an unfinished period" if doubt.given < doubt.expected else "a glitch"
        self._remove(
            steps,
            f"the end looks like {cause}, and was left out: {doubt.given:g} at {self._when(steps)}, where about "
            f"{float(f'{doubt.expected:.3g}'):g} was expected. The intervals also cover a real change",
        )
        self.series = replace(self.series, doubt=doubt)

    def _rose_as_peers_do(self, step: int) -> bool:
        nearby = self.series.values[max(step - _STEPS_NEARBY, 0) : step + _STEPS_NEARBY + 1]
        usual = np.nanmedian(nearby) + LOG_OFFSET * np.nanmean(self.series.values)
        return bool(usual < self.series.values[step] < _OVER_USUAL_LEAP * self.usual_leap * usual)

    def _remove(self, steps: np.ndarray, note: str) -> None:
        self.series = _with_gaps(self.series, steps)
        self.notes.append(note)

    def _when(self, steps: np.ndarray) -> str:
        return self.stamp_format.listed(self.series.existing_stamps(steps), most=3)
