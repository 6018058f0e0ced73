import pytest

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
