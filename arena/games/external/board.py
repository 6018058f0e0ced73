"""The four functions of a game file, called as Python. All that they return is checked."""

import functools
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
import numpy.typing as npt

from arena.common.errors import InputError, RulesError, warn_once
from arena.common.text import shorten
from arena.games.state import Cells, Line, extended
from arena.usercode.functions import line_of

from .calling import FAILURES, IF_ENDLESS, after_moves, call_rule, failed
from .handle import DRAWN, GOING_ON, seen_by
from .stack import IN_PYTHON, Addresses, Layout
from .state import ExternalState, Rules

Board = npt.NDArray[np.int64]

_MOVES_OF_AN_ENDLESS_GAME = 30  # that its error shows


class Guess(NamedTuple):
    """What a board seems to hold, where its file does not say."""

    pieces: str
    is_doubtful: bool  # 1 and 2 could be pieces, or counts

    def for_a_heuristic(self, file: str) -> str:
        """Say which board a heuristic gets. Ask, if the other reading would give it another."""
        if self.is_doubtful:
            raise InputError(
                f"arena cannot tell whether 1 and 2 on the board are the players' pieces. Put one "
                f"of these lines in {file}:\n"
                '  BOARD_HOLDS = "discs"    # they are: the heuristic always gets its own as 1\n'
                '  BOARD_HOLDS = "numbers"  # they are not: it gets the board as it is'
            )
        if self.pieces == "numbers":
            return "it gets the board as it is, and its own side as `info.seat`"
        return "as player 2, it gets a board on which every 1 and 2 is swapped"


class FileRules(Rules):
    def __init__(
        self,
        files: list[Path],
        functions: dict[str, Callable[..., Any]],
        shape: tuple[int, int],
        moves: tuple[Any, ...],
        layout: Layout,
        max_plies: int,
    ) -> None:
        super().__init__(layout, max_plies)
        self.files, self.file = files, files[0].name
        self.functions, self.shape, self.moves = functions, shape, moves
        self.compile: Callable[[], Addresses | str] | None = None  # text says why it cannot
        self._addresses = IN_PYTHON._replace(hash_text=0)
        self._is_compiled = False
        self.guess: Guess | None = None
        self.sides: tuple[int, int] | None = None  # the players' pieces, on a board of numbers

    def addresses(self) -> Addresses:
        if self.compile:
            compiled, self.compile = self.compile(), None
            if isinstance(compiled, str):
                warn_once(f"{self.file} runs interpreted, and much slower, because {compiled}")
            else:
                self._addresses, self._is_compiled = compiled, True
        return self._addresses

    def explain_failure(self, state: "BoardState", line: list[int]) -> NoReturn:
        """Replay in Python a game that compiled code found too long, to raise the error for it."""
        if self._is_compiled:
            functools.reduce(BoardState.play, line, state)
        super().explain_failure(state, line)

    def call_function(self, name: str, line: Line, *arguments: Any) -> Any:
        function = self.functions[name]
        try:
            return call_rule(function, arguments)
        except FAILURES as error:
            raise failed(f"{self.file}: {name}", error, function, self.where(line)) from None

    def mistake(self, name: str, what: str, line: Line, cure: str) -> RulesError:
        function = f"{name} ({line_of(self.functions[name])})"
        return RulesError(f"{self.file}: {function} {what} {self.where(line)}; {cure}")

    def where(self, line: Line) -> str:
        return after_moves([self.moves[move] for move in line])


class BoardState(ExternalState):
    __slots__ = ("_legal", "board", "is_cut_off")
    rules: FileRules

    def __init__(self, rules: FileRules, board: Board, seat: int, line: Line) -> None:
        self.rules, self.seat, self.line = rules, seat, line
        self.memory = board.tobytes()
        self.board = np.frombuffer(self.memory, np.int64).reshape(rules.shape)  # read-only
        self._legal: list[int] | None = None
        self.is_cut_off = False
        self.result = self._result()

    def _result(self) -> int:
        rules, line = self.rules, self.line
        winner = rules.call_function("winner", line, self.board.copy(), self.seat)
        if winner is not None:
            if not _is_one_of(winner, (DRAWN, 1, 2)):
                cure = "return None while the game goes on, 0 for a draw, or 1 or 2"
                raise rules.mistake("winner", f"returned {_shown(winner)}", line, cure)
            return int(winner)
        if len(line) < rules.most_plies:
            return GOING_ON
        if rules.layout.draws_at_limit:
            self.is_cut_off = True
            return DRAWN
        what = f"still gives no result after {len(line):,} plies, in a game that began"
        raise rules.mistake("winner", what, line[:_MOVES_OF_AN_ENDLESS_GAME], IF_ENDLESS)

    def legal(self) -> list[int]:
        if self._legal is None:
            moves = self._moves_of(self.seat)
            if not moves and self.result == GOING_ON:
                what = f"gives player {self.seat} no move, and winner gives no result,"
                cure = "return a result there, or a move that passes"
                raise self.rules.mistake("legal_moves", what, self.line, cure)
            self._legal = moves
        return self._legal

    def waiter_moves(self) -> list[int]:
        return self._moves_of(3 - self.seat)

    def _moves_of(self, seat: int) -> list[int]:
        if self.result != GOING_ON:
            return []
        rules = self.rules
        given = rules.call_function("legal_moves", self.line, self.board.copy(), seat)
        try:
            moves = sorted(set(map(operator.index, given)))
        except TypeError:
            moves = None
        if moves is None or (moves and not 0 <= moves[0] <= moves[-1] < len(rules.moves)):
            cure = f"return a list of ints from 0 to {len(rules.moves) - 1:,}"
            raise rules.mistake("legal_moves", f"returned {_shown(given)}", self.line, cure)
        return moves

    def play(self, move: int) -> "BoardState":
        rules, board, line = self.rules, self.board.copy(), extended(self.line, move)
        seat = rules.call_function("play", line, board, move, self.seat)
        if board.shape != rules.shape or board.dtype != np.int64:
            what = f"changed the board's shape from {rules.shape} to {board.shape}"
            raise rules.mistake("play", what, line, "change only its cells")
        if seat is not None and not _is_one_of(seat, (1, 2)):
            cure = "change `board` itself, and return nothing, or 1 or 2 for who moves next"
            raise rules.mistake("play", f"returned {_shown(seat)}", line, cure)
        return BoardState(rules, board, 3 - self.seat if seat is None else int(seat), line)

    def cell(self, row: int, column: int) -> int:
        return self._cell_for(self.seat, row, column)

    def cell_for_waiter(self, row: int, column: int) -> int:
        return self._cell_for(3 - self.seat, row, column)

    def cells_as_array(self, seat: int) -> Cells | None:
        return self.board.copy() if seat == self.seat else None

    def _cell_for(self, seat: int, row: int, column: int) -> int:
        return seen_by(seat, int(self.board.item(row, column)), row, column, self.rules.layout)


def _is_one_of(value: Any, choices: tuple[int, ...]) -> bool:
    """Say whether it is one of these ints, and no bool, since False would pass for a draw."""
    return isinstance(value, int | np.integer) and type(value) is not bool and value in choices


def _shown(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim > 1:
        return f"an array of shape {value.shape}"
    return shorten(repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value))
