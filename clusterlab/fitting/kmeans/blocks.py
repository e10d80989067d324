"""A K-means fit on a Dask array: each step is a map and a reduce over its blocks."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dask
import dask.array as da
import numpy as np

from clusterlab.core import weighted
from clusterlab.core.kmeans import lloyd_steps
from clusterlab.engine.means import means
from clusterlab.fitting import tuning
from clusterlab.fitting.estimator import Restart
from clusterlab.fitting.kmeans.fast import labels_and_errors, nearest_centers
from clusterlab.fitting.kmeans.solver import in_sorted_order, rough_centers
from clusterlab.fitting.kmeans.stopping import Descent, Stopping, StopRule, run_until
from clusterlab.fitting.sampling import weighted_sample
from clusterlab.support.checks import as_points, as_weights, too_few_distinct


class Blocks:
    """Delayed (points, weights) pairs. Each is measured where it lives, and only means travel."""

    def __init__(self, blocks: list[Any], lengths: tuple[int, ...]) -> None:
        self._blocks, self._lengths = blocks, lengths

    def each(self, function: Callable[..., Any], *args: Any) -> tuple[Any, ...]:
        """``function(points, weights, *args)`` for every block, computed now."""
        task = dask.delayed(function)
        return dask.compute(*(task(block[0], block[1], *args) for block in self._blocks))

    def lazily(self, function: Callable, centers: np.ndarray, dtype: Any, *width: int) -> da.Array:
        """``function(points, centers)`` for every block, as a Dask array."""
        parts = (dask.delayed(partial(function, centers=centers))(each[0]) for each in self._blocks)
        shaped = zip(parts, self._lengths, strict=True)
        return da.concatenate([da.from_delayed(part, (n, *width), dtype) for part, n in shaped])

    def assign(self, X: da.Array, centers: np.ndarray) -> np.ndarray:
        """The labels are too many to keep, so the clusters' means stand in for them."""
        parts, sizes = map(np.concatenate, zip(*self.each(_means, centers), strict=True))
        clusters = np.where(sizes > 0, np.arange(len(sizes)) % len(centers), -1)
        return weighted.means(parts, clusters, len(centers), sizes)

    def update(self, X: da.Array, cluster_means: np.ndarray, k: int) -> np.ndarray:
        centers = cluster_means.copy()
        while (empty := np.isnan(centers[:, 0])).any():
            _, error, point = max(self.each(_errors, centers[~empty]), key=lambda found: found[1])
            if error == 0:
                raise too_few_distinct(k, np.count_nonzero(~empty))
            centers[empty.argmax()] = point
        return centers

    def cost(self, centers: np.ndarray) -> float:
        return sum(cost for cost, _, _ in self.each(_errors, centers))


def _means(X: np.ndarray, weights: np.ndarray, centers: np.ndarray) -> tuple[np.ndarray, ...]:
    labels, k = nearest_centers(X, centers), len(centers)
    return means(X, np.where(weights > 0, labels, -1), k, weights), np.bincount(labels, weights, k)


def _errors(X: np.ndarray, weights: np.ndarray, centers: np.ndarray) -> tuple[Any, ...]:
    """A block's cost, its largest squared error, and that point."""
    errors = labels_and_errors(X, centers)[1] * (weights > 0)
    return float((errors * weights).sum()), errors.max(), X[errors.argmax()].copy()


def as_blocks(X: da.Array, sample_weight: Any) -> tuple[da.Array, Blocks]:
    """X cut into blocks of whole rows, each checked with its weights when it is computed."""
    X = _with_known_size(X)
    if X.ndim != 2 or X.size == 0:
        raise ValueError(f"X must be 2-D and not empty, but has shape {X.shape}.")
    X = X.rechunk((tuple(size for size in X.chunks[0] if size), -1))
    if sample_weight is None:
        weights = da.ones(len(X), chunks=X.chunks[:1])
    elif isinstance(sample_weight, da.Array):
        weights = _with_known_size(sample_weight)
    else:
        weights = da.from_array(as_weights(sample_weight, len(X)))
    if weights.shape != (len(X),):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {len(X)} rows.")
    starts = np.cumsum([0, *X.chunks[0][:-1]]).tolist()
    pieces = X.to_delayed().ravel(), weights.rechunk(X.chunks[:1]).to_delayed(), starts
    blocks = [dask.delayed(_checked)(*piece) for piece in zip(*pieces, strict=True)]
    return X, Blocks(blocks, X.chunks[0])


def _with_known_size(array: da.Array) -> da.Array:
    return array.copy().compute_chunk_sizes() if np.isnan(array.size) else array


def _checked(block: np.ndarray, weights: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
    points = as_points(block, first_row=start)
    return points, as_weights(weights, len(points), start, whole=False)


def sample_of_blocks(
    blocks: Blocks, n: int, k: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows from all the blocks, the worst served among them, with weights for the rest."""

    def sample(centers: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        parts = blocks.each(_sample, tuning.means_sample(k) / n, centers, int(rng.integers(2**63)))
        points, weights = map(np.concatenate, zip(*parts, strict=True))
        # Only the ratios matter, and the largest must be a weight that a fit accepts.
        scale = np.clip(heaviest := weights.max(initial=0), 1e-14, 1e14) / (heaviest or 1)
        return points, as_weights(weights * scale if heaviest else 0, len(points) or 1)

    return sample(rough_centers(*sample(None), k, rng))


def _sample(
    X: np.ndarray, weights: np.ndarray, share: float, centers: np.ndarray | None, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    X, weights = X[weights > 0], weights[weights > 0]
    rough = None if centers is None or len(X) == 0 else labels_and_errors(X, centers)
    size = max(tuning.WORST_SERVED_ONE_IN, int(share * len(X)))  # So every block gives its worst.
    rows, weights = weighted_sample(np.random.default_rng(seed), weights, size, rough)
    return X[rows], weights


def descend_on_blocks(
    X: Any, blocks: Blocks, start: np.ndarray, stopping: Stopping, sort: bool
) -> Restart:
    def on_blocks(centers: np.ndarray, max_iter: int, stop: StopRule) -> Descent:
        return run_until(lloyd_steps(X, centers, blocks.assign, blocks.update), max_iter, stop)

    def descend(centers: np.ndarray) -> Descent:
        return stopping.descend(on_blocks, centers, lambda centers, _: blocks.cost(centers))

    run = descend(start)
    iterations = run.iterations
    if sort:  # On blocks, the clusters' means stand in for the labels.
        assign = partial(blocks.assign, X)
        run = in_sorted_order(run, assign, descend, lambda order, means: means[order.argsort()])
    return Restart(blocks.cost(run.centers), None, iterations, run.converged, start, run.centers)
