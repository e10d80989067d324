"""What a problem is made of, and how an answer is judged."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from clusterlab.trace import Step

ROUNDING = 0.0251  # A mistake may lead to a number such as 4.33…, which the reader rounds.
# A sign, the whole part of a mixed number, and a fraction or a decimal.
_NUMBER = re.compile(r"([-+]?) *(?:(\d+) +(?=\d+/))?(\d+/[1-9]\d*|\d*[.,](\d+)|\d+\.?)")


@dataclass
class Question:
    """One step for the reader. With `options`, each blank takes the number of one of them."""

    kind: str  # tells the page what the picture is for
    shown: Step  # the picture while the reader thinks
    text: str
    hint: str
    blanks: Sequence[str]
    answer: Any
    mistakes: Iterable[tuple[str, Any]]
    worked: Sequence[str]
    options: Sequence[str] = ()

    def judge(self, texts: Sequence[str]) -> tuple[str, str, list[int]]:
        """The outcome, what to tell the reader, and the blanks that they should look at again."""
        values, slack = np.transpose([read_number(text) for text in texts])
        if unread := np.flatnonzero(np.isnan(values)).tolist():
            advice = "Choose an answer" if self.options else "One number, please, such as 4 or 7/2,"
            return "unread", f"{advice} for {self.blanks[unread[0]]}.", unread
        wrong = np.flatnonzero(abs(values - np.ravel(self.answer)) > slack + 1e-9).tolist()
        for message, answer in self.mistakes if wrong else ():
            if (abs(values - np.ravel(answer)) <= margin(np.ravel(answer))).all():
                return "mistake", message, wrong
        return ("wrong", self.hint, wrong) if wrong else ("right", "", [])


class Problem(NamedTuple):
    X: np.ndarray
    task: str  # all that is asked, as on paper
    questions: dict[str, Question]  # the same, step by step under headings
    end: Step
    moral: str


def ask_stop(shown: Step, text: str, why: str, too_soon: str) -> Question:
    """Whether the run is over. It is not if there is a mistake of stopping `too_soon`."""
    wrong = [(too_soon, 0) if too_soon else (f"You went on too long. {why}.", 1)]
    worked, options = [f"{why}: {'go on' if too_soon else 'stop'}."], ("Stop", "Go on")
    return Question("choice", shown, text, "", ["the run"], bool(too_soon), wrong, worked, options)


def read_number(text: str) -> tuple[float, float]:
    """A typed number, or else NaN, and its rounding error: none unless it has two decimals."""
    # Normalising alone would turn 4½ into 41/2, and 3² into 32.
    plain = unicodedata.normalize("NFKC", re.sub("([¼-¾⅐-⅞²³])", r" \1", text))
    plain = re.sub(" *[/⁄] *", "/", re.sub("[−–]", "-", plain.rpartition("=")[2].strip()))
    if not (match := _NUMBER.fullmatch(plain)):
        return np.nan, 0
    sign, whole, rest, decimals = match.groups("")
    size = float(int(whole or 0) + Fraction(rest.replace(",", ".")))
    return -size if sign == "-" else size, 0.5 * 0.1 ** len(decimals) if decimals[1:] else 0


def margin(answers: np.ndarray) -> np.ndarray:
    """How near to each number of a mistaken answer the reader must come."""
    return np.where(abs(answers - np.round(answers)) < 1e-9, 1e-9, ROUNDING * abs(answers))


def names(rows: Iterable[Any], letter: str = "X") -> list[str]:
    return [f"{letter}{row + 1}" for row in rows]


def written(value: Any, sign: str = "") -> str:
    if np.ndim(value):
        return ", ".join(written(each, sign) for each in value)
    return f"{value:{sign if value else ''}zg}".replace("-", "−")


def added(terms: np.ndarray) -> str:
    return f"{' + '.join(map(written, terms))} = {written(terms.sum())}"


def clusters(labels: np.ndarray) -> str:
    groups = (names(np.flatnonzero(labels == k)) for k in range(labels.max() + 1))
    return ", ".join(f"{{{', '.join(group)}}}" for group in groups)
