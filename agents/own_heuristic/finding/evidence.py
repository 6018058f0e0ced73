"""Weighing the trials of rival readings. What is left is settled, or else it is a question."""

import collections
import numbers
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from arena.games import BLOCKED

from ...tracing.tables import key_of
from ..calling.layout import USUAL_SYMBOLS, Layout
from ..calling.leaf import has_pits
from ..calling.reading import AnyBoard, Argument, Given, Reading, Returns, Role, ScoresFor
from ..calling.replay import Replica
from ..request import Request
from . import names
from .constructors import USUAL_DEPTH, players_in
from .project import Project
from .symbols import NUMBERED_SIDES, Pair, pairs_of, words_in
from .trial import MANY, Bench, Trial, are_close, best_of

BY_WON_GAMES = "as won games show"

_MOST_RENAMED = 40  # readings that are tried with other names for the sides
_POSITIONS_CARRIED = 20


class Rival(NamedTuple):
    """A whole reading, and the trial that gives its scores."""

    reading: Reading
    trial: Trial

    def score(self, number: int) -> float:
        """Give the score that a search would get in a sample position."""
        bench, reading = self.trial.bench, self.reading
        leaf = reading.leaf_at(bench.position(number), bench.leaf(number).seat)
        return reading.sign(leaf.side, leaf.to_move) * self.trial.score(leaf) + 0.0

    def is_like(self, other: "Rival") -> bool:
        return all(are_close(self.score(number), other.score(number)) for number in range(MANY))


