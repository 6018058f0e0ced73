"""The run's statistics as tables for people to read."""

import itertools
import math
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from arena.report.answer.wording import FAULTS, amount, duration, elo_text, ends, fixed, percent
from arena.stats.findings import Findings
from arena.stats.interval import Floats
from arena.stats.pairs import Flags, Indices
from arena.stats.scores import EACH_OTHER, OVERALL

from .escape import for_markdown
from .table import Table

_SMALLEST_P = 0.001


def records(frame: pd.DataFrame) -> Iterator[Any]:
    """A frame's rows, with its columns as attributes."""
    return iter(frame.itertuples())


def interval(low: float, high: float, scale: int = 100, decimals: int = 1) -> str:
    if math.isnan(low):
        return ""
    return "[{}, {}]".format(*ends(scale * low, scale * high, decimals))


def _labels(findings: Findings, full_names: bool = False) -> dict[str, str]:
    labels = {name: name for name in findings.labels} if full_names else findings.labels
    return {OVERALL: OVERALL, EACH_OTHER: EACH_OTHER} | labels


def win_table(findings: Findings, *, full_names: bool = False) -> Table:
    label = _labels(findings, full_names)

    def by_seat(counts: list[int], score: float) -> tuple[str, str]:
        return "{}W {}D {}L".format(*counts), percent(score)

    rows = [
        (
            *(label[row.agent], label[row.opponent]),
            *(str(row.wins), str(row.draws), str(row.losses)),
            *(percent(row.score), interval(row.score_low, row.score_high)),
            *(elo_text(row.elo, row.elo_low, row.elo_high), str(row.independent_pairs)),
            *by_seat(first, row.score_as_first),
            *by_seat(second, row.score_as_second),
        )
        for row, (first, second) in zip(
            records(findings.pairings), findings.outcomes.tolist(), strict=True
        )
    ]
    header = (
        *("Agent", "Opponent", "Wins", "Draws", "Losses", "Score", "95% interval", "Elo", "Pairs"),
        *("As first", "Score as first", "As second", "Score as second"),
    )
    caption = (
        "From the agent's side; a draw scores half. Wins, draws and losses count every game. "
        "Scores and intervals count independent pairs (one seed, both seats): repeats count once."
    )
    return Table(caption, header, rows, names=2)


def standings(findings: Findings, *, full_names: bool = False) -> Table:
    label = _labels(findings, full_names)
    anchor, is_alone = findings.ratings.anchor, len(findings.experiment.agents) == 1
    could_be_best = {True: "" if is_alone else "yes", False: "no", None: "opponent"}
    rows = [
        (
            label[row.agent] + ("" if row.status == "ok" else f" ({row.status})"),
            fixed(row.rating, 0),
            "anchor" if row.agent == anchor else _rating_interval(row),
            *(percent(score), str(row.games), amount(row.nodes_per_move or math.nan)),
            *(duration(row.seconds_per_move), fixed(row.mean_depth), str(row.faults)),
            could_be_best[row.could_be_best],
        )
        for row, score in zip(records(findings.standings), comparable_scores(findings), strict=True)
    ]
    header = (
        *("Agent", "Rating", "95% interval", "Score", "Games"),
        *("Nodes a move", "Time a move", "Depth", "Faults", "Could be best"),
    )
    caption = "The score is the mean over the opponents, and is shown for those that met them all."
    if anchor:
        caption = f"Ratings are in Elo, with {label[anchor]} at 0. {caption}"
    if findings.experiment.stops_early:
        caption += " The ratings' intervals do not allow for stopping early."
    return Table(caption, header, rows, names=1)


def comparable_scores(findings: Findings) -> "pd.Series[float]":
    """The standings' scores, without those that were made against other opponents than the rest."""
    table, standings = findings.pairings, findings.standings
    unplayed = table.loc[table["score"].isna(), ["agent", "opponent"]].to_numpy().ravel()
    hidden = standings["could_be_best"].isna() | standings["agent"].isin(unplayed)
    return standings["score"].mask(hidden)


def _rating_interval(row: Any) -> str:
    if row.rating_bound == "lower":
        return f"above {fixed(row.rating_low, 0)}"
    if row.rating_bound == "upper":
        return f"below {fixed(row.rating_high, 0)}"
    return interval(row.rating_low, row.rating_high, 1, 0)


def differences(findings: Findings, frame: pd.DataFrame, *, full_names: bool = False) -> Table:
    """Rows of the comparisons or of the effects."""
    labels = list(frame.columns[: list(frame.columns).index("opponent") + 1])
    frame = frame if full_names else _with_labels(findings, frame)
    rows = [
        (
            *(getattr(row, label) for label in labels),
            *(fixed(100 * row.difference), interval(row.difference_low, row.difference_high)),
            str(row.independent_pairs),
            f"<{_SMALLEST_P}" if row.p_adjusted < _SMALLEST_P else fixed(row.p_adjusted, 3),
            *("yes" if row.significant else "no", fixed(row.nodes_ratio, 2)),
        )
        for row in records(frame)
    ]
    measures = ("Difference", "95% interval", "Pairs", "Adjusted p", "Clear", "Nodes ratio")
    caption = (
        "Points of score above the baseline, paired by seed. A difference is clear when it "
        "survives Holm's correction for the number of comparisons. The overall rows pool only the "
        "opponents that gave varied games."
    )
    return Table(caption, (*map(str.capitalize, labels), *measures), rows, names=len(labels))


