"""The flat picture of a data set: its projection, its limits and its nearest-centre regions."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from contourpy import contour_generator
from sklearn.decomposition import PCA

from clusterlab.distances import distance_table

WIDTH = 1000  # The browser gets whole-number coordinates in a picture this wide.
MOST_POINTS = 2000
# SciPy's other metrics may depend on the data, or be undefined between its rows.
PLAIN_METRICS = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "minkowski", "cosine")

Region = list[np.ndarray]  # Closed outlines, each of shape (m, 2).


class Plane:
    """Where the points of `X`, and any centres, go in a picture with equal axes."""

    def __init__(self, X: np.ndarray, *also_show: np.ndarray, margin: float = 0.08) -> None:
        self.d = X.shape[1]
        self._pca = None
        if self.d > 2:
            # Centring first keeps far-off data exact. Equal rows have no axes, so any will do.
            self._mean = X.mean(axis=0)
            spread = X - self._mean if np.ptp(X, axis=0).any() else np.eye(self.d)
            self._pca = PCA(2, random_state=0).fit(spread)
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

    def holding(self, X: np.ndarray) -> "Plane":
        """The same view of other points."""
        other = copy(self)
        other.rows, other.points = np.arange(len(X)), self.project(X)
        return other

    def project(self, rows: np.ndarray) -> np.ndarray:
        """Rows of any length as (x, y)."""
        if self._pca is not None:
            return (rows - self._mean) @ self._pca.components_.T
        return np.pad(rows.astype(float), [(0, 0), (0, 2 - self.d)])

    def pixels(self, xy: np.ndarray) -> np.ndarray:
        """(x, y) in the browser's picture, where y points down."""
        exact = (xy - [self.low[0], self.high[1]]) / [self.unit, -self.unit]
        # Symmetric data lands exactly on halves, which last-bit noise would round either way.
        return np.floor(exact + 0.500001).astype(int)

    def position(self, pixels: Sequence[float]) -> np.ndarray:
        """The inverse of :meth:`pixels`."""
        return np.multiply(pixels, [self.unit, -self.unit]) + np.array([self.low[0], self.high[1]])

    def axis_names(self) -> list[str]:
        if self._pca is None:
            return ["", ""]
        shares = self._pca.explained_variance_ratio_
        return [f"PCA {i + 1} ({share:.0%} of the variance)" for i, share in enumerate(shares)]

    def note(self, n: int) -> str:
        """What the picture leaves out."""
        notes = []
        if self._pca is not None:
            share = self._pca.explained_variance_ratio_.sum()
            notes.append(f"PCA view of {self.d} dimensions, with {share:.0%} of the variance.")
        if len(self.rows) < n:
            notes.append(f"{len(self.rows):,} of {n:,} points are drawn; all are clustered.")
        return " ".join(notes)

    def has_regions(self, metric: str) -> bool:
        """A projection has none: the nearest centre there need not be the nearest in the data."""
        return self.d <= 2 and metric in PLAIN_METRICS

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
