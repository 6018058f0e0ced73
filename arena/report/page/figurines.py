"""Chess pieces as SVG paths, so that a page needs no font for them."""

import functools

from arena.games.shipped.chess.squares import FIGURINES

_SIZE = 100  # of a square, in the paths' units
_FONT_SIZE, _BASELINE = 90, 82


@functools.cache
def outlines() -> dict[str, str]:
    """Give each piece's path by its letter. They are those of the window and the GIFs."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath

    commands = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}

    def outline(figurine: str) -> str:
        path = TextPath((0, 0), figurine, _FONT_SIZE, FontProperties(family="DejaVu Sans"))
        box, steps = path.get_extents(), []
        left = (_SIZE - box.x0 - box.x1) / 2
        for points, code in path.iter_segments(simplify=False):
            pairs = (f"{left + x:.1f} {_BASELINE - y:.1f}" for x, y in points.reshape(-1, 2))
            steps.append(commands[code] + " ".join(pairs) if code in commands else "Z")
        return "".join(steps)

    return {letter: outline(figurine) for letter, figurine in FIGURINES.items()}
