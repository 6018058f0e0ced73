"""Habits of public programs, each in a small program whose own `truth` gives the score."""

import json
import runpy
import textwrap

import pytest

import arena
from arena.config.overrides import agent_argument
from arena.config.roster import one_agent
from arena.games import find_game

DROP = """
    def dropped(moves, symbols=(0, 1, 2)):
        board = [[symbols[0]] * 7 for _ in range(6)]
        for ply, column in enumerate(moves):
            row = max(row for row in range(6) if board[row][column] == symbols[0])
            board[row][column] = symbols[1 + ply % 2]
        return board
    def centre(board, piece):
        return sum(row[3] == piece for row in board)
"""
SOW = """
    import arena
    def sown(moves):
        upper, lower = arena.position("kalah", " ".join(map(str, moves))).board.tolist()
        return lower[1:7], upper[6:0:-1], [lower[7], upper[0]]
"""
MARK = """
    LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
    def winner(cells):
        return next((cells[a] for a, b, c in LINES if 0 != cells[a] == cells[b] == cells[c]), 0)
    def marked(moves):
        boards = [[0] * 9 for _ in range(9)]
        for ply, move in enumerate(moves):
            boards[move // 10 - 1][move % 10 - 1] = 1 + ply % 2
        return boards
"""

# The game, the heuristic with its options, a part of how it is called, and the program.
PROGRAMS = {
    "a table that the search passes on": ("connect4", "score", "1 or 2, WORTH)", DROP, """
        WORTH = {"own": 7, "other": 2}
        def score(board, piece, weights):
            own, other = centre(board, piece), centre(board, 3 - piece)
            return weights["own"] * own - weights["other"] * other
        def search(board, piece, weights):
            return score(board, piece, weights)
        def truth(moves, side, weights=None):
            return search(dropped(moves), side, weights or WORTH)
    """),
    "a default that the search replaces": ("connect4", "score", "1 or 2, WEIGHTS)", DROP, """
        WEIGHTS = [3, 1]
        def score(board, piece, weights=(1, 1)):
            return weights[0] * centre(board, piece) - weights[1] * centre(board, 3 - piece)
        def truth(moves, side):
            return score(dropped(moves), side, weights=WEIGHTS)
    """),
    "a weight with a letter for a name": ("connect4", "score", "1 or 2, 3)", DROP, """
        def score(board, piece, w):
            return w * centre(board, piece) - centre(board, 3 - piece)
        def truth(moves, side):
            return score(dropped(moves), side, 3)
    """),
    "such a weight in a constructor": ("connect4", "Bot.score", "Bot(2)", DROP, """
        class Bot:
            def __init__(self, w=2):
                self.w = w
            def score(self, board, piece):
                return self.w * centre(board, piece) - centre(board, 3 - piece)
        def truth(moves, side):
            return Bot().score(dropped(moves), side)
    """),
    "a dataclass that makes its own board": ("connect4", "score", "Rack(", DROP, """
        from dataclasses import dataclass, field
        @dataclass
        class Rack:
            grid: list = field(default_factory=lambda: dropped([]))
            def __post_init__(self):
                assert len(self.grid) == 6
        def score(rack: Rack, piece):
            return 2 * centre(rack.grid, piece) - centre(rack.grid, 3 - piece)
        def truth(moves, side):
            return score(Rack(dropped(moves)), side)
    """),
    "a weight that the program sets": ("connect4", "Bot.score", "after set_weight(3)", DROP, """
        class Bot:
            def __init__(self):
                self.weight = 1
            def set_weight(self, weight):
                self.weight = weight
            def score(self, board, piece):
                return self.weight * centre(board, piece)
        def truth(moves, side):
            (bot := Bot()).set_weight(3)
            return bot.score(dropped(moves), side)
    """),
    "moves that the search has listed": ("connect4", "score", "open_columns(...)", DROP, """
        def open_columns(board):
            return [column for column in range(7) if board[3][column] == 0]
        def score(board, piece, choices):
            return 9 * centre(board, piece) + len(choices)
        def truth(moves, side):
            board = dropped(moves)
            choices = open_columns(board)
            return score(board, side, choices)
    """, "board.row_0=top"),
    "a board that is padded first": ("connect4", "score", "score(padded(board), 1 or 2)", DROP, """
        def padded(board):
            return [[9] * 9, *([9, *row, 9] for row in board), [9] * 9]
        def score(board, piece):
            return sum(row[2:-2].count(piece) for row in board)
        def truth(moves, side):
            board = padded(dropped(moves))
            return score(board, side)
    """),
    "a method that sets it up": ("connect4", "Bot.score", "after set_board(board)", DROP, """
        class Bot:
            def set_board(self, board):
                self.middle = len(board[0]) // 2
            def score(self, board, piece):
                return sum(row[self.middle] == piece for row in board)
        def truth(moves, side):
            (bot := Bot()).set_board(board := dropped(moves))
            return bot.score(board, side)
    """),
    "globals that the search sets": ("connect4", "score", "setting its `my_piece`", DROP, """
        my_piece = None
        def score(board):
            return POINTS[centre(board, my_piece)]
        def truth(moves, side):
            global my_piece, POINTS
            my_piece = side
            POINTS = [0, 1, 4, 9, 16, 25, 36]
            return score(dropped(moves))
    """),
    "a score for each player": ("connect4", "score", "the searching side's item", DROP, """
        def score(board):
            return centre(board, 1), centre(board, 2)
        def truth(moves, side):
            return score(dropped(moves))[side - 1]
    """, "returns=side"),
    "a score with a remark": ("connect4", "score", "taking item 1", DROP, """
        def score(board, piece):
            return "open", centre(board, piece)
        def truth(moves, side):
            return score(dropped(moves), side)[1]
    """),
    "a dict for the state": ("connect4", "score", "score(dict(), 1 or 2)", DROP, """
        def score(state, piece):
            return 5 * centre(state["board"], piece) + (state["turn"] == piece)
        def truth(moves, side):
            return score({"board": dropped(moves), "turn": 1 + len(moves) % 2}, side)
    """),
    "digits as text": ("connect4", "score", "of '0', '1' and '2'", DROP, """
        def score(board, player):
            other = 1 if player == 2 else 2
            rows = [row for row in board if "0" in row]
            return centre(rows, str(player)) - 2 * centre(rows, str(other))
        def truth(moves, side):
            return score(dropped(moves, "012"), side)
    """),
    "a function inside a method": ("connect4", "Bot.search.rate", "Bot(1 or 2).rate(", DROP, """
        class Bot:
            def __init__(self, player):
                self.player = player
            def search(self, board, depth):
                worth = [3]
                if self.player == 2:
                    worth[0] = 5
                def rate(board):
                    return worth[0] * own(board)
                def own(board):
                    return centre(board, self.player)
                return rate(board)
        def truth(moves, side):
            return Bot(side).search(dropped(moves), 0)
    """),
    "a table of the scores so far": ("connect4", "score", "score(board, 1 or 2)", DROP, """
        SEEN = {}
        def score(board, piece):
            key = hash(str(board))
            if key in SEEN:
                return SEEN[key]
            worth = centre(board, piece)
            SEEN[key] = worth
            return worth
        def truth(moves, side):
            SEEN.clear()
            return score(dropped(moves), side)
    """),
    "a mask that is named like a board": ("connect4", "score", "score(board, 1 or 2), on", DROP, """
        centre_board = [[column == 3 for column in range(7)] for row in range(6)]
        def score(board, piece):
            cells = ((row, column) for row in range(6) for column in range(7))
            return sum(centre_board[r][c] * (board[r][c] == piece) for r, c in cells)
        def truth(moves, side):
            return score(dropped(moves), side)
    """),
    "a sum over a generator": ("connect4", "score", "score(board, 1 or 2)", DROP, """
        import numpy as np
        def score(board, piece):
            sum = np.sum(row[3] == piece for row in board)
            return sum
        def truth(moves, side):
            return centre(dropped(moves), side)
    """),
    "objects for moves, and a lazy count": ("connect4", "score", "as `apply` leaves it", "", """
        from dataclasses import dataclass
        class lazy:
            def __init__(self, work):
                self.work = work
            def __get__(self, owner, kind):
                vars(owner)[self.work.__name__] = value = self.work(owner)
                return value
        @dataclass
        class Move:
            column: int
            value: int
        class Rack:
            def __init__(self, columns):
                self.columns = columns
            @staticmethod
            def initial():
                return Rack([[0] * 6 for _ in range(7)])
            def apply(self, move):
                cells = self.columns[move.column]
                cells[cells.index(0)] = move.value
            @lazy
            def lowest(self):
                return [cells[0] for cells in self.columns[1:]]
        def score(rack, piece):
            return rack.lowest.count(piece)
        def truth(moves, side):
            rack = Rack.initial()
            for ply, column in enumerate(moves):
                rack.apply(Move(column, 1 + ply % 2))
            return score(rack, side)
    """),
    "pits and stores apart": ("kalah", "Board.score", "in the order of sowing", SOW, """
        class Board:
            def __init__(self):
                self.north_store = self.south_store = 0
                self.south_pits, self.north_pits = [4] * 6, [4] * 6
            def score(self):
                lead = self.south_store - self.north_store
                return 10 * lead + self.south_pits[5] - self.north_pits[5]
        def truth(moves, side):
            board = Board()
            own, other, stores = sown(moves)
            board.south_pits, board.north_pits = (own, other) if side == 1 else (other, own)
            board.south_store, board.north_store = stores if side == 1 else stores[::-1]
            return board.score()
    """),
    "pits that have letters": ("kalah", "Board.score", "as `do_move` leaves it", SOW, """
        RING = "ABCDEF1LKJIHG2"
        class Board:
            def __init__(self):
                self.board = dict.fromkeys("ABCDEFGHIJKL", 4) | {"1": 0, "2": 0}
            def do_move(self, player, pit):
                ring = RING.replace(str(3 - player), "")
                seeds, self.board[pit] = self.board[pit], 0
                for step in range(seeds):
                    self.board[ring[(ring.index(pit) + 1 + step) % 13]] += 1
            def score(self, player):
                lead = self.board[str(player)] - self.board[str(3 - player)]
                return 10 * lead + self.board["BK"[player - 1]]
        def truth(moves, side):
            own, other, stores = sown(moves)
            (board := Board()).board = dict(zip(RING, [*own, stores[0], *other, stores[1]]))
            return board.score(side)
    """),
    "who has won the small boards": ("ultimate", "score", "score(board, small_boards,", MARK, """
        def score(boards, macro_board, piece):
            return 10 * macro_board.count(piece) + sum(cells[4] == piece for cells in boards)
        def truth(moves, side):
            boards = marked(moves)
            return score(boards, [winner(cells) for cells in boards], side)
    """, "board.index=board_cell,arguments=board/small_boards/side"),
    "the board to play on": ("ultimate", "score", "score(board, next_board,", MARK, """
        def score(boards, board_to_play, piece):
            return sum((1 + (n == board_to_play)) * boards[n].count(piece) for n in range(9))
        def truth(moves, side):
            return score(marked(moves), moves[-1] % 10 - 1, side)
    """, "board.index=board_cell,arguments=board/next_board/side"),
}  # fmt: skip


