"""The one distance layer behind fit, predict, transform and the scores."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from clusterlab import metrics
from clusterlab.checks import as_centers, as_points, as_weights, check_choice
from clusterlab.machine.compiled import kernel, read_only
from clusterlab.machine.lanes import WIDTH, store
from clusterlab.machine.memory import require_memory
from clusterlab.machine.threads import spread
from clusterlab.metrics import distance, fill_tile, new_tile, tile_distances
from clusterlab.progress import heartbeat

MetricLike = str | Callable[..., float]

_COMPILED = {
    "euclidean": metrics.EUCLIDEAN,
    "sqeuclidean": metrics.SQUARED,
    "manhattan": metrics.MANHATTAN,
    "chebyshev": metrics.CHEBYSHEV,
    "cosine": metrics.COSINE,
}
_SCIPY = (
    *("minkowski", "braycurtis", "canberra", "correlation", "dice", "hamming", "jaccard"),
    *("jensenshannon", "mahalanobis", "rogerstanimoto", "russellrao", "seuclidean"),
    *("sokalsneath", "yule"),
)
_ALIASES = {"cityblock": "manhattan", "l1": "manhattan", "l2": "euclidean"}
_MINKOWSKI = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}


@dataclass(frozen=True)
class Metric:
    """A distance: compiled, SciPy's, a function of two rows, or ``"precomputed"``.

    Under ``"precomputed"`` a row of X holds distances, and a centre is a column number.
    """

    name: MetricLike
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def code(self) -> Any:
        """The compiled formula's code, or None."""
        return _COMPILED.get(self.name) if isinstance(self.name, str) and not self.options else None

    @property
    def precomputed(self) -> bool:
        return self.name == "precomputed"

    def centers_at(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Those rows of X, in the form that :meth:`table` takes as centres."""
        return rows if self.precomputed else X[rows].astype(np.float64, copy=False)

    def subset(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The data set that has only those rows."""
        if len(rows) == len(X) and np.array_equal(rows, np.arange(len(X))):
            return X
        return read_only(X[np.ix_(rows, rows)] if self.precomputed else X[rows])

    def check(self, X: np.ndarray, name: str = "X") -> None:
        """Name the first row to which this distance is undefined."""
        if self.precomputed:
            _refuse_cell(-_rounding(X) > X, X, "is negative")
        elif self.name in ("cosine", "jensenshannon"):
            self._refuse_row(~X.any(axis=1), name, "is all zeros")
        elif self.name == "correlation":
            self._refuse_row(np.ptp(X, axis=1) == 0, name, "is constant")

    def _refuse_row(self, bad: Any, name: str, fault: str) -> None:
        if bad.any():
            raise ValueError(
                f"Row {bad.argmax()} of {name} {fault}, so its {self.name} distance is undefined."
            )

    def prepare(self, X: np.ndarray) -> np.ndarray:
        """X as the compiled formula expects it."""
        if self.code == metrics.COSINE:
            # Dividing by the largest entry first makes parallel rows equal to the last bit.
            X = np.divide(X, np.abs(X).max(axis=1, keepdims=True), dtype=np.float64)
            X /= np.linalg.norm(X, axis=1, keepdims=True)
        return read_only(X)

    def table(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        """The (n, K) distances from each row to each centre."""
        n, k = len(X), len(centers)
        require_memory(8.0 * n * k, f"A {n:,} × {k:,} table of distances", "Use fewer rows.")
        if self.code is not None:
            return compiled_table(self.code, self.prepare(X), self.prepare(centers))
        out = np.empty((n, k))
        for rows in self.blocks(n, k if self.precomputed else k * X.shape[1]):
            out[rows] = self._uncompiled(X[rows], centers)
        return out

    def blocks(self, n: int, width: int) -> Iterator[slice]:
        """Ranges of rows small enough to hold in memory and to interrupt."""
        return row_blocks(n, max(1, 2 ** (16 if callable(self.name) else 21) // width))

    def nearest(self, X: np.ndarray, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's nearest centre (the first, in a tie) and its distance."""
        labels, least = np.empty(len(X), np.int32), np.empty(len(X))
        for rows in self.blocks(len(X), len(centers)):
            table = self.table(X[rows], centers)
            labels[rows] = table.argmin(axis=1)
            least[rows] = table[np.arange(len(table)), labels[rows]]
        return labels, least

    def to_own_center(self, X: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Each row's distance to the centre that its label names."""
        if self.code is None:
            own = np.empty(len(X))
            for label in range(len(centers)):
                own[labels == label] = self.table(X[labels == label], centers[[label]])[:, 0]
            return own
        labels = labels.astype(np.int32, copy=False)
        return paired_distances(self.code, self.prepare(X), self.prepare(centers), labels)

    def _uncompiled(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        if self.precomputed:
            return X[:, centers]
        if self.name == "minkowski" and list(self.options) == ["p"]:
            return _minkowski(X, centers, self.options["p"])
        from scipy.spatial.distance import cdist

        name = "cityblock" if self.name == "manhattan" else self.name
        table = cdist(X.astype(np.float64, copy=False), centers, name, **self.options)
        if not (valid := np.isfinite(table) & (table > -1e-12)).all():
            row, center = np.argwhere(~valid)[0]
            raise ValueError(
                f"The metric gave {table[row, center]} between the rows {X[row]} and "
                f"{centers[center]}; a distance must be finite and not negative."
            )
        return np.maximum(table, 0.0, out=table)


def row_blocks(n: int, size: int) -> Iterator[slice]:
    for start in range(0, n, size):
        yield slice(start, min(start + size, n))
        heartbeat()


def _minkowski(X: np.ndarray, centers: np.ndarray, p: float) -> np.ndarray:
    """Each pair's gaps are divided by their largest first, or a high power would overflow."""
    gaps = np.abs(X.T[:, :, None] - centers.T[:, None, :], order="C")
    largest = gaps.max(axis=0)
    gaps /= np.where(largest > 0, largest, 1.0)
    return largest * np.power(gaps, p, out=gaps).sum(axis=0) ** (1 / p)


def choose_metric(
    metric: MetricLike,
    X: np.ndarray,
    p: float | None = None,
    options: dict[str, Any] | None = None,
    weights: np.ndarray | None = None,
) -> Metric:
    """Check a metric against X, and fix whatever it learns from the data."""
    options = dict(options or {})
    p = options.pop("p", p) if metric == "minkowski" else p
    if p is not None and metric != "minkowski":
        raise ValueError(f"p={p!r} applies only to metric='minkowski', not to {metric!r}.")
    if not callable(metric):
        check_choice(metric, "metric", (*_COMPILED, *_SCIPY, *_ALIASES, "precomputed"))
        metric = _ALIASES.get(metric, metric)
    if metric == "minkowski":
        p = 2 if p is None else p
        if not isinstance(p, Real) or not float(p) >= 1:
            raise ValueError(f"Minkowski's p must be a number, 1 or more, got {p!r}.")
        if float(p) in _MINKOWSKI and not options:
            metric = _MINKOWSKI[float(p)]
        else:
            options["p"] = p
    if metric in ("seuclidean", "mahalanobis") and not options:
        options = _learn_scales(str(metric), X, as_weights(weights, len(X)))
    chosen = Metric(metric, options)
    if chosen.precomputed:
        _check_square(X)
    chosen.check(X)
    return chosen


def _learn_scales(metric: str, X: np.ndarray, weights: np.ndarray) -> dict[str, Any]:
    """Left alone, SciPy would estimate these anew from each block of rows that it is shown."""
    constant = np.ptp(X[weights > 0], axis=0) == 0
    if constant.any():
        raise ValueError(f"Column {constant.argmax()} of X is constant, so {metric} is undefined.")
    centered = X - np.average(X, axis=0, weights=weights)
    freedom = weights.sum() - min(1.0, weights[weights > 0].min())
    variances = np.einsum("i,ij,ij->j", weights, centered, centered) / freedom
    if metric == "seuclidean":
        return {"V": variances}
    covariance = np.einsum("i,ij,ik->jk", weights, centered, centered) / freedom
    if np.linalg.matrix_rank(covariance / np.sqrt(np.outer(variances, variances))) < X.shape[1]:
        raise ValueError("The columns of X depend on each other, so mahalanobis is undefined.")
    return {"VI": np.linalg.inv(covariance)}


def _rounding(D: np.ndarray) -> float:
    """How far from zero a computed zero may be, as in one minus a correlation."""
    return 16 * float(np.finfo(D.dtype).eps * min(D.max(), 1.0))


def _refuse_cell(bad: np.ndarray, D: np.ndarray, fault: str) -> None:
    if bad.any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        raise ValueError(
            f"The precomputed distance at row {row}, column {column} {fault}: {D[row, column]:g}."
        )


def _check_square(D: np.ndarray) -> None:
    if D.shape[0] != D.shape[1]:
        raise ValueError(f"A precomputed distance matrix must be square, got shape {D.shape}.")
    if (nonzero := D.diagonal() > _rounding(D)).any():
        _refuse_cell(np.diag(nonzero), D, "is on the diagonal and is not zero")
    upper = any(row[i + 1 :].any() for i, row in enumerate(D))
    lower = any(row[:i].any() for i, row in enumerate(D))
    if upper != lower:
        raise ValueError(
            f"Only the {'upper' if upper else 'lower'} triangle of the precomputed matrix is "
            "filled. Pass D + D.T."
        )


def compiled_table(code: Any, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """From each row to each centre, under a compiled formula."""
    (n, d), k = X.shape, len(centers)
    out, every = np.empty((n, k)), np.arange(n)

    def fill(start: int, stop: int) -> None:
        _fill_table(code, X, every, centers, start, stop, new_tile(d), new_tile(k), out)

    spread(fill, n, n * (d + k * (4 + d / 4)))
    return out


def paired_distances(
    code: Any, X: np.ndarray, centers: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """From each row to its own centre, under a compiled formula."""
    out = np.empty(len(X))
    spread(lambda a, b: _fill_paired(code, X, centers, labels, a, b, out), len(X), 4 * X.size)
    return out


@kernel
def _fill_paired(
    code: int,
    X: np.ndarray,
    centers: np.ndarray,
    labels: np.ndarray,
    start: int,
    stop: int,
    out: np.ndarray,
) -> None:
    for i in range(start, stop):
        out[i] = distance(code, X, i, centers, np.intp(labels[i]))


@kernel
def _fill_table(
    code: int,
    X: np.ndarray,
    rows: np.ndarray,
    centers: np.ndarray,
    start: int,
    stop: int,
    tile: np.ndarray,
    columns: np.ndarray,
    out: np.ndarray,
) -> None:
    for first in range(start, stop, WIDTH):
        fill_tile(tile, X, rows, first, stop)
        for k in range(len(centers)):
            store(columns, k, tile_distances(code, centers, k, tile))
        for lane in range(WIDTH if first + WIDTH < stop else stop - first):
            for k in range(len(centers)):
                out[first + lane, k] = columns[k, lane]


def distance_table(
    X: Any, centers: Any, metric: MetricLike = "euclidean", *, p: float | None = None
) -> np.ndarray:
    """The n × K distances from each point to each centre.

    Parameters
    ----------
    X, centers
        Shapes (n, d) and (K, d).
    metric, p
        ``"euclidean"``, ``"manhattan"``, ``"minkowski"`` with its power ``p``, ``"chebyshev"``,
        ``"cosine"``, another of SciPy's names, or a function of two rows.

    Examples
    --------
    >>> distance_table([[0, 0], [3, 4]], [[0, 0]], "manhattan").tolist()
    [[0.0], [7.0]]
    """
    points = as_points(X)
    chosen = feature_metric(metric, points, p)
    centers = as_centers(centers, points.shape[1], "centers")
    chosen.check(centers, "centers")
    return chosen.table(points, centers)


def feature_metric(metric: MetricLike, X: np.ndarray, p: float | None) -> Metric:
    """A metric for work that needs the points' coordinates."""
    if metric == "precomputed":
        raise ValueError("metric='precomputed' cannot be used here: coordinates are needed.")
    return choose_metric(metric, X, p)
