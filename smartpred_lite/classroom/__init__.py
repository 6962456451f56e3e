"""Answer checks, student notebooks and grading."""

from .checking import check, hint, use_keys
from .exercises import Choice, Custom, Function, Value

__all__ = ["Choice", "Custom", "Function", "Value", "check", "hint", "use_keys"]
