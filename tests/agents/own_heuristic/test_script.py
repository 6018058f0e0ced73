"""Files that play a game when they are run, and their constants."""

import sys

import pytest

import arena
from arena.config.load import load_experiment

FUNCTION = """
    WORTH = [0] * 7
    def fill():
        for column in range(7):
            WORTH[column] = column
    def score(board, piece):
        return sum(WORTH[c] * (board[:, c] == piece).sum() for c in range(7))
"""
FILLED = 0 + 1 + 2 + 3 + 3 + 4  # the columns of the first player's discs

GAMES = {
    "a window": """
        import pygame, sys
        fill()
        screen = pygame.display.set_mode((7 * pygame.Rect(0, 0, 10, 10).width, 60))
        while True:
            for event in pygame.event.get():
                if event.type == pygame.QUIT:
                    sys.exit()
    """,
    "a window that never asks": """
        from pygame import display
        fill()
        while True:
            display.flip()
    """,
    "a class of a window": """
        import tkinter as tk
        class App(tk.Tk):
            def __init__(self):
                super().__init__()
                self.title("Four")
                fill()
        App().mainloop()
    """,
    "asks until it likes the answer": """
        while True:
            try:
                depth = int(input("Depth? "))
                break
            except:
                print("A number, please")
        print(depth)
        fill()
        exit()
    """,
    "plays itself for ever": """
        import numpy as np
        def best_move():
            return max(range(7), key=lambda column: score(np.zeros((6, 7)), 1))
        row, column = WORTH, 0
        while column < 7:
            row[column] = column
            column += 1
        while True:
            best_move()
    """,
    "fills and then plays": """
        def main():
            name = input("Your name? ")
            fill()
            while input(f"Your move, {name}? ") != "quit":
                score(None, 1)
        main()
    """,
    "everything from tkinter": """
        from tkinter import *
        class Game(Frame):
            def __init__(self, master):
                Frame.__init__(self, master)
                fill()
        Game(Tk()).mainloop()
    """,
    "a demonstration that reads the table": """
        import numpy as np
        fill()
        while True:
            print(WORTH[3], score(np.zeros((6, 7)), 1))
    """,
    "a notebook": """
        get_ipython().system("pip install kaggle-environments")
        from kaggle_environments import make
        fill()
        make("connectx").run([score, "random"])
    """,
    "tunes itself": """
        import numpy as np
        for column in range(7):
            WORTH[column] = column + score(np.zeros((6, 7)), 1)
    """,
    "a game in a neighbour": """
        from game import COLUMNS
        for column in range(COLUMNS):
            WORTH[column] = column
    """,
}


@pytest.mark.parametrize("name", GAMES)
def test_the_game_is_skipped_and_the_tables_are_filled(name, write, static, capsys):
    write("COLUMNS = 7\nwhile input('Move? '):\n    print('Played')", name="game.py")
    score, agent = static(write(FUNCTION, GAMES[name]))
    assert (score, agent.user_code.notices, capsys.readouterr().err) == (FILLED, (), "")
    assert "game" not in sys.modules


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (
            "def main():\n    if input() == 'yes':\n        fill()\nmain()",
            "line 12 of mine.py waits for a player before it sets WORTH",
        ),
        ("if __name__ == '__main__':\n    fill()", "the main block in line 9 sets WORTH"),
    ],
)
def test_a_table_that_is_never_filled_is_named(source, cause, write, static):
    with pytest.raises(arena.InputError, match=cause):
        static(write(FUNCTION, source))


@pytest.mark.parametrize("line", ["import nowhere", "from numpy import zeros, no_such_name"])
def test_a_library_that_is_never_used_may_be_missing(line, write, static):
    assert static(write(line, FUNCTION, "fill()"))[0] == FILLED


@pytest.mark.parametrize("line", ["from rules.size import COLUMNS", "from ..rules.size import *"])
def test_a_file_imports_from_its_project(line, write, static, tmp_path):
    for folder in ("rules", "brain"):
        (tmp_path / folder).mkdir()
    write("COLUMNS = 7", name="rules/size.py")
    assert (
        static(write(line, FUNCTION, "WORTH = range(COLUMNS)", name="brain/mine.py"))[0] == FILLED
    )


def test_a_file_may_have_the_name_of_its_package(write, static, tmp_path):
    (tmp_path / "bot").mkdir()
    write("", name="bot/__init__.py")
    write("COLUMNS = 7", name="bot/size.py")
    source = "import bot.size\nWORTH = range(bot.size.COLUMNS)"
    assert static(write(FUNCTION, source, name="bot/bot.py"))[0] == FILLED


def test_numbas_own_cache_is_not_written_beside_the_file(write, static, tmp_path):
    """It would name a module that only arena has, and the user's own import would then fail."""
    source = """
        from numba import njit
        @njit("int64(int64)", cache=True)
        def doubled(number):
            return 2 * number
        WORTH = [doubled(column) for column in range(7)]
    """
    assert static(write(FUNCTION, source))[0] == 2 * FILLED
    assert not list(tmp_path.rglob("*.nb[ci]"))


