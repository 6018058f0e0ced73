"""A resolved experiment. The store keeps it as JSON, so a report needs nothing else.

Old run folders must keep opening: give every new field a default, or fill it in upgrade.py.
"""

import functools
import hashlib
import itertools
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from arena.agent import Agent, OptionContext, Randomness, agent_type
from arena.agent.base import Traits
from arena.agent.user_code import HeuristicUse, Observed, RunFacts
from arena.common.errors import InputError
from arena.common.text import value_text
from arena.games import Game, Position, find_game
from arena.games.clock import Clock, TimeControl
from arena.usercode.files import changed_file

DEFAULT_CAP = 10_000  # of seeds, in a run that stops by itself
DEFAULT_WITHIN = 3.0
DEFAULT_ELO = 30.0  # to which a ladder finds a newcomer's place
# Seeds are dealt openings in blocks, so that a huge seed does not have to wait for every smaller
# one. No board repeats within a block, and a count of seeds never leaves the first.
SEEDS_IN_BLOCK = 2**20
_MOSTLY_IDENTICAL = 0.9

Requirement = Literal["better", "no-worse"]
OnFault = Literal["forfeit", "random_move"]
SprtModel = Literal["logistic", "normalized"]


def digest(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class DrawRule(_Frozen):
    movenumber: int
    movecount: int
    score: int


class ResignRule(_Frozen):
    movecount: int
    score: int
    twosided: bool


class Adjudication(_Frozen):
    draw: DrawRule | None = None
    resign: ResignRule | None = None


class Limits(_Frozen):
    time_limit: float | None = None  # seconds a move
    clock: str | None = None  # as `TimeControl.read` takes it
    time_margin: float | None = None  # seconds by which a move may be late
    adjudicate: Adjudication | None = None
    memory_limit: int | None = None  # bytes, for outside agents
    on_fault: OnFault = "forfeit"


NO_LIMITS = Limits()
OWN_LIMITS = ("time_limit", "clock", "time_margin")  # an agent may have these for itself


class NameParts(_Frozen):
    """What the name of an agent that was given none is made of, as in `minimax[depth=4]`."""

    base: str  # its type, file or command
    options: dict[str, str] = {}  # as they were written

    @classmethod
    def of(cls, base: str, values: Mapping[str, Any]) -> Self:
        return cls(base=base, options={key: value_text(value) for key, value in values.items()})

    def __str__(self) -> str:
        return full_name(self.base, self.options)


def full_name(base: str, values: Mapping[str, Any]) -> str:
    """Write a name with options, such as `OurAgent[depth=4,weights=1/25/100]`."""
    options = ",".join(f"{key}={value_text(value)}" for key, value in values.items())
    return f"{base}[{options}]" if values else base


class Seen(_Frozen):
    """What a user's code was seen to depend on, once it ran. running/identity.py fills it in."""

    observed: Observed = Observed()
    data: dict[str, str] = {}  # the digest of each file that it reads; they count towards its key
    own_data: dict[str, str] = {}  # likewise for those that it writes too, which do not
    variables: dict[str, str] = {}  # the digest of each environment variable that it reads
    folders: tuple[str, ...] = ()  # that it writes in, and so expects on a cluster too

    @property
    def variables_read(self) -> frozenset[str]:
        """The names of the variables that it reads, whether they were set or not."""
        return self.observed.variables.union(self.variables)


class Checked(_Frozen):
    """What the checks before a run found out about an agent."""

    status: Literal["ok", "broken", "missing"] = "ok"
    notes: tuple[str, ...] = ()  # its warnings, or why it is broken or missing
    heuristic_use: HeuristicUse | None = None


class AgentSpec(_Frozen):
    """One named agent as the config asked for it, and what a run has `seen` and `checked` of it."""

    name: str
    type: str
    options: dict[str, Any]  # those not at their default
    key: str  # equal for agents that play alike, whatever their names
    randomness: Randomness
    family: str  # the name before a sweep
    family_parts: NameParts | None = None  # if arena made that name up; a number may follow them
    swept: dict[str, Any] = {}  # this variant's value of each swept option
    named_values: dict[str, Any] = {}  # where that is a name: the number that it stands for, if any
    is_submission: bool = False  # one of the matches of a glob
    tune: dict[str, Any] = {}  # the config's `tune` key, as written
    files: tuple[str, ...] = ()  # the user's files that count towards `key`
    file_digests: tuple[str, ...] = ()  # of their contents then
    base_key: str = ""  # the key for code and options alone; running/identity.py adds the rest
    home: str | None = None  # the folder of its user's code, if it has any
    first_home: str | None = None  # where it was, if this is a ladder's copy of it
    not_kept: tuple[str, ...] = ()  # for a `DIR@NAME`: the files beside it that the ladder lacks
    # Its own, in place of the config's.
    time_limit: float | None = None
    clock: str | None = None
    time_margin: float | None = None
    traits: Traits = Traits()
    seen: Seen = Seen()
    checked: Checked = Checked()

    @property
    def plays(self) -> bool:
        return self.checked.status == "ok"

    @property
    def is_built_in(self) -> bool:
        """Whether it runs no code but arena's."""
        has_users_code = self.files or "pickled" in self.options
        return self.traits.runs_as in ("python", "compiled") and not has_users_code

    @property
    def versions(self) -> dict[str, str]:
        """The digest of every file that counts towards `key`."""
        return dict(zip(self.files, self.file_digests, strict=True)) | self.seen.data

    @property
    def origin(self) -> Path:
        """Its folder and its first file's name, which tell it from a copy of the same code."""
        return Path(self.home or "", Path(self.files[0]).name if self.files else "_")

    def path_of(self, name: str) -> str:
        """Give the path of a file that is named from its home."""
        return os.path.normpath(Path(self.home or "", name))

    @property
    def runs_as_tables(self) -> bool:
        use = self.checked.heuristic_use
        return use is not None and use.way == "tables"

    @property
    def own_limits(self) -> dict[str, Any]:
        return {key: value for key in OWN_LIMITS if (value := getattr(self, key)) is not None}

    def limits_under(self, limits: Limits) -> Limits:
        """Give a config's limits as they hold for this agent."""
        return limits.model_copy(update=own) if (own := self.own_limits) else limits

    def time_control(self, limits: Limits) -> TimeControl | None:
        """Give the rule for its time in each game, if it has one."""
        limits = self.limits_under(limits)
        if limits.clock:
            longest = limits.time_limit or math.inf
            return TimeControl.read(limits.clock)._replace(longest_move=longest)
        return TimeControl(limits.time_limit) if limits.time_limit else None

    def build(self, game: Game, limits: Limits = NO_LIMITS) -> Agent[Any]:
        kind, limits = agent_type(self.type), self.limits_under(limits)
        context = OptionContext(game, Path.cwd(), on_a_clock=bool(limits.clock))
        agent = kind(game, kind.options_model.read(self.options, context))
        if limits.clock and (control := self.time_control(limits)):
            agent.game_clock = Clock(control)
        if agent.user_code:
            agent.user_code.facts = RunFacts(
                time_limit=limits.time_limit,
                time_margin=limits.time_margin,
                memory_limit=limits.memory_limit,
                digests=(*self.versions.values(), *self.seen.variables.values()),
                observed=self.seen.observed,
                origin=str(self.origin),
                first_home=self.first_home,
            )
        return agent

    def prepared(
        self,
        game: Game,
        limits: Limits = NO_LIMITS,
        prepare: Callable[[Agent[Any]], None] = lambda agent: agent.prepare(),
    ) -> Agent[Any]:
        """Build the agent and make it ready to play. The caller closes it."""
        agent = self.build(game, limits)
        try:
            prepare(agent)
        except BaseException:
            agent.close()
            raise
        return agent


class Sprt(_Frozen):
    elo0: float = 0
    elo1: float = 20
    alpha: float = 0.05
    beta: float = 0.05
    model: SprtModel = "logistic"

    @property
    def unit(self) -> str:
        return "normalized Elo" if self.model == "normalized" else "Elo"


class OpeningSource(_Frozen):
    """Where an experiment's openings came from."""

    book: str = ""  # the file's name; none for random openings
    size: int = 0  # of the book
    shuffled: bool = False
    chosen: bool = False  # by arena, since the config names none
    is_census: bool = False  # the seeds have every random opening of that length
    transpositions: dict[str, str] = {}


class KeptFile(_Frozen):
    digest: str  # under which the ladder's folder has it
    size: int
    mode: int  # who may read or run it
    modified: int  # in nanoseconds; some agents load their newest file


class Version(_Frozen):
    """What a ladder knows of an agent, beside its spec. Paths are as they were when it came."""

    added: datetime
    type_version: int
    elo: float = DEFAULT_ELO  # to which its place is wanted
    files: dict[str, KeptFile] = {}
    folders: tuple[str, ...] = ()  # that it looks or writes in
    installed: dict[str, str] = {}  # the digests of software that it uses, and that is not kept
    beside: str = ""  # the digest of a note of the files in its folder
    first_seed: int = 0  # of its games against the older versions
    best_before: str | None = None  # of the older versions, when it began to play
    is_placed: bool = False

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())

    @property
    def digest(self) -> str:
        return digest(self.model_dump(include={"files", "folders"}))


