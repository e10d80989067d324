"""Numbers, counts and lists as a sentence writes them."""

import math
from collections.abc import Sequence
from fractions import Fraction

FEW = 12  # Up to this many things are listed one by one.


def _places(size: float) -> int:
    """How many decimals suit a number of this size."""
    return 1 if size >= 1000 else 2 if size >= 1 or not size else 2 - math.floor(math.log10(size))


def number(value: float, scale: float = 0, sign: str = "", extra_places: int = 0) -> str:
    """A number with the decimals that suit `scale`, or else its own size."""
    size = abs(scale or value)
    if size and not 1e-4 <= size < 1e12:
        return f"{value:{sign}.{4 + extra_places}g}".replace("-", "−")
    # Thirteen digits first, so that last-bit noise cannot tip a half either way.
    text = f"{float(f'{value:.13g}'):{sign},.{_places(size) + extra_places}f}"
    text = text.rstrip("0").rstrip(".")
    if value and not float(text.replace(",", "")):
        return number(value, sign=sign) if abs(value) > 1e-9 * size else "0"
    return text.replace("-", "−") if value else "0"


def equation(terms: Sequence[float], total: float, sign: str = "") -> str:
    """A sum that adds up as it is printed: with more decimals if need be, or else with ≈."""
    scale = max(map(abs, terms))
    for extra_places, relation in (0, "="), (1, "="), (2, "="), (0, "≈"):  # noqa: B007
        texts = [number(term, scale, "", extra_places) for term in terms]
        result = number(total, scale, sign, extra_places)
        *parts, whole = (Fraction(t.replace(",", "").replace("−", "-")) for t in (*texts, result))
        if sum(parts) == whole:
            break
    return f"{' + '.join(texts).replace('+ −', '− ')} {relation} {result}"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listing(items: Sequence[object]) -> str:
    """The first few items, and a count of the rest."""
    words = [str(item) for item in items[:FEW]]
    if len(items) > FEW:
        words.append(f"{len(items) - FEW:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def fixed(value: float, spread: float) -> str:
    """A number in a table's column, where all show differences of a tenth of `spread`."""
    places = max(0, 1 - math.floor(math.log10(spread)))
    text = f"{value:z,.{places}f}" if places <= 6 and abs(value) < 1e15 else f"{value:.3e}"
    return text.replace("-", "−")
