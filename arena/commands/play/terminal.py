"""Playing, watching and replaying in a terminal."""

import contextlib
import os
import shutil
import textwrap
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TextIO

from arena.agent import Analysis, Fault
from arena.common.errors import InputError
from arena.common.text import find
from arena.games import BLOCKED, EMPTY, Game, Position
from arena.games.game import Square
from arena.games.picture import Cell, gaps, moves_off_the_board, picture
from arena.games.shipped.chess.squares import COLOURS, FIGURINES
from arena.model.records import SEATS

from .explanation import (
    as_shown,
    block_in_play,
    block_name,
    effort_in_words,
    hint_in_words,
    printable,
    read_move,
    score_in_words,
    short_text,
)
from .game import LiveGame, Replay, Reply
from .players import Side, read_starter

_PLAYER_COLOURS = {1: "1;38;5;33", 2: "1;38;5;214"}  # blue and orange suit colour-blind eyes
_BOLD, _FAINT, _REVERSED = "1", "38;5;244", "7"
_CHESS_SQUARES, _LAST_SQUARE = ("48;5;180", "48;5;137"), "48;5;143"
_CHESSMEN = ("38;5;16", "38;5;231")  # Black's and White's
_AS_TEXT = "\ufe0e"  # or a pawn may be drawn as an emoji
_FANCY = "●·▒─│┌┬┐├┼┤└┴┘"
_AS_ASCII = str.maketrans(_FANCY, "o.#-|+++++++++")
_WIDTH = 80
_QUIT = ("quit", "q", "exit")
_REPLAY_KEYS = "Enter: next, b: back, a number: that move, e: end, q: quit"


@dataclass(frozen=True)
class Look:
    """Whether a stream can show colour and Unicode, and how pieces are written on it."""

    colour: bool = False
    unicode: bool = False

    @classmethod
    def of(cls, stream: TextIO) -> "Look":
        # The old Windows console prints colour codes as they are; the newer ones name themselves.
        capable = os.name != "nt" or bool({"WT_SESSION", "TERM_PROGRAM", "TERM"} & set(os.environ))
        refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        encoding = (stream.encoding or "").lower()
        return cls(stream.isatty() and capable and not refused, encoding.startswith("utf"))

    def paint(self, text: str, colour: str) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if self.colour else text

    def mark(self, game: Game, player: int) -> str:
        if game.pieces == "chessmen":
            return COLOURS[player - 1]
        discs = game.pieces == "discs" and self.colour and self.unicode
        return "●" if discs else "XO"[player - 1]

    def piece(self, game: Game, player: int) -> str:
        return self.paint(self.mark(game, player), _PLAYER_COLOURS[player])

    def side(self, game: Game, player: int) -> str:
        """Name a side by its piece, or by its seat if the board shows none."""
        has_no_mark = not game.has_cells or (game.pieces == "numbers" and not game.owner_at)
        return SEATS[player - 1] if has_no_mark else self.piece(game, player)


def text_board(position: Position, look: Look) -> str:
    if not position.game.has_cells:
        return printable(position.text)
    text = "\n".join(line.rstrip() for line in _Board(position, look).lines())
    return text if look.unicode else text.translate(_AS_ASCII)


