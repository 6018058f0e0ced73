"""The three streams of a game: typed lines in, agents' moves out, and everything else aside."""

import shutil
from typing import TextIO

from arena.agent import Analysis, Fault
from arena.commands.play import wording
from arena.commands.play.explanation import score_in_words
from arena.commands.play.session import Reply, Session
from arena.games import Position
from arena.model.records import SEATS

from .board import Look, text_board


class Console:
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
            self.say(wording.printable(answer)[:80])
        if not line:
            raise EOFError
        return answer

    def show(self, position: Position) -> None:
        self.say(f"\n{text_board(position, self.look)}\n")

    def named(self, position: Position, name: str, seat: int) -> str:
        game = position.game
        has_no_mark = not game.has_cells or (game.pieces == "numbers" and not game.owner_at)
        return f"{name} ({SEATS[seat - 1] if has_no_mark else self.look.piece(game, seat)})"

    def introduce(self, start: Position, names: tuple[str, ...], seed: int) -> None:
        players = (self.named(start, name, seat) for seat, name in enumerate(names, start=1))
        self.say(f"{start.game.title}: {' against '.join(players)}, seed {seed}")
        if start.history:
            self.say(f"Opening: {start}")

    def take_reply(self, session: Session, reply: Reply | Fault) -> None:
        """Announce an agent's move or fault, and carry it out."""
        position, name = session.position, session.mover.name
        if isinstance(reply, Fault):
            self.say(wording.printable(f"{name} gave no move. {reply}"))
            session.forfeit(reply)
            return
        move = position.text_of(reply.decision.move)
        session.play(reply.decision.move)
        # On one screen the two streams make one sentence, so that the move is not shown twice.
        shared = self._moves.isatty() and self._screen.isatty()
        sentence = f"{self.named(position, name, position.to_move)} plays "
        self.say(sentence, end="" if shared else f"{move}\n")
        print(move, file=self._moves, flush=True)
        if self._verbose:
            self.say(f"  {wording.effort(*reply)}")

    def list_scores(self, analysis: Analysis) -> None:
        """List every move's score, the best first."""
        scores = analysis.moves or {}
        if not scores:
            return
        ranked = sorted(scores, key=lambda move: (scores[move] is None, -(scores[move] or 0)))
        entries = [f"{move}: {score_in_words(scores[move])}" for move in ranked]
        width = max(map(len, entries)) + 3
        across = max(1, (shutil.get_terminal_size().columns - 4) // width)
        self.say(f"  scores at depth {analysis.depth}:" if analysis.depth else "  scores:")
        for start in range(0, len(entries), across):
            row = "".join(entry.ljust(width) for entry in entries[start : start + across])
            self.say(f"    {row.rstrip()}")

    def sign_off(self, position: Position) -> None:
        if position.history:
            self.say(f"Position: {position}")
