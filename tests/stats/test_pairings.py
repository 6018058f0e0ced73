import json

import numpy as np
import pytest

from arena.stats.pooling import first_player_score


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
