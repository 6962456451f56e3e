"""Weighted least squares, and the coordinates in which it is safe to do."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg import lapack

from ..errors import SmartpredError
from ..formula.design import row_slices

ALIASED = 1e-7  # R's rule: a column is aliased if no more than this share of it is new
WELL_CONDITIONED = 1e-6


def least_squares(x: Any, y: np.ndarray, w: Any = None) -> tuple[np.ndarray, np.ndarray]:
    """Minimise sum(w * (y - x @ b)**2). Give b, and the triangle r with r'r = x'Wx.

    The normal equations are several times faster than QR, and are used only when they lose no
    more than six of the sixteen digits.
    """
    gram, moment = _cross_products(x, y, w)
    root = _cholesky(gram)
    if root is not None:
        return lapack.dpotrs(root, moment)[0], root
    both = _triangle(np.column_stack(piece) for piece in _weighted(x, y, w))
    root = both[:-1, :-1]
    solution, singular = lapack.dtrtrs(root, both[:-1, -1])
    return np.full(len(root), np.nan) if singular else solution, root


def _cross_products(x: Any, y: np.ndarray, w: Any) -> tuple[Any, Any]:
    if not isinstance(x, np.ndarray):
        weighted = x.T.tocsr()
        if w is not None:
            weighted.data *= w[weighted.indices]
        return (weighted @ x).toarray(), weighted @ y
    if w is None:
        return x.T @ x, y @ x
    gram, moment = 0.0, 0.0
    for a, b in _weighted(x, y, w):
        gram, moment = gram + a.T @ a, moment + b @ a
    return gram, moment


def _dense(x: Any) -> np.ndarray:
    return x if isinstance(x, np.ndarray) else x.toarray()


def _weighted(x: Any, y: np.ndarray, w: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for rows in row_slices(*x.shape):
        if w is None:
            yield _dense(x[rows]), y[rows]
        else:
            root = np.sqrt(w[rows])
            yield _dense(x[rows]) * root[:, None], y[rows] * root


def _cholesky(gram: Any) -> np.ndarray | None:
    """Factorise x'x, or give None if that would not be accurate."""
    lengths = np.sqrt(gram.diagonal())
    if not all(1e-150 < length < 1e150 for length in lengths.tolist()):
        return None
    root, failed = lapack.dpotrf(gram / lengths / lengths[:, None])
    return None if failed or lapack.dpocon(root, 1.0)[0] < WELL_CONDITIONED else root * lengths


def _triangle(pieces: Any) -> np.ndarray:
    """Give the square R of the QR decomposition of some blocks of rows, one under another."""
    root = None
    for piece in pieces:
        above = np.zeros((piece.shape[1],) * 2) if root is None else root
        root = np.linalg.qr(np.vstack([piece, above]), mode="r")
    return np.asarray(root)


class Coordinates:
    """The design's columns as the solvers use them: none aliased, and none far from zero.

    A column such as a timestamp varies little beside its size, and would pass for a copy of the
    intercept. Measuring it from its first value, the `origin`, loses nothing.
    """

    def __init__(self, matrix: Any, intercept: bool) -> None:
        n, p = matrix.shape
        self.origin: np.ndarray | None = None
        self.kept, self.aliased = np.arange(p), np.arange(0)
        self.relation = np.empty((p, 0))  # each aliased column in terms of the kept ones
        # If some of the rows tell the columns apart, so do all of them.
        samples = (matrix[::step] for step in dict.fromkeys([n // (2000 + 20 * p) + 1, 1]))
        if all(_cholesky(_dense(sample.T @ sample)) is None for sample in samples):
            matrix = _dense(matrix)
            self._look_closely(matrix, intercept)
        self.compact = self.reduce(matrix)  # the training rows, sparse if they were given so

    @property
    def matrix(self) -> np.ndarray:
        """The training rows in these coordinates."""
        return _dense(self.compact)

    def _look_closely(self, matrix: np.ndarray, intercept: bool) -> None:
        span, size = np.ptp(matrix, axis=0), np.abs(matrix[0])
        if (span + size).max() > 1e140:
            raise SmartpredError("A term has values beyond 1e140. Rescale it, or take its log.")
        far = (span < 0.1 * size) & (span > 1e-14 * size)
        if intercept and far.any():
            self.origin = np.where(far, matrix[0], 0)
        root = _triangle(self._shift(matrix[rows]) for rows in row_slices(*matrix.shape))
        lengths = np.linalg.norm(root, axis=0)
        self.typical = lengths / np.sqrt(len(matrix))
        # What is new in a column must also stand clear of the rounding in its own values.
        least = ALIASED * lengths + 1e-13 * size * far * np.sqrt(len(matrix))
        basis, new = np.zeros_like(root), np.zeros(len(root), bool)
        for j, column in enumerate(root.T):  # Gram-Schmidt, twice for accuracy, in formula order
            for _ in range(2):
                column = column - (basis[:j] @ column) @ basis[:j]
            if (length := np.linalg.norm(column)) > least[j]:
                basis[j], new[j] = column / length, True
        if not new.any():
            raise SmartpredError("Every column of the model is zero, so there is nothing to fit.")
        self.kept, self.aliased = new.nonzero()[0], (~new).nonzero()[0]
        square = basis[new] @ root
        self.relation = np.linalg.solve(square[:, new], square[:, ~new])

    def _shift(self, matrix: np.ndarray) -> np.ndarray:
        return matrix if self.origin is None else _dense(matrix) - self.origin

    def reduce(self, matrix: np.ndarray) -> np.ndarray:
        """Take rows of the design matrix into these coordinates."""
        return self._shift(matrix)[:, self.kept] if len(self.aliased) else self._shift(matrix)

    def undetermined(self, matrix: np.ndarray) -> np.ndarray:
        """Mark the rows that break a relation that held in every training row."""
        kept, aliased = self.reduce(matrix), self._shift(matrix)[:, self.aliased]
        size = np.abs(kept) @ np.abs(self.relation) + self.typical[self.aliased]
        return (np.abs(aliased - kept @ self.relation) > 10 * ALIASED * size).any(axis=1)

    def restore(self, coefficients: np.ndarray) -> np.ndarray:
        """Take coefficients, along the last axis, back to the design's columns. Aliased are NaN."""
        if self.origin is None and not len(self.aliased):
            return coefficients.copy()
        full = np.full((*coefficients.shape[:-1], len(self.kept) + len(self.aliased)), np.nan)
        full[..., self.kept] = coefficients
        if self.origin is not None:
            full[..., 0] -= coefficients @ self.origin[self.kept]
        return full
