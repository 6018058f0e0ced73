"""Forms that say how they are called: arena's own, Udacity's and Kaggle's."""

from typing import Any

from arena.usercode.functions import takes

from ...outside.kinds import udacity_framework
from ..calling.call import Config, Info
from ..calling.layout import Layout
from ..calling.leaf import Leaf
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
from ..request import Request
from . import layouts, names
from .candidates import Candidates
from .constructors import tried
from .evidence import Evidence, Rival
from .project import Project
from .trial import FEW, Bench, Trial, are_close

_OF_INFO = {*Info._fields, "seat"}


class Forms:
    def __init__(
        self,
        bench: Bench,
        request: Request,
        candidates: Candidates,
        evidence: Evidence,
        project: Project,
    ) -> None:
        self._bench, self._request, self._found = bench, request, bench.found
        self._candidates, self._evidence, self._project = candidates, evidence, project
        self._names = bench.found.parameter_names
        self._asked = self._asked_of_its_third() if len(self._names) >= 3 else set()

    def our_own(self) -> Reading | None:
        layout = self._request.layout
        owner = self._candidates.owner_on(layout)
        reading = Reading(layout, OWN_FORM, layout.pieces, owner, "first", recolours=True)
        return reading if self._is_our_own(reading) else None

    def _is_our_own(self, reading: Reading) -> bool:
        request, found = self._request, self._found
        if request.arguments is not None:
            return tuple(map(as_argument, request.arguments)) == OWN_FORM
        if not takes(found.function, 3 + (found.owner is not None)) or found.is_in_an_agent:
            return False
        if request.weights.size or not self._names or self._asked & _OF_INFO:
            return True
        if self._names[1:3] == ["weights", "info"]:
            return not (self._asked and Trial(self._bench, reading).failures)
        needs_three = sum(map(names.is_required, found.parameters)) == 3
        if self._asked or not needs_three or any(map(names.has_a_role, self._names[1:3])):
            return False
        trial = Trial(self._bench, reading)
        return not trial.failures and trial.reads_the_board

    def of_a_framework(self) -> list[Rival]:
        return [] if self._request.arguments is not None else self._udacitys() or self._kaggles()

    def _udacitys(self) -> list[Rival]:
        takes_two = sum(map(names.is_required, self._found.parameters)) == 2
        is_theirs = udacity_framework.is_their_game(self._bench.game)
        if not (is_theirs and takes_two) or self._request.layout.model_fields_set:
            return []
        owner = self._candidates.owner_on(Layout())
        if isinstance(owner, Built) and owner.arguments is not None:
            owner = Built(owner.kind, owner.arguments)
        trial = self._evidence.trial(Reading(Layout(), UDACITY_FORM, owner=owner))
        is_sound = trial.runs and not self._has_its_own_board(trial)
        return [Rival(trial.reading, trial)] if is_sound else []

    def _has_its_own_board(self, trial: Trial) -> bool:
        """Say whether it scores otherwise on its project's own copy of Udacity's Board."""
        project, (rows, columns) = self._project, self._bench.game.shape
        files = (file for file in project.related if file.name == "isolation.py")
        kind = next((getattr(project.neighbour(file), "Board", None) for file in files), None)

        def differs(kind: Any, leaf: Leaf) -> bool:
            assert trial.call
            board = kind(*udacity_framework.SIDES, columns, rows)
            for move in leaf.line:
                board.apply_move(self._bench.game.squares_of_moves[move][0])
            *owner, _, player = trial.call.arguments(leaf)
            own = self._found.function(*owner, board, player)
            return not are_close(float(own), trial.score(leaf))

        return bool(kind) and any(tried(differs, kind, leaf) for leaf in self._bench.leaves(FEW))

    def _kaggles(self) -> list[Rival]:
        if len(self._names) != 3 or self._found.owner:
            return []
        is_named_so = names.is_a_side(self._names[1]) and names.is_a_config(self._names[2])
        if not (self._found.is_in_an_agent or is_named_so or self._asked):
            return []
        stated = self._request.layout.with_(row_0=self._request.layout.row_0 or "top")
        for tier in layouts.tiers(stated, self._bench.game, has_numpy=True):
            for reading in (Reading(layout, KAGGLE_FORM, layout.pieces) for layout in tier):
                if rivals := self._evidence.rivals([reading], are_sides_known=True):
                    return rivals
        return []

    def _asked_of_its_third(self) -> set[str]:
        """Name the members of Kaggle's config and of `info` that it reads of its third argument."""
        spy = _Spy()
        for layout in (Layout(type="array"), Layout(type="list")):
            owner = self._candidates.owner_on(layout)
            for second in (Role.WEIGHTS, Role.SIDE):
                reading = Reading(layout, (Role.BOARD, second, Given(spy)), owner=owner)
                list(Trial(self._bench, reading).scores(3))
        return spy.asked


class _Spy:
    """It notes the members that are asked of it, by attribute or by key."""

    def __init__(self) -> None:
        self.asked: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        if name not in (*Config._fields, *_OF_INFO):
            raise AttributeError(name)
        self.asked.add(name)
        return 1

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def get(self, name: str, default: Any = None) -> Any:
        return getattr(self, name, default)
