"""The statistics as DataFrames, with the columns of the CSV files."""

import functools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from arena.common.text import abridged
from arena.games.clock import Clock, TimeControl
from arena.model.experiment import AgentSpec, Experiment, Pairing
from arena.model.records import NO_CLOCK, SEATS, Effort, faults_in
from arena.usercode.files import is_library

from .contests import Comparisons, joined
from .costs import Costs
from .interval import ALPHA, elo
from .pairs import Indices, Pairs, agent_points, ratio, seated, sides
from .ratings import Ratings
from .sweeps import option_text

COUNTS = ["wins", "draws", "losses"]
CLOSE_TO_THE_FLAG = 0.02  # of the time with which a game begins
_MOST_TWINS_NAMED = 50
_LONGEST_NOTE = 400


def outcomes(table: pd.DataFrame, pairings: int) -> Indices:
    """Count the games by pairing, by the agent's seat, and by its win, draw or loss."""
    seat = ~table["agent_first"].to_numpy()
    outcome = (2 - 2 * agent_points(table)).astype(int)
    cell = (table["pairing"].to_numpy() * 2 + seat) * 3 + outcome
    return np.bincount(cell, minlength=pairings * 6).reshape(pairings, 2, 3)


def pairing_table(
    pairings: Sequence[Pairing], table: pd.DataFrame, pairs: Pairs, outcomes: Indices
) -> pd.DataFrame:
    """Give a row for each pairing, from the side of its agent."""
    wins, draws, losses = outcomes.sum(axis=1).T
    sample = pairs.by_pairing
    low, high = sample.interval()
    distinct = table.groupby("pairing")["moves"].nunique()
    return pd.DataFrame(
        {
            "agent": [agent.name for agent, _ in pairings],
            "opponent": [opponent.name for _, opponent in pairings],
            "games": wins + draws + losses,
            "wins": wins,
            "draws": draws,
            "losses": losses,
            "score": sample.mean,
            "score_low": low,
            "score_high": high,
            "independent_pairs": sample.size.astype(int),
            "distinct_games": distinct.reindex(range(len(pairings)), fill_value=0).to_numpy(),
            "score_as_first": pairs.mean(pairs.as_first, pairs.repeated),
            "score_as_second": pairs.mean(pairs.as_second, pairs.repeated),
            "elo": elo(sample.mean),
            "elo_low": elo(low),
            "elo_high": elo(high),
        }
    )


def difference_table(comparisons: Comparisons, labels: Sequence[str], cost: Costs) -> pd.DataFrame:
    """Give a row for each gap and opponent. `labels` names the columns that say which gap it is."""
    gaps, samples = comparisons.items, comparisons.samples
    gap_of_row = np.repeat(np.arange(len(gaps)), np.diff(comparisons.starts))
    texts = np.array(comparisons.labels, dtype=object).reshape(-1, len(labels))[gap_of_row]
    costs = np.array([list(map(cost, gap.sides)) for gap in gaps]).reshape(-1, 2, 2)
    seconds_ratio = ratio(costs[:, 0, 1], costs[:, 1, 1])[gap_of_row]
    nodes = np.array([cost.nodes_ratio(*gap.sides) for gap in gaps]).reshape(-1, 3)[gap_of_row]
    intervals = [sample.interval() for sample in samples]
    return pd.DataFrame(
        {
            **dict(zip(labels, texts.T, strict=True)),
            "opponent": [name for gap in gaps for name in gap.opponents],
            "difference": 2 * joined(sample.mean for sample in samples) - 1,
            "difference_low": 2 * joined(low for low, _ in intervals) - 1,
            "difference_high": 2 * joined(high for _, high in intervals) - 1,
            "independent_pairs": comparisons.size.astype(int),
            "pooled": [bool(flag) for gap in gaps for flag in gap.breakdown.pooled],
            "p_value": comparisons.p_value,
            "p_adjusted": comparisons.p_adjusted,
            "significant": comparisons.p_adjusted < ALPHA,
            "nodes_ratio": nodes[:, 0],
            "seconds_ratio": seconds_ratio,
            "nodes_ratio_low": nodes[:, 1],
            "nodes_ratio_high": nodes[:, 2],
        }
    )


