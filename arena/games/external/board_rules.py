"""From four functions on a board to a game. Random games find most mistakes in them first."""

import functools
import itertools
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from arena.common.errors import InputError, RulesError
from arena.common.text import listing, shorten
from arena.games.state import BLOCKED
from arena.usercode.functions import line_of, takes

from .board import Board, BoardState, FileRules, Guess
from .calling import FAILURES, call_rule, failed
from .handle import GOING_ON
from .names import OptionalNames
from .stack import Addresses, Layout

FUNCTIONS = {
    "start": (),
    "legal_moves": ("board", "player"),
    "play": ("board", "move", "player"),
    "winner": ("board", "player"),
}

_MOST_CELLS = 10_000
_SAMPLE_GAMES, _SAMPLE_PLIES = 20, 600  # random play stops after the game that reaches either
_MOST_COMPARED = 2000  # states of one game, between compiled rules and Python's
_SHORTEST_MASK = 3
_ASKED_AGAIN = 3
_PLIES_WITHOUT_CHANGE = 30
_NO_CHANCE = "keep all of the state in the board, and leave nothing to chance"

Games = list[list[BoardState]]  # the states of each


def first_state(members: Mapping[str, Any], files: list[Path], names: OptionalNames) -> BoardState:
    """Make the first state from the members of a module, or from the methods of an object."""
    functions = {name: _function(members.get(name), name, files[0].name) for name in FUNCTIONS}
    board, moves = _first_board(functions["start"], files[0].name), names.moves()
    rows, columns = board.shape
    layout = Layout(board.size, columns, len(moves), lists_for_waiter=True)
    rules = FileRules(files, functions, (rows, columns), moves, layout, names.max_plies())
    return BoardState(rules, board, 1, ())


def try_out(start: BoardState, again: Sequence[BoardState], names: OptionalNames) -> dict[str, Any]:
    """Check the rules, and give the fields of their `Game`. `again` are from further imports."""
    rules, drawn = start.rules, names.drawn(start.rules.shape)
    games = _random_games(start)
    for twin in again:
        _check_same_rules(games, twin)
    rules.guess = None if names.pieces() else _guess_board(games, drawn)
    pieces = rules.guess.pieces if rules.guess else names.pieces()
    if pieces != "numbers":
        rules.layout = rules.layout._replace(piece_rows=drawn[0], piece_columns=drawn[1])
    elif names.lines(drawn):
        raise InputError(
            f"{rules.file}: LINE_LENGTH needs a board on which 1 and 2 are the players' pieces. "
            'If this is one, say so with BOARD_HOLDS = "discs"'
        )
    else:
        rules.sides = _numbers_of_the_sides(games, drawn)
    if names.may_compile():
        sample = [state for game in games for state in game[:-1][:_MOST_COMPARED]]
        rules.compile = functools.partial(_compile, rules, sample)
    example = rules.moves[start.legal()[0]]
    return {
        "start": start,
        "moves": rules.moves,
        "notation": f"its {'name' if isinstance(example, str) else 'number'}, such as {example}",
        "shape": rules.shape,
        "drawn_shape": drawn,
        "pieces": pieces,
        "label_at": functools.partial(_label, names.symbols(), pieces != "numbers"),
        "lines": names.lines(drawn),
        "row_labels": names.labels("ROW_LABELS", drawn[0]),
        "column_labels": names.labels("COLUMN_LABELS", drawn[1]),
        "sample": zlib.crc32(b"".join(state.memory for state in games[0])),
    }


def _compile(rules: FileRules, sample: Sequence[BoardState]) -> Addresses | str:
    from .compiling import compile_rules  # which imports Numba

    return compile_rules(rules, sample)


def _function(function: Any, name: str, file: str) -> Callable[..., Any]:
    function = getattr(function, "py_func", function)  # it may be compiled already
    wanted = f"{name}({', '.join(FUNCTIONS[name])})"
    if not callable(function):
        needed = listing(list(FUNCTIONS), len(FUNCTIONS))
        raise InputError(
            f"{file} has no function {wanted}. A game needs {needed}: "
            "`arena init --game` writes an example"
        )
    if not takes(function, len(FUNCTIONS[name])):
        raise InputError(f"{file}: {name} ({line_of(function)}) must be {wanted}")
    return function  # type: ignore[no-any-return]


def _first_board(start: Callable[[], Any], file: str) -> Board:
    try:
        given, again = call_rule(start, ()), call_rule(start, ())
    except FAILURES as error:
        raise failed(f"{file}: start", error, start, "when called") from None
    named = f"{file}: start ({line_of(start)})"
    try:
        board = np.array(given)
        with np.errstate(invalid="ignore"):
            is_whole = board.dtype.kind in "biuf" and bool((board.astype(np.int64) == board).all())
    except ValueError:
        is_whole = False
    if not is_whole or board.ndim != 2 or not 0 < board.size <= _MOST_CELLS:
        raise RulesError(
            f"{named} must return a 2-D array of 1 to {_MOST_CELLS:,} whole numbers, such as "
            f"np.array([[3, 4, 5]]), not {shorten(' '.join(repr(given).split()))}"
        )
    if not np.array_equal(board, again):
        raise RulesError(f"{named} gives another board each time, and a game can have no chance")
    return board.astype(np.int64)


