"""The explained clustering of a table, and the work that follows it."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clusterlab.choosing import KChoice
from clusterlab.choosing.fitting import Method
from clusterlab.choosing.sweep import sample_rows, sweep
from clusterlab.scores import silhouette_parts
from clusterlab.show.document import Block, Document, Heading, Picture, closed
from clusterlab.support.checks import check_choice, check_count
from clusterlab.support.files import write_atomically
from clusterlab.tables import clustering, comparison, methods, sections
from clusterlab.tables.columns import Column, as_levels, cells_of
from clusterlab.tables.control import Control
from clusterlab.tables.files.reading import Table, read_table
from clusterlab.tables.files.saving import save_table
from clusterlab.tables.options import Options, resolve
from clusterlab.tables.preparation import Preparation
from clusterlab.tables.profile import Profile, profiles, what_sets_apart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = ("map", "profiles", "silhouettes", "k")
FIGURE_FORMATS = (".png", ".svg", ".pdf")


class Report(Document):
    """The result of :func:`cluster_table`. Print it, display it in Jupyter, or save it.

    ``labels`` has each row's cluster, on the index that pandas gives the input; the ``k`` clusters
    are numbered from 0, the largest first. ``profile`` has their means (if ``method`` is
    ``"kmedoids"``, medians and commonest categories) in the original units. ``choice`` is the
    :class:`KChoice`. ``left_out``, ``notes`` and ``cautions`` say what to check.
    """

    def __init__(self, data: Preparation, method: Method, choice: KChoice, options: Options):
        self._data, self._method, self._sweep, self._options = data, method, choice, options
        centers, labels, typical = clustering.cluster_all(data.X, method, choice.models[choice.k])
        self._centers, self._fitted, self._typical = centers, labels, data.kept[typical]
        self.k, self.method = len(centers), method.name
        self._labelled = np.r_[data.kept, data.extreme]
        extreme_labels = clustering.nearest(data.extreme_X, centers, method)[0]
        self.labels = _labels(data.table, self._labelled, np.r_[labels, extreme_labels])
        self.left_out, self.notes = dict(data.left_out), list(data.notes)

        self._sizes = np.bincount(labels)
        self._average = "mean" if method.name == "kmeans" else "median"
        self._profiles = profiles(data.columns, labels, self._average, data.logged)
        index = pd.RangeIndex(self.k, name="cluster")
        self.profile = pd.DataFrame({p.name: p.values for p in self._profiles}, index)
        rows, labels = choice.rows, labels[choice.rows]
        self._sample, self._sample_labels = clustering.filled_sample(data.X, rows), labels
        self._widths = silhouette_parts(self._sample, labels, method.metric)

        repeats = comparison.repeated_categories(data, rows, self._sample, labels)
        models = {k: TableModel(self, k, model.inertia_) for k, model in choice.models.items()}
        self.choice = replace(choice, models=models, _objection=repeats)
        self.cautions = list(data.cautions)
        if repeats:
            self.cautions.append(f"T{repeats[1:]}. Try leaving out a category, with exclude=.")

    @classmethod
    def _of(cls, table: Table, options: Options) -> "Report":
        if table.cells.empty:
            raise ValueError("The table has no rows of data.")
        data = Preparation(table, options)
        if data.features.is_gower and options.method == "kmeans":
            name = next(column.name for column in data.columns if column.levels)
            raise ValueError(f'{name!r} is a category and has no mean. Use method="kmedoids".')
        method = Method("kmeans", "euclidean", options.random_state)
        if data.features.is_gower or options.method == "kmedoids":
            method = Method("kmedoids", "manhattan", options.random_state)
        return cls(data, method, _judge(data, method, options.k), options)

    def at(self, k: int) -> "Report":
        """The whole report at another K, from the same prepared table."""
        data, choice, k = self._data, self._sweep, int(check_count(k, "k"))
        if k == choice.k:
            return self
        if k not in choice.models:
            choice = _judge(data, self._method, [*choice.models, k], choice.rows)
        return Report(data, self._method, replace(choice, k=k), self._options.changed(k=k))

    def predict(self, new: str | os.PathLike | pd.DataFrame, **reading: Any) -> pd.Series:
        """Label new rows, which have the used columns in their original units, like ``labels``.

        A row with too few values, or with one that cannot be read, gets ``<NA>``. A warning names
        unreadable and extreme rows. ``reading`` is ``sheet``, ``header``, ``sep`` and so on.
        """
        table = read_table(new, missing=self._options.marks(), **reading)
        usable, X = self._data.new_points(table)
        return _labels(table, usable, clustering.nearest(X, self._centers, self._method)[0])

    @cached_property
    def columns(self) -> pd.DataFrame:
        """Each column's ``role`` (used, compared or ignored), its ``scale``, and ``why``."""
        return sections.roles(self._data, *self._compared)

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """Their ``size``, ``silhouette``, ``stability``, ``typical_row`` and ``sets_apart``."""
        model, labels = self._sweep.models[self._sweep.k], self._sample_labels
        return pd.DataFrame({"size": self._sizes}, self.profile.index).assign(
            silhouette=pd.Series(self._widths.per_cluster, self._widths.clusters),
            stability=clustering.stabilities(self._sample, labels, model, self._method),
            typical_row=list(self._data.table.cells.index[self._typical]),
            sets_apart=what_sets_apart(self._profiles),
        )

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Each row's ``cluster``, ``distance`` to its centre, ``silhouette`` and ``flag``."""
        data, centers = self._data, self._centers
        X = np.vstack([data.X, data.extreme_X])
        labels, costs = clustering.nearest(X, centers, self._method)
        filled = np.where(np.isnan(X), centers[labels], X)
        widths = clustering.silhouettes_against(
            filled, labels, self._sample, self._sample_labels, self._method.metric
        )
        widths[self._sweep.rows] = self._widths.per_point
        flags = np.where(np.isnan(X).any(axis=1), "incomplete", "")
        flags[len(data.X) :] = "extreme"
        found = pd.DataFrame({"cluster": pd.array(labels, "Int64")}, self._labelled).assign(
            distance=np.sqrt(costs) if self.method == "kmeans" else costs,
            silhouette=widths,
            flag=flags,
        )
        return _beside_rows(data.table, found).fillna({"flag": "set aside"})

    @cached_property
    def prepared(self) -> pd.DataFrame:
        """The points that were fitted, after logarithms and scaling, indexed like ``labels``."""
        points = pd.DataFrame(self._data.X, self._data.kept, self._data.features.names)
        return _beside_rows(self._data.table, points).dropna(how="all")

    @cached_property
    def unused_profile(self) -> pd.DataFrame:
        """Like ``profile``, for the measurements that were not used."""
        return pd.DataFrame({p.name: p.values for p in self._unused_profiles}, self.profile.index)

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """Each unused category's ``levels``, ``ari`` and ``cramers_v`` against the clusters."""
        return comparison.agreement(self._compared[0], self._fitted)

    def crosstab(self, column: str) -> pd.DataFrame:
        """Count the rows of each cluster by the values of a column."""
        (name,) = resolve([column], self._data.table.names)
        cells = cells_of(self._data.table, name).iloc[self._data.kept]
        levels = as_levels(cells, self._options.marks(name))
        return pd.crosstab(levels, self._fitted, rownames=[name], colnames=["cluster"])

    @property
    def call(self) -> str:
        """The call of ``cluster_table`` that gives these clusters again, as text."""
        return self._options.call

    @property
    def methods(self) -> str:
        """A paragraph for a paper: the preparation, the algorithm, the seed and the version."""
        is_given = isinstance(self._options.k, int)
        return methods.paragraph(self._data, self._method, self.choice, is_given)

    def figure(self, name: str = "map") -> "Figure":
        """Draw the ``"map"``, ``"profiles"``, ``"silhouettes"`` or the indices against ``"k"``."""
        from clusterlab.tables import charts

        labels, names = self._sample_labels, self._data.features.names
        if check_choice(name, "The figure", FIGURES) == "k":
            return self.choice.figure()
        if name == "silhouettes":
            return closed(charts.silhouette_plot(labels, self._widths.per_point))
        if name == "map":
            return closed(charts.cluster_map(pd.DataFrame(self._sample, columns=names), labels))
        return closed(charts.profile_plot(pd.DataFrame(self._data.X, columns=names), self._fitted))

    def save(
        self, path: str | os.PathLike, *, overwrite: bool = False, figure: str = "map"
    ) -> None:
        """Write the table with a cluster column, this report, or the named ``figure``.

        End ``path`` in .csv, .tsv or .xlsx for the table, .html for the report, or .png, .svg or
        .pdf for a figure. Only the input file itself needs ``overwrite``; any other is replaced.
        A failed save leaves the file as it was.
        """
        ending = Path(path).suffix.lower()
        if ending == ".html":
            write_atomically(path, lambda draft: draft.write_text(self._page(), encoding="utf-8"))
        elif ending in FIGURE_FORMATS:
            write_atomically(path, partial(self.figure(figure).savefig, dpi=300, format=ending[1:]))
        else:
            used = list(self.profile)
            save_table(path, self._data.table, self.labels, measured=used, overwrite=overwrite)

    def __repr__(self) -> str:
        return f'{super().__repr__()}\n\nFor the map and the charts: report.save("report.html")'

    def _repr_html_(self) -> str:
        return Control(self)._repr_html_()

    @cached_property
    def _compared(self) -> tuple[dict[str, pd.Categorical], list[Column]]:
        return comparison.compared_columns(self._data)

    @cached_property
    def _unused_profiles(self) -> list[Profile]:
        return profiles(self._compared[1], self._fitted, self._average, ())

    def _blocks(self) -> list[Block]:
        data, average = self._data, f"{self._average.capitalize()}s"
        name = data.table.source.path.name if data.table.source else "Table"
        title = f"{name}: {len(data.kept):,} rows in {self.k} groups"
        title += f", {len(data.extreme):,} extreme" * bool(len(data.extreme))
        title += f", {data.n_incomplete:,} set aside" * bool(data.n_incomplete)
        used = average + " and commonest categories" * data.features.is_gower
        blocks: list[Block] = [
            Heading(title, level=1),
            *sections.short_roles(self.columns),
            self.choice.summary,
            *self.cautions,
            *self.notes,
            Heading(f"The groups, by {'K-means' if self.method == 'kmeans' else 'K-medoids'}"),
            [
                Picture(self.figure, f"A map of the {self.k} clusters."),
                Picture(partial(self.figure, "profiles"), "Each cluster's means and spreads."),
            ],
            *sections.groups(self.clusters),
            *sections.averages(used, self._profiles, self._sizes, "profile"),
        ]
        if unused := self._unused_profiles:
            title = f"{average} of columns that were not used"
            blocks += sections.averages(title, unused, self._sizes, "unused_profile")
        if len(self.comparison):
            blocks += sections.agreement(self.comparison, self.crosstab(self.comparison.index[0]))
        blocks += [Heading("Choosing K"), *self.choice.evidence()]
        return [*blocks, Heading("Methods"), self.methods]


