import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from arena.experiment import AgentSpec, Experiment
from arena.records import GAMES_CSV_COLUMNS, INNER_COLUMNS
from arena.stats.findings import Findings


def pytest_generate_tests(metafunc):
    if "reference" in metafunc.fixturenames:
        path = Path(__file__).parents[1] / "data" / "pair_statistics.json"
        cases = json.loads(path.read_text())
        metafunc.parametrize("reference", cases, ids=lambda case: str(case["counts"]))


@pytest.fixture(scope="session")
def agent():
    def make(name, randomness="seeded", **fields):
        usual = {"type": "minimax", "options": {}, "key": name, "family": name.split("[")[0]}
        return AgentSpec(name=name, randomness=randomness, **usual | fields)

    return make


@pytest.fixture(scope="session")
def findings():
    def make(agents, opponents, points, *, moves=None, columns=None, **fields):
        """`points` are the agent's by pairing, seed and seat; NaN is a game not played."""
        points = np.array(points, dtype=float)
        seeds = points.shape[1]
        usual = {"seeds": range(seeds), "openings": [""] * seeds, "name": "test"}
        experiment = Experiment(
            game="connect4", game_version=1, agents=agents, opponents=opponents, **usual | fields
        )
        played = ~np.isnan(points)
        pairing, seed, seat = np.nonzero(played)
        names = np.array([[side.name for side in sides] for sides in experiment.pairings])
        first_points = np.where(seat == 0, points[played], 1 - points[played])
        table = dict.fromkeys((*GAMES_CSV_COLUMNS, *INNER_COLUMNS), 0) | {
            "pairing": pairing,
            "seed": seed,
            "agent_first": seat == 0,
            "first": names[pairing, seat],
            "second": names[pairing, 1 - seat],
            "opening": np.array(experiment.openings)[seed],
            "moves": np.arange(len(seed)) if moves is None else np.array(moves)[played],
            "result": np.array(["second", "draw", "first"])[(2 * first_points).astype(int)],
            "ending": "normal",
            "fault_log": "",
            "first_turns": 1,
            "second_turns": 1,
        }
        return Findings(experiment, pd.DataFrame(table | (columns or {})))

    return make
