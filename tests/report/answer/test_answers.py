"""Answers on made-up games, whose scores are set by each test."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.agent.user_code import HeuristicUse
from arena.model.experiment import Limits, OpeningSource, Sprt
from arena.report.answer import answer
from arena.report.answer.caveats import caveats
from arena.report.tables import standings
from arena.report.tables.answer import option_grids


def exactly(*scores, seeds=200):
    """Points with just these scores, by pairing, and no link between the pairings' luck."""
    random = np.random.default_rng(0)
    games = [random.permutation(2 * seeds) < round(2 * seeds * score) for score in scores]
    return np.reshape(games, (len(scores), seeds, 2))


def said(found):
    return answer(found).outcome, answer(found).headline


def text(found):
    return answer(found).text()


def line(found, label):
    return " ".join(words for own, words in answer(found).lines if own == label)


def column(found, heading):
    table = answer(found).table
    return {row[0]: row[table.header.index(heading)] for row in table.rows}


def crashes(seats):
    """Columns for games in which these seats crash and lose. 0 is a normal game."""
    logs = [
        json.dumps([{"seat": s, "ply": 9, "kind": "crash", "detail": ""}]) if s else ""
        for s in seats
    ]
    return {"fault_log": logs, "ending": ["crash" if seat else "normal" for seat in seats]}


def own_totals(field, each, seeds=200):
    """Columns in which each pairing's agent has this total in every game, and its opponent none."""
    own, first = np.repeat(each, 2 * seeds), np.tile([True, False], len(each) * seeds)
    return {f"first_{field}": own * first, f"second_{field}": own * ~first}


# A match.


@pytest.mark.parametrize(("points", "headline"), [(1, "a beats b."), (0, "b beats a.")])
def test_a_clean_sweep(agent, findings, points, headline):
    found = findings([agent("a"), agent("b")], [], np.full((1, 100, 2), points))
    assert said(found) == ("winner", headline)
    # 95.4% is the low end for 100 won pairs in tests/data/pair_statistics.json's method.
    assert answer(found).table.rows[0] == (headline[0], "200-0-0", "100% (95.4 to 100)")
    assert "start position alone" in line(found, "Games")
    assert "Other openings can give another answer" in line(found, "Next")


@pytest.mark.parametrize(("seeds", "outcome"), [(50, "open"), (80, "tie")])
def test_a_tie_is_claimed_only_inside_the_tolerance(agent, findings, seeds, outcome):
    found = findings([agent("a"), agent("b")], [], np.full((1, seeds, 2), 0.5))
    assert (found.pairings.loc[0, "score_high"] < 0.53) == (outcome == "tie")
    assert answer(found).outcome == outcome


@pytest.mark.parametrize("until", [None, "clear"])
@pytest.mark.parametrize("has_opponent", [False, True])
def test_a_matchs_elo_is_its_rating(agent, findings, until, has_opponent):
    field = ([agent("a")], [agent("b")]) if has_opponent else ([agent("a"), agent("b")], [])
    found = findings(*field, exactly(31 / 32, seeds=16), until=until)
    elos = found.pairings.loc[0, ["elo", "elo_low"]].tolist()
    assert elos[0] == pytest.approx(400 * np.log10(31))
    assert found.standings.loc[0, ["rating", "rating_low"]].tolist() == pytest.approx(elos)


def test_the_lead_in_a_match_is_given_in_points_and_in_elo(agent, findings):
    lead = line(findings([agent("a")], [agent("b")], exactly(0.36)), "Lead")
    assert re.fullmatch(r"b scores 14\.0 points .* above an even 50%\. That is 100 Elo .*", lead)


def test_a_wide_lead_is_left_out(agent, findings):
    assert not line(findings([agent("a")], [agent("b")], exactly(0.7, seeds=5)), "Lead")


def test_ten_wins_are_told_with_what_they_do_not_show(agent, findings):
    found = findings([agent("a")], list(map(agent, "xyz")), exactly(1, 1, 0.3, seeds=5))
    assert answer(found).outcome == "open"
    assert column(found, "Won-drawn-lost") == {"x": "10-0-0", "y": "10-0-0", "z": "3-0-7"}
    assert "won every game against x and y, but so few" in line(found, "Note")