@pytest.mark.parametrize("habit", PROGRAMS)
def test_it_scores_as_in_its_own_program(habit, write, random_game):
    game, name, call, helpers, source, *options = PROGRAMS[habit]
    agent = ",".join([f"minimax,depth=1,heuristic={write(helpers, source)}:{name}", *options])
    positions = random_game(find_game(game), 1234)[1:-1:3]
    found = [arena.analyse(position, agent) for position in positions]
    truth = runpy.run_path("mine.py")["truth"]
    assert [each.static for each in found] == [truth(p.moves, p.to_move) for p in positions]
    use = prepared(agent, game).user_code.use
    assert (call in use.call, use.way) == (True, "tables"), use


def prepared(agent, game):
    return one_agent(agent_argument(agent), find_game(game)).prepared(find_game(game))


def test_a_table_that_is_passed_follows_the_constants(write, static):
    file = write(*PROGRAMS["a table that the search passes on"][3:5])
    assert static(file, constants={"WORTH": {"own": 100, "other": 1}})[0] == 100 * 2 - 2


def test_another_files_namesake_says_nothing_of_its_arguments(write, static):
    old = """
        import mine
        def score(board, piece, weights):
            return 0
        score([], 1, {"own": 100, "other": 0})
    """
    write(old, name="old.py")
    file = write(*PROGRAMS["a table that the search passes on"][3:5])
    assert static(file)[0] == static(file, arguments="board/side/WORTH")[0] == 7 * 2 - 2 * 2


