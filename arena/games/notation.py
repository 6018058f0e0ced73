"""The ways in which people write a line of moves."""

import re
import statistics
from collections.abc import Iterable, Iterator, Sequence

from arena.common.errors import InputError
from arena.common.text import shorten

from .game import Game
from .shipped.chess import lines

PASS = "pass"
_SHORT_PASSES = ("pa", "ps", "--")
_SQUARE = re.compile(r"[a-z]\d+|pass|pa|ps|--", re.IGNORECASE)
_PAIR = r"[+-]?\d{1,3}\s*,\s*[+-]?\d{1,3}"
_OFFSETS = re.compile(rf"\s*{_PAIR}([\s,;]+{_PAIR})*[\s,;]*")
_SMALLEST_BOARD = 9  # that could not be taken for a line of moves


def origin_and_moves(text: str, game: Game) -> tuple[str, Iterable[str]]:
    """Split a position into its FEN, if it is one of chess and has one, and its moves."""
    if game.is_chess:
        origin, rest = lines.split_fen(text)
        return origin, lines.main_line(rest)
    # A class's move may hold a comma, and only its position can tell.
    return "", moves_in(text, game) if game.lists_every_move else text.split()


def moves_in(text: str, game: Game) -> Iterator[str]:
    """Spaces and commas separate moves, except where a game writes a move with a comma."""
    for word in text.split():
        if game.index_of(word) is not None:
            yield word
        elif game.index_of(bare := word.strip(",;")) is not None:
            yield bare
        else:
            for part in re.findall(r"[^,;]+", word):
                yield from _squares_in(part, game)


def _squares_in(word: str, game: Game) -> list[str]:
    """Squares need nothing between them, as in f5d6c3. A forced pass may be left out."""
    squares = _SQUARE.findall(word)
    if game.index_of(word) is not None or "".join(squares) != word:
        return [word]
    if game.index_of(PASS) is not None:
        squares = [square for square in squares if square.lower() not in _SHORT_PASSES]
    return squares if all(game.index_of(first) is not None for first in squares[:1]) else [word]


def are_offsets(text: str, game: Game) -> bool:
    """Say whether it is pairs of numbers, as in `0,0, 1,-2`, in a game of squares."""
    on_squares = game.move_at and len(game.moves) == game.shape[0] * game.shape[1]
    return bool(on_squares and game.move_texts[0] == "a1" and _OFFSETS.fullmatch(text))


def check_offsets(texts: Sequence[str], game: Game, cure: str = "") -> None:
    """Refuse pairs that would lie nearer to the centre if they were counted from a corner."""
    numbers = [int(number) for text in texts for number in re.findall(r"[+-]?\d+", text)]
    if min(numbers) >= 0 and statistics.fmean(numbers) > min(game.shape) // 2 / 2:
        raise InputError(
            f"{shorten(texts[0].strip())!r} may count from the centre or from a corner. Write "
            f"squares, such as {game.centre_first()[0]}{cure}"
        )


def squares_at_offsets(text: str, game: Game) -> list[str]:
    """Read an opening as Gomocup writes it: columns right of the centre, and rows down."""
    assert game.move_at
    numbers, (rows, columns) = list(map(int, re.findall(r"[+-]?\d+", text))), game.shape
    squares = []
    for right, down in zip(numbers[::2], numbers[1::2], strict=True):
        row, column = rows // 2 + down, columns // 2 + right
        move = game.move_at(row, column) if 0 <= row < rows and 0 <= column < columns else None
        if move is None:
            raise InputError(f"{right},{down} from the centre is off the {rows} by {columns} board")
        squares.append(game.move_texts[move])
    return squares


class Notation:
    """What looks like a game's moves in a file, whether its columns count from 0 or from 1."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.has_columns = game.moves == tuple(range(len(game.moves))) and not game.is_external
        self._names = {text.casefold() for text in game.move_texts}
        if self.has_columns:
            self._names.add(str(len(game.moves)))
        widths = set(map(len, self._names))
        self._width = widths.pop() if len(widths) == 1 else 0

    def words(self, text: str) -> list[str]:
        """Split a line into words, without moves' numbers, brackets, quotes or the .0 of 3.0."""
        words = []
        for word in moves_in(text, self.game):
            if self._is_move(word):
                words.append(word)
            elif not re.fullmatch(r"\d+\.", word):
                words += moves_in(re.sub(r"\.0+(e\+00)?$", "", word.strip("[]()'\"")), self.game)
        return words

    def moves(self, text: str) -> list[str]:
        """Like `words`, but one word such as 4453 is several moves."""
        words, width = self.words(text), self._width
        if width and len(words) == 1:
            pieces = [words[0][start : start + width] for start in range(0, len(words[0]), width)]
            return pieces if all(map(self._is_move, pieces)) else words
        return words

    def are_moves(self, text: str) -> bool:
        moves = self.moves(text)
        return bool(moves) and all(map(self._is_move, moves))

    def starts_with_a_move(self, text: str) -> bool:
        return any(map(self._is_move, self.moves(text)[:1]))

    def is_line(self, text: str) -> bool:
        """Say whether it is several moves."""
        return len(self.moves(text)) > 1 and self.are_moves(text)

    def in_our_form(self, text: str, first_column: int) -> str:
        if are_offsets(text, self.game):
            return " ".join(squares_at_offsets(text, self.game))
        if re.search(r"[\])][\s,;]*[\[(\w]", text):
            raise InputError("holds several lists; write one position a line")
        moves = self.moves(text)
        if first_column:
            from_0 = {str(index + 1): name for index, name in enumerate(self.game.move_texts)}
            if stray := next((move for move in moves if move not in from_0), None):
                raise InputError(f"{shorten(stray)!r} is not a column from 1 to {len(from_0)}")
            moves = [from_0[move] for move in moves]
        return " ".join(moves)

    def is_board(self, text: str) -> bool:
        """No game has as many moves as cells, of only three kinds."""
        size, words = len(self.game.squares()), self.words(text)
        cells = words if len(words) >= size else list("".join(words[:1]))
        has_pieces = self.game.pieces != "numbers" and size >= _SMALLEST_BOARD
        return has_pieces and len(cells) >= size and len(set(cells[:size])) <= 3

    def _is_move(self, word: str) -> bool:
        return word.casefold() in self._names
