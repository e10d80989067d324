"""The flat picture of a data set: its projection, its limits and its nearest-centre regions."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
from contourpy import contour_generator

from clusterlab.distances import distance_table
from clusterlab.support.checks import as_points

WIDTH = 1000  # The browser gets whole-number coordinates in a picture this wide.
MOST_POINTS = 2000
# SciPy's other metrics may depend on the data, or be undefined between its rows.
PLAIN_METRICS = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "minkowski", "cosine")

Region = list[np.ndarray]  # Closed outlines, each of shape (m, 2).


class Plane:
    """Where the points of `X`, and any centres, go in a picture with equal axes."""

    def __init__(self, X: np.ndarray, *also_show: np.ndarray, margin: float = 0.08) -> None:
        self.d = X.shape[1]
        if self.d > 2:
            self._mean = X.mean(axis=0, dtype=float)
            self._axes, self.shares = _principal_axes(X - self._mean)
        everything = self.project(X)
        # Outliers are what a reader looks for, so thinning keeps the outermost rows.
        priority = np.random.default_rng(0).random(len(X))
        priority[[*everything.argmin(axis=0), *everything.argmax(axis=0)]] = -1
        self.rows = np.sort(np.argsort(priority)[:MOST_POINTS])
        self.points = everything[self.rows]
        seen = np.vstack([everything, *map(self.project, also_show)])
        self.height = 720 if self.d > 1 else 300
        shape = np.array([WIDTH, self.height])
        self.unit = float((np.ptp(seen, axis=0) / shape).max() * (1 + 2 * margin)) or 1 / WIDTH
        middle = (seen.min(axis=0) + seen.max(axis=0)) / 2
        self.low, self.high = middle - shape * self.unit / 2, middle + shape * self.unit / 2
        if self.d == 1:
            self._stack_points()

    def _stack_points(self) -> None:
        """Pile up points that would hide each other on the line."""
        bins = self.pixels(self.points)[:, 0] // 16
        level = np.tril(bins[:, None] == bins, -1).sum(axis=1)
        self.points[:, 1] = (40 + level * min(24, 150 / max(1, level.max()))) * self.unit
        self.low[1], self.high[1] = -80 * self.unit, 220 * self.unit

    @property
    def window(self) -> list[list[float]]:
        """The lower left and upper right corners. :func:`plane_of` makes the view again."""
        return [self.low.tolist(), self.high.tolist()]

    def holding(self, X: np.ndarray) -> "Plane":
        """The same view of other points."""
        other = copy(self)
        other.rows, other.points = np.arange(len(X)), self.project(X)
        return other

    def project(self, rows: np.ndarray) -> np.ndarray:
        """Rows of any length as (x, y)."""
        if self.d > 2:
            return (rows - self._mean) @ self._axes.T
        return np.pad(rows.astype(float), [(0, 0), (0, 2 - self.d)])

    def pixels(self, xy: np.ndarray) -> np.ndarray:
        """(x, y) in the browser's picture, where y points down."""
        exact = (xy - [self.low[0], self.high[1]]) / [self.unit, -self.unit]
        # Symmetric data lands exactly on halves, which last-bit noise would round either way.
        return np.floor(exact + 0.500001).astype(int)

    def position(self, pixels: Any) -> np.ndarray:
        """The inverse of :meth:`pixels`."""
        return np.multiply(pixels, [self.unit, -self.unit]) + np.array([self.low[0], self.high[1]])

    def drawn(self, names: Sequence[str] | None) -> list[str]:
        """The names of the points that are in the picture."""
        return [names[row] for row in self.rows] if names else []

    def note(self, n: int) -> str:
        """What the picture leaves out."""
        notes = []
        if self.d > 2:
            share = self.shares.sum()
            notes.append(f"PCA view of {self.d} dimensions, with {share:.0%} of the variance.")
        if len(self.rows) < n:
            notes.append(f"{len(self.rows):,} of {n:,} points are drawn; all are clustered.")
        return " ".join(notes)

    def has_regions(self, metric: str) -> bool:
        """A projection has none: the nearest centre there need not be the nearest in the data."""
        return self.d <= 2 and metric in PLAIN_METRICS

    def has_stairs(self, metric: str, p: float | None) -> bool:
        """Whether a route to a centre runs along the axes."""
        return self.d == 2 and (metric == "manhattan" or p == 1)

    def regions(self, centers: np.ndarray, metric: str, p: float | None) -> list[Region]:
        """For each centre, where it is nearer than all before it.

        Painted in order, these leave the nearest-centre regions, with no gap between them.
        """
        x = self.low[0] + self.unit * _grid_lines(WIDTH)
        y = self.low[1] + self.unit * _grid_lines(self.height)
        if metric == "manhattan":  # Its borders bend level with the centres.
            x, y = map(np.union1d, (x, y), self.project(centers).T)
        grid = np.column_stack([np.tile(x, len(y)), np.repeat(y, len(x))])[:, : self.d]
        # Differences of squares are linear, so their contours are exactly straight.
        table = distance_table(
            grid, centers, "sqeuclidean" if metric == "euclidean" else metric, p=p
        )
        table = table.T.reshape(len(centers), len(y), len(x))
        tie = 1e-11 * table.max()  # Ties go to the earlier centre, as in the algorithms.
        regions = [[np.column_stack([x[[0, -1, -1, 0]], y[[0, 0, -1, -1]]])]]
        nearest = table[0]
        for distances in table[1:]:
            lead = contour_generator(x, y, nearest - distances, fill_type="OuterOffset")
            pieces = zip(*lead.filled(tie, np.inf), strict=True)
            outlines = [part for xy, ends in pieces for part in np.split(xy, ends[1:-1])]
            regions.append([_corners(outline, self.unit) for outline in outlines])
            nearest = np.minimum(nearest, distances)
        return regions


