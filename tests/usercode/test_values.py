import collections
import copy
import dataclasses
import enum

import numpy as np

from arena.usercode.values import copied, plain


def users_state():
    """Its classes are local, as a game's are out of pickle's reach."""
    Side = enum.Enum("Side", "WHITE BLACK")

    @dataclasses.dataclass(slots=True)
    class Piece:
        side: Side
        squares: set

    class State:
        pass

    state, piece = State(), Piece(Side.WHITE, {3, 1})
    state.pieces, state.last, state.itself = collections.deque([piece]), piece, state
    state.board, state.rule, state.counts = np.eye(2, dtype=int), lambda: 0, {"b": 1, "a": 2}
    return state


def test_a_copy_is_as_deep_as_deepcopys():
    state = users_state()
    for twin in (copied(state), copy.deepcopy(state)):
        assert twin.last is twin.pieces[0] is not state.last
        assert (twin.itself, twin.rule, type(twin)) == (twin, state.rule, type(state))
        assert twin.last.side is state.last.side
        twin.board[0, 0] = 5
        assert state.board[0, 0] == 1


def test_a_description_has_no_address_and_no_chance_order():
    piece = {"side": "WHITE", "squares": (1, 3)}
    expected = {"board": ((1, 0), (0, 1)), "counts": {"a": 2, "b": 1}, "itself": "..."}
    expected |= {"last": piece, "pieces": (piece,), "rule": "..."}
    assert repr(plain(users_state())) == repr(expected)
