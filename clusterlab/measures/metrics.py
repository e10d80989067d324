"""A chosen distance: checked against the data, and measured by NumPy, SciPy or the engine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from clusterlab import engine
from clusterlab.core import distances
from clusterlab.core.kmeans import squared_errors
from clusterlab.support.checks import as_weights, check_choice, read_only, require_memory
from clusterlab.support.progress import heartbeat

MetricLike = str | Callable[..., float]

_COMPILED: dict[MetricLike, Callable[..., np.ndarray]] = {
    "euclidean": distances.euclidean,
    "sqeuclidean": distances.squared_euclidean,
    "manhattan": distances.manhattan,
    "chebyshev": distances.chebyshev,
    "cosine": distances.cosine,
}
_PLAIN: dict[MetricLike, Callable[..., np.ndarray]] = {
    **_COMPILED,
    "minkowski": distances.minkowski,
    "haversine": distances.haversine,
    "nan_euclidean": distances.nan_euclidean,
}
_BOOLEAN = ("dice", "rogerstanimoto", "sokalsneath")
_SCIPY = (
    *("braycurtis", "canberra", "correlation", "hamming", "jaccard", "jensenshannon"),
    *("mahalanobis", "seuclidean", *_BOOLEAN),
)
_ALIASES = {"cityblock": "manhattan", "l1": "manhattan", "l2": "euclidean"}
_NOTHING_SHARED = "share no column with values, so nan_euclidean is undefined. Drop or fill one."
_MINKOWSKI = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}


@dataclass(frozen=True)
class Metric:
    """A distance by name, a function of two rows or objects, or ``"precomputed"``.

    Under ``"precomputed"`` a row of X holds distances, and a centre is a column number.
    """

    name: MetricLike
    options: dict[str, Any] = field(default_factory=dict)
    always_compile: bool = False  # The estimators have paid for the engine already.
    is_prepared: bool = False  # Rows and centres have been through ``prepare``.

    @property
    def compiled(self) -> Any:
        """The name of the engine's formula, or None."""
        is_plain_name = isinstance(self.name, str) and not self.options
        return self.name if is_plain_name and self.name in _COMPILED else None

    @property
    def precomputed(self) -> bool:
        return self.name == "precomputed"

    def uses_engine(self, work: float) -> bool:
        return bool(self.compiled) and (self.always_compile or engine.is_worthwhile(work))

    def centers_at(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Those rows of X, in the form that :meth:`table` takes as centres."""
        if self.precomputed:
            return rows
        return X[rows].astype(np.float64, copy=False) if X.ndim == 2 else X[rows]

    def subset(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The data set that has only those rows."""
        if len(rows) == len(X) and np.array_equal(rows, np.arange(len(X))):
            return X
        return read_only(X[np.ix_(rows, rows)] if self.precomputed else X[rows])

    def check(self, X: np.ndarray, name: str = "X") -> None:
        """Name the first row to which this distance is undefined."""

        def refuse(bad: Any, fault: str) -> None:
            if bad.any():
                row = f"Row {bad.argmax()} of {name}"
                raise ValueError(f"{row} {fault}, so its {self.name} distance is undefined.")

        if self.precomputed and X.min() < 0:
            # One minus a correlation can be a little below zero.
            _refuse_cell(-16 * np.finfo(X.dtype).eps * min(X.max(), 1.0) > X, X, "is negative")
        if self.name in _BOOLEAN:
            refuse(((X != 0) & (X != 1)).any(axis=1), "has values other than 0 and 1")
        if self.name in ("cosine", "jensenshannon", "dice", "sokalsneath"):
            refuse(~X.any(axis=1), "is all zeros")
        if self.name == "jensenshannon":
            refuse(X.min(axis=1) < 0, "has a negative value")
        if self.name == "correlation":
            refuse(np.ptp(X, axis=1) == 0, "is constant")
        if self.name == "nan_euclidean":
            refuse(np.isnan(X).all(axis=1), "has no values")
        if self.name == "haversine":
            refuse(np.array(X.shape[1] != 2), "is not a latitude and a longitude")
            beyond = np.abs(X) > [np.pi / 2 + 1e-6, 2 * np.pi + 1e-6]
            refuse(beyond.any(axis=1), "is not in radians (use np.radians)")

    def check_pairs(self, X: np.ndarray, rows: np.ndarray) -> None:
        """Name two of those rows between which this distance is undefined."""
        if self.name == "nan_euclidean":
            known, first = np.unique(~np.isnan(X[rows]), axis=0, return_index=True)
            for one in np.flatnonzero(known.mean(axis=1) <= 0.5):  # One of the two has so few.
                if not (shares := known[:, known[one]].any(axis=1)).all():
                    a, b = sorted(rows[first[[one, shares.argmin()]]])
                    raise ValueError(f"Rows {a} and {b} of X {_NOTHING_SHARED}")

    def prepare(self, X: np.ndarray) -> np.ndarray:
        """X as the compiled formula expects it."""
        if self.compiled != "cosine" or self.is_prepared:
            return X
        return distances.directions(X.astype(np.float64))

    def table(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        """The (n, K) distances from each row to each centre."""
        n, k = len(X), len(centers)
        require_memory(8.0 * n * k, f"A {n:,} × {k:,} table of distances", "Use fewer rows.")
        if self.uses_engine(X.size * k):
            from clusterlab.engine.distances import table

            return table(self.compiled, self.prepare(X), self.prepare(centers))
        out = np.empty((n, k))
        for rows in row_blocks(n, self.block_size(k if self.precomputed else 8 * centers.size)):
            out[rows] = X[rows, centers] if self.precomputed else self._measure(X[rows], centers)
        return out

    def matrix(self, X: np.ndarray, advice: str) -> np.ndarray:
        """The (n, n) distances between the rows. ``advice`` is given if they do not fit."""
        if self.precomputed:
            return X
        require_memory(8.0 * len(X) ** 2, f"The matrix of distances for {len(X):,} rows", advice)
        return self.table(X, self.centers_at(X, np.arange(len(X))))

    def block_size(self, width: int) -> int:
        """Rows of that width that are few enough to hold in memory and to interrupt."""
        return max(1, 2 ** (16 if callable(self.name) else 21) // width)

    def nearest(self, X: np.ndarray, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's nearest centre (the first, in a tie) and its distance."""
        labels, least = np.empty(len(X), np.int32), np.empty(len(X))
        for rows in row_blocks(len(X), self.block_size(len(centers))):
            table = self.table(X[rows], centers)
            labels[rows] = table.argmin(axis=1)
            least[rows] = table[np.arange(len(table)), labels[rows]]
        return labels, least

    def to_own_center(self, X: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Each row's distance to the centre that its label names."""
        if self.compiled in ("euclidean", "sqeuclidean"):
            measure = squared_errors
            if self.uses_engine(X.size):
                from clusterlab.engine.distances import squared_errors as measure
            squares = measure(X, centers, labels)
            return np.sqrt(squares) if self.name == "euclidean" else squares
        own, order = np.empty(len(X)), labels.argsort(kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
            own[rows] = self.table(X[rows], centers[labels[rows[:1]]])[:, 0]
        return own

    def _measure(self, X: np.ndarray, centers: np.ndarray) -> np.ndarray:
        if callable(self.name):
            X = X.astype(np.float64, copy=False) if X.ndim == 2 else X
            table = np.array([[self.name(a, b, **self.options) for b in centers] for a in X], float)
        elif self.name in _PLAIN and set(self.options) <= {"p"}:
            # Stored column by column, NumPy adds whole columns instead of many short rows.
            columns = (np.asfortranarray(each, np.float64) for each in (X, centers))
            table = _PLAIN[self.name](*columns, **self.options)
        else:
            from scipy.spatial.distance import cdist

            name = "cityblock" if self.name == "manhattan" else self.name
            table = cdist(X.astype(np.float64, copy=False), centers, name, **self.options)
            if name == "jensenshannon":  # SciPy takes the root of a zero that was rounded down.
                np.nan_to_num(table, copy=False)
        if not (table.min() > -1e-12 and table.max() < np.inf):
            row, center = np.argwhere(~(np.isfinite(table) & (table > -1e-12)))[0]
            pair, found = f"{X[row]} and {centers[center]}", table[row, center]
            if self.name == "nan_euclidean":
                raise ValueError(f"The rows {pair} {_NOTHING_SHARED}")
            raise ValueError(
                f"The metric gave {found} between {pair}; it must be finite, 0 or more."
            )
        return np.maximum(table, 0.0, out=table)


def row_blocks(n: int, size: int) -> Iterator[slice]:
    for start in range(0, n, size):
        yield slice(start, min(start + size, n))
        heartbeat()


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
        check_choice(metric, "metric", (*map(str, _PLAIN), *_SCIPY, *_ALIASES, "precomputed"))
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


def feature_metric(metric: MetricLike, X: np.ndarray, p: float | None) -> Metric:
    """A metric for work that needs the points' coordinates."""
    if metric == "precomputed":
        raise ValueError("metric='precomputed' cannot be used here: coordinates are needed.")
    return choose_metric(metric, X, p)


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


def _refuse_cell(bad: np.ndarray, D: np.ndarray, fault: str) -> None:
    if bad.any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        raise ValueError(
            f"The precomputed distance at row {row}, column {column} {fault}: {D[row, column]:g}."
        )


def _check_square(D: np.ndarray) -> None:
    if D.shape[0] != D.shape[1]:
        raise ValueError(f"A precomputed distance matrix must be square, got shape {D.shape}.")
    # The root of a rounding error is far larger than that error, yet small beside real distances.
    if D.diagonal().any() and (nonzero := D.diagonal() > 0.02 * np.abs(D.mean(axis=1))).any():
        _refuse_cell(np.diag(nonzero), D, "is on the diagonal and is not zero")
    upper = any(row[i + 1 :].any() for i, row in enumerate(D))
    lower = any(row[:i].any() for i, row in enumerate(D))
    if upper != lower:
        raise ValueError(
            f"Only the {'upper' if upper else 'lower'} triangle of the precomputed matrix is "
            "filled. Pass D + D.T."
        )
