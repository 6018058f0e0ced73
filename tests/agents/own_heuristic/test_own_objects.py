"""Boards that are learnt from their authors' move code. Each program's own play gives the score."""

import runpy

import pytest

import arena
from arena.games import find_game

COLUMNS = """
    class Rack:
        def __init__(self):
            self.columns, self.heights, self.turn = [[" "] * 6 for _ in range(7)], [0] * 7, "X"
            self.log = []
        def drop(self, column):
            with open("moves.log", "a") as log:
                print(column, file=log)
            self.columns[column][self.heights[column]] = self.turn
            self.heights[column] += 1
            self.log.append(column)
            self.turn = "O" if self.turn == "X" else "X"
        def worth(self, side):
            own = [cells[0] == side for cells in self.columns]
            return 3 * sum(own[:4]) + self.heights[2] + (self.turn == side)
    def by_the_order(rack, side):
        return rack.worth(side) + 10 * rack.log[0]
    def truth(moves, side, function=Rack.worth):
        rack = Rack()
        for move in moves:
            rack.drop(move)
        return function(rack, "XO"[side - 1])
"""
RACK = """
    class Rack:
        def __init__(self):
            self.cells, self.turn = [[0] * 7 for _ in range(6)], 1
        def drop(self, column):
            row = max(row for row in range(6) if not self.cells[row][column])
            self.cells[row][column], self.turn = self.turn, 3 - self.turn
"""
PILES = """
    def new_board():
        return [[] for _ in range(7)]
    def drop_piece(board, column, piece):
        board[column].append(piece)
    def score(board, piece):
        return sum(pile.count(piece) ** 2 - len(pile) * (pile[:1] == [piece]) for pile in board)
    def truth(moves, side):
        board = new_board()
        for ply, move in enumerate(moves):
            drop_piece(board, move, 1 + ply % 2)
        return score(board, side)
"""
BITS = """
    class Position:
        def __init__(self):
            self.own, self.mask = 0, 0
        def play(self, column):
            self.own ^= self.mask
            self.mask |= self.mask + (1 << 7 * column)
    def score(position):
        low, other = 0b1111111_0000011_0000001, position.own ^ position.mask
        return bin(position.own & low).count("1") - (other & low).bit_count()
    def truth(moves, side):
        position = Position()
        for move in moves:
            position.play(move)
        return score(position)
"""
UPSIDE_DOWN = """
    import numpy as np
    def create_board():
        return np.zeros((6, 7))
    def get_next_open_row(board, column):
        return next(row for row in range(6) if board[row][column] == 0)
    def drop_piece(board, row, column, piece):
        board[row][column] = piece
    def score(board, piece):
        return 5 * (board[0] == piece).sum() + (board[1, :3] == piece).sum()
    def truth(moves, side):
        board = create_board()
        for ply, move in enumerate(moves):
            drop_piece(board, get_next_open_row(board, move), move, 1 + ply % 2)
        return score(board, side)
"""
CUPS = """
    class Board:
        def __init__(self):
            self.cups, self.stores = {1: [4] * 6, 2: [4] * 6}, {1: 0, 2: 0}
        def make_move(self, player, cup):
            side, place = player, cup - 1
            seeds, self.cups[side][place] = self.cups[side][place], 0
            while seeds:
                place += 1
                if place < 6:
                    self.cups[side][place] += 1
                    seeds -= 1
                    continue
                self.stores[side] += side == player
                seeds -= side == player
                side, place = 3 - side, -1
            facing = self.cups[3 - player]
            if side == player and place >= 0 and self.cups[side][place] == 1 and facing[5 - place]:
                self.stores[side] += 1 + facing[5 - place]
                self.cups[side][place] = facing[5 - place] = 0
    def score(board, player):
        return 4 * (board.stores[player] - board.stores[3 - player]) + board.cups[player][0]
    def truth(moves, side):
        board, position = Board(), __import__("arena").position("kalah")
        for move in moves:
            board.make_move(position.to_move, move)
            position = position.play(move)
        return score(board, side)
"""


