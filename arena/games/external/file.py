"""A game from one plain file: loading it, trying it out, and reading its optional names."""

import functools
import hashlib
import inspect
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ...errors import InputError, RulesError
from ...native import rng
from ...native.moveset import MAX_MOVES
from ...text import listing, shorten
from ...userfiles import FileWatch, changed_file, file_digest, with_siblings
from ...usermodules import described, line_of, load_module
from ..game import Game, Move, Square, straight_lines
from ..state import BLOCKED
from .board import Board, BoardState, FileRules
from .handle import GOING_ON
from .stack import Addresses, Layout
from .state import ENDLESS_PLIES

_FUNCTIONS = {
    "start": (),
    "legal_moves": ("board", "player"),
    "play": ("board", "move", "player"),
    "winner": ("board", "player"),
}
_PIECES = ("discs", "marks", "numbers")
_MOST_CELLS = 10_000
_LARGEST_LIMIT = 100_000
_SAMPLE_GAMES, _SAMPLE_PLIES = 20, 600  # random play stops after the game that reaches either

_loaded: dict[Path, Game] = {}


def game_in_file(file: Path) -> Game:
    """Loaded once a process, and again when one of its files has changed."""
    file = file.resolve()
    if not file.is_file():
        raise InputError(f"there is no file {file}")
    try:
        if file not in _loaded or changed_file(_loaded[file].files):
            _loaded[file] = _load(file)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from None
    return _loaded[file]


def _load(file: Path) -> Game:
    sources, read = with_siblings(file), []
    files = {str(source): file_digest(source) for source in sources}
    watch = FileWatch(file.parent, (), lambda how, name: read.append((how, name)))
    with watch.auditing():
        module = load_module(file)
        functions = {name: _function(module, name, file.name) for name in _FUNCTIONS}
        board = _first_board(functions["start"], file.name)
    for how, name in read:
        data = (file.parent / name).resolve()
        if how == "read" and ("written", name) not in read and data.is_file():
            files.setdefault(str(data), file_digest(data))

    names = _OptionalNames(module, file.name, board)
    moves, limit, drawn = names.moves(), names.max_plies(), names.drawn()
    shape = (len(board), len(board[0]))
    layout = Layout(board.size, shape[1], len(moves), lists_for_waiter=True)
    layout = layout._replace(draws_at_limit=bool(limit))
    rules = FileRules(file.name, functions, shape, moves, layout, limit or ENDLESS_PLIES)
    start = BoardState(rules, board, 1, ())
    games = _tried_out(start)
    pieces: Any = names.pieces() or ("discs" if _has_pieces(games, drawn) else "numbers")
    if pieces != "numbers":
        rules.layout = layout._replace(piece_rows=drawn[0], piece_columns=drawn[1])
    if getattr(module, "COMPILE", True):
        sample = [state for game in games for state in game[:-1]]
        rules.compile = functools.partial(_compile, rules, sources, sample)
    return Game(
        name=file.name,
        title=str(getattr(module, "TITLE", file.stem)),
        reference=str(file),
        files=files,
        version=int(hashlib.sha256(" ".join(files.values()).encode()).hexdigest()[:12], 16),
        start=start,
        moves=moves,
        notation=_notation(moves, start),
        shape=shape,
        drawn_shape=drawn,
        move_at=None,
        max_plies=rules.most_plies,
        pieces=pieces,
        label_at=functools.partial(_label, names.symbols(), pieces != "numbers"),
        lines=names.lines(drawn),
        row_labels=names.labels("ROW_LABELS", drawn[0]),
        column_labels=names.labels("COLUMN_LABELS", drawn[1]),
    )


def _compile(rules: FileRules, files: list[Path], sample: list[BoardState]) -> Addresses | str:
    from .compiling import compile_rules  # which imports Numba

    return compile_rules(rules, files, sample)


def _function(module: ModuleType, name: str, file: str) -> Callable[..., Any]:
    function = getattr(module, name, None)
    function = getattr(function, "py_func", function)  # it may be compiled already
    wanted = f"{name}({', '.join(_FUNCTIONS[name])})"
    if not callable(function):
        needed = listing(list(_FUNCTIONS), len(_FUNCTIONS))
        raise InputError(
            f"{file} has no function {wanted}. A game needs {needed}: "
            "`arena init --game` writes an example"
        )
    try:
        inspect.signature(function).bind(*_FUNCTIONS[name])
    except TypeError:
        raise InputError(f"{file}: {name} ({line_of(function)}) must be {wanted}") from None
    return function  # type: ignore[no-any-return]


def _first_board(start: Callable[[], Any], file: str) -> Board:
    try:
        given, again = start(), start()
    except (Exception, SystemExit) as error:
        raise RulesError(f"{file}: start raised {described(error, start)}") from None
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


def _tried_out(start: BoardState) -> list[list[BoardState]]:
    """Some random games, which find most mistakes before any agent plays."""
    rules = start.rules
    if start.result != GOING_ON:
        cure = "return None while the game goes on"
        raise rules.mistake("winner", f"returned {start.result}", (), cure)
    games: list[list[BoardState]] = []
    while len(games) < _SAMPLE_GAMES and sum(map(len, games)) < _SAMPLE_PLIES:
        games.append(list(_random_game(start, len(games))))
    for state, child in itertools.pairwise(games[0][:_SAMPLE_PLIES]):
        if name := _changed_its_answer(state, child):
            cure = "keep all of the state in the board, and leave nothing to chance"
            raise rules.mistake(name, "answers differently when asked again", state.line, cure)
    return games


