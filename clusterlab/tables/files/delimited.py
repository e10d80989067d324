"""Text files: splitting lines into cells, and writing the same lines with one more cell."""

import csv
import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from statistics import median, mode

import numpy as np

from clusterlab.support.progress import Progress
from clusterlab.tables.cells import is_number
from clusterlab.tables.files.layout import COMMENT, COMPARED, HEAD, Row

# Tables hold few words. Offered more code pages, detectors mistake a lone "ö" for Chinese.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
Span = tuple[int, int]
_QUOTED = r'(?<!\S)"(?:[^"\\]|\\.|"")*+"(?!\S)'
_WORD = re.compile(rf"{_QUOTED}|(?:^#+\s+)?\S+")
_QUOTED_ROW = re.compile(rf"(?!\Z)(?:{_QUOTED}|[^\r\n])*+(?:\r\n?|\n|\Z)")


@dataclass
class TextFile:
    """A text file's rows as they were written, each with its line end."""

    lines: list[str]
    sep: str
    encoding: str
    aligned: bool  # whether spaces line its columns up
    stray_quotes: list[int]  # rows whose quotes were read as plain text
    unclear_rows: list[int]  # rows whose words could be shared among aligned columns in other ways

    def add_column(self, path: Path, rows: list[Row], cells: np.ndarray, width: int) -> None:
        """Write the file with ``cells``, one for each row or None, after ``width`` columns."""
        labelled = (line for line, cell in zip(self.lines, cells, strict=True) if cell is not None)
        edge = 1 + max(len(line.rstrip().expandtabs()) for line in labelled) if self.aligned else 0
        with path.open("w", encoding=self.encoding, newline="") as file:
            for line, row, cell in zip(self.lines, rows, cells, strict=True):
                if cell is None:
                    file.write(line)
                    continue
                text = line.rstrip("\r\n")
                rest = line[len(text) :]
                if self.sep == " ":
                    text += " " * (edge - len(text.expandtabs()))
                    cell = "NA" if cell == "" else cell
                elif len(row) > width:
                    quoted = "".join(row[width:]).count(self.sep)
                    text = text.rsplit(self.sep, len(row) - width + quoted)[0]
                    rest = line[len(text) :]
                else:
                    text += self.sep * (width - len(row))
                file.write(f"{text}{self.sep}{cell}{rest}")


def read_text(
    name: str, data: bytes, sep: str | None, encoding: str | None, notes: list[str]
) -> tuple[TextFile, list[Row]]:
    """Return a text file and its rows of cells."""
    import chardet

    if encoding is None:
        found = chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS)
        if (encoding := found["encoding"]) is None:
            raise ValueError(
                f"{name} is neither text nor .xlsx. Read it with pandas (read_parquet, read_stata, "
                "read_spss, read_excel) and pass the DataFrame."
            )
        if not encoding.lower().startswith("utf") and not data.isascii():
            notes.append(f"Read as {encoding}. If letters look wrong, pass encoding=.")
    try:
        lines = list(io.TextIOWrapper(io.BytesIO(data), encoding=encoding, newline=""))
    except UnicodeError as error:
        raise ValueError(f"{name} is not {encoding} text. Pass its encoding=.") from error
    if not (head := _first_lines(lines, HEAD)):
        raise ValueError(f"{name} is empty, or holds only comments.")
    if sep is not None and len(sep) != 1:
        raise ValueError(f"sep must be one character, not {sep!r}.")
    kept: list[str] = []
    rows: list[Row] = []
    stray: list[int] = []
    unclear: list[int] = []
    limit = csv.field_size_limit(2**31 - 1)
    try:
        sep = sep or _separator(name, head)
        if sep == " " and head[0].startswith('"'):  # quoted as R does, so a cell may span lines
            lines = _QUOTED_ROW.findall("".join(lines))
        columns = _aligned_columns(_first_lines(lines, 1000)) if sep == " " else []
        records: Iterator[tuple[str, list[str]]]
        if sep == " ":
            records = _split_at_spaces(lines, columns, unclear)
        elif b'"' in data:
            records = _split_quoted(lines, head, sep, stray)
        else:
            records = zip(lines, csv.reader(lines, delimiter=sep), strict=True)
        with Progress(f"Reading {name}", len(lines)) as progress:
            for count, (line, cells) in enumerate(records, 1):
                kept.append(line)
                rows.append(tuple(cells))
                if count % 10_000 == 0:
                    progress.advance(10_000)
    finally:
        csv.field_size_limit(limit)
    return TextFile(kept, sep, encoding, bool(columns), stray, unclear), rows


