"""A file of positions as people have them: a line of moves each, alone or in a table.

The layout is decided once for the whole file. What fits two layouts is refused, with the cure.
"""

import csv
import logging
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from ..errors import InputError
from ..games import Game, Position
from ..games.position import moves_in
from ..mistakes import Mistakes, Where
from ..text import fold, read_text, shorten

log = logging.getLogger(__name__)

Rows = dict[Where, list[str]]

_HEADING = re.compile(r"(opening|book)?(moves?|positions?|pos|openings?|lines?|sequences?)")
_HEADING_OF_ONE_MOVE = re.compile(r"(move|ply|m)\d+")
_HEADING_OF_RESULT = re.compile(r"score|result|value|eval(uation)?|outcome|winner")
_RESULT = re.compile(r"(?i)[+-]\d+|[+-]?\d*\.\d+|1-0|0-1|1/2-1/2|win|won|loss|lost|draw|[wdl]")
_COMMENT = re.compile(r"(#(?!\d)|(?<![^\W\d])(?<![^\W\d] )#).*")  # but not in `Opening #2`
# A row of a table with line breaks inside a quoted cell.
_CELL_OF_SEVERAL_LINES = re.compile(
    r'^(?:(?:[^"#\n]|#\d)*[,;\t]"[^"\n]*\n[^"]*"|"[^"\n]*\n[^"]*"[,;\t]).*', re.MULTILINE
)
_BLUNDERS_HEADER = "id,agent,ply,position,"
_SMALLEST_BOARD = 9  # that could not be taken for a line of moves
_MOST_NUMBERS_BESIDE_MOVES = 3  # such as wins, draws and losses


def read_positions(
    game: Game, file: Path, first_column: int | None, setting: str
) -> dict[Where, Position]:
    """`setting` shows how the user would state the `first_column`, with {} for the number."""
    notation, text = _Notation(game), read_text(file)
    if text.startswith(_BLUNDERS_HEADER) and not first_column:
        return _blunders(game, file, text)
    lines = _lines(file, text)
    if lines and all(map(notation.is_board, lines.values())):
        raise InputError(
            f"{file}: these are boards, cell by cell. Arena needs the moves that lead to each, "
            f"such as {' '.join(game.move_texts[:2])}"
        )
    if nested := next(
        (where for where, line in lines.items() if re.search(r"\]\W*\[", line)), None
    ):
        raise InputError(f"{nested}: holds several lists; write one position a line")
    cells = _cells_with_moves(lines, notation)
    if not cells:
        raise InputError(f"{file}: holds no position; write one a line, as moves from the start")
    if first_column is None:
        first_column = _first_column(cells, notation, setting)
    elif not notation.counts_from_0:
        raise InputError(f"{file}: the moves of {game.title} are no columns; drop first_column")

    mistakes, positions = Mistakes(), {}
    for where, cell in cells.items():
        try:
            positions[where] = _position(game, notation.moves(cell), first_column)
        except InputError as error:
            mistakes.add(where, "", error)
    mistakes.raise_any()
    where, first = next(iter(positions.items()))
    if notation.words(lines[where].casefold()) != str(first).casefold().split():
        counted = ", its columns being counted from 1" if first_column else ""
        log.info("%s is read as the moves %s%s", where, shorten(str(first)), counted)
    return positions


class _Notation:
    """What looks like a game's moves, whether columns count from 0 or from 1."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.counts_from_0 = game.moves == tuple(range(len(game.moves))) and not game.is_external
        self.last_from_1 = str(len(game.moves))
        self._names = {text.casefold() for text in game.move_texts}
        if self.counts_from_0:
            self._names.add(self.last_from_1)
        widths = set(map(len, self._names))
        self._width = widths.pop() if len(widths) == 1 else 0

    def words(self, cell: str) -> list[str]:
        words = moves_in(cell.replace('"', " "), self.game)
        stripped = (word if self._is_move(word) else word.strip("[]()'") for word in words)
        return list(filter(None, stripped))

    def moves(self, cell: str) -> list[str]:
        """Like `words`, but one word such as 4453 is several moves."""
        words, width = self.words(cell), self._width
        if width and len(words) == 1:
            pieces = [words[0][start : start + width] for start in range(0, len(words[0]), width)]
            return pieces if all(map(self._is_move, pieces)) else words
        return words

    def are_moves(self, cell: str) -> bool:
        moves = self.moves(cell)
        return bool(moves) and all(map(self._is_move, moves))

    def is_spaced(self, cell: str) -> bool:
        return len(self.words(cell)) > 1 and self.are_moves(cell)

    def is_unspaced(self, cell: str) -> bool:
        return len(self.words(cell)) == 1 < len(self.moves(cell))

    def is_board(self, line: str) -> bool:
        """No game has as many moves as cells, of only three kinds."""
        size, words = len(self.game.squares()), self.words(line)
        if self.game.pieces == "numbers" or size < _SMALLEST_BOARD:
            return False
        cells = words if len(words) >= size else list("".join(words[:1]))
        return len(self.game.moves) > 3 and len(cells) >= size and len(set(cells[:size])) <= 3

    def _is_move(self, word: str) -> bool:
        return word.casefold() in self._names


def _blunders(game: Game, file: Path, text: str) -> dict[Where, Position]:
    """The file of `arena accuracy` needs no guess, which its agents' names could upset."""
    rows, mistakes, positions = csv.DictReader(text.split("\n"), restval=""), Mistakes(), {}
    for row in rows:
        if not f"{row['position']}{row.get('kind', '')}".strip():
            continue  # a blank row, or one of totals
        where = Where(str(file), rows.line_num)
        try:
            positions[where] = Position.parse(game, row["position"].removeprefix("'"))
        except InputError as error:
            mistakes.add(where, "", error)
    mistakes.raise_any()
    if not positions:
        raise InputError(f"{file}: holds no position, as no blunder was found")
    return positions


