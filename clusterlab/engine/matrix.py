"""The distance matrix that K-medoids works on, either stored or computed as it is read."""

from typing import Any, NamedTuple, Self

import numpy as np

from clusterlab.engine import distances
from clusterlab.engine.formulas import CODES, EUCLIDEAN, in_tiles
from clusterlab.engine.simd import LANES
from clusterlab.engine.tuning import MOST_STORED
from clusterlab.support.checks import read_only


class Storage(NamedTuple):
    """For kernels: (n, d) points, or flat distances at ``point · stride + columns[medoid]``."""

    data: np.ndarray
    weights: np.ndarray
    code: int  # the formula, for points
    stride: int
    columns: np.ndarray
    obeys_triangle: bool


class Matrix:
    """Stands in for ``D`` in ``core``, which reads only ``len(D)`` and ``D[:, columns]``."""

    def __init__(self, storage: Storage, metric: str | None = None) -> None:
        self.storage, self.metric, self.weights = storage, metric, storage.weights
        n = len(self.weights)
        self.tiles = in_tiles(np.arange(n))  # the candidates, 32 at a time
        # Rough cycles to price one tile.
        self.tile_work = n * (12 + (4 * storage.data.shape[1] if storage.data.ndim == 2 else 0))

    @classmethod
    def of_points(
        cls, metric: str, X: np.ndarray, weights: np.ndarray, store: np.dtype | None = None
    ) -> Self:
        """To store the distances, if they fit, give the type that X came in."""
        weights, code = read_only(weights), CODES[metric]
        if store is not None and len(X) ** 2 * store.itemsize <= MOST_STORED:
            tiles = distances.matrix(metric, distances.in_working_precision(X, store))
            return cls._of_tiles(tiles, weights, code <= EUCLIDEAN)
        X = read_only(X.astype(np.float64, copy=False))
        return cls(Storage(X, weights, code, 0, np.arange(0), bool(code <= EUCLIDEAN)), metric)

    @classmethod
    def of_distances(cls, D: np.ndarray, weights: np.ndarray, many_passes: bool = False) -> Self:
        """A given matrix is read in place, unless it is small and a compact copy will pay."""
        n, weights = len(D), read_only(weights)
        if n < LANES or (many_passes and D.nbytes <= MOST_STORED / 16):
            with np.errstate(over="ignore"):
                D = short if np.array_equal(short := D.astype(np.float32), D) else D
            return cls._of_tiles(D.take(in_tiles(np.arange(n)), 1).swapaxes(0, 1), weights, False)
        matrix = cls(Storage(read_only(D.reshape(-1)), weights, EUCLIDEAN, n, np.arange(n), False))
        matrix.tiles[-1] = np.arange(n - LANES, n)  # It must not run past the end of a row.
        return matrix

    @classmethod
    def _of_tiles(cls, tiles: np.ndarray, weights: np.ndarray, obeys_triangle: Any) -> Self:
        tile, lane = np.divmod(np.arange(len(weights)), LANES)
        data, columns = read_only(tiles.reshape(-1)), tile * tiles[0].size + lane
        return cls(Storage(data, weights, EUCLIDEAN, LANES, columns, bool(obeys_triangle)))

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, index: tuple[Any, Any]) -> np.ndarray:
        (points, medoids), (data, _, _, stride, columns, _) = index, self.storage
        if self.metric:
            # Callers add up columns, which NumPy does far faster when they are contiguous.
            return np.asfortranarray(distances.table(self.metric, data[points], data[medoids]))
        starts = np.arange(0, len(self) * stride, stride)[points]
        return data.take(columns[medoids, None] + starts).T.astype(np.float64, copy=False)
