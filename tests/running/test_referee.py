import json

import numpy as np
import pytest

import arena
from arena.agent import Agent, Decision, Fault, Options
from playing import play_one

START = arena.position("connect4")


class Scripted(Agent):
    def __init__(self, *answers):
        super().__init__(START.game, Options())
        self.answers = iter(answers)

    def choose(self, position, time_limit):
        answer = next(self.answers)
        if isinstance(answer, BaseException):
            raise answer
        if isinstance(answer, Decision):
            return answer
        return Decision(answer, nodes=10, depth=2)


def test_a_game_is_recorded_with_its_opening_and_each_seats_effort():
    record = play_one(START.play(0), [Scripted(0, 0, 0), Scripted(1, 1, 1)], 5)
    assert record[:6] == (5, "0", "0 1 0 1 0 1 0", "first", "normal", 7)
    assert (record.first.turns, record.first.nodes, record.second.depths) == (3, 30, 6)


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        (9, "illegal_move"),
        (np.array([3, 4]), "illegal_move"),
        (Fault("crash", "boom"), "crash"),
        (KeyError("boom"), "crash"),
        (SystemExit(), "crash"),
        (MemoryError(), "crash"),
        (Decision(3, nodes=None), "crash"),
    ],
)
def test_a_fault_forfeits(answer, ending):
    record = play_one(START, [Scripted(3, answer), Scripted(3)], 0)
    assert (record.moves, record.result, record.ending) == ("3 3", "second", ending)
    assert (record.first.faults, record.second.faults) == (1, 0)
    assert [(f["seat"], f["ply"], f["kind"]) for f in json.loads(record.fault_log)] == [
        (1, 3, ending)
    ]


def test_a_fault_of_no_known_kind_is_refused():
    with pytest.raises(ValueError, match="did you mean 'illegal_move'"):
        Fault("illegal", "it cheated")


def test_random_move_plays_on_and_repeats():
    def game(seed):
        return play_one(
            START, [Scripted(*[9] * 21), Scripted(*[9] * 21)], seed, on_fault="random_move"
        )

    record = game(1)
    assert (record.ending, record.first.faults + record.second.faults) == ("normal", record.plies)
    assert arena.position("connect4", record.moves).is_over
    assert record.moves == game(1).moves != game(2).moves


@pytest.mark.parametrize("endless", [{"depth": "full"}, {"type": "montecarlo", "playouts": 10**12}])
def test_the_time_limit_stops_a_built_in_agent(endless, new_agent):
    record = play_one(START, [new_agent("connect4", **endless), Scripted()], 0, time_limit=0.02)
    assert (record.result, record.ending) == ("second", "timeout")


def test_numpy_integers_in_a_decision_are_recorded_as_pythons():
    decision = Decision(np.array(0), np.int64(5), np.int32(2), np.True_)
    record = play_one(START, [Scripted(*[decision] * 4), Scripted(1, 1, 1)], 0)
    counts = record.first._replace(seconds=0)
    assert (counts, set(map(type, counts))) == ((4, 20, 0, 0, 4, 8, 4), {int})


def test_a_late_move_is_called_late():
    record = play_one(START, [Scripted(3), Scripted()], 0, time_limit=1e-12)
    assert "its move came after" in json.loads(record.fault_log)[0]["detail"]
