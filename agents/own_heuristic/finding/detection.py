"""Finding the reading of a function: its known form, a plain board, or the author's own objects."""

import ast
import dataclasses
import inspect
import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from arena.common.errors import InputError
from arena.usercode.care import silenced
from arena.usercode.functions import takes

from ...outside.kinds import udacity_framework
from ..calling.call import Config, Info
from ..calling.layout import USUAL_SYMBOLS, Layout
from ..calling.leaf import has_gravity
from ..calling.reading import (
    KAGGLE_FORM,
    OWN_FORM,
    UDACITY_FORM,
    Built,
    Given,
    Reading,
    Role,
    as_argument,
)
from ..calling.replay import Part, Replica, index_of
from ..loading import Found
from ..request import Request
from . import layouts, names, questions
from .candidates import Candidates
from .drivers import Drivers
from .evidence import Evidence, Rival
from .project import Project
from .trial import MANY, Bench, Trial, are_close

_MOST_NEIGHBOURS = 12
_SMALLEST_PART = 3  # cells a side


def find_reading(found: Found, request: Request) -> Reading:
    """Raise `InputError` where no reading fits, or where several do."""
    if request.layout.symbols and request.game.pieces == "numbers":
        raise InputError(f"the board of {request.game.name} holds numbers, so it has no `symbols`")
    request.layout.order(request.game)  # which refuses another game's layout
    with silenced(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Before NumPy 2.2, an array would pass for a piece that is nowhere.
        warnings.filterwarnings("error", "The truth value of an empty array")
        return _Detection(found, request).reading()


class _Detection:
    def __init__(self, found: Found, request: Request) -> None:
        self._found, self._request, self._game = found, request, request.game
        self._project = Project(found.code, found.function)
        self._bench = Bench(found, request.game, request.weights)
        self._candidates = Candidates(found, request, self._project)
        self._evidence = Evidence(self._bench, request, self._project)
        self._drivers = Drivers(self._project, request.game, self._empty_boards)
        self._has_numpy = found.imports_numpy and not any(
            isinstance(s, str | None) for s in request.layout.symbols or ()
        )

    def reading(self) -> Reading:
        if self._has_our_form():
            return self._in_our_form()
        if self._request.weights.size and Role.WEIGHTS not in (self._request.arguments or ()):
            raise InputError(
                "it takes no `weights`. To vary the numbers in its file, use `constants`"
            )
        rivals = self._in_a_known_form() or self._by_evidence()
        if not rivals:
            raise InputError(
                questions.why_none_fits(self._evidence.tried, self._found, self._request)
            )
        if len(rivals) > 1:
            raise InputError(questions.which_reading(rivals, self._found))
        self._refuse_a_smaller_board(rivals[0])
        return dataclasses.replace(
            rivals[0].reading, differs_from_0_2=_may_differ_from_0_2(rivals[0], self._request)
        )

    # Forms that say how they are called.

    def _has_our_form(self) -> bool:
        if self._request.arguments is not None:
            return tuple(map(as_argument, self._request.arguments)) == OWN_FORM
        parameters, used = (
            self._candidates.parameters,
            self._project.names_used_by(self._found.function),
        )
        if (
            not takes(self._found.function, 3 + (self._found.owner is not None))
            or self._found.is_in_an_agent
        ):
            return False
        given = [each.name for each in parameters[:3]]
        if (
            self._request.weights.size
            or not given
            or any(self._uses_member(2, name) for name in (*Info._fields, "seat"))
        ):
            return True
        if any(self._uses_member(2, name) for name in Config._fields) and not used & {"getattr"}:
            return False
        is_named_so = given[1:] == ["weights", "info"]
        has_other_roles = any(map(names.has_a_role, given[1:]))
        return is_named_so or (
            not has_other_roles and names.is_required(parameters[2]) and self._runs_in_our_form()
        )

    def _uses_member(self, place: int, name: str) -> bool:
        """Say whether it reads a member of an argument, as an attribute or by key."""
        spy = _Spy()
        for layout in (Layout(type="array"), Layout(type="list")):
            for second in (Role.WEIGHTS, Role.SIDE):
                for owner in self._candidates.owners_on(layout)[:1]:
                    list(
                        Trial(
                            self._bench,
                            Reading(layout, (Role.BOARD, second, Given(spy)), owner=owner),
                        ).scores(3)
                    )
        return name in spy.asked

    def _runs_in_our_form(self) -> bool:
        trial = Trial(self._bench, self._in_our_form())
        return not trial.failures and trial.reads_the_board

    def _in_our_form(self) -> Reading:
        layout = self._request.layout
        owners = self._candidates.owners_on(layout)
        return Reading(
            layout,
            OWN_FORM,
            layout.pieces,
            owners[0],
            "first",
            recolours=True,
            differs_from_0_2=False,
        )

    def _in_a_known_form(self) -> list[Rival]:
        request, parameters = self._request, self._candidates.parameters
        required = list(filter(names.is_required, parameters))
        if request.arguments is not None:
            return []
        if (
            udacity_framework.is_their_game(self._game)
            and len(required) == 2
            and not request.layout.model_fields_set
        ):
            owner = self._candidates.owners_on(Layout())[0]
            if isinstance(owner, Built) and owner.arguments is not None:
                owner = Built(owner.kind, owner.arguments)
            trial = Trial(self._bench, Reading(Layout(), UDACITY_FORM, owner=owner))
            if trial.runs:
                return [Rival(trial.reading, trial)]
            self._evidence.tried.append(trial)
        is_kaggles = len(parameters) == 3 and (
            self._found.is_in_an_agent
            or (names.is_a_side(parameters[1].name) and names.is_a_config(parameters[2].name))
            or any(self._uses_member(2, name) for name in Config._fields)
        )
        if not is_kaggles or self._found.owner:
            return []
        stated = request.layout.with_(row_0=request.layout.row_0 or "top")
        for tier in layouts.tiers(stated, self._game, has_numpy=True):
            readings = (Reading(layout, KAGGLE_FORM, layout.pieces) for layout in tier)
            for reading in readings:
                if rivals := self._evidence.rivals([reading], are_sides_known=True):
                    return rivals
        return []

    # Any other.

    def _by_evidence(self) -> list[Rival]:
        """The author's move code is run only where a plain board leaves a doubt."""
        plain, has_a_rival = self._on_plain_boards()
        if (len(plain) == 1 and not has_a_rival) or self._game.is_external:
            return plain
        stated = self._request.layout
        if not (stated.index or stated.type) or not plain:
            if learnt := self._on_replicas(self._project.related):
                return [self._as_plainly_as_it_can_be(each) for each in learnt]
        return plain or self._on_replicas(self._project.unrelated) or self._in_objects()

    def _on_plain_boards(self) -> tuple[list[Rival], bool]:
        """Give the first layouts that work, and whether it would work by columns too."""
        symbols = layouts.alphabets(self._evidence.values, self._request.layout, self._game)
        best: list[Rival] = []
        for tier in layouts.tiers(self._request.layout, self._game, has_numpy=self._has_numpy):
            rivals = self._with_any_symbols(tier, symbols, self._candidates.on_a_plain_board)
            if rivals and (not best or _failures(rivals) < _failures(best)):
                best = rivals
            if best and not _failures(best):
                break
        if not best or _failures(best):  # it may be for an object, or it may have a mistake
            return best, bool(best)
        board = best[0].reading.board
        assert isinstance(board, Layout)
        if not has_gravity(self._game) or self._request.layout.index or board.index != "row_column":
            return best, False
        turned = dataclasses.replace(best[0].reading, board=board.with_(index="column_row"))
        return best, not Trial(self._bench, turned).failures

    def _with_any_symbols(
        self, tier: list[Layout], symbols: list[Any], readings_on: Any
    ) -> list[Rival]:
        def readings(alphabets: list[Any]) -> list[Reading]:
            boards = (
                each.with_(symbols=own)
                for own in alphabets
                for each in tier
                if layouts.can_hold(each, own) and (each.type != "bitboards" or own == symbols[0])
            )
            return [reading for board in boards for reading in readings_on(board)]

        usual = self._evidence.rivals(readings(symbols[:1]))
        trial = usual[0].trial if usual else None
        if len(symbols) == 1 or (
            trial and trial.is_fair and len(trial.known_symbols) == len(USUAL_SYMBOLS)
        ):
            return usual
        return self._evidence.rivals(readings(symbols))

    def _empty_boards(self, make: Any) -> list[Layout]:
        values = self._project.values_used_by(self._found.function, getattr(make, "__init__", make))
        return layouts.to_start_from(values, self._game, has_numpy=self._has_numpy)

    def _on_replicas(self, files: list[Path]) -> list[Rival]:
        """Look in the modules that are loaded, and then in one neighbour after another."""
        code = self._found.code
        preferred = [self._found.owner, *(each.annotation for each in self._candidates.parameters)]
        is_related = files is self._project.related
        waiting = [
            file for file in files if file not in code.modules and self._may_have_moves(file)
        ]
        neighbours = sorted(waiting, key=_unlikeliness)[:_MOST_NEIGHBOURS]
        for file, by_name in [
            *[(None, True)] * is_related,
            *((each, True) for each in neighbours),
            (None, False),
        ]:
            if file and not self._project.neighbour(file):
                continue
            modules: list[Any] = list(code.modules.values()) or [code.namespace]
            for replicas in self._drivers.replicas(modules, preferred, by_name=by_name):
                readings = [
                    r
                    for each in replicas
                    if self._fits_the_options(each)
                    for r in self._candidates.on_a_replica(each)
                ]
                if rivals := self._evidence.rivals(readings):
                    return rivals
        return []

    def _may_have_moves(self, file: Path) -> bool:
        functions = (
            n
            for n in ast.walk(self._project.trees[file])
            if isinstance(n, ast.FunctionDef | ast.ClassDef)
        )
        is_a_test = file.stem.lower().startswith("test") or file.stem.lower().endswith(
            ("_test", "tests")
        )
        return not is_a_test and any(
            names.is_a_move(f.name) and not names.is_no_move(f.name) for f in functions
        )

    def _fits_the_options(self, replica: Replica) -> bool:
        stated = self._request.layout
        is_upright = (
            not stated.row_0
            or not has_gravity(self._game)
            or stated.row_0 == questions.row_0_of(replica)
        )
        is_arranged = not stated.index or not self._game.block or stated.index == index_of(replica)
        return (
            is_upright
            and is_arranged
            and (not stated.symbols or stated.symbols[:3] == replica.symbols[:3])
        )

    def _as_plainly_as_it_can_be(self, rival: Rival) -> Rival:
        """A function that takes a plain board needs the move code no more, once its layout is known."""
        reading = rival.reading
        replica, parts = (
            reading.board,
            [each for each in reading.arguments if isinstance(each, Part)],
        )
        if (
            not isinstance(replica, Replica)
            or replica.is_carried
            or len(parts) != 1
            or not rival.trial.call
        ):
            return rival
        if isinstance(reading.owner, Part) or not all(
            isinstance(each, int | float | str | None) and type(each).__module__ == "builtins"
            for each in replica.symbols
        ):
            return rival
        leaf = self._bench.leaf(0)
        shown = rival.trial.call.arguments(leaf)[
            reading.arguments.index(parts[0]) + (self._found.owner is not None)
        ]
        kind = {np.ndarray: "array", list: "list", tuple: "tuple", str: "text"}.get(type(shown))
        symbols = (
            tuple(
                int(s) if isinstance(s, float) and kind == "array" else s for s in replica.symbols
            )
            or None
        )
        for tier in layouts.tiers(Layout(type=kind), self._game, has_numpy=True) if kind else ():
            for layout in (each.with_(symbols=symbols) for each in tier):
                if np.array_equal(
                    np.array(layout.converter(self._game)(leaf.board), object),
                    np.array(shown, object),
                ):
                    remark = ", ".join(
                        filter(None, (f"as in {replica.driver.move.__name__}", reading.remark))
                    )
                    for plain in self._candidates.on_a_plain_board(layout):
                        arguments = tuple(
                            Role.BOARD if each in parts else each for each in reading.arguments
                        )
                        plain = dataclasses.replace(
                            reading,
                            board=layout,
                            arguments=arguments,
                            owner=plain.owner,
                            remark=remark,
                        )
                        if (same := Rival(plain, Trial(self._bench, plain))).is_like(rival):
                            return same
        return rival

    def _in_objects(self) -> list[Rival]:
        used = self._project.names_used_by(self._found.function)
        values = (
            value for namespace in self._found.code.namespaces for value in list(namespace.values())
        )
        classes = [
            k
            for k in dict.fromkeys(filter(inspect.isclass, values))
            if self._project.members({"": k})
        ]

        def shared_names(kind: type) -> int:
            methods = [f for f, _ in self._project.members({"": kind})]
            return len(used & ({f.__name__ for f in methods} | self._project.stored_by(methods)))

        classes = sorted(filter(shared_names, classes), key=shared_names, reverse=True)
        classes = [kind for kind in classes if kind is not self._found.owner][:2]
        values_used = self._project.values_used_by(
            self._found.function, *(k.__init__ for k in classes)
        )
        symbols = layouts.alphabets(values_used, self._request.layout, self._game)
        for tier in (
            layouts.tiers(self._request.layout, self._game, has_numpy=self._has_numpy)
            if classes
            else ()
        ):
            if rivals := self._with_any_symbols(
                tier, symbols, lambda board: self._candidates.in_an_object(board, classes)
            ):
                return rivals
        return []

    def _refuse_a_smaller_board(self, rival: Rival) -> None:
        """A function for a board of 9 by 9 runs on a larger one, and sees only its corner."""
        board, game = rival.reading.board, self._game
        has_sizes = game.family in ("mnk", "connect4", "connectx", "isolation", "othello")
        if not isinstance(board, Layout) or self._request.layout.model_fields_set or not has_sizes:
            return
        if rival.reading.arguments == UDACITY_FORM or game.pieces == "tokens":
            return

        def matters(cells: Any) -> bool:
            for number in range(MANY):
                leaf = self._bench.leaf(number)
                (emptied := leaf.board.copy())[cells] = 0
                if not are_close(
                    rival.trial.score(leaf), rival.trial.score(leaf._replace(board=emptied))
                ):
                    return True
            return False

        step = -1 if board.row_0 == "bottom" else 1
        all_rows = list(range(game.shape[0]))[::step]
        rows = next((n + 1 for n in reversed(range(game.shape[0])) if matters(all_rows[n])), 0)
        columns = next((n + 1 for n in reversed(range(game.shape[1])) if matters((..., n))), 0)
        is_a_corner = (
            min(rows, columns) >= _SMALLEST_PART
            and rows < game.shape[0]
            and columns < game.shape[1]
        )
        if is_a_corner and matters(all_rows[0]) and matters((..., 0)):
            raise InputError(questions.smaller_board(rows, columns, game, board))


class _Spy:
    """It notes the members that are asked of it, and answers as Kaggle's config or as `info` would."""

    def __init__(self) -> None:
        self.asked: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in (*Config._fields, *Info._fields, "seat"):
            raise AttributeError(name)
        self.asked.add(name)
        return 1

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def get(self, name: str, default: Any = None) -> Any:
        return getattr(self, name, default)


def _failures(rivals: list[Rival]) -> int:
    return min(sum(map(math.isnan, rival.trial.scores(MANY // 2))) for rival in rivals)


def _unlikeliness(file: Path) -> bool:
    words = (
        "board",
        "game",
        "state",
        "rule",
        "logic",
        "env",
        "core",
        "position",
        "othello",
        "connect",
        "mancala",
        "gomoku",
    )
    return not any(word in file.stem.lower() for word in words)


def _may_differ_from_0_2(rival: Rival, request: Request) -> bool:
    """Those releases swapped the colours, and called the searching side by the second symbol."""
    reading, trial = rival
    board = reading.board
    if reading.arguments == UDACITY_FORM:
        return False
    arguments = tuple(each for each in reading.arguments if not isinstance(each, Given))
    if not isinstance(board, Layout) or arguments not in (
        KAGGLE_FORM,
        KAGGLE_FORM[:2],
        KAGGLE_FORM[:1],
    ):
        return True
    stated = request.layout
    usual = stated.with_(type=board.type, index=stated.index or "row_column")
    was_signed = not stated.symbols and board.symbols == (0, 1, -1) and reading.takes_a_side
    usual = usual.with_(symbols=board.symbols) if was_signed else usual
    was_found = (
        reading.remark.endswith("as won games show")
        and not reading.takes_a_side
        and reading.recolours
        and len(reading.arguments) == 1
    )
    if (
        not reading.takes_a_side
        and len(reading.arguments) == 1
        and not (was_found or stated.symbols)
    ):
        return True
    old = Reading(
        usual,
        reading.arguments,
        usual.pieces,
        reading.owner,
        reading.scores_for if was_found and not stated.symbols else "first",
        recolours=True,
    )
    return not Rival(old, Trial(trial.bench, old)).is_like(rival)
