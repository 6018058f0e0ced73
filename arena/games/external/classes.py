"""Rules that are a class with states and moves of its own, as a `Game`.

Compiled code needs a number for each move, and such rules list only the legal ones. So the moves
that some random games meet are numbered in the order of their names, the same in every process.
Any other move borrows one of the numbers after those, for as long as its position lasts.
"""

import contextlib
import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from arena.common.errors import RulesError, warn_once
from arena.games.game import Move
from arena.games.state import Line, extended
from arena.native.moveset import MAX_MOVES
from arena.usercode.functions import described, outermost_function
from arena.usercode.importing import LOADING
from arena.usercode.values import NO_CONTENT, plain

from .calling import FAILURES, IF_ENDLESS, after_moves, call_rule, failed, read_out
from .frameworks import Framework, Scored, Unclear
from .handle import DRAWN, GOING_ON
from .names import OptionalNames
from .stack import Layout
from .state import ObjectState, Rules, tidied

MOST_LISTED = MAX_MOVES // 2

Said = tuple["Said", Move] | None
"""The moves of a game by their names: the last one, after all that came before it."""


class Picture(io.StringIO):
    """Where the rules print a state. At any other time their `print` does nothing."""


class ClassRules(Rules):
    def __init__(self, framework: Framework, file: Path, max_plies: int) -> None:
        layout = Layout(cells=1, columns=1, moves=MAX_MOVES)
        super().__init__(layout, max_plies or framework.most_plies)
        self.framework, self.file = framework, file
        self.list_moves(())

    def list_moves(self, moves: Sequence[Move]) -> None:
        """Number these moves. The states that were made before are of no more use."""
        self.listed = tuple(moves)
        self._by_name = {str(move): index for index, move in enumerate(moves)}
        self._by_value: dict[Any, int] = {}  # a short cut, for moves that cannot change

    def start(self) -> "ClassState":
        return ClassState(self, self.ask(None, self.framework.start), 1, (), 0, None)

    def ask(self, said: Said, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call the framework. An error names the user's method, and the moves that led there."""
        try:
            return call_rule(function, arguments)
        except FAILURES as error:
            file, name = self.file.name, type(self.framework.game).__name__
            where = after_moves(_moves_in(said))
            if isinstance(error, Unclear):
                what, cure = error.args
                raise RulesError(f"{file}: {name} {what} {where}; {cure}") from None
            rule = f"{file}: {outermost_function(error) or name}"
            raise failed(rule, error, str(self.file), where) from None

    def numbered_moves(self, value: Any) -> dict[int, Any]:
        """Give the legal moves by their numbers, in ascending order."""
        numbered, unlisted = dict[int, Any](), dict[str, Any]()
        for move in read_out(self.framework.moves(value)):
            try:
                numbered[self._by_value[move]] = move
            except (KeyError, TypeError):
                self._add_by_name(move, numbered, unlisted)
        numbered.update(enumerate((unlisted[name] for name in sorted(unlisted)), len(self.listed)))
        if not 0 < len(numbered) <= MOST_LISTED:
            cure = f"until the game is over, give 1 to {MOST_LISTED:,}, such as one that passes"
            raise Unclear(f"gives {len(numbered):,} moves", cure)
        return dict(sorted(numbered.items()))

    def _add_by_name(self, move: Any, numbered: dict[int, Any], unlisted: dict[str, Any]) -> None:
        name = str(name_of(move))
        index = self._by_name.get(name)
        same = (
            unlisted.setdefault(name, move) if index is None else numbered.setdefault(index, move)
        )
        if same is not move and not _are_equal(same, move):
            raise Unclear(f"has two moves named {name}", "have `str` tell them apart")
        if index is not None and _is_constant(move):
            self._by_value[move] = index


class ClassState(ObjectState):
    __slots__ = ("_moves", "_said", "is_cut_off")
    rules: ClassRules

    def __init__(
        self, rules: ClassRules, value: Any, seat: int, line: Line, key: int, said: Said
    ) -> None:
        """`seat` is the side to move if the game is over, which the rules need not say."""
        super().__init__(rules, value, line, key)
        self._said, self.seat, self.is_cut_off = said, seat, False
        self._moves: dict[int, Any] | None = None
        self.ask(self._look)

    def ask(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self.rules.ask(self._said, function, *arguments)

    def _look(self) -> None:
        rules, framework = self.rules, self.rules.framework
        self.result = framework.result(self.value)
        if self.result == GOING_ON:
            self.seat = framework.seat_of(framework.player(self.value))
            if len(self.line) >= rules.most_plies:
                if not rules.layout.draws_at_limit:
                    raise Unclear(f"has no result after {len(self.line):,} plies", IF_ENDLESS)
                self.result, self.is_cut_off = DRAWN, True

    def _own_moves(self) -> dict[int, Any]:
        if self._moves is None:
            is_open = self.result == GOING_ON
            self._moves = self.ask(self.rules.numbered_moves, self.value) if is_open else {}
        return self._moves

    def own_move(self, move: int) -> Any:
        """Give a legal move as the rules have it."""
        return self._own_moves()[move]

    def legal(self) -> list[int]:
        return list(self._own_moves())

    def play(self, move: int) -> "ClassState":
        rules, line, said = self.rules, extended(self.line, move), (self._said, self.name_of(move))
        value = rules.ask(said, rules.framework.after, self.value, self.own_move(move), len(line))
        return ClassState(rules, value, 3 - self.seat, line, self.key_after(move), said)

    def name_of(self, move: int) -> Move:
        listed = self.rules.listed
        return listed[move] if move < len(listed) else name_of(self.own_move(move))

    def index_of(self, written: object) -> int | None:
        """Find a legal move by its name, or as Python would print it."""
        by_name = {str(self.name_of(move)): move for move in self._own_moves()}
        text = str(name_of(written))
        return by_name.get(text, by_name.get(text[1:-1]) if text[0] in "([" else None)

    def moves_so_far(self) -> list[Move]:
        return _moves_in(self._said)

    def player(self, seat: int) -> Any:
        return self.rules.framework.players[seat - 1]

    def for_a_heuristic(self) -> Any:
        return self.rules.framework.lend(self.value)

    def text(self) -> str:
        picture = Picture()
        with LOADING, contextlib.redirect_stdout(picture):  # two threads would mix up `sys.stdout`
            try:
                call_rule(self.rules.framework.show, [self.value])
            except FAILURES as error:
                if method := outermost_function(error):  # it need not have one
                    file, what = self.rules.file.name, described(error, str(self.rules.file))
                    warn_once(f"{file}: {method} raised {what}, so a state is shown as its values")
        return tidied(picture.getvalue()) or str(plain(self.for_a_heuristic()))

    def full_text(self) -> str:
        return repr(plain(self.value))

    def answers(self) -> tuple[object, ...]:
        """Give all that the rules say of it, to compare with what they say another time."""
        return self.seat, self.result, list(map(self.name_of, self.legal()))

    def asked_again(self) -> "ClassState":
        return ClassState(self.rules, self.value, self.seat, self.line, 0, self._said)


def _moves_in(said: Said) -> list[Move]:
    moves = []
    while said:
        said, move = said
        moves.append(move)
    return moves[::-1]


def name_of(move: Any) -> Move:
    """Write a move as one word: (1, 2) is 1,2, and "A1 B2" is A1_B2."""
    content = plain(move)
    if type(content) is int:
        return content
    kind: Any = type(move)
    has_own_text = kind.__str__ is not object.__str__ or kind.__repr__ is not object.__repr__
    if isinstance(content, dict) and has_own_text and not isinstance(move, dict):
        content = str(move)
    elif isinstance(content, dict | tuple):
        parts = tuple(content.values()) if isinstance(content, dict) else content
        content = str(parts)[1:-1].rstrip(",")
    text = re.sub(r"\s*([,:])\s*|['\"]", r"\1", str(content).strip())
    return re.sub(r"[\s\0-\x1f]+", "_", text) or "_"


def _are_equal(one: Any, other: Any) -> bool:
    """Say whether two moves have the same content, which is unknown if they hold functions."""
    content = plain(one)
    return content == plain(other) and NO_CONTENT not in repr(content)


def _is_constant(move: Any) -> bool:
    return all(map(_is_constant, move)) if isinstance(move, tuple) else type(move) in (int, str)


def first_state(kind: type[Framework], game: Any, file: Path, names: OptionalNames) -> ClassState:
    framework = kind(game)
    if isinstance(framework, Scored):
        framework.scored_for = names.scored_for(framework.sides)
    return ClassRules(framework, file, names.max_plies()).start()
