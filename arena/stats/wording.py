"""Numbers and lists as sentences and tables show them. What is unknown is left blank."""

import math
from collections.abc import Sequence

_MOST_DECIMALS = 4


def fixed(value: float, decimals: int = 1) -> str:
    return f"{value:z.{decimals}f}" if math.isfinite(value) else ""


def percent(share: float) -> str:
    """Only a perfect score reads 100%, and only a blank one 0%."""
    if math.isnan(share):
        return ""
    for decimals in range(1, _MOST_DECIMALS + 1):
        text = fixed(100 * share, decimals)
        if share in (0, 1) or float(text) not in (0, 100):
            break
    return f"{text}%"


def ends(low: float, high: float, decimals: int = 1) -> tuple[str, str]:
    """An interval's ends, with decimals enough to tell them apart."""
    while decimals < _MOST_DECIMALS and fixed(low, decimals) == fixed(high, decimals):
        decimals += 1
    return fixed(low, decimals), fixed(high, decimals)


def span(low: float, high: float) -> str:
    """An interval of shares, in percentage points."""
    return " to ".join(ends(100 * low, 100 * high))


def elo_text(elo: float, low: float, high: float) -> str:
    """A perfect or a blank score has no Elo, only a bound on one side."""
    if not math.isnan(elo):
        return f"{elo:+z.0f}"
    if not math.isnan(low):
        return f"above {low:+z.0f}"
    return "" if math.isnan(high) else f"below {high:+z.0f}"


def amount(value: float) -> str:
    """Three significant digits, or the whole number when it is larger."""
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return ""
    if seconds >= 1:
        return f"{amount(seconds)} s"
    return f"{amount(seconds * 1e3)} ms" if seconds >= 1e-4 else f"{seconds * 1e3:.3f} ms"


def listing(names: Sequence[str], most: int = 3) -> str:
    """Such as "a, b and c", or "a, b, c and 4 more"."""
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
