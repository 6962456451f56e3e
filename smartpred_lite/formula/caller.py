"""Look up the names that a formula takes from outside the table, and keep copies of them."""

import builtins
import io
import pickle
import sys
import sysconfig
from collections import ChainMap
from collections.abc import Callable, Iterable
from functools import reduce
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle

from ..errors import SmartpredError
from .expression import Node
from .table import Table, no_such_column
from .vocabulary import VOCABULARY

Names = dict[tuple[str, str], Callable[[], Any]]  # by a leaf's kind and text
_INSIDE = tuple(str(Path(__file__).parents[1] / folder) for folder in ("formula", "models"))
_LIBRARIES = (*_INSIDE, sysconfig.get_path("stdlib"), "<frozen")
_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")


def look_up(leaves: Iterable[Node], table: Table, keep: bool) -> Names:
    """Find each name, as it is now if `keep`, or else as it will be whenever it is asked for."""
    frame: Any = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_INSIDE):
        frame = frame.f_back
    scope = ChainMap(frame.f_locals, frame.f_globals)
    while frame.f_back and frame.f_code.co_name in _COMPREHENSIONS:
        frame = frame.f_back
        scope.maps.insert(-1, frame.f_locals)
    names: Names = {}
    for leaf in leaves:
        head, *attributes = leaf.text.split(".")
        # `log = logging.getLogger()` or `from numpy import var` must not change R's functions.
        ours = leaf.kind == "function" and not attributes and head in VOCABULARY
        theirs = head in scope and (not ours or is_users(scope[head]))
        try:
            start = scope[head] if theirs else ChainMap(VOCABULARY, vars(builtins))[head]
            value = reduce(getattr, attributes, start)
        except (KeyError, AttributeError):
            if leaf.kind == "name":
                raise SmartpredError(no_such_column(leaf.text, table.names)) from None
            raise SmartpredError(
                f"The formula calls {leaf.text}(), but there is no such function. Define or "
                "import it first; if it is a column's method, check the column's name."
            ) from None
        if theirs and not keep and frame.f_globals.get(head) is start:
            names[leaf.kind, leaf.text] = eval(f"lambda: {leaf.text}", frame.f_globals)
        else:
            names[leaf.kind, leaf.text] = _giving(_copy(leaf.text, value) if theirs else value)
    return names


def is_users(thing: Any) -> bool:
    """Tell a function that the user wrote from one of a library."""
    if not isinstance(thing, FunctionType):
        return False
    file = thing.__code__.co_filename
    return "-packages" not in file and not file.startswith(_LIBRARIES)


def _giving(value: Any) -> Callable[[], Any]:
    return lambda: value


class _Pickler(cloudpickle.Pickler):
    """Store the user's functions whole, with their globals, even those that could be imported."""

    def reducer_override(self, thing: Any) -> Any:
        if is_users(thing):  # cloudpickle finds a twin in no module, and so stores it whole
            twin = FunctionType(
                thing.__code__, thing.__globals__, None, thing.__defaults__, thing.__closure__
            )
            twin.__kwdefaults__, twin.__dict__ = thing.__kwdefaults__, thing.__dict__
            thing = twin
        return super().reducer_override(thing)


def _copy(name: str, value: Any) -> Any:
    stored = io.BytesIO()
    try:
        _Pickler(stored).dump(value)
        return pickle.loads(stored.getvalue())
    except Exception as error:
        raise SmartpredError(
            f"The fit must keep its own copy of {name}, and cannot ({error}). "
            "Work the term out beforehand and put it in the table as a column."
        ) from error
