"""The pygame window: it shows a scene, and passes clicks and keys to the controls."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from arena.common.errors import ArenaError, import_extra

from .controls import Controls
from .drawing import BACKGROUND, draw
from .scene import Button, Layout, Point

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
        self.layout = Layout(scene)
        width, height = self.layout.size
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
        buttons, number = self._controls.scene().all_buttons, self.layout.button_at(point)
        if square := self.layout.square_at(point):
            self._controls.choose(square)
        elif number is not None and number < len(buttons):
            self._press(buttons[number])

    def _press(self, button: Button | None) -> None:
        if button and button.enabled:
            (self._controls.actions() | self._controls.move_actions())[button]()

    def _placement(self) -> tuple[float, Point]:
        """Give the zoom at which the scene fits the window, and where its corner then lies."""
        (room_across, room_down), (width, height) = _surface().get_size(), self.layout.size
        zoom = max(min(room_across / width, room_down / height), _SMALLEST_ZOOM)
        return zoom, ((room_across - width * zoom) // 2, (room_down - height * zoom) // 2)

    def _point(self, pixel: Point) -> Point:
        zoom, (left, top) = self._placement()
        return (pixel[0] - left) / zoom, (pixel[1] - top) / zoom

    def _draw(self) -> None:
        scene, (zoom, corner) = self._controls.scene(), self._placement()
        square, button = self.layout.square_at(self._mouse), self.layout.button_at(self._mouse)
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
