"""The run's statistics as tables for people to read."""

import itertools
import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from arena.report.escape import for_markdown
from arena.report.wording import FAULTS
from arena.stats.conclusions import worst_misfit
from arena.stats.findings import Findings
from arena.stats.frames import CLOSE_TO_THE_FLAG
from arena.stats.interval import Floats
from arena.stats.pairs import Flags, Indices
from arena.stats.scores import EACH_OTHER, OVERALL

from .answer import option_grids
from .table import Table, tabulate

RESULT = ("wins", "draws", "losses", "score", "score_interval")
_BY_SEAT = ("record_as_first", "score_as_first", "record_as_second", "score_as_second")
_WIN_TABLE = ("agent", "opponent", *RESULT, "elo", "pairs", *_BY_SEAT)
STRENGTH = ("agent_and_status", "rating", "rating_interval", "score", "games")
STANDINGS = (*STRENGTH, "nodes", "time", "depth", "faults", "could_be_best")
_DIFFERENCE = (
    "difference",
    "difference_interval",
    "pairs",
    "p_adjusted",
    "clear",
    "nodes_ratio",
    "nodes_interval",
)
_COMPARISONS = ("agent", "baseline", "opponent", *_DIFFERENCE)
_EFFECTS = ("agent", "option", "value", "baseline", "opponent", *_DIFFERENCE)
_FAULTS = ("agent", "cause", "faults", "forfeits")
_CLOCKS = ("agent", "clock", "games", "least_left", "usual_left", "close_calls", "timeouts")


def records(frame: pd.DataFrame) -> Iterator[Any]:
    """Give a frame's rows, with its columns as attributes."""
    return iter(frame.itertuples())


