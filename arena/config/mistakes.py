"""Collecting what is wrong with a config, so that the user hears of all of it at once."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from arena.common.errors import InputError
from arena.common.text import plural, shorten, unknown

_MOST_SHOWN = 20


class Where(NamedTuple):
    source: str  # a file, or the flag that gave the value
    line: int | None = None

    def __str__(self) -> str:
        return self.source if self.line is None else f"{self.source}:{self.line}"


class Mistakes:
    def __init__(self) -> None:
        self._found: dict[str, Where] = {}  # a sweep repeats its mistakes; a dict does not

    def __bool__(self) -> bool:
        return bool(self._found)

    def add(self, where: Where, key: str, message: object) -> None:
        parts = (where, key.strip("."), message)
        self._found[": ".join(str(part) for part in parts if part)] = where

    @contextlib.contextmanager
    def noting(self, where: Where, key: str) -> Iterator[None]:
        """Note an `InputError` from the block as a mistake at this key, and go on."""
        try:
            yield
        except InputError as error:
            self.add(where, key, error)

    def raise_any(self) -> None:
        if not self._found:
            return
        lines = sorted(self._found, key=lambda text: self._found[text].line or 0)
        if len(lines) == 1:
            raise InputError(lines[0])
        shown = [*lines[:_MOST_SHOWN], *(["..."] if len(lines) > _MOST_SHOWN else [])]
        raise InputError("\n".join([f"{plural(len(lines), 'mistake')}:", *shown]))


def explain(error: ValidationError, fields: Iterable[str]) -> list[tuple[str, str]]:
    """Give each complaint of a model as its top-level key ("" for none) and plain words."""
    return [(str(e["loc"][0]) if e["loc"] else "", _words(e, fields)) for e in error.errors()]


def _words(error: Mapping[str, Any], fields: Iterable[str]) -> str:
    match error["type"]:
        case "value_error":
            return str(error["ctx"]["error"])
        case "extra_forbidden":
            return unknown("option", error["loc"][-1], fields)
        case "missing":
            return "is required"
        case "bool_parsing" | "bool_type":
            wanted = "must be true or false"
        case _:
            wanted = error["msg"].replace("Input should", "must")
    inner = "".join(f"{step} " for step in error["loc"][1:2] if str(step).isidentifier())
    return f"{inner}{wanted}, not {shorten(str(error['input']))}"