def test_a_notebook_is_its_cells_of_code(tmp_path, static):
    code = ["%matplotlib inline\n!pip install numpy", "pip install numpy", DROP, "centre?"]
    code += ["%time W = 5", "%%writefile other.py\nW = 9"]
    code += ["%%time\ndef score(board, piece):\n  return W * centre(board, piece)"]
    cells = [{"cell_type": "code", "source": textwrap.dedent(c).splitlines(True)} for c in code]
    cells.insert(1, {"cell_type": "markdown", "source": ["Connect Four, at last!"]})
    (tmp_path / "mine.ipynb").write_text(json.dumps({"cells": cells}))
    assert static(f"{tmp_path / 'mine.ipynb'}:score")[0] == 5 * 2


def test_a_damaged_notebook_is_named_as_such(tmp_path, static):
    (tmp_path / "mine.ipynb").write_text('{"cells": [],}')
    with pytest.raises(arena.InputError, match="cannot be read as a notebook"):
        static(f"{tmp_path / 'mine.ipynb'}:score")


def test_a_script_stops_before_it_joins_a_server(write, static):
    client = """
        import socket
        class Line:
            def connect(self, place):
                raise AssertionError("it has gone online")
        Line().connect("the game's server")
        def score(board, piece):
            return centre(board, piece)
    """
    assert static(write(DROP, client))[0] == 2


