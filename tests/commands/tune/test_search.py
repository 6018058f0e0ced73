"""The search against scores with a known best point, in place of games."""

import re

import numpy as np
import pytest

from arena import InputError
from arena.commands.tune.outcome import importances, untried
from arena.commands.tune.plan import Totals, make_plan
from arena.commands.tune.problem import Choices, Range
from arena.commands.tune.search import play_off, search

WEIGHTS = ("weights.2: {low: 0, high: 100}", "weights.3: {low: 0, high: 100}")


class Formula:
    def __init__(self, score):
        self._score = score

    def play(self, stage, agents):
        games = 2 * len(stage.seeds)
        return [Totals(games, games * self._score(a.options, stage.seeds), 0) for a in agents]


def peak(options, _):
    _, two, three = options.get("weights", (1, 25, 100))
    return 1 - np.hypot(two - 70, three - 30) / 100 - 0.2 * (not options.get("killers"))


def run(found, score, seed=0):
    plan, runner = make_plan(found, None), Formula(score)
    trials, _ = search(found, plan, runner, seed)
    return trials, play_off(trials, plan, runner)


@pytest.mark.parametrize("more", [(), ("killers: [false, true]",)], ids=["cma-es", "tpe"])
def test_later_trials_close_in_on_the_peak(problem, more):
    trials, winner = run(problem(*WEIGHTS, *more), peak)
    assert winner.values["weights.2"] == pytest.approx(70, abs=10)
    assert winner.values["weights.3"] == pytest.approx(30, abs=10)
    assert winner.values.get("killers", True)
    early, late = (np.mean([t.score for t in part]) for part in (trials[1:9], trials[-8:]))
    assert late > early + 0.05


def test_the_seed_decides_the_trials(problem):
    found = problem(*WEIGHTS)
    first, again, other = ([t.values for t in run(found, peak, s)[0]] for s in (1, 1, 2))
    assert first == again != other


def test_the_play_off_unmasks_a_lucky_trial(problem):
    def score(options, seeds):
        lucky = options["depth"] == 1 and seeds[0] == 0
        return 0.9 if lucky else {1: 0.3, 2: 0.5, 3: 0.6}[options["depth"]]

    trials, winner = run(problem("depth: {low: 1, high: 3}"), score)
    assert [trial.values["depth"] for trial in trials] == [2, 1, 3]
    assert winner.values == {"depth": 3}


def test_a_start_outside_the_ranges_cannot_win(problem):
    _, winner = run(problem("depth: [3, 5, 6]"), lambda options, _: 1 / options["depth"])
    assert winner.values == {"depth": 3}


def test_an_option_without_effect_ends_the_search(problem):
    trials, winner = run(problem("table_mb: {low: 1, high: 8}"), lambda *_: 0.5)
    assert trials == [winner]


def test_refused_combinations_are_skipped(problem, caplog):
    found = problem("heuristic: [consecutive, cells]", "weights.2: [5, 10, 25]")
    trials, _ = run(found, lambda *_: 0.5)
    assert [t.values["heuristic"] for t in trials] == ["consecutive"] * 3
    assert "refused 3 combinations" in caplog.text


def test_nothing_to_try_is_an_error(problem):
    found = problem("heuristic: [none, cells]", "weights.2: [5, 10, 25]")
    with pytest.raises(InputError, match="nothing under `tune` could be tried"):
        run(found, lambda *_: 0.5)


def test_importance_is_the_share_of_variance():
    rng, unit = np.random.default_rng(0), Range(low=0, high=1)
    slope, idle, choice = rng.random(4000), rng.random(4000), rng.integers(2, size=4000)
    # The variances are 12/12, 4/4 and 2 for the noise.
    scores = 12**0.5 * slope + 2 * choice + rng.normal(0, 2**0.5, 4000)
    points = [dict(zip("abc", each, strict=True)) for each in zip(slope, idle, choice, strict=True)]
    found = importances({"a": unit, "b": unit, "c": Choices(("x", "y"))}, points, scores)
    assert found == pytest.approx({"a": 0.25, "b": 0, "c": 0.25}, abs=0.03)


def test_importance_is_unknown_with_one_trial_a_choice():
    assert importances({"a": Choices((1, 2))}, [{"a": 0}, {"a": 1}], [0.2, 0.8]) == {"a": None}


def test_a_grid_that_is_left_partly_untried_is_told_with_a_budget_that_covers_it(problem):
    found = problem("depth: {low: 1, high: 9}", "weights.2: {low: 21, high: 30, whole: true}")

    def tried(games):
        return search(found, make_plan(found, games), Formula(lambda *_: 0.5), 0)

    trials, combinations = tried(None)
    said = untried(found, combinations)
    assert f"tried {len(trials)} of the 90 combinations and left {90 - len(trials)} untried" in said
    trials, combinations = tried(int(re.search(r"--games (\d+)", said)[1]))
    assert (len(trials), untried(found, combinations)) == (90, "")
