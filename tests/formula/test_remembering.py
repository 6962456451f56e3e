"""A row's prediction depends on that row and the training data, and on nothing else."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats  # noqa: F401

import smartpred_lite as sp

GUIDE = [
    "ns(x, df=5)",
    "bs(x, df=5)",
    "poly(x, 2)",
    "poly(x, 3)",
    "scale(x)",
    "bs(x, 3)",
    "ns(x, 3)",
    "I((x-mean(x))/sqrt(var(x)))",
    "I((x-min(x))^2)",
    "I(scale(x))",
    "cos(scale(x))",
    "bs(scale(x), 3)",
    "ns(scale(x), 4)",
    "scale(scale(x))",
]
TABLE = np.array([1.0, 5, 2, 9])
LOOKUP = {"a": 1.0, "b": 4.0, "c": 2.0}
OTHERS = [
    "ns(x, knots=quantile(x, c(0.3, 0.6)), Boundary.knots=range(x))",
    "I(z * poly(x, 2))",
    "I(poly(x, 1) * z)",
    "poly(x, 3)[:, 2]",
    "poly(x, z, degree=2)",
    "cut(x, 3):scale(z)",
    "I(x > median(x))",
    "ifelse(x > mean(x, na.rm=TRUE), x, 0)",
    "I((x > 0.3) + (z > 0.5))",
    "log(x - min(x) + 1).clip(upper=x.quantile(0.7))",
    "np.polyval(np.polyfit(x, z, 2), x)",
    "I(z - np.poly1d(np.polyfit(x, z, 2))(x))",
    "stats.gaussian_kde(x)(x)",
    "I(z - stats.linregress(x, z).slope * x)",
    "I(x - g.map(x.groupby(g).mean()))",
    "np.searchsorted(np.unique(x), x)",
    "I(x - x[x > 0.5].mean())",
    "I(x - x.iloc[3])",
    "I(x + np.ones(x.shape[0]) * sd(z))",
    "x.apply(lambda v: (v - mean(x))^2)",
    "x.apply(lambda x: x^2)",
    "np.array([v - x.max() for v in x])",
    "np.fromiter((a * b for a, b in zip(x, z)), float)",
    "I(TABLE[k])",
    "np.take(TABLE, k % 2 + 1)",
    "g.map(LOOKUP)",
    'I(x * (g == "a"))',
    "g.str.upper()",
    'relevel(factor(g), "b")',
    "x.to_numpy().reshape(-1, 1)",
    "pd.cut(x, [-1, 0.5, 2])",
    "winsorize(scale(x))",
    "scale(winsorize(x) * winsorize(z, p=0.2))",
    "calls_smart_functions(x)",
    "spoils_its_input(x)",
    "sp.ns(x, 3)",
]


@sp.smart
def winsorize(x, p=0.1):
    low, high = sp.remember(lambda: np.quantile(x, [p, 1 - p]))
    return np.clip(x, low, high)


def calls_smart_functions(x):
    return sp.poly(sp.scale(x) / sp.remember(lambda: sp.scale(x).max()), 2)


def spoils_its_input(x):
    centre = sp.remember(lambda: np.array([x.mean()]))
    centre += 1
    x -= centre[0]
    return x


def assert_rows_keep_their_fitted_values(fit, data):
    picks = [[i] for i in range(len(data))] + [range(10), [7, 7, 2], range(19, -1, -1)]
    for rows in picks:
        new = data.iloc[list(rows)]
        assert_allclose(fit.predict(new), fit.fitted[new.index], atol=1e-9, rtol=0)


@pytest.mark.parametrize("term", GUIDE + OTHERS)
def test_a_row_gets_its_fitted_value_in_any_company(data, term):
    fit = sp.lm(f"y ~ {term}", data)
    assert sp.is_smart(fit)
    assert_rows_keep_their_fitted_values(pickle.loads(pickle.dumps(fit)), data)


@pytest.mark.parametrize("term", GUIDE)
def test_the_guides_terms_go_wrong_without_remembering(data, term):
    fit = sp.lm(f"y ~ {term}", data, smart=False)
    assert np.abs(fit.predict(data[8:18]) - fit.fitted[8:18]).max() > 1e-3
    assert_allclose(fit.predict(data), fit.fitted)
    assert not sp.is_smart(fit)
    assert fit.smart_prediction.empty
    assert all("smart=False" in repr(shown) for shown in (fit, fit.summary()))


@pytest.mark.parametrize(("family", "digits"), [("poisson", 10), ("binomial", 1)])
def test_the_guides_glms(data, family, digits):
    data["y"] = np.round(data.z * digits)
    assert_rows_keep_their_fitted_values(sp.glm("y ~ poly(x, 3)", data, family), data)


def test_the_record_lists_what_was_learned(data):
    k = 0.25  # noqa: F841
    fit = sp.lm("y ~ ns(scale(x), 2) + I(pmax(z - k2, min(z))) + g", data.assign(k2=0.5))
    record = fit.smart_prediction.set_index("what")["value"]
    assert_allclose(record["center of scale(x)"], data.x.mean())
    assert_allclose(record["scale of scale(x)"], data.x.std())
    assert_allclose(record["knots"], (data.x.median() - data.x.mean()) / data.x.std())
    assert record["min(z)"] == data.z.min()
    assert record["levels"] == ["a", "b", "c"]


def test_a_column_used_only_in_a_summary_is_not_needed_again(data):
    fit = sp.lm("y ~ I(x - mean(z))", data)
    assert_allclose(fit.predict(data[["x"]]), fit.fitted)


def test_later_edits_change_nothing(data):
    table = TABLE.copy()
    fit = sp.lm("y ~ I(table[k]) + g + x", data)
    before, original = fit.fitted, data.copy()
    table[:] = 0
    data.loc[:, ["x", "y"]] = 0.0
    data.loc[:, "g"] = "q"
    for answer in (fit.fitted, fit.coef, fit.predict(), fit.design_matrix()):
        answer.iloc[:] = 0
    assert_allclose(fit.predict(original), before)
    assert_allclose(fit.fitted, before)
    pd.testing.assert_frame_equal(fit.data, original)


def test_without_remembering_a_global_is_looked_up_again(data, monkeypatch):
    fit = sp.lm("y ~ I(TABLE[k])", data, smart=False)
    monkeypatch.setitem(globals(), "TABLE", TABLE * 0)
    assert_allclose(fit.predict(data), fit.coef["Intercept"])


def test_names_are_found_from_inside_a_comprehension(data):
    power = 2  # noqa: F841
    fits = [sp.lm("y ~ ns(x^power, df)", data) for df in (2, 3)]
    assert [len(fit.coef) for fit in fits] == [3, 4]


def test_a_stray_name_does_not_change_r_but_the_users_own_function_does(data):
    var, log = np.var, "a logger"  # noqa: F841

    def scale(x):
        return 2 * x

    matrix = sp.lm("y ~ I(log(x) / var(x)) + scale(z)", data).design_matrix()
    assert_allclose(matrix.iloc[:, 1], np.log(data.x) / data.x.var(ddof=1))
    assert_allclose(matrix.iloc[:, 2], 2 * data.z)


def test_a_name_that_cannot_be_kept_is_refused(data):
    holder = {"k": 2, "lock": threading.Lock()}  # noqa: F841
    with pytest.raises(sp.SmartpredError, match="its own copy of holder"):
        sp.lm('y ~ I(x * holder["k"])', data)


def test_smart_functions_just_compute_outside_a_model():
    assert winsorize(np.arange(11.0)).max() == 9
    assert winsorize(np.arange(21.0)).max() == 18
    assert all(map(sp.is_smart, [winsorize, sp.bs, sp.poly, sp.scale, sp.lm, sp.glm]))
    assert not sp.is_smart(spoils_its_input)


def test_a_fit_inside_a_term_has_its_own_record(data):
    def adjusted(x, z):
        inner = sp.remember(lambda: sp.lm("z ~ ns(x, 2)", {"x": x, "z": z}))
        return z - inner.predict({"x": x})

    assert_rows_keep_their_fitted_values(sp.lm("y ~ scale(adjusted(x, z))", data), data)


def test_threads_do_not_share_records(data):
    meet = threading.Barrier(4, timeout=60)

    def work(shift):
        shifted = data.assign(x=data.x * shift + shift)
        meet.wait()
        for _ in range(5):
            fit = sp.lm("y ~ ns(winsorize(scale(x)), 3) + I(x - mean(x))", shifted)
            assert_allclose(fit.predict(shifted[:3]), fit.fitted[:3])
        return fit.smart_prediction.set_index("what")["value"]["mean(x)"]

    with ThreadPoolExecutor(4) as pool:
        assert_allclose(list(pool.map(work, range(1, 5))), (data.x.mean() + 1) * np.arange(1, 5))


@pytest.mark.parametrize(
    ("raised", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, sp.SmartpredError)]
)
def test_a_failed_fit_leaves_nothing_behind(data, raised, seen):
    def fails(x):
        sp.remember(lambda: 1)
        raise raised

    with pytest.raises(seen):
        sp.lm("y ~ scale(x) + fails(x)", data)
    assert [sp.remember(lambda: 2), sp.remember(lambda: 3)] == [2, 3]
    assert_rows_keep_their_fitted_values(sp.lm("y ~ scale(x)", data), data)


def test_a_warning_from_inside_a_term_points_at_the_users_line(data):
    with pytest.warns(sp.SmartpredWarning, match="extrapolating") as caught:
        sp.lm("y ~ bs(x, df=4)", data).predict({"x": 2})
    assert [warning.filename for warning in caught] == [__file__]
