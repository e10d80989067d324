"""How the clusters relate to the unused columns, and to the categories in use."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency
from sklearn.metrics import adjusted_rand_score, v_measure_score
from sklearn.metrics.cluster import contingency_matrix

from clusterlab.choosing.choice import LEAST_SILHOUETTE
from clusterlab.scores import silhouette
from clusterlab.tables.columns import Column, as_levels, cells_of, read_column
from clusterlab.tables.kinds import SAMPLE, SPARSE, why_not_numbers
from clusterlab.tables.options import resolve
from clusterlab.tables.preparation import Preparation
from clusterlab.tables.screening import missing_codes
from clusterlab.tables.selection import numeric_kind, sample_of

MOST_LEVELS = 60
SAME = 0.8  # a V-measure at which two partitions tell one story
FEW_COLUMNS = 8


def compared_columns(data: Preparation) -> tuple[dict[str, pd.Categorical], list[Column]]:
    """The unused columns whose values repeat enough to be groups, and those of measurements."""
    table, named, groups, numbers = data.table, data.options.compare, {}, []
    for name in data.left_out if named is None else resolve(named, table.names):
        cells, marks = cells_of(table, name).iloc[data.kept], data.options.marks(name)
        if len(set(map(str, cells.iloc[:SAMPLE]))) <= MOST_LEVELS:
            found = as_levels(cells, marks)
            if 2 <= len(found.categories) <= min(MOST_LEVELS, found.notna().sum() / 4):
                groups[name] = found
        if kind := numeric_kind(name, sample_of(cells, marks)):
            column = read_column(table, name, kind, marks)[data.kept]
            why = why_not_numbers(column, cells)
            is_asked = named is not None and name not in groups and why not in ("constant", "empty")
            if (why in ("", SPARSE) or is_asked) and not column.odd.any():
                numbers.append(column.without(missing_codes(column.values)))
    return groups, numbers


def agreement(groups: dict[str, pd.Categorical], labels: np.ndarray) -> pd.DataFrame:
    """The agreement of the clusters with each category, best first."""
    rows = []
    for name, found in groups.items():
        known = found.codes >= 0
        counts = contingency_matrix(found.codes[known], labels[known])
        ari = adjusted_rand_score(found.codes[known], labels[known])
        rows.append((name, len(counts), ari, _cramers_v(counts)))
    table = pd.DataFrame(rows, columns=["column", "levels", "ari", "cramers_v"])
    return table.set_index("column").sort_values("ari", ascending=False, kind="stable")


def _cramers_v(counts: np.ndarray) -> float:
    """Cramér's V, less the part that a table of this many cells shows by chance."""
    test = chi2_contingency(counts, correction=False)
    return (max(0, test.statistic - test.dof) / counts.sum() / max(1, min(counts.shape) - 1)) ** 0.5


def repeated_categories(
    data: Preparation, rows: np.ndarray, X: np.ndarray, labels: np.ndarray
) -> str:
    """Say so if the clusters of these rows are only one category in use, or two crossed."""
    found = pd.DataFrame({c.name: c.values[rows] for c in data.columns if c.levels})
    numbers = [data.features.places[c.name].start for c in data.columns if not c.levels]
    # Among many flags some pair always follows the clusters, and so does a true cause of them.
    if not 0 < found.shape[1] <= FEW_COLUMNS or (
        numbers and silhouette(X[:, numbers], labels, "manhattan") >= LEAST_SILHOUETTE
    ):
        return ""
    scores = {}
    for names in [*combinations(found, 1), *combinations(found, 2)]:
        cells = found[list(names)].dropna()
        scores[names] = v_measure_score(cells.groupby(list(names)).ngroup(), labels[cells.index])
    names = max(scores, key=scores.__getitem__)
    verb = "repeat" if len(names) == 1 else "cross"
    text = f"the groups only {verb} the categories of {' and '.join(sorted(names))}"
    return text if scores[names] > SAME else ""