def _changed_its_answer(state: BoardState, child: BoardState) -> str | None:
    again = BoardState(state.rules, state.board, state.seat, state.line)
    if again.result != state.result:
        return "winner"
    if again.legal() != state.legal():
        return "legal_moves"
    return "play" if again.play(child.line[-1]) != child else None


def _random_game(state: BoardState, key: int) -> Iterator[BoardState]:
    yield state
    while moves := state.legal():
        state = state.play(moves[rng.below(rng.draw(key, len(state.line)), len(moves))])
        yield state


def _has_pieces(games: list[list[BoardState]], drawn: tuple[int, int]) -> bool:
    """Are 1 and 2 the players' pieces? Then neither side ever writes the other's number."""
    seen: set[int] = set()
    for state, child in (pair for game in games for pair in itertools.pairwise(game)):
        before, after = (each.board[: drawn[0], : drawn[1]] for each in (state, child))
        if 3 - state.seat in after[after != before]:
            return False
        seen.update(np.unique(after).tolist())
    return seen >= {1, 2} and len(seen - {0, 1, 2}) <= 1  # one more may mark a blocked cell


def _label(
    symbols: dict[int, str], has_pieces: bool, state: BoardState, row: int, column: int
) -> str:
    content = int(state.board[row, column])
    return symbols.get(content, "" if has_pieces and 0 <= content <= BLOCKED else str(content))


def _notation(moves: Sequence[Move], start: BoardState) -> str:
    example = moves[start.legal()[0]]
    return f"its {'name' if isinstance(example, str) else 'number'}, such as {example}"


class _OptionalNames:
    """What a file may say beside its four functions."""

    def __init__(self, module: ModuleType, file: str, board: Board) -> None:
        self._values, self._file, self._board = vars(module), file, board

    def _wrong(self, name: str, wanted: str) -> InputError:
        given = shorten(repr(self._values[name]), 40)
        return InputError(f"{self._file}: {name} must be {wanted}, not {given}")

    def moves(self) -> tuple[Move, ...]:
        given = self._values.get("MOVE_NAMES")
        if given is None:
            return tuple(range(MAX_MOVES))
        if isinstance(given, dict) and set(given) <= set(range(MAX_MOVES)):
            given = [given.get(move, move) for move in range(MAX_MOVES)]
        if not isinstance(given, list | tuple) or not 0 < len(given) <= MAX_MOVES:
            raise self._wrong("MOVE_NAMES", "a list of names, or a dict of them by move")
        names = tuple(map(str, given))
        for name, count in Counter(name.casefold() for name in names).items():
            if count > 1 or not re.fullmatch(r"\S+", name) or not name.isprintable():
                problem = "names two moves" if count > 1 else "is not one word"
                raise InputError(f"{self._file}: in MOVE_NAMES, {shorten(name)!r} {problem}")
        return names

    def max_plies(self) -> int:
        limit = self._values.get("MAX_PLIES")
        if limit is not None and limit not in range(1, _LARGEST_LIMIT + 1):
            raise self._wrong("MAX_PLIES", f"a whole number from 1 to {_LARGEST_LIMIT:,}")
        return int(limit or 0)

    def drawn(self) -> tuple[int, int]:
        rows, columns = self._board.shape
        given = self._values.get("DRAWN_SHAPE", (rows, columns))
        fitting = list(itertools.product(range(1, rows + 1), range(1, columns + 1)))
        if not isinstance(given, list | tuple) or tuple(given) not in fitting:
            raise self._wrong("DRAWN_SHAPE", f"(rows, columns), at most ({rows}, {columns})")
        return int(given[0]), int(given[1])

    def pieces(self) -> Any:
        given = self._values.get("BOARD_HOLDS")
        if given is not None and given not in _PIECES:
            raise self._wrong("BOARD_HOLDS", listing([*map(repr, _PIECES)], conjunction="or"))
        return given

    def lines(self, shape: tuple[int, int]) -> tuple[tuple[Square, ...], ...]:
        length = self._values.get("LINE_LENGTH")
        if length is not None and length not in range(2, max(shape) + 1):
            raise self._wrong("LINE_LENGTH", f"a whole number from 2 to {max(shape)}")
        return straight_lines(shape, int(length)) if length else ()

    def symbols(self) -> dict[int, str]:
        given = self._values.get("CELL_LABELS", {})
        if not isinstance(given, dict) or not all(isinstance(key, int) for key in given):
            raise self._wrong("CELL_LABELS", 'a dict from numbers to texts, such as {3: "K"}')
        return {content: str(label) for content, label in given.items()}

    def labels(self, name: str, count: int) -> tuple[str, ...]:
        given = self._values.get(name)
        if given is not None and not (isinstance(given, Sequence) and len(given) == count):
            raise self._wrong(name, f"a list of {count} labels")
        return tuple(map(str, given or ()))
