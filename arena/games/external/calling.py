"""Calling rules that a user wrote, and saying where they went wrong."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from arena.common.alarm import NeverReturned, stop_after
from arena.common.errors import RulesError
from arena.common.text import cut_middle
from arena.native.moveset import MAX_MOVES
from arena.usercode.care import WaitsForPlayer
from arena.usercode.functions import Place, described, line_of, place_of

FAILURES = (Exception, SystemExit, NeverReturned, WaitsForPlayer)
IF_ENDLESS = "if a game can go on for ever, set MAX_PLIES in the file: it is then drawn there"

_SECONDS_FOR_A_CALL = 10
_LONGEST_POSITION = 1000  # characters
_MOST_ITEMS = 16 * MAX_MOVES  # of an answer, which may name a move several times


def call_rule(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Give a rule's answer, or raise one of the `FAILURES`."""
    return stop_after(_SECONDS_FOR_A_CALL, _answer, function, arguments)


def _answer(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    return read_out(function(*arguments))


def read_out(answer: Any) -> Any:
    """Make a list of a generator, which runs only when it is read, and may have no end."""
    if not (hasattr(answer, "__next__") or type(answer) is range):
        return answer
    if len(items := list(itertools.islice(answer, _MOST_ITEMS))) == _MOST_ITEMS:
        raise NeverReturned
    return items


def failed(rule: str, error: BaseException, code: Place, where: str) -> RulesError:
    """Explain one of the `FAILURES`. `rule` names the file and the function."""
    if not isinstance(error, NeverReturned):
        return RulesError(f"{rule} raised {described(error, code)} {where}")
    place = place_of(error, code) or ("its file" if isinstance(code, str) else line_of(code))
    problem = f"does not return {where}: it was stopped in {place}"
    return RulesError(f"{rule} {problem}. Does a loop never end?")


def after_moves(moves: Sequence[object]) -> str:
    text = cut_middle(" ".join(map(str, moves)), _LONGEST_POSITION)
    return f"with the moves {text!r}" if moves else "at the start of the game"
