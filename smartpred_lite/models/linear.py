"""`lm` and `glm`, and how their fits predict."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ..errors import SmartpredError, choose
from ..formula.design import Rows
from ..formula.memory import smart
from ..formula.training import Training
from .distributions import StudentT
from .estimates import Estimates
from .families import Model, whole
from .mixtures import family_mixtures
from .predictive import Predictive, central
from .report import short
from .response import trials


@smart
def lm(formula: str, data: Any, *, weights: str | None = None, smart: bool = True) -> "LinearFit":
    """Fit a linear model by least squares.

    Parameters
    ----------
    formula
        In R's notation, such as ``"y ~ ns(x, df=5) + g"``.
    data
        A data frame or a dict of columns. Rows with a missing value are left out.
    weights
        The name of a column of precisions: a row's variance is the dispersion over its weight.
    smart
        False turns all remembering off, to show what goes wrong without it.

    Examples
    --------
    >>> fit = sp.lm("y ~ I(x - mean(x))", {"x": [1, 2, 6], "y": [2, 4, 12]})
    >>> fit.predict({"x": [1, 10]}).round(6).tolist()
    [2.0, 20.0]
    """
    return LinearFit(Training.read(formula, data, weights, smart), Model.named("gaussian"))


@smart
def glm(
    formula: str,
    data: Any,
    family: str = "gaussian",
    link: str | None = None,
    *,
    weights: str | None = None,
    smart: bool = True,
) -> "LinearFit":
    """Fit a generalised linear model. Separation or a failure to converge is an error.

    Parameters
    ----------
    formula, data, weights, smart
        As for `lm`. For a binomial proportion, the weights are the numbers of trials.
    family
        gaussian, binomial, poisson, gamma or inverse_gaussian.
    link
        identity, log, sqrt, inverse or inverse_squared, and for the binomial also logit, probit
        or cloglog. The default is R's for the family. R's spellings work too.

    Examples
    --------
    >>> fit = sp.glm("time ~ lot * log(conc)", sp.datasets.load_clotting(), family="gamma")
    >>> round(fit.loglik, 5)
    -26.59759
    """
    return LinearFit(Training.read(formula, data, weights, smart), Model.named(family, link))


class LinearFit(Estimates):
    """What `lm` and `glm` return. Its statistics follow R's conventions."""

    @smart
    def predict(self, new: Any = None, scale: str = "response") -> pd.Series:
        """Predict the mean of each new row, or with ``scale="link"`` its linear predictor."""
        return self.predict_rows(self.encode(new), self.solution.beta, scale)

    def predict_rows(self, rows: Rows, beta: np.ndarray, scale: str) -> pd.Series:
        """Apply coefficients to rows that have been read."""
        values = self._eta(rows, beta)
        if choose("scale", scale, ("response", "link")) == "response" and not self.model.linear:
            rows, values = self._in_range(rows, values)
            with np.errstate(all="ignore"):
                values = self.model.link.inverse(values)
        return pd.Series(rows.spread(values), rows.table.index, copy=False)

    def confidence_interval(self, new: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Give an interval for the mean of each new row. For an observation, use `predictive`."""
        rows = self.encode(new)
        rows, eta = self._in_range(rows, self._eta(rows, self.solution.beta))
        half = special.stdtrit(self._df(), central(level)[1]) * self._eta_se(rows)
        ends = np.clip(np.column_stack([eta - half, eta + half]), self.model.low, self.model.high)
        if self.link == "inverse":  # an interval that reaches zero has no end on that side
            ends = np.where(ends * eta[:, None] > 0, ends, np.copysign(0, eta[:, None]))
        with np.errstate(all="ignore"):
            ends = np.sort(self.model.link.inverse(ends), axis=1)
        return pd.DataFrame(rows.spread(ends), rows.table.index, ["lower", "upper"])

    def predictive(self, new: Any = None) -> Predictive:
        """Give the distribution of a new observation for each new row.

        It allows for the uncertainty in the coefficients and in the dispersion. A binomial
        observation is the proportion of successes.
        """
        df, rows = self._df(), self.encode(new)
        if self._fits_exactly:
            raise SmartpredError(
                "The model fits every row exactly, so it has no spread to predict."
            )
        valid, eta = self._in_range(rows, self._eta(rows, self.solution.beta))
        rows, w = self.weighted(valid)
        eta, se = valid.spread(eta)[rows.usable], self._eta_se(rows)
        if self.model.linear:
            spread = np.sqrt(self.dispersion / w + se * se)
            return Predictive(rows.table.index, [(rows.usable, StudentT(eta, spread, df))])
        if self.family == "binomial" and not whole(w).all():
            raise SmartpredError("A new binomial row's weight is its number of trials: a count.")
        pieces = family_mixtures(self.model, rows, eta, se, self.dispersion / w, df)
        return Predictive(rows.table.index, pieces)

    def weighted(self, rows: Rows) -> tuple[Rows, np.ndarray]:
        if not self.counted:
            return super().weighted(rows)
        name = self.design.formula.response
        try:
            counts, known = self.design.response_for(rows.table)
        except SmartpredError as error:
            raise SmartpredError(
                f"Each new row needs its number of trials: give the columns of {name}. "
                f"Only the total counts. {error}"
            ) from None
        total = np.full(len(known), np.nan)
        if known.any():
            total[known] = trials(counts, name)
        rows = rows.without(~known[rows.usable])
        return rows, total[rows.usable]

    def _eta_se(self, rows: Rows) -> np.ndarray:
        variance = rows.map(lambda x: self._reach(self.coordinates.reduce(x)), compact=True)
        return np.sqrt(self.dispersion * variance)

    def _in_range(self, rows: Rows, eta: np.ndarray) -> tuple[Rows, np.ndarray]:
        if (valid := self.model.valid(eta)).all():
            return rows, eta
        why = (
            f"under the {self.link} link, a linear predictor of {short(eta[~valid][0])} gives "
            f"no mean that the {self.family} family can have."
        )
        return rows.without(~valid, why), eta[valid]

    @cached_property
    def _fits_exactly(self) -> bool:
        gaps = np.abs(self.y - self.solution.mu)
        return not self.model.family.discrete and gaps.max() <= 1e-14 * np.abs(self.y).max()

    def _df(self) -> float:
        """Give the degrees of freedom of the dispersion: infinite if it is known."""
        if not self.model.family.discrete and not self.resid_df:
            raise SmartpredError("With as many coefficients as rows, the spread is unknown.")
        return np.inf if self.model.family.discrete else self.resid_df


def require_linear(fit: Any, user: str) -> None:
    """Stop unless this is a fit from `lm` or `glm`."""
    if not isinstance(fit, LinearFit):
        raise SmartpredError(f"{user} takes a fit from lm or glm, not {type(fit).__name__}.")
