"""What a homemade engine imports from lichess-bot, which need not be installed."""

import ast
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

from arena.usercode.importing import Namespace

from .kind import Turn

EXAMPLES = ("ExampleEngine", "RandomMove", "Alphabetical", "FirstMove", "ComboEngine")
_SHARE_TO_THINK = 0.8  # of the time for a move, so that an engine that takes all of it is in time


class MinimalEngine:
    def __init__(self, commands: Any = (), options: Any = None, *_: Any, **named: Any) -> None:
        self.engine_name = named.get("name") or type(self).__name__
        self.options = options or {}


def _any_type(name: str) -> type:
    """Give `object` for any other name, since engines use those only as types."""
    if name.startswith("__"):
        raise AttributeError(name)
    return object


_MEMBERS: Namespace = {"MinimalEngine": MinimalEngine, "__getattr__": _any_type}


def _module(name: str) -> ModuleType:
    _any_type(name)  # which refuses Python's own names, such as `__file__`
    module = ModuleType(name)
    vars(module).update(_MEMBERS)
    return module


STAND_INS = {"lib": _MEMBERS | {"__getattr__": _module}, "lib.*": _MEMBERS}
"""What a file may import from `lib`, should lichess-bot's own files be missing."""


def modules() -> dict[str, ModuleType]:
    """Make the modules that replace lichess-bot's own, even where those are present."""
    names = "engine_wrapper", "lib.engine_wrapper", "lib.types", "lib.lichess_types"
    return {name: _module(name) for name in names}


def is_used_in(tree: ast.Module) -> bool:
    return any(
        isinstance(n, ast.alias) and n.name == MinimalEngine.__name__ for n in ast.walk(tree)
    )


def searcher(kind: Any, options: dict[str, Any]) -> Callable[[Any, Turn], Any]:
    """Build an engine as lichess-bot does, with `options` as its `homemade_options`."""
    engine = _called(kind, [], dict(options), None, None, None, False)

    def search(board: Any, turn: Turn) -> Any:
        import chess.engine

        limit, play_result = chess.engine.Limit(**_times(turn)), chess.engine.PlayResult(None, None)
        return _called(engine.search, board, limit, False, False, play_result)

    return search


def _times(turn: Turn) -> dict[str, Any]:
    clock, seconds = turn.clock, turn.seconds
    sides = clock.by_seat(turn.position.to_move) if clock else ((seconds, 0), (seconds, 0))
    (white_clock, white_inc), (black_clock, black_inc) = sides
    return {
        "time": None if clock and seconds == clock.left else _SHARE_TO_THINK * turn.budget,
        "white_clock": white_clock,
        "black_clock": black_clock,
        "white_inc": white_inc,
        "black_inc": black_inc,
        "remaining_moves": clock and clock.moves_to_go,
    }


def _called(function: Any, *arguments: Any) -> Any:
    """Pass as many arguments as it takes, since engines for an older lichess-bot take fewer."""
    taken = inspect.signature(function).parameters.values()
    if any(each.kind is each.VAR_POSITIONAL for each in taken):
        return function(*arguments)
    return function(*arguments[: sum(each.kind <= each.POSITIONAL_OR_KEYWORD for each in taken)])
