"""Draw a predictive distribution."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import SmartpredError
from .distributions import Categorical, Distribution
from .mixtures import FamilyMixture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .predictive import Predictive

MOST_ROWS = 12
POINTS = 300


def axes(ax: "Axes | None") -> "Axes":
    """Use the axes that were given, or make a new figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots()[1]


def plain(text: Any) -> str:
    """Keep matplotlib from reading dollar signs in a name as mathematics."""
    return str(text).replace("$", r"\$")


def draw(predictive: "Predictive", ax: "Axes | None", style: dict[str, Any]) -> "Axes":
    """Draw each row's curve and stems."""
    if len(predictive) > MOST_ROWS:
        raise SmartpredError(
            f"plot() draws up to {MOST_ROWS} rows, not {len(predictive):,}. Predict fewer rows."
        )
    ax, kinds = axes(ax), set()
    rows = {row: (piece, i) for at, piece in predictive.pieces for i, row in enumerate(at)}
    for row, (piece, i) in sorted(rows.items()):
        with np.errstate(all="ignore"):
            curve, stems = _outline(piece.rows([i]))
        options = {"label": plain(predictive.index[row]), **style}
        if curve.size:
            (line,) = ax.plot(*curve, **options)
            options = {"color": line.get_color()}
            kinds.add("density")
        if stems.size:
            (line,) = ax.plot(*stems, **{**options, "marker": "o", "linestyle": "none"})
            ax.vlines(stems[0], 0, stems[1], color=line.get_color())
            kinds.add("probability")
    ax.set(xlabel=ax.get_xlabel() or "new observation", ylabel=" or ".join(sorted(kinds)))
    ax.set_ylim(bottom=0, auto=None)
    if len(predictive) > 1:
        ax.legend(title="row")
    return ax


def _outline(one: Distribution) -> tuple[np.ndarray, np.ndarray]:
    """Give one row's curve and stems, each as x and height."""
    low, high = (one.quantile(np.array([q]))[0] for q in (0.001, 0.999))
    x, spots = np.linspace(low, high, POINTS), np.unique([low, high])
    if isinstance(one, Categorical):
        x, spots = x[:0], one.values
    elif isinstance(one, FamilyMixture) and one.model.family.discrete:
        x, spots = x[:0], np.unique(np.rint(x / one.phi)) * one.phi
    mass = one.rows([0] * len(spots)).mass(spots)
    x = x[~np.isin(x, spots[mass > 0])]
    density = np.exp(one.rows([0] * len(x)).log_p(x)) if len(x) else x
    return np.array([x, density]), np.array([spots, mass])[:, mass > 0]
