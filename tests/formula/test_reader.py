"""Any text gives a fit or one of our errors."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import smartpred_lite as sp

TEXT = r"""
x z g k y x z . 0 1 2 + + + - * : / ^ ** ( ) ( ) [ ] , ~ = == > & | ! %in% ` ' " # \
I( log( ns( poly( cut( factor( offset( cbind( mean( scale( `x` .mean() lambda
é 1e400 1.5 if { } $ @ ; df= None ...
"""
WORDS = [*TEXT.split(), "\n", "\0"]
GOOD = "y ~ ( x + log( z ) ) ^ 2 + ns( x , df= 3 ) : g - 1 + I( k > 1 )"


def fit_or_error(formula, data):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return len(sp.lm(formula, data).fitted) == len(data)
        except sp.SmartpredError:
            return False


@pytest.mark.parametrize("seed", range(4))
def test_random_words(data, seed):
    rng = np.random.default_rng(seed)
    fits = 0
    for _ in range(300):
        words = rng.choice(np.array(WORDS, object), rng.integers(1, 8))
        fit_or_error(
            rng.choice(["", "y ~ ", "y ~ I("]) + " ".join(words) + rng.choice(["", ")"]), data
        )
        changed = GOOD.split()
        changed[rng.integers(len(changed))] = words[0]
        fits += fit_or_error(" ".join(changed), data)
    assert 0 < fits < 300


@pytest.mark.parametrize(
    ("formula", "message", "place"),
    [
        ("y ~ x +", "Expected a column", ""),
        ("y ~ x + 2 * z", "inside I", "2 * z"),
        ("y ~ x + log(z", "never closed", "(z"),
        ("y ~ x > 1", "inside I", "> 1"),
        ("y ~ z + xx", "no column 'xx'", "xx"),
        ("y ~ . - xx", "no column 'xx'", "xx"),
        ("y ~ x + log(z)^2", r"I\(log\(z\)\^2\)", "log(z)^2"),
        ("y ~ g + I(x +* 2)", "Cannot read", "I(x +* 2)"),
        ("y ~ I(x > 0.2 & z < 0.5)", "each comparison in brackets", "I(x > 0.2 & z < 0.5)"),
        ("y = x", "needs a response", "y = x"),
        ("y ~ x + y", "also be a term", "y ~ x + y"),
    ],
)
def test_an_error_points_at_the_place(data, formula, message, place):
    with pytest.raises(sp.SmartpredError, match=message) as error:
        sp.lm(formula, data)
    line, caret = str(error.value).splitlines()[-2:]
    assert line[caret.index("^") :] == place


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("(" + " + ".join(f"I(x + {i})" for i in range(26)) + ")^20", "2,000 terms"),
        (" * ".join(f"I(x + {i})" for i in range(40)), "2,000 terms"),
        ("(" * 500 + "x" + ")" * 500, "nested 60 deep"),
        ("log(" * 500 + "x" + ")" * 500, "nested"),
        ("I(" + "-" * 5000 + "x)", "nested"),
        ("x + " * 10_000 + "x", "20,000 characters"),
        ("poly(x, z, k, x, z, k, degree=40)", "2,000 columns"),
        ("ns(x, df=1000000)", "from 1 to 500"),
        ("I(x * 9^9^9^9)", "Overflow"),
        ("ns(x, 100):ns(z, 100)", "2,000 columns"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_too_large_is_refused(data, right, message):
    with pytest.raises(sp.SmartpredError, match=message):
        sp.lm(f"y ~ {right}", data)


@pytest.mark.parametrize("n", [100, 100_000])
def test_an_id_is_not_a_factor(n):
    table = {"y": np.arange(n), "id": [f"case{i}" for i in range(n)]}
    with pytest.raises(sp.SmartpredError, match="an ID"):
        sp.lm("y ~ id", table)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Sepal.Length", "Sepal.Length"),
        ("yield", "yield"),
        ("größe", "größe"),
        ("scale", "scale"),
        ("pd", "pd"),
        ("dose (µg/l)", "`dose (µg/l)`"),
        ("a ~ b + 'c", "`a ~ b + 'c`"),
        ("__import__('os').abort()", "`__import__('os').abort()`"),
        (2020, "`2020`"),
    ],
)
def test_any_column_name_works(data, name, written):
    expected = sp.lm("y ~ x + scale(log(x)) + I(x^2 - x.mean())", data).coef
    table = data.rename(columns={"x": name})
    fit = sp.lm(f"y ~ {written} + scale(log({written})) + I({written}^2 - {written}.mean())", table)
    assert_allclose(fit.coef, expected)
    assert fit.coef.index[1] == str(name)
    assert_allclose(fit.predict(table[:2]), fit.fitted[:2])
    assert len(sp.lm("y ~ .", table[["y", name]]).coef) == 2


def test_names_and_levels_stay_text_in_a_notebook():
    table = pd.DataFrame({"y": [1, 2, 3, 5], "<b>g": ["<i>", "<script>"] * 2})
    page = sp.lm("y ~ `<b>g`", table).summary()._repr_html_()
    assert "<script>" not in page and "<b>" not in page
    assert "&lt;script&gt;" in page


def test_a_power_has_a_powers_precedence(data):
    matrix = sp.lm('y ~ I(-x^2 + 2 * z^-1) + I(g + "^" == "a^")', data).design_matrix()
    assert_allclose(matrix.iloc[:, 1], -(data.x**2) + 2 / data.z)
    assert_allclose(matrix.iloc[:, 2], data.g == "a")
