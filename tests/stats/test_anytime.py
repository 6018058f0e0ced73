import numpy as np
import pytest

from arena.stats.interval import AnytimeSample


def sample(scores):
    scores = np.atleast_2d(scores)
    return AnytimeSample.of(scores, ~np.isnan(scores))


@pytest.mark.parametrize(
    ("counts", "evidence", "low", "high"),
    [
        ([0, 0, 0, 0, 10], 39.745, 0.543, 1),
        ([20, 5, 50, 5, 20], 0.440, 0.397, 0.603),
        ([10, 2, 45, 3, 40], 651.633, 0.542, 0.751),
        ([1000, 250, 2500, 250, 1000], 0.014, 0.485, 0.515),
    ],
)
def test_reference_figures(counts, evidence, low, high):
    found = sample(np.repeat([0, 0.25, 0.5, 0.75, 1], counts))
    assert np.exp(found.log_evidence(0.5)) == pytest.approx([evidence], abs=1e-3)
    assert np.ravel(found.interval()) == pytest.approx([low, high], abs=1e-3)


@pytest.mark.parametrize("truth", [0.5, 0.9])
def test_it_holds_at_every_look_where_the_fixed_interval_does_not(truth):
    scores = np.random.default_rng(1).binomial(2, truth, (400, 500)) / 2
    looks = [scores[:, :seeds] for seeds in range(10, 500, 10)]
    anytime = np.any([sample(seen).p_value(truth) < 0.05 for seen in looks], axis=0)
    errors = [np.abs(s.mean(1) - truth) > 1.96 * s.std(1) / s.shape[1] ** 0.5 for s in looks]
    assert 0 < anytime.mean() <= 0.05 < 0.2 < np.any(errors, axis=0).mean()


def test_a_question_without_scores_has_no_figures():
    found = sample([[np.nan, np.nan], [1, 0.5]])
    assert (
        np.isnan([found.mean, found.p_value(), *found.interval()]).tolist() == [[True, False]] * 4
    )
