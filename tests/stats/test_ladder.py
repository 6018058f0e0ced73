"""A ladder's ratings, its choice of opponents, and what it concludes."""

import math
import re
from datetime import UTC, datetime

import numpy as np
import pytest
from ladder import COURSES, round_robin_games, simulate

from arena.model.experiment import Ladder, Version
from arena.report.answer.requirement import judge
from arena.report.ladder.answer import answer, judge_version
from arena.stats.ladder.findings import LadderFindings
from arena.stats.ladder.placing import Meeting, Placing, first_round
from arena.stats.ladder.ratings import Fit, Link

PLACED = {"added": datetime.now(UTC), "type_version": 1, "is_placed": True}


def link(agent, opponent, won, lost, split=0):
    scores = np.array([1.0] * won + [0.0] * lost + [0.5] * split)
    return Link(agent, opponent, np.arange(len(scores)), scores)


def test_one_pairing_gives_haldanes_estimate():
    # Firth (1993): for one binomial, his estimate adds half a success and half a failure.
    fit = Fit([link(1, 0, won=30, lost=10)])
    assert fit.ratings == pytest.approx([0, 400 * math.log10(60.5 / 20.5)], abs=0.01)


def test_distant_sweeps_do_not_pull_a_chain_together():
    chain = [link(n, n - 1, won=228, lost=72) for n in range(1, 20)]  # 76% is 200 Elo
    sweeps = [link(n, older, won=4, lost=0) for n in range(8, 20) for older in range(n - 7)]
    assert Fit(chain + sweeps).ratings[-1] == pytest.approx(19 * 200, abs=10)


def test_a_sweep_gives_a_bound_near_the_exact_one():
    # Clopper and Pearson: after 64 pairs won of 64, the score is above 0.025 ** (1 / 64).
    exact = 0.025 ** (1 / 64)
    _, low, high = Fit([link(1, 0, won=64, lost=0)]).gap(1, 0)
    assert (low, high) == (pytest.approx(400 * math.log10(exact / (1 - exact)), abs=30), math.inf)
    assert low < 400 * math.log10(exact / (1 - exact))


def test_the_same_games_against_twins_count_once():
    twins = [link(1, 0, won=0, lost=0, split=2000), link(2, 0, won=120, lost=80)]
    once, twice = (Fit(links).errors(2)[0] for links in (twins, [*twins, link(2, 1, 120, 80)]))
    assert twice == pytest.approx(once, rel=0.02)


@pytest.mark.parametrize("decided", [0, 0.7])
@pytest.mark.parametrize("course", ["all equal", "every fifth falls 200"])
def test_intervals_cover_the_true_ratings_and_gains(course, decided):
    true = COURSES[course](np.arange(10.0))
    outcomes = [simulate(true, seed, decided) for seed in range(50)]
    assert np.mean([outcome.ratings_covered for outcome in outcomes]) > 0.92
    assert 0.93 < np.mean([outcome.gains_covered for outcome in outcomes]) < 0.99


def test_the_hundredth_version_costs_what_the_tenth_did():
    games = simulate(COURSES["20 Elo a version"](np.arange(105.0)), seed=0).games
    assert np.mean(games[-10:]) < 1.2 * np.mean(games[5:15])


def test_thirty_versions_far_apart_take_under_a_third_of_a_round_robin():
    true = COURSES["100 Elo a version"](np.arange(30.0))
    outcomes = [simulate(true, seed) for seed in range(8)]
    error = np.mean([outcome.neighbours_error for outcome in outcomes])
    assert np.mean([sum(o.games) for o in outcomes]) < round_robin_games(true, error) / 3


def test_a_newcomer_first_meets_the_best_the_last_and_a_few_others():
    assert set(first_round(range(5), best=2)) == set(range(5))
    met = [first_round(range(count), best=40) for count in range(100, 120)]
    assert all({40, 99 + n} <= set(each) and len(each) <= 8 for n, each in enumerate(met))
    assert set().union(*met) >= set(range(0, 100, 17))


