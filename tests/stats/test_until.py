"""Seeded simulations of the stopping rules, judged by the answer that the user reads."""

import math
import re

import numpy as np
import pytest

from arena.report.answer import answer
from arena.stats.gaps import Relation


def are_rare(errors):
    """Whether these fit a true rate of 5%, to within two standard errors of so many runs."""
    return np.mean(errors) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / len(errors))


@pytest.fixture(autouse=True)
def no_rating_intervals(monkeypatch):
    for limit in ("_FEWEST_RESAMPLES", "_MOST_RESAMPLES"):
        monkeypatch.setattr(f"arena.stats.ratings.{limit}", 1)


@pytest.fixture
def runs(agent, findings):
    def simulate(scores, count, until, *, agents=None, cap=700, within=10):
        """`scores` are the true ones, by agent and opponent."""
        scores, random = np.array(scores), np.random.default_rng(0)
        agents = agents or [agent(f"a{n}") for n in range(len(scores))]
        opponents = [agent(f"x{n}") for n in range(scores.shape[1])]
        for _ in range(count):
            points = random.random((scores.size, cap, 2)) < scores.reshape(-1, 1, 1)
            yield findings(agents, opponents, points, until=until, within=within)

    return simulate


@pytest.mark.slow
@pytest.mark.parametrize(("score", "true"), [(0.5, "tie"), (0.6, "winner")])
def test_a_match_until_clear(runs, score, true):
    founds = list(runs([[score]], 400, "clear"))
    assert np.mean([answer(found).outcome != true for found in founds]) <= 0.05
    ends = np.array([found.pairs.by_pairing.interval() for found in founds])
    assert np.mean((ends[:, 0] <= score) & (score <= ends[:, 1])) >= 0.95


@pytest.mark.slow
def test_equal_agents_are_rarely_told_apart(runs):
    founds = list(runs([[0.5]] * 3, 100, "clear", cap=900))
    assert are_rare([len(found.could_be_best) < 3 for found in founds])
    assert are_rare([answer(found).outcome != "tie" for found in founds])


@pytest.mark.slow
@pytest.mark.parametrize(("score", "false"), [(0.4, Relation.AHEAD), (0.5, Relation.LEVEL)])
def test_resting_an_opponent_keeps_the_error_rates(runs, score, false):
    founds = list(runs([[0.93, 0.4], [0.93, score]], 200, "clear", cap=900))
    assert are_rare([found.contest.nearest_gap.relation is false for found in founds])
    weak, close = np.mean([found.seeds[:2] for found in founds], axis=0)
    assert weak < 0.8 * close


@pytest.mark.slow
def test_a_baseline_is_rarely_told_from_its_equals(agent, findings):
    random, field = np.random.default_rng(0), (list(map(agent, "abcd")), [agent("x")])
    outcomes = [
        answer(
            findings(
                *field, random.random((4, 900, 2)) < 0.5, until="clear", within=10, baseline="a"
            )
        ).outcome
        for _ in range(100)
    ]
    assert outcomes.count("tie") >= 95


@pytest.mark.slow
def test_equal_agents_have_no_circle_no_trend_and_no_dip(agent, findings):
    random, field = np.random.default_rng(0), [agent(f"step_{n}") for n in range(5)]
    answers = [answer(findings(field, [], random.random((10, 60, 2)) < 0.5)) for _ in range(200)]
    for claim in ("No single best", "rises|falls,", "Dip:"):
        assert np.mean([bool(re.search(claim, each.text())) for each in answers]) <= 0.05


@pytest.mark.parametrize("until", ["clear", "best"])
def test_a_circle_ends_the_run(agent, findings, until):
    points = (
        np.random.default_rng(0).random((3, 2000, 2)) < np.array([0.8, 0.2, 0.8])[:, None, None]
    )
    found = findings(list(map(agent, "abc")), [], points, until=until)
    assert (answer(found).outcome, found.rule.ended) == ("circle", "settled")
    assert found.seeds.max() < 100


def test_an_opponent_that_is_clearly_too_weak_or_too_strong_rests(runs):
    (found,) = runs([[1, 0.5, 0.01], [1, 0.56, 0.01]], 1, "clear", cap=3000, within=3)
    weak, close, strong = found.seeds[:3]
    assert max(weak, strong) < 60 < 200 < close
    assert answer(found).headline == "a1 scored best against x1."
    assert found.comparison_table["pooled"].tolist() == [False, True, False, True]


@pytest.mark.parametrize("until", ["clear", "best"])
def test_a_folder_of_an_earlier_rule_keeps_every_game(agent, findings, until):
    points = np.random.default_rng(0).random((3, 900, 2)) < np.array([0.2, 0.5, 0.7])[:, None, None]
    points = np.where(
        np.arange(900)[:, None] < np.array([63, 500, 500])[:, None, None], points, np.nan
    )
    found = findings(
        list(map(agent, "abc")), [agent("x")], points, until=until, keeps_every_game=True
    )
    assert found.pairings["games"].tolist() == [126, 1000, 1000]
    assert (answer(found).outcome, found.is_finished, found.rule.ended) == (
        "winner",
        True,
        "settled",
    )


