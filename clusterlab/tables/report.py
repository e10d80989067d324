"""The explained clustering of a table, and the work that follows it."""

import os
from dataclasses import dataclass, replace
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
from clusterlab.show.wording import count, listing
from clusterlab.support.checks import check_choice, check_count
from clusterlab.support.files import write_atomically
from clusterlab.tables import categories, methods, sections
from clusterlab.tables.columns import as_levels, resolve
from clusterlab.tables.files.reading import Table, read_table
from clusterlab.tables.files.saving import save_table
from clusterlab.tables.partition import Partition, filled_sample, nearest
from clusterlab.tables.preparation import Preparation
from clusterlab.tables.profile import profiles, what_sets_apart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = ("map", "silhouettes", "k")
FIGURE_FORMATS = (".png", ".svg", ".pdf")


class Report(Document):
    """The result of :func:`cluster_table`. Print it, display it in Jupyter, or save it.

    Attributes
    ----------
    k
        The number of clusters. They are numbered from 0, the largest first.
    labels
        One for each row of the input; ``<NA>`` where the row was set aside. It has the
        DataFrame's index, or for a file 0, 1, 2... as ``pandas.read_csv`` gives.
    profile
        A row for each cluster and a column for each one used, in the original units: the mean
        (for K-medoids the median), or the commonest category.
    clusters
        For each cluster its ``size``, mean ``silhouette``, ``typical_row`` and what ``sets_apart``.
        A file's rows are numbered as a spreadsheet shows them, a DataFrame's by its index.
    left_out
        Why each unused column was left out.
    method
        ``"kmeans"`` or ``"kmedoids"``.
    choice
        The :class:`KChoice`, with the ranking of K and the verdict.
    notes
        What was assumed about the input, and how it was prepared.
    cautions
        What to check before trusting the groups.
    """

    def __init__(self, data: Preparation, method: Method, choice: KChoice) -> None:
        self._data, self._method, self._sweep = data, method, choice
        self._partition = Partition.of(data.X, method, choice.models[choice.k])
        labels = self._partition.labels
        self.k, self.method = len(self._partition.centers), method.name
        self.labels = _aligned(data.table, data.kept, labels)
        self.left_out, self.notes = dict(data.left_out), list(data.notes)

        self._average = "mean" if method.name == "kmeans" else "median"
        self._profiles = profiles(data.columns, labels, self._average, data.log_offsets)
        self.profile = pd.DataFrame({p.name: p.values for p in self._profiles}).rename_axis(
            "cluster"
        )
        self._sample, self._sample_labels = filled_sample(data.X, choice.rows), labels[choice.rows]
        self._widths = silhouette_parts(self._sample, self._sample_labels, method.metric)
        self.clusters = pd.DataFrame({"size": np.bincount(labels)}, self.profile.index).assign(
            silhouette=pd.Series(self._widths.per_cluster, self._widths.clusters),
            typical_row=list(data.table.cells.index[data.kept[self._partition.typical]]),
            sets_apart=what_sets_apart(self._profiles),
        )

        repeats = categories.repeated_categories(
            data, choice.rows, self._sample, self._sample_labels
        )
        models = {k: TableModel(self, k, model.inertia_) for k, model in choice.models.items()}
        self.choice = replace(choice, models=models, _objection=repeats)
        self.cautions = [*data.cautions, *self._tiny_clusters()]
        if repeats:
            self.cautions.append(f"T{repeats[1:]}. Try leaving out a category, with exclude=.")

    def at(self, k: int) -> "Report":
        """The whole report at another K, from the same prepared table."""
        if check_count(k, "k") == self._sweep.k:
            return self
        if k in self._sweep.models:
            return Report(self._data, self._method, replace(self._sweep, k=int(k)))
        choice = judge(self._data, self._method, [*self._sweep.models, k], self._sweep.rows)
        return Report(self._data, self._method, replace(choice, k=int(k)))

    def predict(self, new: str | os.PathLike | pd.DataFrame, **reading: Any) -> pd.Series:
        """Label new rows with their nearest cluster.

        Parameters
        ----------
        new
            A file or DataFrame with the used columns, by name and in the original units.
        **reading
            ``sheet``, ``header``, ``sep``, ``decimal`` or ``encoding``, for a file that needs them.

        Returns
        -------
        pandas.Series
            Like ``labels``: ``<NA>`` for a row that has too few values, or is extreme.
        """
        table = read_table(new, missing=self._data.settings.missing, **reading)
        kept, X = self._data.new_points(table)
        return _aligned(table, kept, nearest(X, self._partition.centers, self._method)[0])

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """Each unused category's ``levels``, ``ari`` and ``cramers_v`` against the clusters."""
        return categories.comparison(self._data, self._partition.labels)

    def crosstab(self, column: str) -> pd.DataFrame:
        """Count the rows of each cluster by the values of a column."""
        table, (name,) = self._data.table, resolve([column], self._data.table.names)
        cells = table.cells.iloc[self._data.kept, table.names.index(name)]
        levels = as_levels(cells, self._data.settings.missing)
        return pd.crosstab(levels, self._partition.labels, rownames=[name], colnames=["cluster"])

    @property
    def methods(self) -> str:
        """A paragraph for a paper: the preparation, the algorithm, the seed and the version."""
        return methods.paragraph(self._data, self._method, self.choice, self._widths.mean)

    def figure(self, name: str = "map") -> "Figure":
        """Draw the ``"map"``, the ``"silhouettes"`` or the indices against ``"k"``."""
        from clusterlab.tables import charts

        data, labels = self._data, self._sample_labels
        if check_choice(name, "The figure", FIGURES) == "k":
            return self.choice.figure()
        if name == "silhouettes":
            return closed(charts.silhouette_plot(labels, self._widths.per_point))
        if len(data.columns) > 2 or data.features.is_gower:
            return closed(charts.cluster_map(self._sample, labels))
        columns = [replace(c, values=c.values[self.choice.rows]) for c in data.columns]
        return closed(charts.column_map(columns, labels, data.log_offsets))

    def save(
        self, path: str | os.PathLike, *, overwrite: bool = False, figure: str = "map"
    ) -> None:
        """Write the table with a cluster column, this report, or one of its figures.

        Parameters
        ----------
        path
            Where to write. End it in .csv, .tsv or .xlsx for the table, .html for the report, or
            .png, .svg or .pdf for a figure. A failed save leaves the file as it was.
        overwrite
            Allow ``path`` to be the input file itself. Any other file is replaced without asking.
        figure
            Which figure to write, as in :meth:`figure`.
        """
        ending = Path(path).suffix.lower()
        if ending == ".html":
            write_atomically(path, lambda draft: draft.write_text(self._page(), encoding="utf-8"))
        elif ending in FIGURE_FORMATS:
            write_atomically(path, partial(self.figure(figure).savefig, dpi=300, format=ending[1:]))
        else:
            save_table(path, self._data.table, self.labels, overwrite=overwrite)

    def __repr__(self) -> str:
        return f'{super().__repr__()}\n\nFor the map and the charts: report.save("report.html")'

    def _tiny_clusters(self) -> list[str]:
        sizes = self.clusters["size"]
        tiny = self.clusters[
            sizes <= max(min(2, sizes.sum() / 10), sizes.sum() / max(200, 20 * self.k))
        ]
        return [
            f"Cluster {label} has only {count(int(size), 'row')}: check row {row} for an outlier "
            "or a typing error."
            for label, size, row in tiny[["size", "typical_row"]].head(5).itertuples()
        ]

    @property
    def _title(self) -> str:
        data = self._data
        name = data.table.source.path.name if data.table.source else "Table"
        aside = data.n_incomplete + data.n_extreme
        title = f"{name}: {len(data.kept):,} rows in {self.k} groups"
        return f"{title}, {aside:,} set aside" if aside else title

    def _blocks(self) -> list[Block]:
        data, shown = (
            self._data,
            sections.most_telling(self._profiles, self.clusters["size"].values),
        )
        names = listing(list(self.profile))
        blocks: list[Block] = [
            Heading(self._title, level=1),
            self.choice.summary,
            *self.cautions,
            Heading("What was used"),
            f"{methods.algorithm(data, self._method)}: {names}.",
            *sections.left_out(self.left_out),
            *self.notes,
            Heading("The groups"),
            [
                Picture(self.figure, f"A map of the {self.k} clusters."),
                Picture(
                    partial(self.figure, "silhouettes"),
                    f"Each row's silhouette, with a mean of {self._widths.mean:.2f}.",
                ),
            ],
            *sections.groups(self.clusters),
            *sections.averages(shown, data, self._average),
            *sections.typical_rows(shown, data, data.kept[self._partition.typical]),
        ]
        if len(self.comparison):
            blocks += sections.agreement(self.comparison, self.crosstab(self.comparison.index[0]))
        return [
            *blocks,
            Heading("Choosing K"),
            *self.choice.evidence(),
            Heading("Methods"),
            self.methods,
        ]


