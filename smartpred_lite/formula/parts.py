"""Work a variable out on the training rows, and keep all that it learned from them.

Every part of a variable ends up as one of three things. It is a column. Or it is *kept*: a
summary such as `mean(x)`, or a value from the caller, frozen as it was at fit. Or it is a step
that is taken again for new rows, reading the record that it wrote at fit.
"""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..errors import collect_warnings
from .caller import Sources, is_users
from .columns import Columns, Labels, as_series, take
from .expression import Node
from .memory import Record, run
from .vocabulary import ELEMENTWISE, LEARNERS, VOCABULARY

TRIAL_ROWS = 100


@dataclass(slots=True)
class Part:
    """One node of a variable, with what it learned."""

    node: Node
    children: list["Part"] = field(default_factory=list)
    kept: bool = False
    value: Any = None
    record: Record = field(default_factory=list)
    trusted: bool = False  # known, without a probe, to treat each row on its own
    source: Callable[[], Any] | None = None  # where a name's value comes from

    @property
    def is_summary(self) -> bool:
        """Was this kept from the training rows, and not just from the caller?"""
        return self.kept and any(self.node.leaves("column"))

    def evaluate(self, columns: Columns, forget: bool = False, keep_own: bool = False) -> Any:
        """Work the part out for these rows.

        With `forget`, learn everything afresh from them; `keep_own` spares this part's record.
        """
        if self.node.kind == "column":
            return columns[self.node.text]
        if self.source:
            return self.source()
        if self.kept and not forget:
            return self.value
        values = [child.evaluate(columns, forget) for child in self.children]
        return self.step(values, None if forget and not keep_own else self.record)

    def step(self, values: list[Any], record: Record | None, writing: bool = False) -> Any:
        """Apply this node's function to its children's values."""
        function: Any = self.node.function
        if not self.trusted:
            values = [_hand_over(c, v) for c, v in zip(self.children, values, strict=True)]
        elif self.node.kind == "logic":
            values = [v.plain() if isinstance(v, Labels) else v for v in values]
        if self.node.kind == "arithmetic" or (values and isinstance(values[0], np.ufunc)):
            values = [_widen(value) for value in values]
        if self.node.kind in ("arithmetic", "logic"):
            values = _line_up(self.children, values)
        try:
            result = run(function, values, record, writing, guarded=not self.trusted)
        except (TypeError, IndexError):  # every number is a float, and an index cannot be one
            if writing and record:
                record.clear()
            result = run(function, [_narrow(v) for v in values], record, writing, guarded=True)
        if self.trusted and self.node.kind == "logic":  # as in R, NaN is neither above nor below
            unknown: Any = sum(value != value for value in values if isinstance(value, np.ndarray))
            return np.ma.masked_where(unknown, result) if np.any(unknown) else result
        return result

    def live(self) -> Iterator["Part"]:
        """Yield the parts that are worked out again for new rows, innermost first."""
        if not self.kept:
            for child in self.children:
                yield from child.live()
            yield self

    def remembered(self, inner: bool = False) -> Iterator[tuple[str, Any]]:
        """Yield what this part keeps, by name."""
        if self.source:
            library = callable(self.value) and not is_users(self.value)
            if not library and VOCABULARY.get(self.node.text, self) is not self.value:
                yield self.node.text, self.value
        elif self.is_summary:
            yield self.node.text, self.value
        else:
            for child in self.children:
                yield from child.remembered(inner=True)
            where = f" of {self.node.text}" if inner else ""
            for owner, _, value in self.record:
                named = value if isinstance(value, dict) else {f"{owner}'s record": value}
                yield from ((f"{name}{where}", item) for name, item in named.items())


