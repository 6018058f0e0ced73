"""OpenSpiel's games. A move is its action number, and a state's own text is its picture."""

import contextlib
import functools
import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from arena.common.errors import InputError, RulesError, import_extra
from arena.common.text import find, listing, pick, shorten, unknown
from arena.common.values import choice, number, whole_number
from arena.games.family import spelled
from arena.games.game import Game
from arena.games.state import Line, extended
from arena.native.moveset import MAX_MOVES

from .handle import DRAWN, GOING_ON
from .stack import Layout
from .state import ObjectState, Rules, tidied

_SIZE = re.compile(r"rows|col|size|width|height|^[mnk]$")
_STDERR = 2
_READERS: dict[type, Callable[[Any], Any]] = {  # by the type of a parameter's default
    bool: lambda value: choice(value, (True, False)),
    int: whole_number,
    float: lambda value: float(number(value)),
    str: str,
}


def _pyspiel() -> Any:
    return import_extra("pyspiel", extra="openspiel", package="open_spiel")


class _SpielRules(Rules):
    def __init__(self, name: str, game: Any, first_player: int) -> None:
        super().__init__(Layout(cells=1, columns=1, moves=game.num_distinct_actions()))
        self.most_plies += game.max_game_length()
        self.name = name
        self.first_player = first_player  # OpenSpiel's number for seat 1: in chess, White is 1


class SpielState(ObjectState):
    __slots__ = ()
    rules: _SpielRules

    def __init__(self, rules: _SpielRules, state: Any, seat: int, line: Line, key: int) -> None:
        ObjectState.__init__(self, rules, state, line, key)
        if (player := state.current_player()) >= 0:
            self.seat, self.result = 1 if player == rules.first_player else 2, GOING_ON
            if len(line) >= rules.most_plies:
                raise RulesError(f"a game of {rules.name} has not ended after {len(line):,} plies")
        else:
            returns = state.returns()
            lead = returns[rules.first_player] - returns[1 - rules.first_player]
            self.seat, self.result = seat, 1 if lead > 0 else 2 if lead < 0 else DRAWN

    def legal(self) -> list[int]:
        moves: list[int] = self.value.legal_actions()
        if not moves and self.result == GOING_ON:
            raise self._failure("it gives neither a move nor a result", self.line)
        return moves

    def play(self, move: int) -> "SpielState":
        line = extended(self.line, move)
        try:
            child = self.value.child(move)
        except RuntimeError as error:
            raise self._failure(_first_line(error), line) from None
        return SpielState(self.rules, child, 3 - self.seat, line, self.key_after(move))

    def player(self, seat: int) -> int:
        return self.rules.first_player if seat == 1 else 1 - self.rules.first_player

    def for_a_heuristic(self) -> Any:
        return self.value.clone()

    def text(self) -> str:
        return tidied(str(self.value))

    def describe(self, move: int) -> str:
        return str(self.value.action_to_string(move)).strip()

    def _failure(self, what: str, line: Line) -> RulesError:
        moves = shorten(" ".join(map(str, line)), 1000)
        return RulesError(f"{self.rules.name} fails with the moves {moves!r}: {what}")


def playable_games() -> list[str]:
    """List the games that arena can play with their default parameters."""
    kinds = [kind for kind in _pyspiel().registered_games() if kind.default_loadable]
    possible = [kind.short_name for kind in kinds if not _why_not(kind)]
    with _quiet():
        return [name for name in possible if _pyspiel().load_game(name).num_players() == 2]


