"""`--dry-run`: what a run would do, in words. Nothing is written."""

import contextlib
from pathlib import Path

from arena.common.text import plural, shorten, value_text
from arena.config.openings import with_every_seed
from arena.games import Game
from arena.model.experiment import AgentSpec, Experiment, Limits
from arena.model.store import FILE_NAME, NoExperiment, open_store

from .checks import check_agents
from .schedule import Schedule
from .session import RunOptions, Session


def describe_run(experiment: Experiment, folder: Path, options: RunOptions) -> str:
    check_agents(experiment := with_every_seed(experiment))
    game, schedule = experiment.find_game(), _schedule(experiment, folder, options)
    at_most = "at most " if experiment.stops_early else ""
    lines = [f"{game.title}, {at_most}{plural(len(experiment.seeds), 'seed')}, both seats", ""]
    rosters = {"Agents": experiment.listed_agents, "Opponents": experiment.opponents}
    for title, roster in rosters.items():
        if roster:
            lines += [
                f"{title} ({len(roster):,})",
                *(_line(spec, game, experiment.limits) for spec in roster),
                "",
            ]
    return "\n".join(
        [
            *lines,
            f"Pairings:       {len(experiment.pairings):,}",
            f"Games:          {at_most}{schedule.stored + schedule.most_left:,}",
            f"Stored already: {schedule.stored:,} in {folder}",
            f"To play:        {at_most}{schedule.most_left:,}",
        ]
    )


def _schedule(experiment: Experiment, folder: Path, options: RunOptions) -> Schedule:
    if (folder / FILE_NAME).is_file():
        with contextlib.suppress(NoExperiment), open_store(folder) as store:
            return Session(options, store).plan(experiment)
    return Session(options).plan(experiment)


def _line(spec: AgentSpec, game: Game, limits: Limits) -> str:
    if not spec.plays:
        return f"  {spec.name}: missing, as {spec.checked.notes[0]}"
    options = spec.build(game, limits).options.effective(game) | spec.own_limits
    shown = [f"{k}={shorten(value_text(v))}" for k, v in options.items() if v not in (None, [], {})]
    return f"  {spec.name}: {' '.join([spec.type, *shown])}"
