import importlib.util
import sys
from pathlib import Path

import pytest

import arena
from arena.agent import Fault
from arena.games import find_game
from arena_agents.outside.kinds.course_framework import Env, connect4Player

BASE = """
    import random, time
    import numpy as np
    class connect4Player:
        def __init__(self, position, seed=0):
            self.position, self.seed, self.opponent = position, seed, None
    """


def _player(body, constructor=""):
    return f"""
        class minimaxAI(connect4Player):
            {constructor}
            def play(self, env, move):
                {body}
        """


def test_the_examples_two_players_meet(examples, ready, play):
    file = examples / "course" / "players.py"
    assert play(ready(f"{file}:blockerAI"), ready(f"{file}:randomAI"))[0].ending == "normal"


def test_every_generations_way_to_answer(write, ready, ask):
    write(
        "players.py",
        BASE,
        """
        class minimaxAI(connect4Player):
            def play(self, env, move):
                assert move[0] == move["move"] in range(7)
                match sum(map(len, env.history)):
                    case 0: move[:] = [np.int64(1)]
                    case 1: move[0] = 2
                    case 2: move["move"] = 3
                    case 3: move[:] = [-1]
                    case 4: move.update(move=5)
                    case 5: move[0] = 3.0
                    case 6: move[0] = 0; 1 / 0
                return 0
        """,
    )
    agent, moves = ready("players.py"), [0, 1, 2, 3, 4, 5, 6]
    assert [ask(agent, moves[:plies]) for plies in range(5)] == [1, 2, 3, 6, 5]
    for plies, words in ((5, "illegal move"), (6, "ZeroDivision"), (7, "without publishing")):
        with pytest.raises(Fault, match=words):
            ask(agent, moves[:plies])


@pytest.mark.parametrize(("third", "column"), [("CVDMode", 0), ("depth=4", 4)])
def test_a_third_argument_is_passed_only_if_required(third, column, write, ready, ask):
    constructor = f"def __init__(self, position, seed, {third}): self.n = {third.split('=')[0]}"
    write("players.py", BASE, _player("move[0] = int(self.n)", constructor))
    assert ask(ready("players.py")) == column


def test_env_is_the_frameworks(write, ready, ask):
    write(
        "players.py",
        BASE,
        """
        import copy
        class minimaxAI(connect4Player):
            def play(self, env, move):
                self.kept = move
                for env in (env, env.getEnv(), copy.deepcopy(env)):
                    assert env.board.dtype == env.topPosition.dtype == np.int32
                    assert env.board.shape == env.shape == (6, 7)
                    assert env.getBoard()[4:].tolist() == [[0,0,0,2,0,0,0], [0,0,0,1,0,0,1]]
                    assert env.topPosition.tolist() == [5, 5, 5, 3, 5, 5, 4]
                    assert env.history == [[3, 6], [3]]
                    assert env.turnPlayer is env.player2 is env.player1.opponent
                    assert (self.position, self.opponent.position) == (2, 1)
                    assert env.visualize is False and env.is_winner is False
                    env.board[:] = 9
                move[:] = [1]
        """,
    )
    assert ask(ready("players.py"), "3 3 6") == 1


def test_game_over_agrees_with_the_rules(random_game):
    players = connect4Player(1), connect4Player(2)
    draw = "0 1 0 1 0 1 1 0 1 0 1 0 2 3 2 3 2 3 3 2 3 2 3 2 4 5 4 5 4 5 5 4 5 4 5 4 6 6 6 6 6 6"
    games = [random_game(find_game("connect4"), seed)[-1] for seed in range(60)]
    for end in [*games, arena.position("connect4", draw)]:
        env = Env(*players)
        with pytest.raises(IndexError):
            env.gameOver(0, 1)
        for ply, column in enumerate(end.moves, start=1):
            player = 2 - ply % 2
            env.board[env.topPosition[column], column] = player
            env.topPosition[column] -= 1
            env.history[0].append(column)
            assert env.gameOver(column, player) == (ply == len(end.moves))
        assert env.is_winner == (end.winner is not None)


