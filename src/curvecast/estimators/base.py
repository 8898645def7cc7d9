"""What every estimator does around its fits: it checks X, maps y, and finds each row's nearest samples."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._checks import check_count
from ..errors import CurvecastError, warn
from ..models import Fit, Method, Prediction
from ..models.size_search import WindowedFit
from ..neighbors import Exclusion, Neighborhoods, Reach, search
from ..semimetrics import Precomputed, Semimetric, as_semimetric
from ..trust import AssessedFit
from ..trust.importance import importance
from ..trust.isolation import isolation_of
from .fitted import FittedModel, Provenance
from .flags import Flags
from .grouping import Grouping
from .inputs import Rows, Schema
from .notes import constant_notes
from .samples import Samples

_Result = TypeVar("_Result")


class CurveEstimator(BaseEstimator):
    """A subclass turns its parameters into a `Method`. Only `fit` reads them: all else reads `fit_`."""

    fit_: FittedModel
    grid: Any
    group_duplicates: bool

    def _method(self) -> Method:
        """Wrong parameters are refused here, before any data is read."""
        raise NotImplementedError

    def _read_target(self, y: Any, rows: Rows) -> tuple[Any, np.ndarray]:
        """The target, and y as (rows, responses)."""
        raise NotImplementedError

    def _semimetrics(self) -> list[Semimetric]:
        return [as_semimetric(getattr(self, "semimetric", "l2"))]

    def _notes(self, fitted: FittedModel) -> list[str]:
        return []

    def _fit(self, X: Any, y: Any, **arguments: Any) -> Self:
        if self.__sklearn_is_fitted__():
            del self.fit_  # after a failure, the old fit must not pass for the new one
        self.fit_ = self.fitted_on(*self._read(X, y, **arguments))
        for note in self.fit_.notes:
            warn(note)
        return self

    def _read(self, X: Any, y: Any, **arguments: Any) -> tuple[Schema, Any, Samples]:
        self._method()
        schema, rows = Schema.learn(X, self.grid, self._semimetrics())
        if schema.is_precomputed and rows.values.shape[0] != rows.values.shape[1]:
            raise CurvecastError(
                f"Precomputed distances must be a square matrix in fit; got {rows.values.shape}."
            )
        target, responses = self._read_target(y, rows)
        return schema, target, Samples.of(rows, responses, **arguments)

    def _parts(self, schema: Schema, target: Any, samples: Samples) -> tuple[list[AssessedFit], list[str]]:
        """The fits, and a note of the replicates that were found."""
        method, gap = self._method(), getattr(self, "gap", 0)
        check_count("gap", gap, least=0)
        grouping = Grouping.of(samples, schema, finds_replicates=self.group_duplicates and not gap)
        trainings = samples.trainings(
            schema, target.names, method.shares_fit, grouping, self.group_duplicates, gap
        )
        parts = []
        for columns, training in trainings:
            fit = method.fit(training)
            parts.append(AssessedFit(fit, columns, np.setdiff1d(training.positions, fit.training.positions)))
        return parts, grouping.notes

    def fitted_on(self, schema: Schema, target: Any, samples: Samples) -> FittedModel:
        """What `fit` would learn from checked samples. It changes nothing, and warns of nothing."""
        parts, notes = self._parts(schema, target, samples)
        fitted = FittedModel(schema, target, samples, parts, Provenance.now(samples), notes)
        return replace(fitted, notes=notes + self._notes(fitted))

    def bare_fits(self, X: Any, y: Any) -> list[Fit]:
        """The fits alone, in the order of y's columns, for a caller that judges them itself."""
        return [part.fit for part in self._parts(*self._read(X, y))[0]]

    def holding(self, fitted: FittedModel) -> Self:
        """An estimator with these parameters and that fit."""
        twin = type(self)(**self.get_params(deep=False))
        twin.fit_ = fitted
        return twin

    @property
    def _fitted(self) -> FittedModel:
        if not self.__sklearn_is_fitted__():  # asked first, because scikit-learn's own check is slow
            check_is_fitted(self)
        return self.fit_

    def prepare(self, X: Any, grid: Any = None) -> Rows:
        """Check and match new rows once. Methods that are given the result as X share their work on it."""
        schema = self._fitted.schema
        if not isinstance(X, Rows):
            rows = schema.rows(X, grid, type(self).__name__)
            rows.results["schema"] = schema
            return rows
        if X.results.get("schema") is not schema or grid is not None:
            raise CurvecastError(
                "These rows were prepared for another fit or grid: pass the curves themselves."
            )
        return X

    @staticmethod
    def _once(rows: Rows, part: AssessedFit, name: str, work: Callable[[np.ndarray], _Result]) -> _Result:
        """What `work` makes of the rows' values, remembered for as long as the rows are."""
        if (part.fit, name) not in rows.results:
            rows.results[part.fit, name] = work(part.training.queries(rows.values))
        return rows.results[part.fit, name]

    def _prediction(self, rows: Rows, part: AssessedFit) -> Prediction:
        return self._surveyed(rows, part)[0]

    def _surveyed(self, rows: Rows, part: AssessedFit) -> tuple[Prediction, np.ndarray | None]:
        """The prediction, and the rows' isolations if the fit searches for their neighbours anyway."""

        def survey(X: np.ndarray) -> tuple[Prediction, np.ndarray | None]:
            if isinstance(part.fit, WindowedFit) and part is self.fit_.fullest_part:
                return part.fit.predict_and_look(X, partial(isolation_of, holdout=part.training.holdout))
            return part.fit.predict(X), None

        return self._once(rows, part, "prediction", survey)

    def _points(self, rows: Rows, part: AssessedFit) -> np.ndarray:
        return self._once(rows, part, "points", part.fit.embedding.place)

    def _predictions(self, rows: Rows) -> Prediction:
        values, widened = zip(*[self._prediction(rows, part) for part in self.fit_.parts], strict=True)
        return Prediction(np.concatenate(values, axis=1), reduce(np.logical_or, widened))

    def _novelty(self, rows: Rows) -> np.ndarray:
        """As (rows, measures)."""
        part = self.fit_.fullest_part

        def scores(X: np.ndarray) -> np.ndarray:
            novelty, isolations = part.novelty, self._surveyed(rows, part)[1]
            if isolations is None:
                return novelty.scores(part.fit.embedding, X, self._points(rows, part))
            return novelty.scores_given(part.fit.embedding.read(X), isolations)

        return self._once(rows, part, "novelty", scores)

    def _flags(self, rows: Rows) -> Flags:
        return Flags.of_curves(self._novelty(rows))

    def _warn_of_doubts(self, rows: Rows) -> None:
        """Once for prepared rows, however many methods are given them."""
        if rows.results.setdefault("has warned", False):
            return
        rows.results["has warned"] = True
        widened = self._predictions(rows).widened
        if widened.any():
            warn(
                f"Too few training curves lie in the neighbourhood of {rows.label(widened)}: used the nearest ones."
            )
        for note in constant_notes(self.fit_):
            warn(note)
        if self.fit_.fullest_part.training.holdout.is_possible:
            self._flags(rows).warn(rows)

    def diagnose(self, X: Any, grid: Any = None) -> pd.DataFrame:
        """For each row: whether it is `unusual`, and the `reason`; its curve's `novelty`, which is over 1 for about
        1% of ordinary curves; whether its window was `widened`; and how many of its points were `interpolated`."""
        rows = self.prepare(X, grid)
        flags, widened = self._flags(rows), self._predictions(rows).widened
        columns = {
            "unusual": flags.unusual,
            "novelty": flags.novelty,
            "widened": widened,
            "interpolated": rows.gaps,
        }
        return pd.DataFrame(columns | {"reason": flags.reasons}, index=rows.index)

    def held_out(self) -> pd.DataFrame:
        raise NotImplementedError

    def suspects(self) -> pd.DataFrame:
        """The rows of `held_out` that deserve a second look. The model keeps all but those `set_aside`."""
        rows = self.held_out()
        return rows[rows["odd_curve"] | rows["odd_response"]].reset_index(drop=True)

    def importance(self) -> pd.DataFrame:
        """Each wavelength's share in the predictions: a row a wavelength, and a column a response (or a class)."""
        fitted = self._fitted
        if not fitted.schema.is_one_curve:
            raise CurvecastError(
                "importance() needs a model of one curve; this one reads other columns or distances."
            )
        shares = np.hstack([importance(part.fit) for part in fitted.parts])
        grid = pd.Index(fitted.schema.columns.curve_grid(), name="wavelength")
        return pd.DataFrame(shares, grid, fitted.target.names)

    def _nearest(self, rows: Rows, part: AssessedFit, n_nearest: int) -> tuple[pd.DataFrame, np.ndarray]:
        """A frame of `row`, `rank`, `id` and `distance`, and the training rows that it lists."""
        check_count("n_nearest", n_nearest)
        is_real = self.fit_.samples.is_real[part.training.positions]
        count = min(n_nearest, int(is_real.sum()))
        nearest = partial(Neighborhoods.nearest, count=count)
        copies = np.ones(len(rows.values), int)  # the label of a transfer's simulated scans, which are barred
        barred = None if is_real.all() else Exclusion.between((~is_real).astype(int), copies, copies)
        tiles = search(part.fit.embedding.space, self._points(rows, part), Reach(count), nearest, barred)
        index, distances = (np.concatenate(each).ravel() for each in zip(*tiles, strict=True))
        columns = {
            "row": np.repeat(rows.index, count),
            "rank": np.tile(np.arange(1, count + 1), len(rows.values)),
            "id": self.fit_.samples.index[part.training.positions[index]],
            "distance": distances,
        }
        return pd.DataFrame(columns), index

    @property
    def n_features_in_(self) -> int:
        return len(self._fitted.schema.columns)

    @property
    def feature_names_in_(self) -> np.ndarray:
        schema = self._fitted.schema
        if not schema.has_text_names:
            raise AttributeError(
                "feature_names_in_ exists only after a fit on a frame with text as column names."
            )
        return np.array(schema.columns.names, dtype=object)

    @property
    def interpolated_rows_(self) -> np.ndarray:
        return np.flatnonzero(self._fitted.samples.gaps)

    @property
    def notes_(self) -> list[str]:
        """What `fit` warned of: replicates that it grouped, and rows that it set aside or doubts."""
        return list(self._fitted.notes)

    @property
    def history_(self) -> list[str]:
        """What each `transfer` and `update` did, and how it changed the error; the latest last."""
        return [revision.description for revision in self._fitted.provenance.history]

    def __sklearn_is_fitted__(self) -> bool:
        return "fit_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        given = getattr(self, "semimetric", None)
        is_precomputed = isinstance(given, Precomputed) or (
            isinstance(given, str) and given.lower() == "precomputed"
        )
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_precomputed
        tags.input_tags.allow_nan = not is_precomputed
        return tags