@dataclass(frozen=True)
class TableModel:
    """A report's fit at one K. Unlike a bare estimator, it works in the table's own units."""

    _origin: Report = field(repr=False)
    n_clusters: int
    inertia_: float

    def __getattr__(self, name: str) -> Any:
        if name not in ("labels_", "cluster_centers_", "predict"):
            raise AttributeError(name)
        report = self._origin.at(self.n_clusters)
        found = {"labels_": report._sample_labels, "cluster_centers_": report.profile.to_numpy()}
        return found.get(name, report.predict)


def _judge(data: Preparation, method: Method, k: Any, rows: np.ndarray | None = None) -> KChoice:
    """Choose among the candidates ``k``, on the given rows of the table or else on a sample."""
    rows = sample_rows(len(data.X), method) if rows is None else rows
    choice = sweep(clustering.filled_sample(data.X, rows), k, method, data.features.categories)
    return replace(choice, rows=rows, n_rows=len(data.X))


def _beside_rows(table: Table, found: Any) -> Any:
    """Put what was found at some positions among all the rows, on the user's index."""
    return table.like_input(found.reindex(range(len(table.cells))))


def _labels(table: Table, positions: np.ndarray, found: np.ndarray) -> pd.Series:
    """The labels of all rows, under a name that no column has."""
    taken = {name.lower() for name in table.names}
    names = ("cluster", *(f"cluster_{place}" for place in range(2, len(taken) + 3)))
    name = next(name for name in names if name not in taken)
    return _beside_rows(table, pd.Series(found, positions, "Int64", name))
