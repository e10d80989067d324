"""Values that would distort the distances: missing-value codes, long tails and extreme rows."""

import re

import numpy as np

SKEWED = 1.5
WIDE_RATIO = 100  # of the ninth decile to the first: two orders of magnitude
EXTREME = 1.5  # widths of the central range; about nine standard deviations of a bell curve
_NINES = re.compile(r"-?9{2,}(\.9+)?|-9")
_CODE = re.compile(r"-?9+[789](\.9+)?|-9")


def missing_codes(values: np.ndarray) -> list[float]:
    """Return the values that are all nines, such as −999, and far outside their column."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ends = {end: f"{distinct[end]:.10g}" for end in (0, 1, -2, -1) if len(distinct) > 2}
    # Codes come together, as 98 and 99 do, so one does not shield another.
    rest = np.delete(distinct, [end for end in ends if _CODE.fullmatch(ends[end])])
    codes = set()
    for end in (end for end in ends if _NINES.fullmatch(ends[end]) and len(rest) > 1):
        code, far = distinct[end], 1 if counts[end] > 1 else 10
        if code < 0 <= rest[0] or excess(code, rest[0], rest[-1]) > far:
            codes.add(float(code))
    return sorted(codes)


def far_values(values: np.ndarray) -> list[float]:
    """Return the repeated values that lie far from all others: perhaps codes, perhaps groups."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    for low, high in ((2, 0), (0, 2), (1, 1), (1, 0), (0, 1)):
        ends = np.r_[:low, len(distinct) - high : len(distinct)]
        rest = distinct[low : len(distinct) - high]
        if len(rest) > len(ends) and counts[ends].min() > 2:
            suspect = all(x in (-1, 0) or set(f"{x:g}") <= set("-789") for x in distinct[ends])
            if all(
                excess(distinct[ends], *rest[[0, -1]]) >= (1 if suspect and len(rest) > 3 else 3)
            ):
                return distinct[ends].tolist()
    return []


def central_range(values: np.ndarray) -> tuple[float, float]:
    """The range without a handful of values at each end: too few to be a group of their own."""
    known = values[~np.isnan(values)]
    handful = max(min(len(known) // 20, 4), len(known) // 1000)
    low, high = np.partition(known, [handful, -handful - 1])[[handful, -handful - 1]]
    return low, high


def log_floor(values: np.ndarray) -> float:
    """The least value on a log scale, to which zeros are raised.

    Beside many zeros it rests on a percentile, which no one cell moves far.
    """
    positive = values[values > 0]
    if central_range(values)[0] > 0:
        return float(positive.min())
    return float(f"{np.percentile(positive, 5) / 2:.2g}")


def wants_log(values: np.ndarray) -> bool:
    """Whether a column is very skewed or very wide, and logarithms would halve its skewness."""
    low, high = central_range(values)
    if not 0 <= low < high:
        return False
    central = values[(values >= low) & (values <= high)]
    first, ninth = np.quantile(central[central > 0], [0.1, 0.9])
    if (skew := _skewness(central)) < SKEWED and ninth < WIDE_RATIO * first:
        return False
    return abs(_skewness(np.log(central.clip(log_floor(values))))) < skew / 2


def _skewness(values: np.ndarray) -> float:
    scores = (values - values.mean()) / values.std()
    return float(np.mean(scores * scores * scores))


def excess(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """How far each value lies outside a range, in widths of that range; 0 if it is missing."""
    return np.fmax(np.fmax(low - values, values - high), 0) / ((high - low) or np.inf)
