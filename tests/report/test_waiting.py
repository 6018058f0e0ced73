"""A run answers before it draws, and writes only what has changed."""

import os
import subprocess
import sys

import pytest

import arena
from arena.config.load import load_experiment
from arena.report import plots

MATCH = ("match", "tictactoe", "StupidAI", "RandomAI", "--out", "run", "--jobs", 1, "--seeds")
CSV = {"games.csv", "pairings.csv", "standings.csv", "comparisons.csv", "effects.csv", "sheet.csv"}

pytestmark = pytest.mark.usefixtures("blank_plots")


def interrupt(*arguments):
    raise KeyboardInterrupt


@pytest.fixture
def written(cli, tmp_path):
    """Run a command, and name the files that it wrote."""

    def versions():
        files = (file for file in tmp_path.glob("run/**/[!.]*.*") if file.suffix != ".sqlite")
        return {(file.name, file.stat().st_mtime_ns) for file in files}

    def run(*arguments):
        before = versions()
        assert cli(*arguments)[0] == 0
        return {name for name, _ in versions() - before}

    return run


def test_only_what_would_differ_is_written_again(written, tmp_path):
    everything = written(*MATCH, 2)
    assert everything > {*CSV, "report.html", "head_to_head.png"}
    assert written(*MATCH, 2) == set()
    assert written(*MATCH, "0-1") == {"report.html"}  # which names the command
    (tmp_path / "run/pairings.csv").write_text("edited")
    (tmp_path / "run/plots/head_to_head.png").unlink()
    assert written(*MATCH, "0-1") == {"pairings.csv", "head_to_head.png"}
    assert written(*MATCH, 2, "--redo", "RandomAI") == everything  # the seconds differ
    assert written(*MATCH, 3) == everything
    assert written("report", "run") == everything


def test_no_report_stops_after_the_csv_files_and_marks_an_older_report(written, cli, tmp_path):
    notice = tmp_path / "run/OUT_OF_DATE.txt"
    assert written(*MATCH, 2, "--no-report") == CSV
    assert cli(*MATCH, 2, "--no-report")[1].endswith("For the report: arena report run\n")
    assert written(*MATCH, 2).isdisjoint(CSV)
    assert written(*MATCH, 2, "--no-report") == set()
    assert written(*MATCH, 3, "--no-report") == {*CSV, notice.name}
    assert "only\nits CSV files" in notice.read_text()
    assert "report.html" in written(*MATCH, 3)
    assert not notice.exists()


def test_report_false_does_the_same(tmp_path):
    config = {"game": "tictactoe", "seeds": 2, "agents": ["StupidAI", "RandomAI"]}
    assert len(arena.run(config, tmp_path, jobs=1, report=False).games) == 4
    assert {file.name for file in tmp_path.glob("[!.]*")} == {*CSV, "run.sqlite"}


def test_the_verdict_comes_before_the_plots(cli, monkeypatch):
    monkeypatch.setattr("arena.report.plots.render_plot", interrupt)
    status, out, errors = cli(*MATCH, 2)
    assert (status, "Too few games" in out, "report.html" in out) == (130, True, False)
    assert "Writing the report" in errors


def test_a_report_that_another_run_began_to_replace_stays_marked(cli, monkeypatch, tmp_path):
    cli(*MATCH, 2)
    with monkeypatch.context() as patch:
        patch.setattr("arena.report.page.run_page", interrupt)
        cli(*MATCH, 3)
    cli(*MATCH, 2, "--no-report")
    assert (tmp_path / "run/OUT_OF_DATE.txt").exists()


def test_a_closed_pipe_costs_no_file(tmp_path):
    line = [sys.executable, "-m", "arena", *map(str, MATCH), "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(line, cwd=tmp_path, **pipes) as run:
        run.stdout.close()
    assert (run.returncode, (tmp_path / "run/report.html").exists()) == (0, True)


def test_numba_and_matplotlib_are_imported_only_where_they_work(command):
    def imports(*flags):
        line = ["match", "connect4", "OurAgent", "RandomAI", "--seeds", 1, "--jobs", 1, *flags]
        done = command(*line, env={"PYTHONPROFILEIMPORTTIME": "1"})
        modules = [line.split("|")[-1].strip() for line in done.stderr.splitlines()]
        return modules.count("numba"), modules.count("matplotlib")

    load_experiment(
        {"game": "connect4", "seeds": 1, "agents": ["OurAgent", "RandomAI"]}
    )  # deals once
    assert imports() == (1, 1)  # the worker the one, and the command the other
    assert imports() == (0, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, nothing forks")
@pytest.mark.parametrize("trouble", [None, "a thread", "a death", "no second process"])
def test_plots_are_drawn_here_only_if_other_processes_cannot(stored_run, monkeypatch, trouble):
    here, forks = os.getpid(), [os.fork]

    def process_id(results, name, formats):
        if trouble == "a death" and os.getpid() != here:
            os._exit(1)
        return name, os.getpid()

    def fork_once():
        if not forks:
            raise BlockingIOError
        return forks.pop()()

    monkeypatch.setattr(plots, "render_plot", process_id)
    monkeypatch.setattr(plots, "available_cores", lambda: 2)
    monkeypatch.setattr(plots.threading, "active_count", lambda: 1 + (trouble == "a thread"))
    if trouble == "no second process":
        monkeypatch.setattr(os, "fork", fork_once)
    with plots.drawing(stored_run(["a", "b"]), {n: n for n in "xyz"}, ["png"]) as drawings:
        names, processes = zip(*(wait() for wait in drawings.values()), strict=True)
    assert names == ("x", "y", "z")
    assert {process == here for process in processes} == {bool(trouble)}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, nothing forks")
def test_forks_end_with_a_killed_run(stored_run):
    script = """if True:
        import sys, time, arena
        from arena.report import plots
        plots.available_cores = lambda: 2
        plots.render_plot = lambda *_: (print(flush=True), time.sleep(100))
        with plots.drawing(arena.load(sys.argv[1]), dict(x=0, y=0), ["png"]) as of: of["x"]()
    """
    line = [sys.executable, "-c", script, stored_run(["a", "b"]).folder]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as run:
        assert run.stdout.read(2) == b"\n\n"
        run.kill()
        run.communicate(timeout=30)  # the forks hold its stdout open
