"""What a worker does: play batches of games, with agents that it keeps ready."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from time import perf_counter
from typing import Any, NamedTuple, Self

from arena.agent import Agent
from arena.agent.compiled import CompiledAgent
from arena.agent.user_code import Observed
from arena.common.errors import ArenaError, HeuristicError, InputError, RulesError
from arena.common.processes import without_interrupting
from arena.games import Game, Position, find_game
from arena.games.compiled_chess import CompiledPosition
from arena.model.experiment import AgentSpec, Experiment, Limits, Pairing
from arena.model.kept import CannotPlay
from arena.model.records import Row
from arena.running.compiled_referee import CompiledReferee, Fixture
from arena.running.referee import Seat, agent_last_asked, play_game
from arena.usercode import variables
from arena.usercode.files import changed_file

from .watchdog import prepare_watched, watching

# A worker hands its games back after this long, even if some are left, so that a run that is
# killed loses little.
_LONGEST_SECONDS = 0.5
AGENTS_KEPT = 32  # of those with users' code, each of which may hold a process or a large model
# At rest, a built-in agent holds little but some numbers for each of its game's moves.
_BUILT_IN_AGENTS_KEPT, _MOVES_KEPT = 1024, 2**20


class Batch(NamedTuple):
    """Some games of one pairing."""

    game: str
    agents: tuple[AgentSpec, AgentSpec]
    limits: Limits
    games: list[Fixture]
    game_files: Mapping[str, str] = {}  # as in `Experiment`
    game_sample: int = 0  # likewise
    is_one_of_many: bool = False  # so that loading the compiler pays, even for the cheapest agents
    ends_agents: bool = False  # their processes, which shows the files that they save as they exit

    @classmethod
    def of(
        cls,
        experiment: Experiment,
        agents: Pairing,
        games: list[Fixture],
        *,
        is_one_of_many: bool = False,
    ) -> Self:
        game, files, sample = experiment.game_to_find, experiment.game_files, experiment.game_sample
        return cls(game, agents, experiment.limits, games, files, sample, is_one_of_many)


class Played(NamedTuple):
    rows: list[Row]  # of the batch's first games
    seconds: float
    observed: tuple[Observed, ...] = (Observed(), Observed())  # of the batch's two agents
    printed: Sequence[Sequence[str]] = ()  # by them in each game, if either has a log
    variables: Mapping[str, str] = {}  # the digests, in this process, of those that they read


class _AgentCache(threading.local):
    """The agents that this thread has prepared, the latest last."""

    def __init__(self) -> None:
        self.built_in: OrderedDict[object, Agent[Any]] = OrderedDict()
        self.others: OrderedDict[object, Agent[Any]] = OrderedDict()
        self.last_played: dict[object, Agent[Any]] = {}


_cache = _AgentCache()
_opening = functools.lru_cache(maxsize=1)(Position.parse)  # a seed's two games share one


def play_batches(*batches: Batch) -> list[Played]:
    """Play the batches in turn, for as long as there is time: one game at least."""
    deadline = perf_counter() + _LONGEST_SECONDS
    played = [play_batch(batches[0])]
    for batch in batches[1:]:
        seconds = deadline - perf_counter()
        played.append(play_batch(batch, seconds) if seconds > 0 else Played([], 0))
    return played


def play_batch(batch: Batch, seconds: float = _LONGEST_SECONDS) -> Played:
    _check_the_rules(batch)
    game = find_game(batch.game)
    if batch.game_sample not in (0, game.sample):
        raise RulesError(
            f"{game.name}: the rules answer differently in another process; leave nothing to "
            "chance, or to the order of a set of texts"
        )
    first, second = ((game, spec.key, spec.traits.has_log, batch.limits) for spec in batch.agents)
    # An agent that meets itself needs a second copy.
    keys: list[object] = [first, (*second, "copy") if second == first else second]
    for key, agent in _cache.last_played.items():
        if key not in keys:
            agent.rest()
    _cache.last_played = {}
    for key, spec in zip(keys, batch.agents, strict=True):
        _cache.last_played[key] = _ready(key, spec, game, batch.limits)
    agents = list(_cache.last_played.values())
    codes = [agent.user_code for agent in agents]
    controls = [spec.time_control(batch.limits) for spec in batch.agents]
    limits = [spec.limits_under(batch.limits) for spec in batch.agents]
    referee = _compiled_referee(game, agents, batch)
    # A batch has several games only if they are quick, and then loading the compiler pays.
    has_quick_engines = len(batch.games) > 1 and all(a.traits.reads_only_moves for a in agents)
    rows: list[Row] = []
    printed, started = [], perf_counter()
    has_log = any(spec.traits.has_log for spec in batch.agents)
    is_unhurried = has_quick_engines and not any(controls)
    with watching(agents, controls), without_interrupting() if is_unhurried else nullcontext():
        while len(rows) < len(batch.games):
            seconds_left = seconds - (perf_counter() - started)
            if rows and seconds_left < 0:
                break
            if referee and (more := referee.play(batch.games[len(rows) :], seconds_left)):
                rows += more
                continue
            seed, opening, swapped = batch.games[len(rows)]
            seats = list(map(Seat.under, agents, limits))
            if swapped:
                seats.reverse()
            start = _opening(game, opening)
            if has_quick_engines:
                start = CompiledPosition.of(start)
            try:
                rows.append(play_game(start, seats, seed, batch.limits).row())
            except HeuristicError as error:
                error.agent_key = batch.agents[agents.index(agent_last_asked())].key
                raise
            if has_log:
                printed.append([code.take_output() if code else "" for code in codes])
    for agent in agents:
        if batch.ends_agents and agent.traits.runs_as == "program":
            agent.close()
    _check_the_rules(batch)  # an agent's process reads them for itself, at any time
    observed = tuple(code.observed() if code else Observed() for code in codes)
    values = variables.digests(variables_read(batch.agents, observed))
    return Played(rows, perf_counter() - started, observed, printed, values)


def variables_read(agents: Iterable[AgentSpec], observed: Iterable[Observed]) -> set[str]:
    return set[str]().union(*(s.seen.variables for s in agents), *(o.variables for o in observed))


def _compiled_referee(
    game: Game, agents: Sequence[Agent[Any]], batch: Batch
) -> CompiledReferee | None:
    """Make one if these games need no Python, and compiling them pays."""
    able = [
        agent for agent in agents if isinstance(agent, CompiledAgent) and not agent.traits.timed
    ]
    # A plug-in's rules need not be fit for Numba, until an agent compiles them.
    is_compiled_anyway = any(agent.traits.runs_as == "compiled" for agent in agents)
    pays = is_compiled_anyway or game.is_chess or (batch.is_one_of_many and game.family)
    needs_python = any(spec.time_control(batch.limits) for spec in batch.agents)
    if game.is_external or needs_python or batch.limits.adjudicate or len(able) < 2 or not pays:
        return None
    first, second = (agent.compiled_player() for agent in able)
    return CompiledReferee(game, agents, [first, second]) if first and second else None


def _check_the_rules(batch: Batch) -> None:
    if file := changed_file(batch.game_files):
        raise ArenaError(
            f"{file}, which has the rules, changed or vanished during the run. The games so far "
            "are stored for the old rules; the same command plays the rules as they are now"
        )


def _ready(key: object, spec: AgentSpec, game: Game, limits: Limits) -> Agent[Any]:
    kept, most = _cache.others, AGENTS_KEPT
    if spec.is_built_in:
        fitting = min(_BUILT_IN_AGENTS_KEPT, _MOVES_KEPT // len(game.moves))
        kept, most = _cache.built_in, max(most, fitting)
    if key not in kept:
        if len(kept) >= most:
            kept.popitem(last=False)[1].close()
        try:
            kept[key] = spec.prepared(game, limits, prepare_watched)
        except InputError as error:
            if spec.first_home and not isinstance(error, RulesError):
                raise CannotPlay(spec.name, str(error)) from None  # a ladder's games are for good
            if spec.traits.runs_as != "program":
                raise
            # It loaded before the run. It tries again in each game, and a failure costs only that.
            kept[key] = spec.build(game, limits)
    kept.move_to_end(key)
    return kept[key]


def close_agents() -> None:
    _cache.last_played = {}
    for kept in (_cache.others, _cache.built_in):
        while kept:
            kept.popitem()[1].close()
