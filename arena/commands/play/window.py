"""The pygame window: it shows a scene, and passes clicks and keys to the controls."""

import contextlib
import dataclasses
import functools
import math
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from time import monotonic
from typing import TYPE_CHECKING, Any

from arena.agent import Analysis, Fault
from arena.common.errors import ArenaError, import_extra
from arena.games.game import Square
from arena.games.picture import is_chosen_in_full, moves_off_the_board, moves_through

from .drawing import BACKGROUND, MOVE_BUTTONS, Button, Geometry, Point, Scene, draw, replay_scene
from .explanation import YOU, block_in_play, hint_in_words
from .game import Answer, LiveGame, Question, Replay, Reply
from .terminal import Console

if TYPE_CHECKING:
    import pygame
else:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # stdout is for moves alone
    pygame = import_extra("pygame", extra="gui", package="pygame-ce")

_FRAMES_A_SECOND = 60
_SMALLEST_ZOOM = 0.4
_SHARE_OF_SCREEN = 0.85
_SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
_INVISIBLE_DRIVERS = ("dummy", "offscreen")  # SDL falls back on these without complaint
_POLL_SECONDS = 0.02

Actions = dict[Button, Callable[[], None]]


class Controls(ABC):
    """What clicks, buttons and passing time do in the window."""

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
        """Act on a click on a square."""


class Background:
    """A thread in which an agent thinks, so that the window goes on answering."""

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
            _, future = self._running
            self.poll()
            wait([future], _POLL_SECONDS)
        self._thread.shutdown()


class PlayControls(Controls):
    def __init__(self, live: LiveGame, console: Console, delay: float) -> None:
        self._live, self._console, self._delay = live, console, delay
        self._background = Background()
        self._paused = self._hint_wanted = self._seeking_hint = False
        self._hint: Analysis | None = None
        self._chosen: tuple[Square, ...] = ()
        self._page = 0  # of the buttons for moves
        if not live.watched:
            live.adviser  # noqa: B018 - prepared now, since the first hint would freeze the window
        self._introduce()

    def close(self) -> None:
        self._background.close()
        if not self._live.is_over:
            self._console.sign_off(self._live.position)

    @property
    def _choosing(self) -> bool:
        return not self._live.is_over and self._live.mover.agent is None

    def scene(self) -> Scene:
        live, game = self._live, self._live.position.game
        hint = game.index_of(self._hint.move) if self._hint else None
        has_buttons = len(game.squares_of_moves) < len(game.moves) and not live.watched
        person_is_second = bool(live.seats[0].agent) and not live.seats[1].agent
        return Scene(
            live.position,
            live.names,
            self._status(),
            over=live.is_over,
            choosing=self._choosing,
            hint=hint,
            buttons=tuple(self.actions()),
            chosen=self._chosen,
            move_buttons=tuple(self.move_actions()) if has_buttons else None,
            turned=game.pieces == "chessmen" and person_is_second,
        )

    def _status(self) -> str:
        live, name = self._live, self._live.mover.name
        if live.is_over:
            return live.outcome
        if not self._choosing:
            return "Paused" if self._paused else f"{name} is thinking…"
        if self._hint_wanted:
            return hint_in_words(self._hint, live.position) if self._hint else "Looking for a hint…"
        where = f", on board {block}" if (block := block_in_play(live.position)) else ""
        return ("Your move" if name == YOU else f"{name} to move") + where

    def actions(self) -> Actions:
        live = self._live
        during: Actions = {
            Button("Undo", ("u", "backspace"), live.can_undo): self._undo,
            Button("Hint", ("h",), self._choosing): self._want_hint,
        }
        if live.watched:
            label = "Resume" if self._paused else "Pause"
            during = {Button(label, ("space",), not live.is_over): self._toggle_pause}
        return during | {
            Button("New game", ("n",)): lambda: self._new_game(swap=False),
            Button("Swap sides", ("s",)): lambda: self._new_game(swap=True),
        }

    def move_actions(self) -> Actions:
        position = self._live.position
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
        texts = list(map(position.shown, moves))
        if position.game.is_chess and len(self._chosen) == 2:  # only the promotion is left open
            texts = [text[text.index("=") :] for text in texts]
        actions = (functools.partial(self._play, move) for move in moves)
        return {Button(text, ()): act for text, act in zip(texts, actions, strict=True)} | more

    def _turn_page(self) -> None:
        self._page += 1

    def choose(self, square: Square) -> None:
        """Add a square to those chosen, and play the move as soon as they fit no other."""
        if not self._choosing:
            return
        position, chosen = self._live.position, (*self._chosen, square)
        if square in self._chosen:
            chosen = ()
        elif not moves_through(position, chosen):
            chosen = (square,) if moves_through(position, [square]) else ()
        self._chosen, self._page = chosen, 0
        if is_chosen_in_full(position, chosen):
            self._play(moves_through(position, chosen)[0])

    def _play(self, move: int) -> None:
        if self._seeking_hint:
            self._background.abandon()
        self._live.play(move)
        self._changed()

    def tick(self) -> None:
        live, background = self._live, self._background
        if self._paused:
            return
        background.poll()
        if background.busy or live.is_over:
            return
        if self._choosing:
            if self._hint_wanted and not self._seeking_hint:
                self._seeking_hint = True
                background.start(live.hint(), self._take_hint)
        elif monotonic() >= self._changed_at + self._delay:
            background.start(live.next_move(), self._take_reply)

    def _take_reply(self, reply: Reply | Fault) -> None:
        position, scores = self._live.position, self._live.every_score()
        self._console.take_reply(self._live, reply)
        self._changed()
        if scores and not self._live.fault:
            self._background.start(scores, functools.partial(self._console.list_scores, position))

    def _want_hint(self) -> None:
        self._hint_wanted = True

    def _take_hint(self, analysis: Analysis) -> None:
        self._hint = analysis

    def _toggle_pause(self) -> None:
        self._paused = not self._paused

    def _undo(self) -> None:
        self._background.abandon()
        self._live.undo()
        self._changed()

    def _new_game(self, *, swap: bool) -> None:
        self._background.abandon()
        self._paused = False
        self._live.new_game(swap=swap)
        self._introduce()

    def _introduce(self) -> None:
        self._console.introduce(self._live.opening, self._live.names, self._live.seed)
        self._changed()

    def _changed(self) -> None:
        self._changed_at = monotonic()
        self._chosen, self._page, self._hint = (), 0, None
        self._hint_wanted = self._seeking_hint = False
        if self._live.is_over:
            self._console.say(f"{self._live.outcome}.")
            self._console.sign_off(self._live.position)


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


