"""A file of positions as people have them: a line of moves each, alone or in a table.

The moves are the same cells of every row. Each choice of cells that the file allows is tried, and
exactly one must give legal lines.
"""

import contextlib
import csv
import json
import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from arena.common.errors import InputError, RulesError
from arena.common.text import fold, in_natural_order, read_text, shorten
from arena.config.mistakes import Mistakes, Where
from arena.games import Game, Position, notation
from arena.games.notation import Notation

from .chess_books import ChessBook

log = logging.getLogger(__name__)

Rows = dict[Where, list[str]]
Lines = dict[Where, str]

_COMMENT = re.compile(r'("[^"]*")|(#(?!\d)|(?<![^\W\d])(?<![^\W\d] )#).*|^sep=.*', re.MULTILINE)
_MOVES = re.compile(r"(opening|book)?(moves?|pos(itions?)?|openings?|lines?|sequences?|offsets)")
_ONE_MOVE = re.compile(r"(move|ply|col(umn)?|[a-z])\d+")
_BESIDE_MOVES = re.compile(r"id|name|score|result|value|eval(uation)?|outcome|winner")
_INDEX = re.compile(r"|index|unnamed:\d+")  # as pandas heads it
_LABEL = re.compile(r"[^\W\d]{2}.*|\d+[.):]")
_NUMBER = re.compile(r"\s*[+-]?\d+([.,]\d+)?\s*")
_RESULT = re.compile(r"(?i)[+-]\d+|[+-]?\d*\.\d+|1-0|0-1|1/2-1/2|win|won|loss|lost|draw|[wdl]")
_KIND_OF_BLUNDER = re.compile(r"(win|draw)_to_(draw|loss)")
_BLUNDERS = "id,agent,ply,position,"  # in which a # belongs to an agent's name
_ROWS_TO_SUSPECT_WINNERS = 5  # that all end in 0, 1 or 2
_MOST_NUMBERS_IN_A_ROW = 4  # where the moves are one of them, as in `4453 -2 2014 37`
_WHOLE_ROW = slice(0, None)
_BOARDS = "these are boards, cell by cell. Arena needs the moves that lead to each"
_WHAT_TO_STATE = (
    "Say so in a first line: `moves` if there are only moves, or else a name for each column, "
    "such as `moves result`, `id,moves` or `move1,move2,result`"
)


def read_positions(
    game: Game, file: Path, first_column: int | None, setting: str, plies: int | None = None
) -> Mapping[Where, Position]:
    """Read a file's positions. `setting` shows how to state `first_column`, with {} for it.

    In chess, `plies` cuts each line.
    """
    written = Notation(game)
    if first_column is not None and not written.has_columns:
        raise InputError(f"{file}: the moves of {game.title} are no columns; drop first_column")
    if game.is_chess:
        return ChessBook(game, file, plies)
    rows, is_table = _rows(file, game)
    fitting = []
    error = InputError(f"{file}: holds no position; write one a line, as moves from the start")
    for lines in filter(None, _readings(rows, is_table, written)):
        try:
            if (positions := _positions(lines, written, first_column, setting)) not in fitting:
                fitting.append(positions)
        except RulesError:
            raise
        except InputError as misfit:
            error = misfit
    if not fitting:
        raise error
    where, first = next(iter(fitting[0].items()))
    if len(fitting) > 1:
        other = repr(shorten(str(fitting[1][where]))) if where in fitting[1] else "a header"
        both = f"this may be {shorten(str(first))!r} or {other}"
        raise InputError(f"{where}: cannot tell which cells are moves: {both}. {_WHAT_TO_STATE}")
    top = " ".join(next(iter(rows.values())))
    if top.casefold().split() != str(first).casefold().split():
        log.info("%s is read as the moves %s", where, shorten(str(first)))
    return fitting[0]


def _rows(file: Path, game: Game) -> tuple[Rows, bool]:
    """Split a file into rows of cells, and say whether more than spaces part the cells."""
    text = read_text(file)
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        lists = json.loads(text)
        if set(map(type, lists)) == {list}:
            numbered = enumerate(lists, start=1)
            return {Where(f"{file}, list {n}"): list(map(str, row)) for n, row in numbered}, True
    text = text if text.startswith(_BLUNDERS) else _COMMENT.sub(r"\1", text)
    lines = text.replace("\u00a0", " ").split("\n")
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    in_moves = "".join(game.move_texts)
    uses = {mark: sum(mark in line for line in unquoted) for mark in "\t;," if mark not in in_moves}
    filled = sum(bool(line.strip()) for line in lines)
    is_parted = 3 * max(uses.values()) > filled  # a rarer mark is just part of a name
    separator = max(uses, key=uses.__getitem__) if is_parted else " "
    if separator in ";\t":  # such a spreadsheet writes a half as 0,5
        lines = [re.sub(r"(?<=[;\t])(-?[01]),(?=\d+\s*($|[;\t]))", r"\1.", line) for line in lines]
    padded = (line.rstrip(f"{separator} ") + "\n" for line in lines)
    reader = csv.reader(padded, delimiter=separator, skipinitialspace=separator == " ", strict=True)
    try:
        rows = {Where(str(file), reader.line_num): row for row in reader}
    except csv.Error as error:
        raise InputError(f"{file}:{reader.line_num}: {error}; look at its quotes") from None
    return {w: row for w, row in rows.items() if "".join(row).strip("[] \t")}, separator != " "


