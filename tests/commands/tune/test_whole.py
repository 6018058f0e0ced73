import sqlite3
import sys
from contextlib import closing

import pandas as pd
import pytest
from typer.testing import CliRunner

import arena
from arena import tune
from arena.commands.cli.app import app
from arena.commands.tune.outcome import inline
from arena.config.load import load_experiment
from arena.config.roster import one_agent
from arena.model.store import Store

# A negative weight makes the start avoid lines, so there is much to gain.
CONFIG = {
    "game": "connect4",
    "seeds": 6,
    "openings": {"plies": 4},
    "agents": {
        "Ours": {
            "type": "minimax",
            "depth": 1,
            "weights": [1, -25, -100],
            "tune": {"weights.2": {"low": -30, "high": 30}, "weights.3": {"low": -99, "high": 99}},
        }
    },
    "opponents": ["RandomAI"],
}

AGENT = """
def choose(position, context, care=0.0, mood="calm"):
    if mood == "wild":
        raise RuntimeError("too wild")
    if context.rng.random() < care:
        for move in position.legal_moves:
            if position.play(move).is_over:
                return move
    return context.rng.choice(position.legal_moves)
"""


def stored(folder):
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        return database.execute("SELECT seed, moves, first_seconds FROM games").fetchall()


@pytest.fixture
def no_pictures(monkeypatch):
    """They take most of a small tuning's time."""
    monkeypatch.setattr("arena.report.outputs.Report.write", lambda report: None)
    monkeypatch.setattr("arena.commands.tune.run.write_png", lambda figure, path: path.touch())


@pytest.fixture(scope="module")
def tuning(tmp_path_factory):
    return tune(CONFIG, tmp_path_factory.mktemp("tuning"), games=1000, jobs=2, progress=False)


def test_the_gain_is_that_of_the_games_on_fresh_seeds(tuning):
    games = pd.read_csv(tuning.folder / "games.csv")

    def score(name):
        own = games[(games["first"] == name) | (games["second"] == name)]
        won = (own["result"] == "first") == (own["first"] == name)
        return won.astype(float).mask(own["result"] == "draw", 0.5).mean()

    assert tuning.difference.value == pytest.approx(score("Ours-tuned") - score("Ours"))
    assert 0 < tuning.difference.low < tuning.difference.value < tuning.difference.high
    assert tuning.verdict.startswith("Tuning helped on 50 fresh seeds. Ours-tuned scores")
    everything, fresh = stored(tuning.folder), set(games["seed"])
    assert sum(seed in fresh for seed, *_ in everything) == len(games)
    assert len(everything) <= 1000


def test_the_folder_is_a_run_whose_yaml_gives_the_same_games(tuning):
    for name in ("report.html", "trials.csv", "plots/search.png", "plots/importance.png"):
        assert (tuning.folder / name).stat().st_size > 500
    check, again = (
        arena.load(tuning.folder).experiment,
        load_experiment(tuning.folder / "tuned.yaml"),
    )
    assert [(a.name, a.key) for a in again.entrants] == [(a.name, a.key) for a in check.entrants]
    assert (again.seeds, again.openings) == (check.seeds, check.openings)
    assert tuning.agent["weights"] == [1, *tuning.options.values()]
    assert (
        one_agent(inline(tuning.agent), arena.position("connect4").game).key == check.agents[1].key
    )


@pytest.mark.usefixtures("no_pictures")
def test_an_interrupted_search_on_one_worker_ends_the_same(tuning, tmp_path, monkeypatch):
    reads, games = iter(range(4)), Store.games

    def interrupted(*arguments):
        if next(reads, None) is None:
            raise KeyboardInterrupt
        return games(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, "games", interrupted)
        tune(CONFIG, tmp_path, games=1000, jobs=1, progress=False)
    before = stored(tmp_path)
    resumed = tune(CONFIG, tmp_path, games=1000, jobs=1, progress=False)
    assert set() < set(before) < set(stored(tmp_path))  # a game played again has another time
    pd.testing.assert_frame_equal(resumed.trials, tuning.trials)
    assert (resumed.agent, resumed.difference) == (tuning.agent, tuning.difference)


@pytest.mark.usefixtures("no_pictures")
def test_a_check_that_replays_the_search_claims_no_gain(tmp_path, caplog):
    config = CONFIG | {"openings": {"plies": 1}, "opponents": ["StupidAI"]}
    found = tune(config, tmp_path, games=400, jobs=1, progress=False)
    assert found.verdict.startswith("This check cannot show a gain: 20 of its 20 seeds replay")
    assert "games against StupidAI depend on the opening alone" in caplog.text


def test_the_command_tunes_a_python_agent(tmp_path, caplog):
    (tmp_path / "mine.py").write_text(AGENT)
    (tmp_path / "notes [1].txt").write_text("read by the agent")
    (tmp_path / "mine.yaml").write_text(
        """
        game: tictactoe
        seeds: 30
        memory_limit: 1.5 GB
        agents:
          Mine $x^$:
            type: python
            file: mine.py
            depends: "*.txt"
            tune: {options.care: [0, 1], options.mood: [calm, wild]}
        opponents: [RandomAI]
        """
    )
    out = tmp_path / "out"
    arguments = ["tune", str(tmp_path / "mine.yaml"), "--out", str(out), "--games", "2400", "-j1"]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert "Tuning helped" in result.stdout
    assert "in 2 of 5 trials" in caplog.text
    assert "too wild" in caplog.text
    check, again = arena.load(out).experiment, load_experiment(out / "tuned.yaml")
    assert again.agents[1].options["options"] == {"care": 1, "mood": "calm"}
    assert (again.agents[1].key, again.limits) == (check.agents[1].key, check.limits)
    assert "notes [1].txt" in again.agents[1].files[-1]


def test_a_broken_agent_stops_it_before_any_game(tmp_path):
    (tmp_path / "mine.py").write_text("def choose(:")
    agent = {"type": "python", "file": tmp_path / "mine.py", "tune": {"options.x": [0, 1]}}
    with pytest.raises(arena.InputError, match="Mine cannot be loaded") as caught:
        tune(CONFIG | {"agents": {"Mine": agent}}, tmp_path, jobs=1)
    assert "--skip-broken" not in str(caught.value)
    assert stored(tmp_path) == []


def test_a_missing_extra_says_how_to_add_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cmaes", None)
    with pytest.raises(arena.ArenaError, match="needs the 'tune' extra"):
        tune(CONFIG, tmp_path)


def test_the_config_is_never_overwritten(tmp_path):
    (tmp_path / "tuned.yaml").write_text(inline(CONFIG))
    with pytest.raises(arena.InputError, match="would overwrite"):
        tune(tmp_path / "tuned.yaml", tmp_path)