class Learner:
    """Works out variables on one set of training rows."""

    def __init__(self, columns: Columns, n: int, names: Sources) -> None:
        self.columns, self.n, self.names = columns, n, names

    def learn(self, node: Node) -> tuple[Part, Any]:
        """Give a node's part, and its value on the training rows."""
        if node.kind == "column":
            return Part(node, trusted=True), self.columns[node.text]
        if node.function is None:
            source = self.names[node.kind, node.text]
            return Part(node, kept=True, value=source(), source=source), source()
        learned = [self.learn(child) for child in node.children]
        part, values = Part(node, [p for p, _ in learned]), [v for _, v in learned]
        part.trusted = self.can_vouch_for(part, values)
        value = part.step(values, part.record, writing=True)
        if part.trusted and _shape(value)[:1] == (self.n,):
            return part, value
        if any(node.leaves("column")) and self.n in _shape(value):
            for candidate in _readings(replace(part, trusted=False)):
                if self.follows_the_rows(candidate, _shape(value)):
                    return candidate, value
            if self.breaks(part):  # so it cannot be called a summary; the probe will say why
                return replace(part, trusted=False), value
        return replace(part, kept=True, value=value), value

    def can_vouch_for(self, part: Part, values: list[Any]) -> bool:
        """Is this arithmetic, a ufunc or a function of ours, on rows that are themselves sound?"""
        pairs = list(zip(part.children, values, strict=True))
        rows = [(child, value) for child, value in pairs if not child.kept]
        if not rows or not all(child.trusted for child, _ in rows):
            return False
        fixed = [_shape(value) for child, value in pairs if child.kept]
        function: Any = values[0] if part.node.kind == "call" else None
        if any(function is learner for learner in LEARNERS):
            takes_labels = function.__name__ in ("factor", "relevel")
            plain = takes_labels or all(isinstance(value, np.ndarray) for _, value in rows)
            return plain and not any(self.n in shape for shape in fixed)
        ufunc = isinstance(function, np.ufunc) and function.signature is None
        elementwise = (
            part.node.kind in ("arithmetic", "logic")
            or (ufunc and function.nin == len(values) - 1)  # one more would be written to
            or any(function is known for known in ELEMENTWISE)
        )
        plain = all(_is_plain(value, part.node.kind) for _, value in rows)
        return elementwise and plain and part.node.bare and not any(fixed)

    @cached_property
    def trial(self) -> tuple[Columns, int]:
        """Another number of rows. One is there twice, so `np.unique(x)` does not keep step."""
        rows = np.arange(0, self.n, self.n // TRIAL_ROWS + 1)
        return take(self.columns, np.append(rows, 0)), len(rows) + 1

    def trial_shape(self, part: Part) -> tuple[int, ...] | None:
        try:
            with collect_warnings():
                return _shape(part.evaluate(self.trial[0]))
        except Exception:
            return None

    def follows_the_rows(self, part: Part, shape: tuple[int, ...]) -> bool:
        """Does the value's size keep step with the number of rows?"""
        return (self.n, self.trial[1]) in zip(shape, self.trial_shape(part) or (), strict=False)

    def breaks(self, part: Part) -> bool:
        return self.trial_shape(part) is None


def _is_plain(value: Any, kind: str) -> bool:
    """Can NumPy work on this without pandas: numbers, or text that is only compared?"""
    if isinstance(value, Labels):
        return kind == "logic" and not value.declared
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf"


def _readings(part: Part) -> Iterator[Part]:
    """Yield the ways to read a step, from the one that keeps most to the one that keeps least.

    `len(x)` is a summary in `x / len(x)`, but `np.zeros(len(x))` needs it to follow the rows.
    """
    yield part
    for i, child in enumerate(part.children):
        if child.kept and child.children:
            yield replace(
                part, children=[*part.children[:i], _thaw(child), *part.children[i + 1 :]]
            )
    yield replace(part, children=[_thaw(child) for child in part.children])


def _thaw(part: Part) -> Part:
    if not part.is_summary:
        return part
    reaches_rows = not all(child.kept for child in part.children)
    children = part.children if reaches_rows else [_thaw(child) for child in part.children]
    return replace(part, kept=False, trusted=False, children=children)


def _shape(value: Any) -> tuple[int, ...]:
    if isinstance(value, list | tuple | range):
        return (len(value), *(_shape(value[0]) if value else ()))
    if isinstance(value, Labels):
        return (len(value),)
    shape = getattr(value, "shape", ())
    return shape if isinstance(shape, tuple) else ()


def _hand_over(child: Part, value: Any) -> Any:
    """Prepare a value for code that is not ours: columns as Series, and nothing it could spoil."""
    if isinstance(value, Labels) or (child.trusted and len(_shape(value)) == 1):
        return as_series(value)
    mutable = isinstance(value, np.ndarray | pd.Series | pd.DataFrame | list | dict)
    return deepcopy(value) if mutable and child.kept else value


def _widen(value: Any) -> Any:
    """Make integers and truth values floats, so that they add as in R and never overflow."""
    whole = getattr(getattr(value, "dtype", None), "kind", "f") in "biu"
    if not whole:
        return value
    return np.ma.filled(value.astype(float), np.nan) if np.ma.isMA(value) else value.astype(float)


def _narrow(value: Any) -> Any:
    floats = getattr(getattr(value, "dtype", None), "kind", "") == "f"
    return value.astype(np.int64) if floats and np.all(value % 1 == 0) else value


def _line_up(children: list[Part], values: list[Any]) -> list[Any]:
    """Pair a column with each column of a matrix, as in `z * poly(x, 2)`."""
    shapes = [() if c.kept else _shape(v) for c, v in zip(children, values, strict=True)]
    heights = [shape[:1] for shape in shapes if len(shape) == 2]
    pairs = zip(values, shapes, strict=True)
    return [np.asarray(value)[:, None] if shape in heights else value for value, shape in pairs]
