"""How each agent did against each opponent."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from arena.model.experiment import Experiment

from .interval import elo
from .pairs import AnySample, Indices, Pairs, agent_points
from .sequential import SequentialTest


def by_board(experiment: Experiment, table: pd.DataFrame) -> pd.DataFrame:
    """The games as if every board had been reached by the same opening."""
    if not (same := experiment.transpositions()):
        return table
    boards = [same.get(opening, opening) for opening in table["opening"]]
    games = zip(boards, table["opening"], table["moves"], strict=True)
    moves = [board + moves.removeprefix(opening) for board, opening, moves in games]
    return table.assign(opening=boards, moves=moves)


def outcomes(experiment: Experiment, table: pd.DataFrame) -> Indices:
    """Counts of games by pairing, by the agent's seat, and by its win, draw or loss."""
    pairings = len(experiment.pairings)
    seat = ~table["agent_first"].to_numpy()
    outcome = (2 - 2 * agent_points(table)).astype(int)
    cell = (table["pairing"].to_numpy() * 2 + seat) * 3 + outcome
    return np.bincount(cell, minlength=pairings * 6).reshape(pairings, 2, 3)


def pairing_table(
    experiment: Experiment,
    table: pd.DataFrame,
    pairs: Pairs,
    sample: AnySample,
    tests: Sequence[SequentialTest],
) -> pd.DataFrame:
    pairings = experiment.pairings
    wins, draws, losses = outcomes(experiment, table).sum(axis=1).T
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
            "score_as_first": pairs.mean(pairs.as_first, pairs.repeated),
            "score_as_second": pairs.mean(2 * pairs.score - pairs.as_first, pairs.repeated),
            "elo": elo(sample.mean),
            "elo_low": elo(low),
            "elo_high": elo(high),
        }
    )
    if experiment.sprt:
        frame["sprt"] = [test.decision or "undecided" for test in tests]
        frame["llr"] = [test.llr for test in tests]
    return frame
