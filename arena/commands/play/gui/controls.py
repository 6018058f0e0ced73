"""What clicks, buttons and passing time do in the window, for a live game and a stored one."""

import dataclasses
import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from time import monotonic
from typing import Any

from arena.agent import Analysis, Fault
from arena.commands.play import wording
from arena.commands.play.replay import Replay
from arena.commands.play.session import Answer, Question, Reply, Session
from arena.commands.play.terminal.console import Console
from arena.commands.play.wording import block_in_play
from arena.games.game import Square
from arena.games.picture import moves_off_the_board, moves_through

from .scene import MOVE_BUTTONS, Button, Scene, replay_scene

_POLL_SECONDS = 0.02

Actions = dict[Button, Callable[[], None]]


class Controls(ABC):
    @abstractmethod
    def scene(self) -> Scene: ...

    @abstractmethod
    def actions(self) -> Actions:
        """List the buttons from left to right, with what each does."""

    @abstractmethod
    def tick(self) -> None:
        """Do what is due. The window calls this once a frame."""

    def move_actions(self) -> Actions:
        """List the buttons that make a move, with what each does."""
        return {}

    def choose(self, square: Square) -> None:  # noqa: B027
        """A square was clicked."""


class Background:
    """Lets an agent think, one question at a time, while the window goes on answering."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._running: tuple[Question[Any], Future[Any]] | None = None
        self._then: Callable[[Any], None] | None = None

    @property
    def busy(self) -> bool:
        return self._running is not None

    def start(self, question: Question[Answer], then: Callable[[Answer], None]) -> None:
        assert not self.busy
        self._running, self._then = (question, self._thread.submit(question.ask)), then

    def abandon(self) -> None:
        """Give up on the answer, which is no longer wanted."""
        self._then = None

    def poll(self) -> None:
        """Hand over the answer, in the caller's thread, if it has come."""
        if self._running is None:
            return
        question, future = self._running
        if future.done():
            self._running = None
            if self._then:
                self._then(future.result())
        elif self._then is None:
            question.agent.interrupt()  # at every poll: a search that had not begun would miss it

    def close(self) -> None:
        self.abandon()
        while self._running:
            self.poll()
            wait([self._running[1]] if self._running else [], _POLL_SECONDS)
        self._thread.shutdown()