def turned(comparisons: pd.DataFrame, rows: "pd.Series[bool]") -> pd.DataFrame:
    """Give some rows of the comparisons from the baseline's side."""
    ends = {"difference_low": "difference_high", "nodes_ratio_low": "nodes_ratio_high"}
    other = _swapped(comparisons[rows], {"agent": "baseline", **ends})
    differences = ["difference", "difference_low", "difference_high"]
    ratios = ["seconds_ratio", "nodes_ratio", "nodes_ratio_low", "nodes_ratio_high"]
    other[differences], other[ratios] = -other[differences], 1 / other[ratios]
    return pd.concat([comparisons[~rows], other]).sort_index()


def _swapped(frame: pd.DataFrame, couples: dict[str, str]) -> pd.DataFrame:
    """Exchange the names of these couples of columns."""
    return frame.rename(columns=couples | {b: a for a, b in couples.items()})


def effort_totals(experiment: Experiment, table: pd.DataFrame) -> pd.DataFrame:
    """Give each entrant's `games` and the sums of `Effort` over them, indexed by name."""
    names = [entrant.name for entrant in experiment.entrants]
    totals = pd.DataFrame(0.0, index=names, columns=["games", *Effort._fields])
    for seat, who in zip(SEATS, seated(experiment, table), strict=True):
        totals["games"] += np.bincount(who, minlength=len(names))
        for field in Effort._fields:
            totals[field] += np.bincount(who, table[f"{seat}_{field}"].to_numpy(), len(names))
    return totals


def standings_table(
    experiment: Experiment,
    pairings: pd.DataFrame,
    effort: pd.DataFrame,
    ratings: Ratings,
    could_be_best: Container[str],
) -> pd.DataFrame:
    """Give a row for each entrant, the strongest first. Those without a rating come last."""
    entrants = (*experiment.entrants, *experiment.missing.values())
    scores = pd.Series(np.r_[pairings["score"], 1 - pairings["score"]])
    measured = pd.DataFrame(
        {
            "games": effort["games"].to_numpy(int),
            "score": scores.groupby(np.concatenate(sides(experiment))).mean(),
            "rating": ratings.value,
            "rating_low": ratings.low,
            "rating_high": ratings.high,
            "nodes_per_move": ratio(effort["nodes"], effort["turns"]),
            "seconds_per_move": ratio(effort["seconds"], effort["turns"]),
            "mean_depth": ratio(effort["depths"], effort["searches"]),
            "faults": effort["faults"].to_numpy(int),
        },
        index=range(len(experiment.entrants)),
    )
    counts = dict.fromkeys(("games", "faults"), 0)
    frame = measured.reindex(range(len(entrants))).fillna(counts).astype(dict.fromkeys(counts, int))
    frame.insert(0, "agent", [entrant.name for entrant in entrants])
    frame.insert(1, "status", [entrant.checked.status for entrant in entrants])
    for option in dict.fromkeys(option for entrant in entrants for option in entrant.swept):
        cells = (_cell(e.swept[option]) if option in e.swept else None for e in entrants)
        frame[f"option.{option}"] = pd.Series(list(cells), dtype=object)
    frame["notes"] = [" ".join(entrant.checked.notes) for entrant in entrants]
    opponents = {opponent.name for opponent in experiment.opponents}
    candidates = [None if e.name in opponents else e.name in could_be_best for e in entrants]
    frame["could_be_best"] = pd.Series(candidates, dtype=object)
    frame["rating_bound"] = ratings.bound + [""] * len(experiment.missing)
    if any(entrant.checked.heuristic_use for entrant in entrants):
        uses = (entrant.checked.heuristic_use for entrant in entrants)
        frame["heuristic_ran_as"] = [use and use.way for use in uses]
    # Rounded, so that equal agents keep the config's order on every machine.
    return frame.sort_values(
        "rating", ascending=False, kind="stable", key=lambda r: r.round(3), ignore_index=True
    )


def _cell(value: object) -> object:
    return value if type(value) in (int, float) else option_text(value)


