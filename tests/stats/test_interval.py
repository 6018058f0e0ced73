import math

import numpy as np
import pytest

from arena.report.wording import elo_text, percent, span
from arena.stats import elo, paired_difference, score_interval
from arena.stats.interval import Sample, holm

PAIR_SCORES = np.array([0, 0.25, 0.5, 0.75, 1])


def samples(scores):
    return Sample(np.full(len(scores), scores.shape[1], float), scores.mean(1), scores.var(1))


def test_reference_figures(reference):
    found = score_interval(np.repeat(PAIR_SCORES, reference["counts"]))
    assert found == pytest.approx([reference[k] for k in ("score", "score_low", "score_high")])
    expected = math.nan if reference["elo"] is None else reference["elo"]
    assert elo(found.value) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("pairs", [5, 30, 200])
@pytest.mark.parametrize("truth", [0.5, 0.9, 0.98])
def test_intervals_cover_the_truth(pairs, truth):
    games = np.random.default_rng(pairs).random((4000, pairs, 2)) < truth
    low, high = samples(games.mean(axis=2)).interval()
    coverage = ((low <= truth) & (truth <= high)).mean()
    assert coverage >= 0.945
    assert (high > low).all()
    if (pairs, truth) == (200, 0.5):
        assert coverage < 0.97  # and not by being needlessly wide


def test_the_p_value_agrees_with_the_interval():
    sample = samples((np.random.default_rng(1).random((2000, 25, 2)) < 0.62).mean(axis=2))
    low, high = sample.interval()
    leaves_out_even = (low > 0.5) | (high < 0.5)
    assert 0.1 < leaves_out_even.mean() < 0.9
    assert ((sample.p_value() < 0.05) == leaves_out_even).all()


def test_pairing_by_seed_removes_shared_luck():
    luck = np.random.default_rng(2).choice([0, 0.5], 200)
    paired = paired_difference(luck + 0.05, luck)
    assert paired.value == pytest.approx(0.05)
    assert 0 < paired.low < 0.05 < paired.high
    assert paired_difference(luck + 0.05, luck[::-1]).low < 0


def test_no_scores_rule_nothing_out():
    assert score_interval([])[1:] == (0, 1)


def test_holm():
    p = np.array([0.01, 0.04, np.nan, 0.03, 0.005])
    assert holm(p, 4) == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)
    assert holm(np.array([0.001]), 100) == pytest.approx([0.1])


@pytest.mark.parametrize("pairs", [3, 10, 100])
@pytest.mark.parametrize("shared", [0.1, 0.9])
def test_an_average_of_many_pairs_has_a_narrower_interval_that_still_covers(pairs, shared):
    random, shape = np.random.default_rng(pairs), (2000, pairs, 6)
    own, common = (random.binomial(4, 0.5, size) / 4 for size in (shape, (*shape[:2], 1)))
    scores = np.where(random.random(shape) < shared, common, own).mean(axis=2)
    low, high = samples(scores)._replace(averaged=6).interval()
    assert ((low <= 0.5) & (high >= 0.5)).mean() >= 0.936
    if pairs == 100:
        textbook = 2 * 1.984 * scores.std(axis=1, ddof=1) / 10  # Student's
        assert (high - low).mean() < 1.3 * textbook.mean()


def test_rounding_never_claims_certainty():
    assert [percent(s) for s in (1, 0.9999, 0.0001, math.nan)] == ["100.0%", "99.99%", "0.01%", ""]
    assert span(0.50001, 0.50021) == "50.00 to 50.02"
    assert elo_text(math.nan, 120.2, math.nan) == "above +120"


def test_single_figures_are_floats():
    figures = [*score_interval([1, 0.5, 0]), *paired_difference([1, 1], [0, 1]), elo(0.75)]
    assert all(isinstance(figure, float) for figure in figures)
    assert figures[-1] == pytest.approx(190.85, abs=0.01)
