"""What an author's search passes for a side: one that stays, or one that changes with the turn."""

import ast
import enum
from collections.abc import Iterable, Iterator

from arena.usercode.definitions import name_in

from ..finding.passing import argument_of, parameters_in


class Passing(enum.Enum):
    STAYS = enum.auto()  # for the whole search, as the bot's own colour does
    TURN = enum.auto()  # `board.turn`
    ALTERNATES = enum.auto()  # from ply to ply, as a flag does
    NEGATED = enum.auto()  # likewise, between 1 and -1


def passings(trees: Iterable[ast.Module], name: str, place: int, keyword: str) -> set[Passing]:
    """Look at one argument in each call of a function by the user's other functions."""
    functions = [n for tree in trees for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)]
    return set(_passings(functions, name, place, keyword, set()))


def _passings(
    functions: list[ast.FunctionDef], name: str, place: int, keyword: str, seen: set[object]
) -> Iterator[Passing]:
    if (name, keyword) in seen:
        return
    seen.add((name, keyword))
    for caller in functions:
        own = parameters_in(caller)
        for given in _arguments(caller, name, place, keyword):
            yield from _kinds(given, own, is_recursive=caller.name == name)
            if isinstance(given, ast.Name) and given.id in own:
                yield from _passings(functions, caller.name, own.index(given.id), given.id, seen)


def _arguments(caller: ast.FunctionDef, name: str, place: int, keyword: str) -> Iterator[ast.expr]:
    for call in ast.walk(caller):
        if isinstance(call, ast.Call) and name_in(call.func) == name:
            yield from argument_of(call, place, keyword)


def _kinds(given: ast.expr, parameters: list[str], *, is_recursive: bool) -> Iterator[Passing]:
    match given:
        case ast.UnaryOp(ast.USub(), ast.Name()):
            yield Passing.NEGATED
        case ast.Name(name) if name in parameters:
            if is_recursive:
                yield Passing.STAYS
        case _ if is_recursive:
            yield Passing.ALTERNATES
        case ast.Attribute(_, "turn"):
            yield Passing.TURN
        case ast.Attribute(ast.Name("self")):
            yield Passing.STAYS