def _first_lines(lines: list[str], count: int) -> list[str]:
    return list(islice((line for line in lines if line.strip() and not COMMENT.match(line)), count))


def _separator(name: str, head: list[str]) -> str:
    """Return CleverCSV's choice, or a space if nothing else stands between the numbers."""
    import clevercsv

    sample = "".join(head)[:20_000].replace("\0", "")
    # A stray quote hides the separators after it.
    dialects = (
        clevercsv.Sniffer().sniff(text, list(",;\t|")) for text in (sample, sample.replace('"', ""))
    )
    sep = next((found.delimiter for found in dialects if found and found.delimiter), ",")
    rows, words = _sample_rows(head, sep), list(map(_words, head))
    width, numbers = _usual_length(rows), sum(map(_count_numbers, rows))
    has_numbers = 2 * numbers > len(rows)
    only_decimal = sep == "," and not any(
        re.search(r"\D,|,\D", line) for line in head if line.count(",") == width - 1
    )
    if width > 1 and not only_decimal and (has_numbers or len(rows[0]) == width):
        return sep
    if sum(map(_count_numbers, words)) <= numbers:
        return sep
    if width > 1 or not has_numbers or re.search(r'  \S|"', sample):
        return " "
    if len(set(map(len, words))) > 1:
        return sep
    raise ValueError(
        f'{head[-1].strip()!r} in {name} could be one number or several. Pass sep=" " if spaces '
        'separate the cells, or else sep=";".'
    )


def _sample_rows(head: list[str], sep: str) -> list[list[str]]:
    """Split the first lines each by itself, unless most rows need several lines."""
    alone = [row for line in head for row in csv.reader([line], delimiter=sep)]
    joined = list(csv.reader(head, delimiter=sep))
    return max(alone, joined, key=_usual_length)


def _usual_length(rows: list[list[str]]) -> int:
    return mode(map(len, rows))


def _count_numbers(cells: Sequence[str]) -> int:
    return sum(map(is_number, cells[:COMPARED]))


def _split_quoted(
    lines: list[str], head: list[str], sep: str, stray: list[int]
) -> Iterator[tuple[str, list[str]]]:
    """Yield each row's text and cells. Add to ``stray`` the rows whose quotes enclose no cell."""
    width = _usual_length(_sample_rows(head, sep))
    # Spaces are padding only where they come before a quote, outside any quoted cell.
    cell_start = rf"(?m)(?:^|(?<={re.escape(sep)}))"
    outside = re.sub(cell_start + '"(?:[^"]|"")*+"', "", "".join(head))
    padded = bool(re.search(cell_start + ' +"', outside))
    start = joined = 0
    while start < len(lines):
        first, rest = start, map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=sep, skipinitialspace=padded, strict=True)
        with suppress(csv.Error):
            for cells in reader:
                text, end = lines[start], first + reader.line_num
                if end - start > 1 or len(cells) < width:
                    if _swallows_cells(lines[start:end], sep, width):
                        break
                    text, joined = "".join(lines[start:end]), joined + end - start - 1
                yield text, cells
                start = end
            else:
                return
        stray.append(start - joined + 1)
        yield lines[start], list(map(_unquoted, lines[start].rstrip("\r\n").split(sep)))
        start += 1


