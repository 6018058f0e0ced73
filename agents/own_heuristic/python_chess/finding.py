"""Finding how a python-chess function is called, and whose score it gives."""

import functools
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from arena.common.errors import InputError
from arena.games import Position
from arena.games.position import python_chess
from arena.games.shipped.chess import CHESS

from ..calling.chess_board import ChessBoard
from ..calling.layout import Layout
from ..calling.leaf import Leaf
from ..calling.reading import OWN_FORM, Built, Given, Reading, Role, ScoresFor, as_argument
from ..finding import names, questions
from ..finding.candidates import Candidates
from ..finding.constructors import USUAL_DEPTH
from ..finding.counters import Counters
from ..finding.evidence import Rival
from ..finding.project import Project, methods_of
from ..finding.symbols import Pair, distinct
from ..finding.trial import MANY, Bench, OutOfTime, Trial, are_close, best_of
from ..loading import Found
from ..request import Request
from .passing import Passing, passings

_BY_MATERIAL = "as a lead in material shows"
_USUAL_SIDES: list[Pair] = [(True, False), (1, -1), (0, 1), (1, 2)]
_COLOURS_IN_WORDS: list[Pair] = [
    (style(white), style(black))
    for white, black in (("white", "black"), ("w", "b"))
    for style in (str.lower, str.title, str.upper)
]
_HAS_A_SIDE = (1, 1, -1, -1)
_OPENINGS = (  # each has a quiet last move for either side, and no check without its pieces
    "e4 e5 Nf3 Nc6 Bc4 Bc5 d3 d6",
    "d4 d5 c4 e6 Nc3 Nf6 Bg5 Be7",
    "c4 c5 g3 g6 Bg2 Bg7 Nc3 Nc6 e3 e6",
    "Nf3 Nf6 b3 b6 Bb2 Bb7 e3 e6 Be2 Be7 O-O O-O",
)
# For each searcher and each side to move, White first: 1 if White's lead raises the score.
_SIGNS: dict[tuple[int, ...], ScoresFor | None] = {
    (1, 1, 1, 1): "first",
    (-1, -1, -1, -1): "second",
    (1, -1, 1, -1): "mover",
    (-1, 1, -1, 1): "last_mover",
    _HAS_A_SIDE: None,
}


def find_chess_reading(found: Found, request: Request) -> Reading:
    """Raise `InputError` where no reading fits, or where several do."""
    if request.layout.model_fields_set:
        raise InputError("in chess it is given python-chess's Board; remove `board`")
    finder = _Finder(found, request)
    if own := finder.in_our_own_form():
        return own
    try:
        return finder.reading()
    except OutOfTime:
        raise InputError(questions.out_of_time(finder.tried, finder.bench)) from None


