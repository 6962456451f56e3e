"""Regression that does not predict wrongly in silence."""

from . import datasets
from .classroom import check, hint
from .errors import SmartpredError, SmartpredWarning, UnsmartTermError

__all__ = ["SmartpredError", "SmartpredWarning", "UnsmartTermError", "check", "datasets", "hint"]