class Evidence:
    def __init__(self, bench: Bench, request: Request, project: Project) -> None:
        self._bench, self._request, self._project = bench, request, project
        self._names = bench.found.parameter_names
        self.values = project.values_used_by(bench.found.function)
        self._trials: dict[object, Trial] = {}

    @property
    def tried(self) -> list[Trial]:
        return list(self._trials.values())

    def rivals(self, readings: Iterable[Reading], *, are_sides_known: bool = False) -> list[Rival]:
        """Give the readings that no evidence rules out, of which no two score alike."""
        by_part = collections.defaultdict(list)
        for reading in readings:
            for returns in self._parts_returned(reading):
                by_part[returns].append(self.trial(replace(reading, returns=returns)))
        different: list[Rival] = []
        for trials in by_part.values():
            sound = self._sound_among(trials, are_sides_known=are_sides_known)
            for rival in (rival for trial in sound for rival in self._with_whose_score(trial)):
                if not any(map(rival.is_like, different)):
                    different.append(rival)
        return different

    def _parts_returned(self, reading: Reading) -> list[Returns | None]:
        """List the parts of a function's answer that may be its score; None is for the whole."""
        if self._request.returns is not None:
            return [self._request.returns]
        items = self.trial(reading).items_returned
        places: list[Any] = [n for n, item in enumerate(items) if _is_a_number(item)]
        if len(places) == len(items) == 2:  # it may be a score for each player
            return ["side", "difference", *places]
        return places or [None]

    def _sound_among(self, trials: list[Trial], *, are_sides_known: bool) -> list[Trial]:
        sound = list(filter(self._is_sound, trials))
        likelier = best_of(sound, _known_words)
        if not (self._request.sides or are_sides_known or any(map(self._has_its_sides, likelier))):
            sound += self._with_other_sides(trials, sound)
        sound = self._likeliest(sound)
        if not are_sides_known and self._request.arguments is None:
            sound += [each for trial in sound for each in self._with_other_meanings(trial)]
        return sound + [each for trial in sound for each in self._with_other_guesses(trial)]

    def trial(self, reading: Reading) -> Trial:
        board = id(reading.board) if isinstance(reading.board, Replica) else repr(reading.board)
        key = board, reading.arguments, key_of(reading.sides), reading.owner, reading.returns
        if key not in self._trials:
            self._trials[key] = self._carried_if_need_be(Trial(self._bench, reading))
        return self._trials[key]

    def _carried_if_need_be(self, filled: Trial) -> Trial:
        """Objects may keep more than the position. After a pass, a replay itself may be wrong."""
        bench, replica = self._bench, filled.reading.board
        if not (isinstance(replica, Replica) and replica.can_carry):
            return filled
        carried = Trial(bench, replace(filled.reading, board=replace(replica, is_carried=True)))
        leaves = (bench.leaf(n) for n in range(_POSITIONS_CARRIED) if not bench.has_a_pass(n))
        are_same = (are_close(filled.score(leaf), carried.score(leaf)) for leaf in leaves)
        return carried if carried.runs and not all(are_same) else filled

    def _is_sound(self, trial: Trial) -> bool:
        return trial.runs and (trial.reads_the_board or self._request.is_all_stated)

    # The sides.

    def _has_its_sides(self, trial: Trial) -> bool:
        """Say whether nothing speaks for other names of the two players."""
        reading, board = trial.reading, trial.reading.board
        if not reading.takes_a_side:
            return Role.MOVER not in reading.roles() or isinstance(board, Replica)
        if has_pits(self._bench.game):
            are_shown = isinstance(board, Replica) and bool(board.turns)
        else:
            are_shown = not isinstance(board, Layout) or board.type != "bitboards"
        is_agreed = trial.is_fair or not trial.can_recolour
        return are_shown and trial.heeds_its_side and is_agreed and not trial.is_reversed

    def _with_other_sides(self, trials: list[Trial], sound: list[Trial]) -> list[Trial]:
        usual = [*pairs_of(words_in(self.values)[1]), *NUMBERED_SIDES]
        usual += players_in(self._project, usual)
        pairs = [each for a, b in usual for each in ((a, b), (b, a))]
        told = [trial for trial in trials if trial.reading.uses_sides]
        likeliest = self._likeliest([trial for trial in sound if trial in told])
        failed = [trial for trial in told if not trial.runs and self._has_its_words(trial)]
        likeliest = [*likeliest, *failed] if likeliest else told
        others = (
            self.trial(replace(trial.reading, sides=pair))
            for trial in likeliest[:_MOST_RENAMED]
            for pair in pairs
            if key_of(pair) != key_of(trial.reading.sides) and not self._are_swapped(pair, trial)
        )
        working = filter(self._is_sound, others)
        heeded = [
            trial for trial in working if trial.heeds_its_side or not trial.reading.takes_a_side
        ]
        if any(trial.heeds_its_side and self._knows_its_players(trial) for trial in sound):
            # Then only a better reading will do.
            is_right = any(map(_favours_its_side, sound))
            return [t for t in heeded if t.is_fair or (not is_right and _favours_its_side(t))]
        return heeded

    def _has_its_words(self, trial: Trial) -> bool:
        symbols = (trial.reading.board.symbols or USUAL_SYMBOLS)[:BLOCKED]
        return all(isinstance(each, str) and each in self.values for each in symbols)

    def _are_swapped(self, sides: Pair, trial: Trial) -> bool:
        """Say whether each player is called by the other's piece, which passes the opponent."""
        board = trial.reading.board
        has_pieces = (
            self._bench.game.pieces != "numbers" and getattr(board, "type", "") != "bitboards"
        )
        return has_pieces and key_of(sides[::-1]) == key_of((board.symbols or USUAL_SYMBOLS)[1:3])

    def _knows_its_players(self, trial: Trial) -> bool:
        """Say whether a function knows both players' names, as it does if they are its pieces."""
        return not has_pits(self._bench.game) or trial.knows_both_players

    # The board.

    def _likeliest(self, trials: list[Trial]) -> list[Trial]:
        trials = best_of(trials, lambda t: t.varies)
        trials = best_of(_without_needless_symbols(trials), _known_words)
        trials = best_of(trials, self._knows_its_players)
        trials = best_of(trials, lambda t: (t.is_fair and t.heeds_its_side, t.is_fair))
        trials = best_of(trials, lambda t: t.heeds_its_side)
        if len(trials) > 1 and any(map(_favours_its_side, trials)):
            trials = best_of(trials, lambda t: any(t.votes(1)))  # it can tell who has won
        trials = best_of(trials, lambda t: len(t.known_symbols))
        trials = best_of(trials, lambda t: -t.failures)
        if len({trial.reading.board.index for trial in trials}) > 1:
            trials = best_of(trials, lambda t: t.is_symmetric)
        # Among readings of one board, won games tell which name is whose.
        by_board = collections.defaultdict(list)
        for trial in trials:
            board = trial.reading.board
            by_board[id(board.rule) if isinstance(board, Replica) else board].append(trial)
        return [each for own in by_board.values() for each in best_of(own, _favours_its_side)]

    # Arguments whose meaning a name leaves open.

    def _with_other_meanings(self, trial: Trial) -> list[Trial]:
        arguments, found = trial.reading.arguments, []
        for place, (argument, name) in enumerate(zip(arguments, self._names, strict=False)):
            if other := _other_meaning(trial, argument, name):
                changed = (*arguments[:place], other, *arguments[place + 1 :])
                found.append(self.trial(replace(trial.reading, arguments=changed)))
        return list(filter(self._is_sound, found))

    def _with_other_guesses(self, trial: Trial) -> list[Trial]:
        """Try 2 for the guessed arguments of a constructor, in case they are weights."""
        replica = trial.reading.board
        if not isinstance(replica, Replica) or not (start := replica.driver.start).guessed:
            return []
        twos = {place: 2 for place in start.guessed if start.arguments[place] is not None}
        arguments = tuple(twos.get(place, each) for place, each in enumerate(start.arguments))
        driver = replace(replica.driver, start=start._replace(arguments=arguments))
        other = Trial(self._bench, replace(trial.reading, board=replace(replica, driver=driver)))
        return [other] if twos and not other.failures and other.varies else []

    # Whose score it is.

    def _with_whose_score(self, trial: Trial) -> list[Rival]:
        stated, rivals = self._request.scores_for, []
        is_told = trial.reading.takes_a_side and self._request.arguments is not None
        if (is_told or trial.heeds_its_side) and not stated:
            return [Rival(trial.reading, trial)]
        possible, remark = ([stated], "") if stated else self._whose(trial)
        for whose in possible:
            recolours = trial.can_recolour and whose in ("first", "second")
            reading = replace(trial.reading, scores_for=whose, recolours=recolours, remark=remark)
            rivals.append(Rival(reading, trial))
        return rivals

    def _whose(self, trial: Trial) -> tuple[list[ScoresFor], str]:
        if trial.is_colour_blind:
            if verdict := trial.votes_for_the_mover.verdict:
                return ["mover" if verdict > 0 else "last_mover"], BY_WON_GAMES
            return ["mover", "last_mover"], ""
        votes, (named, name) = trial.votes(1), self._own_piece(trial.reading)
        if not (trial.can_recolour and trial.counts_the_moves):
            if votes.verdict and named != -votes.verdict:
                return ["first" if votes.verdict > 0 else "second"], BY_WON_GAMES
            if named and (votes.leaning == named or (votes.are_few and not votes.leaning)):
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


