"""Running into a folder plays only the games that it lacks."""

import re
import shutil
import sqlite3
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.api import run_experiment
from arena.config.load import load_experiment
from arena.model.store import FORMAT_VERSION, locked, open_store
from arena.running.dry_run import describe_run
from arena.running.session import RunOptions
from arena.running.workers import pool
from playing import play_missing

pytestmark = pytest.mark.usefixtures("blank_plots")


CONFIG = {
    "game": "connect4",
    "seeds": 12,
    "openings": {"plies": 2},
    "agents": {"A": {"type": "minimax", "depth": 2, "tie_break": "random"}},
    "opponents": {"R": "RandomAI", "M": {"type": "montecarlo", "playouts": 50}},
}
CHEAP = {"game": "connect4", "seeds": 10, "agents": ["RandomAI", "StupidAI"]}


def to_play(config, folder, **how):
    return int(
        describe_run(load_experiment(config), folder, RunOptions(**how))
        .split()[-1]
        .replace(",", "")
    )


def test_workers_names_and_other_agents_change_no_game(play, tmp_path):
    alone = play(CONFIG, tmp_path / "one", jobs=1)
    assert len(alone) == 48
    pd.testing.assert_frame_equal(play(CONFIG, tmp_path / "three", jobs=3), alone)
    renamed = CONFIG | {"agents": {"S": "StupidAI", "Z": CONFIG["agents"]["A"]}, "seeds": [11, 3]}
    assert to_play(renamed, tmp_path / "one") == 8
    games = play(renamed, tmp_path / "other", jobs=1)
    ours = games[(games["first"] == "Z") | (games["second"] == "Z")]
    assert list(ours.moves) == list(alone[alone.seed.isin([3, 11])].moves)


def test_only_missing_games_are_played(play, tmp_path, monkeypatch):
    assert to_play(CHEAP, tmp_path / "run") == 20
    assert not (tmp_path / "run").exists()
    first = play(CHEAP, tmp_path / "run")
    assert to_play(CHEAP | {"seeds": 15}, tmp_path / "run") == 10
    assert to_play(CHEAP | {"time_limit": 9}, tmp_path / "run") == 20
    assert to_play(CHEAP | {"openings": {"plies": 1}}, tmp_path / "run") == 20
    assert to_play(CHEAP, tmp_path / "run", redo=["stupidai"]) == 20
    assert to_play(CHEAP, tmp_path / "run", redo_faults=True) == 0

    monkeypatch.setattr(pool, "_Process", lambda: pytest.fail("a worker was started"))
    assert len(play(CHEAP | {"seeds": 4}, tmp_path / "run")) == 8
    pd.testing.assert_frame_equal(play(CHEAP, tmp_path / "run"), first)  # older games were kept


def test_redo_replaces_stored_games(play, stored, tmp_path):
    honest = play(CHEAP, tmp_path)
    with sqlite3.connect(tmp_path / "run.sqlite") as db:
        db.execute("UPDATE games SET ending = 'timeout', fault_log = '[{}]' WHERE seed = 3")
    assert not stored(tmp_path).equals(honest)
    assert to_play(CHEAP, tmp_path, redo_faults=True) == 2
    pd.testing.assert_frame_equal(play(CHEAP, tmp_path, redo_faults=True), honest)


def test_twins_share_their_games_and_score_exactly_half(tmp_path):
    twins = CHEAP | {"agents": ["RandomAI", "RandomAI"]}
    assert to_play(twins, tmp_path) == 10
    results = arena.run(twins, out=tmp_path, progress=False)
    assert (len(results.games), results.pairings.score[0]) == (20, 0.5)
    assert results.games.id.is_unique


def test_a_sequential_test_stops_at_the_same_pair_however_it_is_run(tmp_path):
    config = CHEAP | {
        "agents": ["StupidAI", "RandomAI"],
        "seeds": 5000,
        "sprt": {"elo0": 200, "elo1": 260},
    }

    def reported(folder, jobs, **changes):
        return list(
            arena.run(config | changes, tmp_path / folder, jobs=jobs, progress=False).games.id
        )

    unbroken = reported("one", 1)
    assert 20 < len(unbroken) < 2000
    assert reported("resumed", 2, seeds=10) == unbroken[:20]
    assert reported("resumed", 3) == unbroken
    assert to_play(config, tmp_path / "one") == 0


