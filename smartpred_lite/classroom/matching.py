"""Is an answer blank? Does it say the same as another, whatever its form?"""

import dis
import inspect
from collections.abc import KeysView, Mapping, ValuesView
from numbers import Real
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

CONTAINERS = (list, tuple, set, frozenset, Mapping, KeysView, ValuesView, np.ndarray)
TABLES = (pd.Series, pd.DataFrame, pd.Index, pd.api.extensions.ExtensionArray)


def leaves(value: Any) -> list[Any]:
    """List the single values in a container, however it is nested."""
    if isinstance(value, Mapping):
        value = list(value.values())
    elif isinstance(value, (np.ndarray, *TABLES)):
        value = np.asarray(value).ravel().tolist()
    return [x for v in value for x in leaves(v)] if isinstance(value, CONTAINERS) else [value]


def blank(answer: Any) -> bool:
    """Is the answer, or a part of it, still `...` or None?"""
    return any(x is ... or x is None for x in leaves(answer))


def unfinished(function: Any) -> bool:
    """Does the function have `...` in it, or no body at all?"""
    code = function
    if inspect.isfunction(function):
        code = getattr(inspect.unwrap(function), "__code__", None)
    if not isinstance(code, CodeType):
        return False
    steps = [step for step in dis.get_instructions(code) if step.opname not in ("RESUME", "NOP")]
    idle = all(
        step.opname.startswith(("LOAD_CO", "RETURN")) and step.argval is None for step in steps
    )
    return idle or any(constant is ... or unfinished(constant) for constant in code.co_consts)


def calls(function: Any, name: str) -> bool:
    """Does the function's own code use this name?"""
    return name in getattr(getattr(function, "__code__", None), "co_names", ())


def word(value: Any) -> str:
    """Spell a choice or a label without regard to case and spaces."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "".join(str(value).split()).casefold()
    return {"yes": "true", "no": "false"}.get(text, text)


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def same(got: Any, want: Any, tolerance: float, relative: float) -> bool:
    """Compare by label where both have the same labels, and otherwise by position."""
    if isinstance(want, (set, frozenset)):
        return isinstance(got, (str, Real, np.bool_, *CONTAINERS, *TABLES)) and (
            {word(x) for x in leaves(got)} == {word(x) for x in want}
        )
    if isinstance(got, pd.DataFrame) and len(got) == 1 and not isinstance(want, pd.DataFrame):
        got = got.iloc[0]
    if isinstance(got, (set, frozenset)) and len(got) > 1:  # it has no order to compare
        return False
    labelled = (Mapping, pd.Series, pd.DataFrame)
    if isinstance(got, labelled) and isinstance(want, labelled):
        given, wanted = ({word(k): v for k, v in x.items()} for x in (got, want))
        if given.keys() == wanted.keys() and len(given) == len(got.keys()) == len(want.keys()):
            got, want = [given[k] for k in wanted], list(wanted.values())
        elif isinstance(got, Mapping):
            return False
    if isinstance(want, Mapping):
        want = list(want.values())
    if isinstance(got, (list, tuple)) and isinstance(want, (list, tuple)):
        nested = any(isinstance(w, CONTAINERS + TABLES) for w in want)
        if nested and len(got) == len(want):
            return all(same(g, w, tolerance, relative) for g, w in zip(got, want, strict=True))
    values, targets = leaves(got), leaves(want)
    largest = max((abs(w) for w in targets if is_number(w) and np.isfinite(w)), default=0)
    return len(values) == len(targets) and all(
        close(g, w, tolerance, relative, largest) if is_number(w) else word(g) == word(w)
        for g, w in zip(values, targets, strict=True)
    )


def close(got: Any, want: float, tolerance: float, relative: float, largest: float) -> bool:
    """Is the number within the tolerance, or the right one sensibly rounded?"""
    if not is_number(got):
        return False
    if not np.isfinite(float(want)):
        return bool(got == want or (got != got and want != want))
    error = abs(float(got) - want)
    if error <= tolerance + (0 if isinstance(want, (int, np.integer)) else relative * abs(want)):
        return True
    return any(
        error <= 0.50001 * 10.0**-places
        and np.isclose(float(got), round(float(got), places), rtol=1e-12, atol=0)
        for places in range(16)
        # Two significant digits are left, or three decimals in a list with larger numbers.
        if (largest if places >= 3 else abs(want)) * 10**places >= 10
    )