class PlayControls(Controls):
    def __init__(self, session: Session, console: Console, delay: float) -> None:
        self._session, self._console, self._delay = session, console, delay
        self._background = Background()
        self._paused = self._hint_wanted = self._seeking_hint = False
        self._hint: Analysis | None = None
        self._chosen: tuple[Square, ...] = ()
        self._page = 0  # of the buttons for moves
        if not session.watched:
            session.adviser  # noqa: B018 - prepared now, since the first hint would freeze the window
        self._introduce()

    def close(self) -> None:
        self._background.close()
        if not self._session.is_over:
            self._console.sign_off(self._session.position)

    @property
    def _choosing(self) -> bool:
        return not self._session.is_over and self._session.mover.agent is None

    def scene(self) -> Scene:
        session, game = self._session, self._session.position.game
        hint = game.index_of(self._hint.move) if self._hint else None
        has_buttons = len(game.squares_of_moves) < len(game.moves) and not session.watched
        return Scene(
            session.position,
            session.names,
            self._status(),
            over=session.is_over,
            choosing=self._choosing,
            hint=hint,
            buttons=tuple(self.actions()),
            chosen=self._chosen,
            move_buttons=tuple(self.move_actions()) if has_buttons else None,
        )

    def _status(self) -> str:
        session, name = self._session, self._session.mover.name
        if session.is_over:
            return session.outcome
        if not self._choosing:
            return "Paused" if self._paused else f"{name} is thinking…"
        if self._hint_wanted:
            return wording.hint(self._hint) if self._hint else "Looking for a hint…"
        where = f", on board {block}" if (block := block_in_play(session.position)) else ""
        return ("Your move" if name == wording.YOU else f"{name} to move") + where

    def actions(self) -> Actions:
        session = self._session
        during: Actions = {
            Button("Undo", ("u", "backspace"), session.can_undo): self._undo,
            Button("Hint", ("h",), self._choosing): self._want_hint,
        }
        if session.watched:
            label = "Resume" if self._paused else "Pause"
            during = {Button(label, ("space",), not session.is_over): self._toggle_pause}
        return during | {
            Button("New game", ("n",)): lambda: self._new_game(swap=False),
            Button("Swap sides", ("s",)): lambda: self._new_game(swap=True),
        }

    def move_actions(self) -> Actions:
        position = self._session.position
        if not self._choosing:
            return {}
        moves = (
            moves_through(position, self._chosen) if self._chosen else moves_off_the_board(position)
        )
        more: Actions = {}
        if len(moves) > MOVE_BUTTONS:
            more, room = {Button("More", ()): self._turn_page}, MOVE_BUTTONS - 1
            first = room * (self._page % math.ceil(len(moves) / room))
            moves = moves[first : first + room]
        texts = position.game.move_texts
        return {Button(texts[m], ()): functools.partial(self._play, m) for m in moves} | more

    def _turn_page(self) -> None:
        self._page += 1

    def choose(self, square: Square) -> None:
        """A move is played as soon as the squares chosen fit no other."""
        if not self._choosing:
            return
        position, chosen = self._session.position, (*self._chosen, square)
        if square in self._chosen:
            chosen = ()
        elif not moves_through(position, chosen):
            chosen = (square,) if moves_through(position, [square]) else ()
        self._chosen, self._page = chosen, 0
        if chosen and len(moves := moves_through(position, chosen)) == 1:
            self._play(moves[0])

    def _play(self, move: int) -> None:
        if self._seeking_hint:
            self._background.abandon()
        self._session.play(move)
        self._changed()

    def tick(self) -> None:
        session, background = self._session, self._background
        if self._paused:
            return
        background.poll()
        if background.busy or session.is_over:
            return
        if self._choosing:
            if self._hint_wanted and not self._seeking_hint:
                self._seeking_hint = True
                background.start(session.hint(), self._take_hint)
        elif monotonic() >= self._changed_at + self._delay:
            background.start(session.next_move(), self._take_reply)

    def _take_reply(self, reply: Reply | Fault) -> None:
        scores = self._session.every_score()
        self._console.take_reply(self._session, reply)
        self._changed()
        if scores and not self._session.fault:
            self._background.start(scores, self._console.list_scores)

    def _want_hint(self) -> None:
        self._hint_wanted = True

    def _take_hint(self, analysis: Analysis) -> None:
        self._hint = analysis

    def _toggle_pause(self) -> None:
        self._paused = not self._paused

    def _undo(self) -> None:
        self._background.abandon()
        self._session.undo()
        self._changed()

    def _new_game(self, *, swap: bool) -> None:
        self._background.abandon()
        self._paused = False
        self._session.new_game(swap=swap)
        self._introduce()

    def _introduce(self) -> None:
        self._console.introduce(self._session.opening, self._session.names, self._session.seed)
        self._changed()

    def _changed(self) -> None:
        self._changed_at = monotonic()
        self._chosen, self._page, self._hint = (), 0, None
        self._hint_wanted = self._seeking_hint = False
        if self._session.is_over:
            self._console.say(f"{self._session.outcome}.")
            self._console.sign_off(self._session.position)


class ReplayControls(Controls):
    def __init__(self, game: Replay, delay: float) -> None:
        self._game, self._delay = game, delay
        self._go(game.start)

    def scene(self) -> Scene:
        return dataclasses.replace(
            replay_scene(self._game, self._ply), buttons=tuple(self.actions())
        )

    def actions(self) -> Actions:
        ply, end = self._ply, self._game.end
        return {
            Button("Start", ("home",), ply > 0): lambda: self._go(0),
            Button("Back", ("left",), ply > 0): lambda: self._go(ply - 1),
            Button("Pause" if self._running else "Play", ("space",)): self._toggle,
            Button("Next", ("right", "return"), ply < end): lambda: self._go(ply + 1),
            Button("End", ("end",), ply < end): lambda: self._go(end),
        }

    def tick(self) -> None:
        if self._running and monotonic() >= self._shown_at + self._delay:
            self._go(self._ply + 1, running=True)

    def _toggle(self) -> None:
        ply = self._game.start if self._ply == self._game.end else self._ply
        self._go(ply, running=not self._running)

    def _go(self, ply: int, *, running: bool = False) -> None:
        self._ply, self._shown_at = ply, monotonic()
        self._running = running and ply < self._game.end
