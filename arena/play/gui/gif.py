"""A stored game as an animated GIF."""

from pathlib import Path

from PIL import Image

from ...report.files import replacing
from ..replay import Replay
from .drawing import draw
from .scene import replay_scene

_RESULT_MILLISECONDS = 3000
_SHORTEST_MILLISECONDS = 20  # browsers slow down anything quicker


def save_gif(game: Replay, path: Path, delay: float) -> None:
    """One frame for the opening and one for each move; the last is held."""
    frames = [draw(replay_scene(game, ply)) for ply in range(game.start, game.end + 1)]
    # With one palette for all, a frame stores only what has changed.
    palette = _palette([*frames[:2], frames[-1]])
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    step = max(round(1000 * delay), _SHORTEST_MILLISECONDS)
    durations = [*[step] * len(rest), max(step, _RESULT_MILLISECONDS)]
    with replacing(path) as scratch:
        first.save(scratch, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _palette(frames: list[Image.Image]) -> Image.Image:
    width, height = frames[0].size
    sheet = Image.new("RGB", (width, height * len(frames)))
    for number, frame in enumerate(frames):
        sheet.paste(frame, (0, height * number))
    return sheet.quantize(255)
