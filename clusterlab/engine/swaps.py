"""``core.kmedoids.pam``, with S for 32 candidates in one pass over the points."""

from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np

from clusterlab.core.weighted import ROUNDING
from clusterlab.engine.compiler import aligned, inlined, kernel
from clusterlab.engine.formulas import distance, fill_tile, in_tiles, point_to_tile
from clusterlab.engine.handover import Part, fetch_and_add, parallel
from clusterlab.engine.matrix import Layout, Matrix
from clusterlab.engine.simd import (
    LANES,
    bits_below,
    doubles,
    greater,
    if_below,
    least,
    lesser,
    load,
    lowest_bit,
    magnitude,
    multiply_add,
    prefetch,
    store,
)
from clusterlab.engine.threads import Parts

_LONGEST_SCAN = 10**9  # rough cycles. Python sees Ctrl-C only between scans.
_SHORTER = 1 - 1e-4  # Rounded distances obey the triangle inequality only this nearly.


class Nearest(NamedTuple):
    """Each point's two nearest medoids, and what follows for each cluster."""

    medoids: np.ndarray  # (K,) rows
    labels: np.ndarray  # (n,)
    runners_up: np.ndarray  # (n,)
    first: np.ndarray  # (n,) distance to the nearest medoid
    second: np.ndarray  # (n,) distance to the next
    members: np.ndarray  # (n,) rows, cluster after cluster
    starts: np.ndarray  # (K + 1,) where each cluster begins in `members`
    reach: np.ndarray  # (K,) no candidate this far from the medoid matters to its cluster
    removal: np.ndarray  # (K,) the cost of losing the medoid with nothing in its place