@dataclass(frozen=True, repr=False)
class TableModel:
    """A report's fit at one K. Unlike a bare estimator, it works in the table's own units."""

    _origin: Report
    n_clusters: int
    inertia_: float

    @cached_property
    def _report(self) -> Report:
        return self._origin.at(self.n_clusters)

    @property
    def labels_(self) -> np.ndarray:
        """The clusters of the rows on which K was judged."""
        return self._report._sample_labels

    @property
    def cluster_centers_(self) -> np.ndarray:
        return self._report.profile.to_numpy()

    def predict(self, new: Any) -> pd.Series:
        return self._report.predict(new)

    def __repr__(self) -> str:
        return f"<the fit of report.at({self.n_clusters})>"


def judge(data: Preparation, method: Method, k: Any, rows: np.ndarray | None = None) -> KChoice:
    """Choose among the candidates ``k``, on the given rows of the table or else on a sample."""
    rows = sample_rows(len(data.X), method) if rows is None else rows
    choice = sweep(filled_sample(data.X, rows), k, method, data.features.categories)
    return replace(choice, rows=rows, n_rows=len(data.X))


def _aligned(table: Table, kept: np.ndarray, found: np.ndarray) -> pd.Series:
    """Put the labels back among all rows, under a name that no column has."""
    taken = {name.lower() for name in table.names}
    names = ("cluster", *(f"cluster_{place}" for place in range(2, len(taken) + 3)))
    labels = pd.array(np.full(len(table.cells), np.nan), "Int64")
    labels[kept] = found
    index = None if table.source else table.cells.index
    return pd.Series(labels, index, name=next(name for name in names if name not in taken))
