"""Putting the parts together for `arena play` and `arena replay`."""

import contextlib
import io
import logging
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from arena.common.errors import InputError
from arena.common.text import plural
from arena.config.settings import LARGEST_SEED
from arena.games import Game

from . import terminal
from .game import LiveGame, Replay
from .players import Side, Starts, read_starter, ready_players
from .terminal import Console

if TYPE_CHECKING:
    from .selection import Wanted

log = logging.getLogger(__name__)

_USUAL_DELAY, _LONGEST_DELAY = 0.5, 60
_FRESH_SEEDS = 10_000  # short enough to type again


def play(
    sides: Sequence[Side],
    openings: Starts,
    *,
    first: str | None,
    seed: int | None,
    verbose: bool,
    gui: bool,
    delay: float | None,
) -> None:
    if seed is None:
        seed = random.randrange(_FRESH_SEEDS)
    if not 0 <= seed <= LARGEST_SEED:
        raise InputError(f"a seed is a whole number from 0 to {LARGEST_SEED:,}")
    pause = _pause(delay, seen=gui or sys.stderr.isatty())
    opening = openings.of(seed)
    _check_drawable(opening.game, gui)
    console = Console(_typed(), sys.stdout, sys.stderr, verbose)
    starter = None if first is None else read_starter(first, sides)
    with contextlib.ExitStack() as stack:
        if gui:
            from . import window

            stack.enter_context(window.display())  # before the wait for the agents
        players = stack.enter_context(ready_players(sides, opening, analysts=verbose))
        if starter is None:
            starter = _unnamed_starter(sides, console, gui)
        if starter is None:
            return
        in_order = players[::-1] if starter else players
        live = stack.enter_context(LiveGame(in_order, openings, seed))
        if gui:
            with contextlib.closing(window.PlayControls(live, console, pause)) as controls:
                window.Window(controls).run()
        else:
            terminal.play(live, console, pause)


def _unnamed_starter(sides: Sequence[Side], console: Console, gui: bool) -> int | None:
    """Choose who starts without `--first`, or give None if the person leaves when asked."""
    if sides.count(None) != 1:
        return 0
    return sides.index(None) if gui else terminal.ask_starter(console, sides)


def replay(
    folder: Path,
    wanted: "Wanted",
    *,
    number: int,
    listed: bool,
    gui: bool,
    gif: Path | None,
    delay: float | None,
) -> None:
    from arena.report.results import load

    from .selection import listing, matching

    if listed + gui + (gif is not None) > 1:
        raise InputError("choose one of --list, --gui and --gif")
    if gif and gif.suffix.lower() != ".gif":
        raise InputError(f"--gif {gif}: the file's name must end in .gif")
    pause, results = _pause(delay, seen=True), load(folder)
    games = matching(results.experiment, results.findings.table, wanted)
    if listed:
        print(listing(games, results.findings.labels))
        return
    if not 1 <= number <= len(games):
        raise InputError(f"--number must be from 1 to {len(games)}, the count of matching games")
    row = next(games.iloc[[number - 1]].itertuples())
    others = "; --list shows all, --number picks one" if len(games) > 1 else ""
    log.info("Game %s, number %d of %s%s", row.id, number, plural(len(games), "game"), others)
    _show(Replay(results.experiment.find_game(), row), gui, gif, pause)


def _show(game: Replay, gui: bool, gif: Path | None, pause: float) -> None:
    _check_drawable(game.positions[0].game, gui or bool(gif))
    if gif:
        from .drawing import save_gif

        save_gif(game, gif.expanduser(), pause)
        print(f"Wrote {gif}")
    elif gui:
        from . import window

        with window.display():
            window.Window(window.ReplayControls(game, pause)).run()
    else:
        typed = _typed()
        stepping = typed.isatty() and sys.stdout.isatty()
        terminal.replay(game, Console(typed, sys.stdout, sys.stdout), stepping=stepping)


def _check_drawable(game: Game, wanted: bool) -> None:
    if wanted and not game.has_cells:
        raise InputError(
            f"the picture of {game.name} is text, which the terminal and the report page show: "
            "leave out --gui and --gif"
        )


def _pause(delay: float | None, *, seen: bool) -> float:
    if delay is None:
        return _USUAL_DELAY if seen else 0
    if not 0 <= delay <= _LONGEST_DELAY:
        raise InputError(f"--delay must be from 0 to {_LONGEST_DELAY} seconds")
    return delay


def _typed() -> TextIO:
    """Give standard input, set up so that stray bytes are just one more garbled move."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    return sys.stdin or io.StringIO()
