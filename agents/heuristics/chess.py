"""Chess heuristics, on the bitboards drawn in `arena.games.shipped.chess.squares`.

`squares` gives each kind of piece a table, which is its worth plus a weight times a pattern:

    pawn                     its steps forward; twice as much on the four middle files
    knight, bishop, queen    its nearness to the centre: 0 in a corner, and 6 in the middle
    rook                     1 on the two middle files, and 2 on the seventh rank
    king, among pieces       1 on its first rank, and 2 more there in a wing, where it castles
    king, in an endgame      its nearness to the centre
"""

import numpy as np

from arena.games.shipped.chess import CHESS
from arena.games.shipped.chess.board import Board
from arena.games.shipped.chess.rules import Chess
from arena.games.shipped.chess.squares import FILES, SQUARES, WHITE, all_but_first
from arena.native.bits import lowest_bit, popcount
from arena.native.jit import portable

from .registry import Floats, heuristic, weighed

_WORTH = (100, 300, 300, 500, 900)  # pawn, knight, bishop, rook and queen
_PLACING = (4, 10, 5, 10, 2, 15, 10)  # of each pattern, in the order of their tables
_FOR_A_MOVE = 3
_MOST_PIECES_IN_AN_ENDGAME = 2  # of the other side, besides its pawns and its king

_RANK, _FILE = np.divmod(np.arange(SQUARES), FILES)  # as White sees them
_CENTRAL_FILE, _CENTRAL_RANK = (np.minimum(line, FILES - 1 - line) for line in (_FILE, _RANK))
_CENTRAL = _CENTRAL_FILE + _CENTRAL_RANK
_PATTERNS = np.array(
    [
        (_RANK - 1) * (1 + (_CENTRAL_FILE >= 2)),
        _CENTRAL,
        _CENTRAL,
        (_CENTRAL_FILE == 3) + 2 * (_RANK == 6),
        _CENTRAL,
        (_RANK == 0) * (1 + 2 * np.isin(_FILE, (1, 2, 6))),
        _CENTRAL,
    ]
)
_KING_AMONG_PIECES, _KING_IN_AN_ENDGAME = 5, 6
_A_SIDE = _PATTERNS.size + 1  # its tables, and then the weight of a move
_FLIPPED = SQUARES - FILES  # turns a square into the one that Black sees


def _tables(*sides: Floats) -> Floats:
    def of_a_side(weights: Floats) -> Floats:
        worth, placing, for_a_move = np.split(weights, np.cumsum([len(_WORTH), len(_PLACING)]))
        tables = np.append(worth, (0, 0))[:, None] + placing[:, None] * _PATTERNS
        return np.append(tables, for_a_move.sum())

    return np.concatenate(list(map(of_a_side, sides)))


@portable
def _counts(board: Board, own: int) -> tuple[int, ...]:
    pawns, knights, bishops, rooks, queens, _ = board.by_kind()
    minor = popcount(knights & own), popcount(bishops & own)
    return popcount(pawns & own), *minor, popcount(rooks & own), popcount(queens & own)


@portable
def _total(pieces: int, table: Floats, start: int, flip: int) -> float:
    total = 0.0
    while pieces:
        total += table[start + (lowest_bit(pieces) ^ flip)]
        pieces = all_but_first(pieces)
    return total


@portable
def _placed(board: Board, side: int, table: Floats, start: int) -> float:
    own, kinds, flip = board.pieces_of(side), board.by_kind(), 0 if side == WHITE else _FLIPPED
    total = 0.0
    for kind in range(len(_WORTH)):
        total += _total(kinds[kind] & own, table, start + SQUARES * kind, flip)
    attackers = popcount(board.pieces_of(1 - side) & ~(board.pawns | board.kings))
    king = _KING_IN_AN_ENDGAME if attackers <= _MOST_PIECES_IN_AN_ENDGAME else _KING_AMONG_PIECES
    return total + _total(board.kings & own, table, start + SQUARES * king, flip)


@portable
def _lead_by_squares(board: Board, table: Floats) -> float:
    return _placed(board, board.side, table, 0) - _placed(board, 1 - board.side, table, _A_SIDE)


@heuristic(CHESS.family, weights=_WORTH)
def material(state: Chess, table: Floats, last_move: int) -> float:
    """The worth of a pawn, a knight, a bishop, a rook and a queen."""
    board = state.board
    return weighed(_counts(board, board.mover), _counts(board, board.waiter), table)


@heuristic(CHESS.family, weights=_WORTH + _PLACING, table=_tables, default=True)
def squares(state: Chess, table: Floats, last_move: int) -> float:
    """Material; then square tables for those five pieces, the king, and the king in an endgame."""
    return _lead_by_squares(state.board, table)


@heuristic(CHESS.family, weights=(*_WORTH, *_PLACING, _FOR_A_MOVE), table=_tables)
def combined(state: Chess, table: Floats, last_move: int) -> float:
    """As squares, and then the worth of a legal move."""
    ours, theirs = state.move_counts()
    for_moves = ours * table[_A_SIDE - 1] - theirs * table[2 * _A_SIDE - 1]
    return float(_lead_by_squares(state.board, table) + for_moves)
