import os
import runpy

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from smartpred_lite import SmartpredError
from smartpred_lite.bundled import bundled
from smartpred_lite.datasets import load_cgpa, load_clotting


def student_six(table):
    """Least squares for cgpa ~ hgpa * sat, and the exact predictive at hgpa 0.33, sat 756."""
    x = np.column_stack([np.ones(len(table)), table.hgpa, table.sat, table.hgpa * table.sat])
    coef, (rss,), *_ = np.linalg.lstsq(x, table.cgpa, rcond=None)
    row = np.array([1, 0.33, 756, 0.33 * 756])
    variance = rss / 96 * (1 + row @ np.linalg.solve(x.T @ x, row))
    return coef, np.sqrt(rss / 96), stats.t(96, row @ coef, np.sqrt(variance))


def test_clotting_is_the_published_table():
    table = load_clotting()
    assert list(table) == ["conc", "lot", "time"]
    assert list(table.lot.cat.categories) == [1, 2]
    assert list(table.lot) == [1] * 9 + [2] * 9
    assert list(table.conc) == [5, 10, 15, 20, 30, 40, 60, 80, 100] * 2
    assert list(table.time[:9]) == [118, 58, 42, 35, 27, 25, 21, 19, 18]
    assert list(table.time[9:]) == [69, 35, 26, 21, 18, 16, 13, 12, 12]


def test_stand_in_is_in_range_with_no_pile_at_a_bound():
    table = load_cgpa()
    assert table.shape == (100, 4)
    assert table[["cgpa", "hgpa"]].stack().between(0, 4, inclusive="neither").all()
    assert table.sat.between(400, 1600, inclusive="neither").all()
    assert table.recomm.isin(range(1, 11)).all()
    assert list(table.iloc[5][["hgpa", "sat"]]) == [0.33, 756]
    assert np.bincount(table.cgpa.round().astype(int), minlength=5).min() >= 3


def test_stand_in_gives_the_originals_regression():
    coef, sigma, predictive = student_six(load_cgpa())
    assert coef == pytest.approx([-0.441656, 0.580870, 0.001550, -0.000159], rel=0.005)
    assert sigma == pytest.approx(0.5895, abs=0.001)
    assert predictive.ppf([0.05, 0.5, 0.95]) == pytest.approx([-0.180, 0.882, 1.945], abs=0.003)
    assert predictive.cdf(0) == pytest.approx(0.085, abs=0.001)


def test_the_script_makes_the_shipped_file():
    made = runpy.run_path(str(bundled("data/make_cgpa.py")))["make"]()
    pd.testing.assert_frame_equal(made, load_cgpa(), check_dtype=False)


@pytest.mark.skipif("SMARTPRED_CGPA" not in os.environ, reason="set SMARTPRED_CGPA to the original")
def test_stand_in_matches_the_original_and_copies_no_row():
    real, synthetic = load_cgpa(os.environ["SMARTPRED_CGPA"]), load_cgpa()
    shared_rows = len(real.merge(synthetic))
    assert shared_rows == 0
    a, b = (table.assign(product=table.hgpa * table.sat) for table in (real, synthetic))
    np.testing.assert_allclose(b.mean(), a.mean(), rtol=0.001)
    np.testing.assert_allclose(b.cov(), a.cov(), rtol=0.003)
    for table in (real, synthetic):
        predictive = student_six(table)[2]
        quantiles = predictive.ppf([0.05, 0.5, 0.95])
        assert quantiles == pytest.approx([-0.180, 0.882, 1.945], abs=0.003)
        assert predictive.cdf(0) == pytest.approx(0.085, abs=0.001)


def test_a_source_is_read_and_its_columns_put_in_order(tmp_path):
    path = tmp_path / "grades.csv"
    path.write_text("id,sat,recomm,hgpa,cgpa\n1,900,5,2.5,3.0\n")
    for source in (path, str(path), path.as_uri()):
        assert load_cgpa(source).to_numpy().tolist() == [[3.0, 2.5, 900, 5]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Could not read"),
        (b"", "Could not read"),
        (b"\xff\xfe\x00\x81", "Could not read"),
        (b"cgpa;hgpa;sat;recomm\n1;2;3;4\n", "no column 'cgpa'.*'cgpa;hgpa;sat;recomm'"),
        (b"cgpa,hgpa,sat,recomm\n", "no students"),
        (b"cgpa,hgpa,sat,recomm\n1,2,absent,4\n", "'sat'.*'absent'"),
    ],
)
def test_a_bad_source_says_what_is_wrong(tmp_path, content, message):
    path = tmp_path / "grades.csv"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(SmartpredError, match=message):
        load_cgpa(path)
