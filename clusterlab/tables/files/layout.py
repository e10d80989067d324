"""Where a table starts and ends among a file's rows.

One rule decides: a row is data if at least as many of its cells are like their columns as are
unlike them. Numbers under numbers, and categories that recur, are like; prose, absent cells and
words under numbers are unlike. The table runs from the first row of data to the last, and takes in
the rows at either end that have nothing unlike. The header is the fullest row of names above it.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice, pairwise
from typing import Any

import numpy as np

from clusterlab.tables.cells import is_number, parse, tidy

Row = tuple[Any, ...]
HEAD = 60  # rows that show what a file is like
COMPARED = 200  # cells of a row that are compared with their columns
COMMENT = re.compile(r"\s*#(#|\s+(?!\d+\s*$))")  # but not "#4", "# 4" or a column named "#"
_PROSE = (re.compile(r"[^:]+:( |$)"), re.compile(r"\S+ \S+ \S"))  # "Source:", and a sentence


def is_blank(row: Iterable) -> bool:
    return not any(map(tidy, row))


def _is_comment(row: Row) -> bool:
    return bool(row and COMMENT.match(str(row[0])))


def _filled(row: Row) -> int:
    return sum(bool(tidy(cell)) for cell in row[:COMPARED])


class Layout:
    """What a file's columns hold, learnt from its first rows, and from that where the table is.

    In a text file, unlike a sheet, a row that ``ends_early`` lacks cells. Rows count from 1.
    """

    def __init__(self, rows: list[Row], missing: Collection[str], ends_early: bool) -> None:
        self.rows, self.missing = rows, missing
        content = (row for row in rows if not is_blank(row) and not _is_comment(row))
        head = list(islice(content, HEAD))
        self.full = int(np.quantile([*map(_filled, head)] or 0, 0.75, method="lower"))
        sample = [row for row in head if self._is_wide(row)]
        self.length = int(np.median([*map(len, sample)] or 0)) if ends_early else 0
        cells = [cell for row in sample for cell in self._cells(row)]
        texts = Counter((place, text) for place, text, is_numeric in cells if not is_numeric)
        numbers = Counter(place for place, _, is_numeric in cells if is_numeric)
        words = Counter(place for place, _ in texts.elements())
        prose = Counter(
            (place, form) for place, text in texts.elements() for form in _PROSE if form.match(text)
        )
        self.numeric = {place for place in numbers if numbers[place] >= words[place]}
        self.levels = {cell for cell, n in texts.items() if n > 1 and cell[0] not in self.numeric}
        self.prose = {cell for cell, count in prose.items() if count > 1}
        self.usual_like = np.median([self._compare(row)[0] for row in sample] or 0)

    def header(self, name: str) -> int:
        """Return the header's row."""
        above = []
        for number, row in enumerate(self.rows, 1):
            if self._is_wide(row):
                above.append(number)
                is_data = 2 * self._compare(row)[0] > self.usual_like or not self.usual_like
                if is_data and not _is_comment(row):
                    break
        if not above:
            raise ValueError(f"{name} is empty.")
        named = [number for number in above[:-1] if self._is_names(self.rows[number - 1])]
        best = max(named, key=self._merit_as_header, default=0)
        if not best or _is_comment(self.rows[best - 1]):
            best = next((n for n in above if self._is_numbered_names(self.rows[n - 1])), best)
        if best:
            return best
        raise ValueError(
            f"Row {above[0]} of {name} holds numbers where column names are expected. Pass "
            "header=0 if the table has no names, or the number of the row that has them, as in "
            f"header={above[0]}. If the cells were split wrongly, pass sep=."
        )

    def body(self, header: int) -> range:
        """Return the rows of data below a header."""
        below = range(header + 1, len(self.rows) + 1)
        first = next(filter(self._is_data, below), None)
        if first is None:
            filled = (number for number in reversed(below) if not is_blank(self.rows[number - 1]))
            return range(below.start, next(filled, header) + 1)
        last = next(filter(self._is_data, reversed(below)))
        while first - 1 in below and not self._compare(self.rows[first - 2])[1]:
            first -= 1
        for row in islice(self.rows, last, None):
            if is_blank(row) or self._compare(row)[1]:
                break
            last += 1
        return range(first, last + 1)

    def _cells(self, row: Row) -> list[tuple[int, str, bool]]:
        """Return the place and text of each cell that has a value, and whether it is a number."""
        texts = ((place, tidy(cell, missing=True)) for place, cell in enumerate(row[:COMPARED]))
        return [
            (place, text, is_number(text))
            for place, text in texts
            if text and (text not in self.missing or is_number(text))
        ]

    def _compare(self, row: Row) -> tuple[int, int]:
        """Count the cells that are like their columns, and those that are unlike them."""
        if is_blank(row):
            return 0, 0
        if _is_comment(row):
            return 0, 1
        like, words, prose = 0, 0, int(len(row) < self.length)
        for place, text, is_numeric in self._cells(row):
            if (is_numeric and place in self.numeric) or (place, text) in self.levels:
                like += 1
            else:
                words += place in self.numeric
                prose += any(
                    form.match(text) and (place, form) not in self.prose for form in _PROSE
                )
        # Among values alone, a word is a faulty value, which must be reported and not skipped.
        return like, (0 if like and not prose else prose + words)

    def _is_data(self, number: int) -> bool:
        like, unlike = self._compare(self.rows[number - 1])
        return like >= max(unlike, 1)

    def _is_wide(self, row: Row) -> bool:
        """Titles fill few cells."""
        return 2 * _filled(row) > self.full

    def _is_names(self, row: Row) -> bool:
        cells = self._cells(row)
        values = sum(
            is_numeric or (place, text) in self.levels for place, text, is_numeric in cells
        )
        return len(cells) > 2 * values

    def _is_numbered_names(self, row: Row) -> bool:
        """Names may be numbers too: 1990, 1991, 1992, or a mix with words over numbers."""
        cells = self._cells(row)
        numbers = [found[0] for _, text, _ in cells if (found := parse(text, "."))]
        steps = {after - before for before, after in pairwise(numbers)}
        counts_up = len(numbers) > 2 and steps in ({1}, {5}, {10})
        named = any(place in self.numeric and not is_numeric for place, _, is_numeric in cells)
        is_full = _filled(row) >= self.full - 1
        return not _is_comment(row) and (not self.numeric or (is_full and (counts_up or named)))

    def _merit_as_header(self, number: int) -> tuple[int, ...]:
        """Units repeat or leave gaps. A title has spaces after its commas, or a gap below."""
        row = self.rows[number - 1]
        names = {text for place, text, is_numeric in self._cells(row) if place and not is_numeric}
        is_sentence = any(str(cell).startswith(" ") for cell in row[1:])
        names_that_fit = len(names) - 2 * max(0, _filled(row) - self.length) * bool(self.length)
        return (
            not _is_comment(row),
            names_that_fit,
            not is_sentence,
            _filled(row),
            not is_blank(self.rows[number]),
        )
