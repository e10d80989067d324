"""``core.kmedoids.pam``, with S for 32 candidates in one pass over the points."""

from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np

from clusterlab.core.weighted import ROUNDING
from clusterlab.engine import simd
from clusterlab.engine.compiler import aligned, inlined, kernel
from clusterlab.engine.formulas import distance, fill_tile, point_to_tile
from clusterlab.engine.matrix import Matrix, Storage
from clusterlab.engine.simd import LANES, greater, lesser, load, store
from clusterlab.engine.threads import Part, Parts, thread_count
from clusterlab.engine.tuning import LONGEST_CALL, LULL
from clusterlab.support.progress import heartbeat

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
    """One run. It takes any medoids, and is fastest when few have changed."""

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

    def copy(self) -> Self:
        twin = copy(self)
        twin.nearest = Nearest(*[array.copy() for array in self.nearest])
        return twin

    def follow(self, medoids: np.ndarray) -> None:
        """Bring ``nearest`` and ``cost`` up to date."""
        storage, nearest = self.D.storage, self.nearest
        if len(changed := (medoids != nearest.medoids).nonzero()[0]):
            nearest.medoids[:] = medoids
            work = self.D.tile_work * min(len(medoids), 3 * len(changed)) / 4
            Parts(len(self.D), work).run(_reassign, storage, nearest, changed)
            self.cost = _regroup(storage.weights, nearest)

    def descend(
        self, medoids: np.ndarray, tiles: np.ndarray, max_passes: int, known_cost: float = -1.0
    ) -> Self:
        """Go round these tiles of candidates, making each one's best swap, until none has S < 0.

        It ends early at the ``known_cost`` of an optimum that was met before.
        """
        self.follow(medoids)
        storage, nearest, work = self.D.storage, self.nearest, self.D.tile_work
        position, last_swap, limit = 0, 0, max_passes * len(tiles)
        # While swaps come often, one thread makes them. After a lull, all look for the next one.
        lull = min(len(tiles), 1 + LULL // work)
        while position < (end := min(last_swap + len(tiles), limit)) and self.cost != known_cost:
            if (quiet := position - last_swap) >= lull:
                stop = min(end, position + max(quiet // 3, thread_count(), lull))
                ahead = np.arange(position, stop) % len(tiles)
                helps = np.zeros(len(ahead), bool)
                parts = Parts(len(ahead), len(ahead) * work, self._scratch)
                parts.run(_find_swap, (storage, nearest, tiles[ahead]), helps)
                position = position + int(helps.argmax()) if helps.any() else stop
                if position == stop:
                    continue
            stop = min(limit, position + 1 + LONGEST_CALL // work)
            turn = position, last_swap, stop, lull, self.cost, known_cost
            scratch = *self._scratch(), np.empty(1, np.intp)
            position, last_swap, self.cost = _make_swaps(storage, nearest, tiles, turn, scratch)
            heartbeat()
        self.converged = position == last_swap + len(tiles)
        self.passes = max(self.passes, -(-position // len(tiles)))
        return self

    def _scratch(self) -> tuple[np.ndarray, np.ndarray]:
        """Room for 32 candidates: for their coordinates, if those are needed, and their prices."""
        d = self.D.storage.data.shape[1] if self.D.metric else 0
        return aligned((d, LANES)), aligned((len(self.nearest.medoids), LANES))


@inlined
def _between(data: np.ndarray, storage: Storage, point: int, medoid: int) -> float:
    if data.ndim == 1:
        return np.float64(data[np.uintp(point * storage.stride + storage.columns[medoid])])
    return distance(storage.code, data, point, data, medoid)


@inlined
def _to_tile(data: np.ndarray, storage: Storage, point: int, column: int, tile: np.ndarray) -> Any:
    if data.ndim == 1:
        return simd.doubles(load(data, point * storage.stride + column))
    return point_to_tile(storage.code, data, point, tile)


@inlined
def _open_tile(data: np.ndarray, storage: Storage, candidates: np.ndarray, tile: np.ndarray) -> int:
    if data.ndim == 1:
        return storage.columns[candidates[0]]
    fill_tile(tile, data, candidates)
    return 0


@kernel
def _reassign(storage: Storage, nearest: Nearest, changed: np.ndarray, part: Part) -> None:
    """Find each point's two nearest medoids, after those numbered ``changed`` were replaced."""
    medoids, labels, runners_up, first, second, _, _, _, _ = nearest
    for i in range(np.uintp(part[0]), np.uintp(part[1])):
        label, runner_up, best, next_best = labels[i], runners_up[i], first[i], second[i]
        afresh = False
        for k in changed:
            afresh |= (k == label) | (k == runner_up)
        if afresh:
            best = next_best = np.inf
        for place in range(len(medoids) if afresh else len(changed)):
            k = place if afresh else changed[place]
            new = _between(storage.data, storage, np.intp(i), medoids[np.uintp(k)])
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


@kernel
def _make_swaps(
    storage: Storage, nearest: Nearest, tiles: np.ndarray, turn: tuple, scratch: tuple
) -> tuple[int, int, float]:
    """Go on from a position until a lull. Returns the position, that of the last swap, and cost."""
    (position, last_swap, stop, lull, cost, known_cost), (tile, prices, changed) = turn, scratch
    while position < stop and cost != known_cost:
        candidates, position = tiles[position % len(tiles)], position + 1
        if _price_tile(storage, nearest, candidates, tile, prices):
            best = 0.0
            for k in range(len(prices)):  # Near ties go to the first, whatever the rounding.
                if simd.bits_below(load(prices, k), best * (1 + 1e-9)):
                    best, changed[0] = simd.least(load(prices, k)), k
            lane = simd.lowest_bit(simd.bits_below(load(prices, changed[0]), best * (1 - 1e-9)))
            nearest.medoids[changed[0]], last_swap = candidates[lane], position
            _reassign(storage, nearest, changed, (np.intp(0), len(nearest.labels)))
            cost = _regroup(storage.weights, nearest)
        elif position >= last_swap + lull:
            break
    return position, last_swap, cost


@kernel
def _find_swap(state: tuple, helps: np.ndarray, scratch: tuple, part: Part) -> None:
    """Mark the first tile of this part that has an S < 0."""
    storage, nearest, tiles = state
    for t in range(*part):
        if _price_tile(storage, nearest, tiles[t], *scratch):
            helps[t] = True
            return


@inlined
def _price_tile(
    storage: Storage, nearest: Nearest, candidates: np.ndarray, tile: np.ndarray, prices: np.ndarray
) -> int:
    """Set ``prices[k]`` to each candidate's S against medoid k. Returns whether any is below 0."""
    column, gain, helps = _open_tile(storage.data, storage, candidates, tile), simd.doubles(0.0), 0
    for k in range(len(prices)):
        gain, loss = _price_cluster(storage, nearest, k, column, tile, gain)
        store(prices, k, loss)
    for k in range(len(prices)):
        S = load(prices, k) - gain
        store(prices, k, simd.if_below(simd.magnitude(S), gain * ROUNDING, 0.0, S))
        helps |= simd.bits_below(load(prices, k), 0.0)
    return helps


@inlined
def _price_cluster(
    storage: Storage, nearest: Nearest, k: int, column: int, tile: np.ndarray, gain: Any
) -> tuple[Any, Any]:
    """Add what cluster k's points gain from each candidate, and find their loss if k leaves."""
    data, members = storage.data, nearest.members
    # By the triangle inequality, a candidate at least first + second from the medoid cannot beat
    # a point's second choice.
    apart = loss = simd.doubles(0.0)
    if storage.obeys_triangle:
        apart = _to_tile(data, storage, nearest.medoids[k], column, tile) * _SHORTER
        if not simd.bits_below(apart, nearest.reach[k]):
            return gain, simd.doubles(nearest.removal[k])
    closest, out_of_reach = simd.least(apart), 0.0
    for member in range(np.uintp(nearest.starts[k]), np.uintp(nearest.starts[k + 1])):
        i = np.uintp(members[member])
        first, second, weight = nearest.first[i], nearest.second[i], storage.weights[i]
        if closest >= first + second:
            out_of_reach += weight * (second - first)
            continue
        _look_ahead(data, storage, members[lesser(member + 12, len(members) - 1)], column)
        new = _to_tile(data, storage, np.intp(i), column, tile)
        kept = lesser(new, first)
        gain = simd.multiply_add(first - kept, weight, gain)
        loss = simd.multiply_add(lesser(new, second) - kept, weight, loss)
    return gain, loss + out_of_reach


@inlined
def _look_ahead(data: np.ndarray, storage: Storage, point: int, column: int) -> None:
    """The processor cannot foresee which stored row comes next."""
    if data.ndim == 1:
        for offset in range(0, LANES, 8):
            simd.prefetch(data, point * storage.stride + column + offset)