def plane_of(window: Sequence[Sequence[float]], X: np.ndarray) -> Plane:
    """The points of two columns, seen through another plane's window."""
    return Plane(np.array(window), margin=0).holding(X)


def flat_points(X: Any, user: str) -> np.ndarray:
    """`X`, which must be such that a plane shows all of it as it is."""
    points = as_points(X).astype(float)
    if points.shape[1] != 2 or len(points) > MOST_POINTS:
        raise ValueError(
            f"{user} needs two columns and at most {MOST_POINTS:,} rows, got shape {points.shape}."
        )
    return points


def _principal_axes(centered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two directions of greatest variance, and the share of the variance along each."""
    centered = centered / (np.abs(centered).max() or 1)  # Squares then stay in range.
    total = np.square(centered).sum()
    if not total:  # Equal rows have no axes, so any will do.
        return np.eye(2, centered.shape[1]), np.array([1.0, 0.0])
    # Subspace iteration (Halko, Martinsson and Tropp) costs O(nd). Up to 20 columns it is exact.
    basis = np.random.default_rng(0).normal(size=(centered.shape[1], 20))
    for _ in range(8):
        basis = np.linalg.qr(centered.T @ (centered @ basis))[0]
    _, lengths, directions = np.linalg.svd(centered @ basis, full_matrices=False)
    axes = directions[:2] @ basis.T
    # An axis may point either way. Fix the way, so that the picture is the same everywhere.
    signs = np.sign(axes[[0, 1], np.abs(axes).round(9).argmax(axis=1)])
    return axes * signs[:, None], lengths[:2] ** 2 / total


def _grid_lines(length: int) -> np.ndarray:
    """Fine lines across the picture, and a far one each side to keep outlines out of sight."""
    # The odd offset keeps round numbers, such as cosine's undefined origin, off the grid.
    return np.r_[-length, np.arange(-15, length + 20, 10), 2 * length] + 0.0123


def _corners(outline: np.ndarray, unit: float) -> np.ndarray:
    """The vertices that shape a closed outline to within a pixel, by Douglas and Peucker's rule."""
    places = (outline - outline[0]) @ [1, 1j] / unit
    kept, spans = [0], [(0, len(places) - 1)]
    while spans:
        first, last = spans.pop()
        offsets, chord = places[first:last] - places[first], places[last] - places[first]
        astray = np.abs((offsets / chord).imag * chord if abs(chord) > 1e-3 else offsets)
        # Rounding makes equally distant vertices tie alike on every machine.
        farthest = first + int(astray.round(3).argmax())
        if astray[farthest - first] > 0.9:
            kept.append(farthest)
            spans += [(first, farthest), (farthest, last)]
    return outline[sorted(kept)]
