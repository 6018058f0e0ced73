"""Whole bots on python-chess."""

import pytest

import arena

LAST = """
    import chess

    def last(board):
        return max(board.legal_moves, key=str)
"""
BOTS = {
    "a function": ("def best_move(board): return last(board)", ""),
    "a pair": ("def pick(board, depth=3): return 0.5, last(board)", ":pick"),
    "SAN": ("def choose_move(board): return board.san(last(board))", ""),
    "a FEN": ("def get_move(fen): return last(chess.Board(fen)).uci()", ""),
    "a global board": ("board = chess.Board()\ndef next_move(): return last(board)", ""),
    "a move that it plays": ("def make_move(board): board.push(last(board))", ""),
    "a result": (
        """
        import chess.engine
        def play(board): return chess.engine.PlayResult(last(board), None)
        """,
        "",
    ),
    "the depth of its own call, and a game against a person": (
        """
        def search(depth, board, color):
            assert (depth, color) == (2, board.turn)
            return last(board)

        board = chess.Board()
        while not board.is_game_over():
            board.push_san(input("Your move: "))
            board.push(search(2, board, chess.BLACK))
        """,
        ":search",
    ),
    "colours with defaults": (
        """
        def best_move(board, color=None, is_white=True, playing_black=False):
            assert color == is_white == (not playing_black) == board.turn
            return last(board)
        """,
        "",
    ),
    "a method": (
        """
        import abc
        class Base(abc.ABC):
            @abc.abstractmethod
            def select_move(self, board): ...
        class Bot(Base):
            def select_move(self, board): return last(board)
        """,
        "",
    ),
    "an object that is built on the board": (
        """
        class Bot:
            def __init__(self, board, color): self.board, self.color = board, color
            def go(self): return last(self.board) if self.color == self.board.turn else None
        """,
        ":Bot.go",
    ),
    **{
        f"lichess-bot's, with {types}": (
            f"""
            from chess.engine import PlayResult
            from lib.engine_wrapper import MinimalEngine
            from {types} import MOVE

            class ExampleEngine(MinimalEngine): ...

            class Mine(ExampleEngine):
                def search(self, board, time_limit, ponder, draw_offered, root_moves: MOVE):
                    assert isinstance(time_limit, chess.engine.Limit) and time_limit.time > 0
                    assert not isinstance(root_moves, list)
                    return PlayResult(last(board), None)
            """,
            "",
        )
        for types in ("lib.types", "lib.lichess_types")
    },
}


@pytest.mark.parametrize("form", BOTS)
def test_a_bot_plays_as_written(write, ready, ask, form):
    source, name = BOTS[form]
    agent = ready(write("bot.py", LAST, source) + name, "chess")
    assert ask(agent, "e4") == "h7h6"
    assert ask(agent, "k7/4P3/8/8/8/8/8/K7 w - - 0 1") == "e7e8r"


def test_it_has_the_move_stack_and_may_spoil_its_board(write, ready, play):
    source = """
        def best_move(board):
            assert board.root().piece_at(chess.A1) is None and len(board.move_stack) >= 2
            move = last(board)
            board.clear()
            return move
    """
    agent = ready(write("bot.py", LAST, source), "chess")
    opening = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1 e4 Kd7"
    record, faults = play(agent, ready("RandomAI", "chess"), opening=opening)
    assert (record.ending, faults) == ("normal", []) and record.reason


def test_an_argument_without_evidence_is_asked_for(write, ready, ask):
    source = "def best_move(board, depth): return sorted(board.legal_moves, key=str)[depth]"
    file = write("bot.py", LAST, source)
    with pytest.raises(arena.InputError, match=r"needs depth.*options: {depth: 3}"):
        arena.analyse(arena.position("chess"), file)
    agent = ready({"type": "python_chess", "file": file, "options": {"depth": 1}}, "chess")
    assert ask(agent) == "a2a4"


def test_a_flag_is_asked_for_though_it_has_a_default(write, ready, ask):
    source = "def best_move(board, maximizing=True): return (max if maximizing else min)({})"
    file = write("bot.py", LAST, source.format("board.legal_moves, key=str"))
    with pytest.raises(arena.InputError, match=r"options: {maximizing: white_to_move or true}"):
        arena.analyse(arena.position("chess"), file)
    options = {"maximizing": "white_to_move"}
    agent = ready({"type": "python_chess", "file": file, "options": options}, "chess")
    assert (ask(agent), ask(agent, "e4")) == ("h2h4", "a7a5")


@pytest.mark.parametrize(
    ("answer", "detail"),
    [("None", "no move"), ("chess.Move.from_uci('e2e5')", "e2e5"), ("chess.Move.null()", "0000")],
)
def test_an_answer_that_is_no_legal_move_loses(write, ready, play, answer, detail):
    agent = ready(write("bot.py", LAST, f"def best_move(board): return {answer}"), "chess")
    record, faults = play(agent, ready("RandomAI", "chess"))
    assert (record.ending, record.result) == ("illegal_move", "second") and detail in faults[0]


def test_it_plays_only_chess(write, ready):
    with pytest.raises(arena.InputError, match="chess"):
        ready({"type": "python_chess", "file": write("bot.py", LAST)}, "connect4")
