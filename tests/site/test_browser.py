"""The site as a reader meets it: on a desktop and a phone, in light and dark."""

import re

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.site.pages import CHAPTERS, PAGES, ROOT, SCREENS
from tools.browser import load

# The article's text, without code and without maths that has been typeset
PROSE = """() => {
    const article = document.querySelector("article.bd-article").cloneNode(true);
    const skipped = article.querySelectorAll("pre, code, style, .text_html, mjx-container");
    skipped.forEach(element => element.remove());
    return article.textContent;
}"""
# MathJax shows bad TeX as an error box, and a command that it does not know in red.
BAD_MATHS = "mjx-merror, mjx-mtext[style*='color: red']"
RAW_TEX = re.compile(r"\\[A-Za-z(\[].{0,30}|\$\$.{0,30}|\$[^\s\d][^$\n]{0,60}\$")


def serious_findings(tab):
    options = {"resultTypes": ["violations"], "preload": False}  # it would misread @import paths
    found = Axe().run(tab, context="article.bd-article", options=options).response["violations"]
    return [
        f"{rule['id']}: {node['html'][:120]}"
        for rule in found
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"]
    ]


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("page", PAGES)
def test_page_reads_well(open_tab, address, page, screen):
    tab = open_tab(screen)
    load(tab, f"{address}{page}.html")
    tab.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    assert RAW_TEX.findall(tab.evaluate(PROSE)) == []
    assert tab.locator(BAD_MATHS).all_text_contents() == []
    # The theme clips what overflows the article, so ask the article as well as the window.
    assert tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"]
    too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.className)"
    boxes = ".bd-article-container, article.bd-article, .stderr pre"
    assert tab.locator(boxes).evaluate_all(too_wide) == []
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme)
        expect(tab.locator("html")).to_have_attribute("data-theme", scheme)
        tab.evaluate("document.getAnimations().forEach(a => a.finish())")
        assert serious_findings(tab) == [], scheme


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_menu_opens_on_a_phone(open_tab, address, scheme):
    tab = open_tab("phone", scheme)
    load(tab, f"{address}{PAGES[0]}.html")
    link = tab.locator(f".bd-links a[href$='{CHAPTERS[1].removeprefix('book/')}.html']")
    expect(link).not_to_be_in_viewport()
    tab.locator("button.primary-toggle:visible").tap()
    expect(link).to_be_in_viewport()
    link.tap()
    expect(tab).to_have_url(f"{address}{CHAPTERS[1]}.html")


@pytest.mark.parametrize("screen", SCREENS)
def test_search_finds_a_chapter(open_tab, address, screen):
    tab = open_tab(screen)
    load(tab, f"{address}{PAGES[0]}.html")
    tab.locator("button.search-button__button:visible").click()  # fails if there are two
    tab.locator("input[type=search]:visible").fill("leakage")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/search.html?q=leakage")
    tab.locator("#search-results a[href*='chapters/06-leakage.html']").first.click()
    expect(tab.locator("article h1")).to_contain_text("leakage", ignore_case=True)


@pytest.mark.parametrize("page", CHAPTERS)
def test_chapter_downloads_as_a_notebook(open_tab, address, page):
    tab = open_tab("phone")
    load(tab, f"{address}{page}.html")
    with tab.expect_download() as download:
        tab.locator("a.btn-notebook").tap()
    source = ROOT / f"{page}.ipynb"
    assert download.value.suggested_filename == source.name
    assert nbformat.read(download.value.path(), 4) == nbformat.read(source, 4)


def test_the_front_door_leads_to_the_preface(open_tab, address):
    tab = open_tab()
    tab.goto(address)
    expect(tab).to_have_url(f"{address}{PAGES[0]}.html")
