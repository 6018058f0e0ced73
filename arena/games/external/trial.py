"""Trying a game file out in random games, which find most mistakes before any agent plays."""

import contextlib
import ctypes
import itertools
import threading
from collections.abc import Iterator

import numpy as np

from ...native import rng
from .board import BoardState, FileRules, NeverReturned
from .handle import GOING_ON

_SAMPLE_GAMES, _SAMPLE_PLIES = 20, 600  # random play stops after the game that reaches either
_SECONDS_FOR_A_CALL = 10.0


@contextlib.contextmanager
def stopping_endless_loops(rules: FileRules) -> Iterator[None]:
    """Raise `NeverReturned` inside any call of the rules that takes far too long."""
    thread, done = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        seen = rules.calls
        while not done.wait(_SECONDS_FOR_A_CALL):
            if seen == rules.calls:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(NeverReturned))
            seen = rules.calls

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def try_out(start: BoardState) -> list[list[BoardState]]:
    """The states of each game."""
    rules = start.rules
    if start.result != GOING_ON:
        cure = "return None while the game goes on"
        raise rules.mistake("winner", f"returned {start.result}", (), cure)
    games: list[list[BoardState]] = []
    while len(games) < _SAMPLE_GAMES and sum(map(len, games)) < _SAMPLE_PLIES:
        games.append(list(_random_game(start, len(games))))
    for state, child in itertools.pairwise(games[0][:_SAMPLE_PLIES]):
        if name := _changed_its_answer(state, child):
            cure = "keep all of the state in the board, and leave nothing to chance"
            raise rules.mistake(name, "answers differently when asked again", state.line, cure)
    return games


def _changed_its_answer(state: BoardState, child: BoardState) -> str | None:
    again = BoardState(state.rules, state.board, state.seat, state.line)
    if again.result != state.result:
        return "winner"
    if again.legal() != state.legal():
        return "legal_moves"
    return "play" if again.play(child.line[-1]) != child else None


def _random_game(state: BoardState, key: int) -> Iterator[BoardState]:
    yield state
    while moves := state.legal():
        state = state.play(moves[rng.below(rng.draw(key, len(state.line)), len(moves))])
        yield state


def has_pieces(games: list[list[BoardState]], drawn: tuple[int, int]) -> bool:
    """Are 1 and 2 the players' pieces? Then neither side ever writes the other's number."""
    seen: set[int] = set()
    for state, child in (pair for game in games for pair in itertools.pairwise(game)):
        before, after = (each.board[: drawn[0], : drawn[1]] for each in (state, child))
        if 3 - state.seat in after[after != before]:
            return False
        seen.update(np.unique(after).tolist())
    return seen >= {1, 2} and len(seen - {0, 1, 2}) <= 1  # one more may mark a blocked cell
