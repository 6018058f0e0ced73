import pytest

import arena
from arena.games.clock import Clock, TimeControl


@pytest.mark.parametrize(
    ("control", "allowed"),
    [
        (TimeControl(2), [2, 2, 2]),
        (TimeControl(2, bank=60), [62, 59, 0 + 2]),  # Kaggle's overage
        (TimeControl(2, bank=28, saves=True), [31, 28, 0 + 2]),  # UNSW's, which saves
    ],
)
def test_what_is_allowed_after_moves_of_1_and_5_and_100_seconds(control, allowed):
    clock = Clock(control)
    assert [clock.charge(seconds) or clock.allowed for seconds in (1, 5, 100)] == allowed


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("10+0.1", "10+0.1"),
        (" 10 s + .10 s", "10+0.1"),
        (60, "60"),
        ("40/60", "40/60"),
        ("40/2:30+1", "40/150+1"),
        ("0+0.05", "0+0.05"),
    ],
)
def test_reading_a_game_clock(written, text):
    assert TimeControl.read(written).text == text


@pytest.mark.parametrize("written", ["", "0", "10+", "-5", "0/60", "10+0,1", "inf", True, "1e9"])
def test_what_is_no_game_clock(written):
    with pytest.raises(ValueError, match=r"such as 10\+0.1"):
        TimeControl.read(written)


@pytest.mark.parametrize(
    ("written", "left"),  # by the rules of fastchess's TimeControl::updateTime
    [("10+1", [11, 10, 9, 8, 7]), ("3/10", [10, 8, 6, 14, 12]), ("3+1", [4, 3, 2, 1, 1])],
)
def test_what_is_left_after_moves_of_2_seconds(written, left):
    clock = Clock(TimeControl.read(written))
    assert [(clock.left, clock.charge(2))[0] for _ in left] == left
    assert clock.least_left == max(0, min(left) - 2)


@pytest.mark.parametrize("written", ["1", "1+0.01", "0+0.1", "40/5", "1/1", "600"])
def test_spending_each_budget_never_loses_on_time(written):
    clock, start = Clock(TimeControl.read(written)), arena.position("chess")
    spent = 0
    for _ in range(200):
        budget = clock.read(start).budget
        clock.charge(budget)
        spent += budget
    assert clock.least_left > 0.03 and spent > 0.9 * clock.control.bank
