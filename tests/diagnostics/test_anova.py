"""Analysis of deviance against R, and what it refuses."""

import re

import numpy as np
import pytest

import smartpred_lite as sp
from tests.reference.stored import close, fit_like_r, stored, table

R = stored("models")
MADE, GAPS = table("models", "made"), table("models", "gaps")
RESPONSES = {"poisson": "count", "binomial": "cbind(s, f)"}


@pytest.mark.parametrize("case", [case for case, r in R["fits"].items() if r["anova"]])
def test_sequential_tables_match_r(case):
    found, r = sp.anova(fit_like_r(case)), R["fits"][case]["anova"]
    assert found.resid_df.tolist() == np.ravel(r["resid_df"]).tolist()
    expected = np.array(r["resid_deviance"], float, ndmin=1)
    # With no intercept, these links give the null model probabilities above 1. R carries on.
    skip = int(bool(re.match(r"binomial . (log|inverse|1/mu\^2) .*~ 0 \+", case)))
    assert np.isnan(found.resid_deviance.iloc[0]) == skip
    close(found.resid_deviance[skip:], expected[skip:], 1e-7)
    close(found.p_value[2 * skip :], np.ravel(r["p_value"])[2 * skip :], 1e-5)


@pytest.mark.parametrize("family", R["nested"])
def test_nested_fits_match_r_in_any_order(family):
    fits = [
        sp.glm(f"{RESPONSES.get(family, 'size')} ~ {terms}", MADE, family, "log", weights="w")
        for terms in ("x", "poly(x, 2) + g", "poly(x, 2) * g + z")
    ]
    found = sp.anova(*fits)
    columns = ["resid_df", "resid_deviance", "df", "deviance", "F", "p_value"]
    if family in RESPONSES:
        assert found.F.isna().all()
        columns.remove("F")
    close(found[columns], R["nested"][family], 1e-7)
    assert sp.anova(*fits[::-1]).equals(found)


@pytest.mark.parametrize(
    ("small", "large", "df"),
    [
        ("x", "ns(x, 3)", 2),
        ("w", "factor(w)", 2),
        ("offset(2 * x)", "x", 1),
        ("I(x + z)", "x + z", 1),
        ("I(x + 1e9)", "x + g", 2),
        ("0 + x", "I(x + 1e9)", 1),
        ("g", "0 + g", 0),
    ],
)
def test_nesting_goes_by_the_columns_not_their_names(small, large, df):
    assert sp.anova(*(sp.lm(f"size ~ {t}", MADE) for t in (small, large))).df.iloc[1] == df


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: sp.lm("size ~ z + g", MADE), "not nested"),
        (lambda: sp.lm("size ~ z", MADE), "not nested"),
        (lambda: sp.lm("size ~ 0 + x + z + e", MADE), "not nested"),
        (lambda: sp.lm("size ~ x + g + offset(z)", MADE), "not nested"),
        (lambda: sp.lm("size ~ x + g", MADE.assign(x=MADE.z)), "not nested"),
        (lambda: sp.lm("size ~ x + g", GAPS), "different rows"),
        (lambda: sp.lm("log(size) ~ x + g", MADE), "response or weights"),
        (lambda: sp.lm("size ~ x + g", MADE, weights="w"), "response or weights"),
        (lambda: sp.glm("size ~ x + g", MADE, "gamma", "identity"), "family or link"),
        (lambda: sp.glm("size ~ x + g", MADE, "gaussian", "log"), "family or link"),
        (lambda: "size ~ x + g", "takes a fit"),
    ],
)
def test_refusals(other, message):
    with pytest.raises(sp.SmartpredError, match=message):
        sp.anova(sp.lm("size ~ x", MADE), other())


def test_a_smaller_model_that_cannot_be_fitted_costs_only_its_own_rows():
    fit = sp.glm("size ~ 0 + z + g", MADE, "gamma", "identity")
    with pytest.warns(sp.SmartpredWarning, match="stops at z"):
        found = sp.anova(fit)
    assert np.isnan(found.resid_deviance["z"]) and found.resid_deviance["g"] == fit.deviance


def test_rows_in_another_order_are_named_as_the_cause():
    data = sp.datasets.load_clotting()
    with pytest.raises(sp.SmartpredError, match="order and index"):
        sp.anova(sp.lm("time ~ 1", data), sp.lm("time ~ conc", data[::-1]))
