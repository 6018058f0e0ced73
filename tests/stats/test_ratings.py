import itertools

import numpy as np
import pytest


def play(random, couples, seeds):
    chances = np.array([1 / (1 + 10 ** ((b - a) / 400)) for a, b in couples])
    return random.random((len(chances), seeds, 2)) < chances[:, None, None]


@pytest.mark.parametrize("agents", [1, 3, 4])
def test_true_ratings_are_recovered(agent, findings, agents):
    truth = [250, -120, 60, 0]
    field = [agent(name) for name in "abcd"]
    couples = itertools.product(truth[:agents], truth[agents:])
    points = play(np.random.default_rng(0), list(couples) or itertools.combinations(truth, 2), 3000)
    ratings = findings(field[:agents], field[agents:], points, anchor="d").ratings
    assert ratings.anchor == "d"
    assert ratings.value == pytest.approx(truth, abs=20)


@pytest.mark.parametrize("seeds", [2, 40])
def test_intervals_cover_the_truth(agent, findings, seeds):
    truth, random, covered = np.array([150, -100, 50, 0]), np.random.default_rng(seeds), []
    for _ in range(80):
        points = play(random, itertools.combinations(truth, 2), seeds)
        ratings = findings([agent(name) for name in "abcd"], [], points).ratings
        covered += list(((ratings.low <= truth) & (truth <= ratings.high))[:3])
    assert np.mean(covered) > 0.9
    if seeds > 2:  # with hardly any seeds, they are meant to err on the wide side
        assert np.mean(covered) < 0.99


def test_whole_seeds_are_resampled(agent, findings):
    """Ten agents that share every seed's luck tell no more about the opponent than one."""
    luck = np.random.default_rng(1).random((2, 100, 2)) < 0.5
    widths = []
    for copies in (1, 10):
        agents = [agent(f"a{number}") for number in range(copies)]
        ratings = findings(agents, [agent("x"), agent("y")], np.tile(luck, (copies, 1, 1))).ratings
        widths.append(ratings.high[-1] - ratings.low[-1])
    assert widths[1] == pytest.approx(widths[0], rel=0.2)


@pytest.mark.parametrize(("randomness", "sure"), [("seeded", True), ("none", False)])
def test_an_unbeaten_agent_is_finite_and_a_repeated_win_is_unsure(
    agent, findings, randomness, sure
):
    ratings = findings([agent("a", randomness)], [agent("b", "none")], np.ones((1, 200, 2))).ratings
    assert ratings.low[0] < ratings.value[0] < ratings.high[0] < 4000
    assert (ratings.low[0] > 0) == sure


def test_agents_not_linked_to_the_anchor_have_no_rating(agent, findings):
    points = np.full((4, 3, 2), np.nan)
    points[[0, 3]] = 1
    found = findings([agent("a"), agent("b")], [agent("x"), agent("y")], points)
    assert np.isnan(found.ratings.value).tolist() == [False, True, False, True]
