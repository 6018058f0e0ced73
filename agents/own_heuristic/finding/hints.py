"""What the way in which a function uses a variable says of that variable."""

import ast
from collections.abc import Iterable, Iterator

from arena.usercode.definitions import name_in

from .names import is_a_board


def outer_indices(nodes: Iterable[ast.AST]) -> set[str]:
    """Name what it takes from a board first, as in `for row in board` and `board[row]`."""
    found: set[str] = set()
    for node in nodes:
        match node:
            case (
                ast.For(first, board)
                | ast.comprehension(first, board)
                | ast.Subscript(board, ast.Tuple([first, *_]) | first)
            ) if is_a_board(name_in(board)):
                found.update(map(name_in, ast.walk(first)))
    return found


def keys_of(holders: set[str], nodes: Iterable[ast.AST]) -> list[str]:
    """List the words by which it indexes variables of these names."""
    found = []
    for node in nodes:
        match node:
            case ast.Subscript(ast.Name(holder), ast.Constant(str(key))) if holder in holders:
                found.append(key)
    return list(dict.fromkeys(found))


def words_compared_with(name: str, function: ast.AST) -> list[str]:
    """List the words that a variable is compared with, such as the modes that it may name."""
    values = (getattr(each, "value", None) for each in _equated_with(name, function))
    return [each for each in values if isinstance(each, str)]


def is_compared_with_a_name(name: str, function: ast.AST) -> bool:
    """Say whether a variable is compared as in `turn == State.BLACK`, unlike a flag or a list."""
    return any(map(name_in, _equated_with(name, function)))


def _equated_with(name: str, function: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(function):
        match node:
            case ast.Compare(left, [ast.Eq() | ast.Is()], [right]):
                yield from (b for a, b in ((left, right), (right, left)) if name_in(a) == name)
