"""Formulas expand to R's columns, under statsmodels' names."""

import warnings

import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import smartpred_lite as sp
from tests.reference.stored import stored, table

CODING = stored("formulas")["coding"]
DATA = table("formulas", "crossed")


def columns(terms):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Aliased", sp.SmartpredWarning)
        return sp.lm(f"y ~ {terms}", DATA).design_matrix()


@pytest.mark.parametrize("terms", CODING)
def test_columns_and_their_order_match_r(terms):
    fingerprint = np.sqrt(np.arange(1, 37)) @ columns(terms).to_numpy()
    assert_allclose(fingerprint, CODING[terms], atol=1e-9)


@pytest.mark.parametrize(
    "terms",
    [
        "x * z",
        "x * g",
        "g * h * k",
        "0 + g + h",
        "0 + g:h",
        "g / x",
        "g / h",
        "x:g",
        "flag * x",
        "I(x > 0)",
        "np.log(z) * C(g)",
        "C(z > 3)",
        "bs(x, df=4) * h",
        "I(x ** 2) + I(x * z)",
    ],
)
def test_names_match_statsmodels(terms):
    theirs, ours = smf.ols(f"y ~ {terms}", DATA), columns(terms)
    assert sorted(ours.columns) == sorted(theirs.exog_names)
    assert_allclose(ours[theirs.exog_names], theirs.exog, atol=1e-10)


def test_a_categorical_keeps_its_order_and_loses_its_unused_levels():
    g = DATA.g.astype("category").cat.set_categories(["c", "never", "a", "b"], ordered=True)
    fit = sp.lm("y ~ g", DATA.assign(g=g))
    assert fit.coef.index.tolist() == ["Intercept", "g[T.a]", "g[T.b]"]
    assert fit.coef["Intercept"] == pytest.approx(DATA.y[DATA.g == "c"].mean())