def _label(
    symbols: dict[int, str], holds_pieces: bool, state: BoardState, row: int, column: int
) -> str:
    content = int(state.board[row, column])
    return symbols.get(content, "" if holds_pieces and 0 <= content <= BLOCKED else str(content))


def _random_games(start: BoardState) -> Games:
    rules = start.rules
    if start.result != GOING_ON:
        cure = "return None while the game goes on"
        raise rules.mistake("winner", f"returned {start.result}", (), cure)
    _refuse_a_mask(start)
    games: Games = []
    while len(games) < _SAMPLE_GAMES and sum(map(len, games)) < _SAMPLE_PLIES:
        states = start.random_game(len(games))
        games.append(list(itertools.islice(states, _PLIES_WITHOUT_CHANGE + 1)))
        _refuse_an_unchanged_board(games[-1])
        games[-1] += states
    _ask_again(games, rules, "answers differently when asked again")
    return games


def _refuse_an_unchanged_board(states: list[BoardState]) -> None:
    if len(states) > _PLIES_WITHOUT_CHANGE and len({state.memory for state in states}) == 1:
        what = "never changes the board, so the game never ends,"
        cure = "change the cells of `board` itself, and not those of a copy"
        raise states[0].rules.mistake("play", what, states[-1].line, cure)


def _refuse_a_mask(start: BoardState) -> None:
    """Refuse a mask of the legal moves, which would pass for the moves 0 and 1."""
    if start.legal()[-1] > 1:
        return
    given = list(start.rules.call_function("legal_moves", (), start.board.copy(), 1))
    if len(given) >= _SHORTEST_MASK and len(given) in (start.board.size, *start.board.shape):
        cure = "return the numbers of the legal moves, as np.flatnonzero(mask) does"
        raise start.rules.mistake("legal_moves", "returned a mask of 0s and 1s", (), cure)


def _check_same_rules(games: Games, start: BoardState) -> None:
    differs = "answers differently each time that the file is imported,"
    if start != games[0][0]:
        raise start.rules.mistake("start", differs, (), _NO_CHANCE)
    _ask_again(games, start.rules, differs)


def _ask_again(games: Games, rules: FileRules, differs: str) -> None:
    """Ask about every move of the first game, and several times about each game's end."""
    ends = [(game[-2], game[-1]) for game in games]
    for state, child in [*itertools.pairwise(games[0][:_SAMPLE_PLIES]), *ends * _ASKED_AGAIN]:
        if name := _changed_its_answer(rules, state, child):
            line = state.line if name == "legal_moves" else child.line
            raise rules.mistake(name, differs, line, _NO_CHANCE)


def _changed_its_answer(rules: FileRules, state: BoardState, child: BoardState) -> str | None:
    again = BoardState(rules, state.board, state.seat, state.line)
    if again.result != state.result:
        return "winner"
    if again.legal() != state.legal():
        return "legal_moves"
    if (twin := again.play(child.line[-1])) != child:
        return "play"
    return "winner" if twin.result != child.result else None


def _changes(games: Games, drawn: tuple[int, int]) -> Iterator[tuple[int, Board, Board]]:
    """Yield each move's seat, the numbers that it wrote, and the drawn board after it."""
    for game in games:
        for state, child in itertools.pairwise(game):
            before, after = (each.board[: drawn[0], : drawn[1]] for each in (state, child))
            yield state.seat, after[after != before], after


def _guess_board(games: Games, drawn: tuple[int, int]) -> Guess:
    """Take 1 and 2 for the players' pieces if neither side ever writes the other's number."""
    seen: set[int] = set()
    for seat, numbers, after in _changes(games, drawn):
        if 3 - seat in numbers:
            return Guess("numbers", is_doubtful=True)
        seen.update(np.unique(after).tolist())
    if seen >= {1, 2}:
        return Guess("discs", is_doubtful=not seen <= {0, 1, 2})
    return Guess("numbers", is_doubtful=False)


def _numbers_of_the_sides(games: Games, drawn: tuple[int, int]) -> tuple[int, int] | None:
    """Find the pieces on a board where each side only ever writes a number of its own."""
    written: tuple[set[int], set[int]] = set(), set()
    for seat, numbers, _ in _changes(games, drawn):
        written[seat - 1].update(numbers[numbers != 0].tolist())
    first, second = written
    if len(first) == len(second) == 1 and first != second:
        return first.pop(), second.pop()
    return None
