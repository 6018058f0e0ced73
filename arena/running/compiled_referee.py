"""Many games at once, between compiled agents that have no clock and make no fault.

They are the games that `referee` would play, without its microseconds of Python at every move.
"""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from arena.agent import Agent
from arena.agent.compiled import GAMES_A_START, TURN, CompiledPlayer, take_turn
from arena.games import Game, Opening, Position
from arena.games.state import BY_TURNS, REASONS, State, is_over
from arena.model.records import NO_CLOCK, ROW_COLUMNS, SEATS, Effort, Row
from arena.native import rng
from arena.native.clock import NANOSECONDS, clock_address, nanoseconds
from arena.native.jit import kernel, portable
from arena.native.memory import record_at, untouched_zeros
from arena.native.moveset import NO_MOVE

Fixture = tuple[int, str, bool]  # a game to play: its seed, its opening, and if the seats swap

_ROOM_FOR_MOVES = 2**20  # of all the games of one call
_RESULTS = np.array(["draw", "first", "second"], object)  # by the seat that won
_REASONS = np.array(REASONS, object)

_Array = np.ndarray[Any, Any]
_SCORESHEET = np.dtype(
    [
        ("seed", "i8"),
        ("opening_plies", "i8"),
        ("turns_at", "i8", (2,)),  # each seat's TURN
        ("plies", "i8"),
        ("winner", "i8"),
        ("reason", "i8"),
        *((field, "i8", (2,)) for field in Effort._fields),  # by seat; the time in nanoseconds
    ]
)


class CompiledReferee:
    def __init__(
        self, game: Game, agents: Sequence[Agent[Any]], players: Sequence[CompiledPlayer]
    ) -> None:
        self._game, self._agents, self._players = game, agents, players
        turns = [player.address for player in self._players]
        self._seatings = np.array([turns, turns[::-1]])
        self._moves = untouched_zeros((_ROOM_FOR_MOVES,), np.int64)
        self._play, self._texts, self._indices = _set_up(game)

    def play(self, fixtures: Sequence[Fixture], seconds: float) -> list[Row]:
        """Play the first games, up to one that ends after `seconds`.

        It stops short of a game that goes wrong, for `referee` to play and explain.
        """
        origin = Opening(fixtures[0][1]).origin  # one call plays from one start
        alike: Iterable[Fixture] = fixtures[:GAMES_A_START]
        if self._game.is_chess:
            alike = itertools.takewhile(lambda each: Opening(each[1]).origin == origin, alike)
        seeds, openings, swapped = zip(*alike, strict=True)
        for agent in self._agents:
            agent.start(seed=0, seat=1)  # each turn brings its own luck
        written = [opening[len(origin) :].split() for opening in openings]
        sheets = np.zeros(len(seeds), _SCORESHEET)
        sheets["seed"], sheets["opening_plies"] = seeds, list(map(len, written))
        sheets["turns_at"] = self._seatings[np.array(swapped, int)]
        opening_moves = np.array([self._indices[m] for moves in written for m in moves], np.int64)
        limits = self._game.max_plies, clock_address(), int(seconds * NANOSECONDS)
        start = Position.set_up(self._game, origin).state
        finished = self._play(start, sheets, opening_moves, self._moves, *limits)
        return self._rows(sheets[:finished], openings, origin and f"{origin} ")

    def _rows(self, sheets: _Array, openings: Sequence[str], lead: str) -> list[Row]:
        plies = sheets["plies"].tolist()
        words = self._texts[self._moves[: sum(plies)]].tolist()
        spans = itertools.pairwise(itertools.accumulate(plies, initial=0))
        columns = {
            "seed": sheets["seed"].tolist(),
            "opening": openings[: len(sheets)],
            "moves": [lead + " ".join(words[start:end]) for start, end in spans],
            "result": _RESULTS[sheets["winner"]].tolist(),
            "ending": ["normal"] * len(sheets),
            "plies": plies,
            **dict.fromkeys(("fault_log", "move_log"), [""] * len(sheets)),
            **dict.fromkeys(("first_least_left", "second_least_left"), [NO_CLOCK] * len(sheets)),
            "reason": _REASONS[sheets["reason"]].tolist(),
        }
        for field in Effort._fields:
            totals = sheets[field] / NANOSECONDS if field == "seconds" else sheets[field]
            columns |= {f"{seat}_{field}": totals[:, n].tolist() for n, seat in enumerate(SEATS)}
        return list(zip(*(columns[name] for name in ROW_COLUMNS), strict=True))


@functools.cache
def _set_up(game: Game) -> tuple[Any, _Array, dict[str, int]]:
    """Give a game's kernel, each move's text, and each text's move."""
    moves = np.zeros(1, np.int64)
    play = game.kernel(_play_games, np.zeros(1, _SCORESHEET), moves, moves, 0, 0, 0)
    texts = game.move_texts
    return play, np.array(texts, object), {text: index for index, text in enumerate(texts)}


@kernel
def _play_games(
    start: State,
    sheets: _Array,
    openings: _Array,
    moves: _Array,
    max_plies: int,
    clock: int,
    most_nanoseconds: int,
) -> int:
    """Give how many it finished. `openings` and `moves` hold one game's moves after another's."""
    began, read, written = nanoseconds(clock), 0, 0
    for number in range(len(sheets)):
        sheet, state = sheets[number], start
        for ply in range(min(max_plies, len(moves) - written)):
            if ply < sheet.opening_plies:
                move = openings[read + ply]
            else:
                move = _timed_move(state, sheet, number, ply, clock)
            if move == NO_MOVE:
                break
            state, moves[written + ply], sheet.plies = state.play(move), move, ply + 1
            if is_over(state):
                break
        if not is_over(state):
            return number
        seat = _seat(state, sheet.plies)
        sheet.winner = 3 - seat if state.lost() else seat if state.mover_has_won() else 0
        sheet.reason = state.reason_for_the_end()
        read, written = read + sheet.opening_plies, written + sheet.plies
        if nanoseconds(clock) - began > most_nanoseconds:
            return number + 1
    return len(sheets)


@portable
def _timed_move(state: State, sheet: Any, number: int, ply: int, clock: int) -> int:
    seat = _seat(state, ply)
    side, luck = seat - 1, rng.draw(rng.stream(sheet.seed, seat), ply)
    turn = record_at(sheet.turns_at[side], TURN)
    turn.game, started = number, nanoseconds(clock)
    move = take_turn(state, turn.choose, sheet.turns_at[side], ply, luck)
    sheet.seconds[side] += nanoseconds(clock) - started
    sheet.turns[side] += 1
    sheet.nodes[side] += turn.nodes
    sheet.searches[side] += turn.depth != 0
    sheet.depths[side] += turn.depth
    sheet.budgets_spent[side] += turn.budget_spent
    return move


@portable
def _seat(state: State, ply: int) -> int:
    return 1 + ply % 2 if state.seat_to_move() == BY_TURNS else state.seat_to_move()
