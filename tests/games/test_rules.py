"""One suite for every registered game."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.games import all_games
from arena.games.perft import perft
from arena.games.picture import picture


def perft_in_python(position, depth):
    if depth == 0:
        return 1
    return sum(perft_in_python(position.play(move), depth - 1) for move in position.legal_moves)


def test_perft_agrees_with_other_programs(game, reference_rows):
    rows = [row for row in reference_rows("perft.csv") if row["game"] == game.name]
    assert rows, "every shipped game needs reference counts"
    for row in rows:
        position, depth = arena.position(game.name, row["position"]), int(row["depth"])
        assert perft(position, depth) == int(row["leaves"]), row
        if int(row["leaves"]) < 3000 and depth <= 6:
            assert perft_in_python(position, depth) == int(row["leaves"]), row


def test_compiled_rules_agree_with_interpreted_ones(game, random_game):
    for seed in range(5):
        for position in random_game(game, seed):
            assert perft(position, 2) == perft_in_python(position, 2)


def test_random_games_keep_the_contract(game, random_game):
    for seed in range(10):
        line = random_game(game, seed)
        assert len(line) - 1 <= game.max_plies
        assert line[-1].legal_moves == []
        assert line[-1].winner in (None, line[-2].to_move)
        for ply, position in enumerate(line):
            assert position.to_move == 1 + ply % 2
            assert position.board.shape == game.shape
            assert np.count_nonzero(position.board) == ply + np.count_nonzero(line[0].board)
            assert all(-(2**63) <= field < 2**63 for field in position.state)


def test_positions_survive_text_pickling_and_copying(game, random_game):
    position = random_game(game, 0)[4]
    for twin in (
        arena.position(game.name, str(position)),
        arena.position(game.name, position.moves),
        arena.position(game.name, " , ".join(map(str, position.moves)).upper() + "  "),
        pickle.loads(pickle.dumps(position)),
        copy.deepcopy(position),
    ):
        assert twin == position
        assert hash(twin) == hash(position)
        assert twin.state == position.state


def test_a_position_cannot_be_changed(game):
    position = arena.position(game.name)
    before = (position.board.tolist(), position.legal_moves)
    position.board[:] = 1
    position.legal_moves.clear()
    position.play(position.legal_moves[0])
    with pytest.raises(AttributeError):
        position.to_move = 2
    assert (position.board.tolist(), position.legal_moves) == before


def test_the_picture_offers_exactly_the_legal_moves(game, random_game):
    for position in random_game(game, 1):
        cells = [cell for row in picture(position).cells for cell in row]
        assert sorted(c.move for c in cells if c.target) == sorted(map(str, position.legal_moves))
        assert sum(cell.last for cell in cells) == bool(position.moves)


@pytest.mark.parametrize(
    ("name", "moves", "pieces"),
    [
        ("connect4", "3 3 0", {(5, 3): 1, (4, 3): 2, (5, 0): 1}),
        ("tictactoe", "3 7", {(0, 2): 1, (2, 0): 2}),
        ("nineboard", "35 57", {(1, 7): 1, (5, 3): 2}),
        ("isolation", "a4", {(7, 0): 3, (4, 0): 1, (0, 7): 2}),
    ],
)
def test_boards_are_as_drawn(name, moves, pieces):
    board = arena.position(name, moves).board
    assert {tuple(square): board[tuple(square)] for square in np.argwhere(board)} == pieces


def test_numpy_moves_are_accepted():
    assert arena.position("connect4").play(np.int8(3)).moves == (3,)
    assert arena.position("isolation").play(np.str_("B2")).moves == ("b2",)


@pytest.mark.parametrize(
    ("moves", "complaint"),
    [
        ("3 7", "move 2 .*'7' is not a move; a move is a column from 0 to 6"),
        ("0 0 0 0 0 0 0", "move 7 .*the legal moves are 1 2 3 4 5 6"),
        ("0 1 0 1 0 1 0 1", "move 8 .*the game is over"),
    ],
)
def test_a_wrong_position_says_which_move_and_why(moves, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        arena.position("connect4", moves)


@given(st.sampled_from(list(all_games())), st.text() | st.text("0123456789abcdh ,"))
def test_any_text_is_a_position_or_a_clear_error(name, text):
    try:
        position = arena.position(name, text)
    except arena.InputError as error:
        assert str(error).startswith("move ")
    else:
        assert arena.position(name, str(position)) == position
