"""Make cgpa_synthetic.csv: 100 invented students with the moments of Briggs's real ones.

Normal regression sees data only through means and cross-products, so it gives the same answers on
both tables. Run `python data/make_cgpa.py` to write the file again.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import approx_fprime

SEED = 20378  # picked so that every value is in range and the whole grades 0-4 all have students
STUDENTS = 100
HGPA, SAT, RECOMM, CGPA = range(4)

# All that is taken from the original, for hgpa, sat, recomm, cgpa and hgpa * sat in that order.
MEAN = np.array([2.0486, 1014.76, 5.19, 1.9805, 2146.0796])
SD = np.array([0.7223405, 217.347, 1.495414, 0.7492264, 1081.403])
CORRELATION = np.array(
    [
        [1.000000, 0.432625, 0.626584, 0.545198, 0.912966],
        [0.432625, 1.000000, 0.217593, 0.522755, 0.738010],
        [0.626584, 0.217593, 1.000000, 0.350077, 0.544635],
        [0.545198, 0.522755, 0.350077, 1.000000, 0.613840],
        [0.912966, 0.738010, 0.544635, 0.613840, 1.000000],
    ]
)
DECORRELATE = np.linalg.inv(np.linalg.cholesky(CORRELATION)).T
SIXTH_STUDENT = [0.33, 756]  # hgpa and sat, as printed in Briggs's post


def mismatch(table: np.ndarray) -> np.ndarray:
    """How far the table's means and cross-products are from the original's, in standard units."""
    z = (np.column_stack([table, table[:, HGPA] * table[:, SAT]]) - MEAN) / SD
    z = z @ DECORRELATE  # the product is nearly linear in the others; what is left of it matters
    products = z.T @ z / (STUDENTS - 1) - np.eye(5)
    return np.concatenate([z.mean(axis=0), products[np.triu_indices(5)]])


def nudge(table: np.ndarray, columns: list[int]) -> np.ndarray:
    """Move the given columns as little as possible to remove the mismatch, by Newton's method."""
    free = np.zeros(table.shape, dtype=bool)
    free[:, columns] = True
    free[5, [HGPA, SAT]] = False

    def moved(steps: np.ndarray) -> np.ndarray:
        change = np.zeros(table.shape)
        change[free] = steps
        return table + change * SD[:4]

    steps = np.zeros(free.sum())
    for _ in range(8):
        slope = approx_fprime(steps, lambda s: mismatch(moved(s)), 1e-6)
        steps -= np.linalg.lstsq(slope, mismatch(moved(steps)), rcond=1e-3)[0]
    return moved(steps)


def whole_scores(scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Round the letters' scores, with a little noise, until their mean and spread are right."""
    while True:
        whole = np.round(scores + rng.normal(0, 0.2, STUDENTS))
        if np.allclose([whole.mean(), whole.std(ddof=1)], [MEAN[RECOMM], SD[RECOMM]]):
            return whole


def polish(table: np.ndarray) -> np.ndarray:
    """Change grades by 0.01, one at a time, while that repairs what rounding has spoilt."""
    steps = np.zeros((STUDENTS, 2, *table.shape))
    for student in range(STUDENTS):
        steps[student, [0, 1], student, [HGPA, CGPA]] = 0.01
    steps[5] = 0
    steps = np.concatenate([steps, -steps]).reshape(-1, *table.shape)
    while True:
        best = min(table + steps, key=lambda trial: np.linalg.norm(mismatch(trial)))
        if np.array_equal(best, table):
            return table.round(2)
        table = best


def make(seed: int = SEED) -> pd.DataFrame:
    """Draw normal students, then round one column at a time while the others make up for it."""
    rng = np.random.default_rng(seed)
    z = rng.standard_normal((STUDENTS, 4))
    z[5, :2] = np.linalg.solve(
        np.linalg.cholesky(CORRELATION[:2, :2]), (SIXTH_STUDENT - MEAN[:2]) / SD[:2]
    )
    table = MEAN[:4] + z @ np.linalg.cholesky(CORRELATION[:4, :4]).T * SD[:4]
    table = nudge(table, [HGPA, SAT, RECOMM, CGPA])
    table[:, RECOMM] = whole_scores(table[:, RECOMM], rng)
    unrounded = [SAT, HGPA, CGPA]
    for digits in (0, 2, 2):
        table = nudge(table, unrounded)
        column = unrounded.pop(0)
        table[:, column] = table[:, column].round(digits)
    frame = pd.DataFrame(polish(table), columns=["hgpa", "sat", "recomm", "cgpa"])
    return frame[["cgpa", "hgpa", "sat", "recomm"]].astype({"sat": int, "recomm": int})


if __name__ == "__main__":
    path = Path(__file__).with_name("cgpa_synthetic.csv")
    make().to_csv(path, index=False, float_format="%.2f", lineterminator="\n")
