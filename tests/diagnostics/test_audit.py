"""The audit passes sound predictors and catches unsound ones, whoever made them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import smartpred_lite as sp
from tests.reference.stored import table

DATA = table("models", "made").rename(index="r{}".format)


@pytest.mark.parametrize(
    "make",
    [
        lambda: sp.lm("size ~ bs(scale(x), 5) * h + I(z - mean(z))", DATA).predict,
        lambda: sp.lm("I(size + 1e12) ~ poly(x, 3)", DATA).predict,
        lambda: sp.glm("count ~ ns(x, 3)", DATA, "poisson").confidence_interval,
        lambda: smf.ols("size ~ center(x) + g", DATA).fit().predict,
        lambda: lambda rows: rows[["x", "z", "e"]].to_numpy("f4") @ np.float32([0.3, 2.1, -0.7]),
        lambda: lambda rows: np.where(rows.z > 1, np.nan, np.where(rows.z < -1, np.inf, rows.x)),
        lambda: lambda rows: rows[["x", "z"]].to_numpy().squeeze(),
        lambda: lambda rows: np.zeros(len(rows)),
    ],
)
def test_sound_predictors_pass(make):
    report = sp.audit(make(), DATA)
    assert report and report.passed and report.worst is None and "Passed" in repr(report)


@pytest.mark.parametrize(
    "make",
    [
        lambda: sp.lm("size ~ scale(x)", DATA, smart=False).predict,
        lambda: smf.ols("size ~ I(x - x.mean())", DATA).fit().predict,
        lambda: lambda rows: rows.x.rank(),
        lambda: lambda rows: rows.x.cumsum(),
        lambda: lambda rows: rows.x.sort_values(),
        lambda: lambda rows: rows.x.clip(upper=rows.x.quantile(0.99)),
        lambda: lambda rows: pd.factorize(rows.g)[0],
        lambda: lambda rows: 1e-12 * (rows.x - rows.x.mean()),
        lambda: lambda rows: np.column_stack([1e9 * rows.x, rows.z - rows.z.mean()]),
        lambda: lambda rows: np.where(rows.z == DATA.z.max(), 1e15, rows.x - rows.x.mean()),
        lambda: lambda rows: pd.get_dummies(rows.g),
        lambda: lambda rows: DATA.x,
    ],
)
def test_unsound_predictors_fail(make):
    report = sp.audit(make(), DATA)
    assert not report and repr(report).startswith("Failed")


def test_it_names_the_worst_row():
    report = sp.audit(lambda rows: rows.x - rows.x.min(), DATA)
    assert report.worst == DATA.x.idxmax()
    assert report.trials.largest_change["alone"] == pytest.approx(np.ptp(DATA.x))
    assert report.trials.largest_change["shuffled"] == 0


def test_an_error_on_some_rows_is_a_failure():
    report = sp.audit(lambda rows: rows.x + 0 * rows.x.iloc[1], DATA)
    assert not report.passed and "alone raised IndexError" in repr(report)


@pytest.mark.parametrize(
    ("predict", "data", "message"),
    [
        ("predict", DATA, "takes a function"),
        (lambda rows: rows.x, DATA[:1], "at least two rows"),
        (lambda rows: rows.g, DATA, "Expected numbers"),
        (lambda rows: np.array([rows.x, rows.z]), DATA, "Expected numbers"),
        (lambda rows: rows.x * np.nan, DATA, "nothing to audit"),
    ],
)
def test_bad_input(predict, data, message):
    with pytest.raises(sp.SmartpredError, match=message):
        sp.audit(predict, data)
