"""`--require` and `--json`, for scripts."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import arena
from arena.model.experiment import Sprt
from arena.report.answer import answer
from arena.report.answer.requirement import judge

MATCH = ("match", "tictactoe", "--no-report", "--jobs", 1)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("minimax,depth=4 RandomAI --until clear --require better", 0),
        ("RandomAI minimax,depth=4 --until clear --require no-worse", 3),
        ("minimax,depth=4 RandomAI --seeds 1 --require better", 3),
        ("RandomAI RandomAI --seeds 2 --require better", 3),
        ("RandomAI RandomAI --seeds 2 --require no_worse", 0),
        (
            "montecarlo,playouts=5 RandomAI --sprt --within 30 --require no-worse",
            0,
        ),
        ("RandomAI StupidAI --sprt --within 0.1 --seeds 2 --require no-worse", 3),
        ("RandomAI RandomAI --require best", 2),
        ("RandomAI RandomAI --require better --dry-run", 2),
    ],
)
def test_the_exit_status(cli, arguments, status):
    code, out, _ = cli(*MATCH, *arguments.split())
    assert code == status
    assert ("Requirement met" in out, "Requirement not met" in out) == (code == 0, code == 3)


@pytest.mark.parametrize(("weights", "status"), [("old", 0), ("new", 3)])
def test_equal_code_passes_unplayed_only_beside_equal_files(cli, weights, status):
    for folder, content in (("new", weights), ("old", "old")):
        Path(folder).mkdir()
        Path(folder, "bot.py").write_text("choose = lambda position, _: position.legal_moves[0]\n")
        Path(folder, "weights.onnx").write_text(content)
    gate = ("new/bot.py", "old/bot.py", "--seeds", 1, "--require", "no-worse")
    assert cli(*MATCH, *gate)[0] == status


def scoring(share, seeds):
    """Points by pairing, seed and seat, with the wins spread evenly."""
    return np.diff(np.floor(np.arange(2 * seeds + 1) * share)).reshape(1, seeds, 2)


@pytest.mark.parametrize(
    ("share", "seeds", "rule", "better", "no_worse"),
    [
        (0.6, 2000, {}, True, True),
        (0.485, 2000, {}, False, True),
        (0.485, 2000, {"within": 1}, False, False),
        (0.45, 2000, {}, False, False),
        (0.6, 5, {}, False, False),
        (0.6, 2000, {"sprt": Sprt()}, True, True),
        (0.4, 2000, {"sprt": Sprt()}, False, False),
    ],
)
def test_what_the_games_show(findings, agent, share, seeds, rule, better, no_worse):
    found = findings([agent("new")], [agent("old")], scoring(share, seeds), **rule)
    assert (judge(found, "better").met, judge(found, "no-worse").met) == (better, no_worse)


@pytest.mark.parametrize("require", ["better", "no-worse"])
def test_too_few_games_refute_nothing(findings, agent, require):
    for seeds, refuted in ((5, False), (500, True)):
        judged = judge(findings([agent("new")], [agent("old")], scoring(0.4, seeds)), require)
        assert (judged.met, judged.refuted) == (False, refuted)


def test_until_plays_on_when_the_agent_is_behind_by_what_may_not_matter(findings, agent):
    played = ([agent("new")], [agent("old")], scoring(0.42, 5000))
    clear = findings(*played, until="clear", within=10)
    gate = findings(*played, until="clear", within=10, require="no-worse")
    assert answer(clear).headline == "old beats new."
    assert not judge(clear, "no-worse").met
    assert judge(gate, "no-worse").met
    assert clear.seeds[0] < gate.seeds[0] < 5000


def test_json_is_all_that_is_printed(cli, example_game):
    Path("loud.py").write_text(Path(example_game("breakthrough")).read_text() + "\nprint('hi')\n")
    arguments = ["loud.py", "RandomAI", "StupidAI", "--seeds", 2, "--json", "--require", "better"]
    code, out, _ = cli("match", *arguments, *MATCH[2:], "--out", "run")
    printed = json.loads(out, parse_constant=pytest.fail)
    assert (code, printed["requirement"]["met"]) == (3, False)
    assert printed["outcome"] == arena.load("run").outcome == "open"
    assert printed["answer"] == printed["verdicts"][0]
    for table in ("pairings", "standings", "sheet"):
        written = pd.read_csv(f"run/{table}.csv")
        assert [list(row) for row in printed[table]] == [list(written)] * len(written)
        assert [row["games"] for row in printed[table]] == [4] * len(written)
    assert printed["standings"][0]["mean_depth"] is None


@pytest.mark.parametrize(("faulty_games", "met"), [(1, True), (2, False)])
@pytest.mark.parametrize("seat", [1, 2])
def test_faults_in_one_game_of_a_hundred_fail_it(agent, findings, seat, faulty_games, met):
    log = json.dumps([{"seat": seat, "ply": 3, "kind": "timeout", "detail": ""}])
    logs = [log, ""] * faulty_games + [""] * (200 - 2 * faulty_games)
    found = findings([agent("a")], [agent("b")], np.ones((1, 100, 2)), columns={"fault_log": logs})
    judgement = judge(found, "better")
    assert (judgement.met, judgement.refuted) == (met, False)
    assert (f"{'ab'[seat - 1]} ran out of time in 2 of 200 games" in judgement.text) != met


def test_until_best_plays_until_the_requirement_is_decided(cli):
    line = ("match", "connect4", "minimax,depth=2,weights=1/3/9", "minimax,depth=2", "--no-report")
    assert "is the better of the two, or else" in cli(*line, "--until", "best")[1]
    assert cli(*line, "--until", "best", "--require", "better")[0] == 0
