"""What the site adds to Jupyter Book: solution links, wrapped messages and notebook buttons."""

import inspect
import re
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import ConfigError

PAGES_BRANCH = "gh-pages"  # where .github/workflows/pages.yml puts the built site


def link_solutions(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """End each exercise with a link to its solution, which stands under the same heading."""
    if not page.startswith("book/chapters/"):
        return
    solutions = app.builder.get_relative_uri(page, page.replace("/chapters/", "/solutions/"))
    for section in doctree.findall(nodes.section):
        if exercise := re.match(r"Exercise (\d+\.\d+)", section[0].astext()):
            target = f"{solutions}#{section['ids'][0]}"
            link = nodes.reference(text=f"Solution {exercise[1]}", refuri=target, internal=True)
            section += nodes.paragraph("", "", link, classes=["solution-link"])


def mark_sentences(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Let printed messages wrap. Text that is set in columns keeps its lines, and scrolls."""
    for block in doctree.findall(nodes.literal_block):
        if "output" in block["classes"] and not re.search(r"\S  +\S", block.astext()):
            block["classes"].append("sentences")


def keep_colons(app: Sphinx, what: str, name: str, member: Any, _: Any, lines: list[str]) -> None:
    """Undo Napoleon's reading of a property's docstring as `type: description`."""
    if what == "property" and ":type:" in "".join(lines):
        lines[:] = [*(inspect.getdoc(member) or "").splitlines(), ""]


def repository(app: Sphinx) -> str:
    """The `owner/name` in the address that _config.yml gives, or nothing if it gives none."""
    url = app.config.html_theme_options["repository_url"]
    if not url:
        return ""
    match = re.fullmatch(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?", url)
    if not match:
        raise ConfigError(f"repository.url must be https://github.com/OWNER/NAME, not {url!r}")
    return match[1]


def write_colab_copy(app: Sphinx, page: str, requirement: str) -> str:
    """Colab fetches one file and no repository, so its copy starts by installing the package."""
    notebook = nbformat.read(app.env.doc2path(page), as_version=4)
    install = nbformat.v4.new_code_cell(f'%pip install --quiet "{requirement}"', id="install")
    notebook.cells.insert(0, install)
    name = f"colab/{page.removeprefix('book/')}.ipynb"
    path = Path(app.outdir, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return name


def add_buttons(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Put Notebook, and given a repository Colab and Binder, above each notebook."""
    if context.get("page_source_suffix") != ".ipynb":
        return
    links = [("Notebook", "download", context["pathto"](f"_sources/{page}.ipynb", 1))]
    if repo := repository(app):
        branch = app.config.html_theme_options["repository_branch"]
        requirement = f"smartpred-lite[classroom] @ git+https://github.com/{repo}@{branch}"
        copy = write_colab_copy(app, page, requirement)
        colab = f"https://colab.research.google.com/github/{repo}/blob/{PAGES_BRANCH}/{copy}"
        binder = f"https://mybinder.org/v2/gh/{repo}/{branch}?urlpath=lab/tree/{page}.ipynb"
        links += [("Colab", "play", colab), ("Binder", "play", binder)]
    context["header_buttons"] += [
        {
            "type": "link",
            "text": text,
            "url": url,
            "icon": f"fas fa-{icon}",
            "label": f"take-away btn-{text.lower()}",
            "tooltip": "Download this notebook" if icon == "download" else f"Run it on {text}",
        }
        for text, icon, url in links
    ]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", link_solutions)
    app.connect("doctree-resolved", mark_sentences)
    app.connect("autodoc-process-docstring", keep_colons, priority=600)  # after Napoleon
    app.connect("html-page-context", add_buttons, priority=502)  # after the theme's own
    return {"parallel_read_safe": True, "parallel_write_safe": True}
