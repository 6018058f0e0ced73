"""One suite for every registered game, and for its other rules."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.games import all_games, find_game
from arena.games.perft import perft
from arena.games.picture import picture

VARIANTS = [
    "gomoku:rows=20,columns=20,exact=true",
    "ultimate:tie=boards",
    "kalah:capture=always",
    "kalah:capture=never",
]


@pytest.fixture(params=[*all_games(), *VARIANTS])
def game(request):
    return find_game(request.param)


def perft_in_python(position, depth):
    if depth == 0:
        return 1
    return sum(perft_in_python(position.play(move), depth - 1) for move in position.legal_moves)


@pytest.mark.parametrize("name", list(all_games()))
def test_perft_agrees_with_other_programs(name, reference_rows):
    rows = [row for row in reference_rows("perft.csv") if row["game"].split(":")[0] == name]
    assert rows, "every shipped game needs reference counts"
    for row in rows:
        position, depth = arena.position(row["game"], row["position"]), int(row["depth"])
        assert perft(position, depth) == int(row["leaves"]), row
        if int(row["leaves"]) < 3000 and depth <= 6:
            assert perft_in_python(position, depth) == int(row["leaves"]), row


def test_whole_games_end_as_in_other_programs(reference_rows):
    for row in reference_rows("games.csv"):
        end = arena.position(row["game"], row["moves"])
        choices = sum(len(position.legal) for position in end.line())
        assert (end.is_over, end.winner or 0) == (True, int(row["winner"])), row
        assert choices == int(row["choices"]), row


def test_compiled_rules_agree_with_interpreted_ones(game, random_game):
    for seed in range(5):
        line = random_game(game, seed)
        # In chess, perft counts on through the draw that ends most random games.
        near_the_end = line[20:22] if game.is_chess else line[-2:]
        for position in line if len(game.moves) < 100 else near_the_end:
            assert perft(position, 2) == perft_in_python(position, 2)


def test_random_games_keep_the_contract(game, random_game):
    for seed in range(10):
        line = random_game(game, seed)
        assert len(line) - 1 <= game.max_plies
        assert line[-1].legal_moves == []
        if game.is_simple:
            assert line[-1].winner in (None, line[-2].to_move)
            assert [position.to_move for position in line] == [1 + n % 2 for n in range(len(line))]
        for position in line:
            assert position.board.shape == game.shape
            if game.is_chess:  # test_chess.py checks its boards
                continue
            if game.pieces == "numbers":
                assert position.board.sum() == line[0].board.sum()
            else:
                placed = sum(move != "pass" for move in position.moves)
                assert np.count_nonzero(position.board) == placed + np.count_nonzero(line[0].board)
            for field, first in zip(position.state, game.start, strict=True):
                assert abs(field) <= 2 ** (64 * getattr(first, "words", 1) - 1)


def test_the_whole_board_is_its_cells(game, random_game):
    for position in random_game(game, 0)[:60]:
        cells = [position.cell(*square) for square in np.ndindex(game.shape)]
        assert position.board.ravel().tolist() == cells
        assert position.board.shape == game.shape and position.board.dtype == np.int64
        state = position.state
        for_second = state.cell if position.to_move == 2 else state.cell_for_waiter
        assert position.cells(2) == [for_second(*square) for square in np.ndindex(game.shape)]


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


def moves_offered(position):
    targets = {square: cell for square, cell in picture(position).items() if cell.target}
    if not position.game.is_chess:
        return [cell.move for cell in targets.values()]
    pairs = ((a, b) for a in targets for b, cell in picture(position, [a]).items() if cell.target)
    return ["".join("abcdefgh"[column] + str(8 - row) for row, column in pair) for pair in pairs]


def test_the_picture_offers_exactly_the_legal_moves(game, random_game):
    for position in random_game(game, 1):
        cells = picture(position).values()
        on_board = {str(move)[:4] for move in position.legal_moves} - {"pass"}
        assert sorted(moves_offered(position)) == sorted(on_board)
        assert sum(cell.last for cell in cells) == (position.moves[-1:] not in ((), ("pass",)))


@pytest.mark.parametrize(
    ("name", "moves", "pieces"),
    [
        ("connect4", "3 3 0", {(5, 3): 1, (4, 3): 2, (5, 0): 1}),
        ("tictactoe", "3 7", {(0, 2): 1, (2, 0): 2}),
        ("nineboard", "35 57", {(1, 7): 1, (5, 3): 2}),
        ("isolation", "a4", {(7, 0): 3, (4, 0): 1, (0, 7): 2}),
        ("connect4:rows=2,columns=12", "11 11", {(1, 11): 1, (0, 11): 2}),
        ("mnk:rows=2,columns=19", "a1 s2", {(1, 0): 1, (0, 18): 2}),
        ("knights", "a1 g7 b3", {(6, 0): 3, (0, 6): 2, (4, 1): 1}),
        ("othello:size=4", "b1", {(0, 1): 1, (1, 1): 1, (1, 2): 1, (2, 1): 1, (2, 2): 2}),
        ("kalah:pits=2,seeds=1", "2", {(1, 1): 1, (1, 3): 1, (0, 1): 1, (0, 2): 1}),
        ("kalah:pits=2,seeds=2", "2 2", {(1, 1): 3, (1, 3): 1, (0, 0): 1, (0, 2): 3}),
    ],
)
def test_boards_are_as_drawn(name, moves, pieces):
    board = arena.position(name, moves).board
    assert {tuple(square): board[tuple(square)] for square in np.argwhere(board)} == pieces


def sown_seed_by_seed(holes, pit):
    """Kalah's holes after a move, from the first pit of the side that played it."""
    pits, hole = len(holes) // 2 - 1, pit
    holes, in_hand = [*holes[:pit], 0, *holes[pit + 1 :]], holes[pit]
    for _ in range(in_hand):
        hole = (hole + 1) % (2 * pits + 1)
        holes[hole] += 1
    if hole < pits and holes[hole] == 1 and holes[2 * pits - hole]:
        holes[pits] += 1 + holes[2 * pits - hole]
        holes[hole] = holes[2 * pits - hole] = 0
    if any(holes[:pits]) and any(holes[pits + 1 : -1]):
        return holes
    return [*[0] * pits, sum(holes[: pits + 1]), *[0] * pits, sum(holes[pits + 1 :])]


@pytest.mark.parametrize(("pits", "seeds"), [(1, 24), (2, 24), (6, 4), (7, 13), (12, 24)])
def test_kalah_sows_many_laps_as_a_hand_would(pits, seeds):
    def holes(state):
        return [state.seeds_in(hole) for hole in range(2 * pits + 2)]

    choose = np.random.default_rng(0).choice
    for _ in range(5):
        position = arena.position(f"kalah:pits={pits},seeds={seeds}")
        while not position.is_over:
            pit, before = int(choose(position.legal)), position.state
            position = position.after(pit)
            after = (
                position.state if position.state.seat == before.seat else position.state.turned()
            )
            assert holes(after) == sown_seed_by_seed(holes(before), pit)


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
        assert str(error).startswith("move ") or "without its partner" in str(error)
    else:
        assert arena.position(name, str(position)) == position