@contextlib.contextmanager
def display() -> Iterator[None]:
    """Connect to the screen, or say that there is none."""
    # Where no screen is named, SDL's search for one only prints errors of its own.
    if sys.platform != "linux" or any(map(os.environ.get, _SCREEN_VARIABLES)):
        with contextlib.suppress(pygame.error):
            pygame.display.init()
    try:
        driver = pygame.display.get_driver() if pygame.display.get_init() else None
        asked_for = driver == os.environ.get("SDL_VIDEODRIVER")
        if driver is None or (driver in _INVISIBLE_DRIVERS and not asked_for):
            raise ArenaError(
                "there is no display to open a window on; leave out --gui to use the terminal"
            )
        yield
    finally:
        pygame.display.quit()


class Window:
    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        scene = controls.scene()
        self.geometry = Geometry(scene)
        width, height = self.geometry.size
        zoom = min(1, _SHARE_OF_SCREEN * pygame.display.get_desktop_sizes()[0][1] / height)
        pygame.display.set_caption(f"{scene.position.game.title} - arena")
        pygame.display.set_mode((round(width * zoom), round(height * zoom)), pygame.RESIZABLE)
        self._mouse: Point = (-1, -1)
        self._drawn: object = None

    def run(self) -> None:
        clock = pygame.time.Clock()
        while self.frame():
            clock.tick(_FRAMES_A_SECOND)

    def frame(self) -> bool:
        """Handle what has happened, and draw. Give False once the window has been closed."""
        for event in pygame.event.get():
            key = pygame.key.name(event.key) if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key in ("escape", "q"):
                return False
            if key:
                self._press(next((b for b in self._controls.actions() if key in b.keys), None))
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
                self._click(self._point(event.pos))
            elif event.type == pygame.MOUSEMOTION:
                self._mouse = self._point(event.pos)
            elif event.type == pygame.WINDOWLEAVE:
                self._mouse = (-1, -1)
            elif event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
                self._drawn = None
        self._controls.tick()
        self._draw()
        return True

    def _click(self, point: Point) -> None:
        buttons, number = self._controls.scene().all_buttons, self.geometry.button_at(point)
        if square := self.geometry.square_at(point):
            self._controls.choose(square)
        elif number is not None and number < len(buttons):
            self._press(buttons[number])

    def _press(self, button: Button | None) -> None:
        if button and button.enabled:
            (self._controls.actions() | self._controls.move_actions())[button]()

    def _placement(self) -> tuple[float, Point]:
        """Give the zoom at which the scene fits the window, and where its corner then lies."""
        (room_across, room_down), (width, height) = _surface().get_size(), self.geometry.size
        zoom = max(min(room_across / width, room_down / height), _SMALLEST_ZOOM)
        return zoom, ((room_across - width * zoom) // 2, (room_down - height * zoom) // 2)

    def _point(self, pixel: Point) -> Point:
        zoom, (left, top) = self._placement()
        return (pixel[0] - left) / zoom, (pixel[1] - top) / zoom

    def _draw(self) -> None:
        scene, (zoom, corner) = self._controls.scene(), self._placement()
        self.geometry.turned = scene.turned
        square, button = self.geometry.square_at(self._mouse), self.geometry.button_at(self._mouse)
        if (wanted := (scene, zoom, corner, square, button)) == self._drawn:
            return
        image, surface = draw(scene, zoom, square=square, button=button), _surface()
        surface.fill(BACKGROUND)
        surface.blit(pygame.image.frombytes(image.tobytes(), image.size, "RGB"), corner)
        pygame.display.flip()
        self._drawn = wanted


def _surface() -> "pygame.Surface":
    surface = pygame.display.get_surface()
    assert surface is not None
    return surface
