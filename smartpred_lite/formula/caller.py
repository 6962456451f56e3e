"""Look up the names that a formula takes from outside the table, and keep copies of them."""

import builtins
import io
import pickle
import sys
import sysconfig
from collections import ChainMap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle

from ..errors import SmartpredError
from .expression import Node
from .misread import no_such_column
from .table import Table
from .vocabulary import VOCABULARY

Sources = dict[tuple[str, str], Callable[[], Any]]  # by a leaf's kind and text
_INSIDE = tuple(str(Path(__file__).parents[1] / folder) for folder in ("formula", "models"))
_LIBRARIES = (*_INSIDE, sysconfig.get_path("stdlib"), "<frozen")
_WRAPPED = ("func", "pyfunc", "__wrapped__", "__func__")  # partial, vectorize, cache, a method


@dataclass(frozen=True)
class Names:
    """Where each name's value comes from."""

    sources: Sources = field(default_factory=dict)
    stored: bytes = b""  # the caller's own values, pickled before the formula could change them

    def fresh(self) -> Sources:
        """Give one fit its own copies, so that what an object learns reaches no other fold."""
        copies = pickle.loads(self.stored) if self.stored else {}
        return self.sources | {key: _giving(value) for key, value in copies.items()}


def look_up(leaves: Iterable[Node], table: Table, keep: bool) -> Names:
    """Find each name, as it is now if `keep`, or else as it will be whenever it is asked for."""
    frame: Any = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_INSIDE):
        frame = frame.f_back
    scope = ChainMap(frame.f_locals, frame.f_globals)
    # A nested function, lambda or comprehension also sees the variables of the code around it.
    inner, outer = frame.f_code, frame.f_back
    while outer and "<" in inner.co_qualname and inner.co_name != "<module>":
        if inner in outer.f_code.co_consts:
            scope.maps.insert(-1, outer.f_locals)
            inner = outer.f_code
        outer = outer.f_back
    sources, own = {}, {}
    for leaf in leaves:
        head, *attributes = leaf.text.split(".")
        # `log = logging.getLogger()` or `from numpy import var` must not change R's functions.
        ours = leaf.kind == "function" and not attributes and head in VOCABULARY
        theirs = head in scope and (not ours or _runs_users_code(scope[head]))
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
            sources[leaf.kind, leaf.text] = eval(f"lambda: {leaf.text}", frame.f_globals)
        elif theirs:
            own[leaf.kind, leaf.text] = value
        else:
            sources[leaf.kind, leaf.text] = _giving(value)
    return Names(sources, _store(own) if own else b"")


def is_users(thing: Any) -> bool:
    """Tell a function that the user wrote from one of a library."""
    if not isinstance(thing, FunctionType):
        return False
    file = thing.__code__.co_filename
    return "-packages" not in file and not file.startswith(_LIBRARIES)


def _runs_users_code(thing: Any) -> bool:
    inside = [getattr(thing, name, None) for name in _WRAPPED]
    return callable(thing) and any(map(is_users, [thing, type(thing).__call__, *inside]))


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
        recipe = super().reducer_override(thing)
        if isinstance(thing, type) and recipe is not NotImplemented and len(recipe) > 2:
            # Without its tracking number, a class loads as a copy and not over the user's own.
            make, (*arguments, _, extra), *rest = recipe
            return make, (*arguments, None, extra), *rest
        return recipe


def _store(values: dict[tuple[str, str], Any]) -> bytes:
    """Pickle the values together, so that they still share what they shared."""
    stored = io.BytesIO()
    try:
        _Pickler(stored).dump(values)
        pickle.loads(stored.getvalue())
    except Exception as error:
        names = " and ".join(text for _, text in values)
        raise SmartpredError(
            f"The fit must keep its own copy of {names}, and cannot ({error}). "
            "Work the term out beforehand and put it in the table as a column."
        ) from error
    return stored.getvalue()
