"""What `run` and `match` print, and their exit status."""

import contextlib
import sys
from typing import TYPE_CHECKING, Self

import typer

from arena.common.text import say

from . import REQUIREMENT_NOT_MET

if TYPE_CHECKING:
    from arena.report.results import Results


class RunOutput(contextlib.ExitStack):
    """Inside its `with`, whatever users' code prints is kept out of the JSON."""

    def __init__(self, *, report: bool, as_json: bool) -> None:
        super().__init__()
        self.report, self.as_json = report, as_json
        self._stdout = sys.stdout

    def __enter__(self) -> Self:
        if self.as_json:
            self.enter_context(contextlib.redirect_stdout(sys.stderr))
        return self

    def show(self, results: "Results") -> None:
        """Print the summary, as soon as the results are known."""
        from arena.report.summary import summary

        if not self.as_json:
            with contextlib.suppress(OSError):  # the files come first; the last line will fail too
                say(summary(results), self._stdout)

    def finish(self, results: "Results") -> None:
        """Print where the files are, once they are written, and exit as `--require` asks."""
        from arena.report.answer.requirement import judge
        from arena.report.summary import as_json, locations

        require = results.experiment.require
        judgement = judge(results.findings, require) if require else None
        if self.as_json:
            say(as_json(results, judgement), self._stdout)
        # With --json, these go to stderr.
        say(locations(results.folder, report=self.report), sys.stdout)
        if judgement:
            say(f"\n{judgement.text}", sys.stdout)
            raise typer.Exit(0 if judgement.met else REQUIREMENT_NOT_MET)