def openspiel_game(name: str, given: Mapping[str, Any]) -> Game:
    """Find a game by its name, which may be in OpenSpiel's form: breakthrough(rows=6)."""
    kinds = {kind.short_name: kind for kind in _pyspiel().registered_games()}
    written, bracket, rest = name.partition("(")
    if (short_name := find(written, kinds)) is None:
        raise InputError(unknown("game of OpenSpiel's", written, playable_games()))
    defaults = kinds[short_name].parameter_specification
    if bracket:
        try:
            inside = _pyspiel().game_parameters_from_string(f"{short_name}({rest}")
        except RuntimeError as error:
            raise InputError(f"openspiel:{name}: {_first_line(error)}") from None
        given = {key: value for key, value in inside.items() if key != "name"} | {**given}
    parameters = dict(_parameter(short_name, *item, defaults) for item in given.items())
    changed = {key: value for key, value in sorted(parameters.items()) if value != defaults[key]}
    if any(isinstance(value, dict) for value in changed.values()):  # a game within a game
        own_form = _pyspiel().game_parameters_to_string({"name": short_name, **changed})
        return _loaded(f"openspiel:{own_form}", short_name, repr(changed))
    return _loaded(spelled(f"openspiel:{short_name}", changed), short_name, repr(changed))


def _parameter(game: str, written: str, value: Any, defaults: dict[str, Any]) -> tuple[str, Any]:
    try:
        name = pick("parameter", written, defaults)
    except InputError as error:
        raise InputError(f"openspiel:{game}: {error}") from None
    if isinstance(value, dict):  # a game within a game
        return name, value
    default = defaults[name]
    with contextlib.suppress(ValueError, KeyError):
        read = _READERS[type(default)](value)
        # OpenSpiel does not check sizes, and may crash the process on an empty board.
        if not (type(default) is int and _SIZE.search(name) and read < min(1, default)):
            return name, read
    raise InputError(f"openspiel:{game}: {name} must be like {default}, not {str(value)!r}")


@functools.cache
def _loaded(name: str, short_name: str, parameters: str) -> Game:
    import ast
    from importlib.metadata import version

    try:
        with _quiet():
            game = _pyspiel().load_game(short_name, ast.literal_eval(parameters))
            reasons = _why_not(game.get_type(), game)
            start = None if reasons else game.new_initial_state()
            moves = start and start.legal_actions()
    except (RuntimeError, ValueError, IndexError, MemoryError) as error:
        raise InputError(f"{name} cannot be set up: {_first_line(error)}") from None
    if start is None:
        raise InputError(
            f"{name} has {listing(reasons)}. Arena plays games of two opponents who take turns, "
            "see everything, and leave nothing to chance"
        )
    if not moves:
        raise InputError(f"{name} has no first move")
    rules = _SpielRules(name, game, start.current_player())
    return Game(
        name=name,
        title=f"{game.get_type().long_name} (OpenSpiel)",
        version=int(hashlib.sha256(version("open_spiel").encode()).hexdigest()[:6], 16),
        start=SpielState(rules, start, 1, (), 0),
        moves=tuple(range(game.num_distinct_actions())),
        notation=f"OpenSpiel's action number, such as {moves[0]}",
        shape=(0, 0),
        move_at=None,
        max_plies=rules.most_plies,
    )


def _why_not(kind: Any, game: Any = None) -> list[str]:
    """List what a game has that arena cannot play."""
    known = _pyspiel().GameType
    players = game.num_players() if game else 2
    has = {
        "one player" if players == 1 else f"{players} players": players != 2,
        "chance": kind.chance_mode != known.ChanceMode.DETERMINISTIC,
        "hidden information": kind.information == known.Information.IMPERFECT_INFORMATION,
        "moves that are made at the same time": kind.dynamics != known.Dynamics.SEQUENTIAL,
        "results in which both sides can gain": players == 2
        and kind.utility not in (known.Utility.ZERO_SUM, known.Utility.CONSTANT_SUM),
        f"more than {MAX_MOVES:,} moves": game and game.num_distinct_actions() > MAX_MOVES,
    }
    return [what for what, has_it in has.items() if has_it]


def _first_line(error: BaseException) -> str:
    """Give OpenSpiel's message on one line, without the path of its source."""
    return shorten(re.sub(r"^\S+:\d+ ", "", " ".join(str(error).split())), 200)


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Drop stderr meanwhile, where OpenSpiel prints each error and warns in every worker."""
    kept, nowhere = os.dup(_STDERR), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, _STDERR)
    try:
        yield
    finally:
        os.dup2(kept, _STDERR)
        os.close(kept)
        os.close(nowhere)
