import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.agent.user_code import HeuristicUse
from arena.model.experiment import Limits, Sprt
from arena.report.answer import verdict
from arena.report.answer.caveats import caveats


def exactly(*scores, seeds=200):
    """Points with just these scores, by pairing, and no link between the pairings' luck."""
    random = np.random.default_rng(0)
    games = [random.permutation(2 * seeds) < round(2 * seeds * score) for score in scores]
    return np.reshape(games, (len(scores), seeds, 2))


def text(found):
    answer, findings, further = verdict(found)
    return " ".join([answer, *findings, *further])


@pytest.mark.parametrize(("randomness", "seeds"), [("seeded", 1), ("none", 200)])
@pytest.mark.parametrize("names", ["ab", "abc"])
def test_one_independent_pair_claims_nothing(agent, findings, randomness, seeds, names):
    field = [agent(name, randomness) for name in names]
    answer = verdict(findings(field, [], np.ones((2 * len(names) - 3, seeds, 2)))).answer
    assert "one independent pair" in answer
    assert not any(character.isdigit() for character in answer)


@pytest.mark.parametrize(
    ("points", "claim", "elo"),
    [
        (1, "a is stronger than b. It scores 100.0%, and its true score is 95.4% to", "above +526"),
        (0, "a is weaker than b. It scores 0.0%, and its true score is 0.0% to 4.6%", "below -526"),
    ],
)
def test_a_clean_sweep_has_a_one_sided_bound(agent, findings, points, claim, elo):
    found = verdict(findings([agent("a"), agent("b")], [], np.full((1, 100, 2), points)))
    assert found.answer.startswith(claim)
    assert found.answer.endswith(
        "start position alone, and other openings may give another answer."
    )
    assert elo in found.findings[0]


@pytest.mark.parametrize(
    ("seeds", "claim"),
    [(50, "These games cannot tell a from b"), (80, "a and b are equally strong to within 3")],
)
def test_equal_strength_is_claimed_only_inside_the_tolerance(agent, findings, seeds, claim):
    found = findings([agent("a"), agent("b")], [], np.full((1, seeds, 2), 0.5))
    assert (found.pairings.loc[0, "score_high"] < 0.53) == (seeds == 80)
    assert verdict(found).answer.startswith(claim)


@pytest.mark.parametrize(
    ("randomness", "replaced"), [("seeded", "`seeds`:"), ("none", "`seeds` and `openings`:")]
)
def test_advice_can_be_followed_and_is_never_to_add_seeds(agent, findings, randomness, replaced):
    field, openings = [agent("a", randomness), agent("b", "none")], list(map(str, range(100)))
    (advice,) = verdict(findings(field, [], exactly(0.52, seeds=100), openings=openings)).findings
    assert advice.startswith(f"To settle it, use `until: clear` in place of {replaced}")


@pytest.mark.parametrize(
    ("nodes", "seconds", "cost"),
    [
        (200, 1, ", and it searches half as many nodes."),
        (25, 1, ", but it searches 4 times as many nodes."),
        (101, 1, ", at about the same cost."),
        (100, 10, ", and it takes 90% less time a move."),
    ],
)
def test_the_stronger_agent_is_named_with_its_cost(agent, findings, nodes, seconds, cost):
    columns = {f"{seat}_nodes": np.repeat([100, nodes], 400) for seat in ("first", "second")}
    columns |= {f"{seat}_seconds": np.repeat([1, seconds], 400) for seat in ("first", "second")}
    field = [agent("a"), agent("b", notes=("its heuristic runs interpreted",))]
    found = verdict(findings(field, [agent("x")], exactly(0.6, 0.3), columns=columns))
    assert f"a is stronger than b{cost} It scores 60% against x and the other 30%" in found.answer
    assert "Note on b: its heuristic runs interpreted." in found.findings


def test_weak_opponents_do_not_shrink_the_lead(agent, findings):
    points = exactly(0.99, 0.99, 0.54, 0.99, 0.99, 0.63, seeds=600)
    found = findings([agent("a"), agent("b")], list(map(agent, "xyz")), points)
    assert "It scores 63% against z and the other 54%" in verdict(found).answer
    assert "x and y are too weak" in text(found)
    best = found.standings.set_index("agent")["could_be_best"].to_dict()
    assert best == {"a": False, "b": True, "x": None, "y": None, "z": None}


def test_an_opponent_that_is_too_weak_for_all_gives_bounds(agent, findings):
    found = findings([agent("a"), agent("b")], [agent("x")], np.ones((2, 300, 2)))
    assert verdict(found).answer.startswith("x is too weak to tell a and b apart.")
    assert re.search("lower bounds. Add a stronger opponent", text(found))
    assert found.standings["rating_bound"].tolist() == ["lower", "lower", ""]


