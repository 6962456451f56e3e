"""`make test` notices when a notebook's stored output is no longer what its code prints."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tools.refresh import refresh, write

ROOT = Path(__file__).parents[2]
CELLS = [
    "print(round(2 / 3, 6))",
    "import pandas as pd\npd.DataFrame({'a': [round(2 / 3, 6)]})",
    "import sys\nprint(round(2 / 3, 6), file=sys.stderr)",
]


def make(*arguments):
    """Run make with this Python as the environment, taking it as already set up."""
    venv = os.path.relpath(sys.prefix, ROOT)
    command = ["make", f"VENV={venv}", f"--old-file={venv}/installed", *arguments]
    env = {k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "PYTEST_"))}
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def fresh():
    notebook = new_notebook(cells=[new_code_cell(source) for source in CELLS])
    refresh(notebook, ROOT)
    return notebook


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_a_changed_last_digit_fails_and_an_unchanged_one_passes(fresh, tmp_path):
    write(fresh, tmp_path / "true.ipynb")
    stale = nbformat.writes(fresh).replace("0.666667", "0.666668")
    (tmp_path / "stale.ipynb").write_text(stale)
    notebooks = f"NOTEBOOKS={tmp_path}/true.ipynb {tmp_path}/stale.ipynb"

    assert make("--dry-run", "test-notebooks").stdout in make("--dry-run", "test").stdout
    done = make("test-notebooks", notebooks)

    failures = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
    assert done.returncode != 0
    assert "3 failed, 3 passed" in done.stdout, done.stdout
    assert not [line for line in failures if "true.ipynb" in line]


def test_refreshing_again_changes_nothing(fresh):
    again = nbformat.reads(nbformat.writes(fresh), as_version=4)
    again.cells[0].id = "from-an-editor"
    again.cells[0].metadata.scrolled = True
    refresh(again, ROOT)
    assert again == fresh