def _readings(rows: Rows, is_table: bool, written: Notation) -> Iterator[Lines]:
    """Yield the text of each row's moves, once for each way in which the file can be read."""
    header, rows = _under_header(rows, is_table, written)
    whole = {where: ",".join(row) for where, row in rows.items()}
    if rows and all(notation.are_offsets(text, written.game) for text in whole.values()):
        if "offsets" not in header:
            notation.check_offsets([*whole.values()], written.game, ", or a first line `offsets`")
        yield whole
        return
    named = _named_cells(header, rows, is_table, written)
    top, *rest = rows.values() or [list[str]()]
    # pandas may have numbered the columns, or the file may start with a count of its lines.
    is_lone = top in (["0"], [str(len(rest))]) and all(len(row) > 1 for row in rest)
    is_numbered = bool(rest) and (is_lone or (is_table and _counts_up(top, 0)))
    has_unknown_header = not named and any(name[1:].isalpha() for name in header)
    for cells in named or _likely_cells(rows, is_table, written):
        if has_unknown_header and cells.stop != cells.start + 1:
            raise InputError(
                f"{next(iter(rows))}: cannot tell which cells are moves. {_WHAT_TO_STATE}"
            )
        lines = {
            w: " ".join(row[cells]) for w, row in rows.items() if _has_moves(w, row, cells, written)
        }
        yield lines
        if is_numbered and not header:
            yield dict(list(lines.items())[1:])


def _has_moves(where: Where, row: list[str], cells: slice, written: Notation) -> bool:
    """Say whether a row is a position, rather than a heading or a total."""
    if "".join(row[cells]).strip() or _KIND_OF_BLUNDER.fullmatch(row[-1]):
        return True  # a blunder at the first move has no moves before it
    words = [cell for cell in row if cell.strip() and not _NUMBER.fullmatch(cell)]
    if not words or any(map(written.is_line, words)):
        raise InputError(f"{where}: has no moves where the other rows do; mend or remove the line")
    return False


def _under_header(rows: Rows, is_table: bool, written: Notation) -> tuple[list[str], Rows]:
    """Split off the header, if one stands before all moves, and drop any index column."""
    header, start = list[str](), 0
    for number, row in enumerate(rows.values(), start=1):
        names = list(map(fold, row))
        if _INDEX.fullmatch(names[0]) and _counts_up([n for n in names if n.isdecimal()], 0):
            header, start = names, number
        is_data = any(written.starts_with_a_move(cell) or _NUMBER.fullmatch(cell) for cell in row)
        if is_data or written.is_board(" ".join(row)):
            break
        others = [n for n in names if not (_MOVES.fullmatch(n) or _ONE_MOVE.fullmatch(n))]
        names_moves = others != names and (is_table or all(map(_BESIDE_MOVES.fullmatch, others)))
        if names_moves or (is_table and names[1:] and not header):
            header, start = names, number
    index = sum(bool(_INDEX.fullmatch(name)) for name in header[:2])
    return header[index:], {where: row[index:] for where, row in list(rows.items())[start:]}


def _named_cells(header: list[str], rows: Rows, is_table: bool, written: Notation) -> list[slice]:
    named = [n for n, name in enumerate(header) if _MOVES.fullmatch(name)]
    one_each = [n for n, name in enumerate(header) if _ONE_MOVE.fullmatch(name)]
    if named and not is_table:
        return [slice(named[0], named[0] + 1 - len(header) or None)]
    if named and len(header) == 1:  # any other column lacks a name
        likely = _likely_cells(rows, is_table, written)
        return [_WHOLE_ROW] if _WHOLE_ROW in likely else likely
    for where, row in rows.items():
        if (named or one_each) and len(row) > len(header):
            raise InputError(f"{where}: more cells than the header has; put the moves in quotes")
    if one_each and not (named and _columns_of_lines([*rows.values()], named, written)):
        names = header[cells := slice(one_each[0], one_each[-1] + 1)]
        if len(names) > len(one_each) or names != in_natural_order(names):
            raise InputError(
                f"{next(iter(rows), '')}: put the moves' columns together, and in order"
            )
        return [cells]
    # Several may be named alike: `opening` may be a name, and `moves` a count.
    return [slice(n, n + 1) for n in _columns_of_lines([*rows.values()], named, written) or named]