class _Finder:
    def __init__(self, found: Found, request: Request) -> None:
        self._found, self._request = found, request
        self._project = project = Project(found.code, found.function)
        self._counters, self._candidates = Counters(project), Candidates(found, request, project)
        self._names = found.parameter_names
        self.bench = Bench(found, CHESS, request.weights)
        self.tried: list[Trial] = []

    def in_our_own_form(self) -> Reading | None:
        """Give the reading of `score(board, weights, info)`, whose board is an array."""
        if (stated := self._request.arguments) is None:
            is_ours = self._names[1:] == ["weights", "info"]
        else:
            is_ours = tuple(map(as_argument, stated)) == OWN_FORM
        if not is_ours:
            return None
        owner = self._candidates.owner_on(Layout())
        return Reading(Layout(), OWN_FORM, owner=owner, scores_for="first", recolours=True)

    def reading(self) -> Reading:
        python_chess()  # which says how to get it
        if self._request.weights.size and not self._takes_weights():
            raise InputError(questions.TAKES_NO_WEIGHTS)
        trials = next(filter(None, map(self._sound_trials, self._boards())), [])
        rivals: list[Rival] = []
        for trial in (other for each in trials for other in self._meanings(each)):
            rivals += [r for r in self._with_whose_score(trial) if not any(map(r.is_like, rivals))]
        if not rivals:
            raise InputError(self._why_none_fits())
        if len(rivals) > 1:
            raise InputError(questions.which_reading(rivals))
        if kept := self._counters.at_rest(rivals[0].trial) + self._kept_on_its_board(rivals[0]):
            raise InputError(questions.counter_at_rest(kept[0]))
        return rivals[0].reading

    # The board and the arguments.

    def _takes_weights(self) -> bool:
        stated = self._request.arguments
        return Role.WEIGHTS in (self._names if stated is None else stated)

    def _boards(self) -> Iterator[ChessBoard]:
        """Give the forms of board to try: a subclass first, if it has what the function uses."""
        yield from map(ChessBoard, filter(self._is_its_own_board, self._project.classes))
        yield from (ChessBoard(), ChessBoard(as_fen=True))

    def _is_its_own_board(self, kind: Any) -> bool:
        project, real = self._project, python_chess().Board
        if not issubclass(kind, real) or kind.__module__.partition(".")[0] == "chess":
            return False
        stored = project.stored_by(project.reached_from(kind.__init__))
        added = stored.union(dir(kind)).difference(dir(real()))
        used = project.names_used_by(self._found.function)
        return kind is self._found.owner or not used.isdisjoint(added)

    def _sound_trials(self, board: ChessBoard) -> list[Trial]:
        """Give those with the first names for the sides that make it follow a side, or heed one."""
        by_sides = []
        for sides in self._sides():
            readings = map(self._with_weights, self._candidates.on_a_chess_board(board, sides))
            trials = list(filter(self._is_sound, map(self._trial, readings)))
            if following := [each for each in trials if _signs(each) == _HAS_A_SIDE]:
                return following
            soundest = best_of(trials, lambda t: -t.failures)
            if trials and not any(each.reading.uses_sides for each in trials):
                return soundest
            by_sides.append(soundest)
        heeding = ([each for each in trials if _heeds_its_sides(each)] for trials in by_sides)
        return next(filter(None, itertools.chain(heeding, by_sides)), [])

    def _sides(self) -> list[Pair]:
        """List the names that it may have for White and Black, those with evidence first."""
        if self._request.sides:
            return [self._request.sides]
        project, function = self._project, self._found.function
        used = sorted(project.globals_used_by(function))
        named = {name.lower(): value for name, value in project.named_values(used)}
        words = sorted({each for each in project.values_used_by(function) if isinstance(each, str)})
        pairs = [pair for word in words for pair in _COLOURS_IN_WORDS if word in pair]
        if "white" in named:
            white = named["white"]
            usual = (black for own, black in _USUAL_SIDES if repr(own) == repr(white))
            pairs.insert(0, (white, named.get("black", next(usual, None))))
        if any(Passing.NEGATED in self._passings(name) for name in self._names):
            pairs.insert(0, (1, -1))
        pairs += [*_USUAL_SIDES, *(pair[::-1] for pair in pairs)]  # it may score for the other side
        return distinct(pairs)

    def _with_weights(self, reading: Reading) -> Reading:
        if self._request.arguments is not None or not self._request.weights.size:
            return reading
        defaults = [Given(each.default) for each in self._found.parameters]
        arguments = [*reading.arguments, *defaults[len(reading.arguments) :]]
        arguments[self._names.index(Role.WEIGHTS)] = Role.WEIGHTS
        return replace(reading, arguments=tuple(arguments))

    def _trial(self, reading: Reading) -> Trial:
        self.tried.append(Trial(self.bench, reading))
        return self.tried[-1]

    def _is_sound(self, trial: Trial) -> bool:
        return trial.runs and (trial.reads_the_board or self._request.is_all_stated)

    def _passings(self, name: str) -> set[Passing]:
        return self._passings_to(self._found.function, self._names.index(name), name)

    def _passings_to(self, called: Any, place: int, name: str) -> set[Passing]:
        project = self._project
        trees = [project.trees[file] for file in project.related]
        return passings(trees, called.__name__, place, name)

    def _meanings(self, trial: Trial) -> list[Trial]:
        """Give a trial for each thing that its arguments can mean, going by its own search."""
        reading = trial.reading
        pairs = zip(reading.arguments, self._names, strict=False)
        options = [self._meanings_of(argument, name, trial) for argument, name in pairs]
        readings = (
            replace(reading, owner=owner, arguments=tuple(arguments))
            for owner, *arguments in itertools.product(self._owners_meant(reading.owner), *options)
        )
        trials: Iterable[Trial] = (
            trial if each == reading else self._trial(each) for each in readings
        )
        if self._request.arguments is None:
            trials = map(_with_its_maximiser, trials)
        return list(filter(self._is_sound, trials))

    def _owners_meant(self, owner: Any) -> list[Any]:
        """An object of a board and a colour, with no search of its own, may be new at each leaf."""
        given = (owner.arguments or ()) if isinstance(owner, Built) else ()
        if Role.BOARD not in given or Role.SIDE not in given or self._plays_moves(owner.kind):
            return [owner]
        place = given.index(Role.SIDE)
        passed = self._passings_to(owner.kind, place, names.parameters_of(owner.kind)[place].name)
        arguments = (*given[:place], Role.MOVER, *given[place + 1 :])
        by_turn = Built(owner.kind, arguments, is_new_each_time=True)
        return _meant(passed, owner, by_turn) or [owner, by_turn]

    def _plays_moves(self, kind: type) -> bool:
        own = self._project.reached_from(self._found.function)
        return any("push" in each.__code__.co_names for each in methods_of(kind) if each not in own)

    def _meanings_of(self, argument: Any, name: str, trial: Trial) -> list[Any]:
        if self._request.arguments is not None:
            return [argument]
        if argument == Given(0) and names.is_a_depth(name):
            return [argument, Given(USUAL_DEPTH)]
        if argument is Role.OPPONENT and not names.has_a_role(name):
            return []
        if argument not in (Role.SIDE, Role.OWN_TURN):
            return [argument]
        if not (names.has_a_role(name) or names.is_the_turn(name) or _signs(trial) == _HAS_A_SIDE):
            return []  # neither its name nor its effect says that it is a side
        passed, sides = self._passings(name), trial.reading.roles().count(Role.SIDE)
        is_alone = sides == (1 if argument is Role.SIDE else 0)  # no other argument names a side
        by_turn = Role.MOVER if argument is Role.SIDE or is_alone else Role.OWN_TURN
        if passed == {Passing.TURN}:
            return [by_turn]
        if meant := _meant(passed, Role.SIDE if is_alone else argument, by_turn):
            return meant
        is_plain = argument is Role.SIDE and _signs(trial) == _HAS_A_SIDE
        return [argument] if is_plain and not names.is_the_turn(name) else [Role.SIDE, by_turn]

    # Whose score it is.

    def _with_whose_score(self, trial: Trial) -> list[Rival]:
        stated, signs, reading = self._request.scores_for, _signs(trial), trial.reading
        if stated or signs in _SIGNS:
            whose = stated or _SIGNS[signs]
            remark = _BY_MATERIAL if whose and not stated else ""
            return [Rival(replace(reading, scores_for=whose, remark=remark), trial)]
        if self._request.arguments is not None and trial.heeds_its_side:
            return [Rival(reading, trial)]
        possible: list[ScoresFor | None] = ["first", "second", "mover"]
        if trial.heeds_its_side:
            possible.append(None)
        return [Rival(replace(reading, scores_for=whose), trial) for whose in possible]

    # Refusals.

    def _kept_on_its_board(self, rival: Rival) -> list[str]:
        """Name what it reads of a board of its own that the rest of its program sets."""
        if not getattr(rival.reading.board, "kind", None):
            return []
        project, real = self._project, python_chess().Board()
        used = project.names_used_by(self._found.function) - set(dir(real))
        return sorted(used & project.changes.from_outside)

    def _why_none_fits(self) -> str:
        unknown = [name for name in self._names if not names.has_a_role(name)]
        is_in_doubt = any(map(self._is_sound, self.tried)) or not self.tried
        if not (is_in_doubt and unknown and any(map(names.is_a_board, self._names))):
            return questions.why_none_fits(self.tried, self.bench)
        return questions.unknown_arguments(self._names, unknown)


