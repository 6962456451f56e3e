"""Compare cross-validated models on the same rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..errors import SmartpredError, listing, warn
from .validation import CrossValidation, overall


def compare(
    models: Mapping[str, CrossValidation], score: str = "crps", *, drop_failed: bool = False
) -> pd.DataFrame:
    """Rank cross-validated models, with each one's paired difference from the best.

    Parameters
    ----------
    models
        Results of `cross_validate` on the same rows and response, by name.
    score
        rmse, mae, crps or log_score. Lower is better.
    drop_failed
        Score only the rows that every model predicted.

    Returns
    -------
    A table, best first, with the score, the difference and its standard error. The standard
    error treats the rows' losses as independent, which held-out losses only roughly are.

    Examples
    --------
    >>> data = sp.datasets.load_cgpa()
    >>> fits = {"mean": sp.lm("cgpa ~ 1", data), "hgpa": sp.lm("cgpa ~ hgpa", data)}
    >>> sp.compare({name: sp.cross_validate(fit) for name, fit in fits.items()}).index[0]
    'hgpa'
    """
    results = list(models.values()) if isinstance(models, Mapping) else []
    if not results or not all(isinstance(cv, CrossValidation) for cv in results):
        raise SmartpredError('compare takes a dict such as {"a": sp.cross_validate(fit), ...}.')
    (first, reference), *others = models.items()
    for name, cv in others:
        if not cv.index.equals(reference.index):
            raise SmartpredError(
                f"{first!r} and {name!r} were scored on different rows ({len(reference.index):,} "
                f"and {len(cv.index):,}). Fit both to the same complete rows; to leave out failed "
                "folds, pass the whole results with drop_failed=True."
            )
        if not cv.observed.equals(reference.observed):
            raise SmartpredError(f"{first!r} and {name!r} predict different responses.")
    if score == "log_score" and reference.observed.dtype == float:
        supports = {d.support for cv in results for _, d in cv.predictive.pieces}
        if len(supports) > 1:
            raise SmartpredError(
                f"Log scores do not compare across units: these models give "
                f'{", or else ".join(sorted(supports))}. Use score="crps".'
            )
    losses = np.array([cv.losses(score) for cv in results])
    unscored = np.isnan(losses)
    if drop_failed:
        losses = losses[:, ~unscored.any(axis=0)]
    elif unscored.any():
        names = [name for name, bad in zip(models, unscored, strict=True) if bad.any()]
        warn(f"{listing(names)} has failed folds. drop_failed=True compares on the other rows.")
    if losses.shape[1] < 2:
        raise SmartpredError("Comparing needs at least two rows that every model predicted.")
    scores = np.array([overall(row, score) for row in losses])
    order = np.argsort(scores, kind="stable")
    with np.errstate(all="ignore"):
        shares = losses / (2 * scores[:, None]) if score == "rmse" else losses  # the delta method
        se = (shares - shares[order[0]]).std(axis=1, ddof=1) / np.sqrt(losses.shape[1])
        table = {score: scores, "difference": scores - scores[order[0]], "se": se}
    return pd.DataFrame(table, list(models)).iloc[order]
