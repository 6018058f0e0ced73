"""Python's built-in functions, in plain Python for the tracer to read."""

import math
from collections.abc import Callable, Iterator
from typing import Any

NOTHING: Any = object()


def total(items: Any, /, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def compensated_total(items: Any, start: Any) -> Any:
    """From Python 3.12, `sum` keeps what each addition of floats rounds away, as Neumaier did."""
    lost = 0.0
    for item in items:
        new = start + item
        lost += (start - new) + item if abs(start) >= abs(item) else (item - new) + start
        start = new
    return start + lost if abs(lost) < math.inf else start


def product(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def any_is_true(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_are_true(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def largest(*items: Any, key: Any = None, default: Any = NOTHING) -> Any:
    return _best(items, key, default, lambda new, old: new > old)


def smallest(*items: Any, key: Any = None, default: Any = NOTHING) -> Any:
    return _best(items, key, default, lambda new, old: new < old)


def _best(items: Any, key: Any, default: Any, beats: Callable[[Any, Any], Any]) -> Any:
    is_found = False
    for item in items if len(items) > 1 else items[0]:
        worth = item if key is None else key(item)
        if not is_found or beats(worth, best_worth):  # type: ignore[has-type]  # noqa: F821
            best, best_worth = item, worth  # noqa: F841
        is_found = True
    if is_found:
        return best
    if default is NOTHING:
        raise ValueError
    return default


def numbered(items: Any, start: int = 0) -> Iterator[tuple[int, Any]]:
    for item in items:
        yield start, item
        start += 1


def mapped(function: Any, *lists: Any) -> Iterator[Any]:
    for arguments in zip(*lists, strict=False):
        yield function(*arguments)


def filtered(function: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if item if function is None else function(item):
            yield item


def each_of(items: Any) -> Iterator[Any]:
    yield from items


def chained(*lists: Any) -> Iterator[Any]:
    return flattened(lists)


def flattened(lists: Any) -> Iterator[Any]:
    for items in lists:
        yield from items


def first(items: Any, default: Any = NOTHING) -> Any:
    for item in items:
        return item
    if default is NOTHING:
        raise StopIteration
    return default


def reduced(function: Any, items: Any, value: Any = NOTHING) -> Any:
    for item in items:
        value = item if value is NOTHING else function(value, item)
    if value is NOTHING:
        raise TypeError
    return value


def index(items: Any, wanted: Any) -> int:
    for place, item in enumerate(items):
        if item == wanted:
            return place
    raise ValueError


def item_at(items: Any, wanted: int) -> Any:
    if wanted < 0:
        wanted += len(items)
    for place, item in enumerate(items):
        if place == wanted:
            return item
    raise IndexError


def is_like(items: Any, known: Any) -> bool:
    """Compare a list whose length depends on the board with one whose length does not."""
    if len(items) != len(known):
        return False
    return all(item == known[min(place, len(known) - 1)] for place, item in enumerate(items))


def find(text: Any, part: Any, start: int = 0) -> int:
    for place in range(len(text) - len(part) + 1):
        if place >= start and text[place : place + len(part)] == part:
            return place
    return -1


def starts_with(text: Any, part: Any, start: int = 0) -> Any:
    return text[start : start + len(part)] == part


def divide(a: Any, b: Any) -> tuple[Any, Any]:
    return a // b, a % b


def attribute_or(owner: Any, name: str, default: Any) -> Any:
    try:
        return getattr(owner, name)
    except AttributeError:
        return default


def has_attribute(owner: Any, name: str) -> bool:
    return attribute_or(owner, name, NOTHING) is not NOTHING


def maximum(a: Any, b: Any) -> Any:
    """As NumPy's, which passes a NaN on."""
    return a if a >= b or a != a else b


def minimum(a: Any, b: Any) -> Any:
    return a if a <= b or a != a else b


def clipped(value: Any, low: Any, high: Any) -> Any:
    return minimum(maximum(value, low), high)


def pairwise_total(items: Any) -> Any:
    """Add floats in NumPy's order: eight running totals, over halves of at most 128 items."""
    if len(items) < 8:
        return total(items)
    if len(items) > 128:
        half = len(items) // 16 * 8
        return pairwise_total(items[:half]) + pairwise_total(items[half:])
    whole = len(items) // 8 * 8
    a, b, c, d, e, f, g, h = (total(items[lane:whole:8]) for lane in range(8))
    return total(items[whole:], ((a + b) + (c + d)) + ((e + f) + (g + h)))
