"""The rule for K, and the range of K to which it is applied."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import ward

CHANCE = 2.0  # a valley within this many standard errors of flat may be chance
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
