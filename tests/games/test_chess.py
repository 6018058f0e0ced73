"""The rules and notation of chess, against python-chess."""

import pickle
import random
import subprocess
import sys

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.games import Opening, find_game

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
PROMOTING = "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1"
QUEENS = "7k/8/8/8/Q2Q4/8/Q6K/6n1 b - - 0 1"


def at(text=""):
    return arena.position("chess", text)


def reason_by_python_chess(board):
    reasons = {
        "checkmate": board.is_checkmate,
        "material": board.is_insufficient_material,
        "stalemate": board.is_stalemate,
        "fifty_moves": lambda: board.halfmove_clock >= 100,
        "repetition": board.is_repetition,
    }
    return next((reason for reason, holds in reasons.items() if holds()), "")


@pytest.mark.parametrize("fen", [chess.STARTING_FEN, KIWIPETE, PROMOTING, QUEENS])
def test_random_play_agrees_with_python_chess(fen):
    for seed in range(4):
        chance, position, board = random.Random(seed), at(fen), chess.Board(fen)
        while not position.is_over:
            assert not reason_by_python_chess(board)
            assert sorted(position.legal_moves) == sorted(move.uci() for move in board.legal_moves)
            assert (position.fen, position.to_move) == (board.fen(), 2 - board.turn)
            move = chance.choice(list(board.legal_moves))
            assert position.shown(position.index_of(move.uci())) == board.san(move)
            position = position.play(board.san(move))
            board.push(move)
        assert position.reason == reason_by_python_chess(board)
        assert position.winner == (1 + board.turn if board.is_checkmate() else None)
        assert position.chess_board.move_stack == board.move_stack


def test_whole_games_end_as_in_python_chess(reference_rows):
    for row in reference_rows("chess_games.csv"):
        end = at(row["moves"])
        assert (end.winner or 0, end.reason) == (
            int(row["winner"]),
            row["ending"].replace(" ", "_"),
        )
        assert sum(len(position.legal) for position in end.line()) == int(row["choices"])
        assert at(row["san"]) == end
        assert at().shown_line(end.moves) == row["san"].split()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        # After h5, en passant would leave the king in check, so that board counts.
        (
            "6k1/1p2p1rp/rP1pR3/2pP1pP1/p1P2P1P/R5K1/8/8 b - - 0 1 "
            "h5 Rh6 Rh7 Re6 Rg7 Rh6 Rh7 Re6 Rg7",
            "repetition",
        ),
        ("e4 a6 e5 d5 Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", ""),  # here it is legal
        ("Nf3 Nf6 Rg1 Ng8 Rh1 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", ""),  # a right to castle has gone
        ("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", "repetition"),
        ("k7/8/1K6/8/8/8/8/7R w - - 99 80 Rh8", "checkmate"),
        ("k7/8/1K6/8/8/8/8/7R w - - 99 80 Rh7", "fifty_moves"),
        ("k7/8/8/8/8/8/8/K1B1b3 w - - 0 1", "material"),
        ("k7/8/8/8/8/8/8/K1Bb4 w - - 0 1", ""),
        ("k7/8/8/8/8/8/8/K1N1n3 w - - 0 1", ""),
    ],
)
def test_the_edges_of_the_drawing_rules(text, reason):
    position = at(text)
    assert position.reason == reason == reason_by_python_chess(position.chess_board)


def test_the_board_has_a8_at_the_top_left_and_black_is_negative():
    board = at("e4").board
    assert board[0].tolist() == [-4, -2, -3, -5, -6, -3, -2, -4]
    assert (board[4, 4], board[6, 4], board[7, 4]) == (1, 0, 6)


