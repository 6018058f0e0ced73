import numpy as np
import pandas as pd
import pytest

from arena.stats import score_interval
from arena.stats.accuracy import accuracy


def grades(groups, kept):
    return pd.DataFrame({"group": groups, "kept": kept, "decision": True})


def test_single_decisions_get_the_interval_of_a_score():
    kept = np.arange(50) < 41
    assert accuracy(grades(np.arange(50), kept)) == pytest.approx(score_interval(kept))


def test_copies_of_a_games_moves_add_no_certainty():
    groups, kept = np.arange(30), np.arange(30) < 20
    copied = accuracy(grades(np.repeat(groups, 10), np.repeat(kept, 10)))
    assert copied == pytest.approx(accuracy(grades(groups, kept)))


def test_intervals_cover_the_truth_when_moves_of_a_game_go_together():
    chance, covered = np.random.default_rng(0), 0
    for _ in range(400):
        groups = np.repeat(np.arange(40), chance.integers(1, 16, 40))
        form = chance.beta(1.6, 0.4, 40)  # a game's own accuracy, 0.8 on average
        _, low, high = accuracy(grades(groups, chance.random(len(groups)) < form[groups]))
        covered += low <= 0.8 <= high
    assert 0.93 <= covered / 400 < 1
