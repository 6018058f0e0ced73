"""A teacher's sheet: a row for each of the config's `agents`, whether it played or not."""

import pandas as pd

from arena.common.text import abridged
from arena.model.experiment import Experiment

from .twins import twins

COUNTS = ["wins", "draws", "losses"]
_MOST_TWINS_NAMED = 50
_LONGEST_NOTE = 400


def sheet_table(
    experiment: Experiment, pairings: pd.DataFrame, standings: pd.DataFrame
) -> pd.DataFrame:
    names = pd.Index([agent.name for agent in experiment.listed_agents], name="agent")
    own = standings.set_index("agent").loc[names]
    met = from_both_sides(pairings)
    met = met[met["agent"].isin(names)]
    totals = met.groupby("agent")[COUNTS].sum().reindex(names, fill_value=0).astype(int)

    opponents = [o.name for o in experiment.opponents or experiment.agents if o.status == "ok"]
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
    """Each pairing, and again with its opponent as the agent. `pairing` is its number."""
    scores = ["score", "score_low", "score_high"]
    ours = pairings[["agent", "opponent", *COUNTS, *scores, "distinct_games"]]
    ours = ours.assign(pairing=ours.index)
    swap = {"agent": "opponent", "wins": "losses", "score_low": "score_high"}
    theirs = ours.rename(columns=swap | {new: old for old, new in swap.items()})
    theirs[scores] = 1 - theirs[scores]
    return pd.concat([ours, theirs], ignore_index=True)