class _Board:
    """A position as lines of text. Without colour, letters and brackets still tell everything."""

    def __init__(self, position: Position, look: Look) -> None:
        self._game = game = position.game
        self._look, self._cells, self._gaps = look, picture(position), gaps(position)
        self._in_play = block_in_play(position)
        self._labelled = bool(game.row_labels or game.column_labels)
        texts = [cell.label or self._empty_sign(cell) for cell in self._cells.values()]
        if game.move_at and not self._labelled:
            texts += [short_text(game, move) for move in game.squares_of_moves]
        least = 2 if game.pieces == "numbers" else 1  # so that few moves change the width
        self._width = max(least, *map(len, (*texts, *game.column_labels)))
        self._margin = max(map(len, game.row_labels), default=bool(self._gaps)) + 2
        # Without labels or blocks, a line around every cell shows the grid.
        is_open = self._labelled and game.pieces != "numbers"
        size = game.block or (max(game.shape) if is_open else 1)
        self._row_groups, self._column_groups = (
            [range(start, min(start + size, length)) for start in range(0, length, size)]
            for length in game.shape_as_drawn
        )

    def lines(self) -> list[str]:
        lines = self._labels(self._game.top_labels)
        for rows in self._row_groups:
            lines.append(self._rule("├┼┤" if rows[0] else "┌┬┐", above=rows[0]))
            lines += map(self._row, rows)
        return [*lines, self._rule("└┴┘"), *self._labels(self._game.column_labels)]

    def _labels(self, labels: tuple[str, ...]) -> list[str]:
        if not labels:
            return []
        groups = (
            "".join(printable(labels[column]).center(self._width + 2) for column in columns)
            for columns in self._column_groups
        )
        return [" " * (self._margin + 1) + " ".join(groups)]

    def _rule(self, corners: str, above: int | None = None) -> str:
        spans = [self._span(columns, above) for columns in self._column_groups]
        joints = [corners[0], *corners[1] * (len(spans) - 1), corners[2]]
        if self._gaps and above:  # a store spreads over both rows
            spans[0] = spans[-1] = " " * (self._width + 2)
            joints[:2], joints[-2:] = "│├", "┤│"
        line = " " * self._margin
        for joint, span in zip(joints, [*spans, ""], strict=True):
            line += self._look.paint(joint, _FAINT) + span
        return line

    def _span(self, columns: range, above: int | None) -> str:
        """Draw the top edge of a group of columns. A block's carries its name, or its winner."""
        game, length = self._game, len(columns) * (self._width + 2)
        if not game.block or above is None:
            return self._look.paint("─" * length, _FAINT)
        cell = self._cells[above, columns[0]]
        move = game.index_of(cell.move)
        name = "" if move is None else block_name(game, move)
        if name and name == self._in_play:
            return self._look.paint(f"[{name}]".center(length, "="), _BOLD)
        if cell.owner:
            won = f" {self._look.mark(game, cell.owner)} won ".center(length, "─")
            return self._look.paint(won, _PLAYER_COLOURS[cell.owner])
        return self._look.paint((name and f" {name} ").center(length, "─"), _FAINT)

    def _row(self, row: int) -> str:
        game, bar = self._game, self._look.paint("│", _FAINT)
        label = printable(game.row_labels[row]) if game.row_labels else ""
        margin = f"{label} ".rjust(self._margin)
        owners = {cell.owner for square, cell in self._cells.items() if square[0] == row} - {0}
        if self._gaps and not game.row_labels and len(owners) == 1:
            margin = f" {self._look.piece(game, owners.pop())} "
        groups = (
            "".join(self._cell((row, column)) for column in columns)
            for columns in self._column_groups
        )
        return margin + bar + bar.join(groups) + bar

    def _cell(self, square: Square) -> str:
        look, width, cell = self._look, self._width + 2, self._cells[square]
        left, right = "[]" if cell.last else "**" if cell.winning else "  "
        if square in self._gaps:
            return " " * width
        if self._game.pieces == "chessmen":
            return self._chess_square(square, f"{left}{{}}{right}")
        if cell.label:
            text = f"{left}{printable(cell.label).rjust(self._width)}{right}"
            return look.paint(text, _PLAYER_COLOURS[cell.owner]) if cell.owner else text
        if cell.content == BLOCKED:
            return look.paint("▒" * width if look.unicode else "#".center(width), _FAINT)
        if cell.content == EMPTY:
            sign = self._empty_sign(cell).center(width)
            return look.paint(sign, _FAINT) if "·" in sign else sign
        if cell.winning:
            reversed_colour = f"{_REVERSED};{_PLAYER_COLOURS[cell.content]}"
            mark = look.mark(self._game, cell.content)
            return look.paint(f"{left}{mark}{right}".center(width), reversed_colour)
        before, after = f"{left}?{right}".center(width).split("?")
        return before + look.piece(self._game, cell.content) + after

    def _chess_square(self, square: Square, form: str) -> str:
        look, cell = self._look, self._cells[square]
        if not (look.colour and look.unicode):
            piece = FIGURINES.get(cell.letter) if look.unicode else cell.letter
            return form.format(piece or "·")
        # The solid figurines, in each side's colour, look right on light and dark terminals alike.
        ground = _LAST_SQUARE if cell.last else _CHESS_SQUARES[sum(square) % 2]
        piece = FIGURINES[cell.letter.lower()] + _AS_TEXT if cell.letter else " "
        return look.paint(f" {piece} ", f"{ground};{_CHESSMEN[cell.content == 1]}")

    def _empty_sign(self, cell: Cell) -> str:
        game, move = self._game, self._game.index_of(cell.move)
        if not cell.target:
            return "·"
        if move is not None and not self._labelled:
            return short_text(game, move)
        # In a game of lines, any empty cell or open column will do.
        return "·" if game.lines else "+"


