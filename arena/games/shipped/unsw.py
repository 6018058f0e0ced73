"""The messages of the UNSW COMP3411 nine-board server, which docs/courses.md lists."""

import re
from typing import NamedTuple

from arena.common.errors import ArenaError
from arena.common.text import shorten
from arena.games import Position

GAME = "nineboard"
SIDES = ("x", "o")

_ARGUMENTS = {
    "init": "",
    "start": "[xo]",
    "second_move": "[1-9],[1-9]",
    "third_move": "[1-9],[1-9],[1-9]",
    "next_move": "[1-9]",
    "last_move": "[1-9]",
    "win": r"\w+",
    "loss": r"\w+",
    "draw": r"\w+",
    "end": "",
}


class Message(NamedTuple):
    name: str
    arguments: tuple[str, ...] = ()

    def encode(self) -> bytes:
        inside = f"({','.join(self.arguments)})" if self.arguments else ""
        return f"{self.name}{inside}.\n".encode()

    @classmethod
    def decode(cls, line: bytes) -> "Message":
        text = line.decode(errors="replace").strip()
        found = re.fullmatch(r"(\w+)(?:\((.*)\))?\.?", text.replace(" ", ""), re.ASCII)
        name, inside = found.groups("") if found else ("", "")
        if name not in _ARGUMENTS or not re.fullmatch(_ARGUMENTS[name], inside, re.ASCII):
            raise ArenaError(f"the server sent {shorten(text)!r}, which is not in the protocol")
        return cls(name, tuple(inside.split(",")) if inside else ())


def start(seat: int) -> Message:
    return Message("start", (SIDES[seat - 1],))


def request(position: Position) -> Message:
    """Give the message that asks the side to move for its move."""
    moves = [str(move) for move in position.moves]
    if len(moves) == 1:
        return Message("second_move", tuple(moves[0]))
    if len(moves) == 2:
        return Message("third_move", (*moves[0], moves[1][1]))
    return Message("next_move", (moves[-1][1],))


def move_of(position: Position, cell: str) -> str:
    """Write the move that takes this cell of the board in play."""
    return str(position.moves[-1])[1] + cell


def ending(position: Position, winner: int | None, seat: int) -> list[Message]:
    """Give the messages that tell the player in `seat` how the game ended."""
    messages = []
    if position.is_over and position.to_move == seat:
        messages.append(Message("last_move", (str(position.moves[-1])[1],)))
    if winner is None:
        return [*messages, Message("draw", ("full_board",))]
    reason = "triple" if position.is_over else "illegal_move"
    return [*messages, Message("win" if winner == seat else "loss", (reason,))]
