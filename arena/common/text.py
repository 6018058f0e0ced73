"""Text from and for people: names as they type them, files as they save them, and messages."""

import difflib
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

from .errors import InputError

CODE_SUFFIXES = (".py", ".ipynb")
ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".tar", ".zip")  # in which submissions arrive
MAX_FILE_BYTES = 16 * 2**20
_MOST_CHOICES_LISTED = 20
_OMISSION = "[...]"
_FRACTION = re.compile(r"(?<![\d.vV])0\.\d+(?![.\d]*\.\d)")  # but not v0.5, or 0.5.1


def fold(name: object) -> str:
    """Reduce a name to a form that ignores case, separators and the spelling of "centre"."""
    text = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r"[\s_\-\u2010-\u2015]+", "", text).replace("center", "centre")


def find(name: object, choices: Iterable[str]) -> str | None:
    """Give the choice that `name` spells, however loosely, or None."""
    choices = list(choices)
    if name in choices:
        return str(name)
    folded = fold(name)
    return next((choice for choice in choices if fold(choice) == folded), None)


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """Word the message for a name that is none of `choices`, and suggest the nearest."""
    folded = {fold(choice): choice for choice in choices}
    message = f"unknown {what} {shorten(str(name))!r}"
    if not folded:
        return f"{message}: there are none"
    nearest = difflib.get_close_matches(fold(name)[:100], folded, n=1)
    message += f"; did you mean {folded[nearest[0]]!r}?" if nearest else "."
    listed = list(folded.values())
    more = ", ..." if len(listed) > _MOST_CHOICES_LISTED else ""
    return f"{message} Choose from: {', '.join(listed[:_MOST_CHOICES_LISTED])}{more}"


def pick(what: str, name: object, choices: Iterable[str]) -> str:
    """Give the choice that `name` spells, or raise `InputError` with a suggestion."""
    choices = list(choices)
    found = find(name, choices)
    if found is None:
        raise InputError(unknown(what, name, choices))
    return found


def split_reference(reference: str) -> tuple[str, str | None]:
    """Split `mine.py:score` into its path and the name. A Windows drive letter is no name."""
    path, _, name = reference.strip().rpartition(":")
    is_code = path.lower().endswith(CODE_SUFFIXES)
    parts = name.split(".") if is_code else [name]  # as in mine.py:Bot.score
    return (path, name) if path and all(map(str.isidentifier, parts)) else (reference.strip(), None)


def shorten(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def cut_middle(name: str, longest: int) -> str:
    """Shorten a name by leaving out its middle, since similar names often differ at the end."""
    if len(name) <= longest:
        return name
    return f"{name[: longest // 2]}…{name[len(name) - (longest - 1) // 2 :]}"


def abridged(text: str, longest: int) -> str:
    """Shorten a long text to its first lines and its last, where a traceback has its point."""
    if len(text) <= longest:
        return text
    text = "\n".join(_beginning(line, longest // 2) for line in text.split("\n"))
    if len(text) <= longest:
        return text
    start = text[: longest // 4].rpartition("\n")[0] or _beginning(text, longest // 4)
    return f"{start}\n{ending(text, longest - len(start) - 1)}"


def _beginning(line: str, longest: int) -> str:
    if len(line) <= longest:
        return line
    start = line[: longest - len(_OMISSION) - 1]
    return f"{start.rpartition(' ')[0].rstrip() or start} {_OMISSION}"


def ending(text: str, longest: int) -> str:
    """Keep the end of a long text, from the start of a line or else of a word."""
    if len(text) <= longest:
        return text
    end = text[len(text) - longest + len(_OMISSION) + 1 :]
    for separator in "\n ":
        if len(rest := end.partition(separator)[2]) >= len(end) / 2:
            return f"{_OMISSION}{separator}{rest}"
    return f"{_OMISSION}{end}"


def value_text(value: Any) -> str:
    """Write an option's value as it stands in an agent's name, such as 1/25/100."""
    if isinstance(value, list | tuple):
        return "/".join(map(value_text, value))
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{value_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    if callable(value):
        return str(getattr(value, "__name__", type(value).__name__))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def in_natural_order(texts: Iterable[str]) -> list[str]:
    """Sort texts by the numbers in them, so that step_9 comes before step_10."""
    parts = split_at_numbers(texts)

    def key(text: str) -> list[Any]:
        return [number_in(p) if n % 2 else p.casefold() for n, p in enumerate(parts[text])]

    return sorted(parts, key=key)


def split_at_numbers(texts: Iterable[str]) -> dict[str, list[str]]:
    """Split each text into words and numbers in turn.

    1.10 counts as two numbers, unless some text has a fraction such as 0.5.
    """
    texts = list(texts)
    digits = r"\d+(?:\.\d+)?" if any(map(_FRACTION.search, texts)) else r"\d+"
    return {text: re.split(rf"({digits}(?:[kKM](?![A-Za-z]))?)", text) for text in texts}


def number_in(part: str) -> float:
    """Read a number that `split_at_numbers` found, such as 10, 0.5 or 250k."""
    return float(part.rstrip("kKM")) * {"k": 1e3, "K": 1e3, "M": 1e6}.get(part[-1], 1)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def size_text(size: float) -> str:
    """Write a number of bytes, such as 1.2 MB."""
    for unit, bytes_in_it in (("GB", 2**30), ("MB", 2**20), ("kB", 2**10)):
        if size >= bytes_in_it:
            return f"{size / bytes_in_it:.1f}".removesuffix(".0") + f" {unit}"
    return plural(int(size), "byte")


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Read a user's text file, whichever editor saved it, and make its line ends plain."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes // 2**20} MB")
    try:
        text = data.decode(json.detect_encoding(data))  # which tells UTF-8, 16 and 32 apart
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not UTF-8 or UTF-16 text; save it as UTF-8") from None
    return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff"))


def listing(names: Sequence[str], most: int = 3, conjunction: str = "and") -> str:
    """Join names as "a, b and c", or as "a, b, c and 4 more" if there are many."""
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def say(text: str, stream: TextIO | None = None) -> None:
    """Print at once, by default to stderr. A reader that has left, as `head` does, is no error."""
    stream = stream or sys.stderr
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        discard_output(stream)


def discard_output(stream: TextIO) -> None:
    """Send a stream that has failed to the null device, so that it cannot fail again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
