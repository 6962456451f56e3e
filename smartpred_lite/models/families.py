"""The five families and their links."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special

from ..errors import choose
from ..formula.design import runs

Formula = Callable[..., Any]
BLOCK = 10_000
EPSILON = np.finfo(float).eps


@dataclass(frozen=True)
class Link:
    """A link eta = g(mu), its inverse, and the slope d mu / d eta given eta and mu."""

    name: str
    of: Formula
    inverse: Formula
    slope: Formula
    lowest: float = -np.inf  # the least eta that has an inverse


def _inside(p: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(p, EPSILON), 1 - EPSILON)


LINKS = {
    link.name: link
    for link in (
        Link("identity", lambda mu: mu, lambda eta: eta, lambda eta, mu: np.ones_like(eta)),
        Link("log", np.log, lambda eta: np.maximum(np.exp(eta), 1e-300), lambda eta, mu: mu),
        Link("sqrt", np.sqrt, np.square, lambda eta, mu: 2 * eta, lowest=0),
        Link("inverse", np.reciprocal, np.reciprocal, lambda eta, mu: -mu * mu),
        Link(
            "inverse_squared",
            lambda mu: 1 / (mu * mu),
            lambda eta: 1 / np.sqrt(eta),
            lambda eta, mu: -0.5 * mu * mu * mu,
            lowest=0,
        ),
        Link(
            "logit",
            special.logit,
            lambda eta: _inside(1 / (1 + np.exp(-eta))),
            lambda eta, mu: mu * (1 - mu),
        ),
        Link(
            "probit",
            special.ndtri,
            lambda eta: _inside(special.ndtr(eta)),
            lambda eta, mu: np.maximum(np.exp(-0.5 * eta * eta) / np.sqrt(2 * np.pi), EPSILON),
        ),
        Link(
            "cloglog",
            lambda mu: np.log(-np.log1p(-mu)),
            lambda eta: _inside(-np.expm1(-np.exp(eta))),
            lambda eta, mu: np.maximum(np.exp(eta - np.exp(eta)), EPSILON),
        ),
    )
}


class Family:
    """A distribution with mean `mu` and variance `phi * variance(mu)`.

    A row with weight w has phi = dispersion / w. For a discrete family the dispersion is 1, and
    y is a count divided by w: a rate, or a proportion of w trials.
    """

    name: str
    default_link: str
    allowed: str  # the responses that it can describe, in words
    low, high = 0.0, np.inf  # the range of the mean
    discrete = False
    variance: Formula  # (mu)
    unit_deviance: Formula  # (y, mu)
    cdf: Formula  # (y, mu, phi)
    log_p: Formula  # (y, mu, phi): the log of the density, or of the probability
    sample: Formula  # (rng, mu, phi)

    def start(self, y: np.ndarray, w: Any) -> np.ndarray:
        """Give R's first guess at the means."""
        return y

    def outside(self, y: np.ndarray) -> np.ndarray:
        """Mark the responses that this family cannot produce."""
        return (y < self.low) | (y > self.high) if self.discrete else y <= self.low


class Gaussian(Family):
    name, default_link, allowed, low = "gaussian", "identity", "numbers", -np.inf
    variance = staticmethod(np.ones_like)
    unit_deviance = staticmethod(lambda y, mu: (y - mu) ** 2)
    cdf = staticmethod(lambda y, mu, phi: special.ndtr((y - mu) / np.sqrt(phi)))
    log_p = staticmethod(lambda y, mu, phi: -0.5 * ((y - mu) ** 2 / phi + np.log(2 * np.pi * phi)))
    sample = staticmethod(lambda rng, mu, phi: rng.normal(mu, np.sqrt(phi)))


class Gamma(Family):
    name, default_link, allowed = "gamma", "inverse", "numbers above 0"
    variance = staticmethod(np.square)
    unit_deviance = staticmethod(lambda y, mu: 2 * (y / mu - 1 - np.log(y / mu)))
    cdf = staticmethod(lambda y, mu, phi: special.gammainc(1 / phi, y / (mu * phi)))
    sample = staticmethod(lambda rng, mu, phi: rng.gamma(1 / phi, mu * phi))

    def log_p(self, y: Any, mu: Any, phi: Any) -> Any:
        return _peak(1 / phi) - np.log(y * phi) - 0.5 * self.unit_deviance(y, mu) / phi


class InverseGaussian(Family):
    name, default_link, allowed = "inverse_gaussian", "inverse_squared", "numbers above 0"
    variance = staticmethod(lambda mu: mu * mu * mu)
    unit_deviance = staticmethod(lambda y, mu: (y / mu - 1) ** 2 / y)
    sample = staticmethod(lambda rng, mu, phi: rng.wald(mu, 1 / phi))

    def cdf(self, y: Any, mu: Any, phi: Any) -> Any:
        a, b = (y / mu - 1) / np.sqrt(y * phi), (y / mu + 1) / np.sqrt(2 * y * phi)
        return special.ndtr(a) + 0.5 * np.exp(-0.5 * a * a) * special.erfcx(b)

    def log_p(self, y: Any, mu: Any, phi: Any) -> Any:
        return -0.5 * (self.unit_deviance(y, mu) / phi + np.log(2 * np.pi * phi) + 3 * np.log(y))


