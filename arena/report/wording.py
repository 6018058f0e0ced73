"""Numbers and words as sentences and tables show them. What is unknown is left blank."""

import math
import re
from collections.abc import Iterable

from arena.stats.interval import Estimate

_NARROW = 0.1  # a wider range than this needs no decimals
_MOST_DECIMALS = 4
_EXACT_DECIMALS = 12  # of a share; sums of floats may leave an error beyond them
FAULTS = {"crash": "crashed", "timeout": "ran out of time", "illegal_move": "made an illegal move"}
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def fixed(value: float, decimals: int = 1) -> str:
    return f"{value:z.{decimals}f}" if math.isfinite(value) else ""


def count(number: int) -> str:
    """Write a small number as a word, so that a sentence's figures stand out."""
    return _NUMBERS[number] if number < len(_NUMBERS) else f"{number:,}"


def points(share: float) -> str:
    return f"{fixed(100 * share)} points"


def percent(share: float) -> str:
    """Write a share with decimals enough that only exact scores read 0% or 100%."""
    if math.isnan(share):
        return ""
    share = round(share, _EXACT_DECIMALS)
    for decimals in range(1, _MOST_DECIMALS + 1):
        text = fixed(100 * share, decimals)
        if share in (0, 1) or float(text) not in (0, 100):
            break
    return f"{text}%"


def whole_percent(share: float) -> str:
    """Write a share for a crowded grid. Only exact scores read 0 or 100."""
    share = round(share, _EXACT_DECIMALS)
    text = fixed(100 * share, 0)
    return text if share in (0, 1) else {"0": "<1", "100": ">99"}.get(text, text)


def ends(low: float, high: float, decimals: int = 1) -> tuple[str, str]:
    """Write an interval's ends, with decimals enough to tell them apart."""
    while decimals < _MOST_DECIMALS and fixed(low, decimals) == fixed(high, decimals):
        decimals += 1
    return fixed(low, decimals), fixed(high, decimals)


def span(low: float, high: float) -> str:
    """Write an interval of shares in percentage points."""
    return " to ".join(ends(100 * low, 100 * high))


def elo_text(elo: float, low: float, high: float) -> str:
    """Write an Elo difference, or its one bound after only wins or only losses."""
    if not math.isnan(elo):
        return f"{elo:+z.0f}"
    if not math.isnan(low):
        return f"above {low:+z.0f}"
    return "" if math.isnan(high) else f"below {high:+z.0f}"


def gain_text(gain: float, low: float, high: float, unit: str = "") -> str:
    """Write a difference in Elo as "+45 (15 to 75)", or as the one bound that the games set."""
    if math.isinf(low) != math.isinf(high):
        return f"{'below' if math.isinf(low) else 'above'} {min(low, high, key=abs):+z.0f}{unit}"
    if math.isnan(gain):
        return ""
    if math.isinf(gain):
        return "no loss" if gain > 0 else "no win"
    spread = f" ({low:z.0f} to {high:z.0f})" if math.isfinite(low) and low < high else ""
    return f"{gain:+z.0f}{unit}{spread}"


def decimals_for(estimates: Iterable[Estimate]) -> int:
    return int(any(high - low < _NARROW for _, low, high in estimates))


def share_text(estimate: Estimate, decimals: int, unit: str = "", sign: str = "") -> str:
    """Write "55% (48 to 63)". What is plainly neither 0 nor 100 is not rounded to them."""
    if math.isnan(estimate.value):
        return ""
    shares = round(estimate.value, _EXACT_DECIMALS), *map(_end, estimate[1:])
    value, low, high = (_off_the_ends(100 * share, decimals) for share in shares)
    sign = "" if value.startswith("-") else sign
    return f"{sign}{value}{unit}" + (f" ({low} to {high})" if estimate.low < estimate.high else "")


def _end(share: float) -> float:
    rounded = round(share, _MOST_DECIMALS)
    return rounded if rounded in (0, 1) else round(share, _EXACT_DECIMALS)


def _off_the_ends(number: float, decimals: int) -> str:
    if number in (0, 100):
        return fixed(number, 0)
    while decimals < _MOST_DECIMALS - 1 and round(number, decimals) in (0, 100):
        decimals += 1
    return fixed(number, decimals)


def size_of(lead: Estimate) -> Estimate:
    """Give a lead from the side that has it."""
    return lead if lead.value >= 0 else lead.negated()


def lead_text(lead: Estimate) -> str:
    """Write the size of a lead as "5 points (1 to 9)"."""
    text = share_text(size_of(lead), decimals_for([lead]), " points")
    return re.sub(r"^1 points", "1 point", text)


def change_text(ratio: float) -> str:
    """Write a ratio of nodes as "9% fewer"."""
    if ratio >= 2:
        return f"{amount(ratio, 2)} times as many"
    if not (size := round(100 * abs(ratio - 1))):
        return "as many"
    return f"{size}% {'fewer' if ratio < 1 else 'more'}"


def ratio_text(ratio: Estimate, other: str) -> str:
    """Write "47% fewer nodes a move than B (45 to 49)", from the ratio of their nodes."""
    value, low, high = ratio
    if low <= 1 <= high or round(value, 2) == 1:
        has_range = round(low, 2) < round(high, 2)
        spread = f" (from {change_text(low)} to {change_text(high)})" if has_range else ""
        return f"about as many nodes a move as {other}{spread}"
    if value > 1:
        size, least, most = (
            amount(each, 3 if high - low < _NARROW * value else 2) for each in ratio
        )
        claim = f"{size} times as many nodes a move as {other}"
    else:
        decimals = int(high - low < _NARROW / 5)
        size, most, least = (f"{_off_the_ends(100 * (1 - each), decimals)}%" for each in ratio)
        claim = f"{size} fewer nodes a move than {other}"
    return f"{claim} ({least} to {most})" if low < high else claim


def amount(value: float, digits: int = 0) -> str:
    """Write so many significant digits. By default that is three, or the whole number."""
    if math.isnan(value):
        return ""
    if digits:
        return f"{float(f'{value:.{digits}g}'):,.10g}"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return ""
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{amount(seconds / size)} {unit}"
    return f"{seconds * 1e6:.{0 if seconds >= 1e-5 else 1}f} µs"
