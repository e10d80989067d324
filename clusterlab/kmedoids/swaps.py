"""The swap step: price S for every medoid against 32 candidates in one pass over the points.

A point needs only its distance to the candidate and to its two nearest medoids (Schubert and
Rousseeuw, 2021). If the candidate is nearest, the point gains whichever medoid leaves. Otherwise it
loses only when its own medoid leaves. No n × n matrix is needed.
"""

from typing import NamedTuple

import numpy as np

from clusterlab.machine.compiled import inlined, kernel
from clusterlab.machine.lanes import (
    WIDTH,
    bits_below,
    greater,
    if_below,
    lesser,
    load,
    load_span,
    magnitude,
    repeated,
    store,
)
from clusterlab.metrics import EUCLIDEAN, MATRIX, distance, fill_tile, tile_distances

# An S this small beside its own terms is rounding, not a gain.
_ROUNDING = 1e-11


class Space(NamedTuple):
    """Points, or under the code MATRIX their distances as ``data[point, medoid]``."""

    code: int
    data: np.ndarray
    weights: np.ndarray
    candidates: np.ndarray  # The rows that may become medoids; under MATRIX all, in order.


class State(NamedTuple):
    medoids: np.ndarray  # (K,) rows
    labels: np.ndarray  # (n,) the nearest medoid's position in `medoids`
    runners_up: np.ndarray  # (n,) the next one's
    first: np.ndarray  # (n,) distance to the nearest medoid
    second: np.ndarray  # (n,) distance to the next
    members: np.ndarray  # (n,) rows, cluster after cluster
    starts: np.ndarray  # (K + 1,) where each cluster begins in `members`
    reach: np.ndarray  # (K,) no candidate this far from the medoid matters to its cluster
    removal: np.ndarray  # (K,) the cost of losing the medoid with nothing in its place


@inlined
def _between(space: Space, point: int, medoid: int) -> float:
    if space.code == MATRIX:
        return np.float64(space.data[point, medoid])
    return distance(space.code, space.data, point, space.data, medoid)


@kernel
def assign_rows(space: Space, state: State, changed: int, start: int, stop: int) -> None:
    """Find each point's two nearest medoids, after number ``changed`` was replaced (-1: all)."""
    medoids, labels, runners_up, first, second, _, _, _, _ = state
    for i in range(start, stop):
        label, runner_up, best, next_best = labels[i], runners_up[i], first[i], second[i]
        begin, end = changed, changed + 1
        if changed < 0 or label == changed or runner_up == changed:
            begin, end, best, next_best = 0, len(medoids), np.inf, np.inf
        for k in range(begin, end):
            gap = _between(space, i, medoids[k])
            if gap < best or (gap == best and k < label):
                label, runner_up, best, next_best = np.int32(k), label, gap, best
            elif gap < next_best:
                runner_up, next_best = np.int32(k), gap
        labels[i], runners_up[i], first[i], second[i] = label, runner_up, best, next_best


@kernel
def regroup(space: Space, state: State) -> float:
    """List the points cluster by cluster, and return the cost."""
    medoids, labels, _, first, second, members, starts, reach, removal = state
    for k in range(len(medoids)):
        starts[k + 1], reach[k], removal[k] = 0, 0.0, 0.0
    cost = 0.0
    for i in range(len(labels)):
        k = labels[i]
        starts[k + 1] += 1
        reach[k] = greater(reach[k], first[i] + second[i])
        removal[k] += space.weights[i] * (second[i] - first[i])
        cost += space.weights[i] * first[i]
    begin = 0
    for k in range(len(medoids)):
        begin, starts[k + 1] = begin + starts[k + 1], begin
    for i in range(len(labels)):
        members[starts[labels[i] + 1]] = i
        starts[labels[i] + 1] += 1
    return cost


@kernel
def scan(
    space: Space,
    state: State,
    order: np.ndarray,
    start: int,
    stop: int,
    tile: np.ndarray,
    prices: np.ndarray,
) -> tuple[int, int, int]:
    """Price the tiles of candidates ``order[start:stop]``, as far as the first that has an S < 0.

    Returns that position (or ``stop``), and the best swap there as (medoid's position, lane).
    ``prices[k, lane]`` is left holding every S of the last tile priced.
    """
    code, data, weights, candidates = space
    medoids, _, _, first, second, members, starts, reach, removal = state
    for position in range(start, stop):
        offset = order[position % len(order)] * WIDTH
        if code != MATRIX:
            fill_tile(tile, data, candidates, offset, len(candidates))
        gain = repeated(0.0)
        for k in range(len(medoids)):
            # By the triangle inequality, a candidate at least first + second from the medoid
            # cannot beat a point's second choice. Skipping it leaves every sum as it would be.
            apart = repeated(0.0)
            if code <= EUCLIDEAN:
                apart = tile_distances(code, data, medoids[k], tile) * (1 - 1e-9)
                if not bits_below(apart, reach[k]):
                    store(prices, k, repeated(removal[k]))
                    continue
            loss, unserved = repeated(0.0), 0.0
            for member in range(starts[k], starts[k + 1]):
                i = members[member]
                near, far, weight = first[i], second[i], weights[i]
                gap = apart
                if code == MATRIX:
                    gap = load_span(data, i, offset)
                else:
                    matters = bits_below(apart, near + far)
                    if matters:
                        gap = tile_distances(code, data, i, tile)
                        matters = bits_below(gap, far)
                    if not matters:
                        unserved += weight * (far - near)
                        continue
                gain = gain + greater(near - gap, 0.0) * weight
                loss = loss + greater(lesser(gap, far) - near, 0.0) * weight
            store(prices, k, loss + unserved)
        improving = 0
        for k in range(len(medoids)):
            price = load(prices, k) - gain
            price = if_below(magnitude(price), gain * _ROUNDING, 0.0, price)
            store(prices, k, price)
            improving |= bits_below(price, 0.0)
        if improving:
            best, slot, winner = 0.0, 0, 0
            for lane in range(WIDTH):
                for k in range(len(medoids) if improving >> lane & 1 else 0):
                    if prices[k, lane] < best:  # Near ties go to the first, whatever the rounding.
                        best, slot, winner = prices[k, lane] * (1 + 1e-9), k, lane
            return position, slot, winner
    return stop, 0, 0