def _lines(file: Path, text: str) -> dict[Where, str]:
    """Without comments and blank lines. A spreadsheet may have filled those with separators."""
    text = _CELL_OF_SEVERAL_LINES.sub(_on_one_line, text)
    lines = (_COMMENT.sub("", line).strip(" \u00a0") for line in text.split("\n"))
    return {
        Where(str(file), number): line
        for number, line in enumerate(lines, start=1)
        if line.strip(' \t,;"\u00a0') and not line.lower().startswith("sep=")
    }


def _on_one_line(row: re.Match[str]) -> str:
    """With blank lines after it, so that the later ones keep their numbers."""
    return row[0].replace("\n", " ") + "\n" * row[0].count("\n")


def _cells_with_moves(lines: dict[Where, str], notation: _Notation) -> dict[Where, str]:
    header, rows = _under_header(_rows(lines, notation), notation)
    columns = _named_columns(header, rows, notation) or _likely_column(rows, notation)
    if columns:
        return {where: " ".join(_pick(row, columns)).strip() for where, row in rows.items()}
    words = {where: notation.words(lines[where]) for where in rows}
    end = -1 if _end_in_results(words) else None
    return {where: " ".join(line[:end]) for where, line in words.items()}


def _end_in_results(words: Rows) -> bool:
    """A result of 1 looks like a move, so it takes other lines of its length to show it."""
    plain = {
        where: line for where, line in words.items() if line and not _RESULT.fullmatch(line[-1])
    }
    if len(plain) == len(words) or not all(len(line) > 1 for line in words.values()):
        return False
    if plain and len(set(map(len, words.values()))) > 1:
        raise InputError(
            f"{next(iter(plain))}: other lines end in a score, and this one may or may not. "
            "Put a comma between the moves and the score"
        )
    return True


def _rows(lines: dict[Where, str], notation: _Notation) -> Rows:
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines.values()]
    in_moves = "".join(notation.game.move_texts)
    uses = {s: sum(s in line for line in unquoted) for s in "\t;," if s not in in_moves}
    separator = max(uses, key=uses.__getitem__)
    if not uses[separator]:
        return _rows_by_spaces(lines, notation)
    return {
        where: next(csv.reader([line.rstrip(separator)], delimiter=separator))
        for where, line in lines.items()
    }


def _rows_by_spaces(lines: dict[Where, str], notation: _Notation) -> Rows:
    """Spaces part cells where moves have none between them, or where a header says so."""
    words = {where: line.split() for where, line in lines.items()}
    unspaced = sum(any(map(notation.is_unspaced, line[:2])) for line in words.values())
    if 2 * unspaced >= len(lines):
        return words
    first, *others = map(fold, next(iter(words.values())))
    is_header = _HEADING.fullmatch(first) and all(map(_HEADING_OF_RESULT.fullmatch, others))
    after_moves = len(others) if is_header else 0
    return {where: line.rsplit(maxsplit=after_moves) for where, line in lines.items()}


def _under_header(rows: Rows, notation: _Notation) -> tuple[list[str], Rows]:
    """The header, if a row before all moves is one. Rows above it are a title."""
    header: list[str] = []
    start = 0
    for number, row in enumerate(rows.values(), start=1):
        if any(map(notation.are_moves, row)):
            break
        names = [fold(cell.strip('"')) for cell in row]
        is_words = len(row) > 1 and all(not name or name[0].isalpha() for name in names)
        if any(map(_HEADING.fullmatch, names)) or (is_words and not header):
            header, start = names, number
    return header, dict(list(rows.items())[start:])


