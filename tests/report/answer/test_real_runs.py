"""Answers on real games, whose right results were worked out from their win tables."""

import re
from pathlib import Path

import arena
from arena.report.summary import summary
from arena.report.tables import standings

BASELINES = ["StupidAI", "RandomAI", "MonteCarloAI"]


def run(config, folder):
    config = config if isinstance(config, str) else {"game": "connect4"} | config
    return arena.run(config, folder, progress=False, report=False)


def test_the_demo_ends_with_the_answer_in_the_readme_and_no_warning(tmp_path):
    readme = (Path(__file__).parents[3] / "README.md").read_text("utf-8")
    results = run("connect4-heuristics", tmp_path)
    assert results.answer == " ".join(re.findall(r"^> (.*)", readme, re.MULTILINE))
    assert results.warnings == []
    assert "\nAnswer\n  On average" in summary(results)


def test_the_one_best_variant_of_two_options(tmp_path):
    sweep = {"move_order": ["left_to_right", "centre_first"], "weights": ["1/25/100", "1/2/4"]}
    agents = {"OurAgent": {"depth": 4, "sweep": sweep}}
    results = run({"seeds": 300, "openings": 4, "agents": agents, "opponents": BASELINES}, tmp_path)
    assert "centre_first with weights=1/2/4 is the best" in results.answer
    assert "63% against MonteCarloAI and the runner-up 54%" in results.answer
    written = (tmp_path / "standings.csv").read_text().splitlines()[1:]
    assert sorted(line.split(",")[-3] for line in written) == [""] * 3 + ["False"] * 3 + ["True"]
    scores = {row[0]: row[3] for row in standings(results.findings).rows}
    assert {name for name, score in scores.items() if not score} == set(BASELINES)


def test_a_cycle_from_the_start_position(tmp_path):
    agents = {"A": {"type": "minimax", "weights": [1, 2.13, 4.71], "tie_break": "random"}}
    agents |= {f"B{n}": {"type": "minimax", "depth": n, "heuristic": "cells"} for n in (3, 2, 5)}
    results = run({"agents": agents, "openings": 0}, tmp_path)
    assert re.search("B3 beats it.* only 20 .* lost 129.* start position alone", results.answer)
    assert re.search(
        "ratings fit these games badly.* are only 5 different", " ".join(results.verdicts)
    )


def test_unbeaten_agents_have_only_lower_bounds(tmp_path):
    agents = {f"D{depth}": {"type": "minimax", "depth": depth} for depth in (4, 6)}
    results = run(
        {"seeds": 30, "openings": 2, "agents": agents, "opponents": ["RandomAI"]}, tmp_path
    )
    assert [row[2].split()[0] for row in standings(results.findings).rows] == [
        "above",
        "above",
        "anchor",
    ]
    assert "Add a stronger opponent" in results.verdicts[1]