def _meant(passed: set[Passing], fixed: Any, by_turn: Any) -> list[Any]:
    """List the one meaning of a side that the author's search shows, or none if it does not."""
    if passed & {Passing.ALTERNATES, Passing.NEGATED}:
        return [by_turn]
    return [fixed] if Passing.STAYS in passed else []


def _with_its_maximiser(trial: Trial) -> Trial:
    """A flag such as `is_max` is true when the side for which the function scores is to move."""
    reading = trial.reading
    pairs = zip(reading.arguments, trial.bench.found.parameter_names, strict=False)
    has_a_flag = any(role is Role.MOVER and names.is_a_flag(name) for role, name in pairs)
    if has_a_flag and _SIGNS.get(_signs(trial)) == "second":
        return Trial(trial.bench, replace(reading, sides=reading.sides[::-1]))
    return trial


def _heeds_its_sides(trial: Trial) -> bool:
    swapped = Trial(trial.bench, replace(trial.reading, sides=trial.reading.sides[::-1]))
    return not all(map(are_close, trial.scores(MANY), swapped.scores(MANY)))


def _signs(trial: Trial) -> tuple[int, ...]:
    """Say, as `_SIGNS` lists it, how White's lead in material moves the score.

    It is 0 unless the pieces count as material does: squares and penalties can have either sign.
    """

    def leads(piece: str, searcher: int, to_move: int) -> Iterator[float]:
        for opening in _OPENINGS:
            ahead = (_ahead(opening, piece, side, to_move) for side in (1, 2))
            white, black = (trial.score(Leaf.of(each, searcher, searcher)) for each in ahead)
            if not math.isnan(white - black):
                yield 0 if are_close(white, black) else white - black

    def sign(searcher: int, to_move: int) -> int:
        queens, rooks, knights = (list(leads(piece, searcher, to_move)) for piece in "qrn")
        for each in (1, -1):
            queen, rook, knight = each * sum(queens), each * sum(rooks) / 2, each * sum(knights) / 2
            if all(each * lead > 0 for lead in queens) and queen > rook > 0 and queen > knight > 0:
                return each
        return 0

    return tuple(itertools.starmap(sign, itertools.product((1, 2), (1, 2))))


@functools.cache
def _ahead(opening: str, piece: str, side: int, to_move: int) -> Position:
    """Give a position in which one side's opponent has none of a kind of piece."""
    placement, *_ = Position.parse(CHESS, opening).fen.split()
    squares = re.sub(r"\d", lambda count: "1" * int(count[0]), placement)
    fewer = squares.replace(piece if side == 1 else piece.upper(), "1")
    return Position.parse(CHESS, f"{fewer} w - - 0 9 h3 h6" + " a3" * (to_move == 2))