def clock_table(experiment: Experiment, table: pd.DataFrame) -> pd.DataFrame:
    """Give a row for each agent that played on a game clock, the nearest to the flag first."""
    rows: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    for seat in SEATS:
        own = table[table[f"{seat}_least_left"] != NO_CLOCK]
        has_lost_on_time = (own["ending"] == "timeout") & (own["result"] != seat)
        games = zip(own[seat], own[f"{seat}_least_left"], has_lost_on_time, strict=True)
        for name, left, has_lost in games:
            rows[name].append((left, has_lost))

    def summary(agent: AgentSpec) -> tuple[object, ...]:
        clock = TimeControl.read(agent.limits_under(experiment.limits).clock)
        left, timeouts = np.array(rows[agent.name]).T
        close = (left < CLOSE_TO_THE_FLAG * Clock(clock).left).sum()
        times = left.min(), np.median(left)
        return agent.name, clock.text, len(left), *times, close, int(timeouts.sum())

    columns = ["agent", "clock", "games", "least_left", "usual_left", "close_calls", "timeouts"]
    summaries = [summary(agent) for agent in experiment.entrants if agent.name in rows]
    return pd.DataFrame(summaries, columns=columns).sort_values("least_left", kind="stable")


def fault_table(table: pd.DataFrame, *, by_message: bool = False) -> pd.DataFrame:
    """Faults by agent and cause, the commonest first, each with its first game as an example.

    With `by_message`, crashes at different places have rows of their own.
    """
    faults: Counter[tuple[str, str, str]] = Counter()
    forfeits: Counter[tuple[str, str, str]] = Counter()
    examples: dict[tuple[str, str, str], tuple[str, int, str]] = {}
    faulty = table.loc[table["fault_log"] != "", ["id", *SEATS, "ending", "fault_log"]]
    for game, *names, ending, log in faulty.itertuples(index=False):
        for fault in faults_in(log):
            place = _place_of(fault["detail"]) if by_message and fault["kind"] == "crash" else ""
            key = (names[fault["seat"] - 1], fault["kind"], place)
            faults[key] += 1
            forfeits[key] += ending == fault["kind"]
            examples.setdefault(key, (game, fault["ply"], fault["detail"]))
    rows = [(*key[:2], count, forfeits[key], *examples[key]) for key, count in faults.most_common()]
    frame = pd.DataFrame(
        rows, columns=["agent", "cause", "faults", "forfeits", "game", "ply", "detail"]
    )
    return frame.assign(message=list(map(gist, frame["detail"]))) if by_message else frame


def gist(detail: str) -> str:
    """Give a fault's cause, which follows any traceback or output."""
    return detail.strip().rpartition("\n")[2]


def _place_of(crash: str) -> str:
    """Tell one crash from another by its exception and line, whatever values its message has."""
    if frames := re.findall(r'File ".*", line \d+', crash):
        return f"{frames[-1]} {gist(crash).partition(':')[0]}"
    return re.sub(r"\d+", "", gist(crash))


class Faults(NamedTuple):
    """An agent's games with a fault."""

    games: int
    out_of: int
    causes: list[str]

    @property
    def share(self) -> float:
        return self.games / self.out_of


def faults_by_agent(table: pd.DataFrame, played: Mapping[str, int]) -> dict[str, Faults]:
    kinds = defaultdict(list)  # by agent, for each game in which it faulted
    for *names, log in table.loc[table["fault_log"] != "", [*SEATS, "fault_log"]].to_numpy():
        faults = faults_in(log)
        for seat in {fault["seat"] for fault in faults}:
            kinds[names[seat - 1]].append(
                {fault["kind"] for fault in faults if fault["seat"] == seat}
            )
    return {
        n: Faults(len(each), played[n], sorted(set().union(*each))) for n, each in kinds.items()
    }