@pytest.mark.parametrize(
    "text",
    [
        "e2e4 e7e5 g1f3 b8c6 f1c4 g8f6 e1g1",
        "1. e4 e5 2. Nf3 Nc6 3. Bc4 Nf6 4. O-O",
        "1.e4 e5 2.Nf3!? {best} 2...Nc6 (2...d6 3.d4) 3.Bc4 $1 Nf6 4.0-0 1/2-1/2",
        "E2E4, e7-e5, nf3, ♞c6, Bf1-c4, Ngf6, e1h1",
        "position startpos moves e2e4 e7e5 g1f3 b8c6 f1c4 g8f6 e1g1",
        f"{chess.STARTING_FEN} moves e4 e5 Nf3 Nc6 Bc4 Nf6 o-o",
    ],
)
def test_a_line_is_read_as_people_write_it(text):
    assert str(at(text)) == "e2e4 e7e5 g1f3 b8c6 f1c4 g8f6 e1g1"


def test_a_small_b_is_a_pawn_where_one_can_go_there():
    fen = "k7/8/8/8/8/2n5/1P1B4/K7 w - - 0 1"
    assert [at(f"{fen} {move}").moves for move in ("bxc3", "Bxc3")] == [("b2c3",), ("d2c3",)]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("e4 e4", "move 2 .*not legal here; the legal moves are .*Nf6"),
        ("e4 e9", "'e9' is not a move"),
        ("d4 d5 Nf3 Nf6 Nd2", "Nd2 may be Nbd2 or Nfd2"),
        ("k7/4P3/8/8/8/8/8/K7 w - - 0 1 e8", "e8=Q.*e8=N"),
        ("1. e4 (e5", r"a \( without its partner"),
        ("k7/8/8/8/8/8/8/K7", "needs the side to move"),
        ("k7/8/8/8/8/8/8/8 w - - 0 1", "one king of each colour"),
        ("k7/8/8/8/8/8/8/K8 w - - 0 1", "eight ranks of eight"),
        ("k7/8/8/8/8/8/8/K6P w - - 0 1", "a pawn on the first"),
        ("k7/8/8/8/8/8/8/R6K w - - 0 1", "Black in check"),
        ("k7/8/8/8/8/8/8/K6R w K - 0 1", "castling right K"),
        ("k7/8/8/8/8/8/8/K6R w - e6 0 1", "no pawn has just passed"),
        ("qnbrknrb/pppppppp/8/8/8/8/PPPPPPPP/QNBRKNRB w GDgd - 0 1", "Chess960"),
    ],
)
def test_a_wrong_position_says_why(text, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        at(text)


@given(st.integers(0, len(KIWIPETE) - 1), st.text("Kkp18/ -we3Q", max_size=2), st.integers(0, 2))
def test_a_damaged_fen_is_refused_or_is_playable(place, put, removed):
    try:
        position = at(KIWIPETE[:place] + put + KIWIPETE[place + removed :])
    except arena.InputError:
        return
    assert sorted(position.legal_moves) == sorted(m.uci() for m in position.chess_board.legal_moves)


def test_a_position_keeps_its_fen():
    position = at(f"{KIWIPETE} O-O hxg2")
    assert str(position) == f"{KIWIPETE} e1g1 h3g2"
    assert position.in_words() == f"{KIWIPETE} 1. O-O hxg2"
    assert pickle.loads(pickle.dumps(position)) == position == at(position.in_words())
    assert position.rewound(2) == at(KIWIPETE) != at()
    assert (Opening(str(position)).plies, position.chess_board.root().fen()) == (2, KIWIPETE)
    assert Opening(str(position)).position(find_game("chess")) == position


WITHOUT_THE_EXTRA = """
import pathlib, sys
sys.modules["chess"] = None
import arena
pathlib.Path("book.pgn").write_text("1. e4 e5 *")
config = {"game": "chess", "seeds": 1, "openings": {"file": "book.pgn"}}
arena.run(config | {"agents": ["RandomAI", "StupidAI"]}, "out", report=False, progress=False)
print("1. e4 e5 2." in pathlib.Path("out/games.pgn").read_text())
try:
    arena.position("chess").chess_board
except arena.ArenaError as error:
    print(error)
"""


def test_without_python_chess_games_are_played_and_the_rest_says_how_to_get_it(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_THE_EXTRA], cwd=tmp_path)
    assert printed.startswith(b"True") and b"needs the 'chess' extra" in printed
