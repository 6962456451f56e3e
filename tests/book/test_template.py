"""Chapter 12's template, run from the notebook's own cells on files as people save them."""

from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import smartpred_lite as sp

CHAPTER = Path(__file__).parents[2] / "book/chapters/12-whole-analysis.ipynb"
SETTINGS, *STEPS, FIGURE = (
    cell.source
    for cell in nbformat.read(CHAPTER, as_version=4).cells
    if "template" in cell.metadata.get("tags", [])
)

rng = np.random.default_rng(12)
FLATS = pd.DataFrame({"area": rng.uniform(30, 120, 30).round(1), "side": ["north", "south"] * 15})
FLATS.insert(0, "rent", (FLATS.area * 14 + 90 * (FLATS.side == "south") + rng.normal(0, 60, 30)))
FLATS = FLATS.round(2)
NEW = {"area": [45.5, 100], "side": ["north", "south"]}
CLEAN = FLATS.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = CLEAN.splitlines()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
TITLED = "Rents in 2024\n" + CLEAN


def lines(*parts):
    return "\n".join(parts) + "\n"


def with_row(row):
    return lines(HEADER, *ROWS[:7], row, *ROWS[7:])


@pytest.fixture
def template(tmp_path, monkeypatch):
    """Save a file, edit the settings as a reader would, and run the other cells."""
    monkeypatch.chdir(tmp_path)

    def run(content, read=None, formula="rent ~ area + side", **edits):
        saved = content if isinstance(content, bytes) else content.encode()
        Path("flats.csv").write_bytes(saved)
        space = {}
        exec(SETTINGS, space)
        space["READ"].update(read or {})
        models = {"normal": (formula, "gaussian", "identity")}
        space.update({"FILE": "flats.csv", "MODELS": models, "NEW": NEW, "FOLDS": 3} | edits)
        for step in STEPS:
            exec(step, space)
        assert [path.read_bytes() for path in tmp_path.iterdir()] == [saved]
        return space

    return run


def assert_clean_result(space):
    expected = smf.ols("rent ~ area + side", FLATS).fit().get_prediction(pd.DataFrame(NEW))
    found = space["results"]["normal"][["lower", "upper"]]
    np.testing.assert_allclose(found, expected.conf_int(obs=True, alpha=0.1))
    assert space["models"]["normal"].n_obs == len(FLATS)
    assert space["ranking"].notna().all(axis=None)


def test_as_shipped_it_runs_alone_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    space = {}
    for cell in [SETTINGS, *STEPS, FIGURE]:
        exec(cell, space)
    assert space["ranking"].index.tolist() == ["gamma", "line"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(CLEAN.encode("utf-8-sig"), id="byte-order mark"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="Windows line ends"),
        pytest.param(lines("", HEADER, "", *ROWS[:9], "", "  ", *ROWS[9:], ""), id="blank lines"),
        pytest.param(lines(HEADER, *ROWS[:9], ",,", *ROWS[9:], ",,"), id="rows of empty cells"),
        pytest.param(lines(" rent , area ,side ", *ROWS), id="spaces around headers"),
        pytest.param(CLEAN.replace(",", ", "), id="spaces after commas"),
        pytest.param(lines(HEADER, *(row + "," for row in ROWS)), id="trailing commas"),
        pytest.param(with_row("n/a,50.5,north"), id="n/a in the response"),
        pytest.param(with_row("700,N/A,north"), id="N/A in a number"),
        pytest.param(with_row("700,NaN,north"), id="NaN in a number"),
        pytest.param(with_row("700,50.5,n/a"), id="n/a in a factor"),
    ],
)
def test_reads_with_the_options_as_they_stand(template, content):
    assert_clean_result(template(content))


@pytest.mark.parametrize("name", ["floor area", "größe", "área (m²)"])
def test_any_header_works_in_backticks(template, name):
    new = {name: NEW["area"], "side": NEW["side"]}
    content = CLEAN.replace("area", name)
    assert_clean_result(template(content, formula=f"rent ~ `{name}` + side", NEW=new))