def test_code_that_is_only_tried_cannot_close_the_terminal(write, static, capfd):
    source = """
        class Rack:
            def __init__(self, file):
                open(file).close()
            def drop(self, column):
                pass
        def score(rack, piece):
            return rack.cells
    """
    with pytest.raises(arena.InputError, match="AttributeError"):
        static(write(source))
    with open(1, "w", closefd=False) as terminal:
        terminal.write("still open")
    assert capfd.readouterr().out == "still open"


REFUSED = {
    "its score depends on `plies`, which its program counts": """
        plies = 0
        def play():
            global plies
            plies += 1
        def score(board, piece):
            return centre(board, piece) * (3 if plies < 10 else 1)
    """,
    "its score depends on `heights`": """
        heights = [0] * 7
        def note(column):
            heights[column] += 1
        def score(board, piece):
            return centre(board, piece) + heights[3]
    """,
    "its score depends on `tops`": """
        tops = [0] * 7
        def create_board():
            return dropped([])
        def play(board, column, piece):
            board[5 - tops[column]][column] = piece
            tops[column] += 1
        def score(board, piece):
            return centre(board, piece) + tops[3]
    """,
    r"several ways, which score differently:\n.*WEIGHTS.*\n.*\[3, 1\]": """
        WEIGHTS = [1, 1]
        def score(board, piece, weights):
            return weights[0] * centre(board, piece) - weights[1] * centre(board, 3 - piece)
        def search(board):
            return score(board, 1, WEIGHTS)
        if __name__ == "__main__":
            WEIGHTS = [3, 1]
    """,
    "it raised IndexError": """
        def score(board, piece):
            return board[9][0] if centre(board, piece) > 2 else centre(board, piece)
    """,
    r"several ways, which score differently:\n.*Rack\(1\).*\n.*Rack\(2\)": """
        class Rack:
            def __init__(self, greed):
                self.greed, self.moves, self.cells = greed, [], dropped([])
            def drop(self, column):
                self.moves.append(column)
                self.cells = dropped(self.moves)
        def score(rack, piece):
            return rack.greed * centre(rack.cells, piece) - centre(rack.cells, 3 - piece)
    """,
    "board.symbols=0.0/1.0/2.0": """
        import numpy as np
        def score(board, piece):
            return str(board[:, 3]).count(f"{piece}.") + 2 * int(np.sum(board[:, 3] == piece))
    """,
    "board.index=column_row": """
        def score(board, piece):
            return sum(cells[1] == piece for cells in board)
    """,
    "returns=difference": PROGRAMS["a score for each player"][4],
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_not_known_is_not_guessed(message, write, static):
    with pytest.raises(arena.InputError, match=message):
        static(write(DROP, REFUSED[message]))


def test_digits_that_are_text_can_be_typed(write, position):
    file = write(DROP, "def score(board):\n    return centre(board, '1')")
    agent = f"minimax,depth=1,heuristic={file},board.symbols=text0/text1/text2"
    assert arena.analyse(position, agent).static == 2


def test_an_enums_pieces_stand_on_its_own_blank(write, static):
    source = """
        import enum
        Cell = enum.Enum("Cell", "FREE RED BLUE")
        class Holder:
            def __init__(self, board):
                self.board = board
        def new_board():
            return [[Cell.FREE] * 7 for _ in range(6)]
        def drop(board, column, is_red):
            row = max(r for r in range(6) if board[r][column] not in (Cell.RED, Cell.BLUE))
            board[row][column] = Cell.RED if is_red else Cell.BLUE
        def score(board):
            return sum(10 * (row[3] is Cell.RED) + (row[3] is Cell.FREE) for row in board)
    """
    assert abs(static(write(source))[0]) == 10 * 2 + 2
