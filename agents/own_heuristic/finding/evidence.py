"""Weighing the trials of rival readings. What is left is settled, or else it is a question."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ...tracing.tables import key_of
from ..calling.layout import USUAL_SYMBOLS, Layout
from ..calling.leaf import has_pits
from ..calling.reading import Given, Reading, Role, ScoresFor
from ..calling.replay import Replica, index_of
from ..request import Request
from . import names
from .drivers import players_in
from .project import Project
from .symbols import NUMBERED_SIDES, pairs_of, words_in
from .trial import MANY, Bench, Trial, are_close

_USUAL_DEPTH = 4


class Rival(NamedTuple):
    """A whole reading, and the trial that gives its scores."""

    reading: Reading
    trial: Trial

    def score(self, number: int) -> float:
        bench = self.trial.bench
        return self.trial.for_the_searcher(
            bench.position(number), bench.leaf(number).seat, self.reading
        )

    def is_like(self, other: "Rival") -> bool:
        return all(are_close(self.score(number), other.score(number)) for number in range(MANY))


def best(trials: list[Trial], merit: Callable[[Trial], Any]) -> list[Trial]:
    """Keep those with the most merit. One alone needs none."""
    if len(trials) < 2:
        return trials
    most = max(map(merit, trials))
    return [trial for trial in trials if merit(trial) == most]


class Evidence:
    def __init__(self, bench: Bench, request: Request, project: Project) -> None:
        self._bench, self._request, self._project = bench, request, project
        self._parameters = names.parameters_of(bench.found.function)[
            bench.found.owner is not None :
        ]
        self.values = project.values_used_by(bench.found.function)
        self.tried: list[Trial] = []
        self._trials: dict[object, Trial] = {}

    def rivals(self, readings: Iterable[Reading], *, are_sides_known: bool = False) -> list[Rival]:
        """Give the readings that no evidence rules out, of which no two score alike."""
        trials = [self._trial(reading) for reading in readings]
        sound = [trial for trial in trials if self._is_sound(trial)]
        if not (self._request.sides or are_sides_known) and not any(
            map(self._has_its_sides, sound)
        ):
            sound = self._with_other_sides(trials, sound)
        sound = self._likeliest(sound)
        sound += [
            each
            for trial in sound
            if not are_sides_known
            for each in self._with_other_meanings(trial)
        ]
        different: list[Rival] = []
        for rival in (rival for trial in sound for rival in self._with_whose_score(trial)):
            if not any(map(rival.is_like, different)):
                different.append(rival)
        return different

    def _trial(self, reading: Reading) -> Trial:
        if (
            key := (
                id(reading.board) if isinstance(reading.board, Replica) else repr(reading.board),
                key_of((reading.arguments, reading.sides, reading.owner)),
            )
        ) in self._trials:
            return self._trials[key]
        trial = Trial(self._bench, reading)
        if isinstance(replica := reading.board, Replica) and replica.can_carry:
            carried = Trial(
                self._bench,
                dataclasses.replace(reading, board=dataclasses.replace(replica, is_carried=True)),
            )
            if (
                carried.runs
                and not all(map(are_close, trial.scores(MANY // 3), carried.scores(MANY // 3)))
                and not self._differs_only_in_passes(trial, carried)
            ):
                trial = carried
        self.tried.append(trial)
        self._trials[key] = trial
        return trial

    def _differs_only_in_passes(self, filled: Trial, carried: Trial) -> bool:
        """After a pass, it is the replay that may have gone wrong."""
        game, bench = self._bench.game, self._bench
        plain = (
            n
            for n in range(MANY // 3)
            if all(m in game.squares_of_moves for m in bench.position(n).history)
            and bench.position(n).legal[0] in game.squares_of_moves
        )
        return all(
            are_close(filled.score(bench.leaf(n)), carried.score(bench.leaf(n))) for n in plain
        )

    def _is_sound(self, trial: Trial) -> bool:
        return trial.runs and (trial.reads_the_board or self._request.is_all_stated)

    # The sides.

    def _has_its_sides(self, trial: Trial) -> bool:
        """Say whether nothing speaks for other names of the two players."""
        roles = trial.reading.roles()
        if not trial.reading.takes_a_side:
            return Role.MOVER not in roles or isinstance(trial.reading.board, Replica)
        board = trial.reading.board
        are_known = (
            board.turns
            if isinstance(board, Replica) and has_pits(self._bench.game)
            else not has_pits(self._bench.game) and getattr(board, "type", "") != "bitboards"
        )
        is_agreed = trial.is_fair or not trial.can_recolour
        return bool(
            are_known and trial.heeds_its_side and is_agreed and not self._is_reversed(trial)
        )

    def _with_other_sides(self, trials: list[Trial], sound: list[Trial]) -> list[Trial]:
        _, words = words_in(self.values)
        usual = (*pairs_of(words), *NUMBERED_SIDES)
        pairs = [
            pair[::step] for pair in (*usual, *players_in(self._project, usual)) for step in (1, -1)
        ]
        with_sides = [
            t for t in trials if t.reading.takes_a_side or Role.MOVER in t.reading.roles()
        ]
        likeliest = self._likeliest([t for t in sound if t in with_sides]) or with_sides
        others = (
            self._trial(dataclasses.replace(t.reading, sides=pair))
            for t in likeliest[:40]
            for pair in pairs
            if key_of(pair) != key_of(t.reading.sides)
        )
        heeded = [
            t
            for t in others
            if self._is_sound(t) and (t.heeds_its_side or not t.reading.takes_a_side)
        ]
        if any(trial.heeds_its_side for trial in sound):  # then only a better reading will do
            heeded = [trial for trial in heeded if trial.is_fair]
        return sound + heeded

    def _is_reversed(self, trial: Trial) -> bool:
        return trial.votes(1).leaning < 0 or trial.votes(2).leaning > 0

    def _side_merit(self, trial: Trial) -> int:
        if not trial.heeds_its_side:
            return 0
        return 1 if (trial.votes(1).verdict, trial.votes(2).verdict) == (1, -1) else 0

    # The board.

    def _likeliest(self, trials: list[Trial]) -> list[Trial]:
        trials = self._without_needless_symbols(trials)
        trials = best(
            trials,
            lambda t: sum(
                not isinstance(s, int | float | None) and s != "" for s in t.known_symbols
            ),
        )
        trials = best(trials, lambda t: (t.is_fair and t.heeds_its_side, t.is_fair))
        trials = best(trials, lambda t: t.heeds_its_side)
        trials = best(trials, lambda t: len(t.known_symbols))
        trials = best(trials, lambda t: -t.failures)
        if len({index_of(trial.reading.board) for trial in trials}) > 1:
            trials = best(trials, lambda t: t.is_symmetric)
        return self._with_the_right_sides(trials)

    def _without_needless_symbols(self, trials: list[Trial]) -> list[Trial]:
        """Other symbols than 0, 1 and 2 need a reason: the function knows them, or is fairer so."""
        usual = [
            trial
            for trial in trials
            if tuple(trial.reading.board.symbols or USUAL_SYMBOLS)[:3] == USUAL_SYMBOLS
        ]
        if not usual or len(usual) == len(trials):
            return trials
        is_fair, known = any(t.is_fair for t in usual), max(len(t.known_symbols) for t in usual)

        def has_a_reason(trial: Trial) -> bool:
            knows_others = any(symbol not in USUAL_SYMBOLS for symbol in trial.known_symbols)
            return len(trial.known_symbols) >= known and (knows_others or trial.is_fair > is_fair)

        return [trial for trial in trials if trial in usual or has_a_reason(trial)]

    def _with_the_right_sides(self, trials: list[Trial]) -> list[Trial]:
        """Among readings of one board, won games tell which name is whose."""
        boards: dict[object, list[Trial]] = {}
        for trial in trials:
            board = trial.reading.board
            boards.setdefault(board if isinstance(board, Layout) else id(board.rule), []).append(
                trial
            )
        return [each for own in boards.values() for each in best(own, self._side_merit)]

    # Arguments whose meaning a name leaves open.

    def _with_other_meanings(self, trial: Trial) -> list[Trial]:
        reading, found = trial.reading, []
        if self._request.arguments is not None:
            return []
        for place, (argument, parameter) in enumerate(
            zip(reading.arguments, self._parameters, strict=False)
        ):
            others: list[Any] = []
            if argument == Given(0) and names.is_a_depth(parameter.name):
                others = [Given(_USUAL_DEPTH)]
            elif (
                argument is Role.SIDE
                and trial.heeds_its_side
                and Role.MOVER not in reading.arguments
            ):
                is_doubtful = (
                    names.is_a_flag(parameter.name)
                    or names.is_the_turn(parameter.name)
                    or not names.is_a_side(parameter.name)
                )
                if (
                    trial.can_recolour
                    and not trial.is_fair
                    and (is_doubtful or self._is_reversed(trial))
                ):
                    others = [Role.MOVER]
                elif self._is_reversed(trial) and Role.OPPONENT not in reading.arguments:
                    others = [Role.OPPONENT]
            for other in others:
                arguments = (*reading.arguments[:place], other, *reading.arguments[place + 1 :])
                found.append(self._trial(dataclasses.replace(reading, arguments=arguments)))
        return list(filter(self._is_sound, found))

    # Whose score it is.

    def _with_whose_score(self, trial: Trial) -> list[Rival]:
        reading, stated = trial.reading, self._request.scores_for
        if trial.heeds_its_side and not stated:
            return [Rival(reading, trial)]
        whose, remark = ([stated], "") if stated else self._whose(trial)
        return [
            Rival(
                dataclasses.replace(
                    reading,
                    scores_for=each,
                    recolours=trial.can_recolour and each in ("first", "second"),
                    remark=remark,
                ),
                trial,
            )
            for each in whose
        ]

    def _whose(self, trial: Trial) -> tuple[list[ScoresFor], str]:
        if trial.is_colour_blind:
            if verdict := trial.votes_for_the_mover.verdict:
                return ["mover" if verdict > 0 else "last_mover"], "as won games show"
            return ["mover", "last_mover"], ""
        votes, (named, name) = trial.votes(1), self._own_piece(trial.reading)
        is_clear = not (trial.can_recolour and trial.counts_the_moves)
        if is_clear and votes.verdict and named != -votes.verdict:
            return ["first" if votes.verdict > 0 else "second"], "as won games show"
        if (
            is_clear
            and named
            and votes.leaning != -named
            and not (sum(votes) >= 8 and not votes.leaning)
        ):
            return ["first" if named > 0 else "second"], f"as its {name} shows"
        if self._request.layout.symbols and not votes.verdict:
            return ["first"], ""
        return ["first", "second", "mover"], ""

    def _own_piece(self, reading: Reading) -> tuple[int, str]:
        """Find a constant such as AI_PIECE. Give 1 if it is the first player's, and -1 if not."""
        pieces = tuple(reading.board.symbols or USUAL_SYMBOLS)[1:3]
        used = filter(names.is_own, self._project.names_used_by(self._bench.found.function))
        found = {
            1 - 2 * pieces.index(value): name
            for name, value in self._project.named_values(used)
            if isinstance(value, int | str) and value in pieces and names.is_a_piece_constant(name)
        }
        return next(iter(found.items())) if len(found) == 1 else (0, "")
