"""Every kind of agent under a game clock."""

import json
import math
import sys
from pathlib import Path

import pytest

import arena
from arena.agent import Agent, Decision, Options
from arena.config.load import load_experiment
from arena.games.clock import Clock, TimeControl
from playing import play_one

START = arena.position("connect4")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(agent, game="connect4", **settings):
        config = {"game": game, "seeds": 1, "agents": {"A": agent}, "opponents": ["RandomAI"]}
        return arena.run(config | settings, "out", jobs=1, progress=False, report=False)

    return run


class Slow(Agent):
    """Each move takes a second of a clock that only it moves."""

    now = 0.0

    def __init__(self, clock):
        super().__init__(START.game, Options())
        self.game_clock, self.limits = Clock(TimeControl.read(clock)), []

    def choose(self, position, time_limit):
        self.limits.append(time_limit)
        Slow.now += 1
        return Decision(position.legal[len(position.history) // 2 % 2 * -1])


@pytest.mark.parametrize(
    ("margin", "ending", "limits"),
    [(None, "timeout", [2.25, 1.5, 0.75]), (0.3, "timeout", [2.25, 1.5, 0.75, 0.25])],
)
def test_the_flag_falls_beyond_the_margin(monkeypatch, margin, ending, limits):
    monkeypatch.setattr("arena.running.referee.perf_counter", lambda: Slow.now)
    first, second = Slow("2+0.25"), Slow("100")
    for _ in range(2):  # each game has a new clock
        first.limits.clear()
        record = play_one(START, [first, second], time_margin=margin)
        assert (record.ending, record.result, first.limits) == (ending, "second", limits)
    assert (record.first_least_left, record.second_least_left) == (0, 101 - len(limits))


@pytest.mark.parametrize(("limit", "ending"), [(math.inf, "timeout"), (0.5, "normal")])
def test_a_random_move_answers_a_late_one_but_not_a_fallen_flag(monkeypatch, limit, ending):
    monkeypatch.setattr("arena.running.referee.perf_counter", lambda: Slow.now)
    first = Slow("2.5" if limit == math.inf else "100")
    first.game_clock.control = first.game_clock.control._replace(longest_move=limit)
    assert play_one(START, [first, Slow("100")], on_fault="random_move").ending == ending


def test_a_margin_in_milliseconds_needs_its_unit(run):
    with pytest.raises(arena.ArenaError, match="write 250ms"):
        run("RandomAI", clock=1, time_margin=250)


@pytest.mark.parametrize(
    "agent",
    [
        {"type": "minimax"},
        {"type": "minimax", "depth": 30},
        {"type": "mcts"},
        {"type": "montecarlo", "playouts": 10**9},
        {"type": "solver", "nodes": 10**12},
    ],
    ids=str,
)
def test_built_in_agents_spend_their_time_and_no_more(run, agent):
    results = run(agent, "othello", clock=0.6, time_margin=0.3)
    seconds = [results.games.first_seconds[0], results.games.second_seconds[1]]
    assert set(results.games.ending) == {"normal"} and min(seconds) > 0.2


def test_a_stated_depth_or_count_holds_even_at_its_default(run):
    stated = run({"type": "minimax", "depth": 4}, clock=600).standings.set_index("agent")
    assert 1 < stated.mean_depth["A"] <= 4
    assert run({"type": "mcts", "simulations": 1000}, clock=6000).games.first_seconds[0] < 60


def test_a_clock_is_part_of_a_games_identity():
    def identity(own={}, **settings):  # noqa: B006
        agents = [{"type": "random", **own}, "StupidAI"]
        experiment = load_experiment({"game": "connect4", "agents": agents, **settings})
        return experiment.conditions, experiment.agents[0].key

    ways = [{}, {"clock": "1+0.1"}, {"clock": "2+0.1"}, {"clock": "2+0.1", "time_margin": 0.1}]
    assert len({*(identity(**way) for way in ways), *map(identity, ways)}) == 7
    assert identity(clock="1.0 + 0.10") == identity(clock="1+0.1")


def test_clocks_can_be_swept(run):
    results = run({"type": "random", "sweep": {"clock": ["1+0.1", "40/60"]}})
    assert sorted(results.findings.clocks.clock) == ["1+0.1", "40/60"]


def test_a_python_agent_reads_the_clock(run):
    Path("bot.py").write_text(
        "import json\n"
        "def choose(position, context):\n"
        "    print(json.dumps([context.time_left, *context.clock]))\n"
        "    return position.legal_moves[0]\n"
    )
    results = run({"file": "bot.py", "log": True, "clock": "3/60+1"}, clock=500, openings=0)
    lines = (results.folder / "logs" / "A.log").read_text().splitlines()
    time_left, *clock, budget = json.loads(lines[1])
    assert clock == [61, 1, 3, 500, 0] and 60 < time_left <= 61 and 15 < budget < 30
    assert [json.loads(line)[3] for line in lines[1:5]] == [3, 2, 1, 3]


def test_a_program_gets_a_budget_and_the_clock(run):
    Path("bot.py").write_text(
        "import sys\n"
        "for word, *rest in map(str.split, sys.stdin):\n"
        "    print('heard', word, *rest)\n"
        "    legal = rest if word == 'legal' else vars().get('legal')\n"
        "    print({'game': 'ready', 'go': f'move {legal and legal[0]}'}.get(word, ''))\n"
    )
    agent = {"type": "command", "command": [sys.executable, "bot.py"], "log": True}
    log = (run(agent, clock="21+1", openings=0).folder / "logs" / "A.log").read_text()
    # A 21st of the bank, less its reserve, and four fifths of the increment.
    assert "heard clock 22000 1000 22000 0\n\nheard go 1798\n" in log


def test_the_report_shows_who_came_close_to_the_flag(run, cli, blank_plots):
    Path("bot.py").write_text(
        "import time\n"
        "def choose(position, context):\n"
        "    time.sleep(max(0, context.time_left - 0.005))\n"
        "    return position.legal_moves[0]\n"
    )
    results = run({"file": "bot.py"}, "tictactoe", clock=0.5, time_margin=5)
    assert "A came close to the flag in 2 games" in results.answer
    assert results.findings.clocks[["agent", "close_calls"]].to_numpy().tolist() == [
        ["A", 2],
        ["RandomAI", 0],
    ]
    assert cli("report", results.folder)[0] == 0
    assert "Who came close to the flag" in (results.folder / "report.html").read_text()
