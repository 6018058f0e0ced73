"""Seeded simulations of the stopping rules, judged by the sentence that the user reads."""

import re

import numpy as np
import pytest

from arena.report.answer import verdict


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
@pytest.mark.parametrize(
    ("score", "false", "true"),
    [(0.5, "is stronger|is weaker", "equally"), (0.6, "equally|is weaker", "is stronger")],
)
def test_a_match_until_clear(runs, score, false, true):
    answers = [verdict(found).answer for found in runs([[score]], 150, "clear")]
    assert np.mean([bool(re.search(false, answer)) for answer in answers]) <= 0.05
    assert np.mean([true in answer for answer in answers]) >= 0.9


@pytest.mark.slow
def test_equal_agents_are_rarely_told_apart(runs):
    founds = list(runs([[0.5]] * 3, 60, "clear", cap=900))
    assert np.mean([len(found.could_be_best) < 3 for found in founds]) <= 0.05
    assert np.mean(["equally strong" in verdict(found).answer for found in founds]) >= 0.9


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
    answers = [verdict(found).answer for found in runs(scores, 15, until, cap=1500)]
    assert not any(re.search("equally|a1 is the best", answer) for answer in answers)


def test_each_pairing_of_one_agent_stops_in_its_own_time(runs):
    (found,) = runs([[1, 0.5, 0.2]], 1, "clear")
    sweep, level, loss = found.pairings["games"]
    assert sweep == 32 <= loss < level
    assert verdict(found).answer.startswith(
        "a0 is stronger than x0, and as strong as x1 to within 10 points, and weaker than x2."
    )


def test_a_sweep_settles_each_option(runs, sweep):
    agents = sweep("seeded", depth=[1, 2], order=["l", "c"])
    (found,) = runs([[0.3], [0.3], [0.6], [0.6]], 1, "clear", agents=agents)
    depth, order = found.effect_table.itertuples()
    assert depth.significant
    assert -0.1 < order.difference_low < order.difference_high < 0.1
    assert verdict(found).answer.startswith(
        "On average, 2 is the best depth; order changes the score by less than 10 points."
    )
    assert verdict(found).findings[0].startswith("depth=2 is the best value")
    assert verdict(found).findings[1].startswith("order changes the score by less than 10 points")


def test_games_past_the_end_and_a_higher_cap_change_nothing(agent, findings):
    points = np.random.default_rng(5).random((2, 900, 2)) < np.array([0.5, 0.7])[:, None, None]
    field = [agent("a"), agent("b")], [agent("x")]
    low, high = (findings(*field, points[:, :cap], until="clear") for cap in (500, 900))
    assert len(low.table) < 1000
    assert low.pairings.equals(high.pairings)


def test_the_cap_and_an_interruption_give_partial_answers(agent, findings):
    points = np.random.default_rng(6).random((1, 100, 2)) < 0.5
    capped = verdict(findings([agent("a")], [agent("b")], points, until="clear"))
    assert re.fullmatch(
        "These games cannot tell a from b.* stopped at its cap of seeds.", capped.answer
    )
    assert capped.findings[0].startswith("To go on, raise `seeds`")

    points = np.where(np.arange(100)[:, None] == 30, np.nan, points)
    stopped = findings([agent("a")], [agent("b")], points, until="clear")
    assert verdict(stopped).answer.endswith("the run is unfinished.")
    assert stopped.pairings.loc[0, "independent_pairs"] == 31  # 16, 20, 25 and 32 seeds, less one
