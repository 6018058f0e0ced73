"""Smooth shapes and text on a Pillow image, measured in points."""

import functools
from pathlib import Path

import matplotlib as mpl
from PIL import Image, ImageColor, ImageDraw, ImageFont

from .scene import Box, Point

_OVERSAMPLING = 2  # Pillow does not smooth edges, so draw large and shrink


def blend(colour: str, background: str, strength: float) -> str:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(background), strict=True)
    return "#" + "".join(f"{round(a * strength + b * (1 - strength)):02x}" for a, b in pairs)


@functools.lru_cache(maxsize=32)
def _font(pixels: int, bold: bool) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(str(Path(mpl.get_data_path(), "fonts", "ttf", name)), pixels)


class Canvas:
    def __init__(self, size: tuple[int, int], zoom: float, background: str) -> None:
        self._scale = zoom * _OVERSAMPLING
        width, height = (max(1, round(length * zoom)) * _OVERSAMPLING for length in size)
        self._image = Image.new("RGB", (width, height), background)
        self._draw = ImageDraw.Draw(self._image)

    def image(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)

    def _pixels(self, *lengths: float) -> list[int]:
        return [round(length * self._scale) for length in lengths]

    def rectangle(
        self, box: Box, fill: str | None, radius: float, edge: str | None = None, width: float = 1
    ) -> None:
        corner, thickness = self._pixels(radius, width)
        self._draw.rounded_rectangle(self._pixels(*box), corner, fill, edge, thickness)

    def disc(self, centre: Point, radius: float, colour: str) -> None:
        self._draw.ellipse(self._pixels(*Box.around(centre, radius)), colour)

    def ring(self, centre: Point, radius: float, colour: str, width: float) -> None:
        box = self._pixels(*Box.around(centre, radius))
        self._draw.ellipse(box, None, colour, *self._pixels(width))

    def line(self, start: Point, end: Point, colour: str, width: float) -> None:
        *ends, thickness = self._pixels(*start, *end, width)
        self._draw.line(ends, colour, thickness)
        for tip in (start, end):
            self.disc(tip, width / 2 - 0.25, colour)

    def text(self, box: Box, text: str, size: float, colour: str, *, bold: bool = False) -> None:
        """Centre text in a box. Too long a text shrinks a little, then loses its middle."""
        room, pixels = self._pixels(box.width, size)
        length = _font(max(1, pixels), bold).getlength(text)
        font = _font(max(1, round(pixels * min(1, max(0.75, room / (length + 1))))), bold)
        shown, kept = text, len(text) // 2
        while kept > 1 and font.getlength(shown) > room:
            kept -= 1
            shown = f"{text[:kept]}…{text[-kept:]}"
        x, y = self._pixels(*box.centre)
        self._draw.text((x, y), shown, colour, font, anchor="mm")
