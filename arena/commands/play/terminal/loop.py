"""Playing, and stepping through a stored game, by typing."""

import contextlib
import textwrap
import time
from collections.abc import Sequence

from arena.commands.play import wording
from arena.commands.play.players import Side, read_starter
from arena.commands.play.replay import Replay
from arena.commands.play.session import Session
from arena.commands.play.wording import block_in_play, read_move
from arena.common.errors import InputError
from arena.common.text import find
from arena.games.picture import moves_off_the_board

from .console import Console

_WIDTH = 80
_QUIT = ("quit", "q", "exit")
_REPLAY_KEYS = "Enter: next, b: back, a number: that move, e: end, q: quit"


def ask_starter(console: Console, sides: Sequence[Side]) -> int | None:
    """Ask who starts, and give that side's index, or None if the person leaves instead."""
    with contextlib.suppress(EOFError):
        while not find(answer := console.ask("Who starts, human or agent? [human] "), _QUIT):
            try:
                return read_starter(answer or "human", sides)
            except InputError as error:
                console.say(str(error))
    return None


def play(session: Session, console: Console, delay: float) -> None:
    """Play to the end, or until the person leaves. `delay` paces a game between agents."""
    console.introduce(session.opening, session.names, session.seed)
    if not session.watched:
        console.say(_instructions(session))
    try:
        console.show(session.position)
        while not session.is_over:
            if session.mover.agent is None:
                _person_acts(session, console)
            else:
                time.sleep(delay * session.watched)
                _agent_moves(session, console)
            if not session.fault:
                console.show(session.position)
        console.say(f"{session.outcome}.")
    except EOFError:
        console.say("The game is unfinished.")
    except KeyboardInterrupt:
        console.say("\nThe game is unfinished.")
        raise
    finally:
        console.sign_off(session.position)


def _instructions(session: Session) -> str:
    game = session.position.game
    short = " Once a board is in play, the cell is enough." if game.short_moves else ""
    return f"A move is {game.describe_moves()}.{short}\nYou can also type undo, hint or quit."


def _agent_moves(session: Session, console: Console) -> None:
    scores = session.every_score()
    console.take_reply(session, session.next_move().ask())
    if scores and not session.fault:
        console.list_scores(scores.ask())


def _person_acts(session: Session, console: Console) -> None:
    """Prompt until the position has changed. Leaving is an `EOFError`."""
    position = session.position
    where = f" on board {block}" if (block := block_in_play(position)) else ""
    prompt = f"{console.named(position, session.mover.name, position.to_move)} to move{where}: "
    if moves_off_the_board(position):
        listed = wording.printable(position.choices()).replace(" (", "(")  # to stay on one line
        console.say(textwrap.fill(f"Moves: {listed}", _WIDTH, break_on_hyphens=False))
    while session.position is position:
        typed = console.ask(prompt)
        try:
            session.play(read_move(position, typed))
        except InputError as error:
            if typed and not _obeyed(typed, session, console):
                console.say(str(error))


def _obeyed(command: str, session: Session, console: Console) -> bool:
    if find(command, _QUIT):
        raise EOFError
    if find(command, ("undo", "u")):
        if session.can_undo:
            session.undo()
        else:
            console.say("There is no move to take back.")
    elif find(command, ("hint",)):
        console.say(wording.hint(session.hint().ask()))
    elif find(command, ("help", "?")):
        console.say(_instructions(session))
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
