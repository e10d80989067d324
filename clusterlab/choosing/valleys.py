"""Whether the points thin out between clusters."""

import numpy as np
from scipy.spatial.distance import cdist

NEIGHBOURS = 3
BIN_WIDTHS = (1 / 2, 1 / 4)  # wide bins see a shallow valley, and narrow bins a narrow one
COMMON = 0.95  # the values that fill this share of a column set its steps; the rest may be strays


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
