"""Chess positions in a file: PGN, EPD, FENs, or lines of moves, alone or beside their names.

A book may hold millions, so this only finds them. Each is played out when it is asked for.
"""

import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from arena.common.errors import InputError
from arena.common.text import plural, read_text, shorten
from arena.config.mistakes import Where
from arena.games import Game, Position
from arena.games.shipped.chess import lines, san

log = logging.getLogger(__name__)

Entries = Iterator[tuple[int, str]]  # each position's line in the file, and its text

_MOST_BYTES = 256 * 2**20
_TAG = r'\[\s*(?P<tag>\w+)\s+"(?P<value>.*?)"\s*\]'
_PGN_PART = re.compile(
    _TAG
    + r"""
    | (?P<comment> \{[^}]*\} | ;.* | ^[%\#].* )
    | (?P<stray> \{ )
    | (?P<result> (?:1-0|0-1|1/2-1/2|\*) (?![\w-]) )
    | (?P<moves> [^\s{;]+ (?:\ + (?!1-0|0-1|1/2|\*|\[) [^\s{;]+)* )
    """,
    re.MULTILINE | re.VERBOSE,
)
_USUAL_VARIANTS = ("standard", "chess", "normal", "from position", "")
_COMMENT = re.compile(r"(^|\s)(#|//).*|^[%;].*")
_COLUMN = re.compile(r'(?:[^\t"{]|\{[^}]*\})+')
_CELL_END = re.compile(r'[\t,;|"\[\]\']|: |(?<=\s)(?=1\.)')
_FIRST_MOVE = re.compile(r"1\.(?!\.)")
_LATER_MOVE = re.compile(r"\s*(?:([2-9]|\d\d+)\s*\.|1\s*\.\s*\.)")
_MATE = re.compile(r"#[\s01-]*$")
_COUNTER = re.compile(r"\b(hmvc|fmvn)\s+(\d{1,4})\s*;")


class ChessBook(Mapping[Where, Position]):
    """A file's positions by their places in it, with each line cut after `plies` if given."""

    def __init__(self, game: Game, file: Path, plies: int | None = None) -> None:
        self._game, self._plies, text = game, plies, read_text(file, _MOST_BYTES)
        if file.suffix.lower() == ".json":
            raise InputError(f"{file}: a book is not JSON; write one opening on each line")
        is_pgn = file.suffix.lower() == ".pgn" or re.search(rf"(?m)^\s*{_TAG}", text[:100_000])
        entries = _games_in(text, file) if is_pgn else _lines_in(text, file, plies)
        self._texts: dict[Where, str] = {}
        for line, entry in entries:
            where = Where(str(file), line)
            while where in self._texts:  # several games in one line
                where = where._replace(source=f"{file}, game {len(self._texts) + 1}")
            self._texts[where] = entry
        if not self._texts:
            raise InputError(
                f"{file}: holds no position; write a FEN or a line of moves on each line"
            )

    def __len__(self) -> int:
        return len(self._texts)

    def __iter__(self) -> Iterator[Where]:
        return iter(self._texts)

    def __getitem__(self, where: Where) -> Position:
        try:
            origin, rest = lines.split_fen(self._texts[where])
            moves = lines.main_line(rest)[: self._plies]
            return Position.parse(self._game, " ".join([origin, *moves]))
        except InputError as error:
            raise InputError(f"{where}: {error}") from None


def _games_in(text: str, file: Path) -> Entries:
    """Yield each game of a PGN, which ends at its result or where the next one begins."""
    tags: dict[str, str] = {}
    moves: list[str] = []
    start = line = 1
    counted = depth = 0
    for part in _PGN_PART.finditer(text):
        line, counted = line + text.count("\n", counted, part.start()), part.start()
        tag, words = (part["tag"] or "").lower(), part["moves"] or ""
        if part["stray"]:
            raise InputError(f"{file}:{line}: a comment's {{ has no }}")
        is_next = bool((tag and (moves or tag in tags)) or (moves and _FIRST_MOVE.match(words)))
        if (part["result"] or is_next) and (tag or not depth):
            yield from _game(start, tags, moves, file)
            tags, moves, depth = {}, [], 0
        start = start if tags or moves else line
        if tag:
            tags[tag] = part["value"]
        elif words:
            moves.append(words)
            depth += words.count("(") - words.count(")")
    yield from _game(start, tags, moves, file)


