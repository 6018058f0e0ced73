import numpy as np
import pytest

from arena.model.experiment import Pairing, Sprt
from arena.report.answer import answer
from arena.stats.stopping import SequentialTest, log_likelihood_ratio


def test_reference_figures(reference):
    counts = dict(zip([0, 0.25, 0.5, 0.75, 1], reference["counts"], strict=True))
    for bounds, expected in reference["llr"].items():
        llr = log_likelihood_ratio(counts, *map(float, bounds.split(",")))
        assert llr == pytest.approx(expected, abs=1e-5)
        assert llr == pytest.approx(reference["fishtest_llr"][bounds], abs=0.01)


@pytest.mark.parametrize(("true_elo", "wrong"), [(0, "H1"), (80, "H0")])
def test_error_rates(agent, true_elo, wrong):
    random, decisions = np.random.default_rng(true_elo), []
    for _ in range(600):
        test = SequentialTest(Sprt(elo1=80), Pairing(agent("a"), agent("b")))
        while not test.decision:
            test.add("", ("", ""), random.binomial(2, 1 / (1 + 10 ** (-true_elo / 400))) / 2)
        decisions.append(test.decision)
    assert 0.015 < decisions.count(wrong) / len(decisions) < 0.068  # 5%, and two standard errors


@pytest.mark.parametrize(
    ("randomness", "varies", "decision"),
    [
        ("none", "nothing", None),
        ("unknown", "nothing", None),
        ("seeded", "nothing", "H1"),
        ("unknown", "moves", "H1"),
        ("none", "opening", "H1"),
    ],
)
def test_repeats_are_not_evidence(agent, randomness, varies, decision):
    test = SequentialTest(Sprt(), Pairing(agent("a", randomness), agent("b", "none")))
    for seed in range(200):
        test.add(str(seed) * (varies == "opening"), (str(seed) * (varies != "nothing"), ""), 1.0)
    assert test.decision == decision


def test_pairs_past_the_deciding_one_are_not_reported(agent, findings):
    # Each won pair adds ln(t1 / t0) = 0.0559 to the ratio, and 53 of them pass ln(19) = 2.944.
    points = np.ones((1, 100, 2))
    points[0, 60:] = 0
    found = findings([agent("a")], [agent("b")], points, sprt=Sprt())
    assert found.pairings.loc[0, ["games", "losses", "sprt"]].tolist() == [106, 0, "H1"]
    assert answer(found).headline == "a beats b."
    assert "20 Elo (H1), and stopped once it was sure: H1." in answer(found).text()


def test_the_test_waits_at_a_missing_seed(agent, findings):
    points = np.ones((1, 100, 2))
    points[0, 10, 1] = np.nan
    found = findings([agent("a")], [agent("b")], points, sprt=Sprt())
    assert found.pairings.loc[0, ["games", "sprt"]].tolist() == [199, "undecided"]
    assert "(H1), and is undecided." in answer(found).text()


@pytest.mark.parametrize(
    ("score", "claim"), [(0.066, "b beats a"), (0.5, "a is not 20 Elo better than b")]
)
def test_a_rejected_gain_is_called_a_loss_only_when_it_is_one(agent, findings, score, claim):
    points = np.random.default_rng(1).random((1, 3000, 2)) < score  # 6.6% is 460 Elo
    found = findings([agent("a")], [agent("b")], points, sprt=Sprt())
    assert found.pairings.loc[0, "sprt"] == "H0"
    assert answer(found).headline.startswith(claim)
