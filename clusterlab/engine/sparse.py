"""K-means' primitives on a CSR matrix, which is never made dense. The centres are dense."""

from typing import Any

import numpy as np

from clusterlab.engine.compiler import inlined, kernel
from clusterlab.engine.handover import Part, parallel
from clusterlab.engine.simd import least, lesser, load_eight, multiply_add, store
from clusterlab.engine.threads import Parts
from clusterlab.support.checks import read_only

# |x|² + |c|² − 2 x · c needs only the stored values, but a result below this share of its terms
# has lost digits to cancellation, and is measured again column by column.
_CANCELLED = 1e-3


def _arrays(X: Any) -> tuple[np.ndarray, ...]:
    return read_only(X.indptr), read_only(X.indices), read_only(X.data)


class Columns:
    """Centres stored column by column, of which only those that moved are copied again."""

    def __init__(self, X: Any) -> None:
        self.rows, self.centers = _arrays(X), np.empty((0, X.shape[1]))

    def _follow(self, centers: np.ndarray) -> tuple[np.ndarray, ...]:
        if centers.shape != self.centers.shape:
            width = (
                -(-len(centers) // 8) * 8
            )  # Centres go eight at a time; spare ones are far away.
            self.centers, self._columns = (
                np.zeros(centers.shape),
                np.zeros((centers.shape[1], width)),
            )
            self._norms = np.where(np.arange(width) < len(centers), 0.0, np.inf)
        state = self.centers, self._columns, self._norms
        centers = read_only(np.ascontiguousarray(centers))
        Parts(len(centers), 3 * centers.size).run(_copy_moved, centers, state)
        return state

    def _measure(self, centers: np.ndarray, out: np.ndarray, labels: np.ndarray) -> None:
        state, (starts, _, values) = self._follow(centers), self.rows
        parts = Parts(len(starts) - 1, (len(values) / 2 + 3 * len(starts)) * len(centers))
        parts.run(_measure_rows, self.rows, state, parts.scratch(self._norms.shape), out, labels)

    def table(self, centers: np.ndarray) -> np.ndarray:
        """The (n, K) squared distances."""
        out = np.empty((len(self.rows[0]) - 1, len(centers)))
        self._measure(centers, out, np.empty(len(out), np.int32))
        return out

    def assign(self, X: Any, centers: np.ndarray) -> np.ndarray:
        self._measure(centers, np.empty((0, 0)), labels := np.empty(X.shape[0], np.int32))
        return labels


@parallel
def _copy_moved(new: np.ndarray, state: tuple, part: Part) -> None:
    centers, columns, norms = state
    for k in range(part.start, part.stop):
        moved = False
        for j in range(new.shape[1]):
            moved |= centers[np.uintp(k), j] != new[np.uintp(k), j]
        if moved:
            for j in range(new.shape[1]):
                if centers[k, j] != new[k, j]:  # Most stay zero, and these writes are scattered.
                    centers[k, j] = columns[j, k] = new[k, j]
            norms[k] = _squared_length(centers[k])


@inlined
def _squared_length(values: np.ndarray) -> float:
    total = 0.0
    for value in values:
        total += value * value
    return total


@inlined
def _subtracting(rows: tuple, i: int, center: np.ndarray) -> float:
    starts, columns, values = rows
    total, p = 0.0, np.intp(starts[i])
    for j in range(len(center)):
        stored = p < starts[i + 1] and columns[p] == j
        total += ((values[p] if stored else 0.0) - center[j]) ** 2
        p += stored
    return total


@parallel
def _measure_rows(
    rows: tuple, state: tuple, scratch: np.ndarray, out: np.ndarray, labels: np.ndarray, part: Part
) -> None:
    squares = scratch[part.thread]
    (starts, stored, values), (centers, columns, norms) = rows, state
    for i in range(part.start, part.stop):
        begin, end = np.uintp(starts[i]), np.uintp(starts[i + 1])
        norm, best = _squared_length(values[begin:end]), np.inf
        for first in range(0, len(norms), 8):
            found = load_eight(norms, first) + norm
            for p in range(begin, end):
                found = multiply_add(load_eight(columns, (stored[p], first)), -2 * values[p], found)
            store(squares, first, found)
            best = lesser(best, least(found))
        if best < _CANCELLED * norm:
            best = np.inf
            for k in range(len(centers)):
                if squares[k] < _CANCELLED * norm:
                    squares[k] = _subtracting(rows, i, centers[k])
                best = lesser(best, squares[k])
        label = 0
        while squares[label] > best:
            label += 1
        labels[i] = label
        for k in range(out.shape[1]):
            out[i, k] = squares[k]


def squared_errors(X: Any, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    out, norms = np.empty(X.shape[0]), np.einsum("ij,ij->i", centers, centers)
    _fill_errors(_arrays(X), read_only(centers), norms, labels, out)
    return out


@kernel
def _fill_errors(
    rows: tuple, centers: np.ndarray, norms: np.ndarray, labels: np.ndarray, out: np.ndarray
) -> None:
    starts, columns, values = rows
    for i in range(len(out)):
        center, total = centers[labels[i]], norms[labels[i]]
        for p in range(starts[i], starts[i + 1]):
            total += values[p] * (values[p] - 2 * center[columns[p]])
        out[i] = total if total >= _CANCELLED * norms[labels[i]] else _subtracting(rows, i, center)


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
