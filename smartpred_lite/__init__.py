"""Regression that does not predict wrongly in silence."""

from . import datasets
from .errors import SmartpredError, SmartpredWarning, UnsmartTermError

__all__ = ["SmartpredError", "SmartpredWarning", "UnsmartTermError", "datasets"]
