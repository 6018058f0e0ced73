import re
import shlex
from pathlib import Path

import pytest

import arena
from arena.config import load
from arena.running import dispatch

RACE = {
    "game": "connect4",
    "within": 10,
    "agents": {
        "M": {"type": "minimax", "sweep": {"depth": [1, 2, 4], "heuristic": ["none", "cells"]}}
    },
    "opponents": {"Cells": {"type": "minimax", "depth": 2, "heuristic": "cells"}},
}


def run(config, folder, **how):
    return arena.run(config, folder, progress=False, report=False, **{"jobs": 1} | how)


@pytest.mark.parametrize("until", ["clear", "best"])
def test_workers_a_lower_cap_and_ctrl_c_change_nothing(until, tmp_path, monkeypatch):
    config = RACE | {"until": until}
    unbroken = run(config, tmp_path / "one")
    assert unbroken.answer.startswith("depth=4 with cells ")
    assert len(unbroken.games) < 5000

    capped = run(config | {"seeds": 18}, tmp_path / "two", jobs=2)
    assert re.search(r"Next: .* with `seeds: \d+`", capped.answer)

    def collect_and_interrupt(self, collect=dispatch._Dispatch.collect):
        collect(self)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(dispatch._Dispatch, "collect", collect_and_interrupt)
        run(config, tmp_path / "two")
    assert "The run is unfinished" in arena.load(tmp_path / "two").answer

    resumed = run(config, tmp_path / "two", jobs=3)
    assert resumed.verdicts == unbroken.verdicts
    assert resumed.games["id"].equals(unbroken.games["id"])
    assert resumed.pairings.equals(unbroken.pairings)


@pytest.mark.parametrize("rule", ["--until clear", "--sprt"])
def test_ctrl_c_prints_the_answer_so_far(rule, cli, monkeypatch, tmp_path):
    def interrupt_later(self, collect=dispatch._Dispatch.collect):
        collect(self)
        if self._schedule.pace.games > 40:
            raise KeyboardInterrupt

    monkeypatch.setattr(dispatch._Dispatch, "collect", interrupt_later)
    line = f"match connect4 RandomAI montecarlo,playouts=1 {rule} --out out --no-report"
    status, out, _ = cli(*line.split())
    assert status == 130
    assert "The run is unfinished" in out
    assert (tmp_path / "out" / "pairings.csv").exists()


def test_nothing_is_played_that_does_not_count(cli, tmp_path):
    line = "match connect4 OurAgent minimax,depth=4 --until clear --within 5 --out out --no-report"
    _, out, _ = cli(*line.split())
    assert "minimax[depth=4] beats OurAgent." in out
    assert "random six-move openings" in out
    games = len(arena.load(tmp_path / "out").games)
    assert f"Stored already: {games:,} " in cli(*line.split(), "--dry-run")[1]
    assert "To play:        at most 0" in cli(*line.split(), "--dry-run")[1]


@pytest.mark.parametrize(("plies", "seeds"), [(0, 1), (1, 7), (2, 49)])
def test_agents_without_randomness_stop_when_the_openings_are_used(plies, seeds, tmp_path):
    agents = {"A": {"type": "OurAgent"}, "B": {"type": "OurAgent", "weights": [1, 10, 100]}}
    config = {"game": "connect4", "until": "clear", "openings": plies, "agents": agents}
    results = run(config, tmp_path)
    assert len(results.games) == 2 * seeds
    assert (results.outcome == "no_test") == (plies == 0)
    assert ("the scores are exact" in results.answer) == (plies > 0)
    assert (f"`openings: {plies + 2}`" if plies else "without `openings`") in results.verdicts[-1]
    assert results.warnings == []


def test_so_does_outside_code_that_shows_none(tmp_path):
    (tmp_path / "first.py").write_text("def choose(position, _): return position.legal_moves[0]")
    agents = [str(tmp_path / "first.py"), "StupidAI"]
    results = run(
        {"game": "connect4", "until": "clear", "openings": 0, "agents": agents}, tmp_path / "o"
    )
    assert len(results.games) == 32
    assert results.outcome == "no_test"


@pytest.mark.parametrize(("seeds", "is_exact"), [(48, False), (49, True), (60, True)])
def test_a_fixed_run_knows_when_it_has_every_opening(seeds, is_exact, tmp_path):
    """Connect Four has 7 times 7 openings of two plies."""
    config = {"game": "connect4", "seeds": seeds, "openings": 2, "agents": ["OurAgent", "StupidAI"]}
    assert ("the scores are exact" in run(config, tmp_path).answer) == is_exact


@pytest.mark.parametrize(
    "line",
    [
        "match connect4 minimax,depth=3 OurAgent --seeds 5 --within 10 --redo OurAgent",
        "match connect4 minimax,depth=3 OurAgent --opening-plies=0 --until clear --within 10",
        "match connect4 minimax,depth=3 OurAgent --set seeds=5 --within 10",
        "run few.yaml --out first",
    ],
)
def test_the_next_command_settles_it_and_keeps_the_games(line, cli):
    Path("few.yaml").write_text("{game: connect4, seeds: 3, agents: [OurAgent, RandomAI]}")
    first = cli(*line.split(), "--no-report")[1]
    command = shlex.split(re.search(r"^ +arena (.*)", first, re.MULTILINE)[1])
    assert "--redo" not in command
    assert f"CSV files:      {command[-1]}\n" in first
    assert cli(*command)[0] == 0
    assert arena.load(command[-1]).outcome in ("winner", "tie")


def test_a_round_robin_with_an_agent_under_two_names(tmp_path):
    deep = {"type": "minimax", "depth": 4}
    agents = {"Deep": deep, "StupidAI": None, "Again": deep, "RandomAI": None}
    results = run({"game": "connect4", "until": "best", "agents": agents}, tmp_path)
    assert results.answer.startswith(
        "Deep and Again scored best in the round robin, and have the same code and options"
    )
    assert results.standings.query("could_be_best")["agent"].tolist() == ["Deep", "Again"]
    assert results.standings.query("could_be_best")["games"].nunique() == 1
    assert results.warnings == []


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"sprt": True}, "until: `until` and `sprt` each decide when to stop"),
        ({"until": "claer"}, "did you mean 'clear'"),
        ({"within": 0.03}, "within: is in points of score"),
        ({"until": "best", "agents": ["OurAgent"], "opponents": ["RandomAI", "StupidAI"]}, "races"),
        ({"openings": {"plies": 4, "shuffle": True}}, "for a book"),
    ],
)
def test_mistakes(change, complaint, tmp_path):
    with pytest.raises(arena.InputError, match=complaint):
        run(RACE | {"until": "clear"} | change, tmp_path)


def test_openings_that_are_dealt_late_change_nothing(tmp_path, monkeypatch, example_game):
    config = {"game": str(example_game("breakthrough")), "until": "clear", "within": 12}
    config |= {"seeds": 600, "agents": ["RandomAI", {"type": "montecarlo", "playouts": 1}]}
    runs = {}
    for first_deal in (20, 500, 600):
        monkeypatch.setattr(load, "_FIRST_DEAL", first_deal)
        runs[first_deal] = results = run(config, tmp_path / str(first_deal))
        assert 40 < len(results.games) < 1000
        assert len(results.experiment.seeds) == (500 if first_deal == 500 else 600)
    for results in runs.values():
        assert results.games["id"].equals(runs[600].games["id"])
        assert results.answer == runs[600].answer