def _likely_cells(rows: Rows, is_table: bool, written: Notation) -> list[slice]:
    """Guess where the moves are: in one cell, or in the whole row but for a label or result."""
    widths, parted = set(map(len, rows.values())), [row for row in rows.values() if row[1:]]
    columns = _columns_of_lines(parted, [*range(max(widths, default=0))], written)
    turns = (written.moves(cell) for row in parted for cell in row)
    is_typed = all(row[1].startswith(" ") for row in parted) and all(0 < len(t) <= 2 for t in turns)
    cells = [cell for row in parted for cell in row]
    are_squares = not is_table and all(written.are_moves(c) and c[0].isalpha() for c in cells)
    are_cells = is_table or len(widths) == 1 or not any(written.are_moves(r[1]) for r in parted)
    if columns and are_cells and not (is_typed or are_squares):
        return [slice(n, n + 1) for n in columns]
    if len(parted) < len(rows):
        return [_WHOLE_ROW]
    firsts, lasts = ([row[end].strip("[]() ") for row in parted] for end in (0, -1))
    is_index = is_table and len(rows) > 2 and (_counts_up(firsts, 0) or _counts_up(firsts, 1))
    starts = [0, 1] if is_index or all(map(_LABEL.fullmatch, firsts)) else [0]
    is_a_line_and_one = is_table and columns == [0] and widths == {2}  # as in `3 3, 5`
    ends = [None, -1] if is_a_line_and_one or _may_be_results(lasts, widths) else [None]
    return [slice(start, end) for start in starts for end in ends]


def _columns_of_lines(rows: list[list[str]], among: list[int], written: Notation) -> list[int]:
    """Find the columns with several moves in a cell. A number counts only if nothing else does."""
    lines = [(n, row[n]) for row in rows for n in among if row[n:] and written.is_line(row[n])]
    plain = {n for n, cell in lines if not _NUMBER.fullmatch(cell)}
    numbers = {n for n, cell in lines if n < 2 and re.search(r"\d{3}", cell)}
    return sorted(plain or (numbers if len(among) <= _MOST_NUMBERS_IN_A_ROW else ()))


def _may_be_results(cells: list[str], widths: set[int]) -> bool:
    plain = {cell for cell in cells if not _RESULT.fullmatch(cell)}
    if any(map(_RESULT.fullmatch, cells)):
        return plain <= {"0", "1"} or (len(widths) == 1 and all(map(str.isdecimal, plain)))
    usual = {"0", "1", "2"} if len(cells) >= _ROWS_TO_SUSPECT_WINNERS else {"0", "1"}
    return len(cells) > 1 and plain <= usual


def _counts_up(cells: list[str], first: int) -> bool:
    return bool(cells) and cells == [str(number) for number in range(first, first + len(cells))]


def _positions(
    lines: Lines, written: Notation, first_column: int | None, setting: str
) -> dict[Where, Position]:
    """Play out each line, and raise `InputError` unless all are legal."""
    if first_column is None:
        first_column = _first_column(lines, written, setting) if written.has_columns else 0
    mistakes, positions = Mistakes(), {}
    for where, line in lines.items():
        try:
            positions[where] = Position.parse(written.game, written.in_our_form(line, first_column))
        except RulesError:
            raise
        except InputError as error:
            mistakes.add(where, "", _BOARDS if written.is_board(line) else error)
    mistakes.raise_any()
    return positions


def _first_column(lines: Lines, written: Notation, setting: str) -> int:
    """Tell whether columns count from 0 or 1. Spaced moves count from 0 unless they show not."""
    used = {move: where for where, line in reversed(lines.items()) for move in written.moves(line)}
    last = str(len(written.game.moves))
    if last in used and "0" in used:
        raise InputError(
            f"{used[last]}: {last} is a column only if they count from 1, but the file has a 0 "
            "too. If that is a score, put a comma before each score"
        )
    if last in used or "0" in used:
        return int(last in used)
    for where, line in lines.items():
        if written.moves(line) != written.words(line):
            raise InputError(
                f"{where}: {shorten(line)} may count columns from 0 or from 1, and no line shows "
                f"which. State it with `{setting.format(0)}` or `{setting.format(1)}`"
            )
    return 0
