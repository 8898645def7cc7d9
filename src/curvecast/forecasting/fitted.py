"""All that a fitted forecaster knows: its settings, and its series as they were given."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Self

from curvecast import __version__
from curvecast._state import derived, record
from curvecast.estimators.fitted import Provenance

from .data.cleaning import cleaned
from .data.gridding import with_seasons
from .data.series import GivenPanel, Panel, with_holidays


@record
class ForecasterFit:
    """Seasons and cleaning are derived anew after loading, so a saved forecaster gets the current method."""

    settings: dict[str, Any]  # the forecaster's parameters at the time, but for those that say where it runs
    given: GivenPanel
    provenance: Provenance

    @classmethod
    def of(cls, settings: dict[str, Any], given: GivenPanel, **choices: Any) -> Self:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return cls(settings, given, Provenance(now, __version__, given.sha256(), history=[]), **choices)

    @derived
    def panel(self) -> Panel:
        given, settings = self.given, self.settings
        series = with_holidays(with_seasons(given, settings.get("period")), settings.get("holidays"), reach=0)
        panel = Panel(
            series, given.stamp_format, given.categories, given.notes, given.skipped, given.unusable_columns
        )
        if not settings.get("clean", True):
            return panel
        series, remarks = cleaned(series, given.stamp_format, self.named_covariates)
        notes = {name: given.notes.get(name, []) + remarks.get(name, []) for name in given.notes | remarks}
        return replace(panel, series=series, notes=notes)

    @property
    def has_named_covariates(self) -> bool:
        return self.settings.get("covariates") is not None

    @property
    def named_covariates(self) -> list[str]:
        """As the data spell them."""
        return list(self.given.series[0].covariates) if self.has_named_covariates else []
