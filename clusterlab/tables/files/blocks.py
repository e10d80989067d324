"""Which columns are the table's, when other blocks of cells stand beside it.

Empty columns and the sides of Excel tables divide a file into blocks, and the largest is the table.
Its neighbour is part of it too if both span the same rows, or lie in one Excel table or filter.
"""

from collections import defaultdict
from itertools import pairwise, takewhile
from statistics import median_high, median_low
from typing import NamedTuple

from openpyxl.utils import get_column_letter as letters

from clusterlab.tables.files.layout import HEAD, Row

COUNTED = 100  # cells of a column that count towards size, so that no long list outweighs a table


class Area(NamedTuple):
    """A rectangle of cells, numbered from 1."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    def meets(self, other: "Area") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom

    def __str__(self) -> str:
        return f"{letters(self.left)}{self.top}:{letters(self.right)}{self.bottom}"


def find_blocks(
    rows: list[Row], tables: list[Area], filters: list[Area], is_sheet: bool
) -> tuple[list[Area], list[Area]]:
    """Return the blocks that make up the table, from the left, and all the others."""
    width = max(map(len, rows))
    if not is_sheet and len(_filled_rows(rows[:HEAD])) == width:  # spares a long file a second pass
        return [Area(1, 1, width, len(rows))], []
    filled = _filled_rows(rows)
    ends = {edge for gap in range(1, width + 1) if not filled[gap] for edge in (gap - 1, gap)}
    if is_sheet:  # saved labels may have filled the gap to the next block
        ends |= {c for c, at in filled.items() if at and rows[at[0] - 1][c - 1] == "cluster"}
    for table in tables:
        if 2 * (table.bottom - table.top + 1) > len(filled[table.left]):  # not above a longer one
            ends |= {table.left - 1, table.right}
    blocks = []
    for before, right in pairwise(sorted({0, *ends, width})):
        if all(columns := [filled[column] for column in range(before + 1, right + 1)]):
            top, bottom = min(at[0] for at in columns), max(at[-1] for at in columns)
            blocks.append(Area(before + 1, top, right, bottom))
    main = max(blocks, key=lambda block: sum(min(len(filled[c]), COUNTED) for c in block.columns))
    # Medians, as titles and notes lengthen only a few columns.
    top = median_high(filled[column][0] for column in main.columns)
    bottom = median_low(filled[column][-1] for column in main.columns)
    slack = max(1, (bottom - top) // 10)

    def belongs(block: Area) -> bool:
        stated = [area for area in (*tables, *filters) if area.meets(main) or area.meets(block)]
        if any(area.meets(main) and area.meets(block) for area in stated):
            return True
        touches = block.left == main.right + 1 or block.right == main.left - 1
        return (touches or not stated) and any(
            abs(filled[column][0] - top) <= slack and abs(filled[column][-1] - bottom) <= slack
            for column in block.columns
        )

    at = blocks.index(main)
    own = {main, *takewhile(belongs, blocks[:at][::-1]), *takewhile(belongs, blocks[at + 1 :])}
    return sorted(own), [block for block in blocks if block not in own]


def _filled_rows(rows: list[Row]) -> dict[int, list[int]]:
    """Return the rows in which each column has a value."""
    filled = defaultdict(list)
    for number, row in enumerate(rows, 1):
        for column, cell in enumerate(row, 1):
            if cell.strip() if isinstance(cell, str) else cell is not None:
                filled[column].append(number)
    return filled
