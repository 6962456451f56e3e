"""What every fitted model has, whatever its likelihood."""

import pickle
from copy import deepcopy
from typing import Any, Self

import cloudpickle
import numpy as np
import pandas as pd

from ..errors import SmartpredError, listing, warn
from ..formula.columns import Labels
from ..formula.design import Design, Rows
from ..formula.misread import refuse_numbers_as_text
from ..formula.training import Training, read_weights
from .least_squares import Coordinates
from .predictive import Predictive


class Fit:
    """A model fitted to a table.

    A pickled fit holds the training table, and is for the same version of the package only.
    """

    title: str  # what kind of model this is, for display

    def __init__(self, training: Training) -> None:
        self.design = Design(training)
        self.coordinates = Coordinates(self.design.matrix(compact=True), training.formula.intercept)
        if len(self.coordinates.aliased):
            self._report_aliasing()

    def _report_aliasing(self) -> None:
        for name, values in self.design.values.items():
            span, size = np.ptp(values, axis=0), np.abs(values[0])
            if np.any((span > 1e-14 * size) & (span < 1e-4 * size)):
                raise SmartpredError(
                    f"{name} varies so little beside its size that rounding hides some of the "
                    "model's columns. Centre it first: write scale(x) or I(x - mean(x)) for x."
                )
        names = [self.design.names[j] for j in self.coordinates.aliased]
        warn(
            f"Aliased: {listing(names)}. Each is constant or a combination of earlier columns, "
            "so its coefficient is NaN. Take it out of the formula."
        )

    def refit(self, training: Training) -> Self:
        """Fit the same model to other training rows, learning everything again."""
        raise NotImplementedError

    def predict(self, new: Any = None) -> Any:
        """Predict each new row."""
        raise NotImplementedError

    def predictive(self, new: Any = None) -> Predictive:
        """Give the distribution of a new observation for each new row."""
        raise NotImplementedError

    def observed(self, response: Any) -> np.ndarray:
        """Turn the value of the formula's left side into the numbers that the model describes."""
        name = self.design.formula.response
        if isinstance(response, Labels):
            refuse_numbers_as_text(name, response)
            if all(isinstance(level, int | float) for level in response.levels):
                return np.array(response.levels, float)[response.codes]
            raise SmartpredError(
                f"The response {name} holds labels ({listing(response.levels)}), and this needs "
                'numbers. For two labels use glm(..., family="binomial"); for more, '
                "bayes_multinomial."
            )
        if response.ndim > 1:
            raise SmartpredError(f"The response {name} must be one column, not several.")
        return response

    @property
    def formula(self) -> str:
        """The formula, as it was typed."""
        return self.design.formula.text

    @property
    def index(self) -> pd.Index:
        """The index of the rows that were used."""
        return self.design.training.table.index

    @property
    def n_obs(self) -> int:
        """The number of rows that were used."""
        return len(self.design.training.used)

    @property
    def n_dropped(self) -> int:
        """The number of rows left out for a missing value or a weight of zero."""
        return len(self.design.training.original) - self.n_obs

    @property
    def data(self) -> pd.DataFrame:
        """The rows that were used, with all the table's columns, as they were at fit."""
        training = self.design.training
        return pd.DataFrame(training.original.source).infer_objects().iloc[training.used].copy()

    @property
    def is_smart(self) -> bool:
        """Whether remembering is on and every term passed the probe."""
        faults = any(variable.fault for variable in self.design.variables.values())
        return self.design.training.smart and not faults

    @property
    def smart_prediction(self) -> pd.DataFrame:
        """What the fit remembers: a table with columns term, what and value."""
        rows = [(term, what, _shown(value)) for term, what, value in self.design.remembered()]
        table = pd.DataFrame(rows, columns=["term", "what", "value"], dtype=object)
        return table.astype({"term": str, "what": str})

    def design_matrix(self, new: Any = None) -> pd.DataFrame:
        """Give the columns that the formula makes, for the training rows or for new ones."""
        if new is None:
            return pd.DataFrame(self.design.matrix(), self.index, self.design.names)
        rows = self.design.encode(new)
        return pd.DataFrame(rows.spread(rows.matrix()), rows.table.index, self.design.names)

    def encode(self, new: Any, **how: Any) -> Rows:
        """Read new rows, or the training rows for None, and give up on undetermined ones."""
        rows = self.design.training_rows() if new is None else self.design.encode(new, **how)
        if (
            len(self.coordinates.aliased)
            and (free := rows.map(self.coordinates.undetermined)).any()
        ):
            why = (
                "the data cannot determine it. Columns that were aliased in training differ there."
            )
            return rows.without(free, why)
        return rows

    def _eta(self, rows: Rows, beta: np.ndarray) -> np.ndarray:
        """Give the linear predictor of each usable row."""
        reduce = self.coordinates.reduce
        return rows.map(lambda matrix: reduce(matrix) @ beta, compact=True) + rows.offset

    def weighted(self, rows: Rows) -> tuple[Rows, np.ndarray]:
        """Give each new row's own weight, which its predictive distribution depends on."""
        name = self.design.training.weights
        if name is None:
            return rows, np.ones(len(rows.usable))
        if name not in map(str, rows.table.names):
            raise SmartpredError(
                f"This model has weights, so each new row needs its own in a column {name!r}."
            )
        weights = read_weights(rows.table, name)[rows.usable]
        return rows.without(np.isnan(weights)), weights[~np.isnan(weights)]

    def heading(self) -> list[str]:
        """Give the lines that open every display of the fit."""
        dropped = f", {self.n_dropped:,} incomplete left out" if self.n_dropped else ""
        weights = self.design.training.weights
        lines = [
            f"{self.title}: {self.formula}",
            f"{self.n_obs:,} rows{dropped}" + (f", weighted by {weights}" if weights else ""),
        ]
        if not self.design.training.smart:
            lines.append("smart=False: nothing is remembered, so predictions may be wrong")
        unsmart = [name for name, variable in self.design.variables.items() if variable.fault]
        return lines + [f"Not smart, and will refuse to predict: {name}" for name in unsmart]

    def __repr__(self) -> str:
        return "\n".join(self.heading())

    def __getstate__(self) -> bytes:
        return cloudpickle.dumps(self.__dict__)  # plain pickle cannot store the terms' functions

    def __setstate__(self, state: bytes) -> None:
        self.__dict__.update(pickle.loads(state))


def _shown(value: Any) -> Any:
    """Give a remembered value in a form that reads well in a table."""
    if isinstance(value, np.ndarray | np.generic | pd.Series):
        return value.to_dict() if isinstance(value, pd.Series) else value.tolist()
    if isinstance(value, list | dict | set | pd.DataFrame):
        value = deepcopy(value)  # so that editing the table cannot change the fit
    return f"a copy of this {type(value).__name__}" if " at 0x" in repr(value) else value
