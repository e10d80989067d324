"""The table of distances from points to centres."""

from typing import Any

import numpy as np

# Stored models look for Metric in this module.
from clusterlab.measures.metrics import Metric, MetricLike, feature_metric
from clusterlab.support.checks import as_centers, as_points


def distance_table(
    X: Any, centers: Any, metric: MetricLike = "euclidean", *, p: float | None = None
) -> np.ndarray:
    """The n × K distances from each point to each centre.

    ``metric`` is ``"euclidean"``, ``"manhattan"``, ``"minkowski"`` with its power ``p``,
    ``"chebyshev"``, ``"cosine"``, ``"haversine"`` (latitude and longitude in radians),
    ``"nan_euclidean"``, another of SciPy's names, or a function of two rows.
    """
    points = as_points(X, metric=metric)
    chosen: Metric = feature_metric(metric, points, p)
    centers = as_centers(centers, points.shape[1], "centers", metric=metric)
    chosen.check(centers, "centers")
    return chosen.table(points, centers)
