"""A page for each student: results, faults, grades and lost games, naming no other student."""

import contextlib
import json
import re
from typing import Any

import numpy as np
import pandas as pd

from arena.common.errors import ArenaError
from arena.model.experiment import AgentSpec, Experiment, digest
from arena.model.records import faults_in
from arena.report import tables
from arena.report.grades import Telling, read_accuracy
from arena.report.results import Results
from arena.report.tables.table import tabulate
from arena.stats.frames import COUNTS, from_both_sides
from arena.stats.pairs import agent_faults, agent_points

from .replays import Replays, sample_games
from .templates import TEMPLATES

_SHARE_OF_REPLAYS = 0.25  # of the report's, since a class has many pages
_ON_SCORES = "The score is the share of games won. A draw counts half, and a repeated game once."
# The end of a message that says what to put in the config, or to do with a submission.
_ADVICE = re.compile(r"(?:[.;] [^.;\n]*|: [^.;:\n]*)`\w+: [^`\n]+`.*|: unpack it$")


class AgentPages:
    def __init__(self, results: Results) -> None:
        findings, experiment = results.findings, results.experiment
        self._findings, self._met = findings, from_both_sides(findings.pairings)
        self._public = {o.name for o in experiment.opponents if _is_public(o, experiment)}
        accuracy = read_accuracy(results.folder, findings)
        self._accuracy = accuracy if accuracy and not accuracy.out_of_date else None
        self._replays: Replays | None = None
        with contextlib.suppress(ArenaError):  # the game's file or plug-in is not here
            self._replays = Replays(experiment.find_game())

    def html(self, agent: AgentSpec) -> str:
        findings, met, accuracy = self._findings, self._opponents(agent), self._accuracy
        faults = findings.faults_by_message[findings.faults_by_message["agent"] == agent.name]
        faults = faults.assign(
            **{text: faults[text].map(_for_a_student) for text in ("detail", "message")}
        )
        games = self._lost_or_faulty(agent, met)
        telling = accuracy.telling if accuracy else []
        blunders = [each for each in telling if each.agent == agent.name]
        return TEMPLATES.get_template("agent.html").render(
            agent=agent,
            label=findings.labels[agent.name],
            why_not=[] if agent.plays else list(map(_for_a_student, agent.checked.notes)),
            game_title=self._replays.game.title if self._replays else "",
            limits=findings.experiment.limits,
            totals=met[COUNTS].sum().to_dict(),
            score=met["score"].mean(),
            results=tabulate(met, ("opponent", *tables.RESULT), _ON_SCORES),
            faults=tables.faults(findings, faults),
            fault_examples=list(tables.records(faults)),
            grades=accuracy and accuracy.table(findings.labels, only=agent.name),
            blunders=blunders,
            game_count=len(games),
            data=self._data(agent, met, games, set(faults["game"]), blunders),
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
        """Give the games that an agent lost or faulted in, from its side and numbered as `met`."""
        table = self._findings.table
        games = table[table["pairing"].isin(met["pairing"])]
        games = games.assign(
            agent_first=games["first"] == agent.name,
            pairing=games["pairing"].map(dict(zip(met["pairing"], met.index, strict=True))),
        )
        return games.loc[np.asarray((agent_points(games) == 0) | (agent_faults(games) > 0))]

    def _data(
        self,
        agent: AgentSpec,
        met: pd.DataFrame,
        games: pd.DataFrame,
        examples: set[str],
        blunders: list[Telling],
    ) -> dict[str, Any] | None:
        if not self._replays:
            return None
        label = self._findings.labels[agent.name]
        graded = self._accuracy.games if self._accuracy else {}
        named = examples | {each.game for each in blunders}
        games = sample_games(games, self._replays.game, named, graded, _SHARE_OF_REPLAYS)
        logs = map(_own_details, games["fault_log"], games["agent_first"])
        data = self._replays.data(
            games.assign(fault_log=list(logs)), met.assign(agent=label), graded, blunders
        )
        everyone = {
            "agent": label,
            "opponent": "every opponent",
            "counts": met[COUNTS].sum().tolist(),
        }
        return data | {"everyone": everyone} if len(data["pairings"]) > 1 else data


def _is_public(opponent: AgentSpec, experiment: Experiment) -> bool:
    """Say whether an opponent may be named. A student's agent may not."""
    is_agent = opponent.files and any(opponent.files == agent.files for agent in experiment.agents)
    return not (opponent.is_submission or is_agent)


def _own_details(fault_log: str, is_first: bool) -> str:
    """Blank the messages of the other agent's faults, whose tracebacks would show its files."""
    faults, own_seat = faults_in(fault_log), 1 if is_first else 2
    details = [_for_a_student(f["detail"]) if f["seat"] == own_seat else "" for f in faults]
    return json.dumps([fault | {"detail": own} for fault, own in zip(faults, details, strict=True)])


def _for_a_student(message: str) -> str:
    """Leave out the advice that is for whoever runs the class."""
    return _ADVICE.sub("", message)
