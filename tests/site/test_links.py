"""Links, numbering and downloads, read from the built files."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from tests.site.pages import CHAPTERS, NOTEBOOKS, PAGES, ROOT, SITE


@cache
def html(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def article(page):
    return html(SITE / f"{page}.html").select_one("article.bd-article")


def test_every_file_of_the_book_is_in_the_contents():
    files = [path for kind in ("md", "ipynb") for path in ROOT.glob(f"book/**/*.{kind}")]
    names = {path.relative_to(ROOT).with_suffix("").as_posix() for path in files}
    assert {name for name in names if "/." not in name} == set(PAGES)


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_lead_somewhere(page):
    here, broken = SITE / f"{page}.html", []
    for link in html(here).select("a[href]"):
        url = urlsplit(link["href"])
        if url.scheme:
            continue
        target = (here.parent / unquote(url.path)).resolve() if url.path else here
        if not (target.is_file() and target.is_relative_to(SITE)) or (
            url.fragment and not html(target).find(id=unquote(url.fragment))
        ):
            broken.append(link["href"])
    assert broken == []


def test_chapters_are_numbered_straight_through_and_nothing_else_is():
    numbers = {
        page: [number.text.strip() for number in article(page).select(".section-number")]
        for page in PAGES
    }
    expected = {page: [f"{i}."] for i, page in enumerate(CHAPTERS, 1)}
    assert numbers == dict.fromkeys(PAGES, []) | expected


@pytest.mark.parametrize("page", CHAPTERS)
def test_each_exercise_links_to_its_solution(page):
    source = (ROOT / f"{page}.ipynb").read_text(encoding="utf-8")
    exercises = re.findall(r"### Exercise (\d+\.\d+)", source)
    links = [link.text for link in article(page).select(".solution-link a")]
    assert links == [f"Solution {number}" for number in exercises]


@pytest.mark.parametrize("page", NOTEBOOKS)
def test_stored_figures_and_warnings_all_reach_the_page(page):
    cells = nbformat.read(ROOT / f"{page}.ipynb", as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    figures = sum("image/png" in output.get("data", {}) for output in outputs)
    assert len(article(page).select("figure:has(figcaption) img[alt]")) == figures
    assert not [img["src"] for img in article(page).select("img") if len(img["alt"].split()) < 8]
    stored = "".join(output.text for output in outputs if output.get("name") == "stderr")
    shown = " ".join(block.text for block in article(page).select(".stderr pre"))
    assert shown.split() == stored.split()