def _named_columns(header: list[str], rows: Rows, notation: _Notation) -> list[int]:
    if len(header) < 2:
        return []
    for where, row in rows.items():
        if len(row) > len(header):
            raise InputError(f"{where}: more cells than the header has; put the moves in quotes")
    named = [n for n, name in enumerate(header) if _HEADING.fullmatch(name)]
    if one_each := [n for n, name in enumerate(header) if _HEADING_OF_ONE_MOVE.fullmatch(name)]:
        return one_each
    # Several may be named alike: `opening` may be a name, and `position` a number.
    columns = _likely_column(rows, notation, named) if len(named) != 1 else named
    if rows and not columns:
        raise _ambiguous(rows)
    return columns


def _likely_column(rows: Rows, notation: _Notation, among: Sequence[int] = ()) -> list[int]:
    """The one column that holds several moves a cell. None if the rows are no table."""
    wide = [row for row in rows.values() if len(row) > 1]
    if not wide or (not among and _is_punctuation(rows, wide, notation)):
        return []
    columns = dict(enumerate(zip_longest(*wide, fillvalue="")))
    with_moves = {
        number: cells
        for number, cells in columns.items()
        if (number in among or not among) and 2 * sum(map(notation.are_moves, cells)) >= len(cells)
    }
    # 0,5 and 11 may each be two moves, but beside anything plainer they are a score.
    for holds_moves in (
        lambda cell: notation.is_spaced(cell) and " " in cell.strip(),
        lambda cell: notation.is_unspaced(cell) and len(cell.strip()) > 2,
        notation.is_spaced,
        notation.is_unspaced,
    ):
        found = [number for number, cells in with_moves.items() if any(map(holds_moves, cells))]
        if len(found) > 1:
            found = [number for number in found if all(map(notation.are_moves, columns[number]))]
            if len(found) != 1:
                raise _ambiguous(rows)
        if found:
            # Beside so many single moves, these could as well be the moves and those the score.
            longest = max(len(notation.moves(cell)) for cell in columns[found[0]])
            if len(with_moves) - 1 > min(longest - 1, _MOST_NUMBERS_BESIDE_MOVES):
                raise _ambiguous(rows)
            return found
    return []


def _is_punctuation(rows: Rows, wide: list[list[str]], notation: _Notation) -> bool:
    """Are the commas typed between moves, as in `3 3, 2 4, 1`?"""
    if not all(notation.are_moves(cell) for row in wide for cell in row):
        return False
    is_typed = all(row[1].startswith(" ") for row in wide)
    shapes = {tuple(len(notation.words(cell)) for cell in row) for row in wide}
    if is_typed and len(wide) < len(rows):
        return True
    if is_typed and shapes == {(2, 1)}:  # three moves, or two and a result
        raise _ambiguous(rows)
    by_turns = all(set(shape[:-1]) == {2} and shape[-1] <= 2 for shape in shapes)
    return by_turns and shapes != {(2, 1)}


def _pick(row: list[str], columns: list[int]) -> list[str]:
    return [row[column] for column in columns if column < len(row)]


def _ambiguous(rows: Rows) -> InputError:
    return InputError(
        f"{next(iter(rows))}: cannot tell which cells are moves. In a header row, call their "
        "column `moves`, and no other `moves`, `opening`, `position` or `line`. If each move has a "
        "column, call those `move1`, `move2` and so on"
    )


def _first_column(cells: dict[Where, str], notation: _Notation, setting: str) -> int:
    """Spaced moves are arena's own notation unless they show otherwise. Unspaced ones vary."""
    if not notation.counts_from_0:
        return 0
    used = {move for cell in cells.values() for move in notation.moves(cell)}
    if {"0", notation.last_from_1} <= used:
        where = next(w for w, cell in cells.items() if notation.last_from_1 in notation.moves(cell))
        raise InputError(
            f"{where}: {notation.last_from_1} is a column only if they count from 1, but the file "
            "has a 0 too. If that is a score, put a comma before each score"
        )
    if "0" in used:
        return 0
    if notation.last_from_1 in used:
        return 1
    for where, cell in cells.items():
        if notation.is_unspaced(cell):
            raise InputError(
                f"{where}: {shorten(cell)} may count columns from 0 or from 1, and no line shows "
                f"which. State it with `{setting.format(0)}` or `{setting.format(1)}`"
            )
    return 0


def _position(game: Game, moves: list[str], first_column: int) -> Position:
    if first_column:
        from_1 = {str(index + 1): text for index, text in enumerate(game.move_texts)}
        if stray := next((move for move in moves if move not in from_1), None):
            raise InputError(f"{shorten(stray)!r} is not a column from 1 to {len(from_1)}")
        moves = [from_1[move] for move in moves]
    return Position.parse(game, " ".join(moves))
