"""The members of the automatic forecaster."""

from .analogues import OwnAnalogues, PooledAnalogues
from .base import Member
from .classical import Classical
from .views import OWN_VIEWS, POOLED_VIEWS

MEMBERS: tuple[Member, ...] = (
    Classical(),
    *(OwnAnalogues(view) for view in OWN_VIEWS),
    Classical(adjusted=True),
    *(OwnAnalogues(view, adjusted=True) for view in OWN_VIEWS),
    *(PooledAnalogues(view) for view in POOLED_VIEWS),
)
