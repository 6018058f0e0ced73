"""What a release did, later versions do. See the README of each data/release-* folder."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.commands.bench import techniques
from arena.commands.cli.run import report
from arena.config.load import load_experiment
from arena.config.openings import random_openings
from arena.config.roster import one_agent
from arena.games import find_game
from arena.model.store import open_store
from arena.running.session import RunOptions
from playing import play_missing

DATA = Path(__file__).parent / "data"
RECORDED = {
    folder.name: json.loads((folder / "recorded.json").read_text())
    for folder in sorted(DATA.glob("release-*"))
}
RUNS = [(store.parent.name, store.stem) for store in sorted(DATA.glob("release-*/*.sqlite"))]
# Release 0.2 weighted this run's openings wrongly, and so stopped at another seed.
RIGHT_RUNS = [run for run in RUNS if run != ("release-0.2", "repeats")]


# CHANGELOG.md's steps, for the configs and the agents that need one.
OLD_CHAMPIONS = {
    "othello": "endgame: false",
    "gomoku": "heuristic: threats, near: false, forcing: false, width: null",
}
UPGRADES = {
    "tictactoe": ["openings=0"],
    **{
        game: [f"agents.Budgeted={{type: Champion, nodes: 2000, {options}}}"]
        for game, options in OLD_CHAMPIONS.items()
    },
}


def upgraded(agent, game):
    if agent == "Champion" and game.family == "othello":
        return f"{{type: Champion, {OLD_CHAMPIONS['othello']}}}"
    if agent == "Champion" and game.family == "mnk":
        return f"{{type: Champion, nodes: 40000, {OLD_CHAMPIONS['gomoku']}}}"
    if agent.startswith("{type: minimax") and game.name == "gomoku":
        return agent.replace("}", ", move_order: left_to_right}")
    return agent


def still_played(games, config):
    """Without the games of the general solver, which proves more than it did."""
    has_solver = (games[["first", "second"]] == "Solver").any(axis=1)
    return games if config == "connect4-solver" else games[~has_solver]


def recorded(section):
    return [(release, game) for release, each in RECORDED.items() for game in each.get(section, ())]


@pytest.fixture(autouse=True)
def in_a_copy(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(DATA / release, tmp_path / "release"))


def released_folder(config):
    Path("old").mkdir()
    shutil.copy(f"{config}.sqlite", "old/run.sqlite")
    return Path("old")


def played(config, folder):
    written = f"{config}.yaml"
    if config == "notebook":
        if sys.version_info[:2] != (3, 11):
            pytest.skip("a function from a notebook is known by its bytecode")
        written = runpy.run_path("notebook.py", run_name="__main__")["CONFIG"]
    upgrade = UPGRADES.get(config, [])
    folder.mkdir(exist_ok=True)
    with open_store(folder, create=True) as store:
        play_missing(load_experiment(written, upgrade), store, RunOptions(jobs=1, progress=False))
    return arena.load(folder).games


def assert_released_games(games, config, kept=lambda games, config: games):
    released = kept(pd.read_csv(f"{config}.csv", dtype=str, keep_default_na=False), config)
    games = kept(games, config)
    assert games[released.columns].astype(str).to_numpy().tolist() == released.to_numpy().tolist()


def assert_headers_kept(folder, headers):
    """New columns may follow the released ones."""
    for name, header in headers.items():
        columns = (Path(folder) / name).read_text("utf-8").partition("\n")[0]
        assert f"{columns},".startswith(f"{header},"), name


@pytest.mark.parametrize(("release", "name"), recorded("keys"))
def test_agents_keep_their_keys(release, name):
    keys, game = RECORDED[release]["keys"][name], find_game(name)
    changed = {agent for agent in keys if one_agent(upgraded(agent, game), game).key != keys[agent]}
    assert changed == (set() if name == "connect4" else {"{type: solver}"})


@pytest.mark.parametrize(("release", "name"), recorded("openings"))
def test_seeds_keep_their_openings(release, name):
    for plies, openings in RECORDED[release]["openings"][name].items():
        dealt = random_openings(find_game(name), int(plies), list(map(int, openings)))
        assert dealt == list(openings.values())


@pytest.mark.parametrize(("release", "name"), recorded("openings_of_until"))
def test_until_keeps_the_openings_that_it_chose(release, name):
    config = {"game": name, "until": "clear", "seeds": 2, "agents": ["RandomAI", "StupidAI"]}
    assert list(load_experiment(config).openings) == RECORDED[release]["openings_of_until"][name]


@pytest.mark.parametrize(("release", "config"), RIGHT_RUNS)
def test_the_same_config_plays_the_same_games(config):
    assert_released_games(played(config, Path("new")), config, still_played)


@pytest.mark.parametrize(("release", "config"), RUNS)
def test_a_released_folder_opens_whole_and_is_left_as_it_was(config):
    assert_released_games(arena.load(released_folder(config)).games, config)
    assert Path("old/run.sqlite").read_bytes() == Path(f"{config}.sqlite").read_bytes()


@pytest.mark.parametrize(("release", "config"), RIGHT_RUNS)
def test_a_released_folder_resumes_with_nothing_to_play(config):
    folder = released_folder(config)
    before = arena.load(folder).games
    # A game that was played again would have taken another time.
    pd.testing.assert_frame_equal(
        *(
            still_played(g, config).loc[:, :"second_faults"]
            for g in (played(config, folder), before)
        )
    )


@pytest.mark.parametrize(
    ("release", "config"), [("release-0.1", "tictactoe"), ("release-0.2", "until")]
)
@pytest.mark.usefixtures("blank_plots")
def test_the_files_of_a_run_keep_their_columns(release, config):
    folder = released_folder(config)
    report(folder, tables=["csv"])
    if release == "release-0.1":
        arena.grade(folder, games=4, jobs=1, progress=False)
    assert_headers_kept(folder, RECORDED[release]["headers"]["run"])


@pytest.mark.parametrize("release", ["release-0.1"])
@pytest.mark.usefixtures("blank_plots")
def test_the_files_of_other_commands_keep_their_columns(release):
    headers = RECORDED[release]["headers"]
    config = {"game": "tictactoe", "agents": ["RandomAI", "StupidAI"]}
    arena.grade(config, "quiz", positions=10, jobs=1, progress=False)
    assert_headers_kept("quiz", headers["quiz"])

    agent = {"type": "montecarlo", "playouts": 5, "tune": {"playouts": {"low": 1, "high": 3}}}
    config = {"game": "tictactoe", "seeds": 4, "agents": {"A": agent}, "opponents": ["RandomAI"]}
    arena.tune(config, "tuning", jobs=1, progress=False)
    assert_headers_kept("tuning", headers["tuning"])

    game = find_game("tictactoe")
    techniques.write(techniques.measure(game, 2, 60), game, Path("bench"))
    assert_headers_kept("bench", headers["bench"])
