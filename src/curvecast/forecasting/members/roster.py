"""The members of the automatic forecaster, with their prior weights."""

from .analogues import OwnAnalogues, PooledAnalogues
from .base import Member
from .covariates import AdjustedAnalogues, CovariateEffects
from .learned.member import Learned
from .repetition import EarlierYears, Repetition
from .shared_season import SharedSeason
from .trends import Trends
from .views import ADJUSTED_VIEWS, OWN_VIEWS, POOLED_VIEWS

MEMBERS: tuple[Member, ...] = (
    Learned(prior=4.0),
    *(PooledAnalogues(view, prior=1.0) for view in POOLED_VIEWS),
    *(OwnAnalogues(view, prior=1.0) for view in OWN_VIEWS),
    *(AdjustedAnalogues(view, prior=1.0) for view in ADJUSTED_VIEWS),
    Trends("cycle", prior=2.0),
    Trends("week", prior=1.0),
    Trends("none", prior=1.0),
    SharedSeason(prior=2.0),
    CovariateEffects(prior=2.0),
    Repetition(prior=2.0),
    EarlierYears(prior=2.0),
)
