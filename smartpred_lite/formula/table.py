"""The user's table, read into columns of four kinds: numbers, true/false, labels and dates."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from ..errors import SmartpredError, listing

# A float array, a bool array, Labels, or a pandas array of dates. Each takes column[rows].
Column = Any
Columns = dict[str, Column]

_PANDAS_COPIES_ON_WRITE = int(pd.__version__.split(".")[0]) >= 3
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_LOOKS_NUMERIC = re.compile(r"\s*[-+−]?[$€£]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[%$€£]?\s*")
_LOOKS_LIKE_DATE = re.compile(r"\s*\d{1,4}[-/]\d{1,2}[-/]\d{1,4}\b.*")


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


class Table:
    """A frame or a dict of columns, behind one interface."""

    def __init__(self, source: Any, index: pd.Index) -> None:
        self.source, self.index = source, index

    @classmethod
    def of(cls, data: Any) -> "Table":
        """Accept a pandas frame, a dict of columns or scalars, or another library's frame."""
        if isinstance(data, Table):
            return data
        if isinstance(data, pd.DataFrame):
            return cls(data, data.index)
        if isinstance(data, Mapping):
            return cls._of_dict(data)
        if isinstance(data, pd.Series):
            raise SmartpredError(
                "The data must be a table, not a Series. For one row, use data.iloc[[i]] with "
                "two pairs of brackets; for one column, data[[name]]."
            )
        import narwhals

        try:
            frame = narwhals.from_native(data, eager_only=True)
        except TypeError:
            raise SmartpredError(
                f"The data must be a data frame or a dict of columns, not {type(data).__name__}."
            ) from None
        columns: dict[str, Any] = {}
        for name, kind in frame.schema.items():
            columns[name] = frame[name].to_numpy() if kind.is_numeric() else frame[name].to_list()
            if isinstance(kind, narwhals.Enum):  # its levels have an order
                columns[name] = pd.Categorical(columns[name], list(kind.categories))
        return cls.of(columns)

    @classmethod
    def _of_dict(cls, data: Mapping[Any, Any]) -> "Table":
        listed = {k: v for k, v in data.items() if pd.api.types.is_list_like(v)}
        lengths = {k: len(v) for k, v in listed.items() if hasattr(v, "__len__")}
        if len(set(lengths.values())) > 1:
            raise SmartpredError(f"The columns must be equally long, but have lengths {lengths}.")
        if any(type(v) not in (list, tuple, range, np.ndarray) for v in listed.values()):
            try:
                return cls.of(pd.DataFrame(dict(data)))
            except (TypeError, ValueError) as error:
                raise SmartpredError(
                    f"These columns do not make a table ({error}). Give each as a plain list."
                ) from None
        n = max(lengths.values(), default=1)
        columns = {
            k: np.array(v if k in lengths else [v] * n, None if hasattr(v, "dtype") else object)
            for k, v in data.items()
        }
        return cls(columns, pd.RangeIndex(n))

    def __len__(self) -> int:
        return len(self.index)

    @property
    def names(self) -> list[Any]:
        """The columns' names."""
        return list(self.source) if isinstance(self.source, dict) else self.source.columns.tolist()

    def copy(self) -> "Table":
        """Give a table that later edits to the user's own cannot reach."""
        if isinstance(self.source, dict):
            return self
        return Table.of(self.source.copy(deep=not _PANDAS_COPIES_ON_WRITE))

    def read(self, name: str) -> Column:
        """Read one column."""
        try:
            values = self.source[name]
        except KeyError:
            numbered = [key for key in self.names if str(key) == name]
            if not numbered:
                raise SmartpredError(no_such_column(name, self.names)) from None
            values = self.source[numbered[0]]
        if getattr(values, "ndim", 1) > 1:
            raise SmartpredError(f"More than one column is named {name!r}. Rename or drop one.")
        return as_column(values)


def aligned(given: pd.Series, index: pd.Index, name: str) -> pd.Series:
    """Put a Series in the order of an index, or say that the two do not match."""
    if given.index.equals(index):
        return given
    if not given.index.is_unique or not index.isin(given.index).all():
        raise SmartpredError(
            f"The index of {name} does not match that of the rows. "
            "To pair them by position, add .to_numpy()."
        )
    return given.loc[index]


