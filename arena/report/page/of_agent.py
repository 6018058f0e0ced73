"""agents/NAME.html: one agent's results, faults and lost games, naming no other student."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...errors import ArenaError
from ...experiment import AgentSpec, digest
from ...stats.findings import Findings
from ...stats.pairs import agent_points
from ...stats.sheet import COUNTS, from_both_sides, twins
from ...tables import of_run
from ...tables.table import Table
from ...verdicts.wording import percent
from .replays import Replays
from .sample import sample_games
from .templates import TEMPLATES

_SHARE_OF_REPLAYS = 0.25  # of the report's, since a class has many pages


class AgentPages:
    def __init__(self, findings: Findings) -> None:
        self._findings, experiment = findings, findings.experiment
        self._met = from_both_sides(findings.pairings)
        self._twins = {agent.name: group for group in twins(experiment) for agent in group}
        # A student may stand among the opponents too.
        entered = {(agent.key, agent.files) for agent in experiment.agents if agent.files}
        self._public = {
            opponent.name
            for opponent in experiment.opponents
            if not opponent.is_submission and (opponent.key, opponent.files) not in entered
        }
        self._replays: Replays | None = None
        with contextlib.suppress(ArenaError):  # the game's file or plug-in is not here
            self._replays = Replays(experiment.find_game())

    def html(self, agent: AgentSpec) -> str:
        findings, met = self._findings, self._opponents(agent)
        faults = findings.faults[findings.faults["agent"] == agent.name]
        faults = faults.assign(detail=[self._as_its_own(text, agent) for text in faults["detail"]])
        games = self._lost_or_faulty(agent, met)
        return TEMPLATES.get_template("agent.html").render(
            agent=agent,
            label=findings.labels[agent.name],
            game_title=self._replays.game.title if self._replays else "",
            limits=findings.experiment.limits,
            totals=met[COUNTS].sum().to_dict(),
            results=_results(met),
            faults=of_run.faults(findings, faults),
            fault_examples=list(of_run.records(faults)),
            game_count=len(games),
            data=self._data(agent, met, games, set(faults["game"])),
        )

    def _opponents(self, agent: AgentSpec) -> pd.DataFrame:
        """Its pairings, from its side. Students get numbers, in an order that tells nothing."""
        met = self._met[self._met["agent"] == agent.name]
        is_hidden = ~met["opponent"].isin(self._public)
        shuffled = [digest(agent.key, name) for name in met["opponent"]]
        hidden = met.assign(order=shuffled)[is_hidden].sort_values(["score", "order"])
        numbers = [f"Other agent {number}" for number in range(1, len(hidden) + 1)]
        named = met.assign(opponent=met["opponent"].map(self._findings.labels))[~is_hidden]
        return pd.concat([named, hidden.assign(opponent=numbers)], ignore_index=True)

    def _lost_or_faulty(self, agent: AgentSpec, met: pd.DataFrame) -> pd.DataFrame:
        """As if it were the agent of each pairing, and these were numbered as in `met`."""
        table = self._findings.table
        games = table[table["pairing"].isin(met["pairing"])]
        games = games.assign(
            agent_first=games["first"] == agent.name,
            pairing=games["pairing"].map(dict(zip(met["pairing"], met.index, strict=True))),
        )
        own_faults = np.where(games["agent_first"], games["first_faults"], games["second_faults"])
        return games.loc[np.asarray((agent_points(games) == 0) | (own_faults > 0))]

    def _data(
        self, agent: AgentSpec, met: pd.DataFrame, games: pd.DataFrame, examples: set[str]
    ) -> dict[str, Any] | None:
        if not self._replays:
            return None
        games = sample_games(games, self._replays.game, required=examples, share=_SHARE_OF_REPLAYS)
        logs = zip(games["fault_log"], games["agent_first"], strict=True)
        games = games.assign(fault_log=[self._own_details(*log, agent) for log in logs])
        return self._replays.data(games, met.assign(agent=self._findings.labels[agent.name]))

    def _own_details(self, fault_log: str, is_first: bool, agent: AgentSpec) -> str:
        """Another's traceback would show its files."""
        faults = json.loads(fault_log or "[]")
        for fault in faults:
            is_own = (fault["seat"] == 1) == is_first
            fault["detail"] = self._as_its_own(fault["detail"], agent) if is_own else ""
        return json.dumps(faults)

    def _as_its_own(self, detail: str, agent: AgentSpec) -> str:
        """Identical submissions share their games, so a traceback may be from another's files."""
        own_names: dict[str, str] = {}
        for twin in self._twins.get(agent.name, ()):
            for theirs, ours in zip(map(Path, twin.files), map(Path, agent.files), strict=False):
                steps = zip(theirs.parts[::-1], ours.parts[::-1], strict=False)
                own_names |= {their: our for their, our in steps if their != our}
                own_names |= {theirs.stem: ours.stem} if theirs.stem != ours.stem else {}
        if not own_names:
            return detail
        names = "|".join(map(re.escape, sorted(own_names, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)({names})(?!\w)", lambda found: own_names[found[0]], detail)


def _results(met: pd.DataFrame) -> Table:
    rows = [
        (
            *(row.opponent, str(row.wins), str(row.draws), str(row.losses)),
            *(percent(row.score), of_run.interval(row.score_low, row.score_high)),
        )
        for row in of_run.records(met)
    ]
    header = ("Opponent", "Wins", "Draws", "Losses", "Score", "95% interval")
    caption = "The score is the share of games won. A draw counts half, and a repeated game once."
    return Table(caption, header, rows, names=1)
