"""The design matrix of the training rows, and the same columns for any new rows."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import SmartpredError, listing, warn
from .coding import Coding
from .columns import Labels, complete, take
from .parts import Learner
from .probe import Block
from .table import Table, conform
from .training import Training
from .variable import Variable

CELLS_AT_A_TIME = 200_000  # few enough to stay in the processor's cache


class Design:
    """All that a formula learned from its training rows.

    `matrix()`, `response`, `offset` and `weights` describe those rows; `encode` reads new ones.
    """

    def __init__(self, training: Training) -> None:
        self.training, self.formula = training, training.formula
        columns, index = training.table.source, training.table.index
        learner = Learner(columns, len(index), training.names.fresh())
        self.variables: dict[str, Variable] = {}
        blocks = {}
        for name, node in self.formula.nodes.items():
            self.variables[name], blocks[name] = Variable.learn(name, node, learner, training.smart)
            if (bad := _not_finite(blocks[name])) is not None:
                raise SmartpredError(
                    f"{name} is NaN or infinite in {name_rows(index[bad])}. "
                    "Correct or leave out those rows, or change the term."
                )
        self.response_variable = self.variables.pop(self.formula.response)
        self.response: Block = blocks.pop(self.formula.response)
        self.offset = self._offset(blocks)
        self.weights = None if training.weights is None else columns[training.weights]
        self.coding = Coding(self.formula, blocks, len(index))
        self.names = self.coding.names
        if not 0 < len(self.names) <= len(index):
            raise SmartpredError(
                f"The model has {len(self.names):,} columns and {len(index):,} complete rows. It "
                "needs at least one column, and no more columns than rows: change the formula."
            )
        self.values = {name: self.coding.number(name, block) for name, block in blocks.items()}
        for variable in self.variables.values():
            if variable.fault:
                warn(f"This fit will refuse to predict from {variable.name}: {variable.fault}")

    def matrix(self, compact: bool = False) -> Any:
        """Build the training rows' design matrix."""
        return self.coding.matrix(self.values, len(self.training.used), compact)

    def encode(self, new: Any, forget: bool = False, spared: Collection[str] = ()) -> "Rows":
        """Read new rows.

        With `forget`, as always under smart=False, every term learns afresh from the new rows,
        except for the outermost call of the variables named in `spared`.
        """
        table, forget = Table.of(new), forget or not self.training.smart
        names = dict.fromkeys(c for v in self.variables.values() for c in v.columns(forget))
        columns, usable = self.read(table, names)
        n, blocks = int(np.count_nonzero(usable)), {}
        for name, variable in self.variables.items() if n else ():
            blocks[name] = variable.evaluate(columns, n, forget, keep_own=name in spared)
        rows = Rows(table, usable.nonzero()[0], self.coding, blocks)
        for name in blocks:
            if (bad := _not_finite(rows.values[name])) is not None:
                rows = rows.without(bad, f"{name} is NaN or infinite there.")
        if len(rows.usable):
            rows.offset = self._offset(rows.values)
            rows.values = {name: self.coding.number(name, b) for name, b in rows.values.items()}
        return rows

    def training_rows(self) -> "Rows":
        """Give the training rows as they were read at fit."""
        everything = np.arange(len(self.training.used))
        return Rows(self.training.table, everything, self.coding, self.values, self.offset)

    def read(self, table: Table, names: Collection[str]) -> tuple[dict[str, Any], np.ndarray]:
        """Read the complete rows of some columns in their training form, and mark those rows."""
        columns, usable = complete({name: table.read(name) for name in names}, len(table))
        old = self.training.table.source
        return {name: conform(name, new, old[name]) for name, new in columns.items()}, usable

    def response_for(self, table: Table) -> tuple[Block, np.ndarray]:
        """Give the response of the rows that have one, and mark those rows."""
        variable = self.response_variable
        columns, usable = self.read(table, variable.columns(forget=False))
        n = int(usable.sum())
        return (variable.evaluate(columns, n) if n else self.response[:0]), usable

    def remembered(self) -> list[tuple[str, str, Any]]:
        """List what each variable keeps: its name, what the thing is, and the value."""
        entries = []
        for name, variable in {
            self.formula.response: self.response_variable,
            **self.variables,
        }.items():
            if self.training.smart:
                entries += [(name, what, value) for what, value in variable.part.remembered()]
            if name in self.coding.levels:
                entries.append((name, "levels", self.coding.levels[name]))
        return entries

    def _offset(self, blocks: dict[str, Block]) -> Any:
        """Take the offsets out of the blocks, and add them up."""
        total = 0.0
        for name in self.formula.offsets:
            block = blocks.pop(name)
            if isinstance(block, Labels) or block.ndim > 1:
                raise SmartpredError(f"{name} must be one column of numbers.")
            total = total + block
        return total


@dataclass
class Rows:
    """New rows, read by a design. Those at the positions `usable` can be predicted."""

    table: Table
    usable: np.ndarray
    coding: Coding
    values: dict[str, np.ndarray]
    offset: Any = 0.0  # a number, or one for each usable row

    def matrix(self) -> np.ndarray:
        """Build the design matrix of the usable rows."""
        return self.map(lambda matrix: matrix)

    def map(self, function: Callable[[Any], np.ndarray], compact: bool = False) -> np.ndarray:
        """Apply a function to the design matrix, some rows at a time, and stack the results."""
        n, width = len(self.usable), len(self.coding.names)
        if not n:
            return function(np.empty((0, width)))
        found = [
            function(self.coding.matrix(take(self.values, rows), rows.stop - rows.start, compact))
            for rows in row_slices(n, min(width, 30) if compact else width)
        ]
        return np.concatenate(found) if found[1:] else found[0]

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Put the usable rows' values in their places, with NaN for the other rows."""
        if len(self.usable) == len(self.table):
            return values
        full = np.full((len(self.table), *values.shape[1:]), np.nan)
        full[self.usable] = values
        return full

    def without(self, marked: np.ndarray, why: str | None = None) -> "Rows":
        """Give up on some usable rows, with a warning if there is a reason to give."""
        if why:
            warn(f"Predicting NaN for {self.name(marked)}: {why}")
        offset = self.offset[~marked] if np.ndim(self.offset) else self.offset
        values = take(self.values, ~marked)
        return Rows(self.table, self.usable[~marked], self.coding, values, offset)

    def name(self, marked: np.ndarray) -> str:
        """Name some of the usable rows, for a message."""
        return name_rows(self.table.index[self.usable[marked]])


def row_slices(n: int, width: int) -> list[slice]:
    """Cut the rows of a matrix into runs that are quick to work on."""
    return runs(n, max(CELLS_AT_A_TIME // width, 4 * width))


def runs(n: int, step: int) -> list[slice]:
    """Cut n rows into runs of `step`, and a last one of what is left."""
    return [slice(start, min(start + step, n)) for start in range(0, n, step)]


def name_rows(index: pd.Index) -> str:
    """Name rows by their index, for a message."""
    return f"row {listing(index)}" if len(index) == 1 else f"{len(index):,} rows ({listing(index)})"


def _not_finite(block: Block) -> Any:
    good = block.codes >= 0 if isinstance(block, Labels) else np.isfinite(block)
    all_good = np.count_nonzero(good) == good.size  # on a small table, far quicker than all()
    return None if all_good else ~good.reshape(len(good), -1).all(axis=1)
