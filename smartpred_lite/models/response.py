"""Read a GLM's response, in each of the forms that R takes, and check it against the family."""

from typing import Any

import numpy as np

from ..errors import SmartpredError, listing, warn
from ..formula.columns import Labels
from ..formula.design import Design, name_rows
from ..formula.misread import refuse_untidy_labels
from .families import Family, whole


def two_labels(design: Design, family: Family) -> list[Any] | None:
    """Give the labels for failure and success, if a binomial response is made of labels."""
    response, name = design.response, design.formula.response
    if family.name != "binomial" or not isinstance(response, Labels):
        return None
    refuse_untidy_labels(name, response)
    if len(seen := response.seen()) != 2:
        raise SmartpredError(
            f"A binomial response needs two classes, and {name} has {len(seen)}: {listing(seen)}. "
            "For more than two, use bayes_multinomial."
        )
    return seen


def trials(counts: np.ndarray, name: str) -> np.ndarray:
    """Add up cbind(successes, failures)."""
    if counts.shape[1] != 2 or (counts < 0).any() or not whole(counts).all():
        raise SmartpredError(f"{name} must be two columns of counts: successes, then failures.")
    if not (total := counts.sum(axis=1)).all():
        raise SmartpredError(f"{name} has rows with no trials at all. Leave them out.")
    return total


def check_range(y: np.ndarray, w: Any, design: Design, family: Family) -> None:
    """Stop at a response that the family cannot produce."""
    name, outside = design.formula.response, family.outside(y)
    if family.discrete and np.count_nonzero(y != np.rint(y)):
        if w is None:
            outside |= ~whole(y)
        elif not outside.any() and np.abs(y * w - np.rint(y * w)).max() > 1e-3:
            warn(f"{name} times its weights is not always a whole number, as a count should be.")
    if np.count_nonzero(outside):
        raise SmartpredError(
            f"The {family.name} family describes {family.allowed}, but {name} is "
            f"{listing(y[outside])} in {name_rows(design.training.table.index[outside])}. "
            "Correct those rows, or choose another family."
        )
    if family.discrete and (y.max() == 0 or y.min() == family.high):
        raise SmartpredError(f"{name} has one class only: it is {y[0]:g} in every row.")