def _with_labels(findings: Findings, frame: pd.DataFrame) -> pd.DataFrame:
    label = _labels(findings)
    if "option" not in frame:
        return frame.assign(**{c: frame[c].map(label) for c in ("agent", "baseline", "opponent")})
    values = {(sweep.family, sweep.option): sweep.labels() for sweep in findings.sweeps}
    rows = list(records(frame))
    return frame.assign(
        agent=frame["agent"].map(findings.family_labels),
        value=[values[row.agent, row.option][row.value] for row in rows],
        baseline=[values[row.agent, row.option][row.baseline] for row in rows],
        opponent=frame["opponent"].map(label),
    )


def faults(findings: Findings, frame: pd.DataFrame, *, full_names: bool = False) -> Table:
    """Rows of `findings.faults`."""
    label = _labels(findings, full_names)
    rows = [
        (label[row.agent], row.cause.replace("_", " "), str(row.faults), str(row.forfeits))
        for row in records(frame)
    ]
    header = ("Agent", "Cause", "Faults", "Games forfeited")
    return Table("Faults by agent and cause.", header, rows, names=2)


def seed_table(findings: Findings) -> Iterator[str]:
    """Markdown, line by line, since it has a row for every pair: who won, by seed and seat."""
    pairings = findings.experiment.pairings
    names = {name: for_markdown(label) for name, label in findings.labels.items()}
    with_openings = any(findings.experiment.openings)

    def line(seed: object, opening: str, as_first: str, as_second: str) -> str:
        if with_openings:
            return f"| {seed} | {opening} | {as_first} | {as_second} |\n"
        return f"| {seed} | {as_first} | {as_second} |\n"

    yield "# Who won each game\n"
    games = _winners(findings.table, names)
    for pairing, own in itertools.groupby(games, operator.attrgetter("pairing")):
        agent, opponent = (names[side.name] for side in pairings[pairing])
        yield f"\n## {agent} against {opponent}\n\n"
        yield line("Seed", "Opening", f"{agent} first", f"{opponent} first")
        yield "|--:|:--|:--|:--|\n" if with_openings else "|--:|:--|:--|\n"
        for (seed, opening), pair in itertools.groupby(own, operator.attrgetter("seed", "opening")):
            winners = {game.agent_first: game.winner for game in pair}
            yield line(seed, opening, winners.get(True, ""), winners.get(False, ""))


class _Won(NamedTuple):
    pairing: int
    seed: int
    opening: str
    agent_first: bool
    winner: str


def _winners(table: pd.DataFrame, names: dict[str, str]) -> Iterator[_Won]:
    columns = ("pairing", "seed", "opening", "agent_first", "first", "second", "result", "ending")
    for pairing, seed, opening, agent_first, first, second, result, ending in zip(
        *(table[column].to_numpy() for column in columns), strict=True
    ):
        winner = "draw" if result == "draw" else names[first if result == "first" else second]
        if ending != "normal":
            winner += f" ({names[second if result == 'first' else first]} {FAULTS[ending]})"
        yield _Won(pairing, seed, opening, agent_first, winner)


class Matrix(NamedTuple):
    """Pairings laid out as agents by opponents, the strongest first."""

    rows: list[str]
    columns: list[str]
    pairing: Indices  # -1 where the two did not meet
    mirrored: Flags  # the row is the pairing's opponent
    score: Floats  # the row's; like the next three, NaN where there is none
    low: Floats
    high: Floats
    pairs: Floats
    complete: bool  # no agent was left out for want of room


def matrix(findings: Findings, most_rows: int, most_columns: int) -> Matrix:
    experiment, table = findings.experiment, findings.pairings
    agents, opponents = set(table["agent"]), set(table["opponent"])
    if not experiment.opponents:
        agents = opponents = agents | opponents
    rows = [name for name in findings.ranking if name in agents][:most_rows]
    columns = [name for name in findings.ranking if name in opponents][:most_columns]
    place = {pair: i for i, pair in enumerate(zip(table["agent"], table["opponent"], strict=True))}
    cells = [(row, column) for row in rows for column in columns]
    places = np.array([(place.get((a, b), -1), place.get((b, a), -1)) for a, b in cells], np.intp)
    places = places.reshape(len(rows), len(columns), 2)
    pairing, mirrored = places.max(axis=2), places[..., 1] >= 0
    score, low, high, pairs = (
        np.append(table[column].to_numpy(float), np.nan)[pairing]
        for column in ("score", "score_low", "score_high", "independent_pairs")
    )
    score, low, high = np.where(mirrored, 1 - np.array([score, high, low]), [score, low, high])
    complete = (len(rows), len(columns)) == (len(agents), len(opponents))
    return Matrix(rows, columns, pairing, mirrored, score, low, high, pairs, complete)
