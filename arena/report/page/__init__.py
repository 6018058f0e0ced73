"""Pages of one file each, which work offline: report.html, and one for each agent."""

import base64
import collections
import contextlib
import json
import math
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from arena.common.errors import ArenaError
from arena.common.text import listing, plural, shorten
from arena.model.experiment import AgentSpec, Experiment, digest
from arena.model.records import faults_in
from arena.report import tables
from arena.report.escape import without_folders
from arena.report.grades import Accuracy, read_accuracy
from arena.report.results import Results
from arena.report.tables import Matrix, matrix
from arena.report.tables.table import Table, record, sort_keys, tabulate
from arena.report.wording import percent, span, whole_percent
from arena.stats.findings import Findings
from arena.stats.frames import COUNTS, from_both_sides
from arena.stats.pairs import agent_faults, agent_points
from arena.stats.scores import OVERALL, first_player_score

from .replays import Replays, excerpt, sample_games

# Together with the limits on replays, these keep the page under 10 MB.
_MOST_STANDINGS = 1000
_MOST_ROWS = 150
_MOST_COLUMNS = 45
_MOST_CELLS = 2025
_PICTURE_BYTES = 3_000_000
_LONGEST_CONFIG = 200_000
_SHARE_OF_REPLAYS = 0.25  # of the report's, since a class has many pages
_ON_SCORES = "The score is the share of games won. A draw counts half, and a repeated game once."


def _shown(value: object) -> object:
    """Pages are handed on, so none holds an absolute path."""
    return without_folders(value) if type(value) is str else value


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("arena.report.page", ""),
    autoescape=True,
    finalize=_shown,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_TEMPLATES.filters.update(
    {each.__name__: each for each in (excerpt, percent, plural, shorten, whole_percent)}
)


def run_page(
    results: Results, plots: Sequence[str] = (), png: Callable[[str], bytes] = lambda name: b""
) -> str:
    """Render report.html. The plots are asked for last, as they may still be being drawn."""
    template, fields = _TEMPLATES.get_template("report.html"), _fields(results)
    on_fonts = _on_fonts(results.findings) if plots else ""
    pictures = _embedded({name: png(name) for name in plots})
    return template.render(fields, pictures=pictures, on_fonts=on_fonts)


def _on_fonts(findings: Findings) -> str:
    if all(map(str.isascii, findings.all_labels)):
        return ""
    from arena.report.plots.parts import boxes_in  # which takes Matplotlib

    return boxes_in(findings.all_labels)


