"""Numbers and words as sentences and tables show them. What is unknown is left blank."""

import math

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
    """Only a perfect score reads 100%, and only a blank one 0%."""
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
    """A perfect or a blank score has no Elo, only a bound on one side."""
    if not math.isnan(elo):
        return f"{elo:+z.0f}"
    if not math.isnan(low):
        return f"above {low:+z.0f}"
    return "" if math.isnan(high) else f"below {high:+z.0f}"


def amount(value: float) -> str:
    """Write three significant digits, or the whole number when it is larger."""
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return ""
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{amount(seconds / size)} {unit}"
    return f"{seconds * 1e6:.{0 if seconds >= 1e-5 else 1}f} µs"
