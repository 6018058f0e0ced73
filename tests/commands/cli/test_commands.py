import json
import signal
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest

import arena


def test_help_imports_nothing_heavy(command):
    done = command("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert ("typer" in imported, imported & {"numpy", "numba", "pandas", "pydantic"}) == (
        True,
        set(),
    )
    assert all(f"  {name} " in done.stdout for name in ("run", "match", "report", "play", "bench"))


def test_version_list_and_perft(cli):
    assert cli("--version")[:2] == (0, f"arena {arena.__version__}\n")
    assert cli("perft", "Connect Four", 4, "0,4, 2  4 3 2")[:2] == (0, "1806\n")
    listing = cli("list")[1]
    for wanted in (
        "nineboard",
        "playouts: 1000",
        "consecutive* 1/25/100",
        "WinLoss",
        "connect4-benchmark",
    ):
        assert wanted in listing


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["run", "connect4-benchmrk"], "did you mean 'connect4-benchmark'"),
        (["run", "connect4-benchmark", "--jobs", "0"], "--jobs must be from 1"),
        (["run", "connect4-benchmark", "--redo", "Ours"], "unknown agent to redo"),
        (["match", "shogi", "RandomAI", "RandomAI"], "unknown game 'shogi'"),
        (["match", "connect4", "RandomAI", "{type: minimax"], "not valid YAML"),
        (["match", "connect4", "RandomAI", "StupidAI", "--seeds", "0"], "1 to 1,000,000 seeds"),
        (["match", "connect4", "OurAgent,WinLoss", "RandomAI"], "one AGENT a side"),
        (["match", "connect4", "{type:minimax}", "RandomAI"], "a space after each colon"),
        (["analyse", "connect4", "3 9"], "move 2 of '3 9'"),
        (["analyse", "connect4", "--positions", "none.txt"], "cannot be read"),
        (["perft", "connect4", "-1"], "0 or more"),
        (["list", "agnets"], "did you mean 'agents'"),
        (["report", "nowhere"], "not a run folder"),
    ],
)
def test_wrong_input_exits_with_2_and_leaves_nothing(arguments, complaint, cli, tmp_path):
    status, out, errors = cli(*arguments)
    assert (status, out, list(tmp_path.iterdir())) == (2, "", [])
    assert complaint in errors


def test_init_writes_a_config_and_overwrites_nothing(cli, tmp_path):
    assert cli("init")[0] == 0
    status, out, _ = cli("run", "experiment.yaml", "--dry-run")
    assert (status, out.split()[-1]) == (0, "160,000")
    assert "MyAgent[depth=4,move_order=centre_first]: minimax depth=4" in out
    (tmp_path / "experiment.yaml").write_text("mine")
    assert cli("init")[0] == 2
    assert (tmp_path / "experiment.yaml").read_text() == "mine"


def test_analyse_prints_a_json_object_a_position(cli, tmp_path):
    (tmp_path / "p.txt").write_text("3 3 2 2\n0 1 0 1 0 1 0\n")
    out = cli(
        "analyze", "connect4", "--positions", "p.txt", "--agent", "WinLoss", "--json", "--all-moves"
    )[1]
    winning, finished = map(json.loads, out.splitlines())
    assert (winning["move"], winning["result"], winning["plies"], winning["ties"]) == (
        "4",
        "win",
        3,
        2,
    )
    assert winning["moves"]["1"] == winning["score"] == 10**15 - 3
    assert (finished["move"], finished["result"], finished["plies"]) == (None, "loss", 0)
    random = json.loads(cli("analyse", "connect4", "--agent", "RandomAI", "--json")[1])
    assert [random[field] for field in ("score", "static", "depth", "nodes", "moves")] == [None] * 5
    assert "win in 3 plies" in cli("analyse", "connect4", "3 3 2 2", "--agent", "WinLoss")[1]


def test_each_variation_of_a_match_has_its_own_folder(cli):
    def folder(*flags):
        out = cli("match", "connect4", "OurAgent", "type: mcts", "--dry-run", *flags)[1]
        return next(line for line in out.splitlines() if line.startswith("Stored")).split()[-1]

    assert folder() == folder("--seeds", "7") == "results/connect4-OurAgent-vs-mcts"
    flags = (
        ["--opening-plies", "2"],
        ["--time-limit", "1"],
        ["--sprt"],
        ["--set", "on_fault=random_move"],
    )
    assert len({folder(), *(folder(*each) for each in flags)}) == 5


def test_bench_search_writes_its_table_and_plot(cli, tmp_path):
    assert (
        cli("bench", "search", "tictactoe", "--depth", "3", "--seconds", "60", "--out", "b")[0] == 0
    )
    table = pd.read_csv(tmp_path / "b/search.csv").query("positions == 'start' and depth == 3")
    assert (len(table), table.nodes.iloc[0]) == (6, 1 + 9 + 72 + 504)
    assert (table.nodes.iloc[1:] < 586).all()
    assert (tmp_path / "b/search.png").stat().st_size > 10_000


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
def test_ctrl_c_stops_a_compiled_search():
    agent = "{type: minimax, depth: 30}"
    line = [sys.executable, "-m", "arena", "analyse", "isolation", "--agent", agent]
    with psutil.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "unlikely to finish" in process.stderr.readline()
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 130
        finally:
            if process.is_running():
                process.kill()


def test_a_config_is_no_run_folder(cli):
    cli("init")
    status, _, error = cli("report", "experiment.yaml")
    assert status == 2
    assert "such as results/experiment" in error


def test_a_heuristics_own_third_argument_is_asked_about(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def score(board, piece, depth): return board[5][3] - depth")
    status, _, error = cli("analyse", "connect4", "--agent", "minimax,heuristic=mine.py")
    assert status == 2
    assert "arguments=board/null/0" in error
