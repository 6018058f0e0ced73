"""agents/NAME.html: one agent's results, faults and lost games, naming no other student."""

import contextlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arena.common.errors import ArenaError
from arena.model.experiment import AgentSpec, Experiment, digest
from arena.model.records import faults_in
from arena.report.grades import games_digest
from arena.report.tables import of_run
from arena.report.tables.columns import tabulate
from arena.stats.findings import Findings
from arena.stats.frames import COUNTS, from_both_sides
from arena.stats.pairs import agent_faults, agent_points

from .replays import Replays, earlier_data
from .sample import sample_games
from .templates import TEMPLATES

_SHARE_OF_REPLAYS = 0.25  # of the report's, since a class has many pages
_ON_SCORES = "The score is the share of games won. A draw counts half, and a repeated game once."


class AgentPages:
    def __init__(self, findings: Findings) -> None:
        self._findings, experiment = findings, findings.experiment
        self._met = from_both_sides(findings.pairings)
        self._public = {o.name for o in experiment.opponents if _is_public(o, experiment)}
        self._replays: Replays | None = None
        with contextlib.suppress(ArenaError):  # the game's file or plug-in is not here
            self._replays = Replays(experiment.find_game())

    def html(self, agent: AgentSpec, file: Path) -> str:
        """Render an agent's page. Without the game's rules, keep the replays that `file` has."""
        findings, met = self._findings, self._opponents(agent)
        faults = findings.faults[findings.faults["agent"] == agent.name]
        games = self._lost_or_faulty(agent, met)
        data = self._data(agent, met, games, set(faults["game"]))
        return TEMPLATES.get_template("agent.html").render(
            agent=agent,
            label=findings.labels[agent.name],
            game_title=self._replays.game.title if self._replays else "",
            limits=findings.experiment.limits,
            totals=met[COUNTS].sum().to_dict(),
            results=tabulate(met, ("opponent", *of_run.RESULT), _ON_SCORES),
            faults=of_run.faults(findings, faults),
            fault_examples=list(of_run.records(faults)),
            game_count=len(games),
            data=data or earlier_data(file, games),
        )

    def _opponents(self, agent: AgentSpec) -> pd.DataFrame:
        """List an agent's pairings. Other students get numbers, in an order that tells nothing."""
        met = self._met[self._met["agent"] == agent.name]
        is_hidden = ~met["opponent"].isin(self._public)
        shuffled = [digest(agent.key, name) for name in met["opponent"]]
        hidden = met.assign(order=shuffled)[is_hidden].sort_values(["score", "order"])
        numbers = [f"Other agent {number}" for number in range(1, len(hidden) + 1)]
        named = met.assign(opponent=met["opponent"].map(self._findings.labels))[~is_hidden]
        return pd.concat([named, hidden.assign(opponent=numbers)], ignore_index=True)

    def _lost_or_faulty(self, agent: AgentSpec, met: pd.DataFrame) -> pd.DataFrame:
        """The games that an agent lost or faulted in, from its side and numbered as in `met`."""
        table = self._findings.table
        games = table[table["pairing"].isin(met["pairing"])]
        games = games.assign(
            agent_first=games["first"] == agent.name,
            pairing=games["pairing"].map(dict(zip(met["pairing"], met.index, strict=True))),
        )
        return games.loc[np.asarray((agent_points(games) == 0) | (agent_faults(games) > 0))]

    def _data(
        self, agent: AgentSpec, met: pd.DataFrame, games: pd.DataFrame, examples: set[str]
    ) -> dict[str, Any] | None:
        if not self._replays:
            return None
        all_of_them = {"digest": games_digest(games)}
        games = sample_games(games, self._replays.game, required=examples, share=_SHARE_OF_REPLAYS)
        logs = map(_without_others_details, games["fault_log"], games["agent_first"])
        games = games.assign(fault_log=list(logs))
        pairings = met.assign(agent=self._findings.labels[agent.name])
        return self._replays.data(games, pairings) | all_of_them


def _is_public(opponent: AgentSpec, experiment: Experiment) -> bool:
    """Whether an opponent may be named, which it may not if it is a student's."""
    is_agent = any(opponent.files == agent.files != () for agent in experiment.agents)
    return not (opponent.is_submission or is_agent)


def _without_others_details(fault_log: str, is_first: bool) -> str:
    """Blank the messages of the other agent's faults, whose tracebacks would show its files."""
    faults, own_seat = faults_in(fault_log), 1 if is_first else 2
    return json.dumps([f if f["seat"] == own_seat else f | {"detail": ""} for f in faults])
