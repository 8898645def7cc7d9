"""What a lab does around a model: inspect curves, select samples, validate, update and transfer."""

from .inspection import Inspection, inspect
from .model_facts import ModelFacts
from .selecting import select_samples
from .transferring import transfer
from .updating import update
from .validating import ValidationResult, validate

__all__ = [
    "Inspection",
    "ModelFacts",
    "ValidationResult",
    "inspect",
    "select_samples",
    "transfer",
    "update",
    "validate",
]
