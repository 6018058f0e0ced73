"""A real Dask scheduler and workers, on loopback."""

import contextlib
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

import arena
from arena.running import dispatch
from arena.running.cluster.files import pack

pytestmark = pytest.mark.usefixtures("blank_plots")


distributed = pytest.importorskip("distributed")

CONFIG = {"game": "connect4", "seeds": 1000, "agents": ["RandomAI", "StupidAI"]}
OLDER_ARENA = "import arena.common.version; arena.common.version.VERSION = '0.0.1'"


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


def kill(process):
    with contextlib.suppress(psutil.Error):
        process.kill()


class Cluster:
    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.address, self.processes = folder, free_address(), []
        self.scheduler = self._dask("scheduler", "--host", self.address)
        self.connect()

    def connect(self):
        self.client = distributed.Client(self.address, timeout=120, set_as_default=False)

    def add_worker(self, name, *flags):
        count = len(self.client.nthreads())
        place = ["--host", "127.0.0.1", "--local-directory", str(self.folder)]
        process = self._dask(
            "worker", self.address, "--name", name, "--nthreads", "1", "--no-nanny", *place, *flags
        )
        self.client.wait_for_workers(count + 1, timeout=120)
        return process

    def reset(self):
        self.client.close()  # which drops the tasks that it has left
        self.connect()
        while len(self.processes) > 1:
            kill(self.processes.pop())
        while self.client.nthreads():
            time.sleep(0.01)

    def close(self):
        self.client.close(timeout=10)
        for process in self.processes:
            kill(process)

    def _dask(self, *arguments):
        line = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        self.processes.append(psutil.Popen(line, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with contextlib.closing(Cluster(tmp_path_factory.mktemp("cluster") / "remote")) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    """The one scheduler, without the workers and tasks of earlier tests."""
    yield shared_cluster
    shared_cluster.reset()


@pytest.fixture
def midway(monkeypatch):
    """Do something once, when a run first has games to store."""

    def arrange(action):
        settle, actions = dispatch.Schedule.settle, [action]

        def settle_and_act(*arguments):
            while actions:
                actions.pop()()
            return settle(*arguments)

        monkeypatch.setattr(dispatch.Schedule, "settle", settle_and_act)

    return arrange


def test_workers_die_and_join_and_the_games_are_the_local_ones(cluster, midway, play, tmp_path):
    local = play(CONFIG, tmp_path / "local")
    first = cluster.add_worker("first")
    midway(lambda: (cluster.add_worker("second"), first.kill()))
    pd.testing.assert_frame_equal(play(CONFIG, tmp_path / "far", scheduler=cluster.address), local)
    assert not cluster.processes[-1].children(), "the run took its processes away"


def test_users_files_travel(cluster, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (home / "helper.py").write_text("COLUMN = 2\n")
    (home / "data.txt").write_text("1")
    (home / "late.txt").write_text("-3")
    (home / "mine.py").write_text(
        "import os, pathlib\n"
        "from helper import COLUMN\n"
        "DATA = pathlib.Path(__file__).with_name('data.txt')\n"
        "assert 'ON_CLUSTER' not in list(os.environ) or 'remote' in DATA.parts, 'not a copy'\n"
        "PIECE = int(DATA.read_text())\n"
        "def score(board, weights, info): return (board[:, COLUMN] == PIECE).sum()\n"
        "def choose(position, context):\n"
        "    first = int(DATA.with_name('late.txt').read_text()) if position.moves[5:] else 0\n"
        "    return context.rng.choice(position.legal_moves[first:][:COLUMN])\n"
    )
    agents = {
        "H": {"type": "minimax", "depth": 2, "heuristic": f"{home}/mine.py:score"},
        "P": {"type": "python", "file": str(home / "mine.py")},
    }
    config = {"game": "connect4", "seeds": 60, "agents": agents, "sprt": {"elo0": 0, "elo1": 100}}
    local = arena.run(config, tmp_path / "local", progress=False).games
    cluster.add_worker("only", "--preload", "import os; os.environ['ON_CLUSTER'] = '1'")
    far = arena.run(config, tmp_path / "far", scheduler=cluster.client, progress=False).games
    assert (list(far.moves), set(far.ending)) == (list(local.moves), {"normal"})
    assert cluster.client.status == "running"


@pytest.mark.filterwarnings("error::UserWarning")
def test_an_installed_engine_travels(cluster, installed, tmp_path):
    engine = {"type": "uci", "command": installed("stockfish"), "sweep": {"depth": [1, 2]}}
    config = {"game": "chess", "seeds": 2, "clock": 600, "agents": {"S": engine}}
    local = arena.run(config, tmp_path / "local", progress=False).games
    cluster.add_worker("only", "--preload", "import os; os.environ['PATH'] = '/usr/bin'")
    far = arena.run(config, tmp_path / "far", scheduler=cluster.client, progress=False).games
    assert (list(far.moves), set(far.ending)) == (list(local.moves), {"normal"})


def test_a_variable_with_another_value_on_a_worker_stops_the_run(cluster, tmp_path):
    choose = "def choose(position, context): return position.legal_moves[int(SHIFT)]"
    (tmp_path / "mine.py").write_text(f"import os\nSHIFT = os.getenv('SHIFT', 0)\n{choose}")
    config = {"game": "connect4", "seeds": 1, "agents": [str(tmp_path / "mine.py"), "RandomAI"]}
    cluster.add_worker("only", "--preload", "import os; os.environ['SHIFT'] = '-1'")
    with pytest.raises(arena.ArenaError, match="variable SHIFT, which has another value"):
        arena.run(config, tmp_path / "far", scheduler=cluster.client, progress=False)


@pytest.mark.parametrize("when", ["before", "during"])
def test_a_worker_of_another_version_is_refused_by_name(when, cluster, midway, play, tmp_path):
    if when == "before":
        cluster.add_worker("old-laptop", "--preload", OLDER_ARENA)
    else:
        good = cluster.add_worker("good")
        midway(lambda: (cluster.add_worker("old-laptop", "--preload", OLDER_ARENA), good.kill()))
    with pytest.raises(arena.ArenaError, match=r"worker old-laptop has arena 0\.0\.1"):
        play(CONFIG, tmp_path / "run", scheduler=cluster.address)


def test_a_games_file_travels_with_its_games(cluster, tmp_path, example_game, monkeypatch):
    game = tmp_path / "game.py"
    game.write_text(Path(example_game("breakthrough")).read_text() + "COMPILE = False\n")
    config = {"game": str(game), "seeds": 3, "agents": ["RandomAI", "StupidAI"]}
    here = arena.run(config, tmp_path / "here", report=False, progress=False)

    def pack_and_hide(file):
        packed = pack(file)
        game.unlink()
        return packed

    cluster.add_worker("only")
    monkeypatch.setattr("arena.running.cluster.files.pack", pack_and_hide)
    there = arena.run(config, tmp_path / "there", scheduler=cluster.address, report=False)
    assert there.games["moves"].equals(here.games["moves"])


@pytest.mark.slow
def test_a_lost_scheduler_leaves_a_folder_that_resumes(midway, play, stored, tmp_path):
    with contextlib.closing(Cluster(tmp_path / "remote")) as cluster:
        cluster.add_worker("only")
        cluster.client.close()
        midway(cluster.scheduler.kill)
        with pytest.raises(arena.ArenaError, match="lost the Dask scheduler"):
            play(CONFIG, tmp_path / "run", scheduler=cluster.address)
    assert 0 < len(stored(tmp_path / "run")) < 2000
    assert len(play(CONFIG, tmp_path / "run")) == 2000


def test_an_unreachable_scheduler_is_one_line(cli, monkeypatch, caplog):
    monkeypatch.setattr("arena.running.cluster.client._SECONDS_TO_CONNECT", 0.3)
    status, _, errors = cli("match", "c4", "RandomAI", "StupidAI", "--scheduler", free_address())
    assert (status, errors.count("\n"), caplog.messages) == (1, 1, [])
    assert errors.startswith("error: no Dask scheduler answers at tcp://127.0.0.1:")


@pytest.mark.slow
def test_a_killed_run_leaves_no_game_computing(cluster, tmp_path):
    worker = cluster.add_worker("only")
    match = ["match", "connect4", "minimax,depth=full", "RandomAI", "--scheduler", cluster.address]
    run = subprocess.Popen([sys.executable, "-m", "arena", *match], cwd=tmp_path)
    try:
        while not any(sum(child.cpu_times()[:2]) > 1.2 for child in worker.children()):
            assert run.poll() is None
            time.sleep(0.1)
    finally:
        run.kill()
        run.wait()
    assert psutil.wait_procs(worker.children(), timeout=20)[1] == []


def test_a_slow_worker_is_no_lost_scheduler(cluster, play, tmp_path, monkeypatch, caplog):
    worker = cluster.add_worker("slow")
    worker.suspend()
    threading.Timer(1.5, worker.resume).start()
    monkeypatch.setattr("arena.running.cluster.client._SECONDS_TO_ANSWER", 0.75)
    assert len(play(CONFIG | {"seeds": 5}, tmp_path / "run", scheduler=cluster.client)) == 10
    assert "slow to answer" in caplog.text


@pytest.mark.slow
def test_a_race_on_a_cluster_ends_as_it_does_here(cluster, tmp_path):
    cluster.add_worker("one")
    agents = {"M": {"type": "minimax", "sweep": {"depth": [1, 2, 4]}}}
    config = {"game": "connect4", "until": "best", "agents": agents, "opponents": ["OurAgent"]}
    how = {"progress": False, "report": False}
    there = arena.run(config, tmp_path / "there", scheduler=cluster.address, **how)
    here = arena.run(config, tmp_path / "here", jobs=1, **how)
    assert there.pairings["games"].nunique() > 1
    assert (there.verdicts, list(there.games["id"])) == (here.verdicts, list(here.games["id"]))


def test_a_ladders_versions_travel(cluster, tmp_path):
    bot = "N = int(open('n.txt').read())\ndef choose(p, c): return c.rng.choice(p.legal_moves[:N])"
    (tmp_path / "bot.py").write_text(f"open('logs/bot.log', 'a').close()\n{bot}")
    (tmp_path / "logs").mkdir()
    cluster.add_worker("only")
    games = {}
    for place, scheduler in (("here", None), ("far", cluster.client)):
        for count in "27":
            (tmp_path / "n.txt").write_text(count)
            how = {"game": "connect4", "elo": 100, "scheduler": scheduler, "report": False}
            games[place] = arena.ladder(tmp_path / place, tmp_path / "bot.py", **how).games
    assert games["far"]["moves"].equals(games["here"]["moves"])
    config = {"game": "connect4", "seeds": 2, "agents": [str(tmp_path / "bot.py"), "RandomAI"]}
    run = arena.run(config, tmp_path / "run", scheduler=cluster.client, report=False)
    assert set(games["far"]["ending"]) == set(run.games["ending"]) == {"normal"}


def test_a_version_that_does_not_load_on_a_worker_loses_no_game_for_it(cluster, tmp_path):
    bot = (
        "import os\nassert 'FAR' not in list(os.environ)\ndef choose(p, c): return p.legal_moves[0]"
    )
    (tmp_path / "bot.py").write_text(bot)
    cluster.add_worker("only", "--preload", "import os; os.environ['FAR'] = '1'")
    how = {"game": "connect4", "elo": 200, "report": False}
    with pytest.raises(arena.InputError, match="v2 cannot play"):
        arena.ladder(
            tmp_path / "l", "RandomAI", tmp_path / "bot.py", scheduler=cluster.client, **how
        )
    assert set(arena.ladder(tmp_path / "l", **how).games["ending"]) == {"normal"}
