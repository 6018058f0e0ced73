"""Reading values as people type them. Each function raises ValueError with words for the user.

The options of games, agents and configs all go through these. They do not need pydantic, so that a
process that only has to find its game starts quickly.
"""

import contextlib
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, TypeVar

from .text import find, shorten, unknown

T = TypeVar("T")

_SPAN = re.compile(r"\s*(-?\d+)\s*(?:[-\u2013]|\.\.)\s*(-?\d+)\s*")


def number(value: Any) -> int | float:
    """Read a finite number, even if quoted or grouped like 1,000. A whole one becomes an int."""
    if isinstance(value, str):
        text = value.strip().replace("\u2212", "-")
        if re.fullmatch(r"[-+]?[1-9]\d{0,2}([, ]\d{3})+", text):
            text = re.sub("[, ]", "", text)
        try:
            value = int(text) if text.lstrip("+-").isdigit() else float(text)
        except ValueError:
            raise ValueError(f"must be a number, not {shorten(value)!r}") from None
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"must be a number, not {shorten(str(value).lower())}")
    if isinstance(value, int):
        if abs(value) > 10**300:
            raise ValueError("is too large")
        return value
    if not math.isfinite(value):
        raise ValueError(f"must be a finite number, not {value}")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def whole_number(value: Any) -> int:
    read = number(value)
    if read != int(read):
        raise ValueError(f"must be a whole number, not {read}")
    return int(Decimal(str(read)))  # 1e23 as it was written, not as a float holds it


def or_a_switch(value: Any, usual: int) -> Any:
    """Let an amount be written as true, for its usual size, or as false, for 0."""
    return {"true": usual, "false": 0}.get(str(value).strip().lower(), value)


def items(value: Any) -> list[Any]:
    """Read a list, which may be typed as `1/25/100` or `3, 2, 4`. One value is a list of one."""
    if isinstance(value, str):
        return [item for item in re.split(r"[\s,;/]+", value.strip("[]() ")) if item]
    if isinstance(value, dict):
        raise ValueError("must be a list, such as [1, 2, 3]")
    return list(value) if isinstance(value, list | tuple) else [value]


def read_span(text: object) -> range | None:
    """Read "2-6" or "2..6" as a range that includes both ends. Anything else gives None."""
    span = _SPAN.fullmatch(text) if isinstance(text, str) else None
    return range(int(span[1]), int(span[2]) + 1) if span else None


def choice(value: Any, choices: Sequence[T]) -> T:
    """Give the choice that a value spells. A word may be spelled loosely, and a number quoted."""
    words = {}
    for each in choices:
        if type(each) not in (int, float):
            words[str(each)] = each
            continue
        with contextlib.suppress(ValueError):  # a loose spelling would drop the minus of -1
            if number(value) == each:
                return each
    if (word := find(str(value), words)) is None:
        raise ValueError(unknown("choice", value, map(str, choices)))
    return words[word]
