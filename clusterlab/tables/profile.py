"""What each cluster is like, in the user's own units."""

import numpy as np
import pandas as pd

from clusterlab.tables.columns import Column

TRAITS = 3


def describe(
    columns: list[Column], labels: np.ndarray, average: str
) -> tuple[pd.DataFrame, list[str]]:
    """Return each cluster's ``average`` or commonest value by column, and what sets it apart."""
    k = labels.max() + 1
    profile: dict[str, list] = {}
    traits: list[list[tuple[float, str]]] = [[] for _ in range(k)]
    for column in columns:
        if column.levels is None:
            values = pd.Series(column.values)
            overall, spread = values.agg(average), values.std(ddof=0)
            profile[column.name] = values.groupby(labels).agg(average).tolist()
            for found, value in zip(traits, profile[column.name], strict=True):
                side = "high" if value > overall else "low"
                numbers = f"{number(value, spread)} against {number(overall, spread)} overall"
                found.append((abs(value - overall) / spread, f"{side} {column.name} ({numbers})"))
        else:
            counts = np.zeros((k, len(column.levels)))
            np.add.at(counts, (labels, column.values.astype(int)), 1)
            usual = counts.sum(axis=0) / len(labels)
            profile[column.name] = [column.levels[level] for level in counts.argmax(axis=1)]
            for found, shares in zip(traits, counts / counts.sum(axis=1)[:, None], strict=True):
                level = np.argmax(shares - usual)
                numbers = f"{shares[level]:.0%} against {usual[level]:.0%} overall"
                # A share's standard deviation is at most 1/2, which puts it on the numbers' scale.
                lead = 2 * (shares[level] - usual[level])
                found.append((lead, f"{column.name} = {column.levels[level]} ({numbers})"))
    apart = [
        "; ".join(text for lead, text in sorted(found, reverse=True)[:TRAITS] if lead >= 0.4)
        or "near the overall average in every column"
        for found in traits
    ]
    return pd.DataFrame(profile).rename_axis("cluster"), apart


def number(value: float, spread: float) -> str:
    """Write a value with enough decimals to show differences of a tenth of ``spread``."""
    decimals = max(0, 1 - int(np.floor(np.log10(spread))))
    return f"{value:z,.{decimals}f}" if decimals <= 6 and abs(value) < 1e12 else f"{value:.4g}"