def no_such_column(name: str, names: Iterable[Any]) -> str:
    """Say that a column is absent, with the likeliest reason."""
    texts = [str(n) for n in names]
    message = f"The table has no column {name!r}. Its columns are {listing(texts, 12)}."
    if len(texts) <= 2 and any(";" in text or "\t" in text for text in texts):
        return message + " The file seems not to be split by commas: pass sep= to pd.read_csv."
    if any(text.startswith("Unnamed: ") for text in texts[1:]) or len(texts) == 1:
        message += " If the file has a title row, pass skiprows= to pd.read_csv."
    tidied = {text.strip().lower(): text for text in texts}
    holding = [text for text in tidied if name.lower() in re.findall(r"\w+", text)]
    if close := get_close_matches(name.lower(), tidied, 1, 0.75) or holding:
        match = tidied[close[0]]
        message += f" Did you mean {match!r}?"
        message += "" if match.isidentifier() else f" In a formula, write `{match}`."
    return message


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


def conform(name: str, new: Column, old: Column) -> Column:
    """Give a new column the form that it had in training, or say that its kind changed."""
    if isinstance(old, Labels) and old.declared and isinstance(new, np.ndarray):
        new = Labels.of(new)
    if kind_of(new) != kind_of(old):
        if not len(new):
            return old[:0]
        refuse_numbers_as_text(name, new)
        raise SmartpredError(
            f"Column {name!r} held {kind_of(old)} when the model was fitted, and now holds "
            f"{kind_of(new)}: {listing(as_series(new[:7]))}. Convert it back."
        )
    if not isinstance(old, Labels | np.ndarray) and len(new):
        was, now = (str(getattr(dates[0], "tzinfo", None)) for dates in (old, new))
        if was != now:
            raise SmartpredError(
                f"Column {name!r} had the time zone {was} when the model was fitted, and now has "
                f"{now}. Convert it with .dt.tz_convert or .dt.tz_localize."
            )
    if not isinstance(old, Labels):
        return new
    if old.declared:
        return Labels(new.among(name, old.levels), old.levels)
    levels = list(dict.fromkeys(old.levels + new.levels))  # free text may be new: g.str.len()
    return Labels(new.recode(levels), levels, declared=False)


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


def refuse_numbers_as_text(name: str, column: Column) -> None:
    """Stop at text that is mostly numbers or dates: a file that was not read as it was meant."""
    if not isinstance(column, Labels) or column.declared:
        return
    texts = column.levels[:: len(column.levels) // 5000 + 1]
    if not any(map(str.isdigit, "".join(texts))):
        return
    if all(_LOOKS_LIKE_DATE.fullmatch(text) for text in texts):
        raise SmartpredError(
            f"{name!r} holds dates written as text: {listing(texts, 3)}. Convert it with "
            f"pd.to_datetime, or write factor({name}) if each date is a group."
        )
    odd = [text for text in texts if not _LOOKS_NUMERIC.fullmatch(text)]
    if len(texts) - len(odd) < max(len(odd), 2):
        return
    if all(text.isdigit() for text in texts) and len(texts) <= min(20, len(column) / 2):
        return  # a few codes, such as "1" and "2"
    if commas := [text for text in texts if "," in text and text not in odd]:
        option = "decimal=',' (for 0,5) or thousands=',' (for 1,234.5)"
        cause = f"with commas ({listing(commas)}). Pass {option} to pd.read_csv"
    elif odd:
        cause = (
            f"with {listing(odd)} among them. If that means missing, pass it to pd.read_csv in "
            "na_values=; otherwise correct it in the file"
        )
    else:
        cause = f"({listing(texts)}). Take out any units or spaces, and use pd.to_numeric"
    raise SmartpredError(
        f"{name!r} holds numbers written as text {cause}. If they are labels, write factor({name})."
    )


def refuse_untidy_labels(name: str, column: Labels) -> None:
    """Stop at text whose levels are blank, or differ only by case or spaces."""
    refuse_numbers_as_text(name, column)
    if column.declared:
        return
    tidy = {text: " ".join(text.split()).casefold() for text in column.seen()}
    counts = Counter(tidy.values())
    if len(counts) == len(tidy) and "" not in counts:
        return
    clash = sorted((t for t in tidy if counts[tidy[t]] > 1 or not tidy[t]), key=tidy.__getitem__)
    raise SmartpredError(
        f"{name!r} has levels that are blank or differ only by spaces or case: {listing(clash)}. "
        f"Tidy them with .str.strip().str.lower().replace('', None), or write factor({name}) if "
        "they do differ."
    )
