"""Why a column is no measurement: its values show it, or its name and its values agree."""

import re

import numpy as np
import pandas as pd

from clusterlab.tables.cells import tidy
from clusterlab.tables.columns import Column
from clusterlab.tables.notations import words_of

FLAG, CATEGORY, SPARSE = "two values only", "text or categories", "mostly empty"
SAMPLE = 100  # cells looked at to tell what a column holds; every cell is checked afterwards
_IDENTIFIER = re.compile(
    r"^id\b|\b(id|idno|idnum|zip|(zip|post) ?code|fips|subject|stratum|strata|psu)$"
    r"|^(index|idx|rownames|unnamed \d+|#)$|\b(phone|account|serial) (no|number)$"
)
# These may also name a count, as "school" does for years of it, so the values must agree.
_UNIT = re.compile(
    r"(patient|person|individual|participant|respondent|student|child|household|family|firm|store"
    r"|school|site|cent(er|re)|state|county|district|city|country|plot|block|batch|lot|litter|run"
    r"|case|sample|pair|obs|row|tree|phone|account)( ?(id|no|nr|num|number))?"
)
_NUMBERED = re.compile(r"(\bno|nr|num|number|id)$")
_AMOUNT = re.compile(r"\b(age|score|count|dose)\b")  # in a table of frequencies, these count up
_SURVEY_WEIGHT = re.compile(
    r"(sampl(e|ing)|survey|design|person|per|hh|final|fnl|psp|an|d|p) ?(weight|wgh?t)|(per|hh)wt"
)
_YEAR = re.compile(r"year|\byr|yr\b|jahr|ann[ée]e|año|^(date|time|born|cohort|season)$")
_CALENDAR = {"year": 99, "yr": 99, "month": 12, "day": 31, "weekday": 7}  # and their last values
_DAY = re.compile(r"\b(date|datum|dob|born|birthda(y|te)|joined|created|timestamp)\b")
_GROUPING = re.compile(r"\b(target|class|label|group|type|category|species|region|origin)$")
_DATE = re.compile(r"\d{1,4}[-/. ](\d{1,2}|[^\W\d]{3,9})[-/. ]\d{1,4}|\d{1,2}:\d\d|\d{4}-\d\d$")
_YES_NO = {"yes", "no", "y", "n", "true", "false"}


def why_not_numbers(column: Column, cells: pd.Series) -> str:
    """Return why a column of numbers is no measurement, or "" if it is one."""
    known, words = column.values[~np.isnan(column.values)], words_of(column.name)
    if len(known) == 0 or np.ptp(known) == 0:
        return "constant" if len(known) else "empty"
    if column.kind != "number":  # a duration or a rating
        return SPARSE * (2 * len(known) < len(cells))
    if _are_dates(words, known):
        return "dates"
    if _SURVEY_WEIGHT.fullmatch(words) and known.min() >= 0:
        return "survey weights"
    if np.all(known == np.round(known)):
        sizes = np.unique(known, return_counts=True)[1]
        if re.fullmatch(r"cluster( \d+)?", words):
            return "an earlier clustering"
        padded = any(re.fullmatch(r"0\d+", tidy(text)) for text in cells.iloc[:SAMPLE])
        if padded or _IDENTIFIER.search(words) or _are_labels(words, known, sizes):
            return "identifiers"
        if len(sizes) <= 20 and _GROUPING.search(words):
            return "codes of a category"
        if np.ptp(known) == 1:
            return FLAG
    elif words == "rownames":
        return "identifiers"
    return SPARSE if 2 * len(known) < len(cells) else ""


def _are_dates(words: str, known: np.ndarray) -> bool:
    low, high = known.min(), known.max()
    is_year = _YEAR.search(words) and (1800 if words == "time" else 1500) <= low < high <= 2100
    # A spreadsheet counts days since 1900. Others write 20240131, or seconds since 1970.
    is_day = _DAY.search(words) and (10_000 < low < high < 55_000 or low > 100_000)
    return bool(is_year or is_day or (words in _CALENDAR and 0 <= low < high <= _CALENDAR[words]))


def _are_labels(words: str, known: np.ndarray, sizes: np.ndarray) -> bool:
    """Whether whole numbers, each in ``sizes`` rows, only number the rows or groups of them."""
    steps, distinct = np.diff(known), len(sizes)
    is_unique, is_balanced = distinct == len(known) >= 10, sizes.min() == sizes.max() > 1
    counts_up, has_no_gaps = np.mean(steps == 1) > 0.5, np.ptp(known) + 1 == distinct
    in_blocks = np.count_nonzero(steps) + 1 == distinct <= len(known) / 2
    if words.endswith("code"):
        return bool(counts_up or is_unique or distinct <= len(known) / 2)
    if _UNIT.fullmatch(words):
        evenly = has_no_gaps and known.min() == 1 and sizes.max() < 2 * sizes.mean()
        return bool(counts_up or in_blocks or is_balanced or is_unique or evenly)
    if _NUMBERED.search(words):
        return bool(counts_up or in_blocks or is_balanced or (is_unique and has_no_gaps))
    if _AMOUNT.search(words):
        return False
    if is_unique:
        return bool(counts_up and distinct >= (10 if known.min() in (0, 1) else 100))
    return in_blocks and has_no_gaps and known.min() == 1 and distinct >= (50, 10)[int(is_balanced)]


def why_not_text(sample: pd.Series) -> str:
    """Return what a column that holds no numbers does hold."""
    texts = [tidy(text).casefold() for text in sample]
    if len(set(texts)) == 2 and set(texts) <= _YES_NO:
        return FLAG
    dates = sum(bool(_DATE.match(text)) for text in texts)
    return "dates" if 2 * dates > len(texts) else CATEGORY if texts else "empty"
