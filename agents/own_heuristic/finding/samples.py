"""Games in which to try a heuristic and its move code: the same ones every time."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.games import Game, Position
from arena.games.picture import winning_squares
from arena.native import rng

from ..calling.features import forced_board, winner_of
from ..calling.leaf import Leaf, has_pits, view_of

_GAMES, _POSITIONS_A_GAME = 24, 4
_LONGEST_GAME, _LONGEST_IN_CHESS = 400, 100  # plies
_TRIES_TO_GO_ON = 4
_NEAR = 2  # moves in natural order
_MOST_GAMES_FOR_WINS, _WINS = 150, 16
_CLEAR_SHARE = 0.6  # of the discs
_LEAST_LONG_GAMES, _MOST_LONG_GAMES = 4, 30


@functools.cache
def positions(game: Game) -> list[Position]:
    """Give unfinished positions from every stage. Any few that come first are varied too."""
    found = []
    for turn in range(_POSITIONS_A_GAME):
        for key in range(_GAMES):
            line = _game(game, key)
            if unfinished := line[2:-1] or line[:-1]:
                stage = (key + turn) % _POSITIONS_A_GAME  # 0 is just before the end
                back = stage and rng.below(rng.draw(key, turn), len(unfinished))
                found.append(unfinished[-1 - back])
    return found


@functools.cache
def numbers_written(game: Game) -> tuple[int, int] | None:
    """Give each player's own number, on a board of numbers where each only ever writes one."""
    written: dict[int, set[int]] = {1: set(), 2: set()}
    for key in range(_GAMES if game.files and game.pieces == "numbers" else 0):
        for before, after in itertools.pairwise(_game(game, key)):
            written[before.to_move].update(after.board[after.board != before.board].tolist())
    first, second = (own - {0} for own in written.values())
    are_their_own = len(first) == len(second) == 1 and first != second
    return (first.pop(), second.pop()) if are_their_own else None


@functools.cache
def won_games(game: Game) -> list[Position]:
    """Give the ends of games that one side has clearly won."""
    if game.is_chess:  # where a random game is mostly drawn
        return []
    ends = (_game(game, key)[-1] for key in range(_MOST_GAMES_FOR_WINS))
    return list(itertools.islice(filter(_is_clearly_won, ends), _WINS))


def _is_clearly_won(position: Position) -> bool:
    if not (winner := position.winner):
        return False
    if position.game.family == "othello":  # in which discs are not always good to have
        board = position.board
        corners = np.sum(board[:: len(board) - 1, :: len(board) - 1] == winner)
        return bool(board.all() and corners >= 3 and np.mean(board == winner) > _CLEAR_SHARE)
    if position.game.family == "ultimate":  # a heuristic need not know that a count of boards wins
        return bool(winning_squares(position))
    return True


@functools.cache
def _game(game: Game, key: int) -> list[Position]:
    """Uniform play ends early and scatters its pieces. So some games go on, and some cluster."""
    goes_on, clusters = key % 2 == 1, key % 3 == 2 and not game.is_chess
    line, longest = [Position.parse(game)], _LONGEST_IN_CHESS if game.is_chess else _LONGEST_GAME
    while (position := line[-1]).legal and len(line) < longest:
        luck, moves = rng.draw(key, len(line)), position.legal
        if clusters and position.history:
            moves = tuple(m for m in moves if abs(m - position.history[-1]) <= _NEAR) or moves
        for attempt in range(_TRIES_TO_GO_ON if goes_on else 1):
            child = position.after(moves[rng.below(rng.draw(luck, attempt), len(moves))])
            if not child.is_over:
                break
        line.append(child)
    return line


@functools.cache
def long_games(game: Game) -> list[list[Position]]:
    """Give unfinished games in which, between them, each player gets to every square.

    They stop before a pass, which programs make in too many ways.
    """
    start = Position.parse(game)
    unplayed = {(player, move) for player in (1, 2) for move in game.squares_of_moves}
    needs_many = has_pits(game) or game.block or game.pieces == "tokens"
    games: list[list[Position]] = []
    while len(games) < (_MOST_LONG_GAMES if unplayed or needs_many else _LEAST_LONG_GAMES):
        games.append(list(_long_game(start, len(games), unplayed)))
        if game.family == "othello" and len(games) > 2 * _LEAST_LONG_GAMES and len(unplayed) <= 8:
            break  # nobody plays on the four squares that start with a disc
    return games


def _long_game(position: Position, key: int, unplayed: set[tuple[int, int]]) -> Iterator[Position]:
    while position.legal[0] in position.game.squares_of_moves:
        yield position
        player, luck = position.to_move, rng.draw(key, len(position.history))
        ranks: dict[int, Any] = {
            m: ((player, m) not in unplayed, rng.draw(luck, m)) for m in position.legal
        }
        if position.game.block:
            ranks = {m: (_faults(position.after(m), key), *rank) for m, rank in ranks.items()}
        children = ((move, position.after(move)) for move in sorted(ranks, key=ranks.__getitem__))
        if not (found := next((each for each in children if not each[1].is_over), None)):
            return
        unplayed.discard((player, found[0]))
        position = found[1]


def _faults(position: Position, key: int) -> int:
    """Programs differ on where one may go when sent to a small board that is won.

    So a third of the games put that off, and a third fill the boards without winning them.
    """
    view = view_of(Leaf.of(position, 1, 1), position.game)
    if key % 3 == 1:
        return forced_board(view, "board") is None
    return sum(winner_of(view, board) > 0 for board in range(9)) if key % 3 == 2 else 0