class Ladder(_Frozen):
    versions: dict[str, Version] = {}  # by name, in the order of the experiment's `agents`
    # The game where the user had it. An opened store's experiment names the ladder's copy.
    game_reference: str = ""
    game_files: dict[str, str] = {}


def have_run_out(seeds: Sequence[int], openings: Sequence[str]) -> bool:
    """Say whether these random openings are all that there are. Only then is one dealt twice."""
    in_a_row = seeds[-1] - seeds[0] < len(seeds) and seeds[-1] < SEEDS_IN_BLOCK
    return in_a_row and len(set(openings)) < len(openings)


def transpositions(positions: Iterable[Position]) -> dict[str, str]:
    """Map each position that repeats an earlier one's board to that earlier position."""
    first: dict[object, Position] = {}
    repeats = {}
    for position in positions:
        earlier = first.setdefault(position.board_key, position)
        if earlier != position:
            repeats[str(position)] = str(earlier)
    return repeats


class Pairing(NamedTuple):
    agent: AgentSpec
    opponent: AgentSpec

    @property
    def players(self) -> frozenset[str]:
        """The two agents' keys. Pairings with the same players share their games."""
        return frozenset(agent.key for agent in self)

    @property
    def repeat_threshold(self) -> float:
        """An opening repeats when at least this share of its pairs are identical."""
        if any(agent.randomness == "seeded" for agent in self):
            return math.inf
        if any(agent.randomness == "unknown" or agent.traits.timed for agent in self):
            return _MOSTLY_IDENTICAL
        return 0.0


