"""The plots of a run, and drawing several at once."""

import contextlib
import functools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

from arena.common.processes import available_cores, die_with_parent
from arena.report.file_names import Recipe
from arena.report.results import Results

from . import agents, ladder, options, parts

Pictures = dict[str, bytes]  # one plot, by its format

_MOST_PROCESSES = 8
_inherited: Results  # in a process of the pool


def render_plot(results: Results, recipe: Recipe, formats: Collection[str]) -> Pictures:
    """Draw a plot that `run_plots` lists."""
    function, *arguments = recipe
    figure = (vars(agents) | vars(options) | vars(ladder))[function](results, *arguments)
    png_first = sorted(formats, key=lambda kind: kind != "png")  # rendering moves it a little
    return {kind: parts.render(figure, kind) for kind in png_first}


@contextlib.contextmanager
def drawing(
    results: Results, plots: Mapping[str, Recipe], formats: Collection[str]
) -> Iterator[dict[str, Callable[[], Pictures]]]:
    """Start these plots on other cores, and give for each a function that waits for it.

    Only forked processes help, as new ones would take longer to load Matplotlib than to draw.
    Without them, each plot is drawn here when it is asked for.
    """
    futures: dict[str, Future[Pictures]] = {}

    def pictures(name: str) -> Pictures:
        if name in futures:
            with contextlib.suppress(BrokenExecutor):
                return futures[name].result()
        return render_plot(results, plots[name], formats)

    # Here, or each process would do it again.
    results.findings.ranking  # noqa: B018
    parts.warn_of_boxes(results.findings.all_labels)
    count = min(available_cores(), len(plots), _MOST_PROCESSES)
    with contextlib.ExitStack() as stack:
        if count > 1 and _can_fork():
            others = set(multiprocessing.active_children())
            try:
                fork = multiprocessing.get_context("fork")
                pool = ProcessPoolExecutor(count, fork, _start_process, (results, os.getpid()))
                stack.callback(pool.shutdown, cancel_futures=True)
                futures = {n: pool.submit(_render_inherited, plots[n], formats) for n in plots}
            except (OSError, NotImplementedError, BrokenExecutor):  # no room, or no semaphores
                for process in set(multiprocessing.active_children()) - others:
                    process.kill()
        yield {name: functools.cache(functools.partial(pictures, name)) for name in plots}


def _can_fork() -> bool:
    """A copy would wait for ever for a lock that another thread held, as may any on macOS."""
    may_have_children = not multiprocessing.current_process().daemon
    return sys.platform == "linux" and threading.active_count() == 1 and may_have_children


def _start_process(results: Results, parent: int) -> None:
    global _inherited
    _inherited = results
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent alone
    die_with_parent(parent)


def _render_inherited(recipe: Recipe, formats: Collection[str]) -> Pictures:
    return render_plot(_inherited, recipe, formats)
