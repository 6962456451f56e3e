"""Estimate a linear or generalised linear model, and give its statistics as R does."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special
from scipy.linalg import lapack

from ..errors import SmartpredError, choose, listing
from ..formula.columns import Labels
from ..formula.design import name_rows, row_slices
from ..formula.training import Training
from .families import Model, whole
from .fit import Fit
from .irls import Separation, Solution, irls
from .predictive import generator
from .report import Report, short
from .response import check_range, trials, two_labels


class Estimates(Fit):
    """A model fitted by maximum likelihood. `LinearFit` adds the predictions."""

    def __init__(self, training: Training, model: Model) -> None:
        super().__init__(training)
        self.model, design = model, self.design
        self.labels = two_labels(design, model.family)
        self.y, self.w = self.observed(design.response), design.weights
        self.counted = self._is_counts(design.response)
        if self.counted:
            total = trials(design.response, design.formula.response)
            self.w = total if self.w is None else total * self.w
        check_range(self.y, self.w, design, model.family)
        self.solution = self.solve(self.coordinates.compact)

    def solve(self, matrix: np.ndarray) -> Solution:
        """Fit the response to these columns."""
        try:
            return irls(matrix, self.y, self.w, self.design.offset, self.model)
        except Separation as error:
            raise SmartpredError(
                f"Separation: the terms predict {name_rows(self.index[error.rows])} perfectly, so "
                "some coefficients are infinite. Merge or leave out the levels or terms that "
                "single out those rows, or for classes use bayes_multinomial, which has a prior."
            ) from None

    def refit(self, training: Training) -> Self:
        return type(self)(training, self.model)

    def observed(self, response: Any) -> np.ndarray:
        if self.labels and isinstance(response, Labels):
            if (codes := response.recode(self.labels)).min() < 0:
                raise SmartpredError(f"The response must be one of {listing(self.labels)}.")
            return codes.astype(float)
        if self._is_counts(response):
            return response[:, 0] / trials(response, self.design.formula.response)
        return super().observed(response)

    def _is_counts(self, response: Any) -> bool:
        return self.family == "binomial" and getattr(response, "ndim", 1) == 2

    @property
    def family(self) -> str:
        """The family's name."""
        return self.model.family.name

    @property
    def link(self) -> str:
        """The link's name."""
        return self.model.link.name

    @property
    def coef(self) -> pd.Series:
        """The coefficients."""
        return pd.Series(self.coordinates.restore(self.solution.beta), self.design.names)

    @property
    def se(self) -> pd.Series:
        """The coefficients' standard errors."""
        variance = (self.coordinates.restore(self._inverse_root.T) ** 2).sum(axis=0)
        return pd.Series(np.sqrt(self.dispersion * variance), self.design.names)

    @property
    def fitted(self) -> pd.Series:
        """The fitted mean of each row that was used."""
        return pd.Series(self.solution.mu, self.index, copy=True)

    @property
    def deviance(self) -> float:
        """The residual deviance: for `lm`, the sum of squared residuals."""
        return self.solution.deviance

    @property
    def resid_df(self) -> int:
        """The residual degrees of freedom: rows less coefficients."""
        return self.n_obs - len(self.solution.beta)

    @cached_property
    def dispersion(self) -> float:
        """Pearson's estimate of the dispersion, or 1 for the binomial and Poisson."""
        if self.model.family.discrete or not self.resid_df:
            return 1.0 if self.model.family.discrete else np.nan
        if self.model.linear:
            return self.deviance / self.resid_df
        return float(self.solution.weights @ self.working_residuals() ** 2) / self.resid_df

    @property
    def loglik(self) -> float:
        """The log-likelihood, with the dispersion taken as the deviance over the rows."""
        family, y, mu, w = self.model.family, self.y, self.solution.mu, self._weights
        # R counts a weight as a precision in some families, and as a frequency in the others.
        precision = np.ones(self.n_obs)
        if self.counted and (total := self.design.response.sum(axis=1)).max() > 1:
            precision = total
        elif self.family in ("gaussian", "binomial") or (family.discrete and not whole(y).all()):
            precision = w
        frequency = w / precision
        phi = 1.0 if family.discrete else self.deviance / frequency.sum()
        return float(frequency @ family.log_p(y, mu, phi / precision)) if phi else np.inf

    @property
    def aic(self) -> float:
        """Akaike's criterion. An estimated dispersion counts as a parameter."""
        return 2 * (len(self.solution.beta) + (not self.model.family.discrete) - self.loglik)

    @property
    def leverage(self) -> pd.Series:
        """The diagonal of the hat matrix."""
        x, weights = self.coordinates.compact, self.solution.weights
        hat = np.concatenate([self._reach(x[rows]) for rows in row_slices(*x.shape)])
        hat = hat if weights is None else hat * weights
        return pd.Series(np.where(hat > 1 - 1e-10, 1.0, hat), self.index)

    @property
    def cooks_distance(self) -> pd.Series:
        """How far each row moves the coefficients. NaN where the leverage is 1."""
        hat = self.leverage.to_numpy()
        moved = hat / np.where(hat < 1, 1 - hat, np.nan) ** 2 / len(self.solution.beta)
        return self.residuals("pearson") ** 2 * moved / self.dispersion

    def residuals(self, kind: str = "deviance", seed: int | None = None) -> pd.Series:
        """Give the response, pearson, deviance or quantile residuals.

        Quantile residuals are standard normal if the model is right. For a discrete family they
        are randomised, by `seed`.
        """
        family, y, mu, w = self.model.family, self.y, self.solution.mu, self._weights
        values = y - mu
        if choose("kind", kind, ("response", "pearson", "deviance", "quantile")) == "pearson":
            values = values * np.sqrt(w / family.variance(mu))
        elif kind == "deviance":
            values = np.sign(values) * np.sqrt(w * np.maximum(family.unit_deviance(y, mu), 0))
        elif kind == "quantile" and self.family == "gaussian":
            values = values * np.sqrt(w / self.dispersion)
        elif kind == "quantile":
            phi = self.dispersion / (
                np.where(whole(y * w) & whole(w), w, 1) if family.discrete else w
            )
            share = family.cdf(y, mu, phi)
            if family.discrete:
                share -= generator(seed).random(len(y)) * np.exp(family.log_p(y, mu, phi))
            values = special.ndtri(np.clip(share, 1e-16, 1 - 1e-16))
        return pd.Series(values, self.index)

    def working_residuals(self) -> np.ndarray:
        """Give the residuals on the scale of the link."""
        eta, mu = self.solution.eta, self.solution.mu
        return (self.y - mu) / self.model.link.slope(eta, mu)

    @property
    def _weights(self) -> np.ndarray:
        return np.ones(self.n_obs) if self.w is None else self.w

    @cached_property
    def _inverse_root(self) -> np.ndarray:
        return np.triu(lapack.dtrtri(self.solution.root)[0])

    def _reach(self, matrix: np.ndarray) -> np.ndarray:
        """Give x'(X'WX)^-1 x for each row x."""
        scaled = self._inverse_root.T @ matrix.T
        return np.einsum("ij,ij->j", scaled, scaled)

    def heading(self) -> list[str]:
        lines = super().heading()
        return lines + [f"Predicts the probability of {self.labels[1]!r}"] if self.labels else lines

    @property
    def title(self) -> str:  # type: ignore[override]
        return "Linear model" if self.model.linear else f"GLM ({self.family}, {self.link} link)"

    def summary(self) -> Report:
        """Give the coefficients with their standard errors and p-values, and measures of fit."""
        known = self.model.family.discrete
        table = pd.DataFrame({"coef": self.coef, "se": self.se})
        table["z" if known else "t"] = ratio = table["coef"] / table["se"]
        table["p_value"] = 2 * special.stdtr(np.inf if known else self.resid_df, -ratio.abs())
        spread = f"dispersion {short(self.dispersion)}"
        if self.model.linear:
            spread = f"residual standard deviation {short(self.dispersion**0.5)}"
        notes = [
            f"Deviance {short(self.deviance)} on {self.resid_df:,} degrees of freedom; {spread}",
            f"Log-likelihood {self.loglik:.2f}; AIC {self.aic:.2f}",
        ]
        return Report(self.heading(), table, notes)
