"""Decide which rows are held out together."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..errors import SmartpredError, whole_number
from ..formula.table import Labels, aligned, as_series
from ..formula.training import Training
from ..models.predictive import generator

Fold = tuple[Any, np.ndarray]


def make_folds(training: Training, folds: Any, validation: Any, seed: int | None) -> list[Fold]:
    """Give each fold's label, and the positions of its rows among those that the fit used."""
    n = len(training.used)
    if validation is not None:
        if isinstance(validation, Real):
            held = generator(seed).permutation(n) < np.rint(float(validation) * n)
        else:
            held = per_row(training, validation, "validation")
        if held.dtype != bool or (isinstance(validation, Real) and not 0 < float(validation) < 1):
            raise SmartpredError("validation takes a share such as 0.25, or True or False by row.")
        if held.all() or not held.any():
            raise SmartpredError("The validation set must hold some of the rows, and not all.")
        return [("validation", held.nonzero()[0])]
    if isinstance(folds, str) and folds == "loo":
        return list(zip(training.table.index, np.arange(n)[:, None], strict=True))
    if not isinstance(folds, str) and np.ndim(folds) == 0:
        folds = generator(seed).permutation(n) % whole_number("folds", folds, 2, n) + 1
    labels = Labels.of(per_row(training, folds, "folds"))
    if labels.codes.min() < 0 or len(labels.levels) < 2:
        raise SmartpredError("folds needs a label for every row, and two different labels or more.")
    return [(level, (labels.codes == i).nonzero()[0]) for i, level in enumerate(labels.levels)]


def per_row(training: Training, given: Any, name: str) -> np.ndarray:
    """Give a value for each used row, from a column's name, a Series, or a list."""
    original, used = training.original, training.table.index
    if isinstance(given, str):
        column = original.read(given)[training.used]
        return np.asarray(as_series(column) if isinstance(column, Labels) else column)
    if isinstance(given, pd.Series) and not given.index.equals(original.index):
        return aligned(given, used, name).to_numpy()
    values = np.asarray(given)
    if values.shape not in ((len(original),), (len(used),)):
        raise SmartpredError(f"{name} must have one value for each of the {len(original):,} rows.")
    return values[training.used] if len(values) == len(original) else values