class Experiment(_Frozen):
    name: str
    game: str
    game_version: int
    game_reference: str = ""  # what finds the game, if its name does not: a file's path
    game_files: dict[str, str] = {}  # the digests of the user's files that hold the rules
    game_sample: int = Field(0, exclude=True)  # as in `Game`; only a running experiment has it
    seeds: tuple[int, ...]  # ascending
    openings: tuple[str, ...]  # one for each seed; "" is the start
    later_seeds: tuple[int, ...] = Field((), exclude=True)  # to get openings if `until` needs them
    agents: tuple[AgentSpec, ...]
    opponents: tuple[AgentSpec, ...] = ()  # none means a round robin
    listed_pairings: tuple[tuple[str, str], ...] = ()  # by names, in place of either design
    listed_seeds: tuple[int, ...] = ()  # how far each of those goes in `seeds`, if not to the end
    ladder: Ladder | None = None
    missing: dict[int, AgentSpec] = {}  # submissions without their file, by place among `agents`
    limits: Limits = Limits()
    sprt: Sprt | None = None
    until: Literal["clear", "best"] | None = None  # with it, `seeds` is the cap
    within: float = DEFAULT_WITHIN  # a smaller gap than this, in points, does not matter
    require: Requirement | None = None
    anchor: str | None = None
    baseline: str | None = None  # the agent that each of the others is compared with
    keeps_every_game: bool = False  # an earlier `until` played here, and stopped elsewhere
    source: OpeningSource = OpeningSource()
    config: str = ""  # as YAML, with every --set applied
    command: str = ""  # of the latest run
    versions: dict[str, str] = {}  # of arena, Python and Numba in the latest run

    @model_validator(mode="after")
    def _one_opening_a_seed(self) -> Self:
        if len(self.seeds) != len(self.openings):
            raise ValueError("each seed must have one opening")
        return self

    @classmethod
    def of_game(cls, game: Game, **fields: Any) -> Self:
        return cls(
            game=game.name,
            game_version=game.version,
            game_reference=game.reference if game.reference != game.name else "",
            game_files=dict(game.files),
            game_sample=game.sample,
            **fields,
        )

    def stage(
        self, agents: Sequence[AgentSpec], opponents: Sequence[AgentSpec], **fields: Any
    ) -> Self:
        """Give an ordinary experiment under a ladder's conditions."""
        alone = {"ladder": None, "listed_pairings": (), "listed_seeds": ()}
        sides = {"agents": tuple(agents), "opponents": tuple(opponents)}
        return self.model_copy(update=alone | sides | fields)

    @property
    def kept(self) -> dict[str, Version]:
        """A ladder's versions, by name."""
        return self.ladder.versions if self.ladder else {}

    @property
    def rungs(self) -> list[tuple[AgentSpec, Version]]:
        """A ladder's agents, each with its version."""
        return list(zip(self.agents, self.kept.values(), strict=False))

    def with_rungs(self, rungs: Iterable[tuple[AgentSpec, Version]]) -> Self:
        assert self.ladder
        rungs = list(rungs)
        ladder = self.ladder.model_copy(update={"versions": {s.name: v for s, v in rungs}})
        return self.model_copy(update={"agents": tuple(s for s, _ in rungs), "ladder": ladder})

    @property
    def plan(self) -> dict[tuple[str, str], int]:
        """How many seeds each pairing of a ladder plays, from its newer version's first."""
        listed = zip(self.listed_pairings, self.listed_seeds, strict=True)
        return {names: end - self.kept[names[0]].first_seed for names, end in listed}

    def with_plan(self, plan: Mapping[tuple[str, str], int]) -> Self:
        ends = tuple(self.kept[names[0]].first_seed + count for names, count in plan.items())
        return self.model_copy(update={"listed_pairings": tuple(plan), "listed_seeds": ends})

    @property
    def game_to_find(self) -> str:
        return self.game_reference or self.game

    def find_game(self) -> Game:
        """Find the game that was played. Raise `ArenaError` if it has changed or is gone."""
        if changed := changed_file(self.game_files):  # before any of its code is run
            what = "has changed since this run" if Path(changed).exists() else "is no longer there"
            cure = "put it back, or run its config again with this folder as --out"
            raise InputError(f"{changed}, which has the rules of its game, {what}; {cure}")
        return find_game(self.game_to_find)

    @property
    def entrants(self) -> tuple[AgentSpec, ...]:
        """The agents and then the opponents. No two of them have the same name."""
        return self.agents + self.opponents

    @property
    def listed_agents(self) -> list[AgentSpec]:
        """Every entry of the config's `agents`, the missing ones too."""
        agents = list(self.agents)
        for place, agent in sorted(self.missing.items()):
            agents.insert(place, agent)
        return agents

    @property
    def listed_entrants(self) -> list[AgentSpec]:
        """Like `entrants`, with the missing agents too."""
        return [*self.listed_agents, *self.opponents]

    def with_entrants(self, change: Callable[[AgentSpec], AgentSpec]) -> Self:
        """Give a copy in which `change` was applied to every agent and opponent."""
        agents, opponents = tuple(map(change, self.agents)), tuple(map(change, self.opponents))
        return self.model_copy(update={"agents": agents, "opponents": opponents})

    @property
    def pairings(self) -> list[Pairing]:
        if self.listed_pairings or self.ladder:
            by_name = {spec.name: spec for spec in self.entrants}
            listed = ((by_name[agent], by_name[other]) for agent, other in self.listed_pairings)
            return [Pairing(a, b) for a, b in listed if a.plays and b.plays]
        agents, opponents = ([a for a in side if a.plays] for side in (self.agents, self.opponents))
        if self.opponents:
            return list(map(Pairing._make, itertools.product(agents, opponents)))
        return list(map(Pairing._make, itertools.combinations(agents, 2)))

    def boards(self) -> list[str]:
        """Give, for each seed, the first opening that leads to the same board as its own."""
        same = self.source.transpositions
        return [same.get(opening, opening) for opening in self.openings]

    @property
    def is_match(self) -> bool:
        return self.command.startswith("arena match")

    @property
    def stops_early(self) -> bool:
        return bool(self.sprt or self.until)

    @property
    def is_timed(self) -> bool:
        """Whether a busy machine could change a game."""
        return bool(self.limits.time_limit) or any(spec.traits.timed for spec in self.entrants)

    @property
    def threads(self) -> int:
        """The most cores that one game can keep busy."""
        return max((spec.traits.threads for spec in self.entrants), default=1)

    @property
    def conditions(self) -> str:
        """A digest of the rules and the limits, which are part of every game's identity."""
        game = "a file" if self.game_files else self.game  # whose version is its content
        return _conditions(game, self.game_version, self.limits)


@functools.lru_cache(maxsize=16)  # each of a run's matchups asks
def _conditions(game: str, version: int, limits: Limits) -> str:
    return digest(game, version, limits.model_dump(exclude_defaults=True))
