"""One Bradley-Terry fit of all agents, with intervals from reweighting whole seeds at random."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from arena.model.experiment import Experiment

from .interval import ALPHA, Floats, elo
from .pairs import Flags, Indices, Pairs, sides

ELO_PER_UNIT = 400 / math.log(10)
_PRIOR_GAMES = 0.25  # won and lost by each agent, shared among its opponents
_RIDGE = 1e-3  # pins down the level of the ratings, which games say nothing about
_MOST_STEPS = 60
_TOLERANCE = 2e-3
_MOST_BLOCKS = 1000  # more seeds than this are resampled in blocks
_FEWEST_RESAMPLES, _MOST_RESAMPLES = 200, 1000
_CELLS_AT_ONCE = 500_000


class Ratings(NamedTuple):
    """Elo for each entrant; NaN for one that no chain of games links to the anchor."""

    anchor: str | None
    value: Floats
    low: Floats
    high: Floats
    bound: list[str]  # "lower" or "upper" where the games limit a rating on that side alone


def rate(experiment: Experiment, pairs: Pairs) -> Ratings:
    entrants = experiment.entrants
    scores, counts = pairs.independent(pairs.score, pairs.repeated)
    played = counts.any(axis=1)
    if not played.any():
        unknown = np.full(len(entrants), np.nan)
        return Ratings(None, unknown, unknown, unknown, [""] * len(entrants))
    agents, opponents = (side[played] for side in sides(experiment))
    field = _Field(len(entrants), agents, opponents, round_robin=not experiment.opponents)
    wins, losses = (2 * _blocks(grid[played]) for grid in (scores, counts - scores))
    independent_pairs = counts[played].sum(axis=1)
    anchor = _anchor(experiment, field.by_entrant(independent_pairs.astype(float)))
    met = field.by_entrant(np.ones(len(agents)))
    prior = _PRIOR_GAMES * (1 / met[agents] + 1 / met[opponents])

    # Only a clean sweep needs the prior. Elsewhere it would part a rating from its pairing's Elo.
    took, gave = (games.sum(axis=1) > 0 for games in (wins, losses))
    fitted = field.fit(
        *(games.sum(axis=1)[None] + prior * ~(took & gave) for games in (wins, losses))
    )
    # A Bayesian bootstrap. Alone it would give no width to all wins, so the prior's games are
    # reweighted too; and none to a single seed, so games get a noise that fades as seeds add up.
    random = np.random.default_rng(0)
    steadiness = independent_pairs / 2
    batch = min(max(_CELLS_AT_ONCE // field.cells, 1), _MOST_RESAMPLES)
    refits = []
    for _ in range(math.ceil(_FEWEST_RESAMPLES / batch)):
        weights = random.exponential(size=(batch, wins.shape[1]))
        won, lost = (
            random.gamma(weights @ games.T * steadiness) / steadiness
            + random.gamma(prior, size=(batch, len(prior)))
            for games in (wins, losses)
        )
        refits.append(field.fit(won, lost, start=fitted))

    fits = np.concatenate([fitted, *refits])
    fits = (fits - fits[:, [anchor]]) * ELO_PER_UNIT
    low, high = np.quantile(fits[1:], [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    ends = np.array([fits[0], *((fits[0], fits[0]) if pairs.exact.all() else (low, high))])
    # A rating that rests on one pairing with the anchor is that pairing's Elo, interval and all.
    sample = pairs.by_pairing
    direct = elo([sample.mean, *sample.interval()])[:, played]
    for own, other, elos in ((agents, opponents, direct), (opponents, agents, -direct[[0, 2, 1]])):
        alone = (other == anchor) & ((met[own] == 1) | (met[anchor] == 1))
        ends[:, own[alone]] = np.where(
            np.isnan(elos[:, alone]), ends[:, own[alone]], elos[:, alone]
        )
    ends[1:] = ends.min(axis=0), ends.max(axis=0)
    chained = partial(chained_to, np.arange(len(entrants)) == anchor, (agents, opponents))
    value, low, high = np.where(chained(True, True), ends, np.nan)

    # A rating has a floor if the agent took points from the anchor, or from one that did.
    bound = bounds(chained(took, gave), chained(gave, took))
    return Ratings(entrants[anchor].name, value, low, high, bound)


def bounds(has_floor: Flags, has_ceiling: Flags) -> list[str]:
    one_sided = [has_floor & ~has_ceiling, has_ceiling & ~has_floor]
    return list(np.select(one_sided, ["lower", "upper"], "").tolist())


def chained_to(
    start: Flags,
    sides: tuple[Indices, Indices],
    agent_joins: Flags | bool,
    opponent_joins: Flags | bool,
) -> Flags:
    """Find the entrants whom a chain of pairings links to those at the `start`.

    The flags say, for each pairing, whether its agent may join the chain through its opponent,
    and the reverse.
    """
    linked, (agents, opponents) = start.copy(), sides
    while True:
        joining = np.r_[
            agents[agent_joins & linked[opponents]], opponents[opponent_joins & linked[agents]]
        ]
        if linked[joining].all():
            return linked
        linked[joining] = True


def expected_score(lead: Floats) -> Floats:
    """Give the score that a lead in Elo stands for."""
    return np.asarray((1 + np.tanh(lead / ELO_PER_UNIT / 2)) / 2)


def expected_scores(experiment: Experiment, ratings: Ratings) -> Floats:
    """Give what the ratings predict for each pairing."""
    agents, opponents = (ratings.value[side] for side in sides(experiment))
    return expected_score(agents - opponents)


def _blocks(grid: Floats) -> Floats:
    if grid.shape[1] <= _MOST_BLOCKS:
        return grid
    padded = np.pad(grid, ((0, 0), (0, -grid.shape[1] % _MOST_BLOCKS)))
    return np.asarray(padded.reshape(len(grid), -1, _MOST_BLOCKS).sum(axis=1))


def _anchor(experiment: Experiment, evidence: Floats) -> int:
    """Find the config's anchor, or else the opponent with the most independent pairs."""
    names = [entrant.name for entrant in experiment.entrants]
    if experiment.anchor in names and evidence[names.index(experiment.anchor)]:
        return names.index(experiment.anchor)
    agents = len(experiment.agents)
    candidates = range(agents, len(names)) or range(agents)[::-1]
    return max(candidates, key=lambda place: evidence[place])