def test_a_seeming_loss_to_an_older_version_is_followed_up():
    links = [link(2, 1, won=180, lost=120), link(2, 0, won=1, lost=3)]
    met = {each.opponent: Meeting(each, len(each.scores), 1000, False) for each in links}
    assert Placing([link(1, 0, 180, 120)], met, best=1, wanted=100).next_round([0, 1]) == {0: 4}


@pytest.fixture
def ladder(findings, agent):
    def make(*pairings):
        """Each is two versions' numbers and the first's score. Its first is against its best."""
        names = [f"v{n}" for n in range(1, max(pairing[0] for pairing in pairings) + 1)]
        best = {f"v{a}": f"v{b}" for a, b, _ in reversed(pairings)}
        versions = {name: Version(**PLACED, best_before=best.get(name)) for name in names}
        random = np.random.default_rng(0)
        wins = [random.permutation(np.arange(600) < 600 * score) for _, _, score in pairings]
        found = findings(
            list(map(agent, names)),
            [],
            np.reshape(wins, (len(pairings), 300, 2)),
            listed_pairings=[(f"v{a}", f"v{b}") for a, b, _ in pairings],
            ladder=Ladder(versions=versions),
        )
        return answer(LadderFindings(found.experiment, found.table))

    return make


@pytest.mark.parametrize(
    ("score", "outcome", "headline"),
    [
        (0.56, "better", "v2 is better than the best so far, v1."),
        (0.52, "level", "v2 is level with the best so far, v1."),
        (0.44, "worse", "v2 is a step back from the best so far, v1."),
    ],
)
def test_the_verdict(score, outcome, headline, ladder):
    assert ladder((2, 1, score))[:2] == (outcome, headline)


def test_early_luck_gives_no_verdict_and_meets_no_requirement(findings, agent):
    points = np.r_[np.ones(40), np.zeros(40), np.tile([1, 0], 260)].reshape(1, 300, 2)
    versions = {
        name: Version(**PLACED, best_before=best) for name, best in (("a", None), ("b", "a"))
    }
    on_it = {"listed_pairings": [("b", "a")], "ladder": Ladder(versions=versions)}
    found = findings([agent("a"), agent("b")], [], points, **on_it)
    ladder = LadderFindings(found.experiment, found.table)
    match = findings([agent("b")], [agent("a")], points, until="clear", require="better")
    assert judge(match, "better").met and not judge_version(ladder, match, "better").met
    assert answer(ladder).outcome == "level"


def test_a_circle_is_in_the_headline(ladder):
    found = ladder((2, 1, 0.7), (3, 2, 0.7), (3, 1, 0.3))
    assert found.headline == "v3 is better than the best so far, v2, but it loses to the older v1."
    assert "v3 beats the version before it, v2, but loses to the older v1" in found.text()


def test_ratings_that_do_not_fit_are_pointed_out(ladder):
    assert "does not tell it all" in ladder((2, 1, 0.8), (3, 2, 0.8), (3, 1, 0.5)).text()
    assert "does not tell it all" not in ladder((2, 1, 0.6), (3, 2, 0.6), (3, 1, 0.69)).text()


def test_where_progress_levels_off_and_falls(ladder):
    rising = [(2, 1, 0.7), (3, 2, 0.7)]
    text = ladder(*rising, (4, 3, 0.5), (5, 3, 0.2), (6, 3, 0.25), (7, 3, 0.51)).text()
    assert "levelled off at v3: the 2 versions since" in text and "Strength fell at v5." in text
    steady = ladder(*((n, n - 1, 0.57) for n in range(2, 9))).text()
    assert "levelled" not in steady and "fell" not in steady


@pytest.mark.parametrize("seed", range(25))
def test_any_results_give_an_answer_that_agrees_with_them(seed, ladder):
    random = np.random.default_rng(seed)
    pairings = [
        (version, int(older), float(random.choice([0, 0.2, 0.45, 0.5, 0.55, 0.8, 1])))
        for version in range(2, 9)
        for older in random.permutation(range(1, version))[:3]
    ]
    found, with_best = ladder(*pairings), pairings[-3][2]
    assert found.outcome == (
        "level" if with_best == 0.5 else "better" if with_best > 0.5 else "worse"
    )
    assert not re.search(r"\b(nan|inf)\b", found.text())
