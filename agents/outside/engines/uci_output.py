"""What a UCI engine prints: its replies, the options that it offers, and its search."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from arena.agent import WIN_SCORE, Fault
from arena.common.text import find, fold, listing, unknown

_REPLIES = (b"bestmove", b"readyok", b"uciok")
_OPTION = re.compile(r"option\s+name\s+(.+?)\s+type\s+(\w+)(.*)")
_OTHER_LINE = re.compile(rb" multipv (?!1\b)")
_SCORE = re.compile(rb" score (cp|mate) ([-+]?\d{1,9})\b")
_DEPTH, _NODES = re.compile(rb" depth (\d{1,4})\b"), re.compile(rb" nodes (\d{1,13})\b")
_MOST_OPTIONS = 10_000
_SWITCHES = {"on": "true", "yes": "true", "off": "false", "no": "false"}


class Output:
    """Picks out one process's replies, and keeps the latest lines on its search."""

    def __init__(self) -> None:
        self.declarations: list[bytes] = []
        self.forget_search()

    def forget_search(self) -> None:
        self._exact = self._bound = self._with_depth = self._with_nodes = b""

    def __call__(self, line: bytes) -> bytes | None:
        if line.startswith(b"info string"):
            return None
        line = line.strip()
        if line.startswith(b"info"):
            self._note(line.partition(b" string")[0])
        elif line.startswith(_REPLIES):
            return line
        elif line.startswith(b"option") and len(self.declarations) < _MOST_OPTIONS:
            self.declarations.append(line)
        return None

    def _note(self, info: bytes) -> None:
        if b" nodes " in info:
            self._with_nodes = info
        if b" depth " in info:
            self._with_depth = info
        if b" score " in info and not _OTHER_LINE.search(info):
            if b"bound" in info:
                self._bound = info
            else:
                self._exact = info

    def search(self) -> tuple[int | None, int, int]:
        """Give the score, as in a `Decision`, the depth and the nodes."""
        scored = self._exact or self._bound
        depth = _DEPTH.search(scored) or _DEPTH.search(self._with_depth)
        nodes, score = _NODES.search(self._with_nodes), None
        if found := _SCORE.search(scored):
            score = int(found[2]) if found[1] == b"cp" else _mate_in(int(found[2]))
        return score, int(depth[1]) if depth else 0, int(nodes[1]) if nodes else 0

    def line(self) -> list[str]:
        """Give the principal variation, and any words after it."""
        return (self._exact or self._bound).partition(b" pv ")[2].decode(errors="replace").split()

    def doing(self) -> str:
        """Say how far the search had got, for the message of a timeout."""
        _, depth, nodes = self.search()
        if depth or nodes:
            return f": it had searched {nodes:,} nodes, to depth {depth}"
        return ": it stalled, or searched without a word"


def _mate_in(moves: int) -> int:
    return WIN_SCORE - (2 * moves - 1) if moves > 0 else -WIN_SCORE - 2 * moves


class Declared(NamedTuple):
    kind: str
    details: str  # such as "default 16 min 1 max 1024"


def declared_options(lines: Iterable[bytes]) -> dict[str, Declared]:
    found = (_OPTION.match(line.decode(errors="replace")) for line in lines)
    return {each[1]: Declared(each[2].lower(), each[3]) for each in found if each}


def settings_to_send(settings: Mapping[str, str], declared: Mapping[str, Declared]) -> list[str]:
    """Check each option, since an engine passes over a wrong one in silence."""
    lines = {}
    for written, value in settings.items():
        name = find(written, declared) if declared else written
        if name is None:
            raise Fault("crash", f"it has an {unknown('option', written, declared)}")
        if name in lines:
            raise Fault("crash", f"its option {name} is given twice, in different spellings")
        if name in declared and declared[name].kind == "check":
            value = _SWITCHES.get(value.lower(), value)
        if fold(name) == "ucichess960" and value != "false":
            raise Fault("crash", f"arena plays no Chess960: remove the option {name}")
        lines[name] = f"setoption name {name}{_value(name, value, declared.get(name))}"
    # Stockfish sizes its table by its threads.
    return [lines[name] for name in sorted(lines, key=lambda name: fold(name) != "threads")]


def _value(name: str, value: str, declared: Declared | None) -> str:
    kind, details = declared or ("string", "")
    if kind == "spin":
        ends = dict(re.findall(r"\b(min|max)\s+(-?\d+)", details))
        least, most = ends.get("min", value), ends.get("max", value)
        if not (re.fullmatch(r"-?\d{1,20}", value) and int(least) <= int(value) <= int(most)):
            span = " from {min} to {max}".format(**ends) if len(ends) == 2 else ""
            raise Fault("crash", f"its option {name} is a whole number{span}, not {value}")
    elif choices := _choices(kind, details):
        if (chosen := find(value, choices)) is None:
            wanted = listing(choices, len(choices), "or")
            raise Fault("crash", f"its option {name} must be {wanted}, not {value}")
        value = chosen
    return "" if kind == "button" else f" value {value}"


def _choices(kind: str, details: str) -> list[str]:
    if kind == "combo":
        return [choice.strip() for choice in re.split(r"\svar\s", details)[1:]]
    return {"check": ["true", "false"], "button": ["true"]}.get(kind, [])