def test_the_games_that_the_next_step_names_are_about_those_that_it_takes(agent, findings):
    random, field, ratios = np.random.default_rng(0), ([agent("a")], [agent("b")]), []
    for score in np.linspace(0.5, 0.65, 30):
        points = random.random((1, 3000, 2)) < score
        if named := re.search(
            r"about ([\d,]+) games", answer(findings(*field, points[:, :50])).text()
        ):
            taken = len(findings(*field, points, until="clear").table)
            ratios.append(taken / int(named[1].replace(",", "")))
    assert len(ratios) > 10
    assert 0.5 < np.median(ratios) < 2


@pytest.mark.slow
def test_a_race_ends_within_the_tolerance_of_the_best(runs):
    founds = list(runs([[0.499], [0.499], [0.6], [0.499]], 100, "best"))
    assert np.mean([found.contest.leader != "a2" for found in founds]) <= 0.05
    assert np.mean(["a2" not in found.could_be_best for found in founds]) <= 0.05
    assert all(found.rule.ended == "settled" for found in founds)


def test_a_race_drops_the_weak_early(runs):
    scores = np.r_[np.linspace(0.1, 0.45, 14), 0.57, 0.6][:, None]
    founds = list(runs(scores, 5, "best", cap=1500, within=3))
    games = np.array([found.pairings["games"] for found in founds])
    assert (games.mean(axis=1) / games.max(axis=1)).mean() < 0.5
    assert all(found.could_be_best <= {"a14", "a15"} for found in founds)


@pytest.mark.parametrize("until", ["clear", "best"])
@pytest.mark.parametrize("others", [(0.99, 0.99), (0.85, 0.85), (0.95, 0.985)])
def test_opponents_that_everyone_beats_do_not_hide_a_gap(runs, until, others):
    """Twelve points against one opponent are 2.4 overall; in the last case, less than nothing."""
    scores = [[0.6, *[others[0]] * 4], [0.48, *[others[1]] * 4]]
    answers = [answer(found).text() for found in runs(scores, 15, until, cap=1500)]
    claims = "^a1 scored best|of each other against x0\\."
    assert sum(bool(re.search(claims, each)) for each in answers) <= 1


def test_each_pairing_of_one_agent_stops_in_its_own_time(runs):
    (found,) = runs([[1, 0.5, 0.2]], 1, "clear")
    sweep, level, loss = found.pairings["games"]
    assert sweep == 32 <= loss < level
    assert answer(found).headline == "a0 beats x0, and is level with x1, and loses to x2."


def test_a_sweep_settles_each_option(runs, sweep):
    agents = sweep("seeded", depth=[1, 2], order=["l", "c"])
    (found,) = runs([[0.3], [0.3], [0.6], [0.6]], 1, "clear", agents=agents)
    depth, order = found.effect_table.itertuples()
    assert depth.significant
    assert -0.1 < order.difference_low < order.difference_high < 0.1
    assert answer(found).outcome in ("winner", "tie")
    assert "Effect: depth=2 is best" in answer(found).text()
    assert re.search(
        "Effect: order=. and order=. score the same, to within 10", answer(found).text()
    )


def test_games_past_the_end_and_a_higher_cap_change_nothing(agent, findings):
    points = np.random.default_rng(5).random((2, 900, 2)) < np.array([0.5, 0.7])[:, None, None]
    field = [agent("a"), agent("b")], [agent("x")]
    low, high = (findings(*field, points[:, :cap], until="clear") for cap in (500, 900))
    assert len(low.table) < 1000
    assert low.pairings.equals(high.pairings)


def test_the_cap_and_an_interruption_give_partial_answers(agent, findings):
    points = np.random.default_rng(6).random((1, 100, 2)) < 0.5
    capped = answer(findings([agent("a")], [agent("b")], points, until="clear"))
    assert capped.outcome == "open"
    assert list(capped.changes) == ["seeds"]
    assert capped.changes["seeds"] > 100

    points = np.where(np.arange(100)[:, None] == 30, np.nan, points)
    stopped = findings([agent("a")], [agent("b")], points, until="clear")
    assert "The run is unfinished" in answer(stopped).text()
    assert stopped.pairings.loc[0, "independent_pairs"] == 31  # 16, 20, 24, 28, 32 seeds, less one


def seeds_before(scores, means):
    """How long the formulas in the manual of b4301cb take to rule out each of these means."""
    stakes, seeds = np.array([0.05, 0.1, 0.2, 0.4, 0.8]), 16

    def evidence(x, m):
        gains = np.hstack([np.outer(x / m - 1, stakes), np.outer((1 - x) / (1 - m) - 1, stakes)])
        return np.prod(1 + gains, axis=0).mean()

    while min(evidence(scores[:seeds], m) for m in means) <= 20:
        seeds = math.ceil(1.25 * seeds)
    return seeds


@pytest.mark.slow
@pytest.mark.parametrize("score", [0.15, 0.3])
@pytest.mark.parametrize(("require", "means"), [(None, [0.5]), ("no-worse", [0.5, 0.47])])
def test_a_large_gap_takes_no_more_games_than_before(agent, findings, score, require, means):
    runs = np.random.default_rng(0).random((150, 1, 500, 2)) < score
    field = [agent("a")], [agent("b")]
    now = [findings(*field, run, until="clear", require=require).seeds[0] for run in runs]
    assert sum(now) <= sum(seeds_before(run[0].mean(axis=1), means) for run in runs)
