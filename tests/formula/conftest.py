import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def data():
    """Twenty sorted uniform x and y, as in Yee and Hastie's guide, and a few more columns."""
    rng = np.random.default_rng(86)
    x, y = np.sort(rng.random((2, 20)))
    return pd.DataFrame(
        {"x": x, "y": y, "z": rng.random(20), "k": np.arange(20) % 4, "g": list("abcab") * 4}
    )
