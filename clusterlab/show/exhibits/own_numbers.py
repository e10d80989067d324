"""Two columns of a pasted table or a CSV file, as points. This runs where pandas does not."""

import csv
import re
from io import StringIO
from statistics import mode

import numpy as np

from clusterlab.show.exhibit import Json
from clusterlab.show.plane import MOST_POINTS
from clusterlab.show.wording import count

# The comma is last, since it may be the decimal mark between any of the others.
DELIMITERS = "\t;| ,"


def _number(cell: str, point: str, thousands: str) -> float:
    whole = rf"\d+|[1-9]\d?\d?([{thousands}\s']\d\d\d)+"
    found = re.fullmatch(
        rf"([-+]?)[$£€]?((?:{whole}|(?=[{point}]))([{point}]\d+)?(e[-+]?\d\d?)?)\s?[%€]?",
        cell.strip().lower().replace("−", "-"),
    )
    digits = re.sub(rf"[{thousands}\s']", "", found[1] + found[2]) if found else "nan"
    return float(digits.replace(point, "."))


def _numbers(rows: list[list[str]], delimiter: str) -> np.ndarray:
    """Each cell's number or NaN, by the decimal mark that reads more of the cells."""
    by_point, by_comma = (
        np.array([[_number(cell, *marks) for cell in row] for row in rows])
        for marks in (".,", ",.")
    )
    lead = np.isfinite(by_point).sum() - np.isfinite(by_comma).sum()
    for row, column in np.argwhere(np.abs(by_point - by_comma) > 0) if lead == 0 else []:
        if "," in (cell := rows[row][column]) or delimiter == ";":
            raise ValueError(
                f"{cell!r} may have a decimal mark or a thousands separator. Remove the "
                "separators, or write the decimals with another number of digits."
            )
    return by_comma if lead < 0 else by_point


def _table(text: str) -> tuple[list[str], np.ndarray, list[str]]:
    """The names and values of the numeric columns, and the text of each of their rows."""
    for delimiter in DELIMITERS:
        lines = StringIO(re.sub(r"(?m)^ +| +$", "", text), newline=None)
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            filled = [row for row in rows if "".join(row).strip()]
        except csv.Error:
            continue  # With this delimiter, a quotation mark never closes.
        width = mode([len(row) for row in reversed(filled)] or [0])
        if width < 2:
            continue
        # In a row of another length, nothing says which cell belongs to which column.
        cells = [row if len(row) == width else [""] * width for row in filled]
        values = _numbers(cells, delimiter)
        first = (np.isfinite(values).sum(axis=1) >= 2).argmax()
        written = (np.char.strip(cells[first:]) != "").sum(axis=0)
        numeric = np.flatnonzero(np.isfinite(values[first:]).sum(axis=0) > written / 2)
        if len(numeric) >= 2:
            first = np.isfinite(values[:, numeric]).any(axis=1).argmax()
            header = max(cells[:first], key=lambda row: sum(map(bool, row)), default=[""] * width)
            names = [header[column].strip() or f"column {column + 1}" for column in numeric]
            return names, values[first:, numeric], [delimiter.join(row) for row in filled[first:]]
    raise ValueError(
        "There are no two columns of numbers here. Give one point on each line, and close every "
        "quotation mark."
    )


def read_points(text: str, columns: list[int], standardise: bool) -> Json:
    """The points, the names of all numeric columns, and a note of what was left out."""
    names, values, lines = _table(text)
    complete = np.isfinite(values[:, columns]).all(axis=1)
    X = values[complete][:, columns]
    if not len(X):
        raise ValueError("No row has a number in both of these columns.")
    note = f"Read {count(len(X), 'row')}."
    if left_out := len(lines) - len(X):
        example = lines[complete.argmin()][:60]
        note += f" Left out {left_out:,} without a number in both columns, such as “{example}”."
    if len(X) > 3 and np.allclose(X[:-1].sum(axis=0), X[-1], atol=0):
        note += " The last row is the sum of the others. If it is a total, delete it."
    if standardise:
        X = (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0), X.std(axis=0), 1)
    if len(X) > MOST_POINTS:
        X = np.random.default_rng(0).choice(X, MOST_POINTS, replace=False)
        note += f" The playground holds {MOST_POINTS:,} points, so these are a random sample."
    return {"X": X.tolist(), "names": names, "note": note}