class _Field:
    """Who met whom, as a grid of agents by opponents.

    In a round robin everyone is both a row and a column, and by symmetry gets the same rating as
    either. So rows never meet rows, and a sweep of thousands needs no large system of equations.
    """

    def __init__(self, size: int, agents: Indices, opponents: Indices, round_robin: bool) -> None:
        self._size, self._agents, self._opponents = size, agents, opponents
        self._round_robin = round_robin
        if round_robin:
            agents, opponents = np.r_[agents, opponents], np.r_[opponents, agents]
        self._rows, self._row = np.unique(agents, return_inverse=True)
        self._columns, self._column = np.unique(opponents, return_inverse=True)
        self.cells = len(self._rows) * len(self._columns)

    def by_entrant(self, values: Floats) -> Floats:
        both = np.r_[self._agents, self._opponents]
        return np.bincount(both, np.r_[values, values], self._size).astype(float)

    def fit(self, wins: Floats, losses: Floats, start: Floats | None = None) -> Floats:
        """Fit ratings, in natural units, to each row of wins and losses by pairing."""
        if self._round_robin:
            wins, losses = np.c_[wins, losses], np.c_[losses, wins]
        won, lost = np.zeros((2, len(wins), len(self._rows), len(self._columns)))
        won[:, self._row, self._column], lost[:, self._row, self._column] = wins, losses
        ratings = np.zeros((len(wins), self._size)) + (0 if start is None else start)
        rows, columns = ratings[:, self._rows], ratings[:, self._columns]
        if len(self._rows) >= len(self._columns):
            _newton(won, lost, rows, columns, self._round_robin)
        else:  # solve for the shorter side
            _newton(lost.mT, won.mT, columns, rows, self._round_robin)
        ratings[:, self._rows], ratings[:, self._columns] = rows, columns
        return ratings


def _newton(won: Floats, lost: Floats, rows: Floats, columns: Floats, round_robin: bool) -> None:
    """Move `rows` and `columns` to the most likely ratings, solving for the columns alone."""
    games, diagonal = won + lost, np.arange(columns.shape[1])
    for _ in range(_MOST_STEPS):
        strength = np.exp(rows)[:, :, None]
        expected = strength / (strength + np.exp(columns)[:, None, :])
        points = games * expected
        surplus, weight = won - points, points - points * expected
        pull = -(surplus.sum(axis=1) + _RIDGE * columns)[..., None]
        if round_robin:  # the rows are the same agents, and take the same step
            system = -weight
        else:  # eliminate the rows from the equations
            row_weight = weight.sum(axis=2, keepdims=True) + _RIDGE
            row_step = (surplus.sum(axis=2) - _RIDGE * rows)[..., None] / row_weight
            system = -weight.mT @ (weight / row_weight)
            pull += weight.mT @ row_step
        system[:, diagonal, diagonal] += weight.sum(axis=1) + _RIDGE
        column_step = np.linalg.solve(system, pull)
        row_step = column_step if round_robin else row_step + weight @ column_step / row_weight
        longest = np.abs(np.concatenate([row_step, column_step], axis=1)).max(axis=1)
        damping = 1 / np.maximum(longest, 1)  # a full step overshoots in lopsided pairings
        rows += damping * row_step[..., 0]
        columns += damping * column_step[..., 0]
        if longest.max() < _TOLERANCE:
            return
