"""Every number and residual plot of Nan Ye's Lecture 11, to its last printed digit."""

from decimal import Decimal

import numpy as np
import pytest
from matplotlib.figure import Figure

import smartpred_lite as sp
from tests.reference.stored import close, stored

CLOTTING = sp.datasets.load_clotting()
R = stored("lecture")["fits"]


def fit(model="inverse.gaussian inverse", terms="lot * log(conc)"):
    return sp.glm(f"time ~ {terms}", CLOTTING, *model.split())


def printed(found, text):
    for value, shown in zip(np.ravel(found), text.split(), strict=True):
        if shown.startswith("<"):
            assert value < float(shown[1:])
        else:
            assert Decimal(float(value)).quantize(Decimal(shown)) == Decimal(shown)


def test_log_likelihoods():
    printed([fit("Gamma inverse").loglik, fit().loglik], "-26.59759 -25.33805")
    printed(fit("inverse.gaussian").loglik, "-50.26075")  # from R: the lecture does not print it


@pytest.mark.parametrize(
    ("models", "rows"),
    [
        (
            ["lot * log(conc)"],
            [
                "17 0.247884",
                "1 0.034159 16 0.213725 492.04 2.630e-12",
                "1 0.203628 15 0.010097 2933.14 <2.2e-16",
                "1 0.009122 14 0.000975 131.40 1.679e-08",
            ],
        ),
        (
            ["log(conc)*lot"],
            [
                "17 0.247884",
                "1 0.206543 16 0.041341 2975.13 <2.2e-16",
                "1 0.031244 15 0.010097 450.06 4.829e-12",
                "1 0.009122 14 0.000975 131.40 1.679e-08",
            ],
        ),
        (
            ["log(conc)", "lot*log(conc)"],
            ["16 0.041341", "2 0.040367 14 0.000975 290.73 3.971e-12"],
        ),
    ],
)
def test_deviance_tables(models, rows):
    table = sp.anova(*(fit(terms=terms) for terms in models))
    for (_, found), text in zip(table.iterrows(), rows, strict=True):
        printed(found.dropna(), text)


@pytest.mark.parametrize(
    ("link", "row"),
    [("inverse", "15.98637 0.9575552 5.65666"), ("log", "13.34795 0.8315472 6.159968")],
)
def test_leave_one_out(link, row):
    cv = sp.cross_validate(fit(f"inverse.gaussian {link}"))
    printed([cv.rmse, cv.r_squared, cv.mae], row)
    close(cv.predictions, R[f"inverse.gaussian {link}"]["held_out"])


def test_the_two_failed_folds_and_what_they_hide():
    with pytest.warns(sp.SmartpredWarning, match="2 of 18 folds failed"):
        cv = sp.cross_validate(fit("inverse.gaussian"))
    assert CLOTTING.conc[cv.failed.index].tolist() == [5, 5]
    assert cv.failed.cause.str.contains("inverse_squared link").all()
    assert np.isnan([cv.rmse, cv.mae, cv.r_squared]).all()
    close(cv.predictions, R["inverse.gaussian 1/mu^2"]["held_out"])
    rest = cv.drop_failed()
    printed([rest.rmse, rest.r_squared, rest.mae], "5.791858 0.9130303 3.973965")
    others = {k: sp.cross_validate(fit(f"inverse.gaussian {k}")) for k in ("log", "inverse")}
    table = sp.compare({"1/mu^2": cv, **others}, "rmse", drop_failed=True)
    assert table.index.tolist() == ["inverse", "log", "1/mu^2"]
    printed(table.rmse, "1.628145 2.686878 5.791858")


@pytest.mark.parametrize("against", ["link", "mean"])
@pytest.mark.parametrize("kind", ["pearson", "deviance"])
@pytest.mark.parametrize("model", R)
def test_plotted_values_match_r(model, kind, against):
    ax = sp.plot_residuals(fit(model), kind, against, Figure().subplots())
    x, y = ax.collections[0].get_offsets().T
    close(x, R[model][against])
    close(y, R[model][kind])


@pytest.mark.parametrize("model", R)
def test_influence_matches_r(model):
    close(fit(model).leverage, R[model]["leverage"])
    close(fit(model).cooks_distance, R[model]["cooks_distance"])