class Console:
    """The three streams of a game: typed lines, the agents' moves, and everything else."""

    def __init__(self, typed: TextIO, moves: TextIO, screen: TextIO, verbose: bool = False) -> None:
        self._typed, self._moves, self._screen, self._verbose = typed, moves, screen, verbose
        self.look = Look.of(screen)

    def say(self, text: str = "", end: str = "\n") -> None:
        print(text, end=end, file=self._screen, flush=True)

    def ask(self, prompt: str) -> str:
        """Read the next line, or raise `EOFError` if there is none."""
        self.say(prompt, end="")
        line = self._typed.readline()
        answer = line.replace("\ufeff", "").strip()
        if not line or not self._typed.isatty():  # nobody pressed Enter on this screen
            self.say(printable(answer)[:80])
        if not line:
            raise EOFError
        return answer

    def show(self, position: Position) -> None:
        self.say(f"\n{text_board(position, self.look)}\n")

    def named(self, position: Position, name: str, seat: int) -> str:
        return f"{name} ({self.look.side(position.game, seat)})"

    def introduce(self, start: Position, names: tuple[str, ...], seed: int) -> None:
        players = (self.named(start, name, seat) for seat, name in enumerate(names, start=1))
        self.say(f"{start.game.title}: {' against '.join(players)}, seed {seed}")
        if not start.is_the_start:
            self.say(f"Opening: {start.in_words()}")

    def take_reply(self, live: LiveGame, reply: Reply | Fault) -> None:
        """Announce an agent's move or fault, and carry it out."""
        position, name = live.position, live.mover.name
        if isinstance(reply, Fault):
            self.say(printable(f"{name} gave no move. {reply}"))
            live.forfeit(reply)
            return
        move, shown = position.text_of(reply.decision.move), position.shown(reply.decision.move)
        live.play(reply.decision.move)
        # On one screen the two streams make one sentence, so that the move is not shown twice.
        shared = self._moves.isatty() and self._screen.isatty()
        sentence = f"{self.named(position, name, position.to_move)} plays "
        self.say(sentence, end="" if shared else f"{shown}\n")
        print(shown if shared else move, file=self._moves, flush=True)
        if self._verbose:
            self.say(f"  {effort_in_words(*reply)}")

    def list_scores(self, position: Position, analysis: Analysis) -> None:
        """List every move's score, the best first."""
        scores = as_shown(analysis, position).moves or {}
        if not scores:
            return
        ranked = sorted(scores, key=lambda move: (scores[move] is None, -(scores[move] or 0)))
        entries = [
            f"{move}: {score_in_words(scores[move], selective=analysis.selective)}"
            for move in ranked
        ]
        width = max(map(len, entries)) + 3
        across = max(1, (shutil.get_terminal_size().columns - 4) // width)
        self.say(f"  scores at depth {analysis.depth}:" if analysis.depth else "  scores:")
        for start in range(0, len(entries), across):
            row = "".join(entry.ljust(width) for entry in entries[start : start + across])
            self.say(f"    {row.rstrip()}")

    def sign_off(self, position: Position) -> None:
        if not position.is_the_start:
            self.say(f"Position: {position.in_words()}")


def ask_starter(console: Console, sides: Sequence[Side]) -> int | None:
    """Ask who starts, and give that side's index, or None if the person leaves instead."""
    with contextlib.suppress(EOFError):
        while not find(answer := console.ask("Who starts, human or agent? [human] "), _QUIT):
            try:
                return read_starter(answer or "human", sides)
            except InputError as error:
                console.say(str(error))
    return None


def play(live: LiveGame, console: Console, delay: float) -> None:
    """Play to the end, or until the person leaves. `delay` paces a game between agents."""
    console.introduce(live.opening, live.names, live.seed)
    if not live.watched:
        console.say(_instructions(live))
    try:
        console.show(live.position)
        while not live.is_over:
            if live.mover.agent is None:
                _person_acts(live, console)
            else:
                time.sleep(delay if live.watched else 0)
                _agent_moves(live, console)
            if not live.fault:
                console.show(live.position)
        console.say(f"{live.outcome}.")
    except EOFError:
        console.say("The game is unfinished.")
    except KeyboardInterrupt:
        console.say("\nThe game is unfinished.")
        raise
    finally:
        console.sign_off(live.position)


def _instructions(live: LiveGame) -> str:
    game = live.position.game
    short = " Once a board is in play, the cell is enough." if game.short_moves else ""
    return f"A move is {game.describe_moves()}.{short}\nYou can also type undo, hint or quit."


def _agent_moves(live: LiveGame, console: Console) -> None:
    position, scores = live.position, live.every_score()
    console.take_reply(live, live.next_move().ask())
    if scores and not live.fault:
        console.list_scores(position, scores.ask())


def _person_acts(live: LiveGame, console: Console) -> None:
    """Prompt until the position has changed. Leaving is an `EOFError`."""
    position = live.position
    where = f" on board {block}" if (block := block_in_play(position)) else ""
    prompt = f"{console.named(position, live.mover.name, position.to_move)} to move{where}: "
    if moves_off_the_board(position):
        listed = printable(position.choices()).replace(" (", "(")  # to stay on one line
        console.say(textwrap.fill(f"Moves: {listed}", _WIDTH, break_on_hyphens=False))
    while live.position is position:
        typed = console.ask(prompt)
        try:
            live.play(read_move(position, typed))
        except InputError as error:
            if typed and not _obeyed(typed, live, console):
                console.say(str(error))


def _obeyed(command: str, live: LiveGame, console: Console) -> bool:
    if find(command, _QUIT):
        raise EOFError
    if find(command, ("undo", "u")):
        if live.can_undo:
            live.undo()
        else:
            console.say("There is no move to take back.")
    elif find(command, ("hint",)):
        console.say(hint_in_words(live.hint().ask(), live.position))
    elif find(command, ("help", "?")):
        console.say(_instructions(live))
    else:
        return False
    return True


def replay(game: Replay, console: Console, *, stepping: bool) -> None:
    """Show a stored game: at the person's pace if `stepping`, else all at once."""
    console.introduce(game.positions[game.start], game.names, game.seed)
    if stepping:
        console.say(_REPLAY_KEYS)
    ply = game.start
    with contextlib.suppress(EOFError):
        while ply <= game.end:
            console.say(f"\n{game.caption(ply)}", end="")
            console.show(game.positions[ply])
            for fault in game.faults_at(ply):
                console.say(fault)
            if ply == game.end:
                console.say(f"{game.outcome}.")
            ply = _next_ply(console, ply, game.end) if stepping else ply + 1
    console.sign_off(game.positions[-1])


def _next_ply(console: Console, ply: int, end: int) -> int:
    steps = {"next": ply + 1, "back": max(ply - 1, 0), "start": 0, "end": end, "quit": end + 1}
    steps |= {word[0]: target for word, target in steps.items()}
    steps |= {"": ply + 1} | {str(number): number for number in range(end + 1)}
    while (answer := console.ask(f"[{ply}/{end}] ").casefold()) not in steps:
        console.say(_REPLAY_KEYS)
    return steps[answer]