def test_a_level_called_none_is_not_missing(template):
    new = NEW | {"side": ["None", "south"]}
    assert_clean_result(template(CLEAN.replace("north", "None"), NEW=new))


@pytest.mark.filterwarnings("ignore::pandas.errors.ParserWarning")
@pytest.mark.parametrize(
    ("content", "cause", "remedy"),
    [
        pytest.param(CLEAN.replace(",", ";"), "sep=", {"sep": ";"}, id="semicolons"),
        pytest.param(CLEAN.replace(",", "\t"), "sep=", {"sep": "\t"}, id="tabs"),
        pytest.param(EUROPEAN, "sep", {"sep": ";", "decimal": ","}, id="European"),
        pytest.param(
            EUROPEAN.replace(",0;", ";"), "sep", {"sep": ";", "decimal": ","}, id="ragged European"
        ),
        pytest.param(
            FLATS.to_csv(index=False, decimal=","), "decimal=", {"decimal": ","}, id="quoted commas"
        ),
        pytest.param(
            FLATS.assign(rent=FLATS.rent.map("{:,}".format)).to_csv(index=False),
            "thousands=",
            {"thousands": ","},
            id="thousands",
        ),
        pytest.param(TITLED, "skiprows=", {"skiprows": 1}, id="title"),
        pytest.param("Rents,,\n,,\n" + CLEAN, "skiprows=", {"skiprows": 2}, id="title from Excel"),
        pytest.param("Rents\nSurvey\n" + CLEAN, "skiprows", {"skiprows": 2}, id="two titles"),
        pytest.param(with_row("700,?,north"), r"'\?'.*na_values", {"na_values": ["?"]}, id="?"),
        pytest.param(
            lines(HEADER + ",café", *ROWS).encode("cp1252"),
            "encoding",
            {"encoding": "cp1252"},
            id="Windows encoding",
        ),
    ],
)
def test_message_names_the_option_that_then_gives_the_clean_result(
    template, content, cause, remedy
):
    with pytest.raises(ValueError, match=cause):
        template(content)
    assert_clean_result(template(content, remedy))


def test_semicolons_set_but_decimal_commas_forgotten(template):
    with pytest.raises(sp.SmartpredError, match="decimal="):
        template(EUROPEAN, {"sep": ";"})


@pytest.mark.parametrize("level", ["north ", "North", "NORTH "])
def test_untidy_levels_are_named(template, level):
    with pytest.raises(sp.SmartpredError, match=f"'side'.*spaces or case.*'{level}'"):
        template(CLEAN.replace("north", level, 2))


def test_a_misspelt_level_is_shown_and_its_failed_fold_explained(template, capsys):
    with pytest.warns(sp.SmartpredWarning, match="failed"):
        space = template(CLEAN.replace("north", "nroth", 1))
    printed = capsys.readouterr().out
    assert "side, rarest first: {'nroth': 1," in printed
    assert "normal failed in a fold: side has the level 'nroth'" in printed
    assert space["ranking"]["crps"].isna().all()


def test_a_header_typed_without_its_accent_is_suggested(template):
    with pytest.raises(sp.SmartpredError, match="Did you mean 'área'"):
        template(CLEAN.replace("area", "área"))


def test_a_header_with_a_space_asks_for_backticks(template):
    with pytest.raises(sp.SmartpredError, match="backtick|`floor area`"):
        template(CLEAN.replace("area", "floor area"), formula="rent ~ floor area + side")


def test_a_yes_or_no_response_with_grouped_folds(template):
    flats = FLATS.assign(let=["yes", "no", "yes"] * 10, street=list("abcde") * 6)
    models = {"logit": ("let ~ 1", "binomial", "logit")}
    space = template(flats.to_csv(index=False), MODELS=models, EVENT={"equal": 1}, FOLDS="street")
    np.testing.assert_allclose(space["results"]["logit"]["event"], 2 / 3, atol=0.01)
    assert space["ranking"].notna().all(axis=None)