def test_at_the_limit_the_last_published_move_is_played(write, ready, ask):
    write(
        "players.py",
        BASE,
        """
        class minimaxAI(connect4Player):
            turns = 0
            def play(self, env, move):
                self.turns += 1
                if env.history[0] != [6]:
                    move[:] = [0]
                    move[:] = [self.turns]
                if env.history[0] == [5]:
                    sum(range(10**15))
                try:
                    while True: pass
                except:
                    move[:] = [6]
                    while True: pass
        """,
    )
    agent = ready("players.py")
    assert ask(agent, time_limit=0.3) == 1
    assert agent.choose(arena.position("connect4", "1 1"), 0.3).move == 2  # the same player
    with pytest.raises(Fault, match="timeout: no move was published"):
        ask(agent, "6", time_limit=0.3)
    assert ask(agent, "5", time_limit=0.3) == 1
    assert ask(agent, time_limit=0.3) == 1


def test_two_students_files_meet_with_or_without_the_framework(write, ready, play):
    imports = "import turtle, pygame\nfrom connect4 import connect4\nfrom mine import COLUMN"
    window = "pygame.init()\nscreen = pygame.display.set_mode((700, 700))"
    for student, column in (("ann", 2), ("bo", 4)):
        write(f"{student}/players.py", imports, window, BASE, _player("move[0] = COLUMN"))
        write(f"{student}/mine.py", f"COLUMN = {column}")
    write("bo/connect4.py", "from thread import thread_with_trace\nclass connect4: pass")
    write("bo/thread.py", "class thread_with_trace: pass")
    assert play(ready("ann/players.py"), ready("bo/players.py"))[0].moves == "2 4 2 4 2 4 2"


def test_neither_players_nor_pygame_is_needed(write, ready, ask, monkeypatch):
    if spec := importlib.util.find_spec("pygame"):  # leave the host all packages but pygame
        packages = Path(spec.origin).parents[1]
        Path("packages").mkdir()
        for package in set(packages.iterdir()) - {packages / "pygame"}:
            Path("packages", package.name).symlink_to(package)
        paths = ["packages" if Path(p) == packages else p for p in sys.path]
        monkeypatch.setattr("sys.path", paths)
    imports = "from players import connect4Player\nimport pygame.font\npygame.font.init()"
    body = "move[0] = self.position + hasattr(pygame, '__file__')"
    assert ask(ready(write("montecarlo.py", imports, _player(body))), "3") == 2


def test_a_thread_that_publishes_after_the_turn_changes_nothing(write, ready, play):
    source = """
        import itertools, threading
        class Mine(connect4Player):
            def play(self, env, move):
                move["move"] = int(env.topPosition.argmax())
                def go_on():
                    threading.Event().wait(0.2)
                    for column in itertools.islice(itertools.cycle(range(7)), 10**5):
                        move["move"] = column
                threading.Thread(target=go_on, daemon=True).start()
                threading.Event().wait(0.03)
    """
    write("players.py", "class connect4Player:\n def __init__(self, *_): pass", source)
    ours, theirs = ready("players.py"), ready("StupidAI")
    assert [play(ours, theirs, time_limit=20)[1] for _ in range(2)] == [[], []]


def test_a_late_move_is_not_called_a_missing_one(write, ready, play):
    source = """
        import sys, time
        class Late:
            def __init__(self, position, seed=0): pass
            def play(self, env, move):
                sys.setswitchinterval(5)  # so that nothing stops it in time
                until = time.perf_counter() + 0.25
                while time.perf_counter() < until: pass
                move[:] = [3]
    """
    _, (detail,) = play(ready(write("late.py", source)), ready("StupidAI"), time_limit=0.2)
    assert "no move was published within the limit of 0.2 s" in detail
