"""Small inputs that other tools get wrong. The expected values are from R 4.2.2."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import smartpred_lite as sp

CAP = 100


@pytest.fixture
def data():
    return pd.DataFrame(
        {
            "x": [1, 2, 3, 5, 8, 13, 14, 20],
            "z": [3, 1, 4, 1, 5, 9, 2, 6],
            "y": [2, 3, 5, 4, 9, 12, 15, 19],
            "g": list("abcabcab"),
            "e": [10, 20, 10, 40, 20, 50, 30, 60],
        }
    )


def close(found, expected):
    assert_allclose(found, expected, atol=6e-5, rtol=0)


LINE = [2.0866, 2.9884, 3.8903]


@pytest.mark.parametrize(
    ("term", "first", "expected"),
    [
        ("I(x - mean(x))", 0, LINE),
        ("I(x - x.mean())", 0, LINE),
        ("scale(scale(x))", 0, LINE),
        ("I((x-mean(x))/sqrt(var(x)))", 0, LINE[:1]),
        ("I((x-min(x))^2)", 3, [5.0623, 6.5892, 10.9847]),
        ("scale(poly(x, 2))", 0, [2.0733, 2.9812, 3.8884]),
        ("I(scale(x) * scale(x))", 0, [9.5791, 8.5168, 7.6119]),
        ("I(x^2 + z)", 0, [4.0851, 4.1270, 4.4622]),
        ("I(x^(1/2))", 0, [0.6793, 2.7000, 4.2505]),
        ("I(np.mean([x, z], axis=0))", 0, [3.0759, 2.3929, 5.1248]),
        ("np.maximum(x, np.zeros(len(x)))", 0, LINE),
        ("I(x / len(x))", 0, LINE),
        ("I(x - np.full(len(x), mean(x)))", 0, LINE),
        ("qcut(x, 2)", 0, [3.5, 3.5, 3.5]),
    ],
)
def test_terms_predict_a_few_rows_as_r_fitted_them(data, term, first, expected):
    close(sp.lm(f"y ~ {term}", data).predict(data[first : first + len(expected)]), expected)


def test_a_bare_power_points_to_i(data):
    with pytest.raises(sp.SmartpredError, match=r"I\(x\^2\)"):
        sp.lm("y ~ x^2", data)


def test_a_summary_as_long_as_the_table_is_still_a_summary(data):
    fit = sp.lm("y ~ np.digitize(x, np.histogram_bin_edges(x, 7))", data)
    assert_allclose(fit.predict(data[3:6]), fit.fitted[3:6])


def test_a_callers_array_belongs_in_the_table(data):
    w = np.arange(1.0, 9)  # noqa: F841
    with pytest.warns(sp.SmartpredWarning, match="w has one value for each row"):
        fit = sp.lm("y ~ I(x * w)", data)
    with pytest.raises(sp.UnsmartTermError, match="belongs in the table"):
        fit.predict(data.assign(x=data.x + 1))


def test_a_function_that_misbehaves_only_on_new_rows_is_refused(data):
    def f(x):
        return np.log(x + 1) if (x <= 0).any() else np.log(x)

    fit = sp.lm("y ~ f(x)", data)
    for new in ([0, 5], [0]):
        with pytest.raises(sp.UnsmartTermError, match=r"f\(x\)"):
            fit.predict({"x": new})


def capped(x):
    return np.minimum(x, CAP)


def test_a_functions_globals_are_kept(data, monkeypatch):
    fit = sp.lm("y ~ capped(x)", data)
    monkeypatch.setitem(globals(), "CAP", 25)
    assert_allclose(fit.predict({"x": 40}), np.polyval(np.polyfit(data.x, data.y, 1), 40))


@pytest.mark.parametrize(
    "term",
    ["pd.qcut(x, 2, labels=False)", "x.rank()", 'I(x - x.groupby(g).transform("mean"))'],
)
def test_terms_that_need_the_other_rows_are_refused(data, term):
    with pytest.warns(sp.SmartpredWarning, match="refuse to predict"):
        fit = sp.lm(f"y ~ {term}", data)
    with pytest.raises(sp.UnsmartTermError, match="sp.remember"):
        fit.predict(data[3:6])


def test_splines_past_the_boundary(data):
    with pytest.warns(sp.SmartpredWarning, match="extrapolating"):
        close(sp.lm("y ~ bs(x, df=4)", data).predict({"x": [5, 21]}), [5.4544, 19.4705])
    close(sp.lm("y ~ ns(x, 3)", data).predict({"x": [5, 21]}), [5.3680, 19.8560])


def test_a_missing_value_is_left_out_before_anything_is_learned(data):
    fit = sp.lm("y ~ scale(x)", data.assign(x=data.x.where(data.index != 3)))
    close(fit.predict(data[:3]), [2.4844, 3.3661, 4.2477])
    assert fit.n_obs == 7
    assert "7 rows, 1 incomplete left out" in repr(fit)


def test_a_missing_new_value_keeps_its_row(data):
    fit, new = sp.lm("y ~ x", data), {"x": [1, np.nan, 3]}
    close(fit.predict(new), [2.0866, np.nan, 3.8903])
    for interval in (fit.confidence_interval(new), fit.predictive(new).interval()):
        assert interval["lower"].isna().tolist() == [False, True, False]


def test_an_unseen_level_is_named(data):
    with pytest.raises(sp.SmartpredError, match=r"g has the level 'q'.*'a', 'b', 'c'"):
        sp.lm("y ~ g", data).predict({"g": ["a", "q"]})


def test_a_categorical_with_one_level_predicts(data):
    close(sp.lm("y ~ g", data).predict({"g": pd.Categorical(["c"])}), [8.5])


def to_polars(table):
    return pytest.importorskip("polars").DataFrame(table.to_dict("list"))


def to_arrow(table):
    pytest.importorskip("pyarrow")
    return table.convert_dtypes(dtype_backend="pyarrow")


KINDS = [
    pd.DataFrame.copy,
    pd.DataFrame.convert_dtypes,
    lambda t: t.astype(object),
    to_arrow,
    to_polars,
]


@pytest.mark.parametrize("old", KINDS)
@pytest.mark.parametrize("new", KINDS)
def test_every_kind_of_column_gives_the_same(data, old, new):
    close(sp.lm("y ~ x + g", old(data)).predict(new(data[:2])), [1.9185, 3.1594])


def test_an_offset_carries_through(data):
    fit = sp.glm("y ~ x + offset(log(e))", data, family="poisson")
    close(fit.predict(data[:3]), [2.1133, 4.3478, 2.2362])


def test_a_callers_number_is_kept(data):
    k = 5
    fit = sp.lm("y ~ np.maximum(x - k, 0)", data)
    k = 10  # noqa: F841
    close(fit.predict(data[4:6]), [7.1572, 12.4947])


@pytest.mark.parametrize("term", ["scale(x)", "capped(x - mean(x))"])
def test_a_fit_outlives_edits_and_the_process(data, term):
    fit = sp.lm(f"y ~ {term}", data)
    data["x"] += 100
    script = "import pickle, sys; print(*pickle.load(sys.stdin.buffer).predict({'x': [1, 2]}))"
    done = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(fit), capture_output=True, check=True
    )
    close([float(word) for word in done.stdout.split()], LINE[:2])


def test_a_row_that_aliasing_leaves_undetermined(data):
    with pytest.warns(sp.SmartpredWarning, match="Aliased: 'w'"):
        fit = sp.lm("y ~ x + w", data.assign(w=2 * data.x))
    assert np.isnan(fit.coef["w"])
    with pytest.warns(sp.SmartpredWarning, match="cannot determine"):
        close(fit.predict({"x": [1, 1], "w": [10, 2]}), [np.nan, LINE[0]])


def test_leave_one_out_places_knots_again(data):
    close(sp.cross_validate(sp.lm("y ~ ns(x, 3)", data), folds="loo").rmse, 1.5591)


def test_a_negative_gamma_mean_is_nan():
    fit = sp.glm("y ~ x", {"x": range(1, 7), "y": [1, 2, 3, 5, 9, 40]}, family="gamma")
    with pytest.warns(sp.SmartpredWarning, match="no mean that the gamma family can have"):
        assert fit.predict({"x": 8}).isna().all()


def test_an_interval_can_have_no_upper_end():
    clotting = sp.datasets.load_clotting()
    fit = sp.glm("time ~ lot * log(conc)", clotting, family="inverse_gaussian")
    lower, upper = fit.confidence_interval(clotting[:1]).iloc[0]
    assert 0 < lower < fit.fitted[0] < upper == np.inf
    assert round(fit.loglik, 5) == -50.26075


def test_a_decreasing_link_gives_ordered_intervals():
    clotting = sp.datasets.load_clotting()
    fit = sp.glm("time ~ lot * log(conc)", clotting, family="gamma")
    mean = fit.confidence_interval(clotting[:1]).iloc[0]
    observation = fit.predictive(clotting[:1]).interval(0.95).iloc[0]
    assert observation["lower"] < mean["lower"] < mean["upper"] < observation["upper"]
