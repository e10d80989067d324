"""K-means' primitives on a CSR matrix, which is never made dense. The centres are dense."""

from typing import Any

import numpy as np

from clusterlab.engine.compiler import aligned, inlined, kernel
from clusterlab.engine.formulas import two_sum
from clusterlab.engine.simd import filled, greater, least, lesser, load_eight, multiply_add, store
from clusterlab.engine.threads import Part, Parts
from clusterlab.support.checks import read_only

# |x|² + |c|² − 2 x · c is quickest, but a result below this share of its terms has lost digits to
# cancellation, and is measured again.
_CANCELLED = 1e-3
_NO_TABLE, _NO_ERRORS = np.empty((0, 0)), np.empty(0)


def _arrays(X: Any) -> tuple[np.ndarray, ...]:
    return read_only(X.indptr), read_only(X.indices), read_only(X.data)


class Columns:
    """Distances from the rows to any centres, which it lays out column by column in eights."""

    def __init__(self, X: Any) -> None:
        self.rows, self._columns = _arrays(X), np.empty((0, 0, 8))

    def _measure(self, centers: np.ndarray, *out: np.ndarray) -> None:
        (k, d), (starts, _, values), groups = centers.shape, self.rows, -(-len(centers) // 8)
        if groups != len(self._columns):
            self._columns = aligned((groups, d, 8))
        state = self._columns, np.empty((groups, 2, 8))
        Parts(groups, 2 * k * d).run(_lay_out, read_only(np.ascontiguousarray(centers)), state)
        work = (4 * len(values) + 24 * len(starts)) * groups
        parts = Parts(len(starts) - 1, work, lambda: aligned((8 * groups,)))
        parts.run(_measure_rows, self.rows, state, out)

    def table(self, centers: np.ndarray) -> np.ndarray:
        """The (n, K) squared distances."""
        out = np.empty((len(self.rows[0]) - 1, len(centers)))
        self._measure(centers, out, np.empty(len(out), np.int32), _NO_ERRORS)
        return out

    def assign(self, X: Any, centers: np.ndarray) -> np.ndarray:
        self._measure(centers, _NO_TABLE, labels := np.empty(X.shape[0], np.int32), _NO_ERRORS)
        return labels

    def squared_errors(self, X: Any, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
        self._measure(centers, _NO_TABLE, labels.astype(np.int32), out := np.empty(len(labels)))
        return out


@kernel
def _lay_out(centers: np.ndarray, state: tuple, part: Part) -> None:
    """Fill the columns, and each |c|² with its rounding error. The last centre fills a group."""
    columns, norms = state
    for g in range(*part):
        for j in range(centers.shape[1]):
            for lane in range(8):
                k = np.uintp(lesser(8 * g + lane, len(centers) - 1))
                columns[np.uintp(g), j, lane] = centers[k, j]
        norm = error = filled(load_eight(columns, g), 0.0)
        for j in range(centers.shape[1]):
            norm, lost = two_sum(norm, load_eight(columns, (g, j)) * load_eight(columns, (g, j)))
            error = error + lost
        store(norms, (g, 0), norm)
        store(norms, (g, 1), error)


@kernel
def _measure_rows(rows: tuple, state: tuple, out: tuple, squares: np.ndarray, part: Part) -> None:
    """Find each row's label or, if there is room for errors, its error under the given label."""
    (starts, stored, values), (columns, norms), (table, labels, errors) = rows, state, out
    for i in range(*part):
        places, norm, best = range(np.uintp(starts[i]), np.uintp(starts[i + 1])), 0.0, np.inf
        for p in places:
            norm += values[p] * values[p]
        for g in range(len(columns)):
            found = load_eight(norms, (g, 0)) + norm
            for p in places:
                found = multiply_add(load_eight(columns, (g, stored[p])), -2 * values[p], found)
            if least(found) < _CANCELLED * norm:
                found = _subtracting(rows, places, state, g)
            store(squares, 8 * g, found)
            best = lesser(best, least(found))
        if len(errors):
            errors[i] = squares[labels[i]]
        labels[i] = 0
        while squares[labels[i]] > best:
            labels[i] += 1
        for k in range(table.shape[1]):
            table[i, k] = squares[k]


@inlined
def _subtracting(rows: tuple, places: range, state: tuple, g: int) -> Any:
    """To eight centres: the stored columns' squared differences, plus the rest of |c|².

    That rest is all of |c|² less the stored columns' share, and both carry their rounding errors.
    """
    (_, stored, values), (columns, norms) = rows, state
    rest, error = load_eight(norms, (g, 0)), load_eight(norms, (g, 1))
    total = filled(rest, 0.0)
    for p in places:
        center = load_eight(columns, (g, stored[p]))
        total = total + (center - values[p]) * (center - values[p])
        rest, lost = two_sum(rest, 0.0 - center * center)
        error = error + lost
    return total + greater(rest + error, 0.0)


def means(X: Any, labels: np.ndarray, k: int, weights: np.ndarray) -> np.ndarray:
    heaviest = np.zeros(k)
    np.maximum.at(heaviest, labels, weights)
    weights = weights / heaviest[labels]  # so that no cluster's sums underflow
    sums, sizes = np.zeros((k, X.shape[1])), np.bincount(labels, weights, k)
    _add_rows(_arrays(X), weights / sizes[labels], labels, sums)
    sums[sizes == 0] = np.nan
    return sums


@kernel
def _add_rows(rows: tuple, shares: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> None:
    starts, columns, values = rows
    for i in range(len(labels)):
        total = sums[labels[i]]
        for p in range(np.uintp(starts[i]), np.uintp(starts[i + 1])):
            total[np.uintp(columns[p])] += shares[i] * values[p]