# Games that are no test.


@pytest.mark.parametrize(
    ("randomness", "seeds", "outcome"), [("seeded", 1, "open"), ("none", 200, "no_test")]
)
@pytest.mark.parametrize("names", ["ab", "abc"])
def test_one_independent_pair_claims_nothing(agent, findings, randomness, seeds, outcome, names):
    field = [agent(name, randomness) for name in names]
    found = findings(field, [], np.ones((2 * len(names) - 3, seeds, 2)))
    assert answer(found).outcome == outcome
    assert ("they repeat" in answer(found).headline) == (outcome == "no_test")
    assert not line(found, "Lead")


@pytest.mark.parametrize(
    ("scores", "claim"),
    [
        ((1, 1), "x is too weak to"),
        ((0.88, 0.86), "x is too weak to"),
        ((0.02, 0.02), "x is too strong to"),
        ((0.02, 0.98, 0.02, 0.98), "x and y are too strong or too weak to"),
    ],
)
def test_there_is_no_tie_for_want_of_a_fit_opponent(agent, findings, scores, claim):
    opponents = list(map(agent, "xy"[: len(scores) // 2]))
    found = findings([agent("a"), agent("b")], opponents, exactly(*scores), within=10)
    assert answer(found).outcome == "no_test"
    assert claim in answer(found).headline
    assert line(found, "Next").startswith("Add an opponent")


@pytest.mark.parametrize(("crashed", "outcome"), [(180, "no_test"), (10, "winner")])
def test_crashes_spoil_a_match_only_if_they_could_explain_it(agent, findings, crashed, outcome):
    columns = crashes([1, 2] * (crashed // 2) + [0] * (200 - crashed))
    found = findings([agent("a")], [agent("b")], np.zeros((1, 100, 2)), columns=columns)
    assert answer(found).outcome == outcome
    assert text(found).count(f"a crashed in {crashed} of 200 games") == 1


def test_a_crashing_agent_at_the_bottom_spoils_nothing(agent, findings):
    columns = crashes([1, 2] * 200 + [0] * 200)  # a loses to b and c, and b to c
    found = findings(list(map(agent, "abc")), [], np.zeros((3, 100, 2)), columns=columns)
    assert said(found) == ("winner", "c scored best in the round robin.")
    assert "a crashed in 400 of 400 games" in line(found, "Note")


def test_moves_that_the_referee_made_are_told(agent, findings):
    columns = {"fault_log": crashes([1] * 20 + [0] * 380)["fault_log"][:400]}
    limits = Limits(on_fault="random_move")
    found = findings([agent("a")], [agent("b")], exactly(0.8), limits=limits, columns=columns)
    assert "in 10 of 400 games. A random move was played for it." in line(found, "Note")


@pytest.mark.parametrize(("seeds", "outcome"), [(20, "no_test"), (400, "tie")])
def test_the_very_same_games_are_told(agent, findings, sweep, seeds, outcome):
    points, moves = exactly(0.6, seeds=seeds), np.arange(2 * seeds).reshape(1, -1, 2).astype(str)
    agents = sweep("seeded", pruning=[True, False])
    found = findings(agents, [agent("x")], [*points, *points], moves=[*moves, *moves])
    assert answer(found).outcome == outcome
    assert text(found).count("pruning=true and pruning=false played the very same games") == 1


def test_so_they_are_of_two_that_meet_in_a_round_robin(agent, findings):
    (strong,), even = exactly(0.8), np.tile([1, 0], (200, 1))
    moves = np.arange(1200).reshape(3, 200, 2)
    moves[2, :, 1] = moves[2, :, 0]
    found = findings(list(map(agent, "abc")), [], [strong, strong, even], moves=moves.astype(str))
    assert line(found, "Note") == "b and c played the very same games."


def test_few_distinct_games_are_told(agent, findings):
    moves = (np.arange(400) % 5).reshape(1, 200, 2).astype(str)
    found = findings([agent("a")], [agent("b")], exactly(0.7), moves=moves)
    assert "Of the 400 games of a against b, only 5 differ." in text(found)


# A census of the openings.


@pytest.mark.parametrize(("score", "outcome"), [(0.5, "tie"), (0.52, "tie"), (0.54, "winner")])
@pytest.mark.parametrize(("randomness", "rounds"), [("none", 1), ("unknown", 2)])
def test_a_census_is_exact(agent, findings, score, outcome, randomness, rounds):
    points, moves = exactly(score, seeds=25), np.arange(50).reshape(1, 25, 2).astype(str)
    found = findings(
        [agent("a", randomness)],
        [agent("b", "none")],
        np.tile(points, (1, rounds, 1)),
        moves=np.tile(moves, (1, rounds, 1)),
        openings=list(map(str, range(25))) * rounds,
        source=OpeningSource(is_census=True),
    )
    assert answer(found).outcome == outcome
    assert found.pairings.loc[0, ["score_low", "score_high"]].tolist() == pytest.approx([score] * 2)
    assert "the scores are exact" in line(found, "Games")


@pytest.mark.parametrize(
    ("randomness", "source", "played"),
    [
        ("seeded", OpeningSource(is_census=True), 25),
        ("unknown", OpeningSource(is_census=True), 25),
        ("none", OpeningSource(is_census=True), 24),
        ("none", OpeningSource(), 25),
        ("none", OpeningSource(book="book.txt", size=25), 25),
    ],
)
def test_nothing_less_is(agent, findings, randomness, source, played):
    points = np.where(np.arange(25)[:, None] < played, exactly(0.54, seeds=25), np.nan)
    field = [agent("a", randomness)], [agent("b", "none")]
    found = findings(*field, points, openings=list(map(str, range(25))), source=source)
    assert answer(found).outcome == "open"
    assert found.pairings.loc[0, "score_low"] < 0.5


# Several agents.


def test_a_tie_against_one_opponent_claims_no_more(agent, findings):
    found = findings([agent("a"), agent("b")], [agent("x")], exactly(0.6, 0.6), within=10)
    assert said(found) == ("tie", "a and b are within 10 points of each other against x.")


def test_weak_opponents_do_not_shrink_the_lead(agent, findings):
    points = exactly(0.99, 0.99, 0.54, 0.99, 0.99, 0.63, seeds=600)
    found = findings([agent("a"), agent("b")], list(map(agent, "xyz")), points)
    assert said(found) == ("winner", "b scored best against z.")
    assert column(found, "Won-drawn-lost") == {"b": "756-0-444", "a": "648-0-552"}
    assert line(found, "Lead").startswith("b over a, by 9.0 points")
    assert "x and y are too weak" in line(found, "Note")


@pytest.mark.parametrize("seeds", [49, 90, 300])
def test_more_seeds_than_openings_lose_no_evidence(agent, findings, seeds):
    """Only the opponent without randomness tells the two apart."""
    once = exactly(0.8, 0.2, seeds=49)
    points = np.ones((4, seeds, 2))
    points[[1, 3]] = once[:, np.arange(seeds) % 49]
    field = [agent("a", "none"), agent("b", "none")], [agent("Random"), agent("Fixed", "none")]
    found = findings(*field, points, openings=[str(seed % 49) for seed in range(seeds)])
    assert said(found) == ("winner", "a scored best against Fixed.")
    assert [cell[:3] for cell in column(found, "Score (likely range)").values()] == ["80%", "20%"]
    assert found.comparison_table["pooled"].all()


def test_a_pairing_that_repeats_does_not_widen_the_scores(agent, findings):
    field = [agent("a", "none"), agent("b", "none"), agent("c")]
    found = findings(field, [], [np.ones((200, 2)), *exactly(0.8, 0.5)])
    low, high = found.scoreboard.score([field[0]])[1:]
    assert 0.87 < low < 0.9 < high < 0.93


def test_opposite_results_against_two_opponents_are_not_pooled_away(agent, findings):
    points = np.array([1, 0, 0, 1])[:, None, None] * np.ones((4, 200, 2))
    notes = line(findings([agent("a"), agent("b")], [agent("x"), agent("y")], points), "Note")
    assert "Against x alone, a leads b by 100.0 points" in notes
    assert "Against y alone, b leads a by 100.0 points" in notes


@pytest.mark.parametrize("scores", [(1, 0, 1), (0.95, 0.4, 0.6)])
def test_a_circle(agent, findings, scores):
    found = findings(list(map(agent, "abc")), [], exactly(*scores))  # ab, ac, bc
    assert said(found) == ("circle", "No single best: a beats b, b beats c, and c beats a.")
    assert ("fit these games badly" in standings(found).caption) is True


def test_a_circle_below_the_best_leaves_it_the_winner(agent, findings):
    found = findings(list(map(agent, "abcd")), [], exactly(0.9, 0.9, 0.9, 1, 0, 1))
    assert said(found) == ("winner", "a scored best in the round robin.")


def test_a_leader_that_loses_head_to_head(agent, findings):
    # ab, ac, ad, bc, bd, cd
    found = findings(list(map(agent, "abcd")), [], exactly(0.25, 1, 1, 0.2, 0.2, 0.5))
    assert said(found) == ("winner", "a scored best in the round robin.")
    assert "Head to head, b beats a, by 300 games to 100." in line(found, "Note")


def test_a_tie_for_first_place_is_not_given_to_one_agent(agent, findings):
    points = exactly(0.6, 0.6, 0.59, *[0.2] * 9)
    found = findings([agent(name) for name in "abcdefghijkl"], [agent("x")], points)
    names = list(column(found, "Won-drawn-lost"))
    assert answer(found).outcome == "open"
    assert [name for name in names if "*" in name] == ["* a", "* b", "* c"]
    assert names[-1] == "  and 2 more"


def test_the_best_is_seldom_ruled_out_and_equals_seldom_told_apart(agent, findings):
    random, field, kept = np.random.default_rng(7), list(map(agent, "abcd")), []
    scores = np.array([0.5, 0.5, 0.5, 0.3])[:, None, None]
    for _ in range(200):
        points = random.random((4, 150, 2)) < scores
        kept.append(findings(field, [agent("x")], points).could_be_best)
    assert np.mean(["a" not in best for best in kept]) <= 0.05
    assert np.mean([len(best) == 1 for best in kept]) <= 0.05
    assert np.mean(["d" in best for best in kept]) <= 0.05


@pytest.mark.parametrize(
    ("scores", "outcome", "verdicts"),
    [
        ((0.5, 0.8, 0.2), "winner", {"b": "better", "a": "baseline", "c": "worse"}),
        ((0.8, 0.5, 0.2), "winner", {"a": "baseline", "b": "worse", "c": "worse"}),
        ((0.5, 0.5, 0.2), "tie", {"a": "baseline", "b": "about the same", "c": "worse"}),
        ((0.5, 0.56, 0.2), "open", {"b": "not sure", "a": "baseline", "c": "worse"}),
    ],
)
def test_each_agent_is_compared_with_the_baseline(agent, findings, scores, outcome, verdicts):
    found = findings(
        list(map(agent, "abc")), [agent("x")], exactly(*scores), baseline="a", within=10
    )
    assert answer(found).outcome == outcome
    assert list(column(found, "Verdict").items()) == list(verdicts.items())
    rows = found.comparison_table[["agent", "baseline", "difference"]].to_numpy().tolist()
    assert rows == [
        [n, "a", pytest.approx(s - scores[0])] for n, s in zip("bc", scores[1:], strict=True)
    ]


def test_leads_over_a_baseline_are_against_the_tables_opponents(agent, findings):
    """The weak opponent rests for b, but not for c, which loses to it."""
    points = exactly(1, 0.6, 1, 0.5, 0.4, 0.1, seeds=900)
    field = list(map(agent, "abc")), [agent("weak"), agent("x")]
    found = findings(*field, points, baseline="a", until="clear")
    assert said(found) == ("winner", "The best score against x is that of the baseline, a.")
    theirs, ours = 100 * points[[1, 5], : found.seeds[5]].mean(axis=(1, 2))
    shown = column(found, "On shared openings")["c"], column(found, "Points over baseline")["c"]
    figures = list(map(float, re.findall(r"-?[\d.]+", " ".join(shown))))
    assert figures[:3] == pytest.approx([ours, theirs, ours - theirs], abs=0.5)


def test_a_challenger_that_crashes_is_to_be_fixed(agent, findings):
    columns = crashes([0] * 400 + [1, 2] * 200 + [0] * 400)
    field = list(map(agent, "abc")), [agent("x")]
    found = findings(*field, exactly(0.6, 0, 0.2), baseline="a", columns=columns)
    assert said(found)[1].endswith("These games are no test of b.")
    assert line(found, "Next").startswith("Fix b.")


# Costs, options and trends.


@pytest.mark.parametrize(
    ("nodes", "is_told"), [([30, 100, 100, 100], True), ([40, 100, 60, 100], False)]
)
def test_a_saving_that_only_some_variants_have_is_told(agent, findings, sweep, nodes, is_told):
    agents, columns = sweep("seeded", p=[1, 2], q=["x", "y"]), own_totals("nodes", nodes)
    found = findings(agents, [agent("o")], exactly(0.1, 0.2, 0.3, 0.4), columns=columns)
    assert ("70% fewer, and p=2 with q=x as many" in line(found, "Effect")) == is_told
    assert ("That is an average" in line(found, "Effect").partition("q=y is best")[2]) == is_told


@pytest.mark.parametrize(
    ("nodes", "seconds", "cost"),
    [
        (200, 1, "a searches 50.0% fewer nodes a move than b."),
        (25, 1, "a searches 4 times as many nodes a move as b."),
        (100, 1, "a searches about as many nodes a move as b."),
        (100, 10, "b takes 10 times as long a move as a."),
    ],
)
def test_the_winner_is_named_with_its_cost(agent, findings, nodes, seconds, cost):
    columns = own_totals("nodes", [100, nodes]) | own_totals("seconds", [1, seconds])
    field = [agent("a"), agent("b", notes=("its heuristic runs interpreted",))]
    found = findings(field, [agent("x")], exactly(0.6, 0.3), columns=columns)
    assert line(found, "Cost") == cost
    assert line(found, "Note") == "On b: its heuristic runs interpreted."


@pytest.mark.parametrize("way", ["tables", "compiled"])
def test_a_heuristics_time_is_compared_however_it_runs(agent, findings, way):
    mine = agent("a", "unknown", heuristic_use=HeuristicUse("mine.py:score", "score(board)", way))
    first = np.tile([True, False], 200)
    times = {"first_seconds": np.where(first, 1, 0.01), "second_seconds": np.where(first, 0.01, 1)}
    found = findings([mine], [agent("b")], exactly(0.8), columns=times)
    assert line(found, "Cost") == "a takes 100 times as long a move as b."
    assert ("may not repeat" in " ".join(caveats(found))) == (way != "tables")


@pytest.mark.parametrize(
    ("scores", "claim"),
    [
        ((0.6, 0.45, 0.1, 0.4), "The lead of q=y over q=x varies: +30 with p=2 and -15 with p=1."),
        ((0.45, 0.6, 0.25, 0.4), "q=y is best, ahead of q=x by 15.0 points"),
    ],
)
def test_an_options_effect(agent, findings, sweep, scores, claim):
    agents = sweep("seeded", p=[1, 2], q=["x", "y"])
    assert claim in line(findings(agents, [agent("o")], exactly(*scores)), "Effect")


def test_two_options_have_a_table_of_one_by_the_other(agent, findings, sweep):
    agents, columns = (
        sweep("seeded", p=[1, 2], q=["x", "y"]),
        own_totals("nodes", [90, 100, 110, 100]),
    )
    found = findings(agents, [agent("o")], exactly(0.1, 0.2, 0.3, 0.4), columns=columns)
    (name, scores), (_, nodes) = option_grids(found)
    assert (name, scores.header) == ("grid_1_p_q", ["p", "q=x", "q=y"])
    assert [[cell[:2] for cell in row] for row in scores.rows] == [
        ["1", "10", "20"],
        ["2", "30", "40"],
    ]
    assert nodes.rows == [["1", "90", "100"], ["2", "110", "100"]]
    assert re.search(
        r"p=1 with q=. searches 10% fewer, and p=2 with q=. 10% more", line(found, "Effect")
    )


@pytest.mark.parametrize(
    ("scores", "trend", "dips"),
    [
        (
            (0.2, 0.4, 0.6, 0.35, 0.3, 0.62),
            "rises overall, by 42",
            "step_5 falls below step_3, by 30",
        ),
        (
            (0.3, 0.4, 0.6, 0.55, 0.55, 0.1),
            "falls overall, by 20",
            "step_6 falls below step_3, by 50",
        ),
        ((0.2, 0.3, 0.5, 0.48, 0.52, 0.5), "rises, by 30", ""),
        ((0.7, 0.6, 0.5, 0.4, 0.3, 0.2), "falls, by 50", ""),
        (
            (0.5, 0.5, 0.8, 0.5, 0.5, 0.5),
            "shows no clear trend",
            "step_4 falls below step_3, by 30",
        ),
    ],
)
def test_checkpoints_have_a_trend_and_dips(agent, findings, scores, trend, dips):
    found = findings([agent(f"step_{n}") for n in range(1, 7)], [agent("x")], exactly(*scores))
    assert line(found, "Trend").startswith(f"From step_1 to step_6, the score {trend}")
    assert line(found, "Dip").partition(" points")[0] == dips


def test_nothing_is_claimed_from_a_part_of_a_round_robin(agent, findings):
    """v3 scores most, though it does worst against the one agent whose games vary."""
    field = [*(agent(f"v{n}", "none") for n in (1, 2, 3)), agent("x")]
    found = findings(field, [], exactly(0, 0, 0.5, 0, 0.8, 0.3))  # 12, 13, 1x, 23, 2x, 3x
    assert not line(found, "Dip")
    assert answer(found).outcome == "no_test"


def test_a_numeric_option_has_its_trend_in_the_order_of_its_values(agent, findings, sweep):
    found = findings(sweep("seeded", depth=[10, 2, 4]), [agent("x")], exactly(0.7, 0.3, 0.5))
    assert line(found, "Trend").startswith("From depth=2 to depth=10, the score rises, by 40")


def test_a_trend_says_whose_it_is_among_other_agents(agent, findings, sweep):
    agents = [*sweep("seeded", depth=[1, 2, 3]), agent("other")]
    found = findings(agents, [agent("x")], exactly(0.3, 0.5, 0.7, 0.5))
    assert line(found, "Trend").startswith(f"From {agents[0].family} with depth=1 to ")


# The next step.


@pytest.mark.parametrize(("randomness", "openings"), [("seeded", {}), ("none", {"openings": None})])
def test_the_next_step_is_never_to_add_seeds(agent, findings, randomness, openings):
    field, boards = [agent("a", randomness), agent("b", "none")], list(map(str, range(100)))
    book = OpeningSource(book="book.txt", size=150)
    found = findings(field, [], exactly(0.52, seeds=100), openings=boards, source=book)
    assert answer(found).changes == {"until": "clear", "seeds": None, **openings}
    assert "with `until: clear` and without `seeds`" in line(found, "Next")


@pytest.mark.slow
@settings(max_examples=250)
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
    agents = sweep(randomness, first=range(shape[0]), second=[name + c for c in "pq"[: shape[1]]])
    others = [agent(name + c, randomness) for c in "wxyz"[: max(opponents, len(agents) < 2)]]
    pairings = len(agents) * len(others) or len(agents) * (len(agents) - 1) // 2
    random = np.random.default_rng(luck)
    scores = random.choice([0, 0.3, 0.5, 0.5, 0.97, 1], (pairings, 1, 1))
    points = (random.random((pairings, seeds, 2)) < scores).astype(float)
    points[random.random(pairings) < missing, random.integers(seeds) :] = np.nan
    fields = {
        "openings": [str(seed % 50) for seed in range(seeds)],
        "source": OpeningSource(is_census=seeds > 50),
        "baseline": agents[-1].name if random.random() < 0.3 else None,
        "columns": {"first_nodes": random.integers(1, 9, (~np.isnan(points)).sum())},
    }
    found = findings(agents, others, points, within=10, **fields, **rule)

    outcome, headline, table, lines, _ = answer(found)
    assert len(headline) < 600
    assert len(table.rows) <= 11
    assert len(lines) <= 15
    sentences = " ".join([headline, *(words for _, words in lines)])
    assert not re.search(r"\bnan\b|\binf\b|  | [.,%]|\(\)", sentences)
    assert "nan" not in "".join(table.terminal())
    assert found.could_be_best
    if outcome == "winner" and found.questions.of_agents:
        assert len(found.could_be_best) == 1
    assert all(grid.rows for _, grid in option_grids(found))
