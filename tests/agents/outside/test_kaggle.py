import importlib.util

import pytest

import arena
from arena.agent import Fault


def test_the_example_plays(examples, ready, play):
    ours = ready(str(examples / "kaggle" / "submission.py"))
    assert play(ready("RandomAI"), ours)[0].ending == "normal"


def test_the_namespace_and_arguments_are_kaggles(write, ready, ask):
    write("beside.py", "COLUMN = 5")
    write("weights.txt", "1")
    write(
        "main.py",
        """
        import numpy, beside
        assert __name__ == "builtins" and "__file__" not in globals()
        extra, turns = numpy.int(open("/kaggle_simulations/agent/weights.txt").read()), []

        def helper(): pass
        def whatever(obs, config):
            assert isinstance(obs, dict) and isinstance(config, dict)
            assert obs.board == [0] * 31 + [2] + [0] * 6 + [1, 0, 0, 1] == obs["board"]
            assert (obs.mark, obs.step, obs.remainingOverageTime) == (2, 3, 60)
            assert config.pop("__raw_path__").endswith("main.py")
            assert config == dict(rows=6, columns=7, inarow=4, actTimeout=2, timeout=2,
                                  agentTimeout=60, episodeSteps=1000, runTimeout=1200)
            obs.board.clear()
            turns.append(1)
            return beside.COLUMN + extra - len(turns)
        def helper(): pass  # keeps its earlier place
        """,
    )
    agent = ready({"type": "kaggle", "file": "main.py"})
    assert ask(agent, "3 3 6") == 5
    assert agent.choose(arena.position("connect4", "3 3 6"), None).move == 4
    assert ask(agent, "3 3 6") == 5


def test_arguments_are_cut_to_what_the_agent_takes(write, ready, ask):
    write(
        "main.py",
        """
        def one(obs): return obs.mark
        def any_number(*arguments): return len(arguments)
        class Bot:
            def __call__(self, obs, config): return config.inarow
        bot = Bot()
        """,
    )
    names = ("", ":one", ":any_number")
    assert [ask(ready({"type": "kaggle", "file": f"main.py{n}"})) for n in names] == [4, 1, 0]


def test_answers_are_judged_as_on_kaggle(write, ready, ask):
    write(
        "main.py",
        """
        import numpy
        def agent(obs, config):
            return [None, numpy.int64(3), True, "3", [3], 3.0, 0, -1, 7][obs.step]
        """,
    )
    agent, moves = ready("main.py"), [0, 0, 0, 0, 0, 0, 1, 1]
    assert ask(agent) == 0
    for plies in range(1, 9):
        with pytest.raises(Fault, match="illegal move"):
            ask(agent, moves[:plies])


def test_a_slow_move_draws_on_the_bank(write, ready, ask):
    write(
        "main.py",
        """
        import time
        def agent(obs, config):
            if obs.step == 0:
                time.sleep(2.5)
            if obs.step == 1:
                return int((config.actTimeout, config.timeout) == (1.5, 2))
            return int(55 < obs.remainingOverageTime <= 59.5)
        """,
    )
    agent = ready("main.py")
    assert ask(agent) == 0
    assert agent.choose(arena.position("connect4", "0 0"), None).move == 1
    assert ask(agent, "0 0") == 0
    assert ask(agent, "0", time_limit=1.5) == 1


@pytest.mark.skipif(bool(importlib.util.find_spec("kaggle_environments")), reason="it is installed")
def test_a_missing_kaggle_package_is_named(write, ready):
    write("main.py", "from kaggle_environments.envs.connectx.connectx import negamax_agent")
    with pytest.raises(arena.InputError, match="pip install kaggle-environments"):
        ready("main.py")


def test_it_plays_only_connect_four(write, ready):
    with pytest.raises(arena.InputError, match="plays connect4, not isolation"):
        ready(write("main.py", "def agent(obs, config): return 0"), "isolation")


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("def act(obs): return 3\ndef drop(grid, column, mark): pass", "move the agent to the end"),
        ("%%writefile main.py\ndef act(obs): return 3", r'^File "[^"]*main\.py", line 1'),
    ],
)
def test_a_submission_that_could_never_play_says_why(source, error, write, ready):
    with pytest.raises(arena.InputError, match=error):
        ready(write("main.py", source))


def test_the_observation_copies_and_pickles(write, ready, ask):
    source = """
        import copy, pickle
        def agent(obs, config):
            copies = [copy.copy(obs), copy.deepcopy(obs), pickle.loads(pickle.dumps(obs))]
            copies[1].board[0] = 9
            return sum(c.mark + c["step"] for c in copies) + obs.board[0]
    """
    assert ask(ready(write("main.py", source))) == 3


def test_it_is_told_the_true_board(write, ready):
    write(
        "main.py",
        """
        def agent(obs, config):
            assert (config.rows, config.columns, config.inarow) == (7, 8, 5)
            return obs.board.index(1) - 48
        """,
    )
    game = "connect4:rows=7,columns=8,connect=5"
    assert ready("main.py", game).choose(arena.position(game, "7"), None).move == 7