def test_a_folder_in_use_is_refused(tmp_path):
    with locked(tmp_path), pytest.raises(arena.ArenaError, match="another arena run is using"):
        arena.run(CHEAP, out=tmp_path)
    assert not (tmp_path / "run.sqlite").exists()


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        (f"PRAGMA user_version = {FORMAT_VERSION + 1}", "written by a newer arena"),
        ("CREATE TABLE theirs (x)", "another program's database"),
        (None, "not an arena store"),
    ],
)
def test_a_store_that_is_not_ours_is_refused_and_untouched(statement, complaint, tmp_path):
    file = tmp_path / "run.sqlite"
    if statement:
        sqlite3.connect(file).executescript(statement).connection.close()
    else:
        file.write_text("someone's notes\n" * 50)
    before = file.read_bytes()
    for attempt in (lambda: arena.run(CHEAP, out=tmp_path), lambda: arena.load(tmp_path)):
        with pytest.raises(arena.InputError, match=complaint):
            attempt()
    assert file.read_bytes() == before


def test_more_workers_than_cores_is_warned_about_only_for_timed_games(
    play, tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr("arena.running.session.available_cores", lambda: 1)
    play(CHEAP, tmp_path, jobs=2)
    assert not caplog.messages
    play(CHEAP | {"time_limit": 60}, tmp_path, jobs=2)
    assert "2 workers share 1 core" in caplog.text


def test_games_of_a_file_that_is_edited_mid_run_are_not_stored(stored, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("def choose(position, context): return position.legal_moves[0]")
    experiment = load_experiment(CHEAP | {"agents": [str(file), "RandomAI"]})
    file.write_text("def choose(position, context): return position.legal_moves[-1]")
    refused = pytest.raises(arena.ArenaError, match=r"mine\.py changed during the run")
    with open_store(tmp_path, create=True) as store, refused:
        play_missing(experiment, store, RunOptions(jobs=1, progress=False))
    assert stored(tmp_path).empty


def test_thinking_past_the_time_limit_is_warned_about(tmp_path, caplog):
    config = {"game": "isolation", "agents": ["Mobility", "RandomAI"], "time_limit": 1}
    describe_run(load_experiment(config), tmp_path, RunOptions())
    assert "Mobility: thinks for 20 s, so it will lose on the time_limit of 1 s" in caplog.text


def test_a_folder_of_format_1_opens_whole(tmp_path):
    """Both files were written by release 0.1.0. Never write them again."""
    data = Path(__file__).parents[1] / "data"
    shutil.copy(data / "format-1.sqlite", tmp_path / "run.sqlite")
    results, then = arena.load(tmp_path), pd.read_csv(data / "format-1-games.csv")
    for column in ("id", "first", "second", "seed", "moves", "result", "ending", "first_nodes"):
        assert list(results.games[column]) == list(then[column])
    assert set(results.standings["option.depth"].dropna().astype(int)) == {1, 9}


def test_a_list_of_pairings_is_all_that_is_played(tmp_path, blank_plots):
    agents = {f"d{depth}": {"type": "minimax", "depth": depth} for depth in (1, 2, 3, 4)}
    experiment = load_experiment({"game": "connect4", "seeds": 3, "agents": agents})
    ladder = (("d2", "d1"), ("d3", "d2"), ("d4", "d3"))
    experiment = experiment.model_copy(update={"listed_pairings": ladder})
    run_experiment(experiment, tmp_path, RunOptions(jobs=1, progress=False))
    results = arena.load(tmp_path)
    assert results.pairings[["agent", "opponent", "games"]].values.tolist() == [
        [*names, 6] for names in ladder
    ]
    assert len(results.games) == 18 and len(results.standings) == 4


BEST = {"best": {"type": "minimax", "depth": 6}}


@pytest.mark.parametrize(
    ("more", "standing"),
    [
        ({}, r"best: \d+W 0D 0L, 100.0%$"),
        ({"sprt": {"elo1": 5}}, r"best: \d+W 0D 0L, 100.0%, LLR \d.\d\d \(-2.94, 2.94\)$"),
        ({"agents": {"weak": "RandomAI"} | BEST}, r"best leads: \d+W 0D 0L, 100.0%$"),
    ],
)
def test_a_long_run_shows_its_standing(more, standing, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("arena.common.progress._SECONDS_BETWEEN_LINES", 0)
    config = {"game": "connect4", "seeds": 30, "agents": BEST, "opponents": ["StupidAI"]}
    arena.run(config | more, tmp_path, jobs=1, report=False)
    assert re.search(standing, capsys.readouterr().err, re.MULTILINE)
