"""What the residual plots draw. The lecture's own plots are in test_lecture.py."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import smartpred_lite as sp
from tests.reference.stored import table

GAPS = table("models", "gaps")
FIT = sp.lm("size ~ x", GAPS)


def points(ax):
    return np.ma.filled(ax.collections[0].get_offsets(), np.nan).T


def plot(fit, **options):
    return sp.plot_residuals(fit, ax=Figure().subplots(), **options)


def test_against_a_column_outside_the_model():
    ax = plot(FIT, kind="response", against="z")
    assert_allclose(points(ax), [GAPS.z[FIT.index], GAPS["size"][FIT.index] - FIT.fitted])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("z", "response residual")


def test_against_labels_which_stay_text():
    data = GAPS.assign(g=GAPS.g.replace("a", "$a^$"))
    ax = plot(sp.lm("size ~ x", data), against="g")
    assert_allclose(points(ax)[0], GAPS.g[FIT.index].map({"a": 0, "b": 1, "c": 2}))
    assert [label.get_text() for label in ax.get_xticklabels()] == [r"\$a^\$", "b", "c"]
    ax.figure.draw_without_rendering()


@pytest.mark.parametrize("style", [{"lw": 2}, {"linewidth": 2, "edgecolor": "k", "s": 4}])
def test_style_overrides_the_defaults_for_many_rows(style):
    ax = plot(sp.lm("size ~ x", pd.concat([GAPS] * 3)), **style)
    assert np.ravel(ax.collections[0].get_linewidth()).tolist() == [2]


@pytest.mark.parametrize(
    ("response", "family", "kind"),
    [("size", "gamma", "deviance"), ("count", "poisson", "quantile")],
)
def test_the_panel_suits_the_family(response, family, kind):
    fit = sp.glm(f"{response} ~ x", GAPS, family)
    link, spread, shape, influence = sp.plot_diagnostics(fit, Figure().subplots(1, 4), seed=3)
    eta, quantile = fit.predict(scale="link"), fit.residuals("quantile", seed=3)
    assert_allclose(points(link), [eta, fit.residuals(kind, seed=3)])
    assert_allclose(points(spread), [eta, quantile.abs()])
    expected = stats.norm.ppf((np.arange(fit.n_obs) + 0.5) / fit.n_obs)
    assert_allclose(points(shape), [expected, np.sort(quantile)])
    assert_allclose(points(influence), [fit.leverage, fit.cooks_distance])
    assert influence.texts[0].get_text() == f"row {fit.cooks_distance.idxmax()}"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot(FIT, kind="raw"), "kind must be"),
        (lambda: plot(FIT, against="absent"), "no column"),
        (lambda: plot(FIT, against=GAPS.z), "the name of a column"),
        (lambda: plot(GAPS), "takes a fit"),
        (lambda: sp.plot_diagnostics(FIT, Figure().subplots(2)), "four axes"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sp.SmartpredError, match=message):
        call()


def test_groups_get_their_own_markers():
    clotting = sp.datasets.load_clotting()
    fit = sp.glm("time ~ log(conc)", clotting, "gamma")
    ax = sp.plot_residuals(fit, against="conc", by="lot")
    for lot, dots in enumerate(ax.collections, 1):
        rows = clotting["lot"] == lot
        expected = np.column_stack([clotting["conc"][rows], fit.residuals("pearson")[rows]])
        np.testing.assert_allclose(dots.get_offsets(), expected)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["lot 1", "lot 2"]
    with pytest.raises(sp.SmartpredError, match="up to 6 groups"):
        sp.plot_residuals(fit, by="conc")


def test_something_else_in_place_of_the_axes_is_refused():
    with pytest.raises(sp.SmartpredError, match="ax must be"):
        sp.lm("time ~ conc", sp.datasets.load_clotting()).predictive({"conc": 5}).plot(0.9)
