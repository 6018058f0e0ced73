"""Any program that speaks arena's line protocol, which docs/protocols.md describes."""

import re
from collections.abc import Callable

from arena.games import Position

from .base import SECONDS_TO_EXIT
from .commandline import Executable
from .program import Program

_READY = re.compile(rb"\s*ready(\s+reusable)?\s*")
_MOVE = re.compile(rb"\s*move\s+\S+\s*")


def _reply_filter() -> Callable[[bytes], bool]:
    """Tells one process's replies from its chatter. Only its first `ready` is a reply."""
    greeted = False

    def is_reply(line: bytes) -> bool:
        nonlocal greeted
        if not greeted and _READY.fullmatch(line):
            greeted = True
            return True
        return bool(_MOVE.fullmatch(line))

    return is_reply


class Command(Executable):
    """A program in any language, over a small line protocol on stdin and stdout."""

    _reusable = False

    def _launch(self) -> None:
        command = self._runnable(list(self.options.command))
        self._program = Program(command, self.folder, self.memory_limit, _reply_filter())
        self.program.send(f"game {self.game.name}")
        words = self._await_start().split()
        if words[0] != b"ready":
            raise self.program.failure("crash", "it must answer `game` with the line `ready`")
        self._reusable = b"reusable" in words

    def _enter_game(self) -> None:
        self.program.send(f"start {self._seat} {self.seed}")

    def _ask(self, position: Position, seconds: float) -> str:
        lines = (
            ("position", *position.moves),
            ("board", "".join(map(str, position.board.ravel().tolist()))),
            ("legal", *position.legal_moves),
            ("go", max(1, round(1000 * seconds))),
        )
        self.program.send("\n".join(" ".join(map(str, words)) for words in lines))
        return self._await_move(seconds).split()[-1].decode(errors="replace")

    def _leave_game(self, position: Position | None, winner: int | None) -> None:
        if position is not None:
            result = "draw" if winner is None else "win" if winner == self._seat else "loss"
            self.program.send(f"end {result}")
        if not self._reusable:
            self.program.stop(SECONDS_TO_EXIT)