class Swaps:
    """The primitives of one run. They take any medoids, and are fastest when few have changed."""

    def __init__(self, D: Matrix, k: int) -> None:
        self.D, n = D, len(D)
        self.nearest = Nearest(
            medoids=np.full(k, -1),
            labels=np.zeros(n, np.int32),
            runners_up=np.zeros(n, np.int32),
            first=np.empty(n),
            second=np.empty(n),
            members=np.empty(n, np.int32),
            starts=np.zeros(k + 1, np.intp),
            reach=np.empty(k),
            removal=np.empty(k),
        )
        self.cost, self.passes, self.converged = np.inf, 0, False
        self._scanning, data = Parts(None, D.tile_work * len(D.tiles) / 4), D.layout.data
        self._reassigning = Parts(n, D.tile_work * min(k, 6) / 2)
        self._tile = self._scanning.scratch((data.shape[1] if data.ndim == 2 else 0, LANES))
        self._prices = self._scanning.scratch((k, LANES))

    def copy(self) -> Self:
        twin = copy(self)
        twin.nearest = Nearest(*[array.copy() for array in self.nearest])
        return twin

    def follow(self, medoids: np.ndarray) -> None:
        """Bring ``nearest`` and ``cost`` up to date."""
        layout, nearest = self.D.layout, self.nearest
        if len(changed := (medoids != nearest.medoids).nonzero()[0]):
            nearest.medoids[:] = medoids
            self._reassigning.run(_reassign, layout, nearest, changed)
            self.cost = _regroup(layout.weights, nearest)

    def swap_costs(self, D: Matrix, medoids: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """Where the matrix is stored, the candidates must be whole tiles of it."""
        self.follow(medoids)
        tiles = in_tiles(candidates)
        parts = Parts(len(tiles), len(tiles) * D.tile_work)
        table = aligned((len(tiles), len(medoids), LANES))
        scratch = parts.scratch(self._tile.shape[1:])
        parts.run(_fill_prices, D.layout, self.nearest, tiles, scratch, table)
        return table.swapaxes(0, 1).reshape(len(medoids), -1)[:, : len(candidates)]

    def descend(
        self, medoids: np.ndarray, tiles: np.ndarray, max_passes: int, known_cost: float = -1.0
    ) -> Self:
        """Go round these tiles of candidates, making each one's best swap, until none has S < 0.

        It ends early at the ``known_cost`` of an optimum that was met before.
        """
        medoids, position, last_swap = np.array(medoids), 0, 0
        self.follow(medoids)
        end = min(1, max_passes) * len(tiles)
        while position < end and self.cost != known_cost:
            position, swap = self._next_swap(tiles, position, end)
            if swap:
                cluster, candidate, _ = swap
                medoids[cluster], last_swap = candidate, position
                end = min(last_swap + len(tiles), max_passes * len(tiles))
                self.follow(medoids)
        self.converged = position == last_swap + len(tiles)
        self.passes = max(self.passes, -(-position // len(tiles)))
        return self

    def _next_swap(self, tiles: np.ndarray, start: int, stop: int) -> tuple[int, Any]:
        """Look ahead on all threads, but answer as one thread would: with the first swap."""
        stop = min(stop, start + self._scanning.threads + _LONGEST_SCAN // self.D.tile_work)
        turn, found = np.array([start, stop]), np.zeros((self._scanning.threads, 4))
        state = self.D.layout, self.nearest, tiles, self._tile, self._prices
        if not self._scanning.run(_scan, *state, turn, found):
            return stop, None
        position, cluster, row, S = min(swap for swap in found.tolist() if swap[3] < 0)
        return int(position) + 1, (int(cluster), int(row), S)


@inlined
def _between(data: np.ndarray, layout: Layout, point: int, medoid: int) -> float:
    if data.ndim == 1:
        return np.float64(data[np.uintp(point * layout.stride + layout.columns[medoid])])
    return distance(layout.code, data, point, data, medoid)


@inlined
def _to_tile(data: np.ndarray, layout: Layout, point: int, column: int, tile: np.ndarray) -> Any:
    if data.ndim == 1:
        return doubles(load(data, point * layout.stride + column))
    return point_to_tile(layout.code, data, point, tile)


@inlined
def _open_tile(data: np.ndarray, layout: Layout, candidates: np.ndarray, tile: np.ndarray) -> int:
    if data.ndim == 1:
        return layout.columns[candidates[0]]
    fill_tile(tile, data, candidates)
    return int(np.intp(0))


@parallel
def _reassign(layout: Layout, nearest: Nearest, changed: np.ndarray, part: Part) -> None:
    """Find each point's two nearest medoids, after those numbered ``changed`` were replaced."""
    medoids, labels, runners_up, first, second, _, _, _, _ = nearest
    for i in range(np.uintp(part.start), np.uintp(part.stop)):
        label, runner_up, best, next_best = labels[i], runners_up[i], first[i], second[i]
        afresh = False
        for k in changed:
            afresh |= (k == label) | (k == runner_up)
        if afresh:
            best = next_best = np.inf
        for place in range(len(medoids) if afresh else len(changed)):
            k = place if afresh else changed[place]
            new = _between(layout.data, layout, np.intp(i), medoids[np.uintp(k)])
            if new < best:
                label, runner_up, best, next_best = np.int32(k), label, new, best
            elif new < next_best:
                runner_up, next_best = np.int32(k), new
        labels[i], runners_up[i], first[i], second[i] = label, runner_up, best, next_best


@kernel
def _regroup(weights: np.ndarray, nearest: Nearest) -> float:
    """List the points cluster by cluster, and return the cost."""
    medoids, labels, _, first, second, members, starts, reach, removal = nearest
    for k in range(len(medoids)):
        starts[k + 1], reach[k], removal[k] = 0, 0.0, 0.0
    cost = 0.0
    for i in range(len(labels)):
        k = labels[i]
        starts[k + 1] += 1
        reach[k] = greater(reach[k], first[i] + second[i])
        removal[k] += weights[i] * (second[i] - first[i])
        cost += weights[i] * first[i]
    begin = 0
    for k in range(len(medoids)):
        begin, starts[k + 1] = begin + starts[k + 1], begin
    for i in range(len(labels)):
        members[starts[labels[i] + 1]] = i
        starts[labels[i] + 1] += 1
    return cost


@parallel
def _scan(
    layout: Layout,
    nearest: Nearest,
    tiles: np.ndarray,
    tile_of: np.ndarray,
    prices_of: np.ndarray,
    turn: np.ndarray,
    found: np.ndarray,
    part: Part,
) -> int:
    """Price the tiles from ``turn[0]`` to ``turn[1]``, as far as the first that has an S < 0.

    Threads take them in order. One that finds a swap writes its position, cluster, row and S to
    ``found``, and returns 1.
    """
    tile, prices = tile_of[part.thread], prices_of[part.thread][: len(nearest.medoids)]
    while True:
        position = fetch_and_add(turn, 0, 1)
        if position >= turn[1]:
            return 0
        candidates = tiles[position % len(tiles)]
        _price_tile(layout, nearest, candidates, tile, prices)
        best, cluster = 0.0, 0
        for k in range(len(prices)):  # Near ties go to the first, whatever the rounding.
            if bits_below(load(prices, k), best * (1 + 1e-9)):
                best, cluster = least(load(prices, k)), k
        if best < 0:
            fetch_and_add(turn, 0, turn[1])  # No later tile is needed.
            lane = lowest_bit(bits_below(load(prices, cluster), best * (1 - 1e-9)))
            swap = found[part.thread]
            swap[0], swap[1], swap[2], swap[3] = position, cluster, candidates[lane], best
            return 1


@parallel
def _fill_prices(
    layout: Layout,
    nearest: Nearest,
    tiles: np.ndarray,
    tile_of: np.ndarray,
    table: np.ndarray,
    part: Part,
) -> None:
    for t in range(part.start, part.stop):
        _price_tile(layout, nearest, tiles[t], tile_of[part.thread], table[t])


@inlined
def _price_tile(
    layout: Layout, nearest: Nearest, candidates: np.ndarray, tile: np.ndarray, prices: np.ndarray
) -> None:
    """Set ``prices[k]`` to each candidate's S against medoid k."""
    column, gain = _open_tile(layout.data, layout, candidates, tile), doubles(0.0)
    for k in range(len(prices)):
        gain, loss = _price_cluster(layout, nearest, k, column, tile, gain)
        store(prices, k, loss)
    for k in range(len(prices)):
        S = load(prices, k) - gain
        store(prices, k, if_below(magnitude(S), gain * ROUNDING, 0.0, S))


@inlined
def _price_cluster(
    layout: Layout, nearest: Nearest, k: int, column: int, tile: np.ndarray, gain: Any
) -> tuple[Any, Any]:
    """Add what cluster k's points gain from each candidate, and find their loss if k leaves."""
    data, members = layout.data, nearest.members
    # By the triangle inequality, a candidate at least first + second from the medoid cannot beat
    # a point's second choice.
    apart = loss = doubles(0.0)
    if layout.obeys_triangle:
        apart = _to_tile(data, layout, nearest.medoids[k], column, tile) * _SHORTER
        if not bits_below(apart, nearest.reach[k]):
            return gain, doubles(nearest.removal[k])
    closest, out_of_reach = least(apart), 0.0
    for member in range(np.uintp(nearest.starts[k]), np.uintp(nearest.starts[k + 1])):
        i = np.uintp(members[member])
        first, second, weight = nearest.first[i], nearest.second[i], layout.weights[i]
        if closest >= first + second:
            out_of_reach += weight * (second - first)
            continue
        _look_ahead(data, layout, members[min(int(np.intp(member)) + 12, len(members) - 1)], column)
        new = _to_tile(data, layout, np.intp(i), column, tile)
        kept = lesser(new, first)
        gain = multiply_add(first - kept, weight, gain)
        loss = multiply_add(lesser(new, second) - kept, weight, loss)
    return gain, loss + out_of_reach


@inlined
def _look_ahead(data: np.ndarray, layout: Layout, point: int, column: int) -> None:
    """The processor cannot foresee which stored row comes next."""
    if data.ndim == 1:
        for offset in range(0, LANES, 8):
            prefetch(data, point * layout.stride + column + offset)
