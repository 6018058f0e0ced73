import pytest

from arena.agent import Fault
from arena.config.roster import one_agent
from arena.games import find_game

SYMBOLS = 'X, O = object(), "O"\nEMPTY = None\n'
BELOW_THE_X = """
    def minimax(board):
        assert board[1][1] is O and board[2][2] is EMPTY
        board[1][1] = X
        return 1, board[0].index(X)
"""


def test_the_board_holds_the_files_own_objects(write, ready, ask):
    agent = ready(write("tictactoe.py", SYMBOLS, BELOW_THE_X), "tictactoe")
    assert [ask(agent, moves) for moves in ("3 5", "1 5")] == [6, 4]


@pytest.mark.parametrize("answer", ["None", "(0, 0)", "(3, 0)", "(1, (2, 2))", "4"])
def test_any_other_answer_is_an_illegal_move(answer, write, ready, ask):
    agent = ready(write("t.py", SYMBOLS, f"def minimax(board):\n    return {answer}"), "tictactoe")
    with pytest.raises(
        Fault, match=r"illegal move: it answered .*legal \(row, column\) are \(0, 1\)"
    ):
        ask(agent, "1")


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        (SYMBOLS + "def minimax(board): pass", "cs50"),
        (SYMBOLS + "def minimax(board): pass\ndef best(board, alpha, beta): pass", "cs50"),
        (SYMBOLS + "def minimax(board): pass\ndef choose(position, context): pass", "python"),
        (SYMBOLS + "def minimax(board): pass\ndef mine(position, context): pass", "python"),
        (SYMBOLS + "def minimax(board, depth): pass", "python"),
        (SYMBOLS + "def minimax(board): pass\ndef agent(obs, config): pass", "kaggle"),
        ("def minimax(board): pass", "python"),
        ("class A:\n  def get_move(self, board): pass", "python"),
        ("class A:\n  def get_move(s, g, time_left): pass\n  def choose(s, p, c): pass", "python"),
    ],
)
def test_a_course_is_detected_only_on_its_own_names(source, kind, write):
    game = find_game("connect4" if kind == "kaggle" else "tictactoe")
    assert one_agent(write("tictactoe.py", source), game).type == kind
