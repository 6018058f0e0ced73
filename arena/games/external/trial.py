"""Trying a game file out in random games, which find most mistakes before any agent plays."""

import itertools
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from arena.common.errors import RulesError
from arena.native import rng
from arena.usercode.loading import culprit_in

from .board import BoardState, FileRules, Guess
from .handle import GOING_ON

_SAMPLE_GAMES, _SAMPLE_PLIES = 20, 600  # random play stops after the game that reaches either
_SHORTEST_MASK = 3
_ASKED_AGAIN = 3
_PLIES_WITHOUT_CHANGE = 30
_NO_CHANCE = "keep all of the state in the board, and leave nothing to chance"
_APART = "ARENA_TRYING_RULES"  # set for the process that tries them
_LOAD = (
    "import sys; file, sys.path[:] = sys.argv[1], sys.argv[2:]; "
    "from arena.games import find_game; find_game(file)"
)

Games = list[list[BoardState]]  # the states of each


def try_apart(file: Path) -> None:
    """Load it in another process first, where a crash in compiled code can be named."""
    if _APART in os.environ:
        return
    command = [sys.executable, "-P", "-X", "faulthandler", "-c", _LOAD, str(file), *sys.path]
    environment = os.environ | {_APART: "1"}
    ended = subprocess.run(command, input=b"", capture_output=True, env=environment)
    _, is_fatal, report = ended.stderr.decode(errors="replace").partition("Fatal Python error: ")
    if is_fatal:
        culprit = culprit_in(report) or file.name
        raise RulesError(f"{culprit} crashes its process: {report.splitlines()[0].lower()}")


def try_out(start: BoardState) -> Games:
    rules = start.rules
    if start.result != GOING_ON:
        cure = "return None while the game goes on"
        raise rules.mistake("winner", f"returned {start.result}", (), cure)
    _refuse_a_mask(start)
    games: Games = []
    while len(games) < _SAMPLE_GAMES and sum(map(len, games)) < _SAMPLE_PLIES:
        games.append(list(_random_game(start, len(games))))
    _ask_again(games, rules, "answers differently when asked again")
    return games


def _refuse_a_mask(start: BoardState) -> None:
    """It would pass for the moves 0 and 1."""
    if start.legal()[-1] > 1:
        return
    given = list(start.rules.call_function("legal_moves", (), start.board.copy(), 1))
    if len(given) >= _SHORTEST_MASK and len(given) in (start.board.size, *start.board.shape):
        cure = "return the numbers of the legal moves, as np.flatnonzero(mask) does"
        raise start.rules.mistake("legal_moves", "returned a mask of 0s and 1s", (), cure)


def check_same_rules(games: Games, start: BoardState) -> None:
    """`start` is from another import of the file, such as each worker makes."""
    differs = "answers differently each time that the file is imported,"
    if start != games[0][0]:
        raise start.rules.mistake("start", differs, (), _NO_CHANCE)
    _ask_again(games, start.rules, differs)


def _ask_again(games: Games, rules: FileRules, differs: str) -> None:
    """About every move of the first game, and several times about each game's end."""
    ends = [(game[-2], game[-1]) for game in games]
    for state, child in [*itertools.pairwise(games[0][:_SAMPLE_PLIES]), *ends * _ASKED_AGAIN]:
        if name := _changed_its_answer(rules, state, child):
            line = state.line if name == "legal_moves" else child.line
            raise rules.mistake(name, differs, line, _NO_CHANCE)


def _changed_its_answer(rules: FileRules, state: BoardState, child: BoardState) -> str | None:
    again = BoardState(rules, state.board, state.seat, state.line)
    if again.result != state.result:
        return "winner"
    if again.legal() != state.legal():
        return "legal_moves"
    if (twin := again.play(child.line[-1])) != child:
        return "play"
    return "winner" if twin.result != child.result else None


def _random_game(start: BoardState, key: int) -> Iterator[BoardState]:
    state, has_changed = start, False
    yield state
    while moves := state.legal():
        state = state.play(moves[rng.below(rng.draw(key, len(state.line)), len(moves))])
        has_changed |= state.memory != start.memory
        if len(state.line) == _PLIES_WITHOUT_CHANGE and not has_changed:
            cure = "change the cells of `board` itself, and not those of a copy"
            raise start.rules.mistake(
                "play", "never changes the board, so the game never ends,", state.line, cure
            )
        yield state


def guess_board(games: Games, drawn: tuple[int, int]) -> Guess:
    """1 and 2 are the players' pieces if neither side ever writes the other's number."""
    seen: set[int] = set()
    for state, child in (pair for game in games for pair in itertools.pairwise(game)):
        before, after = (each.board[: drawn[0], : drawn[1]] for each in (state, child))
        if 3 - state.seat in after[after != before]:
            return Guess("numbers", is_doubtful=True)
        seen.update(np.unique(after).tolist())
    return Guess("discs" if seen >= {1, 2} else "numbers", is_doubtful=seen - {0} != {1, 2})
