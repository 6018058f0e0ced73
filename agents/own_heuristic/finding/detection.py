"""Finding the reading of a function: its known form, a plain board, or the author's own objects."""

import itertools
import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from arena.common.errors import InputError
from arena.usercode.care import silenced

from ..calling.layout import USUAL_SYMBOLS, Layout
from ..calling.leaf import has_gravity
from ..calling.reading import UDACITY_FORM, Reading, Role
from ..calling.replay import Part, Replica
from ..loading import Found
from ..python_chess.finding import find_chess_reading
from ..request import Request
from . import hints, layouts, names, questions
from .candidates import Candidates
from .counters import Counters
from .earlier import may_differ_from_0_2
from .evidence import Evidence, Rival
from .forms import Forms
from .move_code.drivers import Drivers
from .move_code.starts import Starts
from .project import Project, methods_of
from .trial import MANY, Bench, OutOfTime, Trial

_MOST_NEIGHBOURS, _MOST_HOLDERS = 12, 2
_OF_ANY_SIZE = ("mnk", "connect4", "connectx", "othello")
_TYPES: dict[type, Any] = {np.ndarray: "array", list: "list", tuple: "tuple", str: "text"}


def find_reading(found: Found, request: Request) -> Reading:
    """Raise `InputError` where no reading fits, or where several do."""
    if request.layout.symbols and request.game.pieces == "numbers":
        raise InputError(f"the board of {request.game.name} holds numbers, so it has no `symbols`")
    request.layout.order(request.game)  # which refuses another game's layout
    with silenced(), found.as_a_program(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Before NumPy 2.2, an array would pass for a piece that is nowhere.
        warnings.filterwarnings("error", "The truth value of an empty array")
        if request.game.is_chess:
            return find_chess_reading(found, request)
        return _Detection(found, request).reading()


class _Detection:
    def __init__(self, found: Found, request: Request) -> None:
        self._found, self._request = found, request
        self._game, self._stated = request.game, request.layout
        self._project = project = Project(found.code, found.function)
        self._counters = Counters(project)
        self._bench = Bench(found, request.game, request.weights)
        self._candidates = Candidates(found, request, project)
        if self._candidates.arguments.is_a_constant:
            request = request._replace(scores_for=request.scores_for or "first")
        self._evidence = Evidence(self._bench, request, project)
        has_words = any(isinstance(each, str | None) for each in request.layout.symbols or ())
        self._has_numpy = found.imports_numpy and not has_words
        known = [each.annotation for each in found.parameters]
        known += [] if self._candidates.arguments.takes_a_board else [found.owner]
        starts = Starts(project, request.game, known, has_numpy=self._has_numpy)
        self._drivers = Drivers(project, self._bench, starts)

    def reading(self) -> Reading:
        try:
            return self._checked_reading()
        except OutOfTime:
            raise InputError(questions.out_of_time(self._evidence.tried, self._bench)) from None

    def _checked_reading(self) -> Reading:
        request = self._request
        forms = Forms(self._bench, request, self._candidates, self._evidence, self._project)
        if our_own := forms.our_own():
            return our_own
        if request.weights.size and Role.WEIGHTS not in (request.arguments or ()):
            raise InputError(questions.TAKES_NO_WEIGHTS)
        rivals = forms.of_a_framework() or self._by_evidence()
        if not rivals:
            raise InputError(questions.why_none_fits(self._evidence.tried, self._bench))
        if len(rivals) > 1:
            raise InputError(questions.which_reading(rivals))
        rival = self._with_its_border(rivals[0])
        self._refuse_a_smaller_board(rival.trial)
        if counters := self._counters.at_rest(rival.trial):
            raise InputError(questions.counter_at_rest(counters[0]))
        return replace(rival.reading, differs_from_0_2=may_differ_from_0_2(rival, self._stated))

    def _by_evidence(self) -> list[Rival]:
        """Try plain boards, and the author's move code only where those leave a doubt."""
        plain = self._on_plain_boards()
        if self._game.is_external or (len(plain) == 1 and self._is_beyond_doubt(plain[0])):
            return plain
        is_stated = plain and (self._stated.index or self._stated.type)
        learnt = [] if is_stated else self._on_replicas(self._loading(is_related=True))
        if learnt := [each for each in learnt if not plain or _overrules(each, plain[0])]:
            return list(map(self._as_plainly_as_it_can_be, learnt))
        if plain:
            self._refuse_a_larger_board(plain)
            rivals = self._with_columns_first(plain)
            return rivals + [twin for each in rivals for twin in self._of_floats(each)]
        return self._on_replicas(self._loading(is_related=False)) or self._in_objects()

    def _with_its_border(self, rival: Rival) -> Rival:
        """Pad the board if the program does so before it searches, and the function then runs."""
        reading = rival.reading
        for arguments in self._candidates.arguments.padded(reading):
            padded = replace(reading, arguments=arguments)
            if (trial := Trial(self._bench, padded)).runs:
                return Rival(padded, trial)
        return rival

    def _refuse_a_smaller_board(self, trial: Trial) -> None:
        """Refuse a function for a smaller board, which would run but see only one corner."""
        board = trial.reading.board
        is_open = self._game.family in _OF_ANY_SIZE and not self._stated.model_fields_set
        is_plain = isinstance(board, Layout) and trial.reading.arguments != UDACITY_FORM
        if is_open and is_plain and (corner := trial.corner_that_it_reads()):
            raise InputError(questions.smaller_board(corner, self._game, board.index))

    def _refuse_a_larger_board(self, rivals: list[Rival]) -> None:
        """Refuse a function that reads past the end, since its own board has more in it."""
        if not self._stated.model_fields_set and all(r.trial.reads_past_the_end for r in rivals):
            raise InputError(questions.how_it_fails(rivals[0].trial))

    # Plain boards.

    def _tiers(self) -> Iterator[list[Layout]]:
        return layouts.tiers(self._stated, self._game, has_numpy=self._has_numpy)

    def _on_plain_boards(self) -> list[Rival]:
        """Give the first layouts on which it never fails, or else the first on which it runs."""
        values, has_draws = self._evidence.values, self._candidates.arguments.may_take_small_boards
        symbols = layouts.alphabets(values, self._stated, self._game, has_draws=has_draws)
        first: list[Rival] = []
        for tier in self._tiers():
            rivals = self._with_any_symbols(tier, symbols, self._candidates.on_a_plain_board)
            if rivals and not _has_flaws(rivals):
                return rivals
            first = first or rivals
        return first

    def _is_beyond_doubt(self, rival: Rival) -> bool:
        """Say whether a plain reading has no flaw, and no twin of floats or by columns."""
        board, trial = rival.reading.board, rival.trial
        assert isinstance(board, Layout)
        is_explained = trial.is_fair or trial.knows_every_symbol or self._stated.symbols
        if _has_flaws([rival]) or not is_explained or self._counters.at_rest(trial):
            return False
        return not (self._of_floats(rival) or self._by_columns(rival))

    def _of_floats(self, rival: Rival) -> list[Rival]:
        """Give its twin on an array such as `np.zeros` makes, if that scores otherwise."""
        board = rival.reading.board
        if not isinstance(board, Layout) or board.type != "array" or self._stated.symbols:
            return []
        symbols: Any = board.symbols or USUAL_SYMBOLS
        if self._game.pieces == "numbers" or not all(type(each) is int for each in symbols):
            return []
        reading = replace(rival.reading, board=board.with_(symbols=tuple(map(float, symbols))))
        twin = Rival(reading, Trial(self._bench, reading))
        is_sound = twin.trial.runs and twin.trial.varies and not twin.trial.failures
        return [twin] if is_sound and not twin.is_like(rival) else []

    def _by_columns(self, rival: Rival) -> list[Reading]:
        """Give its twins by columns, if it runs on those too. Only gravity tells the two apart."""
        board = rival.reading.board
        assert isinstance(board, Layout)
        if not has_gravity(self._game) or self._stated.index or board.index != "row_column":
            return []
        ways_up = [self._stated.row_0] if self._stated.row_0 else ["top", "bottom"]
        turned = [board.with_(index="column_row", row_0=way) for way in ways_up]
        if Trial(self._bench, replace(rival.reading, board=turned[0])).failures:
            return []
        return [reading for each in turned for reading in self._candidates.on_a_plain_board(each)]

    def _with_columns_first(self, rivals: list[Rival]) -> list[Rival]:
        """Add readings by columns, unless names or symmetry show that rows come first."""
        outer = hints.outer_indices(self._project.nodes_reached())
        has_rows, has_columns = (any(map(fits, outer)) for fits in (_is_a_row, _is_a_column))
        is_settled = len(rivals) == 1 and (self._stated.row_0 or rivals[0].trial.is_symmetric)
        if (has_columns and not has_rows) or not (has_rows or is_settled):
            others = self._evidence.rivals(self._by_columns(rivals[0]))
            return rivals + [each for each in others if not any(map(each.is_like, rivals))]
        return rivals

    def _with_any_symbols(
        self, tier: list[Layout], symbols: list[Any], readings_on: Callable[[Layout], list[Reading]]
    ) -> list[Rival]:
        def rivals(alphabets: list[Any]) -> list[Rival]:
            boards = (
                layout.with_(symbols=own)
                for own, layout in itertools.product(alphabets, tier)
                if layouts.can_hold(layout, own)
                and (layout.type != "bitboards" or own == symbols[0])
            )
            return self._evidence.rivals(each for board in boards for each in readings_on(board))

        usual = rivals(symbols[:1])
        trial = usual[0].trial if usual and len(symbols) > 1 else None
        knows_them_all = trial and trial.is_fair and trial.knows_every_symbol
        return usual if knows_them_all or len(symbols) == 1 else rivals(symbols)

    def _in_objects(self) -> list[Rival]:
        """Put a plain board into an object of the class that has most of the names that it uses."""
        project, function = self._project, self._found.function
        used, shared = project.names_used_by(function), {}
        for kind in (each for each in project.classes if each is not self._found.owner):
            methods = methods_of(kind)
            own = *(m.__name__ for m in methods), *(p.name for p in names.parameters_of(kind))
            shared[kind] = len(used & project.stored_by(methods).union(own))
        classes = sorted(filter(shared.get, shared), key=lambda kind: -shared[kind])[:_MOST_HOLDERS]
        values = project.values_used_by(function, *(vars(k).get("__init__") for k in classes))
        symbols = layouts.alphabets(values, self._stated, self._game)

        def readings_on(layout: Layout) -> list[Reading]:
            return self._candidates.in_an_object(layout, classes)

        found = (self._with_any_symbols(tier, symbols, readings_on) for tier in self._tiers())
        return next(filter(None, found), [])

    # The author's own objects.

    def _loading(self, *, is_related: bool) -> Iterator[list[Replica]]:
        """Look for move code in the modules that are loaded, and then in one file after another."""
        project = self._project
        files = project.related if is_related else project.unrelated
        waiting = [f for f in files if f not in project.code.modules and self._may_have_moves(f)]
        waiting.sort(key=lambda f: (-project.wanted_from(f), not names.is_a_file_of_rules(f.stem)))
        if is_related:
            yield from self._drivers.replicas(by_name=True)
        for _ in filter(project.neighbour, waiting[:_MOST_NEIGHBOURS]):
            yield from self._drivers.replicas(by_name=True)
        yield from self._drivers.replicas(by_name=False)

    def _may_have_moves(self, file: Path) -> bool:
        defined = self._project.defined_in(file)
        has_moves = any(names.is_a_move(name) and not names.is_no_move(name) for name in defined)
        return has_moves and not names.is_a_test(file.stem)

    def _on_replicas(self, found: Iterator[list[Replica]]) -> list[Rival]:
        for replicas in found:
            fitting = filter(self._fits_the_options, replicas)
            readings = [each for own in fitting for each in self._candidates.on_a_replica(own)]
            if rivals := self._evidence.rivals(readings):
                return rivals
        return []

    def _fits_the_options(self, replica: Replica) -> bool:
        stated, game = self._stated, self._game
        is_upright = stated.row_0 in (None, replica.row_0) or not has_gravity(game)
        is_arranged = stated.index in (None, replica.index) or not game.block
        has_its_symbols = not stated.symbols or stated.symbols[:3] == replica.symbols[:3]
        return is_upright and is_arranged and has_its_symbols

    def _as_plainly_as_it_can_be(self, rival: Rival) -> Rival:
        """Use a plain layout in place of the move code, if there is one that scores alike."""
        reading, call = rival.reading, rival.trial.call
        replica, parts = reading.board, [a for a in reading.arguments if isinstance(a, Part)]
        assert isinstance(replica, Replica) and call
        are_plain = set(map(type, replica.symbols)) <= {int, float, bool, str, type(None)}
        takes_one_object = len(parts) == 1 and not isinstance(reading.owner, Part)
        if replica.is_carried or not takes_one_object or not are_plain:
            return rival
        place = reading.arguments.index(parts[0]) + (self._found.owner is not None)
        shown = call.arguments(self._bench.leaf(0))[place]
        arguments = tuple(Role.BOARD if each is parts[0] else each for each in reading.arguments)
        remarks = filter(None, (f"as in {replica.driver.move.__name__}", reading.remark))
        reading = replace(reading, arguments=arguments, remark=", ".join(remarks))
        for layout in self._layouts_of(shown, replica.symbols):
            for other in self._candidates.on_a_plain_board(layout):
                plain = replace(reading, board=layout, owner=other.owner)
                if (same := Rival(plain, Trial(self._bench, plain))).is_like(rival):
                    return same
        return rival

    def _layouts_of(self, shown: Any, symbols: tuple[Any, ...]) -> Iterator[Layout]:
        """Give the layouts in which the first sample position looks like this."""
        if not (kind := _TYPES.get(type(shown))):
            return
        if kind == "array":
            symbols = tuple(int(each) if isinstance(each, float) else each for each in symbols)
        for tier in layouts.tiers(Layout(type=kind), self._game, has_numpy=True):
            for layout in (each.with_(symbols=symbols or None) for each in tier):
                ours = layout.converter(self._game)(self._bench.leaf(0).board)
                if np.array_equal(np.array(ours, object), np.array(shown, object)):
                    yield layout


def _overrules(learnt: Rival, plain: Rival) -> bool:
    """Say whether move code knows better, which it need not if arena handed it its board."""
    replica, layout = learnt.reading.board, plain.reading.board
    assert isinstance(replica, Replica)
    has_its_symbols = replica.symbols[:3] == (layout.symbols or USUAL_SYMBOLS)[:3]
    is_informed = replica.driver.start.makes_its_board or has_its_symbols or _has_flaws([plain])
    return is_informed and learnt.trial.varies


def _is_a_row(name: str) -> bool:
    return names.is_a_row(name) and name != "i"


def _is_a_column(name: str) -> bool:
    return names.is_a_column(name) and name != "j"


def _has_flaws(rivals: list[Rival]) -> bool:
    return all(_is_flawed(rival.trial) for rival in rivals)


def _is_flawed(trial: Trial) -> bool:
    """Say whether it fails somewhere, never varies, ignores its side, or is odd for no gain."""
    if not trial.varies or any(map(math.isnan, trial.scores(MANY // 2))):
        return True
    has_odd_numbers = trial.reading.board.symbols in layouts.ODD_NUMBERS
    ignores_its_side = trial.reading.takes_a_side and not trial.heeds_its_side
    return ignores_its_side or (has_odd_numbers and not trial.is_fair)
