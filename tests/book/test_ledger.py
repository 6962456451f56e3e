"""The reproduction ledger, worked out afresh from its own cells. No row may change its verdict."""

from collections import Counter
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest

NOTEBOOK = Path(__file__).parents[2] / "book/appendices/ledger.ipynb"

# Each table's number of rows. All of them agree, apart from those listed below.
ROWS = {
    "Yee and Hastie": {"fault": 11, "outermost": 9, "cure": 9, "other": 7},
    "Briggs": {"slip": 5, "corrected": 5, "claims": 8, "other": 3},
    "Ye": {
        "plots": 7,
        "residuals": 6,
        "likelihood": 4,
        "slide 15": 20,
        "slide 16": 20,
        "slide 18": 8,
        "deviance": 5,
        "leave-one-out": 10,
        "validation": 7,
        "other": 2,
    },
}
DIFFERS = {
    ("cure", "`scale` cannot report that it is smart (12)"),
    ("corrected", "5% quantile"),
    ("corrected", "95% quantile"),
    ("corrected", "Chance of more than 1.59"),
    ("claims", "The last parameter is the standard deviation"),
    ("claims", "A new row needs a dummy response"),
    ("deviance", "A term's deviance is F-distributed under the null (15)"),
    ("validation", "The log link lowers MAE (22)"),
    ("validation", "The inverse squared link has the best RMSE, as it seems to (21-23)"),
}


@pytest.fixture(scope="module")
def notebook():
    """Every name that the notebook defines."""
    space = {}
    with pytest.MonkeyPatch.context() as patch, plt.rc_context():
        patch.setattr(plt, "show", lambda: plt.close("all"))
        for cell in nbformat.read(NOTEBOOK, as_version=4).cells:
            if cell.cell_type == "code":
                exec(cell.source, space)
    return space


def test_no_row_changes_its_verdict(notebook):
    def expected(row):
        if row["table"] == "other":
            return "not checked"
        return "differs" if (row["table"], row["Item"]) in DIFFERS else "agrees"

    assert not [row for row in notebook["LEDGER"] if row["Verdict"] != expected(row)]


def test_no_row_is_lost(notebook):
    rows = notebook["LEDGER"]
    assert Counter((row["work"], row["table"]) for row in rows) == {
        (work, table): count for work, tables in ROWS.items() for table, count in tables.items()
    }
    assert {(row["table"], row["Item"]) for row in rows} >= DIFFERS


def test_every_row_that_does_not_agree_has_a_reason(notebook):
    assert not [row for row in notebook["LEDGER"] if row["Verdict"] != "agrees" and not row["why"]]


@pytest.mark.parametrize(
    ("published", "near", "far"),
    [
        ("6.159968", 6.1599676, 6.159969),
        ("-26.59759", -26.597594, 26.59759),
        ("131.40", 131.404, 131.41),
        ("2.630e-12", 2.6304e-12, 2.631e-12),
        ("<2.2e-16", 1e-17, 3e-16),
        ("17", 17, 16),
        ("5.791858", 5.791858, float("nan")),
    ],
)
def test_a_number_agrees_only_to_its_last_printed_digit(notebook, published, near, far):
    verdicts = [notebook["number"]("", published, now)["Verdict"] for now in (near, far)]
    assert verdicts == ["agrees", "differs"]