def _game(line: int, tags: dict[str, str], moves: list[str], file: Path) -> Entries:
    if (variant := tags.get("variant", "")).lower() not in _USUAL_VARIANTS:
        raise InputError(
            f"{file}:{line}: is a game of {shorten(variant)}, which arena does not play"
        )
    if moves or "fen" in tags:
        yield line, " ".join([tags.get("fen", ""), *moves])


def _lines_in(text: str, file: Path, plies: int | None) -> Entries:
    names = mates = 0
    for number, whole in enumerate(text.split("\n"), start=1):
        if found := lines.find_fen(whole):
            if not _COMMENT.search(whole[: found.start()]):
                yield number, _with_its_moves(found[0], _COMMENT.sub("", whole[found.end() :]))
        elif line := _COMMENT.sub("", whole).strip():
            if _LATER_MOVE.match(line):
                raise InputError(
                    f"{file}:{number}: starts after the first move. Write each opening on one "
                    "line, with no number of its own; or name the file .pgn"
                )
            moves = _moves_in(_after_its_name(line))
            if _MATE.search(moves) and not (plies and len(_without_numbers(moves.split())) > plies):
                mates += 1  # lists of named openings have Fool's Mate and its like
            elif moves:
                yield number, moves
            names += not moves
    if mates:
        log.info("%s: %s ending in mate left out", file, plural(mates, "line"))
    if names > 1:  # one is a header
        log.info("%s: %s with no moves, such as names, left out", file, plural(names, "line"))


def _with_its_moves(fen: str, rest: str) -> str:
    """Keep the moves after a FEN. Of EPD's operations and of other columns, only counters count."""
    if rest[:1] == " " and (rest.split()[:1] == ["moves"] or _are_moves(rest.split()[:2])):
        return fen + rest
    if len(fields := fen.split()) == lines.EPD_FIELDS and (counters := _COUNTER.findall(rest)):
        return " ".join([*fields, dict(counters).get("hmvc", "0"), dict(counters).get("fmvn", "1")])
    return fen


def _after_its_name(line: str) -> str:
    """Drop a column with a name, which may end in a move, as in "Polish Opening, with d5"."""
    if _COLUMN.fullmatch(line):  # most lines, whose moves need not be read twice
        return line
    columns = _COLUMN.finditer(line)
    return next((line[each.start() :] for each in columns if _are_moves(each[0].split())), line)


def _moves_in(line: str) -> str:
    """Give the moves of a line, which may have other cells too; or "" if it is only a name."""
    cells = [cell for cell in _CELL_END.split(re.sub(r"\{[^}]*\}", " ", line)) if cell.strip()]
    run: list[str] = []
    for cell in cells:
        if _are_moves(cell.split()) and (run or not _LATER_MOVE.match(cell)):
            if run and len(run[0].split()) > 1 and not _LATER_MOVE.match(cell) and "\t" in line:
                break  # the same moves again, in another notation
            run.append(cell)
        elif run:
            break
    moves = " ".join(run)
    is_labelled = bool(run) and run[0] is not cells[0]
    is_lone_word = len(moves.split()) < 2 and not _FIRST_MOVE.match(moves.strip())
    return "" if is_labelled and is_lone_word else moves


def _without_numbers(words: list[str]) -> list[str]:
    return lines.main_line(re.sub(r"[(){}]", " ", " ".join(words)))


def _are_moves(words: list[str]) -> bool:
    """Say whether most look like moves. One that does not is then a slip, to be reported."""
    fits = [san.is_a_move(word) for word in _without_numbers(words)]
    lead = fits.count(True) - fits.count(False)
    return bool(fits) and (lead > 0 or (lead == 0 and fits[0]))  # the first word breaks a tie