class Poisson(Family):
    name, default_link, allowed, discrete = "poisson", "log", "counts: 0, 1, 2 and so on", True
    variance = staticmethod(lambda mu: mu)
    unit_deviance = staticmethod(lambda y, mu: _count_deviance(y, mu))
    cdf = staticmethod(lambda y, mu, phi: special.pdtr(count(y, phi), mu / phi))

    def start(self, y: np.ndarray, w: Any) -> np.ndarray:
        return y + 0.1

    def log_p(self, y: Any, mu: Any, phi: Any) -> Any:
        k = np.rint(y / phi)
        return _peak(k) - 0.5 * self.unit_deviance(k, mu / phi)

    def sample(self, rng: np.random.Generator, mu: Any, phi: Any) -> Any:
        mean = mu / phi  # past NumPy's limit, the spread is a billionth of the mean or less
        return np.where(mean < 1e18, rng.poisson(np.minimum(mean, 1e18)), mean) / (1 / phi)


class Binomial(Family):
    name, default_link, high, discrete = "binomial", "logit", 1.0, True
    allowed = "0 or 1, two labels, cbind(successes, failures), or a proportion with weights"
    variance = staticmethod(lambda mu: mu * (1 - mu))

    def start(self, y: np.ndarray, w: Any) -> np.ndarray:
        return (w * y + 0.5) / (w + 1)

    def unit_deviance(self, y: Any, mu: Any) -> Any:
        return _count_deviance(y, mu) + _count_deviance(1 - y, 1 - mu)

    def cdf(self, y: Any, mu: Any, phi: Any) -> Any:
        k, n = count(y, phi), np.rint(1 / phi)
        return np.where(k >= n, 1.0, special.betainc(n - k, k + 1, 1 - mu))

    def log_p(self, y: Any, mu: Any, phi: Any) -> Any:
        k, n = np.rint(y / phi), np.rint(1 / phi)
        ways = -np.log1p(n) - special.betaln(n - k + 1, k + 1)
        return ways + k * np.log(mu) + (n - k) * np.log1p(-mu)

    def sample(self, rng: np.random.Generator, mu: Any, phi: Any) -> Any:
        n = np.rint(1 / phi)
        return rng.binomial(n.astype(int), mu) / n


def in_blocks(function: Formula, *columns: np.ndarray) -> np.ndarray:
    """Work out a formula for each row, a block at a time, so that its temporaries stay small."""
    if (n := len(columns[0])) <= BLOCK:
        return function(*columns)
    result = np.empty(n)
    for rows in runs(n, BLOCK):
        result[rows] = function(*(column[rows] for column in columns))
    return result


def count(y: Any, phi: Any) -> Any:
    """Give the largest count whose rate or proportion is at most y."""
    return np.floor(y / phi * (1 + 1e-14) + 1e-9)


def whole(values: Any) -> Any:
    """Mark the values that are whole numbers, up to rounding."""
    return np.abs(values - np.rint(values)) <= 1e-9 + 1e-14 * np.abs(values)


def _peak(k: Any) -> Any:
    """Give log(k^k e^-k / k!), by Stirling's series where its large terms would cancel."""
    large = np.maximum(k, 1e4)
    series = -0.5 * np.log(2 * np.pi * large) - 1 / (12 * large)
    return np.where(k > 1e4, series, special.xlogy(k, k) - k - special.gammaln(k + 1))


def _count_deviance(y: Any, mu: Any) -> Any:
    """Give 2 (y log(y / mu) - (y - mu)), written so that the ratio's rounding error cancels."""
    ratio = y / mu
    return 2 * mu * (ratio * np.log(ratio + (ratio == 0)) - (ratio - 1))


FAMILIES = {f.name: f for f in (Gaussian(), Binomial(), Poisson(), Gamma(), InverseGaussian())}
_R_SPELLINGS = {
    "Gamma": "gamma",
    "inverse.gaussian": "inverse_gaussian",
    "1/mu^2": "inverse_squared",
}


@dataclass(frozen=True)
class Model:
    """A family with a link. Only a linear predictor between `low` and `high` gives a mean."""

    family: Family
    link: Link
    low: float
    high: float

    @staticmethod
    def named(family: Any, link: Any = None) -> "Model":
        """Look a family and a link up by their names, or by R's."""
        name = choose("family", _R_SPELLINGS.get(str(family), family), FAMILIES)
        link = FAMILIES[name].default_link if link is None else _R_SPELLINGS.get(str(link), link)
        links = list(LINKS) if name == "binomial" else list(LINKS)[:-3]
        return _model(name, choose(f"The {name} family's link", link, links))

    @property
    def linear(self) -> bool:
        """Is this the normal linear model?"""
        return (self.family.name, self.link.name) == ("gaussian", "identity")

    def valid(self, eta: np.ndarray) -> np.ndarray:
        """Mark the linear predictors that give a mean in the family's range."""
        return (eta > self.low) & (eta < self.high)

    def assess(self, y: np.ndarray, w: Any, eta: np.ndarray) -> tuple[np.ndarray, float]:
        """Give the means and the deviance, which is infinite if any mean is out of range."""
        if np.count_nonzero(self.valid(eta)) < len(eta):
            return eta, np.inf
        mu = in_blocks(self.link.inverse, eta)
        each = in_blocks(self.family.unit_deviance, y, mu)
        return mu, float(each.sum() if w is None else each @ w)

    def __reduce__(self) -> tuple[Any, ...]:
        return _model, (self.family.name, self.link.name)


@lru_cache
def _model(family_name: str, link_name: str) -> Model:
    family, link = FAMILIES[family_name], LINKS[link_name]
    low, high = link.lowest, np.inf
    if family.low == 0:
        with np.errstate(divide="ignore"):
            low, high = np.sort(link.of(np.array([family.low, family.high])))
    return Model(family, link, low, min(high, 709.0) if link_name == "log" else high)
