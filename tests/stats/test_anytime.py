import math

import numpy as np
import pytest

from arena.stats.betting import AnytimeSample

WITHIN = 0.1


def sample(scores, within=WITHIN, has_floor=False):
    scores = np.atleast_2d(scores)
    return AnytimeSample(scores, ~np.isnan(scores), within, has_floor)


def most_money(scores, m, within, has_floor):
    """The formulas of docs/sequential.md, one score at a time."""
    wider = [2.5 * within]
    while 2.5 * wider[-1] < 0.2:
        wider.append(2.5 * wider[-1])
    sign = 1 if np.mean(scores) > m else -1
    h = max(0, 1 - abs(abs(m - 0.5) / within - 1)) / (3 if has_floor and m < 0.5 else 1)
    shares = [0.3, 0.08] + [0.62 / (len(wider) + 1)] * (len(wider) + 1)
    money = [(1 - 0.9 * h) * share / 2 for share in shares]
    if (sign > 0) == (m < 0.5):
        money[:2] = money[0] + 0.85 * h, money[1] + 0.05 * h
    most = 0
    for n, x in enumerate(scores, start=1):
        v = ((np.var(scores[: n - 1]) * (n - 1) if n > 1 else 0) + 1 / 4) / n
        gaps = [within, min(within / 2.5, 2 * math.sqrt(v / n)), *wider]
        for bet, stake in enumerate([d / (v + d * d) for d in gaps] + [math.inf]):
            money[bet] *= 1 + min(stake, 0.9 / (m if sign > 0 else 1 - m)) * sign * (x - m)
        most = max(most, sum(money))
    return most


@pytest.mark.parametrize("within", [0.01, 0.03, 0.1])
@pytest.mark.parametrize("m", [0.3, 0.4, 0.47, 0.5, 0.52, 0.6, 0.9])
@pytest.mark.parametrize("has_floor", [False, True])
def test_the_p_value_is_that_of_the_manuals_formulas(within, m, has_floor):
    scores = np.random.default_rng(0).binomial(4, 0.56, 200) / 4
    expected = min(1 / most_money(scores, m, within, has_floor), 1)
    assert sample(scores, within, has_floor).p_value(m) == pytest.approx([expected])


@pytest.mark.parametrize("truth", [0.4, 0.43, 0.5, 0.62, 0.9])
def test_it_holds_at_every_look_where_the_fixed_interval_does_not(truth):
    scores = np.random.default_rng(1).binomial(2, truth, (600, 300)) / 2
    looks = [scores[:, :seeds] for seeds in range(20, 301, 20)]
    ends = np.array([sample(seen).interval() for seen in looks])
    missed = ((ends[:, 0] > truth) | (ends[:, 1] < truth)).any(axis=0)
    errors = [np.abs(s.mean(1) - truth) > 1.96 * s.std(1) / s.shape[1] ** 0.5 for s in looks]
    assert 0 < missed.mean() <= 0.05 < 0.15 < np.any(errors, axis=0).mean()


@pytest.mark.parametrize("seeds", [16, 60, 200])
def test_the_interval_agrees_with_each_decision(seeds):
    truths = np.linspace(0.2, 0.8, 500)[:, None]
    found = sample(np.random.default_rng(2).binomial(2, truths, (500, seeds)) / 2)
    low, high = found.interval()
    assert ((found.p_value() < 0.05) == ((low >= 0.5) | (high <= 0.5))).all()
    edges = (0.5 - WITHIN, 0.5 + WITHIN)
    is_tie = (np.abs(found.mean - 0.5) < WITHIN) & np.all(
        [found.p_value(m) < 0.05 for m in edges], 0
    )
    assert (is_tie == ((low >= edges[0]) & (high <= edges[1]))).all()
    assert is_tie.any() or seeds < 200


def test_a_clear_winner_never_has_an_interval_that_holds_one_half():
    """Few bold bets are made against 47%, so 50% can be ruled out before that is."""
    found = sample(np.random.default_rng(4).binomial(2, 0.7, (300, 32)) / 2, within=0.03)
    is_clear = found.p_value() < 0.05
    assert (is_clear & (found.p_value(0.47) > 0.05)).any()
    assert (is_clear == (found.interval()[0] >= 0.5)).all()


def test_a_question_without_scores_has_no_figures():
    found = sample([[np.nan, np.nan], [1, 0.5]])
    figures = [found.mean, found.p_value(), *found.interval()]
    assert np.isnan(figures).tolist() == [[True, False]] * 4


def test_the_interval_goes_on_narrowing_far_below_the_tolerance():
    low, high = sample(np.random.default_rng(3).binomial(2, 0.5, 50_000) / 2).interval()
    assert high - low < WITHIN / 5


def test_early_luck_does_not_put_an_end_beside_the_mean():
    found = sample([0.0] * 4 + [0.5] * 4 + [1.0] * 14 + [0.75] * 6, within=0.03)
    assert found.p_value(0.8) < 0.05 < 0.7 < found.mean < 0.85 < found.interval()[1]
