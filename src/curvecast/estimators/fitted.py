"""All that a fitted estimator knows."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from .. import __version__
from .._state import derived, record
from ..trust import AssessedFit
from .inputs import Schema
from .samples import Samples
from .targets import Classes, Numbers


@record
class Revision:
    """A "transfer" or an "update", and the data hash of the model that it started from.

    `errors` has a row for each response, with its error `before` and `after`.
    """

    action: str
    made_at: str
    parent_sha256: str | None
    description: str
    errors: list[dict[str, Any]]


@record
class Provenance:
    """When a model was fitted (ISO 8601, in UTC), by which release, on which data, and from which earlier models.

    Format-1 files recorded neither time nor hash.
    """

    fitted_at: str | None
    version: str
    data_sha256: str | None
    history: list[Revision]

    @classmethod
    def now(cls, samples: Samples) -> "Provenance":
        return cls(datetime.now(UTC).isoformat(timespec="seconds"), __version__, samples.sha256(), [])


@record
class FittedModel:
    """`parts` holds one fit for all responses, or one for each. `notes` says what `fit` mended or noticed."""

    schema: Schema
    target: Numbers | Classes
    samples: Samples
    parts: list[AssessedFit]
    provenance: Provenance
    notes: list[str]

    def by_response(self) -> Iterator[tuple[str, AssessedFit, int]]:
        """Each response's name, its part, and its column there."""
        for part in self.parts:
            for column, response in enumerate(part.columns):
                yield self.target.names[response], part, column

    @property
    def fullest_part(self) -> AssessedFit:
        """It knows best what curves look like; and asking one part alone keeps false alarms at 1%."""
        return max(self.parts, key=lambda part: len(part.training))

    @derived
    def one_for_each_part(self) -> list["FittedModel"]:
        """A model for each response, where each has its own part."""
        return [
            replace(
                self,
                target=Numbers([name], True),
                samples=replace(self.samples, responses=self.samples.responses[:, part.columns]),
                parts=[replace(part, columns=np.arange(1))],
            )
            for name, part, _ in self.by_response()
        ]

    def completed(self) -> "FittedModel":
        """What a model file holds."""
        return replace(self, parts=[part.completed() for part in self.parts])
