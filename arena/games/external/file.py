"""From one plain file to a `Game`."""

import functools
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from arena.common.errors import InputError, RulesError
from arena.common.text import listing, shorten
from arena.games.game import Game, Move
from arena.games.state import BLOCKED, ENDLESS_PLIES
from arena.usercode.files import (
    changed_file,
    file_digest,
    has_opaque_code,
    imported_by,
    with_siblings,
)
from arena.usercode.loading import LOADING, line_of, load_module, takes
from arena.usercode.watching import Opened

from .board import Board, BoardState, FileRules, answer_of
from .names import OptionalNames
from .stack import Addresses, Layout
from .trial import check_same_rules, guess_board, try_apart, try_out

_FUNCTIONS = {
    "start": (),
    "legal_moves": ("board", "player"),
    "play": ("board", "move", "player"),
    "winner": ("board", "player"),
}
_MOST_CELLS = 10_000
_MOST_COMPARED = 2000  # states of one game, between compiled rules and Python's

_loaded: dict[Path, tuple[Game, Opened]] = {}


def game_in_file(file: Path) -> Game:
    """Loaded once a process, and again when something that it read has changed."""
    with LOADING:  # meanwhile, another thread's heuristic may be loading in its own folder
        file = file.resolve()
        if not file.is_file():
            raise InputError(f"there is no file {file}")
        try:
            if file not in _loaded or _has_changed(*_loaded[file]):
                _loaded[file] = _load(file)
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from None
        return _loaded[file][0]


def _has_changed(game: Game, opened: Opened) -> bool:
    return bool(changed_file(game.files)) or opened.has_changed


def _load(file: Path) -> tuple[Game, Opened]:
    sources = with_siblings(file)
    files = {str(source): file_digest(source) for source in sources}
    if has_opaque_code(imported_by(sources)):
        try_apart(file)
    with (opened := Opened(file.parent, sources)).watching():
        module = load_module(file)
        start, names = _first_state(module, file.name)
    for data, content in opened.data().items():
        files.setdefault(str(Path(data).resolve()), content)
    digests = " ".join([*files.values(), *opened.values()])
    rules, drawn = start.rules, names.drawn()
    games = try_out(start)
    if any(b"random" in source.read_bytes() for source in sources):
        check_same_rules(games, _first_state(load_module(file), file.name)[0])

    guess = None if names.pieces() else guess_board(games, drawn)
    pieces: Any = guess.pieces if guess else names.pieces()
    if pieces != "numbers":
        rules.layout = rules.layout._replace(piece_rows=drawn[0], piece_columns=drawn[1])
    elif names.lines(drawn):
        raise InputError(
            f"{file.name}: LINE_LENGTH needs a board on which 1 and 2 are the players' pieces. "
            'If this is one, say so with BOARD_HOLDS = "discs"'
        )
    rules.guess = guess
    if getattr(module, "COMPILE", True):
        sample = [state for game in games for state in game[:-1][:_MOST_COMPARED]]
        rules.compile = functools.partial(_compile, rules, sources, sample)
    game = Game(
        name=file.name,
        title=str(getattr(module, "TITLE", file.stem)),
        reference=str(file),
        files=files,
        version=int(hashlib.sha256(digests.encode()).hexdigest()[:12], 16),
        start=start,
        moves=rules.moves,
        notation=_notation(rules.moves, start),
        shape=rules.shape,
        drawn_shape=drawn,
        move_at=None,
        max_plies=rules.most_plies,
        pieces=pieces,
        label_at=functools.partial(_label, names.symbols(), pieces != "numbers"),
        lines=names.lines(drawn),
        row_labels=names.labels("ROW_LABELS", drawn[0]),
        column_labels=names.labels("COLUMN_LABELS", drawn[1]),
    )
    return game, opened


def _first_state(module: ModuleType, file: str) -> tuple[BoardState, OptionalNames]:
    functions = {name: _function(module, name, file) for name in _FUNCTIONS}
    board = _first_board(functions["start"], file)
    names = OptionalNames(module, file, board)
    moves, limit, shape = names.moves(), names.max_plies(), (len(board), len(board[0]))
    layout = Layout(
        board.size, shape[1], len(moves), lists_for_waiter=True, draws_at_limit=limit > 0
    )
    rules = FileRules(file, functions, shape, moves, layout, limit or ENDLESS_PLIES)
    return BoardState(rules, board, 1, ()), names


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
    if not takes(function, len(_FUNCTIONS[name])):
        raise InputError(f"{file}: {name} ({line_of(function)}) must be {wanted}")
    return function  # type: ignore[no-any-return]


def _first_board(start: Callable[[], Any], file: str) -> Board:
    given, again = (answer_of(start, (), lambda: (file, "start", "when called")) for _ in range(2))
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


def _notation(moves: Sequence[Move], start: BoardState) -> str:
    example = moves[start.legal()[0]]
    return f"its {'name' if isinstance(example, str) else 'number'}, such as {example}"
