"""R's functions and operators keep R's meanings inside a formula."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import smartpred_lite as sp
from tests.reference.stored import stored, table

EXPRESSIONS = stored("formulas")["vocabulary"]
DATA = table("formulas", "old").assign(y=np.arange(14.0))
ROWS = [0, 1, 4, 6, 11, 13]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_values_match_r_at_fit_and_on_a_few_rows(expression):
    fit = sp.lm(f"y ~ 0 + I({expression})", DATA)
    for matrix in fit.design_matrix().iloc[ROWS], fit.design_matrix(DATA.iloc[ROWS]):
        assert_allclose(matrix.to_numpy().ravel(), EXPRESSIONS[expression], atol=1e-11, rtol=1e-12)


def test_a_level_that_is_not_listed_is_an_error():
    for term in "factor(tied, levels=c(1, 2))", "factor(tied, levels=1)":
        with pytest.raises(sp.SmartpredError, match="not among the levels"):
            sp.lm(f"y ~ {term}", DATA)