def _without_needless_symbols(trials: list[Trial]) -> list[Trial]:
    """Keep other symbols than 0, 1 and 2 only if the function knows them, or is fairer so."""
    usual = [trial for trial in trials if _has_usual_symbols(trial.reading.board)]
    if not usual or len(usual) == len(trials):
        return trials
    is_fair, known = any(t.is_fair for t in usual), max(len(t.known_symbols) for t in usual)
    shared = usual[0].reading.board.symbols or ()

    def has_a_reason(trial: Trial) -> bool:
        if trial.reading.is_carried:  # which shows neither
            return True
        knows_others = any(s not in (*USUAL_SYMBOLS, *shared) for s in trial.known_symbols)
        return len(trial.known_symbols) >= known and (knows_others or trial.is_fair > is_fair)

    return [trial for trial in trials if trial in usual or has_a_reason(trial)]


def _has_usual_symbols(board: AnyBoard) -> bool:
    """What stands for an empty cell of a replica is no choice of arena's."""
    symbols = board.symbols or USUAL_SYMBOLS
    return symbols[1:3] == USUAL_SYMBOLS[1:] and (isinstance(board, Replica) or symbols[0] == 0)


def _is_a_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _known_words(trial: Trial) -> int:
    words = [s for s in trial.known_symbols if not isinstance(s, int | float | None) and s != ""]
    return min(len(words), len(USUAL_SYMBOLS))


def _favours_its_side(trial: Trial) -> bool:
    return trial.heeds_its_side and (trial.votes(1).verdict, trial.votes(2).verdict) == (1, -1)


def _other_meaning(trial: Trial, argument: Argument, name: str) -> Argument | None:
    arguments = trial.reading.arguments
    if argument == Given(0) and names.is_a_depth(name):
        return Given(USUAL_DEPTH)
    if argument is Role.OWN_TURN:  # some searches pass the flag of their first call
        return Given(True)
    if argument is not Role.SIDE or not trial.heeds_its_side or Role.MOVER in arguments:
        return None
    if any(each in arguments for each in (Role.LAST_MOVE, Role.LAST_ROW, Role.LAST_COLUMN)):
        return Role.LAST_MOVER
    is_doubtful = names.is_the_turn(name) or not names.is_a_side(name)
    if trial.can_recolour and not trial.is_fair and (is_doubtful or trial.is_reversed):
        return Role.MOVER
    is_right_for = [trial.votes(1).leaning > 0, trial.votes(2).leaning < 0]
    if trial.can_recolour and not trial.is_fair and sum(is_right_for) == 1:
        return Given(trial.reading.sides[is_right_for.index(True)])  # its opponent is fixed
    return Role.OPPONENT if trial.is_reversed and Role.OPPONENT not in arguments else None
