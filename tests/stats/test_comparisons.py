import numpy as np
import pytest

from arena.report.answer import answer


def test_variants_are_paired_on_the_seeds_that_both_played(agent, findings, sweep, reference):
    """Differences of -1 to 1 have the reference's interval for scores of 0 to 1, stretched."""
    baseline = np.repeat([1, 0.75, 0.5, 0.25, 0], reference["counts"])
    subject = np.repeat([0, 0.25, 0.5, 0.75, 1], reference["counts"])
    scores = np.array([[1, *baseline, np.nan], [np.nan, *subject, 1]])
    points = np.stack([np.ceil(2 * scores) / 2, np.floor(2 * scores) / 2], axis=-1)
    row = findings(sweep(depth=[1, 2]), [agent("x")], points).comparison_table.iloc[0]
    assert (row["agent"], row["baseline"]) == ("A[depth=2]", "A[depth=1]")
    assert row["independent_pairs"] == sum(reference["counts"])
    expected = [2 * reference[end] - 1 for end in ("score", "score_low", "score_high")]
    found = row[["difference", "difference_low", "difference_high"]].tolist()
    assert found == pytest.approx(expected, abs=1e-5)


def test_one_repeated_game_does_not_pass_for_certainty(agent, findings, sweep):
    points = np.full((4, 200, 2), 0.5)
    points[0], points[2] = 0, 1
    found = findings(sweep(depth=[1, 2]), [agent("Fixed", "none"), agent("Varied")], points)
    table = found.comparison_table.set_index("opponent")
    assert table["difference"].to_dict() == {"Fixed": 1, "Varied": 0, "(overall)": 0}
    assert table["independent_pairs"].tolist() == [1, 200, 200]
    assert table["pooled"].tolist() == [False, True, True]
    assert not table["significant"].any()
    assert answer(found).headline.endswith("within 3 points of each other against Varied.")
    assert "against Fixed repeat" in answer(found).text()


def test_an_effect_is_averaged_over_the_other_options(agent, findings, sweep):
    scores = [[0, 0], [0, 0.5], [0.5, 0.5], [1, 1]]  # 0, 1/4, 1/2 and 1
    points = np.repeat(np.array(scores)[:, None], 50, axis=1)
    effects = findings(sweep(depth=[1, 2], order=["l", "c"]), [agent("x")], points).effect_table
    assert effects[["option", "value", "baseline", "difference"]].to_numpy().tolist() == [
        ["depth", "2", "1", (0.5 + 0.75) / 2],
        ["order", "c", "l", (0.25 + 0.5) / 2],
    ]


def test_in_a_round_robin_the_overall_difference_is_that_of_the_standings(agent, findings):
    points = np.random.default_rng(1).choice([0, 0.5, 1], (6, 20, 2))
    found = findings([agent(name) for name in "abcd"], [], points)
    score = found.standings.set_index("agent")["score"]
    overall = found.comparison_table.query("opponent == '(overall)'")
    assert len(overall) == 6
    for row in overall.itertuples():
        assert row.difference == pytest.approx(score[row.agent] - score[row.baseline])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "sweeps"), [({"a": [1, 2]}, 200), ({"a": [1, 2, 3], "b": [1, 2]}, 120)]
)
def test_equal_agents_are_rarely_called_different(
    agent, findings, sweep, monkeypatch, options, sweeps
):
    for limit in ("_FEWEST_RESAMPLES", "_MOST_RESAMPLES"):  # no rating interval is looked at
        monkeypatch.setattr(f"arena.stats.ratings.{limit}", 1)
    random, agents, alarms, uncorrected = np.random.default_rng(2), sweep(**options), 0, 0
    for _ in range(sweeps):
        points = random.random((2 * len(agents), 150, 2)) < 0.4
        found = findings(agents, [agent("x"), agent("y")], points)
        tables = (found.comparison_table, found.effect_table)
        alarms += any(table["significant"].any() for table in tables)
        uncorrected += any((table["p_value"] < 0.05).any() for table in tables)
    assert alarms / sweeps <= 0.06
    assert uncorrected > 2 * alarms


def test_a_large_sweep_compares_its_leader_but_corrects_for_every_couple(agent, findings, sweep):
    points = np.random.default_rng(3).random((50, 100, 2)) < 0.3
    points[17] = True
    found = findings(sweep(weight=range(50)), [agent("x")], points)
    assert found.comparison_table["agent"].tolist() == ["A[weight=17]"] * 49
    assert found.comparisons.tests == 50 * 49 / 2
    assert answer(found).headline == "weight=17 scored best against x."
    assert found.could_be_best == {"A[weight=17]"}


def test_variants_that_play_the_same_games_do_not_narrow_an_effect(agent, findings, sweep):
    points = np.random.default_rng(4).random((2, 20, 2)) < 0.5
    moves = np.arange(80).reshape(2, 20, 2).astype(str)

    def width(copies, moves):
        agents = sweep(depth=[1, 2], table=range(copies))
        found = findings(agents, [agent("x")], np.repeat(points, copies, 0), moves=moves)
        return found.effect_table.eval("difference_high - difference_low")[0]

    assert width(6, np.repeat(moves, 6, 0)) == pytest.approx(width(1, moves))
    assert width(6, None) < 0.95 * width(1, moves)


def test_a_tables_smallest_p_value_is_multiplied_by_its_rows(agent, findings):
    """As Holm's method says."""
    points = np.random.default_rng(5).random((4, 100, 2)) < [[[0.5]], [[0.5]], [[0.5]], [[0.65]]]
    table = findings([agent(name) for name in "abcd"], [agent("x")], points).comparison_table
    best = table.loc[table["p_value"].idxmin()]
    assert best["p_adjusted"] == pytest.approx(6 * best["p_value"])


def test_an_options_cost_gives_matched_variants_equal_weight(agent, findings, sweep):
    """One order halves the nodes at depth 1 and doubles them at depth 4, however long games are."""
    nodes_a_move, turns = np.repeat([10, 5, 1000, 2000], 2), np.repeat([1, 50, 20, 3], 2)
    columns = {f"{seat}_nodes": nodes_a_move * turns for seat in ("first", "second")}
    columns |= {"first_turns": turns, "second_turns": turns}
    agents = sweep(depth=[1, 4], order=["l", "c"])
    effects = findings(agents, [agent("x")], np.ones((4, 1, 2)), columns=columns).effect_table
    assert effects.set_index("option").loc["order", "nodes_ratio"] == pytest.approx(1)
