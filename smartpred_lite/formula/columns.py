"""Columns of four kinds: numbers, true/false values, labels and dates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import SmartpredError, listing

# A float array, a bool array, Labels, or a pandas array of dates. Each takes column[rows].
Column = Any
Columns = dict[str, Column]

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


@dataclass(slots=True)
class Labels:
    """A column of labels: each row's position in `levels`, or -1 where it is missing."""

    codes: np.ndarray
    levels: list[Any]
    declared: bool = True  # a factor by the user's choice, not just some text

    @classmethod
    def of(cls, values: Any, declared: bool = True) -> "Labels":
        """Number the distinct values, in sorted order."""
        if isinstance(values, np.ma.MaskedArray):  # True and False, with gaps
            values = np.array(values.tolist())
        codes, found = pd.factorize(values)
        levels = [int(v) if isinstance(v, float) and v.is_integer() else v for v in found.tolist()]
        order = sorted(levels, key=lambda level: (isinstance(level, str), level))
        return cls(cls(codes, levels).recode(order), order, declared)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Labels":
        return Labels(self.codes[rows], self.levels, self.declared)

    def recode(self, levels: list[Any]) -> np.ndarray:
        """Give each row's position among other levels, or -1 where it has none."""
        if levels == self.levels:
            return self.codes
        position = {level: i for i, level in enumerate(levels)}
        return np.array([position.get(level, -1) for level in self.levels] + [-1])[self.codes]

    def among(self, name: str, levels: list[Any]) -> np.ndarray:
        """Give each row's position among the levels that a fit knows. It must have one."""
        codes = self.recode(levels)
        if codes.min(initial=0) < 0:
            raise SmartpredError(
                f"{name} has the level {listing(self[codes < 0].seen())}, which the fit never "
                f"saw. It knows {listing(levels, 12)}. Leave those rows out, or fit again with "
                "that level in the data."
            )
        return codes

    def plain(self) -> np.ndarray:
        """Give each row's label."""
        return np.fromiter([*self.levels, None], object)[self.codes]

    def seen(self) -> list[Any]:
        """List the levels that occur."""
        counts = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:].tolist()
        return [level for level, count in zip(self.levels, counts, strict=True) if count]


def as_column(values: Any) -> Column:
    """Turn a Series or a one-dimensional array into a column of our own."""
    if isinstance(values, Labels):
        return values
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        array = values if isinstance(values, np.ndarray) else values.to_numpy()
        return array.astype(bool if dtype.kind == "b" else float)
    values = getattr(values, "array", values)
    if isinstance(dtype, pd.CategoricalDtype):
        return Labels(values.codes.astype(np.intp), dtype.categories.tolist())
    if isinstance(dtype, pd.StringDtype):
        return Labels.of(values, declared=False)
    if dtype.kind in "iuf":  # nullable or Arrow numbers
        return values.to_numpy(float, na_value=np.nan, copy=True)
    if dtype.kind in "mM":
        return pd.Series(values, copy=True).array
    objects = np.array(values, dtype=object)
    absent = pd.isna(objects)
    kind = pd.api.types.infer_dtype(objects[~absent])
    if kind in _NUMBERS:
        return np.where(absent, np.nan, objects).astype(float)
    if kind == "boolean":
        return np.ma.array(np.where(absent, False, objects).astype(bool), mask=absent)
    if kind.startswith(("date", "timedelta")):
        try:
            return (pd.to_datetime if kind.startswith("date") else pd.to_timedelta)(objects).array
        except ValueError as error:
            raise SmartpredError(f"Convert the dates with pd.to_datetime first: {error}") from None
    if kind != "string":
        objects[~absent] = [str(value) for value in objects[~absent]]
    return Labels.of(objects, declared=False)


def kind_of(column: Column) -> str:
    """Name a column's kind."""
    if isinstance(column, Labels):
        return "labels"
    return {"f": "numbers", "b": "true/false values"}.get(column.dtype.kind, "dates")


def missing(column: Column) -> np.ndarray:
    """Mark the rows that have no value."""
    if isinstance(column, Labels):
        return column.codes < 0
    if not isinstance(column, np.ndarray):
        return np.asarray(column.isna())
    return np.isnan(column) if column.dtype.kind == "f" else np.ma.getmaskarray(column)


def complete(columns: Columns, n: int) -> tuple[Columns, np.ndarray]:
    """Leave out the rows with a missing value, and mark the rows that stay."""
    gaps = np.zeros(n, bool)
    for column in columns.values():
        gaps |= missing(column)
    plain = {k: c.data if isinstance(c, np.ma.MaskedArray) else c for k, c in columns.items()}
    return (take(plain, ~gaps) if np.count_nonzero(gaps) else plain), ~gaps


def take(columns: Columns, rows: Any) -> Columns:
    """Pick the same rows from every column."""
    return {name: column[rows] for name, column in columns.items()}


def stack(old: Column, new: Column) -> Column:
    """Put conformed new rows under old ones."""
    if isinstance(new, Labels):
        return Labels(np.concatenate([old.codes, new.codes]), new.levels, new.declared)
    if isinstance(new, np.ndarray):
        return np.concatenate([old, new])
    return pd.concat([pd.Series(old), pd.Series(new)]).array


def as_series(column: Column) -> pd.Series:
    """Give a column to code that is not ours: a copy, on a fresh index."""
    if not isinstance(column, Labels):
        return pd.Series(column, copy=True)
    if column.declared:
        return pd.Series(pd.Categorical.from_codes(column.codes, column.levels, ordered=True))
    return pd.Series(column.plain())
