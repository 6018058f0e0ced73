import json
import shutil
import sqlite3
from pathlib import Path

import pytest

import arena
from arena.commands.bench import techniques
from arena.commands.cli.run import report
from arena.games import find_game
from arena.model.store import open_store

pytestmark = pytest.mark.usefixtures("blank_plots")


RELEASE = Path(__file__).parents[1] / "data" / "release-0.1"
QUICK = {"jobs": 1, "progress": False}
MATCH = {"game": "tictactoe", "seeds": 3, "agents": ["StupidAI", "RandomAI"]}
TUNED = {"type": "montecarlo", "playouts": 5, "tune": {"playouts": {"low": 1, "high": 3}}}
TUNING = {"game": "tictactoe", "seeds": 2, "agents": {"A": TUNED}, "opponents": ["RandomAI"]}


def put(folder, *names, text="MINE"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def mine(folder):
    return {name for name in files(folder) if (folder / name).read_bytes() == b"MINE"}


def bench(folder):
    game = find_game("tictactoe")
    techniques.write(techniques.measure(game, 1, 60), game, folder)


@pytest.mark.parametrize(
    ("clashes", "work"),
    [
        ({"report.html", "games.csv", "plots/game_lengths.png"}, lambda f: arena.run(MATCH, f)),
        ({"plots"}, lambda f: arena.run(MATCH, f)),
        ({".lock"}, lambda f: arena.run(MATCH, f)),
        ({"tuned.yaml", "trials.csv", "standings.csv"}, lambda f: arena.tune(TUNING, f)),
        ({"accuracy.csv", "positions.csv"}, lambda f: arena.grade(MATCH, f)),
        ({"search.md"}, bench),
    ],
)
def test_clashes_are_refused_by_name_and_nothing_is_left(tmp_path, clashes, work):
    put(tmp_path, *clashes)
    with pytest.raises(arena.InputError) as refusal:
        work(tmp_path)
    assert all(name in str(refusal.value) for name in clashes)
    assert files(tmp_path) == mine(tmp_path) == clashes


def test_files_that_only_look_like_arenas_stay(tmp_path):
    alike = {
        "plots/sweep_2_rate.png",
        "plots/game_lengths.svg",
        "tables/effects.tex",
        "accuracy.csv",
    }
    put(tmp_path, *alike)
    for _ in range(2):
        arena.run(MATCH, tmp_path, **QUICK)
    assert mine(tmp_path) == alike
    assert not (tmp_path / "tables" / "win_table.tex").exists()
    with pytest.raises(arena.InputError, match=r"plots/game_lengths\.svg"):
        report(tmp_path, plots=["svg"])
    with pytest.raises(arena.InputError, match=r"accuracy\.csv"):
        arena.grade(tmp_path)
    assert mine(tmp_path) == alike


def test_another_config_leaves_none_of_the_first_ones_plots(write, stored_run, variants):
    results = stored_run(variants("m", [1, 2], ["x"]), ["a"])
    write(results, plots=["svg"])
    assert "plots/sweep_1_depth.svg" in files(results.folder)
    write(stored_run(["a", "b"], folder=results.folder))
    assert not [name for name in files(results.folder) if "sweep" in name or "ratings" in name]
    assert "plots/head_to_head.svg" in files(results.folder)


def test_a_folder_of_the_release_is_arenas_but_for_what_was_added(tmp_path):
    recorded = json.loads((RELEASE / "recorded.json").read_text())
    released = set(recorded["files"]["tictactoe"]) - {".lock"}
    put(tmp_path, *released, text="old")
    for name, header in recorded["headers"]["run"].items():
        (tmp_path / name).write_text(f"{header}\na row\n", "utf-8")
    shutil.copy(RELEASE / "tictactoe.sqlite", tmp_path / "run.sqlite")
    shutil.copy(RELEASE / "accuracy.json", tmp_path)
    added = {"plots/sweep_2_rate.png", "tables/effects.tex"}
    put(tmp_path, *added)

    report(tmp_path)
    newer = {".lock", ".arena-files", "sheet.csv", "plots/curve_1_depth.png"}
    assert files(tmp_path) == released | added | newer
    page = (tmp_path / "report.html").read_text("utf-8")
    assert 'id="accuracy"' in page
    assert "out of date" not in page

    arena.run(MATCH, tmp_path, **QUICK)
    assert mine(tmp_path) == added
    assert not [name for name in files(tmp_path) - added if "sweep" in name or "accuracy" in name]


def test_what_the_release_had_no_cause_to_write_is_the_users(tmp_path):
    arena.run(MATCH, tmp_path, **QUICK)
    report(tmp_path, tables=["md"])
    (tmp_path / ".arena-files").unlink()
    added = {"plots/ratings.png", "tables/faults.md", "tables/effects.md"}
    put(tmp_path, *added)
    arena.run(MATCH, tmp_path, **QUICK)
    assert mine(tmp_path) == added


def test_grades_follow_their_games(tmp_path):
    def grades():
        return {name for name in files(tmp_path) if "accuracy" in name}

    arena.grade(arena.run(MATCH, tmp_path, **QUICK), **QUICK)
    arena.run(MATCH, tmp_path, **QUICK)
    assert len(grades()) == 3
    arena.run(MATCH | {"seeds": [0, 1, 7]}, tmp_path, **QUICK)  # as many games, but others
    assert grades() == {"accuracy.json"}
    assert "grades are out of date" in (tmp_path / "report.html").read_text("utf-8")
    arena.run(MATCH | {"seeds": [9]}, tmp_path, **QUICK)
    assert not grades()


def test_a_run_in_a_tunings_folder_keeps_only_the_tuned_config(tmp_path):
    arena.tune(TUNING, tmp_path, **QUICK)
    arena.run(MATCH, tmp_path, **QUICK)
    assert "tuned.yaml" in files(tmp_path)
    assert files(tmp_path).isdisjoint({"trials.csv", "tuning.txt", "plots/search.png"})


def test_an_unfinished_run_marks_the_earlier_report(tmp_path, monkeypatch):
    def interrupt(*arguments, **keywords):
        raise KeyboardInterrupt

    arena.run(MATCH, tmp_path, **QUICK)
    monkeypatch.setattr("arena.running.session.play_schedule", interrupt)
    with pytest.raises(KeyboardInterrupt):
        arena.run(MATCH | {"seeds": 5}, tmp_path, **QUICK)
    assert "OUT_OF_DATE.txt" in files(tmp_path)
    report(tmp_path)
    assert "OUT_OF_DATE.txt" not in files(tmp_path)


@pytest.mark.parametrize("damage", ["'{\"na'", "7", "json_set(json, '$.seeds', json('[1]'))"])
def test_a_damaged_experiment_is_explained_and_mended_by_its_config(tmp_path, damage):
    games = arena.run(MATCH, tmp_path, **QUICK).games
    (tmp_path / ".arena-files").unlink()
    with sqlite3.connect(tmp_path / "run.sqlite") as database:
        database.execute(f"UPDATE experiment SET json = {damage}")
    database.close()
    with pytest.raises(arena.InputError, match="is damaged"):
        arena.load(tmp_path)
    assert arena.run(MATCH, tmp_path, **QUICK).games.equals(games)


def test_a_commit_reaches_the_disk_on_macos(tmp_path):
    with open_store(tmp_path, create=True) as store:
        assert store._db.execute("PRAGMA fullfsync").fetchone() == (1,)
