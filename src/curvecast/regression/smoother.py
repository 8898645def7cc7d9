"""Selection and prediction for local fits that minimise a squared or relative loss."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils import Tags, check_random_state

from .._checks import check_choice, check_count, check_positive
from .._state import derived
from ..errors import CurvecastError
from ..fits import Shrinkage
from ..neighbors import Sizes, Windows
from ..selection import best_candidates, nested_predictions, weighted_scores, wild_responses
from .inputs import Rows
from .neighborhood import NeighborhoodRegressor, Scene, gathered
from .validation import Validation

LocalFit = Callable[[Scene, Windows], np.ndarray]  # gives (queries, sizes, settings, responses)


class Smoother(NeighborhoodRegressor):
    """A subclass supplies `_local_fit`, and the shrinkage settings to try with each size, if it has any."""

    loss: str
    shift: float
    selector: str
    n_replicates: int
    pilot: Any
    random_state: Any

    def _local_fit(self, weights: np.ndarray, responses: np.ndarray, shrinkage: Shrinkage) -> LocalFit:
        raise NotImplementedError

    def _settings(self) -> Shrinkage:
        return Shrinkage.crossing()

    def _setting_columns(self, settings: Shrinkage) -> dict[str, np.ndarray]:
        return {}

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("loss", self.loss, ("squared", "relative"))
        check_choice("selector", self.selector, ("loo", "bootstrap", "mixed"))
        check_count("n_replicates", self.n_replicates)
        if not isinstance(self.random_state, np.random.RandomState | None):
            check_count("random_state", self.random_state, least=0)
        if self.pilot is not None:
            (check_count if self.bandwidth is None else check_positive)("pilot", self.pilot)
        if not (isinstance(self.shift, int | float | np.number) and np.isfinite(self.shift)):
            raise CurvecastError(f"shift must be a finite number; got {self.shift!r}.")

    def _check_responses(self, responses: np.ndarray, used: np.ndarray, rows: Rows) -> None:
        wrong = used & (responses + self.shift <= 0).any(axis=1)
        if self.loss == "relative" and wrong.any():
            raise CurvecastError(
                f"Relative loss needs positive responses, but y{' + shift' if self.shift else ''} is 0 or less in "
                f"{rows.label(wrong)}: leave such rows out, use loss='squared', or set shift above "
                f"{0.0 - responses[used].min():g} to fit y + shift."
            )

    @property
    def _lowest_response(self) -> float:
        return 0.0 - self.shift if self.loss == "relative" else -np.inf

    def _loss_weights(self, responses: np.ndarray) -> np.ndarray:
        """Relative error is least squares with weights w / y²."""
        weights = self.training_.shares
        return weights / (responses + self.shift) ** 2 if self.loss == "relative" else weights

    def _training_fit(self, settings: Shrinkage) -> LocalFit:
        responses = self.training_.responses
        return self._local_fit(self._loss_weights(responses), responses, settings)

    def _fit(self, X: np.ndarray) -> None:
        self._fit_semimetrics(X)
        given, settings = self._given_sizes(), self._settings()
        if given is None or len(given) > 1 or len(settings.ranks) > 1 or self._sees_response:
            self.training_.require_holdout()
            self._validation, (sizes, chosen) = self._select(X)
        else:
            chosen = np.zeros(self.training_.responses.shape[1], int)
            sizes = given[chosen]
        self._choose_sizes(sizes)
        self.setting_ = (settings.ranks[chosen], settings.ridges[chosen])

    def _validate(self) -> Validation:
        return self._select(None)[0]

    def _select(self, X: np.ndarray | None) -> tuple[Validation, tuple[np.ndarray, np.ndarray]]:
        """Score all candidates. Also gives each response's size, and the number of its setting."""
        responses, settings = self.training_.responses, self._settings()
        weights, scenes, fit = (
            self._loss_weights(responses),
            self._held_out_scenes(X),
            self._training_fit(settings),
        )
        shape = (len(settings.ranks), responses.shape[1])

        def evaluate(sizes: Sizes) -> tuple[np.ndarray, np.ndarray]:
            predictions = self._held_out_sweep(scenes, sizes, lambda scene, windows, _: fit(scene, windows))
            predictions = predictions.reshape(len(responses), -1, responses.shape[1])
            return weighted_scores(predictions, responses, weights).reshape(-1, *shape), predictions

        sizes, scores, predictions = self._climb(evaluate)
        loo = scores = scores.reshape(-1, responses.shape[1])
        if self.selector != "loo":
            pilots = enumerate(best_candidates(loo))
            scores = np.column_stack([self._bootstrap(sizes, settings, *pilot) for pilot in pilots])
        table = {self._size_name: np.repeat(sizes, shape[0])}
        table |= {
            name: np.tile(column, len(sizes)) for name, column in self._setting_columns(settings).items()
        }
        best = best_candidates(scores)
        validation = Validation(
            table | {"score": scores, "loo_score": loo}, self._held_out(predictions, best)
        )
        return validation, (sizes[best // shape[0]], best % shape[0])

    def _held_out(self, predictions: np.ndarray, best: np.ndarray) -> np.ndarray:
        responses = self.training_.responses
        if self.selector == "loo":
            return nested_predictions(
                predictions, responses, self._loss_weights(responses), self.training_.holdout
            )
        return predictions[:, best, np.arange(len(best))]

    def _bootstrap(
        self, sizes: np.ndarray, settings: Shrinkage, response: int, loo_choice: int
    ) -> np.ndarray:
        """Each candidate's mean of (R*(x) - R₀(x))² over replicates and training rows."""
        training, scene, is_relative = self.training_, self._training_scene(), self.loss == "relative"
        size, setting = divmod(loo_choice, len(settings.ranks))
        pilot_size = sizes[size if self.selector == "mixed" else len(sizes) // 2]
        if self.selector == "bootstrap" and self.pilot is not None:
            pilot_size = self.pilot
        pilots = scene.sweep(self._sizes(np.array([pilot_size])), self._training_fit(settings.only(setting)))
        measured, pilot = training.responses[:, response], np.concatenate(pilots)[:, 0, 0, response]
        if is_relative:
            pilot = np.maximum(pilot, measured.min())  # a local line may dip below zero
        random, shift = check_random_state(self.random_state), self.shift
        draws = wild_responses(
            measured + shift, pilot + shift, training.holdout, self.n_replicates, random, is_relative
        )
        fit = self._local_fit(self._loss_weights(draws - shift), draws - shift, settings)

        def score(scene: Scene, windows: Windows) -> np.ndarray:
            rows = windows.neighborhoods.rows
            refits = fit(scene, windows).reshape(len(pilot[rows]), -1, self.n_replicates)
            targets = np.repeat(pilot[rows, None], self.n_replicates, axis=1)
            return weighted_scores(refits, targets, training.weights[rows, None]).mean(axis=1)

        return np.sum(scene.sweep(self._sizes(sizes), score), axis=0) / training.weights.sum()

    def _predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sizes, size_of = self._distinct_sizes()
        fit, setting_of = self._chosen_fit
        responses = np.arange(len(size_of))

        def predict(scene: Scene, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
            return fit(scene, windows)[:, size_of, setting_of, responses], windows.any_widened

        return gathered(self._scene(X).sweep(sizes, predict))

    @derived
    def _chosen_fit(self) -> tuple[LocalFit, np.ndarray]:
        """The fit for the chosen settings without repeats, and which of them each response uses."""
        distinct, setting_of = np.unique(np.array(self.setting_), axis=1, return_inverse=True)
        return self._training_fit(Shrinkage(*np.ascontiguousarray(distinct))), setting_of.ravel()

    def _describe_selection(self) -> str:
        rule = {
            "loo": "leave-one-out",
            "bootstrap": "wild bootstrap",
            "mixed": "bootstrap from leave-one-out",
        }
        return f"{self.loss} loss, scored by {rule[self.selector]}"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.loss == "relative"
        return tags
