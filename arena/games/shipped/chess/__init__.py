"""Chess, on bitboards.

squares, moves     the numbers of both, and what a piece attacks
board, generation  how the pieces move, and going through the legal moves
rules, past        a game's state: a board, with the draws that depend on earlier ones
fairness           whether a random opening has given anything away
fen, san, lines    how people write a position, a move, and a line of moves
"""

from arena.games.family import letters, numbers
from arena.games.game import Game

from . import fen
from .moves import TEXTS
from .past import MOST_PLIES, with_frames
from .squares import FILES, NAMES, RANKS

_START = fen.read(fen.START)


def _from_the_centre(move: str) -> int:
    """Give the square of twice the distance of a move's target."""
    rank, file = divmod(NAMES.index(move[2:4]), FILES)
    return (2 * rank - RANKS + 1) ** 2 + (2 * file - FILES + 1) ** 2


CHESS = Game(
    name="chess",
    family="chess",
    title="Chess",
    start=_START,
    start_as_compiled=_START._replace(past=0),
    caller=with_frames,
    moves=TEXTS,
    notation="written as in e4, Nf3, O-O or e8=Q, or else as in e2e4 or e7e8q",
    centre_order=tuple(sorted(TEXTS, key=_from_the_centre)),
    shape=(RANKS, FILES),
    move_at=None,
    max_plies=MOST_PLIES,
    pieces="chessmen",
    row_labels=numbers(RANKS)[::-1],
    column_labels=letters(FILES),
)
