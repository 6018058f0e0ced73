import numpy as np
import pytest

from arena.model.experiment import Pairing, Sprt
from arena.report.answer import answer
from arena.stats.pairs import PAIR_SCORES
from arena.stats.sprt import SequentialTest, log_likelihood_ratio


def test_reference_figures(reference):
    counts = dict(zip([0, 0.25, 0.5, 0.75, 1], reference["counts"], strict=True))
    for bounds, expected in reference["llr"].items():
        elo0, elo1 = map(float, bounds.split(","))
        llr = log_likelihood_ratio(counts, Sprt(elo0=elo0, elo1=elo1))
        assert llr == pytest.approx(expected, abs=1e-5)
        assert llr == pytest.approx(reference["fishtest_llr"][bounds], abs=0.01)


@pytest.mark.parametrize(
    ("elo0", "elo1", "counts", "llr"),  # from SPRT::getLLR of fastchess 1.8.2
    [
        (0, 5, [12, 210, 530, 236, 12], 0.511380),
        (0, 5, [3, 40, 110, 61, 6], 0.649486),
        (-5, 0, [30, 400, 1000, 410, 35], 0.927135),
        (0, 20, [9, 14, 20, 11, 2], -1.451804),
        (0, 10, [0, 0, 40, 0, 0], -0.061867),
        (0, 10, [0, 0, 0, 0, 25], 0.996652),
        (0, 2, [1, 0, 0, 0, 0], -0.008178),
    ],
)
def test_normalized_bounds_mean_what_they_do_in_fastchess(elo0, elo1, counts, llr):
    sprt = Sprt(elo0=elo0, elo1=elo1, model="normalized")
    found = log_likelihood_ratio(dict(zip(PAIR_SCORES, counts, strict=True)), sprt)
    assert found == pytest.approx(llr, abs=1e-4)


def test_the_answer_has_the_pentanomial_counts(agent, findings):
    pairs = [(0, 0), (0, 0.5), (0.5, 0.5), (1, 0.5), (1, 1)]
    points = np.repeat(pairs, [3, 40, 110, 61, 6], axis=0)
    points = np.random.default_rng(0).permutation(points)[None]
    found = findings([agent("a")], [agent("b")], points, sprt=Sprt(elo1=5, model="normalized"))
    assert found.pairings.filter(like="pentanomial").iloc[0].tolist() == [3, 40, 110, 61, 6]
    # A mean of 0.53068 and a standard deviation of 0.19488.
    for words in ("[3, 40, 110, 61, 6]", "38.7 normalized Elo", "LLR 0.65 (-2.94, 2.94)"):
        assert words in answer(found).text()


@pytest.mark.parametrize("model", ["logistic", "normalized"])
@pytest.mark.parametrize("chances", [[1, 4, 10, 4, 1], [1, 3, 8, 6, 2], [0, 0, 1, 2, 7]], ids=str)
def test_the_forecast_at_halfway_is_near_what_simulated_tests_take(agent, model, chances):
    random, ratios = np.random.default_rng(0), []
    for _ in range(15):
        test = SequentialTest(Sprt(elo1=25, model=model), Pairing(agent("a"), agent("b")))
        forecasts = []
        while not test.decision:
            forecasts.append(test.pairs_to_decide())
            score = random.choice(PAIR_SCORES, p=np.divide(chances, sum(chances)))
            test.add(test.pairs, test.pairs, score)
        ratios.append(forecasts[test.pairs // 2] / test.pairs)
    assert 0.5 < np.median(ratios) < 2


def test_an_undecided_test_gets_a_cap_that_it_can_decide_within(agent, findings):
    sprt = Sprt(elo1=5, model="normalized")
    found = findings([agent("a")], [agent("b")], np.ones((1, 3, 2)), sprt=sprt)
    assert answer(found).changes["seeds"] > 148  # wins alone add 0.02 a pair, and it takes 2.94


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