@pytest.mark.parametrize(
    ("scores", "claim", "cure"),
    [
        ((0.88, 0.86), "x is too weak to tell", "Add a stronger opponent"),
        ((0.02, 0.02), "x is too strong to tell", "Add a weaker opponent"),
        ((0.02, 0.98, 0.02, 0.98), "x and y are too weak or too strong", "Add an opponent between"),
    ],
)
def test_agents_are_not_called_equal_for_want_of_a_fit_opponent(
    agent, findings, scores, claim, cure
):
    opponents = list(map(agent, "xy"[: len(scores) // 2]))
    found = verdict(findings([agent("a"), agent("b")], opponents, exactly(*scores), within=10))
    assert found.answer.startswith(claim)
    assert cure in found.findings[0]


@pytest.mark.parametrize("seeds", [49, 90, 300])
def test_more_seeds_than_openings_lose_no_evidence(agent, findings, seeds):
    """Only the opponent without randomness tells the two apart."""
    once = exactly(0.8, 0.2, seeds=49)
    points = np.ones((4, seeds, 2))
    points[[1, 3]] = once[:, np.arange(seeds) % 49]
    field = [agent("a", "none"), agent("b", "none")], [agent("Random"), agent("Fixed", "none")]
    found = findings(*field, points, openings=[str(seed % 49) for seed in range(seeds)])
    assert "It scores 80% against Fixed and the other 20%" in verdict(found).answer
    assert found.comparison_table["pooled"].all()


def test_moves_that_the_referee_made_are_told(agent, findings):
    limits, columns = Limits(on_fault="random_move"), {"first_faults": [3, 0] * 200}
    found = findings([agent("a")], [agent("b")], exactly(0.5), limits=limits, columns=columns)
    assert "A random move was played for a after each of its 600 faults" in text(found)


def test_opposite_results_against_two_opponents_are_not_pooled_away(agent, findings):
    points = np.array([1, 0, 0, 1])[:, None, None] * np.ones((4, 200, 2))
    said = text(findings([agent("a"), agent("b")], [agent("x"), agent("y")], points))
    assert "which is better depends on the opponent" in said
    assert "Against x alone, a scores 100.0 points more than b" in said
    assert "Against y alone, b scores 100.0 points more than a" in said


def test_a_gap_that_does_not_matter_does_not_spoil_a_tie(agent, findings):
    points = exactly(0.5, 1, 0.5, 0.985, seeds=4000)
    found = findings([agent("a"), agent("b")], [agent("x"), agent("y")], points, within=5)
    assert found.comparison_table["significant"].tolist() == [False, True, False]
    assert verdict(found).answer.startswith("a and b are equally strong to within 5 points")


def test_a_leader_that_loses_head_to_head(agent, findings):
    # ab, ac, ad, bc, bd, cd
    found = findings(list(map(agent, "abcd")), [], exactly(0.25, 1, 0.9, 0.4, 0.4, 0.5))
    answer = verdict(found).answer
    assert answer.startswith("a leads the four agents overall, but b beats it")
    assert "won only 100 of their games and lost 300" in answer
    assert "The ratings fit these games badly" in text(found)


def test_a_clear_head_to_head_result_is_not_called_unclear(agent, findings):
    found = findings(list(map(agent, "abc")), [], exactly(0.6, 0.6, 0.78))
    assert found.could_be_best == {"a", "b"}
    assert verdict(found).answer.startswith("a beats b head to head")


def test_few_distinct_games_are_told(agent, findings):
    moves = (np.arange(400) % 5).reshape(1, 200, 2).astype(str)
    said = text(findings([agent("a")], [agent("b")], exactly(0.7), moves=moves))
    assert "the 400 of a against b are only 5 different ones" in said


@pytest.mark.parametrize(
    ("scores", "line"),
    [
        ((0.6, 0.45, 0.1, 0.4), "Whether q=y beats x depends on p. With p=2 it is 30.0 points"),
        ((0.45, 0.6, 0.25, 0.4), "q=y is the best value, 15.0 points ahead of x on average."),
    ],
)
def test_an_effect_that_depends_on_another_option(agent, findings, sweep, scores, line):
    agents = sweep("seeded", p=[1, 2], q=["x", "y"])
    assert verdict(findings(agents, [agent("o")], exactly(*scores))).findings[1].startswith(line)


def test_an_option_that_changes_no_game_is_not_called_unclear(agent, findings, sweep):
    points, moves = exactly(0.6, seeds=20), np.arange(40).reshape(1, 20, 2).astype(str)
    agents = sweep("seeded", pruning=[True, False])
    found = findings(agents, [agent("x")], [*points, *points], moves=[*moves, *moves])
    assert verdict(found).answer.startswith("pruning=true and pruning=false played the very same")
    assert verdict(found).findings[0] == "pruning changed no move of any game."


def test_a_tie_for_first_place_is_not_given_to_one_agent(agent, findings):
    points = exactly(0.6, 0.6, 0.59, *[0.2] * 9)
    found = findings([agent(name) for name in "abcdefghijkl"], [agent("x")], points)
    assert verdict(found).answer.startswith("The best of the 12 agents is a, b or c.")
    assert "Luck flatters the leader" in text(found)


def test_the_best_is_seldom_ruled_out_and_equals_seldom_told_apart(agent, findings):
    random, field, kept = np.random.default_rng(7), list(map(agent, "abcd")), []
    scores = np.array([0.5, 0.5, 0.5, 0.3])[:, None, None]
    for _ in range(200):
        kept.append(
            findings(field, [agent("x")], random.random((4, 150, 2)) < scores).could_be_best
        )
    assert np.mean(["a" not in best for best in kept]) <= 0.05
    assert np.mean([len(best) == 1 for best in kept]) <= 0.05
    assert np.mean(["d" in best for best in kept]) <= 0.05


def test_an_agent_that_lost_by_crashing_is_not_just_called_weak(agent, findings):
    points = np.zeros((3, 10, 2))  # a loses to b and c, always by a crash; b loses to c
    crash = '[{{"seat": {}, "ply": 1, "kind": "crash", "detail": ""}}]'
    columns = {
        "fault_log": [crash.format(1), crash.format(2)] * 20 + [""] * 20,
        "ending": ["crash"] * 40 + ["normal"] * 20,
    }
    found = verdict(findings(list(map(agent, "abc")), [], points, columns=columns))
    assert found.findings[0].startswith("a lost 40 of its 40 games by crashing")

    columns = {name: column[:20] for name, column in columns.items()}
    found = verdict(findings(list(map(agent, "ab")), [], points[:1], columns=columns))
    assert found.answer.startswith("a is weaker than b, but a lost games by crashing.")


@pytest.mark.slow
@settings(max_examples=120)
@given(
    shape=st.sampled_from([(1, 1), (2, 1), (3, 1), (2, 2), (3, 2)]),
    opponents=st.integers(0, 4),
    seeds=st.sampled_from([1, 3, 40, 300]),
    rule=st.sampled_from([{}, {"until": "clear"}, {"until": "best"}, {"sprt": Sprt(elo1=100)}]),
    randomness=st.sampled_from(["seeded", "seeded", "none", "unknown"]),
    name=st.sampled_from(["", "long" * 45]),
    missing=st.sampled_from([0, 0, 0.3]),
    luck=st.integers(0, 1000),
)
def test_any_run_has_a_short_answer(
    agent, findings, sweep, shape, opponents, seeds, rule, randomness, name, missing, luck
):
    values = [[f"{name}{letter}" for letter in "pqr"[:size]] for size in shape]
    agents = sweep(randomness, first=values[0], second=values[1])
    others = [
        agent(name + letter, randomness) for letter in "wxyz"[: max(opponents, len(agents) < 2)]
    ]
    pairings = len(agents) * len(others) or len(agents) * (len(agents) - 1) // 2
    random = np.random.default_rng(luck)
    scores = random.choice([0, 0.3, 0.5, 0.5, 0.97, 1], (pairings, 1, 1))
    points = (random.random((pairings, seeds, 2)) < scores).astype(float)
    points[random.random(pairings) < missing, random.integers(seeds) :] = np.nan
    openings = [str(seed % 50) for seed in range(seeds)]
    found = findings(agents, others, points, openings=openings, within=10, **rule)

    answer, lines, _ = verdict(found)
    assert len(answer) < 500
    assert answer.count(". ") < 3
    assert len(lines) <= 5
    assert not re.search(r"\bnan\b|  | [.,%]", text(found))
    for sentence in re.split(r"\. ", text(found)):
        assert len(re.findall(r"(?<![\w#])\d[\d.,]*", sentence)) < 5, sentence
    assert found.could_be_best


@pytest.mark.parametrize(("nodes", "is_said"), [((9, 9, 9), False), ((9, 9, 90), True)])
def test_only_fewer_nodes_are_called_fewest(agent, findings, nodes, is_said):
    def by_seat(field, each):
        own = np.repeat(each, 2 * 200)
        first = np.tile([True, False], 3 * 200)
        return {f"first_{field}": own * first, f"second_{field}": own * ~first}

    costs = by_seat("nodes", nodes) | by_seat("seconds", (0.01, 0.01, 0.1))
    found = findings(
        [*map(agent, "abc")], [agent("x")], exactly(0.5, 0.5, 0.5), columns=costs, within=20
    )
    assert "equally strong" in text(found)
    assert ("a searches the fewest nodes" in text(found)) == is_said


@pytest.mark.parametrize("way", ["tables", "compiled"])
def test_a_heuristics_time_is_compared_however_it_runs(agent, findings, way):
    mine = agent("a", "unknown", heuristic_use=HeuristicUse("mine.py:score", "score(board)", way))
    first = np.tile([True, False], 200)
    times = {"first_seconds": np.where(first, 1, 0.01), "second_seconds": np.where(first, 0.01, 1)}
    found = findings([mine], [agent("b")], exactly(0.8), columns=times)
    assert "100 times as much time" in text(found)
    assert ("may not repeat" in " ".join(caveats(found))) == (way != "tables")
