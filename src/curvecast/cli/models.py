"""From options to an estimator. An option that would have no effect is refused."""

import inspect
from collections.abc import Collection, Iterable
from typing import Any

from .. import estimators
from ..errors import CurvecastError
from ..io.names import find_name, folded
from ..semimetrics import Precomputed
from .option_groups import given
from .options import FitOptions, ForecasterOptions, ModelOptions, candidates, flag, wavelength_ranges
from .semimetric_specs import semimetric_of
from .terminal import tell

# With no --model, the first of these that takes all the given options is used.
REGRESSORS: dict[str, tuple[str, dict[str, str]]] = {
    "auto": ("AutoCurveRegressor", {}),
    "pls": ("PLSRegressor", {}),
    "local-linear": ("LocalLinearRegressor", {}),
    "kernel": ("KernelRegressor", {}),
    "median": ("DistributionRegressor", {"statistic": "median"}),
    "mode": ("DistributionRegressor", {"statistic": "mode"}),
    "distance": ("DistanceRegressor", {}),
    "functional-linear": ("FunctionalLinearRegressor", {}),
}
CLASSIFIERS: dict[str, tuple[str, dict[str, str]]] = {
    "auto": ("AutoCurveClassifier", {}),
    "kernel": ("KernelClassifier", {}),
}
_TUNED = {
    "n_components",
    "n_neighbors",
    "bandwidth",
    "rank",
    "ridge",
    "penalty",
    "response_bandwidth",
    "pilot",
    "lmbda",
}
_OF_EVERY_FORECASTER = ("period", "clean", "n_jobs", "scheduler")
_OF_KERNEL_FORECASTER = {"transform", "lmbda", "difference", "n_origins"}
# These options act only when another has one of some values.
_DEPENDS_ON = {
    "shift": ("loss", ["relative"]),
    "pilot": ("selector", ["bootstrap"]),
    "n_replicates": ("selector", ["bootstrap", "mixed"]),
    "random_state": ("selector", ["bootstrap", "mixed"]),
    "lmbda": ("transform", ["box-cox", "yeo-johnson"]),
}


def estimator_of(options: FitOptions, mixing: Collection[str], is_classifier: bool) -> Any:
    """`mixing` names the given options that need a semi-metric, to mix other columns with the curve."""
    settings = _settings(options)
    if options.ranges:
        settings["ranges"] = wavelength_ranges(options.ranges)
    if options.pretreatment and options.pretreatment != ["auto"]:
        settings["pretreatment"] = ",".join(options.pretreatment).split(",")
    else:
        settings.pop("pretreatment", None)
    models = CLASSIFIERS if is_classifier else REGRESSORS
    if folded(options.model or "") in REGRESSORS.keys() - models.keys():
        raise CurvecastError(
            f"--model {options.model} predicts numbers, but the target holds classes: use {' or '.join(models)}."
        )
    takes = {name: _parameters(class_name) for name, (class_name, _) in models.items()}
    for parameters in takes.values():
        parameters.update(mixing if "semimetric" in parameters else ())
    return _estimator(*models[_choose(options.model, [*settings, *mixing], takes)], settings)


def forecaster_of(options: ModelOptions, own: ForecasterOptions) -> Any:
    from ..forecasting import AutoForecaster, KernelForecaster

    settings, own_settings = _settings(options), _settings(own)
    if own.scheduler is not None and own.n_jobs is not None:
        raise CurvecastError("With --scheduler the cluster's workers do the work: leave out --n-jobs.")
    shared = set(_OF_EVERY_FORECASTER)
    takes = {"auto": shared | {"covariates", "holidays"}}
    for name in ["kernel", *(name for name in REGRESSORS if name not in ("auto", "pls"))]:
        takes[name] = shared | _OF_KERNEL_FORECASTER | _parameters(REGRESSORS[name][0])
    name = _choose(options.model, [*settings, *own_settings], takes)
    if name == "auto":
        return AutoForecaster(**own_settings)
    if own.difference is not None and own.difference.isdecimal():
        own_settings["difference"] = int(own.difference)
    regressor = _estimator(*REGRESSORS[name], settings)
    if takes_distances(regressor):
        raise CurvecastError(
            "A forecaster cuts its own curves, so it takes no precomputed distances: use l2."
        )
    return KernelForecaster(regressor=regressor, **own_settings)


def rival_forecasters(models: Iterable[str], own: ForecasterOptions) -> dict[str, Any]:
    """These models with their default settings, but for the options that every forecaster takes."""
    shared = ForecasterOptions(**{name: getattr(own, name) for name in _OF_EVERY_FORECASTER})
    return {model: forecaster_of(ModelOptions(model=model), shared) for model in models}


def names_distances(options: ModelOptions) -> bool:
    return options.semimetric is not None and isinstance(semimetric_of(options.semimetric), Precomputed)


def takes_distances(regressor: Any) -> bool:
    return isinstance(getattr(regressor, "semimetric", None), Precomputed)


def _settings(options: ModelOptions | ForecasterOptions) -> dict[str, Any]:
    settings = given(options)
    settings.pop("model", None)
    for name, (other, values) in _DEPENDS_ON.items():
        if name in settings and settings.get(other) not in values:
            raise CurvecastError(f"{flag(name)} has no effect without {flag(other)} {' or '.join(values)}.")
    if not 0 <= settings.get("random_state", 0) < 2**32:
        raise CurvecastError(f"--seed must lie from 0 to {2**32 - 1}; got {settings['random_state']}.")
    return {name: candidates(name, value) if name in _TUNED else value for name, value in settings.items()}


def _parameters(class_name: str) -> set[str]:
    names = set(inspect.signature(getattr(estimators, class_name)).parameters)
    return names | {"scatter"} if "semimetric" in names else names


def _choose(model: str | None, wanted: list[str], takes: dict[str, set[str]]) -> str:
    able = [name for name, parameters in takes.items() if parameters.issuperset(wanted)]
    if model is not None:
        model = list(takes)[find_name(list(takes), model, "curvecast", "model")]
        if model not in able:
            remedy = f", or use --model {' or '.join(able)}" if able else ""
            refused = _flags(name for name in wanted if name not in takes[model])
            raise CurvecastError(f"--model {model} does not take {refused}: leave that out{remedy}.")
        return model
    beyond_auto = _flags(name for name in wanted if name not in takes["auto"])
    if not able:
        raise CurvecastError(f"No model takes all of {_flags(wanted)}: leave some out, or name a --model.")
    if able[0] != "auto":
        tell(f"Using --model {able[0]}, because auto does not take {beyond_auto}.")
    return able[0]


def _flags(parameters: Iterable[str]) -> str:
    return ", ".join(map(flag, parameters))


def _estimator(class_name: str, fixed: dict[str, str], settings: dict[str, Any]) -> Any:
    scatter = settings.pop("scatter", None)
    if scatter is not None:
        settings.setdefault("semimetric", "l2")
    for key in {"semimetric", "fit_semimetric"} & set(settings):
        settings[key] = semimetric_of(settings[key], scatter)
    return getattr(estimators, class_name)(**fixed, **settings)
