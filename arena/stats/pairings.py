"""How each agent did against each opponent."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..experiment import Experiment
from .interval import elo
from .pairs import Indices, Pairs, agent_points
from .sequential import SequentialTest


def outcomes(experiment: Experiment, table: pd.DataFrame) -> Indices:
    """Counts of games by pairing, by the agent's seat, and by its win, draw or loss."""
    pairings = len(experiment.pairings)
    seat = ~table["agent_first"].to_numpy()
    outcome = (2 - 2 * agent_points(table)).astype(int)
    cell = (table["pairing"].to_numpy() * 2 + seat) * 3 + outcome
    return np.bincount(cell, minlength=pairings * 6).reshape(pairings, 2, 3)


def pairing_table(
    experiment: Experiment, table: pd.DataFrame, pairs: Pairs, tests: Sequence[SequentialTest]
) -> pd.DataFrame:
    pairings = experiment.pairings
    wins, draws, losses = outcomes(experiment, table).sum(axis=1).T
    sample = pairs.sample(pairs.score, pairs.repeated)
    low, high = sample.interval()
    distinct = table.groupby("pairing")["moves"].nunique()
    frame = pd.DataFrame(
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
            "score_as_first": pairs.sample(pairs.as_first, pairs.repeated).mean,
            "score_as_second": pairs.sample(2 * pairs.score - pairs.as_first, pairs.repeated).mean,
            "elo": elo(sample.mean),
            "elo_low": elo(low),
            "elo_high": elo(high),
        }
    )
    if experiment.sprt:
        frame["sprt"] = [test.decision or "undecided" for test in tests]
        frame["llr"] = [test.llr for test in tests]
    return frame


def sides(experiment: Experiment) -> tuple[Indices, Indices]:
    """For each pairing, the places of its agent and its opponent in `experiment.entrants`."""
    place = {entrant.name: index for index, entrant in enumerate(experiment.entrants)}
    places = [(place[agent.name], place[opponent.name]) for agent, opponent in experiment.pairings]
    agents, opponents = np.array(places, dtype=np.intp).reshape(-1, 2).T
    return agents, opponents