def _fields(results: Results) -> dict[str, Any]:
    findings, experiment = results.findings, results.experiment
    columns = min(len(experiment.opponents or experiment.agents), _MOST_COLUMNS)
    grid = matrix(findings, _MOST_CELLS // max(columns, 1), columns)
    accuracy = read_accuracy(results.folder, findings)
    title, data, no_replays = experiment.game, None, ""
    try:
        data = _run_data(findings, grid, accuracy)
        title = experiment.find_game().title
    except ArenaError as error:  # the game's file or plug-in is not here, or has changed
        no_replays = str(error)
    sortable = (
        tables.shown_standings(findings).head(_MOST_STANDINGS).astype({"could_be_best": float})
    )
    renamed = [name for name, label in findings.labels.items() if label != name]
    noted = [agent for agent in experiment.listed_entrants if agent.checked.notes]
    return {
        "results": results,
        "labels": findings.labels,
        "renamed": renamed[:_MOST_STANDINGS],
        "experiment": experiment,
        "game_title": title,
        "game_count": len(findings.table),
        "config": shorten(experiment.config, _LONGEST_CONFIG),
        "standings": tables.standings(findings).first_rows(_MOST_STANDINGS, "standings.csv"),
        "sort_keys": sort_keys(sortable, tables.STANDINGS),
        "noted": noted[:_MOST_ROWS],
        "heuristic_uses": _heuristic_uses(findings),
        "matrix": grid,
        "cells": _cells(findings, grid),
        "comparisons": _differences(findings, findings.comparison_table, "comparisons.csv"),
        "effects": _differences(findings, findings.effect_table, "effects.csv"),
        "seats": _seats(findings),
        "faults": tables.faults(findings, findings.faults).first_rows(_MOST_ROWS, "games.csv"),
        "fault_examples": list(tables.records(findings.faults.head(_MOST_ROWS))),
        "accuracy": accuracy,
        "accuracy_picture": _image(accuracy.picture) if accuracy and accuracy.picture else None,
        "data": data,
        "no_replays": no_replays,
    }


def _heuristic_uses(findings: Findings) -> list[tuple[str, str]]:
    """List each way in which a heuristic ran, after the agents that used it."""
    agents = collections.defaultdict(list)
    for agent in findings.experiment.entrants:
        if agent.checked.heuristic_use:
            agents[str(agent.checked.heuristic_use)].append(findings.labels[agent.name])
    return [(listing(labels, 2), use) for use, labels in agents.items()][:_MOST_ROWS]


def _differences(findings: Findings, frame: pd.DataFrame, file: str) -> Table:
    """If there are too many rows, show the overall ones, or just the clearest of those."""
    shown = frame
    if len(shown) > _MOST_ROWS and (overall := frame["opponent"] == OVERALL).any():
        shown = frame[overall]
    if len(shown) > _MOST_ROWS:
        shown = shown.nsmallest(_MOST_ROWS, "p_value")
    return tables.differences(findings, shown).first_rows(_MOST_ROWS, file, of=len(frame))


def _cells(findings: Findings, grid: Matrix) -> list[list[dict[str, Any] | None]]:
    counts = findings.outcomes.sum(axis=1)

    def cell(at: tuple[int, int]) -> dict[str, Any] | None:
        pairing, score = int(grid.pairing[at]), float(grid.score[at])
        if pairing < 0 or not counts[pairing].any():
            return None
        known, thin = not math.isnan(score), grid.pairs[at] <= 1
        return {
            "side": f"{pairing}m" if grid.mirrored[at] else pairing,  # as games.js reads it
            "score": score,
            "interval": span(grid.low[at], grid.high[at]) if known else "",
            "counts": record(counts[pairing][:: -1 if grid.mirrored[at] else 1]),
            "thin": thin,
            "lean": "up" if score > 0.5 else "down",
            "shade": 0 if thin else round(abs(score - 0.5), 2),
        }

    return [[cell((r, c)) for c in range(len(grid.columns))] for r in range(len(grid.rows))]


def _seats(findings: Findings) -> dict[str, Any] | None:
    """Describe the first player's advantage, and how long games last."""
    if not findings.pairings["independent_pairs"].any():
        return None
    table, first = findings.table, first_player_score(findings.pairs)
    score = first.estimate()
    counts = table["result"].value_counts()
    return {
        "score": score,
        "interval": span(score.low, score.high),
        "pairs": int(first.sample.size[-1]),
        "leaves_out": bool((first.seeds.astype(bool) & ~first.pooled).any()),
        "shares": {r: counts.get(r, 0) / len(table) for r in ("first", "draw", "second")},
        "plies": [round(value) for value in np.quantile(table["plies"], [0, 0.5, 1])],
    }


def _image(png: bytes) -> dict[str, Any]:
    width, height = struct.unpack(">II", png[16:24].ljust(8))  # where a PNG's header has them
    return {"base64": base64.b64encode(png).decode(), "width": width, "height": height}


def _embedded(pictures: Mapping[str, bytes]) -> dict[str, dict[str, Any] | None]:
    """Encode each picture, or give None for those that there is no room for."""
    totals = np.cumsum([len(png) for png in pictures.values()])
    return {
        name: _image(png) if total <= _PICTURE_BYTES else None
        for (name, png), total in zip(pictures.items(), totals, strict=True)
    }


def _run_data(findings: Findings, grid: Matrix, accuracy: Accuracy | None) -> dict[str, Any]:
    """Gather replays of the matrix's cells, and of the games that the list of faults names."""
    experiment, table, labels = findings.experiment, findings.table, findings.labels
    game, graded = experiment.find_game(), accuracy.games if accuracy else {}
    named = set(findings.faults["game"].head(_MOST_ROWS))
    games = sample_games(
        table[table["pairing"].isin(grid.pairing.ravel()) | table["id"].isin(named)],
        game,
        required=named,
        preferred={name for name, blunder in graded.items() if blunder},
    )
    sides = {side: findings.pairings[side].map(labels) for side in ("agent", "opponent")}
    return Replays(game).data(games, findings.pairings.assign(**sides), graded) | {
        "bothSides": not experiment.opponents,
        "ungraded": _why_ungraded(accuracy),
    }


def _why_ungraded(accuracy: Accuracy | None) -> str:
    if accuracy is None or accuracy.out_of_date:
        return "This game is not graded. The command arena accuracy marks the losing moves."
    return "This game is not graded: it was not in the sample of arena accuracy."


class AgentPages:
    def __init__(self, findings: Findings) -> None:
        self._findings, experiment = findings, findings.experiment
        self._met = from_both_sides(findings.pairings)
        self._public = {o.name for o in experiment.opponents if _is_public(o, experiment)}
        self._replays: Replays | None = None
        with contextlib.suppress(ArenaError):  # the game's file or plug-in is not here
            self._replays = Replays(experiment.find_game())

    def html(self, agent: AgentSpec) -> str:
        """Render an agent's results, faults and lost games, naming no other student."""
        findings, met = self._findings, self._opponents(agent)
        faults = findings.faults[findings.faults["agent"] == agent.name]
        games = self._lost_or_faulty(agent, met)
        return _TEMPLATES.get_template("agent.html").render(
            agent=agent,
            label=findings.labels[agent.name],
            game_title=self._replays.game.title if self._replays else "",
            limits=findings.experiment.limits,
            totals=met[COUNTS].sum().to_dict(),
            results=tabulate(met, ("opponent", *tables.RESULT), _ON_SCORES),
            faults=tables.faults(findings, faults),
            fault_examples=list(tables.records(faults)),
            game_count=len(games),
            data=self._data(agent, met, games, set(faults["game"])),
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
        self, agent: AgentSpec, met: pd.DataFrame, games: pd.DataFrame, examples: set[str]
    ) -> dict[str, Any] | None:
        if not self._replays:
            return None
        games = sample_games(games, self._replays.game, required=examples, share=_SHARE_OF_REPLAYS)
        logs = map(_without_others_details, games["fault_log"], games["agent_first"])
        games = games.assign(fault_log=list(logs))
        pairings = met.assign(agent=self._findings.labels[agent.name])
        return self._replays.data(games, pairings)


def _is_public(opponent: AgentSpec, experiment: Experiment) -> bool:
    """Say whether an opponent may be named. A student's agent may not."""
    is_agent = any(opponent.files == agent.files != () for agent in experiment.agents)
    return not (opponent.is_submission or is_agent)


def _without_others_details(fault_log: str, is_first: bool) -> str:
    """Blank the messages of the other agent's faults, whose tracebacks would show its files."""
    faults, own_seat = faults_in(fault_log), 1 if is_first else 2
    return json.dumps([f if f["seat"] == own_seat else f | {"detail": ""} for f in faults])