@pytest.mark.parametrize(
    ("game", "source", "name", "call", "way"),
    [
        ("connect4", COLUMNS, "worth", "on your own board as `drop` leaves it", "tables"),
        ("connect4", COLUMNS, "by_the_order", "as `drop` plays every move", "interpreted"),
        ("connect4", PILES, "score", "on your own board as `drop_piece` leaves it", "tables"),
        ("connect4", BITS, "score", "for the side to move", "tables"),
        ("connect4", UPSIDE_DOWN, "score", "row 0 at the bottom (as in drop_piece)", "tables"),
        ("kalah", CUPS, "score", "on your own board as `make_move` leaves it", "tables"),
    ],
    ids=["columns", "order", "piles", "bits", "upside down", "cups"],
)
def test_it_scores_as_in_its_own_program(
    game, source, name, call, way, write, new_agent, random_game, tmp_path
):
    agent = new_agent(game, depth=1, heuristic=f"{write(source)}:{name}")
    positions = random_game(find_game(game), 1234)[1:-1:3]
    found = [agent.analyse(position, False).static for position in positions]
    assert [each.name for each in tmp_path.iterdir()] == ["mine.py"]
    assert (call in agent.user_code.use.call, agent.user_code.use.way) == (True, way)

    program = runpy.run_path("mine.py")
    more = [program[name]] if name == "by_the_order" else []
    assert found == [program["truth"](each.moves, each.to_move, *more) for each in positions]


def test_move_code_settles_which_pits_of_a_ring_are_whose(write, static):
    source = """
        def new_board():
            return [4] * 6 + [0] + [4] * 6 + [0]
        def sow(board, pit):
            store = 6 if pit < 6 else 13
            seeds, board[pit] = board[pit], 0
            while seeds:
                pit = (pit + 1) % 14
                board[pit] += pit != 19 - store
                seeds -= pit != 19 - store
        def score(board):
            return 3 * (board[6] - board[13]) + board[3]
    """
    assert static(write(source), arena.position("kalah", "3"))[0] == 3 * 1 + 5


def test_a_table_of_worth_is_not_taken_for_a_board(write, static):
    source = """
        matrix = [[row + column for column in range(7)] for row in range(6)]
        def score(rack, piece):
            cells = rack.cells
            return sum(matrix[r][c] for r in range(6) for c in range(7) if cells[r][c] == piece)
    """
    assert static(write(RACK, source), arena.position("connect4", "3 2"))[0] == 5 + 3


def test_move_code_that_takes_any_board_does_not_decide_the_symbols(write, static):
    source = """
        def drop_piece(board, row, column, piece):
            board[row][column] = piece
        def score(board, piece):
            return sum(row.count(piece) * row.count(".") for row in board) + (piece == "X") * 0
    """
    assert static(write(source), arena.position("connect4", "3 2"))[0] == 1 * 5


def test_a_board_may_need_another_object_and_a_function_a_mode(write, static):
    source = """
        class Rules:
            rows = 6
            def other(self, player):
                return 3 - player
        class Rack:
            def __init__(self, rules):
                self.rules, self.cells, self.turn = rules, [[0] * 7 for _ in range(rules.rows)], 1
            def drop(self, column):
                row = max(row for row in range(6) if not self.cells[row][column])
                self.cells[row][column], self.turn = self.turn, self.rules.other(self.turn)
        def score(rack, piece, style):
            if style == "low":
                return 3 * rack.cells[5].count(piece)
    """
    assert static(write(source), arena.position("connect4", "3 2"))[0] == 3


def test_the_file_with_the_move_code_fills_its_tables(write, static):
    rack = """
        WORTH = [0] * 7
        for column in range(7):
            WORTH[column] = 10 + column
        class WeighedRack(Rack):
            def worth(self, piece):
                return sum(1 + WORTH[c] for c in range(7) if self.cells[5][c] == piece)
    """
    write(RACK, rack, name="rack.py")
    file = write("def score(rack, piece):\n    return rack.worth(piece)")
    assert static(file, arena.position("connect4", "3 2"))[0] == 1 + 13
