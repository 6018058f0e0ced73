"""One row for each agent: how strong it is, what a move costs it, and how often it failed."""

from collections import Counter
from collections.abc import Container

import numpy as np
import pandas as pd

from arena.model.experiment import Experiment
from arena.model.records import SEATS, Effort, faults_in

from .pairs import ratio, sides
from .ratings import Ratings
from .sweeps import option_text


def effort_totals(experiment: Experiment, table: pd.DataFrame) -> pd.DataFrame:
    """Each entrant's `games` and the sums of `Effort` over them, indexed by name."""
    names = [entrant.name for entrant in experiment.entrants]
    agent, opponent = (side[table["pairing"].to_numpy()] for side in sides(experiment))
    agent_first = table["agent_first"].to_numpy()
    seated = (np.where(agent_first, agent, opponent), np.where(agent_first, opponent, agent))
    totals = pd.DataFrame(0.0, index=names, columns=["games", *Effort._fields])
    for seat, who in zip(SEATS, seated, strict=True):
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
    """The strongest first; those without a rating last."""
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
    frame.insert(1, "status", [entrant.status for entrant in entrants])
    for option in dict.fromkeys(option for entrant in entrants for option in entrant.swept):
        cells = (_cell(e.swept[option]) if option in e.swept else None for e in entrants)
        frame[f"option.{option}"] = pd.Series(list(cells), dtype=object)
    frame["notes"] = [" ".join(entrant.notes) for entrant in entrants]
    opponents = {opponent.name for opponent in experiment.opponents}
    candidates = [None if e.name in opponents else e.name in could_be_best for e in entrants]
    frame["could_be_best"] = pd.Series(candidates, dtype=object)
    frame["rating_bound"] = ratings.bound + [""] * len(experiment.missing)
    if any(entrant.heuristic_use for entrant in entrants):
        frame["heuristic_ran_as"] = [e.heuristic_use and e.heuristic_use.way for e in entrants]
    # Rounded, so that equal agents keep the config's order on every machine.
    return frame.sort_values(
        "rating", ascending=False, kind="stable", key=lambda r: r.round(3), ignore_index=True
    )


def _cell(value: object) -> object:
    return value if type(value) in (int, float) else option_text(value)


def fault_table(table: pd.DataFrame) -> pd.DataFrame:
    """Faults by agent and cause, the commonest first, each with its first game as an example."""
    faults: Counter[tuple[str, str]] = Counter()
    forfeits: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], tuple[str, int, str]] = {}
    faulty = table.loc[table["fault_log"] != "", ["id", *SEATS, "ending", "fault_log"]]
    for game, *names, ending, log in faulty.itertuples(index=False):
        for fault in faults_in(log):
            key = (names[fault["seat"] - 1], fault["kind"])
            faults[key] += 1
            forfeits[key] += ending == fault["kind"]
            examples.setdefault(key, (game, fault["ply"], fault["detail"]))
    rows = [(*key, count, forfeits[key], *examples[key]) for key, count in faults.most_common()]
    return pd.DataFrame(
        rows, columns=["agent", "cause", "faults", "forfeits", "game", "ply", "detail"]
    )
