"""The look and the pieces that all plots share. Pass users' text through `for_plot`."""

import contextlib
import functools
import io
import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import Colormap
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter

from arena.common.errors import InputError
from arena.common.text import listing, pick
from arena.model.experiment import AgentSpec
from arena.model.names import distinct, is_lone_sweep
from arena.report.escape import for_plot, one_line, width
from arena.report.results import Results
from arena.report.wording import whole_percent
from arena.stats.interval import Floats
from arena.stats.pairs import Indices
from arena.stats.sweeps import Sweep

log = logging.getLogger(__name__)

P = ParamSpec("P")

# Okabe and Ito's colours, which colour-blind readers can tell apart; the markers help as well.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "D", "^", "v", "P", "X")
INK, MUTED, FAINT = "#1c2430", "#5b6675", "#e3e7ec"

# Matplotlib takes each character from the first font that has it. DejaVu Sans comes with it.
_WANTED_FONTS = (
    *("DejaVu Sans", "Noto Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei"),
    *("Droid Sans Fallback", "PingFang SC", "Hiragino Sans", "Arial Unicode MS"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI"),
    *mpl.rcParams["font.sans-serif"],
)
_INSTALLED_FONTS = set(font_manager.get_font_names())
_FONTS = [font for font in dict.fromkeys(_WANTED_FONTS) if font in _INSTALLED_FONTS]
_DPI = 130
_STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 9.5,
    "text.color": INK,
    "text.hinting": "no_hinting",  # which would take a third of the time to draw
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
_QUICK_PNG = {"compress_level": 3}  # a little larger than the default, in half the time
_NO_DATE: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_warned_of: set[str] = set()  # characters without a font

MOST_ROWS = 45  # of agents or values in one plot
LONGEST_LABEL = 60
ROW_INCHES = 0.24
_LONGEST_LISTING = 32
_CHARACTER_INCHES = 0.078
_MOST_CELLS_NUMBERED = 420


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Notebooks show a plain figure only once pyplot is loaded."""
        return render(self, "png")


def new_figure(width: float, height: float, title: str) -> Figure:
    """Make a figure of this many inches, for a `styled` function to fill."""
    figure = _Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title, x=0.1 / width, ha="left")
    return figure


def styled(plot: Callable[P, Figure]) -> Callable[P, Figure]:
    """Draw a plot in the shared style, and warn of characters that no font has."""

    @functools.wraps(plot)
    def draw(*args: P.args, **kwargs: P.kwargs) -> Figure:
        with _style():
            figure = plot(*args, **kwargs)
            texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
            for text in texts:
                text.set_fontfamily(_FONTS)
            warn_of_boxes(text.get_text() for text in texts)
        return figure

    return draw


def boxes_in(texts: Iterable[str]) -> str:
    """Word a warning about the texts with characters that no font has, if there are any."""
    names = [one_line(text) for text in dict.fromkeys(texts) if _without_font(text)]
    if not names:
        return ""
    return (
        f"No font that arena uses can draw {listing(names)}, so the plots show boxes there. "
        "Install a font for that script, add it to `font.sans-serif` in your matplotlibrc, delete "
        "the fontlist file in `matplotlib.get_cachedir()`, and run `arena report` on the folder."
    )


def warn_of_boxes(texts: Iterable[str]) -> None:
    """Warn of the characters that no font has, once for each."""
    if new := [text for text in texts if _without_font(text) - _warned_of]:
        _warned_of.update(*map(_without_font, new))
        log.warning("%s", boxes_in(new))


def _without_font(text: str) -> set[str]:
    return {c for c in text if not c.isascii() and c.isprintable() and not _has_font(c)}


def render(figure: Figure, kind: str) -> bytes:
    """Give the figure as "png", "svg" or "pdf"."""
    buffer = io.BytesIO()
    with _style():
        if kind == "png":
            _print_png(figure, buffer)
        else:
            figure.savefig(buffer, format=kind, dpi=_DPI, metadata=_NO_DATE.get(kind))
    return buffer.getvalue()


def _print_png(figure: Figure, buffer: io.BytesIO) -> None:
    """Make the same picture as `savefig`, without drawing it twice as that does."""
    canvas, dpi = figure.canvas, figure.dpi
    try:
        figure.set_dpi(_DPI)
        FigureCanvasAgg(figure).print_png(buffer, pil_kwargs=_QUICK_PNG)  # type: ignore[no-untyped-call]
    finally:
        figure.set_dpi(dpi)
        figure.set_canvas(canvas)


def write_png(figure: Figure, path: Path) -> None:
    path.write_bytes(render(figure, "png"))


@contextlib.contextmanager
def _style() -> Iterator[None]:
    def is_news(record: logging.LogRecord) -> bool:
        return "font weight" not in record.getMessage()  # many fallback fonts have no bold

    font_log = logging.getLogger("matplotlib.font_manager")
    font_log.addFilter(is_news)
    try:
        with mpl.rc_context(_STYLE), warnings.catch_warnings():
            # `warn_of_boxes` says it in plainer words.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            yield
    finally:
        font_log.removeFilter(is_news)


@functools.cache
@_style()
def _has_font(character: str) -> bool:
    files = (font_manager.findfont(font_manager.FontProperties(family=[font])) for font in _FONTS)
    return any(font_manager.get_font(file).get_char_index(ord(character)) for file in files)


def labels(results: Results, names: Sequence[str], longest: int = LONGEST_LABEL) -> list[str]:
    short = distinct(results.findings.labels, longest)
    return [for_plot(short[name]) for name in names]


def title(results: Results, text: str) -> str:
    """Add to a title whose variants they are, where `labels` leaves that out."""
    if not is_lone_sweep(results.experiment):
        return text
    family = results.findings.family_labels[results.experiment.agents[0].family]
    return f"{text}: variants of {for_plot(family, 28)}"


def find_sweep(results: Results, option: str, agent: str | None) -> Sweep:
    sweeps = results.findings.sweeps
    option = pick("swept option", option, [sweep.option for sweep in sweeps])
    families = {sweep.family: sweep for sweep in sweeps if sweep.option == option}
    if agent is None and len(families) > 1:
        raise InputError(f"{listing(list(families))} all sweep {option}: name one as `agent`")
    return families[pick("agent", agent or next(iter(families)), families)]


def pooled_opponents(
    results: Results, agents: Sequence[AgentSpec], only: str | None = None
) -> tuple[Indices, str]:
    """Choose the opponents against which all these agents are judged, and name them in words."""
    findings = results.findings
    whole = findings.scores.breakdown(agents)
    among = whole.opponents[whole.pooled[: len(whole.opponents)]]
    if only:
        met = findings.scores.names(whole.opponents)
        among = whole.opponents[[met.index(pick("opponent", only, met))]]
    names = labels(results, findings.scores.names(among))
    fits = len(names) == 1 or len(", ".join(names)) <= _LONGEST_LISTING
    return among, listing(names) if fits else f"{len(names):,} opponents"


def mark_bounds(axes: Axes, places: np.ndarray, rated: pd.DataFrame, markers: str) -> str:
    """Draw an arrowhead on each end that the games do not limit, and give a note on them."""
    for bound, end, marker in zip(("lower", "upper"), ("high", "low"), markers, strict=True):
        own = (rated["rating_bound"] == bound).to_numpy()
        ends, across = rated[f"rating_{end}"].to_numpy()[own], places[own]
        x, y = (ends, across) if marker in "<>" else (across, ends)
        axes.scatter(x, y, s=30, marker=marker, color=COLOURS[0])
    has_any = (rated["rating_bound"] != "").any()
    return "An arrow means that the games set no limit on that side." if has_any else ""


def rating_label(results: Results) -> str:
    anchor = results.findings.ratings.anchor
    return f"Elo, with {labels(results, [anchor])[0]} at 0" if anchor else "Elo"


def inches(texts: Sequence[str]) -> float:
    """Estimate how much room the longest of some labels needs."""
    return _CHARACTER_INCHES * max(map(width, texts), default=0)


def spread(count: int, most: int) -> Indices:
    """Choose at most `most` of `count` places, evenly from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def footnote(figure: Figure, *sentences: str) -> None:
    if text := "\n".join(filter(None, sentences)):
        figure.supxlabel(text, x=0.1 / figure.get_figwidth(), ha="left", size=8.5, color=MUTED)


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Label a row with each name, the first on top."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def slant_names(axes: Axes) -> None:
    """Slant the labels under an axis, where they would overlap."""
    for label in axes.get_xticklabels():
        label.set(rotation=40, ha="right", rotation_mode="anchor")


def shade_rows(axes: Axes, rows: int) -> None:
    """Draw stripes that lead the eye from a name across several panels."""
    for row in range(1, rows, 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f6f8", linewidth=0, zorder=0)


def score_axis(axes: Axes) -> None:
    axes.set_xlim(-0.04, 1.04)
    axes.set_xticks([0, 0.5, 1], ["0", "50%", "100%"])
    axes.vlines(
        [0, 0.25, 0.75, 1],
        0,
        1,
        transform=axes.get_xaxis_transform(),
        color=FAINT,
        linewidth=0.8,
        zorder=0.5,
    )
    axes.axvline(0.5, color=MUTED, linewidth=0.8, linestyle=(0, (4, 3)))


def intervals(
    axes: Axes, rows: Floats, ends: Floats, thin: Any, colour: str, marker: str = "o"
) -> None:
    """Draw dots with intervals. `ends` holds values, lows and highs; `thin` dots are hollow."""
    value, low, high = ends
    axes.hlines(rows, low, high, color=colour, linewidth=np.where(thin, 0.7, 2))
    faces = np.where(thin, "white", colour).tolist()
    axes.scatter(value, rows, s=34, marker=marker, facecolors=faces, edgecolors=colour, zorder=3)


def heat_map(
    axes: Axes,
    scores: Floats,
    rows: Sequence[str],
    columns: Sequence[str],
    colours: Colormap,
    limits: tuple[float, float],
) -> None:
    """Draw scores as colours, and as numbers too where there is room."""
    mesh = axes.pcolormesh(
        np.arange(len(columns) + 1) - 0.5,
        np.arange(len(rows) + 1) - 0.5,
        np.ma.masked_invalid(scores),
        cmap=colours,
        vmin=limits[0],
        vmax=limits[1],
        edgecolors="white",
        linewidth=0.6,
    )
    name_rows(axes, rows)
    axes.set_xticks(range(len(columns)), columns)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    bar = axes.figure.colorbar(mesh, ax=axes, format=PercentFormatter(1, 0), aspect=25, pad=0.02)
    bar.outline.set_visible(False)
    if scores.size <= _MOST_CELLS_NUMBERED:
        for row, column in np.argwhere(~np.isnan(scores)).tolist():
            red, green, blue, _ = colours(mesh.norm(scores[row, column]))
            ink = INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "white"
            text = whole_percent(scores[row, column])
            axes.text(column, row, text, ha="center", va="center", color=ink, in_layout=False)


def heat_map_size(rows: Sequence[str], columns: Sequence[str]) -> tuple[float, float, bool]:
    """Give the figure's inches, and whether the columns' names must stand upright to fit."""
    numbered = len(rows) * len(columns) <= _MOST_CELLS_NUMBERED
    cell = max(0.36 if numbered else 0.2, min(4.5 / max(len(columns), 1), 2.2))
    upright = inches(columns) + 0.1 > cell
    if upright:
        cell = min(cell, 0.7)
    row = min(max(3 / max(len(rows), 1), 0.28 if numbered else 0.2), 0.6)
    across = max(inches(rows) + cell * len(columns) + 1.4, 6)
    return across, row * len(rows) + 1.4 + upright * inches(columns), upright
