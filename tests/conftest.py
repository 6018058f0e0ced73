import csv
import itertools
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import arena
import forked_workers
from arena.agent.base import Traits
from arena.commands.cli import main
from arena.common.processes import collect_less_often
from arena.config.load import load_experiment
from arena.config.roster import one_agent
from arena.games import all_games, find_game
from arena.model.experiment import AgentSpec, Checked, Experiment, OpeningSource, Seen
from arena.model.records import GAMES_CSV_COLUMNS, INNER_COLUMNS, NO_CLOCK
from arena.model.store import open_store
from arena.running.session import RunOptions
from arena.stats.findings import Findings
from playing import play_missing

settings.register_profile("arena", derandomize=True, deadline=None, database=None)
settings.load_profile("arena")


@pytest.fixture(scope="session", autouse=True)
def quick_workers():
    collect_less_often()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("arena.report.plots.available_cores", lambda: 1)  # the others are testing
        if forked_workers.AVAILABLE:
            forked_workers.start_server()
            patch.setattr("arena.running.workers.pool._Process", forked_workers.ForkedProcess)
        yield


@pytest.fixture
def blank_plots(monkeypatch):
    """For tests that look at no plot: drawing is most of a small run."""

    def render_blank(results, name, formats):
        return dict.fromkeys(formats, b"a plot")

    monkeypatch.setattr("arena.report.plots.render_plot", render_blank)
    monkeypatch.setattr("arena.report.plots.parts.render", lambda figure, kind: b"a plot")


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run a command in this process: its exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("arena.commands.cli._set_up_process", lambda: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["arena", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture(params=list(all_games()))
def game(request):
    """Each registered game in turn."""
    return find_game(request.param)


@pytest.fixture(scope="session")
def example_game():
    return lambda name: str(Path(__file__).parents[1] / "examples" / "games" / f"{name}.py")


@pytest.fixture(scope="session")
def reference_rows():
    def read(name):
        with (Path(__file__).parent / "data" / name).open(newline="") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture(scope="session")
def new_agent():
    def make(game, seed=0, **options):
        game = find_game(game) if isinstance(game, str) else game
        agent = one_agent({"type": "minimax", **options}, game).prepared(game)
        agent.start(seed, 1)
        return agent

    return make


@pytest.fixture(scope="session")
def random_game():
    def play(game, seed):
        """Every position of a random game, the last included."""
        chance, line = random.Random(seed), [arena.Position.parse(game)]
        while not line[-1].is_over:
            line.append(line[-1].play(chance.choice(line[-1].legal_moves)))
        return line

    return play


@pytest.fixture
def command(tmp_path):
    """Run `arena ...` as a process of its own, in an empty folder."""

    def run(*arguments, env=None, **keywords):
        return subprocess.run(
            [sys.executable, "-P", "-m", "arena", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **keywords,
        )

    return run


SAME_EVERYWHERE = [
    "id",
    "first",
    "second",
    "seed",
    "opening",
    "moves",
    "result",
    "ending",
    "first_nodes",
]


@pytest.fixture(scope="session")
def stored():
    """A run folder's games, without the columns that a clock fills."""

    def read(folder):
        with open_store(folder) as store:
            return store.games(store.experiment())[SAME_EVERYWHERE]

    return read


@pytest.fixture(scope="session")
def play(stored):
    """A run without its report."""

    def run(config, folder, **how):
        folder.mkdir(exist_ok=True)
        with open_store(folder, create=True) as store:
            play_missing(load_experiment(config), store, RunOptions(progress=False, **how))
        return stored(folder)

    return run


@pytest.fixture(scope="session")
def agent():
    def make(name, randomness="seeded", **fields):
        usual = {"type": "minimax", "options": {}, "key": name, "family": name.split("[")[0]}
        for record, kind in (("traits", Traits), ("seen", Seen), ("checked", Checked)):
            usual[record] = kind(**{k: fields.pop(k) for k in kind.__annotations__ if k in fields})
        return AgentSpec(name=name, randomness=randomness, **usual | fields)

    return make


@pytest.fixture(scope="session")
def sweep(agent):
    def make(randomness="none", **options):
        grid = [dict(zip(options, v, strict=True)) for v in itertools.product(*options.values())]
        names = [",".join(f"{key}={value}" for key, value in swept.items()) for swept in grid]
        return [agent(f"A[{n}]", randomness, swept=s) for n, s in zip(names, grid, strict=True)]

    return make


@pytest.fixture(scope="session")
def findings():
    def make(agents, opponents, points, *, moves=None, columns=None, **fields):
        """`points` are the agent's by pairing, seed and seat; NaN is a game not played."""
        points = np.array(points, dtype=float)
        seeds = points.shape[1]
        usual = {"seeds": range(seeds), "openings": [""] * seeds, "name": "test"}
        usual["source"] = OpeningSource()
        experiment = Experiment(
            game="connect4", game_version=1, agents=agents, opponents=opponents, **usual | fields
        )
        played = ~np.isnan(points)
        pairing, seed, seat = np.nonzero(played)
        names = np.array([[side.name for side in sides] for sides in experiment.pairings])
        first_points = np.where(seat == 0, points[played], 1 - points[played])
        table = dict.fromkeys((*GAMES_CSV_COLUMNS, *INNER_COLUMNS), 0) | {
            "pairing": pairing,
            "seed": seed,
            "agent_first": seat == 0,
            "first": names[pairing, seat],
            "second": names[pairing, 1 - seat],
            "opening": np.array(experiment.openings)[seed],
            "moves": np.arange(len(seed)).astype(str) if moves is None else np.array(moves)[played],
            "result": np.array(["second", "draw", "first"])[(2 * first_points).astype(int)],
            "ending": "normal",
            "fault_log": "",
            "reason": "",
            "first_least_left": NO_CLOCK,
            "second_least_left": NO_CLOCK,
            "first_turns": 1,
            "second_turns": 1,
        }
        return Findings(experiment, pd.DataFrame(table | (columns or {})))

    return make


@pytest.fixture
def installed(monkeypatch):
    """Skip the test unless this engine of Debian's is there."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}/usr/games")

    def installed(command):
        if not shutil.which(command.split()[0]):
            pytest.skip(f"{command} is not installed")
        return command

    return installed
