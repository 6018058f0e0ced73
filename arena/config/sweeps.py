"""The values of a swept option: a list, names with their values, a span, or a glob of files."""

import logging
import os
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from arena.common.text import find, fold, in_natural_order, read_span, split_reference

from .document import Map
from .entries import file_of
from .globs import Match, matches, split_pattern
from .mistakes import Mistakes, Where
from .specs import HARNESS_KEYS

log = logging.getLogger(__name__)

MAX_AGENTS = 10_000
_PATH_OPTIONS = ("file", "folder", "heuristic")  # in any other, a listed `*` may be meant as text
_NAMES_OF_ENDS = ({"low", "high"}, {"min", "max"}, {"from", "to"}, {"start", "stop"})
_FORMS = (
    "must be a list of one or more values to try, such as [2, 4]; or a span such as 2-6, a glob "
    "of files, or names with their values, such as {Mine: mine.py:score, Runs: consecutive}"
)


class Choice(NamedTuple):
    """One value of a swept option."""

    value: Any
    name: str = ""  # that stands for it in the results
    is_match: bool = False  # a path from the config's folder, which a glob found
    why_missing: str = ""


def read_sweep(written: Any, where: Where, path: str, folder: Path, mistakes: Mistakes) -> Map:
    """Each option's list of `Choice`s."""
    sweep = Map(where)
    if written is None:
        return sweep
    if not isinstance(written, Map):
        mistakes.add(where, path, "must map options to lists of values, such as {depth: [2, 4]}")
        return sweep
    for key, values in written.items():
        try:
            choices = _choices(key, values, folder)
            sweep.put(find(key, HARNESS_KEYS) or key, choices, written.where(key))
        except ValueError as error:
            mistakes.add(written.where(key), f"{path}.{key}", error)
    return sweep


def with_choices(definition: Map, chosen: Map, folder: Path) -> Map:
    """The definition of one variant."""
    variant = definition.merged(chosen)
    variant.update({key: choice.value for key, choice in chosen.items()})
    # An agent's own options reach it as they are, and it runs in the folder of its file.
    home = (folder / Path(split_reference(file_of(variant) or "")[0]).expanduser()).parent
    for key, choice in chosen.items():
        if choice.is_match and "." in key and file_of(variant) and not Path(choice.value).anchor:
            variant[key] = Path(os.path.relpath(folder / choice.value, home)).as_posix()
    return variant


def _choices(key: str, values: Any, folder: Path) -> list[Choice]:
    """Raises ValueError."""
    if fold(key) in HARNESS_KEYS[1:]:
        raise ValueError("cannot be swept")
    if isinstance(values, dict) and values:
        return _named(key, values)
    if isinstance(values, list) and values:
        is_path = bool(find(key, _PATH_OPTIONS))
        expanded = (_files(v, folder) if is_path and _is_glob(v) else [Choice(v)] for v in values)
        return [choice for choices in expanded for choice in choices]
    if _is_glob(values):
        return _files(values, folder)
    if (span := read_span(values)) is None:
        raise ValueError(_FORMS)
    if not 0 < span.stop - span.start <= MAX_AGENTS:
        raise ValueError(f"a span goes upwards, over at most {MAX_AGENTS:,} values: not {values}")
    return list(map(Choice, span))


def _named(key: str, values: dict[str, Any]) -> list[Choice]:
    for name, value in values.items():
        if value is None and ":" in name:
            raise ValueError(f"{name}: put a space after the colon that ends a name")
        if not name.strip() or not name.isprintable():
            raise ValueError(f"{name!r} cannot name a value: a name is one line of text")
    if any(ends <= set(map(fold, values)) for ends in _NAMES_OF_ENDS):
        names = ", ".join(values)
        log.warning("sweep.%s: %s each name one value. For all between, write 2-6", key, names)
    return [Choice(value, name) for name, value in values.items()]


def _is_glob(value: Any) -> bool:
    return isinstance(value, str) and "*" in value


def _files(written: str, folder: Path) -> list[Choice]:
    pattern, member = split_pattern(written)
    found = {match.path: match for match in matches(pattern, folder, Path.exists)}
    if not found:
        raise ValueError(f"nothing matches {folder / pattern}")
    names = {path: _name(match, pattern) for path, match in found.items()}
    return [
        Choice(
            f"{path}:{member}" if member else path,
            names[path],
            is_match=True,
            why_missing=found[path].why_missing,
        )
        for path in in_natural_order(found)
    ]


def _name(match: Match, pattern: str) -> str:
    """The folders and the file that hold a `*`, without the suffix that all have."""
    wild, steps = pattern.split("/"), match.path.split("/")
    starred = [number for number, step in enumerate(wild) if "*" in step]
    if not match.why_missing:  # a missing one's path is short already
        steps = steps[: len(steps) - len(wild[starred[-1] + 1 :])]
    name = "/".join(steps[starred[0] :]) or match.path
    return name.removesuffix(PurePosixPath(pattern).suffix) or name
