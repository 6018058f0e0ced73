"""What release 0.1 did, later versions do. See data/release-0.1/README.md."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.bench import techniques
from arena.cli.run import report
from arena.config.load import load_experiment
from arena.config.roster import one_agent
from arena.games import find_game
from arena.openings import random_openings
from arena.running.options import RunOptions
from arena.running.run import play_missing
from arena.store import open_store

RELEASE = Path(__file__).parent / "data" / "release-0.1"
RECORDED = json.loads((RELEASE / "recorded.json").read_text())
CONFIGS = sorted(config.stem for config in RELEASE.glob("*.yaml"))


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "release"))


def released_folder(config):
    Path("old").mkdir()
    shutil.copy(f"{config}.sqlite", "old/run.sqlite")
    return Path("old")


def played(config, folder):
    folder.mkdir(exist_ok=True)
    with open_store(folder, create=True) as store:
        how = RunOptions(jobs=1, progress=False)
        return store.games(play_missing(load_experiment(f"{config}.yaml"), store, how))


def assert_headers_kept(folder, kind):
    """New columns may follow the released ones."""
    for name, header in RECORDED["headers"][kind].items():
        columns = (Path(folder) / name).read_text("utf-8").partition("\n")[0]
        assert f"{columns},".startswith(f"{header},"), name


@pytest.mark.parametrize("name", RECORDED["keys"])
def test_agents_keep_their_keys(name):
    keys = RECORDED["keys"][name]
    assert {agent: one_agent(agent, find_game(name)).key for agent in keys} == keys


@pytest.mark.parametrize("name", RECORDED["openings"])
def test_seeds_keep_their_openings(name):
    for plies, openings in RECORDED["openings"][name].items():
        dealt = random_openings(find_game(name), int(plies), list(map(int, openings)))
        assert dealt == list(openings.values())


@pytest.mark.parametrize("config", CONFIGS)
def test_the_same_config_plays_the_same_games(config):
    released = pd.read_csv(f"{config}.csv", dtype=str, keep_default_na=False)
    games = played(config, Path("new"))[released.columns].astype(str)
    assert games.to_numpy().tolist() == released.to_numpy().tolist()


@pytest.mark.parametrize("config", CONFIGS)
def test_a_released_folder_resumes_with_nothing_to_play(config):
    folder = released_folder(config)
    before = arena.load(folder).games
    assert before["id"].tolist() == pd.read_csv(f"{config}.csv")["id"].tolist()
    # A game that was played again would have taken another time.
    assert played(config, folder)[before.columns].equals(before)


@pytest.mark.usefixtures("blank_plots")
def test_the_files_of_a_run_keep_their_columns():
    folder = released_folder("tictactoe")
    report(folder, tables=["csv"])
    arena.grade(folder, games=4, jobs=1, progress=False)
    assert_headers_kept(folder, "run")


@pytest.mark.usefixtures("blank_plots")
def test_the_files_of_other_commands_keep_their_columns():
    config = {"game": "tictactoe", "agents": ["RandomAI", "StupidAI"]}
    arena.grade(config, "quiz", positions=10, jobs=1, progress=False)
    assert_headers_kept("quiz", "quiz")

    agent = {"type": "montecarlo", "playouts": 5, "tune": {"playouts": {"low": 1, "high": 3}}}
    config = {"game": "tictactoe", "seeds": 4, "agents": {"A": agent}, "opponents": ["RandomAI"]}
    arena.tune(config, "tuning", jobs=1, progress=False)
    assert_headers_kept("tuning", "tuning")

    game = find_game("tictactoe")
    techniques.write(techniques.measure(game, 2, 60), game, Path("bench"))
    assert_headers_kept("bench", "bench")
