"""Numbers that are written in another way: durations, and ratings with labels or in words."""

import re
from collections.abc import Collection, Mapping
from datetime import timedelta

import numpy as np
import pandas as pd

# As people type it, and as Python and pandas print a timedelta.
_DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")
_LASTING = re.compile(r"\b(lap|duration|elapsed|pace|split|length|runtime|race|\d+ ?k?m?)\b")
_LABELLED = re.compile(r"(?:\D+\()?(-?\d{1,2})(\)|\W+[^\W\d]\D*)?")


def _two_sided(no: str, yes: str) -> list[str]:
    far, near = "(strongly|very|extremely|completely)", "(somewhat|slightly)"
    middle = "neutral|undecided|neither.*"
    return [f"{far} {no}", no, f"{near} {no}", middle, f"{near} {yes}", yes, f"{far} {yes}"]


# Each scale is one pattern for each step, in order.
_SCALES = [
    _two_sided("disagree", "agree"),
    _two_sided("(dis|un)satisfied", "satisfied"),
    _two_sided("unlikely", "likely"),
    _two_sided("unimportant", "important"),
    ["never", "rarely|seldom", "sometimes|occasionally", "often|frequently", "very often",
     "always"],
    ["very poor", "poor", "fair|average", "good", "very good", "excellent"],
]  # fmt: skip


def words_of(name: str) -> str:
    """A name in lower case, with a space between its words."""
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).lower().strip() or name


def seconds(text: str) -> float:
    """The length of h:mm:ss or m:ss, or NaN for any other text."""
    if not (match := _DURATION.fullmatch(text)):
        return np.nan
    parts = [float(part.replace(",", ".")) for part in match.groups("0")]
    return float(np.dot(parts, [86_400, 3600, 60, 1]))


def are_durations(name: str, sample: pd.Series) -> bool:
    """Whether the cells are durations. Unless its name or type says so, 14:30 is a time of day."""
    texts = [text for cell in sample if _DURATION.fullmatch(text := str(cell).strip())]
    latest = max((int(re.split(r"\b\W", text)[0]) for text in texts), default=0)
    lasts = _LASTING.search(words_of(name)) or any(isinstance(cell, timedelta) for cell in sample)
    return 2 * len(texts) > len(sample) and bool(lasts or not 8 <= latest <= 24)


def labelled_score(text: str) -> float:
    """The number in "2", "5 - Strongly agree" or "Strongly agree (5)", or else NaN."""
    return float(match[1]) if (match := _LABELLED.fullmatch(text)) else np.nan


def have_labelled_ends(answers: Collection[str]) -> bool:
    """Whether these are bare numbers, but for labels at the ends and perhaps in the middle."""
    scores = {text: labelled_score(text) for text in answers}
    labelled = {score for text, score in scores.items() if not text.lstrip("-").isdigit()}
    if not 0 < len(labelled) < len(set(scores.values())) or np.isnan([*labelled]).any():
        return False
    low, high = min(scores.values()), max(scores.values())
    return labelled <= {low, (low + high) / 2, high}


def ratings(answers: Mapping[str, list[str]]) -> dict[str, dict[str, int]]:
    """Find the columns whose answers are mostly ratings in words, and score each word from 1.

    ``answers`` has each column's distinct texts, in lower case. The columns of one scale share
    their scores, so an answer that nobody gave to one question still takes up its step.
    """
    found: dict[str, dict[str, int]] = {}
    for scale in _SCALES:
        steps = {
            text: step
            for text in set().union(*answers.values())
            for step, pattern in enumerate(scale)
            if re.fullmatch(rf"(\d+\W+)?({pattern})", text)
        }
        names = [
            name
            for name, texts in answers.items()
            if sum(text in steps for text in texts) > max(1, len(texts) / 2)
        ]
        used = sorted({steps[text] for name in names for text in answers[name] if text in steps})
        scores = {text: used.index(step) + 1 for text, step in steps.items() if step in used}
        ordered = dict(sorted(scores.items(), key=lambda item: item[::-1]))
        found |= {name: ordered for name in names}
    return found
