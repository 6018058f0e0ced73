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


def test_the_demo_gives_the_answer_in_the_readme_and_no_warning(tmp_path):
    readme = (Path(__file__).parents[3] / "README.md").read_text("utf-8")
    results = run("connect4-heuristics", tmp_path)
    shown = re.search(r"```text\n(.*?)```", readme, re.DOTALL)[1]
    answer, shown, printed = (
        " ".join(t.split()) for t in (results.answer, shown, summary(results))
    )
    assert answer.startswith(shown)
    assert "centre_first searches 46% fewer nodes" in answer
    assert results.warnings == []
    assert answer in printed


def test_the_one_best_variant_of_two_options(tmp_path):
    sweep = {"move_order": ["left_to_right", "centre_first"], "weights": ["1/25/100", "1/2/4"]}
    agents = {"OurAgent": {"depth": 4, "sweep": sweep}}
    results = run({"seeds": 300, "openings": 4, "agents": agents, "opponents": BASELINES}, tmp_path)
    assert (
        results.parts.headline
        == "centre_first with weights=1/2/4 scored best against MonteCarloAI."
    )
    assert [round(float(row[2].partition("%")[0])) for row in results.parts.table.rows[:2]] == [
        63,
        54,
    ]
    written = (tmp_path / "standings.csv").read_text().splitlines()[1:]
    assert sorted(line.split(",")[-3] for line in written) == [""] * 3 + ["False"] * 3 + ["True"]
    scores = {row[0]: row[3] for row in standings(results.findings).rows}
    assert {name for name, score in scores.items() if not score} == set(BASELINES)


def test_a_cycle_from_the_start_position(tmp_path):
    agents = {"A": {"type": "minimax", "weights": [1, 2.13, 4.71], "tie_break": "random"}}
    agents |= {f"B{n}": {"type": "minimax", "depth": n, "heuristic": "cells"} for n in (3, 2, 5)}
    results = run({"agents": agents, "openings": 0}, tmp_path)
    assert re.search(
        "only 5 differ.*B3 beats A, by 129 games to 20.* start position alone",
        results.answer,
        re.DOTALL,
    )
    assert "ratings fit these games badly" in standings(results.findings).caption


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
    assert results.outcome == "no_test"
    assert "RandomAI is too weak" in results.answer
