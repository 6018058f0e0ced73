"""YAML as plain values that remember where they were written."""

import io
import itertools
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from arena.common.errors import InputError
from arena.common.text import plural, shorten

from .mistakes import Mistakes, Where

MAX_VALUES = 500_000  # after aliases are expanded
MAX_NESTING = 50
_TAG = "tag:yaml.org,2002:"


class Map(dict[str, Any]):
    """A mapping that knows where it and each of its keys were written."""

    def __init__(self, origin: Where) -> None:
        self.origin = origin
        self.anchors: set[str] = set()  # keys under which a YAML anchor is defined
        self._places: dict[str, Where] = {}

    def where(self, key: str) -> Where:
        return self._places.get(key, self.origin)

    def put(self, key: str, value: Any, where: Where) -> None:
        self[key] = value
        self._places[key] = where

    def merged(self, *others: "Map") -> "Map":
        """Make a copy, with the entries of any other mappings laid over it."""
        result = Map(self.origin)
        for source in (self, *others):
            for key, value in source.items():
                result.put(key, value, source.where(key))
        return result


class Seq(list[Any]):
    """A list that knows where each of its items was written."""

    def __init__(self, items: list[Any], places: list[Where]) -> None:
        super().__init__(items)
        self.places = places


def parse(text: str, source: str, mistakes: Mistakes, *, numbered: bool = True) -> Any:
    """Read YAML. `numbered` is off for a one-liner from the command line."""
    # Text copied from a web page is often indented with no-break spaces.
    text = text.replace("\u00a0", " ")
    yaml = YAML(typ="safe", pure=True)
    yaml.composer.warn_double_anchors = False
    try:
        root = yaml.compose(text)
    except MarkedYAMLError as error:
        raise InputError(_syntax_message(error, text, source, numbered)) from None
    except (YAMLError, AssertionError, ValueError) as error:
        raise InputError(f"{source}: not valid YAML: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise InputError(f"{source}: nested more than {MAX_NESTING} deep") from None
    if root is not None and _expanded_size(root, {}) > MAX_VALUES:
        raise InputError(f"{source}: its aliases expand to over {MAX_VALUES:,} values")
    return None if root is None else _Reader(yaml, source, numbered, mistakes).value(root, 0)


def _expanded_size(node: Node, known: dict[int, int]) -> int:
    """Count the values that a node has once its aliases are expanded, without expanding them."""
    if isinstance(node, ScalarNode):
        return 1
    if id(node) not in known:
        known[id(node)] = 1  # for an alias inside itself, which the reader refuses
        children = itertools.chain(*node.value) if isinstance(node, MappingNode) else node.value
        known[id(node)] += sum([_expanded_size(child, known) for child in children])
    return known[id(node)]


def _syntax_message(error: MarkedYAMLError, text: str, source: str, numbered: bool) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    lines = text.split("\n")
    for number in (line, line - 1):
        if 0 < number <= len(lines) and re.match(r"[^#]*\t", lines[number - 1]):
            return f"{Where(source, number if numbered else None)}: use spaces: YAML allows no tabs"
    message = f"{Where(source, line if numbered else None)}: not valid YAML: {error.problem}"
    if error.context_mark and numbered:
        message += f" ({error.context}, from line {error.context_mark.line + 1})"
    if "alias" in message and re.search(r"\*[^\w\s]", text):
        message += "; put a glob that begins with * in quotes"
    if "mapping values are not allowed" in message or "expected <block end>" in message:
        message += "; check the indentation, and that a space follows each colon"
    return message


class _Reader:
    def __init__(self, yaml: YAML, source: str, numbered: bool, mistakes: Mistakes) -> None:
        self._yaml, self._source, self._numbered, self._mistakes = yaml, source, numbered, mistakes
        self._anchors = 0

    def value(self, node: Node, nesting: int) -> Any:
        self._anchors += node.anchor is not None
        if nesting > MAX_NESTING:
            raise InputError(
                f"{self._where(node)}: nested more than {MAX_NESTING} deep; "
                "does an alias contain itself?"
            )
        if not str(node.tag).startswith(_TAG) or "python" in str(node.tag):
            raise InputError(f"{self._where(node)}: the tag {node.tag} has no meaning here")
        if isinstance(node, MappingNode):
            return self._mapping(node, nesting + 1)
        if isinstance(node, SequenceNode):
            items = [self.value(item, nesting + 1) for item in node.value]
            return Seq(items, [self._where(item) for item in node.value])
        if str(node.tag).removeprefix(_TAG) not in ("null", "bool", "int", "float"):
            return node.value
        try:
            return self._yaml.constructor.construct_object(node)
        except (ValueError, LookupError):
            return node.value

    def _mapping(self, node: MappingNode, nesting: int) -> Map:
        own, inherited = Map(self._where(node)), []
        for key_node, value_node in node.value:
            where, anchors_before = self._where(key_node), self._anchors
            if not isinstance(key_node, ScalarNode):
                raise InputError(f"{where}: a key must be plain text; quote it")
            key, value = key_node.value, self.value(value_node, nesting)
            if key_node.tag == _TAG + "merge":
                inherited += value if isinstance(value, list) else [value]
                if not all(isinstance(base, Map) for base in inherited):
                    raise InputError(f"{where}: <<: only mappings can be merged")
            elif key in own:
                message = f"given twice (first at {own.where(key)}); keep one"
                self._mistakes.add(where, shorten(key), message)
            else:
                own.put(key, value, where)
                if self._anchors > anchors_before:
                    own.anchors.add(key)
        result = Map(own.origin).merged(*reversed(inherited), own)
        result.anchors = own.anchors
        return result

    def _where(self, node: Node) -> Where:
        return Where(self._source, node.start_mark.line + 1 if self._numbered else None)


def from_python(value: Any, where: Where, nesting: int = 0) -> Any:
    """Copy Python values into the form that `parse` gives."""
    if nesting > MAX_NESTING:
        raise InputError(f"{where}: nested more than {MAX_NESTING} deep")
    if isinstance(value, Mapping):
        result = Map(where)
        result.update({str(k): from_python(v, where, nesting + 1) for k, v in value.items()})
        return result
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return Seq([from_python(v, where, nesting + 1) for v in value], [where] * len(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def plain(value: Any, leaf: Callable[[Any], Any] = lambda value: value) -> Any:
    """Copy a value into ordinary dicts and lists, with `leaf` applied to everything else in it."""
    if isinstance(value, dict):
        return {key: plain(item, leaf) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, leaf) for item in value]
    return leaf(value)


def int_if_whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def value_at(value: Any, path: Sequence[str]) -> Any:
    """Follow a dotted path, such as `weights.2`, into a value. Lists count from 1."""
    for step in path:
        value = value.get(step) if isinstance(value, dict) else value[_index(value, step)]
    return value


def replaced(value: Any, path: Sequence[str], new: Any) -> Any:
    """Copy a value with `new` at a dotted path. Raise ValueError if the path leads nowhere."""
    if not path:
        return new
    step, rest = path[0], path[1:]
    if isinstance(value, dict) or (value is None and not step.isdecimal()):
        entries = dict(value or {})
        return entries | {step: replaced(entries.get(step), rest, new)}
    index = _index(value, step)
    return [*value[:index], replaced(value[index], rest, new), *value[index + 1 :]]


def _index(value: Any, step: str) -> int:
    if not isinstance(value, list | tuple):
        raise ValueError(f"{shorten(str(value))} has no part {step!r}")
    if not (step.isdecimal() and 1 <= int(step) <= len(value)):
        raise ValueError(
            f"there is no item {step!r}: the list has {plural(len(value), 'item')}, counted from 1"
        )
    return int(step) - 1


def to_yaml(value: Any) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(plain(value, _printable), text)
    return text.getvalue()


def _printable(value: Any) -> Any:
    if value is None or type(value) in (str, int, float, bool):
        return value
    return f"<{getattr(value, '__qualname__', type(value).__qualname__)}>"
