"""Lay out terms as the columns of a matrix, with R's contrasts and statsmodels' names."""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np

from ..errors import SmartpredError, listing
from .algebra import Formula
from .bases import refuse_too_large
from .columns import Labels
from .misread import refuse_untidy_labels
from .probe import Block


class Coding:
    """Which columns each term has. A factor is fed in as positions among its `levels`."""

    def __init__(self, formula: Formula, blocks: Mapping[str, Block], n: int) -> None:
        self.intercept = formula.intercept
        self.levels = {k: _levels(k, b) for k, b in blocks.items() if isinstance(b, Labels)}
        # For each variable of each term: the levels that get a column, or None for numbers.
        self.terms: list[list[tuple[str, np.ndarray | None]]] = []
        labels, needs_constant = [], not formula.intercept
        for i, term in enumerate(formula.terms):
            coded: list[tuple[str, np.ndarray | None]] = []
            names = []
            for name in term:
                if name in self.levels:
                    # R's rule: drop the first level if the term without this factor is already in.
                    rest = set(term) - {name}
                    covered = not rest or any(rest <= set(t) for t in formula.terms[:i])
                    first, needs_constant = int(covered and not needs_constant), False
                    coded.append((name, np.arange(first, len(self.levels[name]))[:, None]))
                    names.append([f"{name}[{'T.' * first}{v}]" for v in self.levels[name][first:]])
                else:
                    coded.append((name, None))
                    width = blocks[name].shape[1:]
                    names.append([f"{name}[{j}]" for j in range(*width)] if width else [name])
            self.terms.append(coded)
            labels.append(names)
        self.widths = [prod(map(len, names)) for names in labels]
        refuse_too_large(n, self.intercept + sum(self.widths))
        self.names = ["Intercept"] * self.intercept
        for first_names, *others in labels:
            for more in others:
                first_names = [f"{a}:{b}" for b in more for a in first_names]
            self.names += first_names

    def number(self, name: str, block: Block) -> np.ndarray:
        """Turn a factor's labels into positions among the levels seen at fit."""
        if isinstance(block, Labels) != (name in self.levels):
            raise SmartpredError(f"{name} no longer gives the kind of value that it gave at fit.")
        return block.among(name, self.levels[name]) if isinstance(block, Labels) else block

    def matrix(self, values: Mapping[str, np.ndarray], n: int, compact: bool = False) -> Any:
        """Build the matrix from numbered blocks: with `compact`, a sparse one if that pays."""
        if compact and len(self.names) > 30 and n > 1000:
            numeric = [[v for v, levels in term if levels is None] for term in self.terms]
            filled = sum(prod(values[name][0].size for name in names) for names in numeric)
            if 10 * (filled + self.intercept) < len(self.names):
                return self._sparse(values, n)
        columns = np.empty((len(self.names), n))
        columns[: self.intercept] = 1
        start = int(self.intercept)
        for term, width in zip(self.terms, self.widths, strict=True):
            *first, last = [
                values[name].T.reshape(-1, n) if levels is None else values[name] == levels
                for name, levels in term
            ]
            target = columns[start : start + width]
            if first:
                left = first[0]
                for factor in first[1:]:
                    left = (factor[:, None] * left).reshape(-1, n)
                np.multiply(last[:, None], left, out=target.reshape(len(last), -1, n))
            else:
                target[:] = last
            start += width
        return columns.T

    def _sparse(self, values: Mapping[str, np.ndarray], n: int) -> Any:
        """Give the same matrix as each row's entries and their columns. A factor has just one."""
        from scipy.sparse import csr_array

        entries, places = [np.ones(n)] * self.intercept, [np.zeros(n, int)] * self.intercept
        start = int(self.intercept)
        for term, width in zip(self.terms, self.widths, strict=True):
            cells: list[tuple[Any, Any]] = [(1.0, np.full(n, start))]
            stride = 1
            for name, levels in term:
                if levels is None:
                    own = [(v, j) for j, v in enumerate(values[name].T.reshape(-1, n))]
                else:
                    own = [(values[name] >= levels[0], np.maximum(values[name] - levels[0], 0))]
                cells = [(a * b, i + stride * j) for b, j in own for a, i in cells]
                stride *= len(own if levels is None else levels)
            entries += [entry for entry, _ in cells]
            places += [place for _, place in cells]
            start += width
        flat = (
            np.stack(entries, 1, dtype=float).ravel(),
            np.stack(places, 1, dtype=np.int32).ravel(),
        )
        starts = np.arange(n + 1, dtype=np.int32) * len(places)
        return csr_array((*flat, starts), shape=(n, len(self.names)))


def _levels(name: str, block: Labels) -> list[Any]:
    levels = block.seen()
    refuse_untidy_labels(name, block)
    if len(levels) == 1:
        raise SmartpredError(
            f"{name} has only one level, {listing(levels)}, so there is nothing to compare it "
            "with. Take it out of the formula."
        )
    if len(levels) == len(block) > 30:
        raise SmartpredError(
            f"{name} has a different level in each of the {len(block):,} rows. If it is a name "
            "or an ID, take it out of the formula."
        )
    return levels
