"""K-means on a Dask array: each block is assigned where it lives, and only sums travel."""

from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import numpy as np

from clusterlab.checks import as_points, as_weights
from clusterlab.draws import weighted_sample
from clusterlab.kmeans.descent import Descent
from clusterlab.kmeans.means import Sums
from clusterlab.kmeans.nearest import nearest_centers, squared_errors
from clusterlab.machine.compiled import read_only


class Blocks:
    """A Dask array of points and their weights, cut into blocks of whole rows."""

    def __init__(self, X: da.Array, sample_weight: Any = None) -> None:
        X = X.copy().compute_chunk_sizes() if np.isnan(X.size) else X
        if X.ndim != 2 or X.size == 0:
            raise ValueError(f"X must be 2-D and not empty, but has shape {X.shape}.")
        self.X = X = X.rechunk((tuple(size for size in X.chunks[0] if size), -1))
        if not isinstance(sample_weight, da.Array) and sample_weight is not None:
            sample_weight = da.from_array(as_weights(sample_weight, len(X)))
        weights = da.ones(len(X), chunks=X.chunks[:1]) if sample_weight is None else sample_weight
        if weights.shape != (len(X),):
            raise ValueError(f"sample_weight has shape {weights.shape}, but X has {len(X)} rows.")
        starts = np.cumsum([0, *X.chunks[0][:-1]]).tolist()
        pieces = X.to_delayed().ravel(), weights.rechunk(X.chunks[:1]).to_delayed(), starts
        self._blocks = [dask.delayed(_checked)(*piece) for piece in zip(*pieces, strict=True)]

    def each(self, function: Callable[..., Any], *args: Any) -> tuple[Any, ...]:
        """``function(points, weights, *args)`` for every block, computed now."""
        task = dask.delayed(function)
        return dask.compute(*(task(block[0], block[1], *args) for block in self._blocks))

    def lazily(self, function: Callable[[np.ndarray], Any], dtype: Any, *width: int) -> da.Array:
        """``function(points)`` for every block, as a Dask array."""
        parts = (dask.delayed(function)(block[0]) for block in self._blocks)
        shaped = zip(parts, self.X.chunks[0], strict=True)
        return da.concatenate([da.from_delayed(part, (n, *width), dtype) for part, n in shaped])

    def sample(self, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """About ``size`` rows from all the blocks, with weights that stand for the rest."""
        points, weights = zip(*self.each(_sample, size / len(self.X), seed), strict=True)
        return np.concatenate(points), np.concatenate(weights)

    def cost(self, centers: np.ndarray) -> float:
        return sum(cost for cost, _, _ in self.each(_measure, centers))


class BlockLloyd(Descent):
    """The usual loop, with the assignment step as a map and a reduce."""

    def __init__(self, blocks: Blocks, centers: np.ndarray) -> None:
        self.blocks, self.centers = blocks, read_only(centers)

    def relabel(self) -> tuple[bool, bool]:
        self.sums = Sums(np.concatenate(self.blocks.each(_sums, self.centers)), span=0)
        empty = self.sums.total()
        # Labels are not kept. They have settled when the means no longer move.
        return not np.array_equal(self.sums.means, self.centers), empty

    def farthest_point(self) -> tuple[np.ndarray, float]:
        _, point, gap = max(self.blocks.each(_measure, self.centers), key=lambda found: found[2])
        return point, gap


def _checked(block: np.ndarray, weights: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
    points = as_points(block, first_row=start)
    return points, as_weights(weights, len(points), start) if weights.any() else weights * 0.0


def _sample(X: np.ndarray, weights: np.ndarray, share: float, seed: int) -> tuple[np.ndarray, ...]:
    X, weights = X[weights > 0], weights[weights > 0]
    rows, weights = weighted_sample(np.random.default_rng(seed), weights, 1 + int(share * len(X)))
    return X[rows], weights


def _sums(X: np.ndarray, weights: np.ndarray, centers: np.ndarray) -> np.ndarray:
    labels = nearest_centers(X, centers)
    labels[weights == 0] = -1
    return Sums.of(X, weights, labels, len(centers)).slabs


def _measure(
    X: np.ndarray, weights: np.ndarray, centers: np.ndarray
) -> tuple[float, np.ndarray, float]:
    errors = squared_errors(X, centers) * (weights > 0)
    return float((errors * weights).sum()), X[errors.argmax()].copy(), errors.max()
