"""Grading a config: finding solved positions that allow a mistake, and asking every agent."""

import collections
import contextlib
import functools
import itertools
import logging
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.agent import Fault
from arena.common.errors import InputError
from arena.games import Game, Position, State, find_game
from arena.model.experiment import AgentSpec, Experiment, Limits
from arena.native import rng
from arena.native.jit import kernel
from arena.running.referee import Seat
from arena.running.session import Session
from arena.running.workers.watchdog import prepare_watched, watching
from arena.stats.accuracy import LOSS, GradedMove, MoveResults, allows_mistake

from .judge import Blunder, Judge, JudgeOptions, blunder_of, chunks, gather

log = logging.getLogger(__name__)

_GAMES_A_TASK = 10
_POSITIONS_A_TASK = 50
_PATIENCE = 1000  # games in a row that give nothing new, after which the supply counts as used up

Answer = int | str  # a move, or what went wrong


class SolvedPosition(NamedTuple):
    position: Position
    results: MoveResults


def find_positions(
    options: JudgeOptions, count: int, seed: int, session: Session, progress: bool
) -> list[SolvedPosition]:
    """Find distinct positions, each from its own random game, until the supply runs out."""
    tasks = ((options, rng.draw(seed, task)) for task in itertools.count())
    distinct = _distinct(itertools.chain.from_iterable(session.map(try_games, tasks)))
    return gather(distinct, count, unit="positions solved", progress=progress)


def _distinct(tries: Iterable[SolvedPosition | None]) -> Iterator[SolvedPosition]:
    seen: set[State] = set()
    in_vain = 0
    for solved in tries:
        if solved and solved.position.state not in seen:
            seen.add(solved.position.state)
            in_vain = 0
            yield solved
        elif (in_vain := in_vain + 1) == _PATIENCE:
            return


def try_games(options: JudgeOptions, key: int) -> list[SolvedPosition | None]:
    judge = Judge(options)
    start = Position.parse(find_game(options.game))
    return [_try_game(judge, start, rng.draw(key, game)) for game in range(_GAMES_A_TASK)]


def _try_game(judge: Judge, start: Position, key: int) -> SolvedPosition | None:
    """Look in one random game for a position that is solved and allows a subtle mistake."""
    chance = random.Random(key)
    positions = list(_careful_game(start, chance))
    # Random play soon decides a game, so without this floor most of them would be openings.
    earliest = chance.randrange(len(positions))
    for ply in chance.sample(range(len(positions)), len(positions)):
        if ply < earliest:
            continue
        results = judge.results(positions[ply])
        if results is None:
            earliest = ply  # those before it are harder still
        elif allows_mistake(results) and _is_subtle(positions[ply], results):
            return SolvedPosition(positions[ply], results)
    return None


def _is_subtle(position: Position, results: MoveResults) -> bool:
    """Say whether there is a mistake that a look two plies ahead would not rule out."""
    return allows_mistake({move: results[move] for move in results if _is_safe(position, move)})


def _careful_game(position: Position, chance: random.Random) -> Iterator[Position]:
    """Play random safe moves for as long as there is one."""
    while True:
        yield position
        moves = chance.sample(position.legal, len(position.legal))
        move = next((move for move in moves if _is_safe(position, move)), None)
        if move is None:
            return
        position = position.after(move)


def _is_safe(position: Position, move: int) -> bool:
    """Say whether a move leaves the opponent no win, at once or with its next move."""
    after, opponent = position.after(move), 3 - position.to_move
    if after.winner == opponent:
        return False
    return after.to_move != opponent or not _wins_at_once_in(position.game)(after.state)


@kernel
def _wins_at_once(state: State) -> bool:
    return state.can_win_in_one()


@functools.cache
def _wins_at_once_in(game: Game) -> Callable[[State], bool]:
    return game.kernel(_wins_at_once)


def able_agents(experiment: Experiment, solved: Sequence[SolvedPosition]) -> list[AgentSpec]:
    """List the agents that can start from these positions, and warn of the others."""
    by_length = {len(each.position.history): each.position for each in solved}
    able = []
    for spec in experiment.entrants:
        try:
            with contextlib.closing(spec.build(solved[0].position.game)) as agent:
                agent.check_openings(list(by_length.values()))
            able.append(spec)
        except InputError as error:
            log.warning("%s is left out, as it cannot start in mid-game: %s", spec.name, error)
    if not able:
        raise InputError("none of these agents can start in mid-game: grade a run of them instead")
    return able


def grade_answers(
    agents: Sequence[AgentSpec],
    solved: Sequence[SolvedPosition],
    limits: Limits,
    session: Session,
    progress: bool,
) -> tuple[list[GradedMove], list[Blunder]]:
    numbered = list(enumerate(each.position for each in solved))
    parts = chunks(numbered, _POSITIONS_A_TASK)
    tasks = ((spec, limits, part) for spec in agents for part in parts)
    asked = itertools.chain.from_iterable(session.map(answer, tasks))
    answers = gather(asked, len(agents) * len(solved), unit="moves graded", progress=progress)
    grades, blunders = [], []
    for spec, own in zip(agents, chunks(answers, len(solved)), strict=True):
        _warn_of_faults(spec, own)
        for number, ((position, results), move) in enumerate(zip(solved, own, strict=True)):
            ungraded = GradedMove(spec.name, number, len(position.history) + 1)
            played = None if isinstance(move, str) else move
            grades.append(ungraded.graded(results, LOSS if played is None else results[played]))
            if grades[-1].blunder:
                blunders.append(blunder_of("", grades[-1], position, results, played))
    return grades, blunders


def _warn_of_faults(spec: AgentSpec, answers: Sequence[Answer]) -> None:
    faults = collections.Counter(given for given in answers if isinstance(given, str))
    if faults:
        log.warning(
            "%s gave no move in %d of %d positions, which count as lost; most often: %s",
            *(spec.name, faults.total(), len(answers), faults.most_common(1)[0][0]),
        )


def answer(spec: AgentSpec, limits: Limits, asked: Sequence[tuple[int, Position]]) -> list[Answer]:
    agent = spec.prepared(asked[0][1].game, limits, prepare_watched)
    control, limits = spec.time_control(limits), spec.limits_under(limits)
    with contextlib.closing(agent), watching([agent], [control]):
        return [_ask(Seat.under(agent, limits), position, seed) for seed, position in asked]


def _ask(seat: Seat, position: Position, seed: int) -> Answer:
    seat.start(seed, position.to_move)
    try:
        return seat.choose(position).move
    except Fault as fault:
        return str(fault)
    finally:
        seat.agent.finish(position, None)