def sheet_table(
    experiment: Experiment, pairings: pd.DataFrame, standings: pd.DataFrame
) -> pd.DataFrame:
    """Give a teacher's sheet: a row for each of the config's `agents`, whether it played or not."""
    names = pd.Index([agent.name for agent in experiment.listed_agents], name="agent")
    own = standings.set_index("agent").loc[names]
    met = from_both_sides(pairings)
    met = met[met["agent"].isin(names)]
    totals = met.groupby("agent")[COUNTS].sum().reindex(names, fill_value=0).astype(int)

    opponents = [o.name for o in experiment.opponents or experiment.agents if o.plays]
    wanted = [(count, opponent) for opponent in opponents for count in COUNTS]
    each = met.pivot(index="agent", columns="opponent", values=COUNTS)
    each = each.reindex(index=names, columns=pd.MultiIndex.from_tuples(wanted)).astype("Int64")
    each.columns = pd.Index([f"{count}_vs_{opponent}" for count, opponent in wanted])

    identical = {
        agent.name: "; ".join(o.name for o in group[: _MOST_TWINS_NAMED + 1] if o is not agent)
        for group in twins(experiment)
        for agent in group
    }
    remarks = own[["faults"]].assign(
        identical_to=[identical.get(name, "") for name in names],
        notes=[" ".join(abridged(note, _LONGEST_NOTE).split()) for note in own["notes"]],
    )
    parts = [own[["status", "games"]], totals, own["score"], each, remarks]
    return pd.concat(parts, axis="columns").reset_index()


def from_both_sides(pairings: pd.DataFrame) -> pd.DataFrame:
    """List each pairing twice, once from each side, with its number in the column `pairing`."""
    scores = ["score", "score_low", "score_high"]
    ours = pairings[["agent", "opponent", *COUNTS, *scores, "distinct_games"]]
    ours = ours.assign(pairing=ours.index)
    theirs = _swapped(ours, {"agent": "opponent", "wins": "losses", "score_low": "score_high"})
    theirs[scores] = 1 - theirs[scores]
    return pd.concat([ours, theirs], ignore_index=True)


def twins(experiment: Experiment) -> list[list[AgentSpec]]:
    """Group the agents that have one key, and so share their games.

    An agent that is an opponent too is not its own twin.
    """
    places = {(agent.key, agent.files) for agent in experiment.agents}
    opponents = [o for o in experiment.opponents if (o.key, o.files) not in places]
    by_key = defaultdict(list)
    for agent in (*experiment.agents, *opponents):
        by_key[agent.key].append(agent)
    return [group for group in by_key.values() if len(group) > 1]


def with_own_paths(experiment: Experiment, table: pd.DataFrame) -> pd.DataFrame:
    """Give the games, with each fault's message naming its agent's files, not those of a twin.

    The twin that played them may have been changed or withdrawn since.
    """
    agents = {agent.name: agent for agent in experiment.entrants if agent.home or agent.files}
    if not agents:
        return table

    @functools.cache
    def rewritten(names: tuple[str, ...], log: str) -> str:
        faults = faults_in(log)
        for fault in faults:
            if agent := agents.get(names[fault["seat"] - 1]):
                fault["detail"] = _as_its_own(fault["detail"], fault.get("origin"), agent)
        return json.dumps(faults)

    games = zip(table["first"], table["second"], table["fault_log"], strict=True)
    return table.assign(fault_log=[log and rewritten((a, b), log) for a, b, log in games])


def _as_its_own(text: str, origin: str | None, agent: AgentSpec) -> str:
    """Rewrite the paths in a fault's message, from those of its `origin` to those of this agent.

    Before release 0.3 a fault had no `origin`, but its traceback starts in the agent's file.
    """
    own = agent.origin if agent.home else Path(agent.files[0])
    if not origin:
        files = map(Path, re.findall(r'File "([^"<]*\.py)"', text))
        first = next((file for file in files if not is_library(file)), own)
        is_its_own = own.suffix != ".py" or str(first) in (*agent.files, *agent.seen.data)
        origin = str(own if is_its_own else first)
    if (theirs := Path(origin)) == own:
        return text
    paths = {str(theirs): str(own), str(theirs.parent): str(own.parent)}
    names = {theirs.stem: own.stem, theirs.parent.name: own.parent.name}  # of a module or folder
    patterns = [rf"{re.escape(path)}(?![\w-])" for path in paths]
    patterns += [rf"(?<![\w-]){re.escape(name)}(?=\.\w|['/\\])" for name in names if name]
    return re.sub("|".join(patterns), lambda found: (paths | names)[found[0]], text)
