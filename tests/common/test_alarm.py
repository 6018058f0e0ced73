import threading
import time

import pytest

from arena.common.alarm import Alarm, NeverReturned, stop_after


def test_an_alarm_rings_once_or_until_it_is_cancelled():
    rung, three = [], threading.Event()

    def ring():
        rung.append("again")
        if rung.count("again") == 3:
            three.set()

    Alarm(60, lambda: rung.append("cancelled")).cancel()
    with Alarm(0, lambda: rung.append("once")), Alarm(0.001, ring, repeats=True):
        assert three.wait(30)
    count = len(rung)
    time.sleep(0.02)
    assert (len(rung), rung.count("once"), "cancelled" in rung) == (count, 1, False)


def test_only_the_call_that_never_returns_is_stopped():
    def loop():
        while True:
            pass

    assert stop_after(0.01, max, 1, 2) == 2
    with pytest.raises(NeverReturned):
        stop_after(0.01, loop)
    time.sleep(0.3)  # in which a forgotten call would be stopped again
