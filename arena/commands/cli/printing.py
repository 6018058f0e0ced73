"""What the commands that play games print, from their start to their exit status."""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, TextIO

import typer

from arena.common.text import say

from . import REQUIREMENT_NOT_MET

if TYPE_CHECKING:
    from arena.report.answer.requirement import Judgement
    from arena.report.results import Results


@contextlib.contextmanager
def starting(*, local: bool, as_json: bool) -> Iterator[TextIO]:
    """Start a worker now, since that takes as long as reading the config does, and yield stdout.

    With --json, whatever else is printed meanwhile goes to stderr.
    """
    from arena.running.workers.pool import spare_worker

    stdout = sys.stdout
    with (
        spare_worker() if local else contextlib.nullcontext(),
        contextlib.redirect_stdout(sys.stderr) if as_json else contextlib.nullcontext(),
    ):
        yield stdout


def show_results(results: "Results", stdout: TextIO, as_json: bool) -> None:
    from arena.report.summary import summary

    if not as_json:
        with contextlib.suppress(OSError):  # the files come first; the last line will fail too
            say(summary(results), stdout)


def finish(
    results: "Results",
    judgement: "Judgement | None",
    stdout: TextIO,
    *,
    report: bool,
    as_json: bool,
) -> None:
    from arena.report.summary import json_summary, locations

    if as_json:
        say(json_summary(results, judgement), stdout)
    say(locations(results.folder, report=report), sys.stdout)
    if judgement:
        say(f"\n{judgement.text}", sys.stdout)
        raise typer.Exit(0 if judgement.met else REQUIREMENT_NOT_MET)