def json_rows(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """Give a frame's rows for JSON, with null for a figure that does not exist."""
    exists = frame.notna() & ~frame.isin([math.inf, -math.inf])
    return frame.astype(object).where(exists, None).to_dict("records")


def _labelled(findings: Findings, frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Replace the agents' full names in these columns with their short labels."""
    labels = {OVERALL: OVERALL, EACH_OTHER: EACH_OTHER} | findings.labels
    return frame.assign(**{column: frame[column].map(labels) for column in columns})


def win_table(
    findings: Findings, view: Sequence[str] = _WIN_TABLE, *, full_names: bool = False
) -> Table:
    frame = findings.pairings.assign(
        record_as_first=findings.outcomes[:, 0].tolist(),
        record_as_second=findings.outcomes[:, 1].tolist(),
    )
    if not full_names:
        frame = _labelled(findings, frame, "agent", "opponent")
    caption = (
        "From the agent's side; a draw scores half. Wins, draws and losses count every game. "
        "Scores and intervals count independent pairs (one seed, both seats): repeats count once."
    )
    return tabulate(frame, view, caption)


def standings(
    findings: Findings, view: Sequence[str] = STANDINGS, *, full_names: bool = False
) -> Table:
    caption = "The score is the mean over the opponents, and is shown for those that met them all."
    if anchor := findings.ratings.anchor:
        name = anchor if full_names else findings.labels[anchor]
        caption = f"Ratings are in Elo, with {name} at 0. {caption}"
    if findings.rule.reads_games and len(findings.pairings) > 1:
        caption += " The ratings' intervals do not allow for stopping early."
    if "lower" in findings.ratings.bound or "upper" in findings.ratings.bound:
        caption += " After only wins or only losses, a rating is just a bound."
    if misfit := worst_misfit(findings):
        agent, opponent = (
            findings.labels[side.name] for side in findings.experiment.pairings[misfit.pairing]
        )
        caption += (
            f" The ratings fit these games badly: they predict {misfit.expected:.0%} for {agent} "
            f"against {opponent}, and it scored {misfit.score:.0%}. Go by the pairings."
        )
    return tabulate(shown_standings(findings, full_names=full_names), view, caption)


def shown_standings(findings: Findings, *, full_names: bool = False) -> pd.DataFrame:
    """Give the standings, without any score made against other opponents than the rest."""
    pairings, frame = findings.pairings, findings.standings
    unplayed = pairings.loc[pairings["score"].isna(), ["agent", "opponent"]].to_numpy().ravel()
    is_opponent = frame["could_be_best"].isna()
    frame = frame.assign(
        score=frame["score"].mask(is_opponent | frame["agent"].isin(unplayed)),
        is_anchor=frame["agent"] == findings.ratings.anchor,
        is_alone=len(findings.experiment.agents) == 1,
    )
    return frame if full_names else _labelled(findings, frame, "agent")


def differences(findings: Findings, frame: pd.DataFrame, *, full_names: bool = False) -> Table:
    """Show some rows of the comparisons or of the effects."""
    is_effects = "option" in frame
    if not full_names and is_effects:
        frame = _labelled_effects(findings, frame)
    elif not full_names:
        frame = _labelled(findings, frame, "agent", "baseline", "opponent")
    caption = (
        "Points of score above the baseline, paired by seed. A difference is clear when it "
        "survives Holm's correction for the number of comparisons. The overall rows pool only the "
        "opponents that gave varied games, and were not rested."
    )
    if not is_effects and findings.questions.of_agents:
        caption += " The answer asks only which is the best, which takes less to show."
    return tabulate(frame, _EFFECTS if is_effects else _COMPARISONS, caption)


def _labelled_effects(findings: Findings, frame: pd.DataFrame) -> pd.DataFrame:
    values = {(sweep.family, sweep.option): sweep.labels() for sweep in findings.sweeps}
    rows = list(records(frame))
    return _labelled(findings, frame, "opponent").assign(
        agent=frame["agent"].map(findings.family_labels),
        value=[values[row.agent, row.option][row.value] for row in rows],
        baseline=[values[row.agent, row.option][row.baseline] for row in rows],
    )


def faults(findings: Findings, frame: pd.DataFrame, *, full_names: bool = False) -> Table:
    """Show some rows of `findings.faults`."""
    if not full_names:
        frame = _labelled(findings, frame, "agent")
    view = (*_FAULTS[:2], "message", *_FAULTS[2:]) if "message" in frame else _FAULTS
    return tabulate(frame, view, "Faults by agent and cause.")


def clocks(findings: Findings, *, full_names: bool = False) -> Table:
    frame = findings.clocks if full_names else _labelled(findings, findings.clocks, "agent")
    caption = (
        "The least time that each agent had left as it moved: in any game, and in the median game. "
        f"A close call is a game in which that was under {CLOSE_TO_THE_FLAG:.0%} of its time."
    )
    return tabulate(frame, _CLOCKS, caption)


def paper_tables(findings: Findings, suffixes: Iterable[str]) -> dict[str, Table]:
    """Give the tables for papers that have any rows, by the name of each file."""
    files: dict[str, Table] = {}
    for suffix in suffixes:
        full = suffix == "csv"  # which scripts read
        tables = {
            "win_table": win_table(findings, full_names=full),
            "standings": standings(findings, full_names=full),
            "faults": faults(findings, findings.faults, full_names=full),
            "clocks": clocks(findings, full_names=full),
            "comparisons": differences(findings, findings.comparison_table, full_names=full),
            "effects": differences(findings, findings.effect_table, full_names=full),
            **dict(option_grids(findings)),
        }
        files |= {f"tables/{name}.{suffix}": table for name, table in tables.items() if table.rows}
    return files


def seed_table(findings: Findings) -> Iterator[str]:
    """Say in Markdown who won each seed in each seat. It comes line by line, as it can be huge."""
    pairings = findings.experiment.pairings
    names = {name: for_markdown(label) for name, label in findings.labels.items()}
    with_openings = any(findings.experiment.openings)

    def line(seed: object, opening: str, as_first: str, as_second: str) -> str:
        if with_openings:
            return f"| {seed} | {opening} | {as_first} | {as_second} |\n"
        return f"| {seed} | {as_first} | {as_second} |\n"

    def winner(game: Any) -> str:
        sides = (game.first, game.second)
        won, lost = sides if game.result == "first" else reversed(sides)
        text = "draw" if game.result == "draw" else names[won]
        return text if game.ending == "normal" else f"{text} ({names[lost]} {FAULTS[game.ending]})"

    yield "# Who won each game\n"
    columns = ["pairing", "seed", "opening", "agent_first", "first", "second", "result", "ending"]
    games = records(findings.table[columns].astype(object))
    for pairing, own in itertools.groupby(games, operator.attrgetter("pairing")):
        agent, opponent = (names[side.name] for side in pairings[pairing])
        yield f"\n## {agent} against {opponent}\n\n"
        yield line("Seed", "Opening", f"{agent} first", f"{opponent} first")
        yield "|--:|:--|:--|:--|\n" if with_openings else "|--:|:--|:--|\n"
        for (seed, opening), pair in itertools.groupby(own, operator.attrgetter("seed", "opening")):
            winners = {game.agent_first: winner(game) for game in pair}
            yield line(seed, opening, winners.get(True, ""), winners.get(False, ""))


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
