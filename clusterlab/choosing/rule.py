"""The rule for K: its elbows and valleys, and the range of K to which it is applied."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import ward
from scipy.spatial.distance import cdist

CHANCE = 2.0  # a valley within this many standard errors of flat may be chance
NEIGHBOURS = 3
BIN_WIDTHS = (1 / 2, 1 / 4)  # wide bins see a shallow valley, and narrow bins a narrow one
COMMON = 0.95  # the values that fill this share of a column set its steps; the rest may be strays
FEW = 4  # the most slices that data with no clusters is cut into
LEAST_DROP = 1e-3  # a smaller fall in log cost is no gain, and must not be divided by
USUAL_K, LARGEST_K = 10, 100
WARD_ROWS = 2_000
STEP_DOWN = 1.45  # noise seldom reaches this, and then costs only time
RULE = (
    "K is the sharpest elbow in the log cost or, if that cuts through a ridge of points, the "
    "sharpest with a density valley between all neighbouring clusters. A larger K wins instead if "
    "it has such valleys and an elbow of at least 1. If the gap statistic finds no clusters at any "
    f"K, only K up to {FEW} is considered."
)


def elbow(fewer: float, cost: float, more: float) -> float:
    """How many times further the log cost fell on reaching K than it falls on going to K + 1."""
    return np.log(fewer / cost) / max(np.log(cost / more), LEAST_DROP)


def valley(X: np.ndarray, labels: np.ndarray) -> float:
    """The depth of the shallowest valley between neighbouring clusters, in standard errors.

    Along the line through two means, points are counted round each mean and halfway between
    them. The middle count is compared with the smaller of the others. At most 0 is a ridge.
    """
    groups = [X[labels == label] for label in np.unique(labels)]
    means = np.array([group.mean(axis=0) for group in groups])
    nearest = cdist(means, means).argsort(axis=1, kind="stable")[:, 1 : NEIGHBOURS + 1]
    depths = []
    for a, b in {(min(a, b), max(a, b)) for a, others in enumerate(nearest) for b in others}:
        along = np.r_[_positions(groups[a], means[b]), 1 - _positions(groups[b], means[a])]
        depths.append(max(_depth(along, width) for width in BIN_WIDTHS))
    return min(depths)


def _depth(along: np.ndarray, width: float) -> float:
    start, middle, end = (int(np.sum(abs(along - at) < width / 2)) for at in (0, 0.5, 1))
    peak = min(start, end)
    return (peak - middle) / max(peak + middle, 1) ** 0.5


def _positions(group: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Place each point on the line from the mean of its companions (0) to ``other`` (1).

    A point pulls its own mean towards itself. With many columns, that alone would dig a valley.
    """
    own = (group.sum(axis=0) - group) / (len(group) - 1) if len(group) > 1 else group
    line = other - own
    return ((group - own) * line).sum(axis=1) / (line**2).sum(axis=1).clip(np.finfo(float).tiny)


def without_steps(X: np.ndarray) -> np.ndarray:
    """Spread equal values evenly over their step, so that no valley lies between 3 and 4."""
    rng, spread = np.random.default_rng(0), X.copy()
    for column in spread.T:
        values, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        if 1 < len(values) < len(column):
            widths = _steps(values, counts) * (counts > 1)
            column += widths[places] * rng.uniform(-0.5, 0.5, len(column))
    return spread


def _steps(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The step at each of the sorted values. It varies, since they may be on a log scale."""
    falling = np.sort(counts)[::-1]
    rarest = max(1, np.searchsorted(falling.cumsum(), COMMON * counts.sum()))
    common = values[counts >= falling[rarest]]
    spaces = np.diff(common)
    # A space over twice as wide as those beside it is no step: the values really are apart.
    beside = np.pad(spaces, 1, mode="reflect")
    steps = np.minimum(spaces, 2 * np.maximum(beside[:-2], beside[2:]))
    return np.interp(values, common[:-1] + spaces / 2, steps.clip(min=np.median(steps)))


def rank(table: pd.DataFrame) -> list[int]:
    """Order the candidates: the rule's choice first, and the rest by falling elbow."""
    order = table["elbow"].sort_values(ascending=False, kind="stable").index.tolist()
    if not has_clusters(table):
        table = table.loc[: max(FEW, min(order))]
    best = int(table["elbow"].idxmax())
    separated = table["elbow"][table["valley"] >= CHANCE]
    if table["valley"][best] <= 0 and len(separated):
        best = int(separated.idxmax())
    best = max([best, *separated.index[separated >= 1]])
    return list(dict.fromkeys([best, *order]))


def has_clusters(table: pd.DataFrame) -> bool:
    return bool((table["gap"] >= table["gap_needed"]).any())


def largest_candidate(X: np.ndarray, distinct: int, rng: np.random.Generator) -> int:
    """How far to try K: to 10, or past the last elbow that Ward's method suggests.

    Ward's method gives a rough SSE at every K in one run. Without clusters, the fall in log SSE
    at K shrinks like 1/K, so K times that fall stays level. After the true K it steps down.
    """
    usual = min(USUAL_K, max(2, len(X) // 3), distinct)
    # Beyond this, clusters are too small to show valleys.
    most = min(LARGEST_K, min(len(X), WARD_ROWS) // 8, distinct // 3)
    if most < USUAL_K:
        return usual
    merges = ward(X[rng.permutation(len(X))[:WARD_ROWS]])[:, 2] ** 2
    costs = np.cumsum(merges)[::-1][: 2 * most]
    costs = costs.clip(1e-9 * costs[0])
    falls = np.r_[0, 0, -np.diff(np.log(costs))] * np.arange(len(costs) + 1)  # indexed by K
    for k in range(most, USUAL_K - 1, -1):
        span = max(3, k // 5)
        if falls[k - span + 1 : k + 1].sum() > STEP_DOWN * falls[k + 1 : k + span + 1].sum():
            return k + 2
    return usual
