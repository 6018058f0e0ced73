"""`make results`: run the shipped studies, and refresh their tables and pictures.

    python benchmarks/publish.py [STUDY ...]

The games stay in results/, so a second run plays only what has changed. isolation-techniques plays
against the clock: leave the machine idle for it.
"""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import arena
from arena.config.shipped import shipped_configs
from arena.report.files import write_csv, write_text
from arena.report.plots.parts import COLOURS, INK, new_figure, styled, write_png
from arena.running.analysis import analyse_position, ready_agent
from arena.stats import score_interval

RESULTS = Path(__file__).parents[1] / "results"
PUBLISHED = RESULTS / "published"
TABLES = ("win_table.md", "pairings.csv", "standings.csv", "comparisons.csv", "effects.csv")
PICTURES = ("score_by_opponent.png", "ratings.png", "sweep_*.png", "grid_*.png", "curve_*.png")

WIDTH = 100
BLOCKS_OF_TEN = 200
TIE_POSITIONS = 500
GRADED_POSITIONS = 2000


def publish(results: arena.Results, folder: Path, pictures: tuple[str, ...] = PICTURES) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    plots = [file for pattern in pictures for file in (results.folder / "plots").glob(pattern)]
    for file in (*(results.folder / name for name in TABLES), *plots):
        if file.suffix != ".csv" or len(pd.read_csv(file)):
            shutil.copy(file, folder)
    write_text([f"```text\n{results.parts.text(WIDTH)}\n```\n"], folder / "verdicts.md")


def ordinary(name: str) -> arena.Results:
    results = arena.run(name, out=RESULTS / name)
    publish(results, PUBLISHED / name)
    return results


def ten_seeds(name: str) -> None:
    """Also repeat the ten-seed table many times over, to show its spread."""
    ordinary(name)
    sets = [f"seeds={10 * BLOCKS_OF_TEN}", "opponents=[MonteCarloAI]"]
    results = arena.run(name, out=RESULTS / f"{name}-repeated", set=sets)
    games = results.games
    as_first = games["result"].map({"first": 1.0, "draw": 0.5, "second": 0.0}).astype(float)
    ours = as_first.where(games["first"] == "OurAgent", 1 - as_first)
    scores = ours.groupby(games["seed"] // 10).mean()
    table = pd.DataFrame({"first_seed": 10 * scores.index, "score": scores.to_numpy()})
    write_csv(table, PUBLISHED / name / "blocks_of_ten.csv")
    shutil.copy(results.folder / "pairings.csv", PUBLISHED / name / "all_blocks.csv")
    write_png(spread_plot(scores), PUBLISHED / name / "blocks_of_ten.png")


@styled
def spread_plot(scores: pd.Series) -> Figure:
    figure = new_figure(7, 3.4, f"The same ten-seed experiment, {len(scores)} times")
    axes = figure.subplots()
    axes.hist(100 * scores, bins=np.arange(-1.25, 66, 2.5), color=COLOURS[0], rwidth=0.85)
    axes.axvline(100 * scores.mean(), color=INK, label=f"All games: {scores.mean():.1%}")
    axes.set(xlabel="OurAgent's score against MonteCarloAI in 20 games (%)", ylabel="Experiments")
    axes.legend()
    return figure


def nineboard(name: str) -> None:
    """Also ask every agent about the same positions, to count how often its best move is a tie."""
    results = ordinary(name)
    chance, positions = np.random.default_rng(0), []
    for moves in results.games["moves"].sample(TIE_POSITIONS, random_state=0):
        played = moves.split()
        positions.append(arena.position("nineboard", played[: chance.integers(4, len(played))]))
    rows = []
    for spec in results.experiment.agents:
        with ready_agent(spec, positions[0]) as agent:
            views = [analyse_position(agent, p, all_moves=False, seed=0) for p in positions]
        ties = np.array([view.ties for view in views if view.result is None])
        rows.append((spec.name, len(ties), *score_interval(ties > 1), ties.mean()))
    columns = ["agent", "undecided_positions", "tied", "tied_low", "tied_high", "mean_best_moves"]
    write_csv(pd.DataFrame(rows, columns=columns), PUBLISHED / name / "ties.csv")


def tuning(name: str) -> None:
    tuned, folder = arena.tune(name, out=RESULTS / name), PUBLISHED / name
    publish(tuned.results, folder, ("search.png", "importance.png"))
    for file in ("tuned.yaml", "trials.csv"):
        shutil.copy(tuned.folder / file, folder)
    write_text([f"{tuned.verdict}\n"], folder / "verdicts.md")
    graded = RESULTS / f"{name}-accuracy"
    arena.grade(tuned.folder / "tuned.yaml", out=graded, positions=GRADED_POSITIONS)
    shutil.copy(graded / "accuracy.csv", folder)


SPECIAL: dict[str, Callable[[str], object]] = {
    "connect4-ten-seeds": ten_seeds,
    "connect4-ten-seeds-openings": ten_seeds,
    "nineboard-heuristics": nineboard,
    "connect4-tune": tuning,
}

if __name__ == "__main__":
    for study in sys.argv[1:] or shipped_configs():
        print(study, flush=True)
        SPECIAL.get(study, ordinary)(study)
