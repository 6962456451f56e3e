"""Test that a variable gives a row the same value whichever rows come with it."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..errors import SmartpredError, UnsmartTermError, collect_warnings
from .columns import Columns, Labels, as_column, kind_of, stack, take
from .parts import Part

Block = Any  # a variable's value: Labels, or floats in one column or several
TOLERANCE = 1e-10  # of a column's standard deviation
MOST_ROWS = 16


def as_block(name: str, value: Any, n: int) -> Block:
    """Check that a value has one entry for each row, and give it a standard form."""
    if isinstance(value, np.ndarray) and value.dtype == float and value.shape == (n,):
        return value
    if not isinstance(value, Labels):
        if not isinstance(value, pd.Series | pd.Categorical):
            value = value.toarray() if hasattr(value, "toarray") else np.asanyarray(value)
            value = np.atleast_1d(value) if n == 1 else value
        if value.ndim not in (1, 2) or len(value) != n or not value.size:
            raise SmartpredError(
                f"it must give one value for each of the {n:,} rows, but has shape {value.shape}."
            )
        if value.ndim == 2 and value.shape[1] > 1:
            return np.asarray(value, float)
        value = as_column(value[:, 0] if value.ndim == 2 else value)
    if kind_of(value) == "dates":
        raise SmartpredError(
            f"{name} holds dates or durations, and a model needs numbers. "
            "For a date column d, write I((d - d.min()).dt.days)."
        )
    if kind_of(value) == "true/false values":
        return Labels(np.ma.filled(value.astype(np.intp), -1), [False, True])
    return value


def telling_rows(blocks: Iterable[Any], n: int, most: int = MOST_ROWS) -> np.ndarray:
    """Choose the rows most likely to show a fault: the extremes, then an even spread."""
    rows = [0, n - 1]
    for block in blocks:
        values = block.codes if isinstance(block, Labels) else block
        if isinstance(values, np.ndarray) and values.dtype.kind == "f":
            values = np.nan_to_num(values) if np.isnan(values).any() else values
        rows += [*np.ravel(values.argmin(0))[:3], *np.ravel(values.argmax(0))[:3]]
    spread = np.linspace(0, n - 1, most).astype(int).tolist()
    rows += spread[::3] + spread[1::3] + spread[2::3]  # in an order that can be cut short
    return np.array(list(dict.fromkeys(rows))[:most])


def tolerance(values: np.ndarray) -> np.ndarray:
    """Say how far each column may move by rounding alone."""
    values = values[:: len(values) // 2000 + 1]
    finite = np.where(np.isfinite(values), values, 0)
    return TOLERANCE * finite.std(axis=0) + 1e-14 * np.abs(finite).max(axis=0)


def same(found: Block, expected: Block, allowed: Any) -> bool:
    """Compare two blocks row by row."""
    if isinstance(found, Labels) and isinstance(expected, Labels):
        return np.array_equal(found.recode(expected.levels), expected.codes)
    if isinstance(found, Labels) or isinstance(expected, Labels) or found.shape != expected.shape:
        return False
    close = np.abs(found - expected) <= allowed + 1e-14 * np.abs(expected)
    return bool(np.all(close | (~np.isfinite(found) & ~np.isfinite(expected))))


class Probe:
    """Watches over one part: at fit, and again at each prediction."""

    def __init__(self, part: Part, columns: Columns, block: Block, explain: bool = True) -> None:
        self.part = part
        used = {leaf.text: columns[leaf.text] for leaf in part.node.leaves("column")}
        rows = telling_rows([block, *used.values()], len(block))
        self.witnesses, self.expected = take(used, rows), block[rows]
        self.allowed = None if isinstance(block, Labels) else tolerance(block)
        order = np.arange(len(rows))
        trials = [order[::-1], order[::2], np.append(order, order[:3]), *order[:, None]]
        passed = all(self.agrees(self.witnesses, self.expected, trial) for trial in trials)
        self.fault = None
        if not passed or part.kept:
            self.fault = _explain(part, used, len(block)) if explain else "failed"

    def agrees(self, columns: Columns, expected: Block, rows: np.ndarray) -> bool:
        """Do these rows, on their own, get the values expected?"""
        try:
            with collect_warnings():
                found = as_block("it", self.part.evaluate(take(columns, rows)), len(rows))
        except Exception:
            return False
        return same(found, expected[rows], self.allowed)

    def evaluate(self, columns: Columns, n: int) -> Block:
        """Work out new rows. Training rows go along, and must not move."""
        if self.fault:
            raise UnsmartTermError(self.fault)
        new = {name: columns[name] for name in self.witnesses if name in columns}
        both = {name: stack(self.witnesses[name], column) for name, column in new.items()}
        k = len(self.expected)
        together = as_block("it", self.part.evaluate(both), k + n)
        block = together[k:]
        alone = telling_rows([block, *new.values()], n, MOST_ROWS // 2)[:, None]
        if not same(together[:k], self.expected, self.allowed) or not all(
            self.agrees(new, block, rows) for rows in [*alone, *_halves(block, len(alone))]
        ):
            if not self.agrees(self.witnesses, self.expected, np.arange(k)):
                raise UnsmartTermError(
                    "its values for the training rows have changed since the fit. If it reads a "
                    "module's setting or a file, put that back as it was, or fit again."
                )
            raise UnsmartTermError("with these new rows, " + _depends(self.part.node.text))
        return block


def _halves(block: Block, tried: int) -> list[np.ndarray]:
    """Give every row other company: the low values and the high ones, each in reverse order."""
    if len(block) <= tried:
        return []
    key = block.codes if isinstance(block, Labels) else block.reshape(len(block), -1)[:, 0]
    low = key < np.median(np.nan_to_num(key[:: len(key) // 1000 + 1]))
    return [rows.nonzero()[0][::-1] for rows in (low, ~low) if rows.any()]


def _explain(part: Part, columns: Columns, n: int) -> str:
    """Find the innermost step that fails, and say how to mend it."""
    culprit = part
    for step in part.live():
        try:
            block = as_block("it", step.evaluate(columns), n)
        except Exception:
            continue
        if not step.trusted and step is not part and Probe(step, columns, block, False).fault:
            culprit = step
            break
    for child in culprit.children:
        outside = child.kept and not child.is_summary
        if outside and hasattr(child.value, "__len__") and np.shape(child.value)[:1] == (n,):
            message = f"{child.node.text} has one value for each row, so it belongs in the table."
            if isinstance(child.value, pd.Series) and not child.value.index.equals(
                pd.RangeIndex(n)
            ):
                raise SmartpredError(message)  # pandas would pair it with the wrong rows
            return message
    return _depends(culprit.node.text)


def _depends(text: str) -> str:
    return (
        f"the value of {text} for one row depends on the other rows. Put what it learns inside "
        "sp.remember(lambda: ...) in an @sp.smart function, or work it out beforehand and make "
        "it a column of the table."
    )
