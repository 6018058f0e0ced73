"""The look that all plots share. Pass users' text through `escape.for_plot`."""

import contextlib
import functools
import io
import logging
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from arena.common.text import listing

from .files import replacing
from .tables.escape import one_line

log = logging.getLogger(__name__)

P = ParamSpec("P")

# Okabe and Ito's colours, which colour-blind readers can tell apart; the markers help as well.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "D", "^", "v", "P", "X")
INK, MUTED, FAINT = "#1c2430", "#5b6675", "#e3e7ec"

_FONT = "DejaVu Sans"  # it comes with Matplotlib
_DPI = 130
_STYLE: dict[Any, Any] = {
    "font.family": _FONT,
    "font.size": 9.5,
    "text.color": INK,
    "text.usetex": False,
    "text.parse_math": True,
    "figure.facecolor": "white",
    "figure.titlesize": 12,
    "figure.titleweight": "bold",
    "axes.facecolor": "white",
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # saves measuring every tick label to find room for the title
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": mpl.cycler(color=COLOURS),  # type: ignore[attr-defined]
    "grid.color": FAINT,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "savefig.bbox": None,
    "svg.hashsalt": "arena",  # with the dates left out, the same plot is the same file
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}
_NO_DATE: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_warned_of: set[str] = set()  # characters without a font


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Notebooks show a plain figure only once pyplot is loaded."""
        return render(self, "png")


def new_figure(width: float, height: float, title: str) -> Figure:
    """A figure of this many inches, for a `styled` function to fill."""
    figure = _Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title, x=0.1 / width, ha="left")
    return figure


def styled(plot: Callable[P, Figure]) -> Callable[P, Figure]:
    """Draw a plot in the shared style, with fonts for whichever scripts its labels use."""

    @functools.wraps(plot)
    def draw(*args: P.args, **kwargs: P.kwargs) -> Figure:
        with _style():
            figure = plot(*args, **kwargs)
            for text in figure.findobj(Text):
                if not text.get_text().isascii():
                    found = filter(None, map(_font_with, text.get_text()))
                    fonts = dict.fromkeys([_FONT, *found])
                    text.set_fontfamily(list(fonts))
            warn_of_boxes(text.get_text() for text in figure.findobj(Text))
        return figure

    return draw


def boxes_in(texts: Iterable[str]) -> str:
    """A warning for those with characters that no installed font has; or nothing."""
    names = [one_line(text) for text in dict.fromkeys(texts) if _without_font(text)]
    if not names:
        return ""
    return (
        f"No installed font can draw {listing(names)}, so the plots show boxes there. Install a "
        "font for that script, such as Noto Sans, delete Matplotlib's fontlist file in "
        "`matplotlib.get_cachedir()`, and run `arena report` on the folder."
    )


def warn_of_boxes(texts: Iterable[str]) -> None:
    """Once for each character."""
    if new := [text for text in texts if _without_font(text) - _warned_of]:
        _warned_of.update(*map(_without_font, new))
        log.warning("%s", boxes_in(new))


def _without_font(text: str) -> set[str]:
    return {c for c in text if not c.isascii() and c.isprintable() and not _font_with(c)}


def render(figure: Figure, kind: str) -> bytes:
    """The figure as "png", "svg" or "pdf"."""
    buffer = io.BytesIO()
    with _style():
        if kind == "png":
            _print_png(figure, buffer)
        else:
            figure.savefig(buffer, format=kind, dpi=_DPI, metadata=_NO_DATE.get(kind))
    return buffer.getvalue()


def _print_png(figure: Figure, buffer: io.BytesIO) -> None:
    """The same picture as `savefig` gives, which draws it twice."""
    canvas, dpi = figure.canvas, figure.dpi
    try:
        figure.set_dpi(_DPI)
        FigureCanvasAgg(figure).print_png(buffer)  # type: ignore[no-untyped-call]
    finally:
        figure.set_dpi(dpi)
        figure.set_canvas(canvas)


def save(figure: Figure, path: Path) -> None:
    """Write the figure, whole or not at all, in the format that the suffix names."""
    with replacing(path) as scratch:
        scratch.write_bytes(render(figure, path.suffix[1:]))


@contextlib.contextmanager
def _style() -> Iterator[None]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        # `warn_of_boxes` says it in plainer words.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


@functools.cache
def _font_with(character: str) -> str | None:
    """An installed font that has this character, a plain sans-serif one if possible."""
    fonts = [f for f in font_manager.fontManager.ttflist if f.style == "normal" and f.weight == 400]
    for font in sorted(fonts, key=lambda f: (f.name != _FONT, "Sans" not in f.name, f.name)):
        with contextlib.suppress(OSError, RuntimeError):  # unreadable, or a bitmap font
            has_it = font_manager.get_font(font.fname).get_char_index(ord(character))
            if has_it and "Last" not in font.name:  # "Last Resort" has a box for everything
                return font.name
    return None