def _swallows_cells(lines: list[str], sep: str, width: int) -> bool:
    """Tell whether what a pair of quotes made into one row is whole rows without them.

    Ditto marks and inch marks do that. A real cell of several lines does not look like rows.
    """
    rows = [line.rstrip("\r\n").split(sep) for line in lines if line.strip()]
    whole = [row for row in rows if len(row) == width]
    if 2 * len(whole) <= len(rows):
        return False
    if '"' in rows[0] and '"' in rows[-1]:
        return True
    columns = zip(*whole[:HEAD], strict=True)
    return len(whole) > 1 and any(2 * _count_numbers(cells) > len(cells) for cells in columns)


def _unquoted(cell: str) -> str:
    match = '"' in cell and re.fullmatch(r'\s*"(.*)"\s*', cell, re.DOTALL)
    return re.sub(r'["\\]"', '"', match[1]) if match else cell


def _words(line: str) -> list[str]:
    plain = '"' not in line and "#" not in line
    return line.split() if plain else list(map(_unquoted, _WORD.findall(line)))


def _split_at_spaces(
    lines: list[str], columns: list[Span], unclear: list[int]
) -> Iterator[tuple[str, list[str]]]:
    """Yield each line and its cells. In aligned ``columns`` a cell may be blank, or hold spaces."""
    gaps = list(pairwise([(0, 0), *columns, (sys.maxsize, sys.maxsize)]))
    for number, line in enumerate(lines, 1):
        words, text = _words(line), line.expandtabs()
        if not columns or len(words) < 2:
            yield line, words
        elif not "".join(text[left[1] : right[0]] for left, right in gaps).strip():
            yield line, [_unquoted(text[start:end].strip()) for start, end in columns]
        else:  # a header or a long value reaches into a gap
            cells, is_clear = _share_out(columns, text)
            unclear.extend([] if is_clear else [number])
            yield line, cells


def _share_out(columns: list[Span], line: str) -> tuple[list[str], bool]:
    """Split a line that overruns its columns, and tell whether its spaces show that to be right."""
    phrases, words = _phrases(line), _words(line)
    for cells in (phrases, words):
        if len(cells) == len(columns):
            return cells, True
    cells = list(map(" ".join, _under(columns, line)))
    return cells, set(cells) <= {"", *phrases, *words}


def _phrases(line: str) -> list[str]:
    return list(map(_unquoted, re.split(r"\s\s+", line.strip())))


def _aligned_columns(lines: list[str]) -> list[Span]:
    """Return where each column starts and ends, or nothing if the lines of data are not aligned."""
    counts = [_count_numbers(_words(line)) for line in lines]
    data = [
        line.expandtabs() for line, n in zip(lines, counts, strict=True) if 2 * n > median(counts)
    ]
    if not any("  " in line.rstrip() for line in data):
        return []
    inked = np.zeros(max(map(len, data)) + 1, bool)
    for line in data:
        for word in _WORD.finditer(line):
            inked[word.start() : word.end()] = True
    edges = np.flatnonzero(np.diff(inked, prepend=False)).tolist()
    columns = list(zip(edges[::2], edges[1::2], strict=True))
    run_together = sum(
        len(_phrases(line)) > len(columns)
        or any(_count_numbers(c) > 1 for c in _under(columns, line))
        for line in data[:HEAD]
    )
    return columns if 2 * run_together < len(data[:HEAD]) else []


def _under(columns: list[Span], line: str) -> list[list[str]]:
    """Give each word to the column that it overlaps most, or else is nearest to."""
    starts, ends = np.transpose(columns)
    cells: list[list[str]] = [[] for _ in columns]
    for word in _WORD.finditer(line):
        overlap = np.minimum(ends, word.end()) - np.maximum(starts, word.start())
        cells[overlap.argmax()].append(_unquoted(word[0]))
    return cells
