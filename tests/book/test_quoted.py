"""The search for quoted numbers accepts true quotations and catches stale ones."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tests.book.quoted import unsupported

PRINTED = "leak 0.0851\nlower -0.1803\nrmse 5.791858\nrows 12345\ngap 3.2e-05\ncover 88.4%"


def missing(prose, **metadata):
    code = new_code_cell("f(sat=1_400, level=0.75)  # 7.77")
    code.outputs = [new_output("stream", text=PRINTED)]
    notebook = new_notebook(cells=[code, new_markdown_cell(prose, metadata=metadata)])
    return [text for _, text in unsupported(notebook)]


@pytest.mark.parametrize(
    "prose",
    [
        "It is 0.085, or 8.5%, or 9 per cent, or $8.51\\%$.",
        "From −0.18 to 5.79, a fall of 0.180; the range 0.09-5.8.",
        "12,345 rows, $12{,}345$ in TeX, about 12,000.",
        "A gap of $3.2 \\times 10^{-5}$, below $10^{-4}$. It covers 0.88.",
        "A score of 1400 and a level of 75%.",
        "In 2003, 18 rows; see Exercise 3.2, slides 31-34 and [this](07-relevance.ipynb#a-99).",
        "Call `f(level=0.123)` for a 95% prediction interval, the 97th row, or R 4.2.2.",
    ],
)
def test_accepts(prose):
    assert missing(prose) == []


@pytest.mark.parametrize(
    "number", ["0.086", "8.6%", "7%", "−5.79", "5.80", "12,000", "47", "7.77", "0.8", "4e-05"]
)
@pytest.mark.parametrize("form", ["It is {}.", "It is `{}`.", "`a` gives **{}** and `b`", "$x={}$"])
def test_catches(number, form):
    assert missing(form.format(number)) == [number.replace("−", "-")]


def test_a_number_from_a_source_is_declared():
    assert missing("Briggs prints 0.167 and 1.595.", quoted=[0.167]) == ["1.595"]


def test_captions_are_searched():
    cell = new_code_cell("plot()", metadata={"mystnb": {"figure": {"caption": "A gap of 2.5."}}})
    assert unsupported(new_notebook(cells=[cell])) == [(0, "2.5")]
