"""A formula sees the names that its writer sees, and its copies leave the originals alone."""

import enum
import json
import pickle
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import smartpred_lite as sp

degree = 1


def test_nested_code_sees_the_enclosing_variable_and_not_the_global(data):
    degree = 3

    def inner():
        return [(lambda: sp.lm("y ~ poly(x, degree)", data))() for _ in range(1)][0]

    assert len(inner().coef) == degree + 1


@pytest.mark.parametrize(
    "definition",
    [
        "scale = partial(lambda x, k: x**k, k=2)",
        "scale = np.vectorize(lambda x: x**2)",
        "class Square:\n def __call__(self, x): return x**2\nscale = Square()",
        "class Square:\n def of(self, x): return x**2\nscale = Square().of",
    ],
)
def test_any_callable_of_the_users_replaces_ours(data, definition):
    session = {"__name__": "__main__", "sp": sp, "np": np, "partial": partial, "data": data}
    exec(definition + "\nfit = sp.lm('y ~ scale(x)', data)", session)
    assert_allclose(session["fit"].coef, sp.lm("y ~ I(x^2)", data).coef)


def test_a_fit_leaves_the_users_class_alone(data):
    class Power:
        def __call__(self, x):
            return x**k

    power, fits = Power(), {}
    for k in (1, 2, 3):
        fits[k] = sp.lm("y ~ power(x)", data)
    for j, fit in fits.items():
        expected = sp.lm(f"y ~ I(x^{j})", data).predict({"x": 2})
        assert_allclose(pickle.loads(pickle.dumps(fit)).predict({"x": 2}), expected)
    assert power(2) == 2**k


def test_copies_share_what_the_originals_shared(data):
    Shape, square = enum.Enum("Shape", "LINE SQUARE"), object()

    def bend(x, shape, mark):
        return x**2 if shape is Shape.SQUARE and mark is square else x

    fit = sp.lm("y ~ bend(x, Shape.SQUARE, square)", data)
    assert_allclose(fit.coef, sp.lm("y ~ I(x^2)", data).coef)


def test_an_object_that_learns_on_first_use_learns_again_in_each_fold(data):
    class Distance:
        middle = None

        def __call__(self, x):
            self.middle = x.median() if self.middle is None else self.middle
            return abs(x - self.middle)

    distance = Distance()
    found = sp.cross_validate(sp.lm("y ~ distance(x)", data), 4)
    expected = sp.cross_validate(sp.lm("y ~ abs(x - median(x))", data), 4)
    assert_allclose(pickle.loads(pickle.dumps(found)).predictions, expected.predictions)
    assert distance.middle is None


def test_a_changed_module_stops_prediction_and_cross_validation(data, monkeypatch):
    def bend(x):
        return x**json.power

    monkeypatch.setattr(json, "power", 2, raising=False)
    fit = sp.lm("y ~ bend(x)", data)
    json.power = 3
    for use in (partial(fit.predict, data), partial(sp.cross_validate, fit)):
        with pytest.raises(sp.UnsmartTermError, match="changed since the fit"):
            use()


def test_editing_the_record_does_not_change_the_fit(data):
    fit = sp.lm("y ~ g", data)
    fit.smart_prediction["value"][0].reverse()
    assert_allclose(fit.predict(data), data.groupby("g").y.transform("mean"))
