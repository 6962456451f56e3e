"""Iteratively reweighted least squares, with R's start and stopping rule and safer steps."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import SmartpredError
from .families import Model, in_blocks
from .least_squares import least_squares

MAX_ITERATIONS = 200
MAX_HALVINGS = 40


@dataclass
class Solution:
    """Where the iteration stopped. As in R, `root` and `weights` are those of its last step."""

    beta: np.ndarray
    eta: np.ndarray
    mu: np.ndarray
    deviance: float
    root: np.ndarray
    weights: Any


class Separation(SmartpredError):
    """The likelihood keeps rising as the marked rows' means go to the edge of their range."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows


def irls(x: np.ndarray, y: np.ndarray, w: Any, offset: Any, model: Model) -> Solution:
    """Maximise the likelihood. `w` holds the rows' weights, or is None."""
    with np.errstate(all="ignore"):
        return _linear(x, y, w, offset) if model.linear else _iterate(x, y, w, offset, model)


def _linear(x: np.ndarray, y: np.ndarray, w: Any, offset: Any) -> Solution:
    beta, residuals = np.zeros(x.shape[1]), y - offset
    for _ in range(2):
        step, root = least_squares(x, residuals, w)
        beta = beta + step
        eta = x @ beta
        eta += offset
        np.subtract(y, eta, out=residuals)
        if residuals @ residuals > 1e-6 * (y @ y):
            break  # otherwise y dwarfs the residuals, and a second pass recovers their digits
    deviance = residuals @ (residuals if w is None else w * residuals)
    if not np.isfinite(deviance):
        raise SmartpredError("The response is too large to square. Rescale it, or take its log.")
    return Solution(beta, eta, eta, float(deviance), root, w)


def _iterate(x: np.ndarray, y: np.ndarray, w: Any, offset: Any, model: Model) -> Solution:
    family, link = model.family, model.link

    def level() -> np.ndarray:
        """Give a linear predictor that is the same for every row, and as safe as any."""
        mean = np.average(family.start(y, 1 if w is None else w), weights=w)
        eta = link.of(mean)
        return np.full(len(y), eta if model.valid(eta) else link.of(np.abs(y).mean()))

    def safe_beta() -> np.ndarray:
        """Give coefficients that put every mean in range, whatever the offsets are."""
        slack = np.min(offset) if model.low > -np.inf else np.max(offset)
        return least_squares(x, level() - slack)[0]

    eta = link.of(family.start(y, 1 if w is None else w))
    mu, deviance = model.assess(y, w, eta)
    if not np.isfinite(deviance):  # such as a log link with y = 0, where R asks for a start
        eta = level()
        mu, deviance = model.assess(y, w, eta)
    beta = None
    for _ in range(MAX_ITERATIONS):
        weights: Any = None  # let the last ones go first
        weights, working = _linearise(y, w, eta, mu, model)
        if beta is None:
            working += eta
            working -= offset
        # After the first pass, solve for the change: rounding errors then correct themselves.
        step, root = least_squares(x, working, weights)
        del eta, mu, working  # on a million rows, memory is mostly vectors such as these
        proposal = step if beta is None else beta + step
        ceiling = np.inf if beta is None else deviance + 1e-9 * abs(deviance) + 1e-13
        before, blocked = deviance, False
        for _ in range(MAX_HALVINGS):
            eta = x @ proposal + offset
            mu, deviance = model.assess(y, w, eta)
            if deviance < ceiling:
                break
            blocked = blocked or not np.isfinite(deviance)
            beta = safe_beta() if beta is None else beta
            proposal = (proposal + beta) / 2
        else:
            break
        beta, change = proposal, abs(deviance - before)
        if blocked or change >= 1e-8 * (abs(deviance) + 0.1):
            continue
        if family.discrete and model.low == -np.inf and _largest(moved := x @ step) > 0.01:
            _refuse_separation(y, moved, family.high)
            continue
        if family.discrete and _at_the_edge(eta, model):
            break
        # R's 0.1 is in the deviance's units, and stops too soon where those are tiny.
        scale = deviance if family.discrete or deviance > 0.1 else model.assess(y, w, level())[1]
        if family.discrete or change <= 1e-8 * (abs(deviance) + min(0.1, scale)) + 1e-300:
            return Solution(beta, eta, mu, max(deviance, 0.0), root, weights)
    raise SmartpredError(
        f"The fit did not converge: the best {family.name} model with the {link.name} link may "
        "put a mean at the edge of its range, or at infinity. Try another link or fewer terms."
    )


def _linearise(
    y: np.ndarray, w: Any, eta: np.ndarray, mu: np.ndarray, model: Model
) -> tuple[Any, Any]:
    """Give the working weights and the working residuals."""
    slope = model.link.slope(eta, mu)
    weights = in_blocks(lambda slope, mu: slope / model.family.variance(mu) * slope, slope, mu)
    return weights if w is None else w * weights, (y - mu) / slope


def _largest(values: np.ndarray) -> float:
    return max(values.max(), -values.min())


def _at_the_edge(eta: np.ndarray, model: Model) -> bool:
    """Has a mean run into the end of what the link allows? Standard errors mean nothing there."""
    if model.low == -np.inf and model.high > 0:
        return False
    room = np.minimum(eta - model.low, model.high - eta)
    return bool(room.min() < 1e-6 * room.mean())


def _refuse_separation(y: np.ndarray, moved: np.ndarray, high: float) -> None:
    """Stop if the last step only pushed rows further towards responses at the edge."""
    pushed = np.abs(moved) > 1e-4 * _largest(moved)
    if np.all(np.where(moved > 0, y == high, y == 0)[pushed]):
        raise Separation(pushed)
