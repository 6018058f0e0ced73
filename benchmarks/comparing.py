"""What the benchmarks share: setting up two versions alike, and comparing their rounds."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
FIRST_RELEASE = "d078ee3"
STOCKFISH = shutil.which("stockfish") or shutil.which("/usr/games/stockfish")  # as in Debian


class Round(NamedTuple):
    ours: float
    theirs: float


class Comparison(NamedTuple):
    """Medians over the rounds. A ratio is ours over theirs within one round."""

    ours: float
    theirs: float
    ratio: float
    ratio_range: str


def compare(rounds: Sequence[Round]) -> Comparison:
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    ratios = [each.ours / each.theirs for each in rounds]
    ratio_range = f"{min(ratios):.2f} to {max(ratios):.2f}"
    return Comparison(ours, theirs, statistics.median(ratios), ratio_range)


def install(commit: str | None, home: Path) -> Path:
    """A commit, or else the working tree."""
    source = home / "source"
    if commit:
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, source], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=source, check=True)
    else:
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "results", "tests"))
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--no-deps", "--target", home / "site", source], check=True)
    return home


def environment(home: Path, cache: Path) -> dict[str, str]:
    """For running the version that is installed in `home`."""
    return os.environ | {"PYTHONPATH": str(home / "site"), "ARENA_CACHE_DIR": str(cache)}


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Confine this process, which stores the games, and the workers that it starts. Linux only."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