def test_a_main_block_that_only_changes_a_table_is_named_and_not_run(write, static):
    source = "fill()\nif __name__ == '__main__':\n    WORTH[3] = 50"
    score, agent = static(write(FUNCTION, source))
    assert score == FILLED
    assert "the main block in line 10 sets WORTH, and is not run" in agent.user_code.notices[0]


@pytest.mark.parametrize("window", ["", "import pygame"])
@pytest.mark.parametrize(
    "mistake",
    ["WORTH[7] = 1", "def load(cells): cells[7] = 1\nload(WORTH)", "unrelated = [][0]"],
)
def test_an_error_of_its_own_is_not_passed_over(window, mistake, write, static):
    with pytest.raises(arena.InputError, match=r"IndexError.*\(line 10\)"):
        static(write(FUNCTION, window, mistake))


def test_a_main_block_is_not_run_for_the_functions_own_cache(write, static):
    source = """
        KNOWN = {}
        def score(board, weights, info):
            return KNOWN.setdefault(0, 7)
        if __name__ == "__main__":
            KNOWN[0] = 1
    """
    score, agent = static(write(source))
    assert (score, agent.user_code.notices) == (7, ())


def test_data_is_found_beside_the_file(write, static, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "worth.txt").write_text("0 1 2 3 4 5 6")
    source = "import numpy as np\nWORTH = np.loadtxt('worth.txt')"
    assert static(write(FUNCTION, source, name="sub/mine.py"))[0] == FILLED


def test_an_agent_fills_its_tables_up_to_its_answer(write, static):
    source = """
        def agent(obs, config):
            worth = [0] * 7
            def score(grid, mark, config):
                return sum(worth[c] * (grid[:, c] == mark).sum() for c in range(7)) + late
            late = 7 - obs.board.count(0) // 6
            try:
                worth[:] = range(7)
                return 3
            except ValueError:
                return 0
    """
    score, agent = static(write(source))
    assert score == FILLED
    assert "it depends on the agent's `obs`" in agent.user_code.notices[0]


CONSTANTS = """
    import numpy as np
    from settings import CORNER
    CENTRE, UNUSED = 3, 1
    WORTH = np.array([0, 0, 0, 1, 0, 0, 0]) * CENTRE
    POINTS = {1: 0, 2: 0}
    EDGES = np.array([0.0, 0.0])
    NAMED, BONUS = {"centre": 0}, 99
    def score(board):
        BONUS = 0
        total = 0
        total += ((board == 1) @ WORTH).sum() + CORNER * (board[5, 0] == 2)
        total += BONUS + NAMED["centre"]
        return total + POINTS[board[5, 6] or 1] + EDGES[1] * (board[:, 6] == 2).sum()
"""


@pytest.mark.parametrize(
    ("options", "gain"),
    [
        ({}, 0),
        ({"constants": {"CENTRE": 5}}, 2 * (5 - 3)),
        ({"constants.CORNER": "100"}, 100),
        ({"constants.BONUS": -2.5}, -2.5),
        ({"constants.POINTS.2": 40, "constants.NAMED.center": 2}, 42),
        ({"constants.EDGES.2": 9, "constants.BONUS": 1}, 10),
    ],
)
def test_a_constant_is_changed_as_if_the_file_was_edited(options, gain, write, static):
    write("CORNER = 0", name="settings.py")
    board = {"row_0": "top", "symbols": [0, 1, 2]}
    assert static(write(CONSTANTS), board=board, **options)[0] == 2 * 3 + gain


def test_a_sweep_over_a_constant(write):
    write("CORNER = 0", name="settings.py")
    agent = {"type": "minimax", "heuristic": write(CONSTANTS)}
    agents = {"A": agent | {"sweep": {"constants.CENTRE": [3, 4]}}, "B": agent}
    three, four, as_written = load_experiment({"game": "connect4", "agents": agents}).agents
    assert (three.name, four.name) == ("A[constants.CENTRE=3]", "A[constants.CENTRE=4]")
    assert three.key == as_written.key != four.key


@pytest.mark.parametrize(
    ("constants", "error"),
    [
        ({"CENTER": 1}, "unknown constant 'CENTER'; did you mean 'CENTRE'"),
        ({"total": 1}, "unknown constant 'total'"),
        ({"CENTRE": "much"}, "CENTRE must be a number"),
        ({"NAMED": {"middle": 1}}, "NAMED has an unknown key 'middle'"),
        ({"EDGES": 1}, "EDGES must be a list"),
    ],
)
def test_a_wrong_constant_is_refused(constants, error, write, static):
    write("CORNER = 0", name="settings.py")
    with pytest.raises(arena.InputError, match=error):
        static(write(CONSTANTS), constants=constants)


def test_a_name_with_two_meanings_is_refused(write, static):
    source = """
        def centre(board):
            weight = 3
            return weight * (board[:, 3] == 1).sum()
        def score(board):
            weight = 100
            return weight * board[5, 0] + centre(board)
    """
    with pytest.raises(arena.InputError, match="weight means different things in lines 3 and 6"):
        static(write(source), constants={"weight": 5})


def test_a_constant_that_makes_no_difference_is_named(write, static):
    write("CORNER = 0", name="settings.py")
    agent = static(write(CONSTANTS), constants={"UNUSED": 2})[1]
    assert "does not seem to use UNUSED" in agent.user_code.notices[0]
