"""What a cell means: nothing, a word or a number, with a decimal point or a decimal comma."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.support.checks import LARGEST

MISSING = frozenset(["", "NA", "N/A", "n/a", "na", "#N/A", "NaN", "nan", "NULL", "null", "?", "."])
# As categories these are answers; among numbers they are gaps.
MISSING_NUMBER = MISSING | {"None", "none", "-", "–", "—", "--", ".."}
_PATTERNS = {
    decimal: re.compile(
        r"(?P<sign>[-+−]?)(?P<currency>[$€£¥]?) ?"
        rf"(?P<digits>-?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{decimal}]\d*)?"
        rf"|[{decimal}]\d+)(?:[eE][-+]?\d+)?)"
        r"(?P<unit> ?(?:[%$€£¥]|°[CF]?)| [^\W\d][\w/]{0,4})?"
    )
    for decimal, group in (".,", ",.")
}
# Accounts write -30.64 as (30.64) or as 30.64-.
_ACCOUNTING = re.compile(r"([$€£¥]? ?)(?:\(([^-+−]+)\)|([^-+−]+)-)( ?[%$€£¥])?")
# The digits and signs that East Asian keyboards type.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def tidy(cell: Any, missing: bool = False) -> str:
    """Return a cell's text with uniform accents and spaces; "" for None or a ``missing`` mark."""
    text = "" if cell is None else str(cell).lstrip("\ufeff")
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return "" if missing and text in MISSING_NUMBER else text


def parse(cell: Any, decimal: str) -> tuple[float, str] | None:
    """Return a cell's number and unit, or None if it holds no finite number."""
    if isinstance(cell, Number) and not isinstance(cell, bool | complex):
        value, unit = float(cell), ""  # type: ignore[arg-type]
    elif isinstance(cell, str) and (match := _PATTERNS[decimal].fullmatch(_usual(cell))):
        value = float(match["digits"].translate(_PLAIN[decimal]))
        value *= -1 if match["sign"] in ("-", "−") else 1
        unit = match["currency"] + (match["unit"] or "").strip()
    else:
        return None
    return (value, unit) if abs(value) <= LARGEST else None


def _usual(cell: str) -> str:
    """Return a number's text in ASCII digits, with its sign in front."""
    text = tidy(cell) if cell.isascii() else tidy(cell).translate(_FULL_WIDTH)
    match = _ACCOUNTING.fullmatch(text) if ")" in text or "-" in text[1:] else None
    return match.expand(r"-\1\2\3\4") if match else text


def is_empty(cell: Any) -> bool:
    """Tell whether a cell holds nothing at all."""
    return pd.isna(cell) is True or (isinstance(cell, str) and not cell)


def is_number(cell: Any) -> bool:
    """Tell whether a cell is a number under either decimal mark."""
    return bool(parse(cell, ".") or parse(cell, ","))


def _proven_mark(cells: pd.Series) -> str | None:
    """Return the decimal mark that a column proves, as 1.5 and 1,5 do and 1,500 does not."""
    lead = sum(bool(parse(text, ".")) - bool(parse(text, ",")) for _, text in _punctuated(cells))
    return None if lead == 0 else "." if lead > 0 else ","


def decimal_marks(columns: list[pd.Series]) -> list[str | None]:
    """Return each column's own decimal mark, or else the one that all the others agree on."""
    marks = [_proven_mark(cells) for cells in columns]
    proven = {
        mark
        for mark, cells in zip(marks, columns, strict=True)
        if mark and holds_numbers(cells.to_numpy())
    }
    shared = proven.pop() if len(proven) == 1 else None
    return [mark or shared for mark in marks]


def holds_numbers(cells: np.ndarray) -> bool:
    """Tell whether most of a column's first filled cells are numbers."""
    filled = list(islice((cell for cell in cells if tidy(cell, missing=True)), 20))
    return 2 * sum(map(is_number, filled)) > len(filled)


def check_unambiguous(name: str, cells: pd.Series, sep: str | None) -> None:
    """Refuse a column whose decimal mark nothing proves, unless it is plainly all like 1.234."""
    if found := ambiguous_cell(cells, sep):
        raise ValueError(
            f"Column {name!r}, row {found[0]}: {found[1]!r} could have a decimal mark or a "
            'thousands mark. Pass decimal="." or decimal=",".'
        )


def ambiguous_cell(cells: pd.Series, sep: str | None) -> tuple[Any, str] | None:
    """Return the row and text of a cell whose value depends on a mark that nothing proves."""
    for row, text in _punctuated(cells):
        if parse(text, ".") != parse(text, ","):
            doubtful = sep == ";" or "," in text
            if doubtful or cells.astype(str).str.fullmatch(r"\s*[1-9]\d*\s*").any():
                return row, text
            break
    return None


def _punctuated(cells: pd.Series) -> Iterator[tuple[Any, str]]:
    """Yield the first hundred texts that have a point or a comma, each with its row."""
    raw = cells.to_numpy()  # text of any kind, Arrow's too, comes out as objects
    pairs = zip(cells.index, raw, strict=True) if raw.dtype == object else ()
    found = (
        (row, text)
        for row, text in pairs
        if isinstance(text, str) and ("." in text or "," in text) and len(text) > 1
    )
    return islice(found, 100)


def to_numbers(
    cells: pd.Series, decimal: str, missing: Collection[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return a column's values, NaN where there is none, and which cells are not numbers."""
    values, odd = _read_plain(cells, decimal) or _read_each(cells, decimal)
    for mark in missing:
        with suppress(ValueError):
            values[values == float(mark)] = np.nan
    if missing:
        odd[odd] = [tidy(cell) not in missing for cell in cells[odd]]
    values[np.abs(values) > LARGEST] = np.nan
    return values, odd


def _read_plain(cells: pd.Series, decimal: str) -> tuple[np.ndarray, np.ndarray] | None:
    """The fast way, for a column in which Python can read every filled cell as a float."""
    raw = cells.to_numpy()
    for mask_gaps in (False, True):
        with suppress(ValueError, TypeError, AttributeError):
            if mask_gaps:
                raw = np.where(cells.isna() | cells.isin(MISSING_NUMBER), "nan", raw.astype(object))
            if decimal == "," and raw.dtype == object:
                # A point is a thousands mark here, so make float() refuse it.
                values = np.array([float(text.replace(".", "x").replace(",", ".")) for text in raw])
            else:
                values = raw.astype(float)
            return values, np.abs(values) > LARGEST
    return None


def _read_each(cells: pd.Series, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    codes, distinct = pd.factorize(cells.to_numpy(object))  # None and NaN get the code -1
    parsed = [parse(cell, decimal) for cell in distinct]
    # "3 kg" among "250 g" is as odd as a word is. Zero needs no unit.
    units: Counter[str] = Counter()
    for found, count in zip(parsed, np.bincount(codes + 1)[1:].tolist(), strict=True):
        if found and found[0]:
            units[found[1]] += count
    unit = max(units, key=units.__getitem__, default="")
    values = np.array([p[0] if p and (p[1] == unit or not p[0]) else np.nan for p in parsed])
    odd = np.isnan(values)
    odd[odd] = [tidy(cell, missing=True) != "" for cell in distinct[odd]]
    return np.append(values, np.nan)[codes], np.append(odd, False)[codes]
