import json

import numpy as np
import pytest

from arena.model.experiment import Sprt
from arena.report.wording import percent, whole_percent
from arena.stats.pairs import independent_games
from arena.stats.scores import first_player_score


def test_counts_scores_and_seats(agent, findings):
    points = [[[1, 0], [1, 0.5], [1, 1], [0.5, 0], [1, np.nan]]]
    row = findings([agent("a")], [agent("b")], points).pairings.iloc[0]
    assert row[["games", "wins", "draws", "losses", "independent_pairs"]].tolist() == [
        9,
        5,
        2,
        2,
        4,
    ]
    assert row[["score", "score_as_first", "score_as_second"]].tolist() == [0.625, 0.875, 0.375]


def test_each_opening_counts_once_between_deterministic_agents(agent, findings):
    points = [[[1, 1], [1, 1], [1, 1], [0, 0]]]
    found = findings([agent("a", "none")], [agent("b", "none")], points, openings=list("3334"))
    assert found.pairings.loc[0, ["wins", "independent_pairs", "score"]].tolist() == [6, 2, 0.5]


@pytest.mark.parametrize(
    ("randomness", "identical", "independent"),
    [("unknown", 20, 1), ("unknown", 18, 1), ("unknown", 17, 20), ("seeded", 20, 20)],
)
def test_identical_games_by_kind_of_agent(agent, findings, randomness, identical, independent):
    moves = [[["x", "y" if seed < identical else f"y{seed}"] for seed in range(20)]]
    found = findings(
        [agent("a", randomness)], [agent("b", "none")], np.ones((1, 20, 2)), moves=moves
    )
    assert found.pairings.loc[0, "independent_pairs"] == independent
    assert found.pairings.loc[0, "distinct_games"] == 2 + 20 - identical


def test_the_overall_score_weighs_opponents_equally(agent, findings):
    points = np.array([np.ones((10, 2)), np.zeros((10, 2))])
    points[1, 2:] = np.nan
    standings = findings([agent("a")], [agent("b"), agent("c")], points).standings
    assert dict(zip(standings["agent"], standings["score"], strict=True)) == {
        "a": 0.5,
        "b": 0,
        "c": 1,
    }


def test_effort_follows_the_agent_through_both_seats(agent, findings):
    columns = {"first_nodes": [100, 7], "second_nodes": [9, 300], "first_turns": [4, 1]}
    found = findings([agent("a")], [agent("b")], [[[1, 1]]], columns=columns)
    assert found.standings["nodes_per_move"].tolist() == [400 / 5, 16 / 2]


def test_faults_are_counted_by_agent_and_cause(agent, findings):
    def log(*faults):
        return json.dumps([{"seat": s, "ply": 3, "kind": k, "detail": k} for s, k in faults])

    logs = [log((2, "timeout"), (2, "timeout")), log((1, "timeout")), log((1, "crash")), ""]
    columns = {"fault_log": logs, "ending": ["normal", "normal", "crash", "normal"]}
    faults = findings([agent("a")], [agent("b")], np.zeros((1, 2, 2)), columns=columns).faults
    assert faults.iloc[:, :4].to_numpy().tolist() == [["b", "timeout", 3, 0], ["a", "crash", 1, 1]]


def test_strength_does_not_pass_for_a_first_player_advantage(agent, findings):
    for pair, expected in (([1, 1], 0.5), ([1, 0], 1), ([0.5, 1], 0.25)):
        found = findings([agent("a")], [agent("b")], [[pair] * 5])
        assert first_player_score(found.pairs).estimate().value == expected


def half_repeating(agent, findings, **rule):
    """It wins both games of one opening ten times alike, and loses another in ten ways."""
    points = [[[1, 1], [0, 0]] * 10]
    moves = [[["x", "y"] if seed % 2 == 0 else [f"x{seed}", "y"] for seed in range(20)]]
    sides = [agent("a", "unknown")], [agent("b", "none")]
    return findings(*sides, points, moves=moves, openings=list("34") * 10, **rule)


def test_repeats_never_change_an_openings_weight(agent, findings):
    row = half_repeating(agent, findings).pairings.iloc[0]
    assert row[["wins", "losses", "score", "independent_pairs"]].tolist() == [20, 20, 0.5, 2]


def test_nor_in_a_sequential_test(agent, findings):
    (test,) = half_repeating(agent, findings, sprt=Sprt(elo0=-200, elo1=200)).rule.tests
    assert (test.decision, test.llr) == (None, pytest.approx(0, abs=1e-6))


def test_nor_in_the_games_that_are_graded(agent, findings):
    found = half_repeating(agent, findings)
    kept = independent_games(found.experiment, found.table)
    assert found.table[kept]["opening"].tolist() == list("3344")


def test_pairings_are_corrected_for_their_number(agent, findings):
    """Holm's method multiplies the smallest of ten p-values by ten."""
    points = np.full((10, 100, 2), 0.5)
    points[0, :62], points[0, 62:] = 1, 0
    found = findings([agent("a")], [agent(name) for name in "bcdefghijk"], points)
    assert 0.005 < found.pairs.by_pairing.p_value()[0] < 0.05
    assert not found.pairs.clear.any()


@pytest.mark.parametrize(
    ("share", "whole", "exact"),
    [(0, "0", "0.0%"), (1e-17, "0", "0.0%"), (0.003, "<1", "0.3%"), (1 - 1e-16, "100", "100.0%")],
)
def test_a_score_of_0_or_1_is_printed_as_that(share, whole, exact):
    assert (whole_percent(share), percent(share)) == (whole, exact)
