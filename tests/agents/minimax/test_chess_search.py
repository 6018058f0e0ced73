"""The search in chess, against a plain one on python-chess."""

import math
import random

import chess
import pytest

import arena

WORTH = {chess.PAWN: 100, chess.KNIGHT: 300, chess.BISHOP: 300, chess.ROOK: 500, chess.QUEEN: 900}
MATE = 10**6
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
TECHNIQUES = [
    {},
    {"move_order": "captures_first"},
    {"move_order": "best_first", "table": "always"},
    {"move_order": "captures_first", "table": "deeper", "killers": True, "history": True},
]


def material(board):
    return sum(
        worth * (len(board.pieces(kind, board.turn)) - len(board.pieces(kind, not board.turn)))
        for kind, worth in WORTH.items()
    )


def is_a_capture(board, move):
    return move.promotion == chess.QUEEN if move.promotion else board.is_capture(move)


def plain(board, depth, quiescence, alpha=-math.inf, beta=math.inf):
    moves = list(board.legal_moves)
    if not moves:
        return -MATE * board.is_check()
    if board.is_insufficient_material() or board.halfmove_clock >= 100 or board.is_repetition():
        return 0
    if depth <= 0 and not (quiescence and board.is_check()):
        alpha = max(alpha, material(board))
        moves = [move for move in moves if quiescence and is_a_capture(board, move)]
    for move in sorted(moves, key=lambda move: -(board.piece_type_at(move.to_square) or 0)):
        if alpha >= beta:
            break
        board.push(move)
        alpha = max(alpha, -plain(board, depth - 1, quiescence, -beta, -alpha))
        board.pop()
    return alpha


def score(agent, position):
    agent.start(0, position.to_move)
    found = agent.analyse(position, False)
    return {"win": MATE, "loss": -MATE}.get(found.result, found.score)


def after_random_moves(start, plies, seed):
    chance, position = random.Random(seed), arena.position("chess", start)
    for _ in range(plies):
        child = position.after(chance.choice(position.legal))
        position = position if child.is_over else child
    return position


@pytest.mark.parametrize(("depth", "quiescence"), [(3, False), (1, True), (2, True)])
def test_every_technique_finds_the_plain_score(new_agent, depth, quiescence):
    options = {"depth": depth, "quiescence": quiescence, "heuristic": "material"}
    agents = [new_agent("chess", **options, **each) for each in TECHNIQUES]
    for seed in range(8):
        position = after_random_moves("", 6 + 25 * seed, seed)
        expected = plain(position.chess_board, depth, quiescence)
        assert [score(agent, position) for agent in agents] == [expected] * len(agents), position


@pytest.mark.parametrize(
    ("text", "depth"),
    [
        ("7k/6p1/8/7p/8/8/rq6/4Q1K1 w - - 0 1 Qe8+ Kh7 Qxh5+ Kg8 Qe8+ Kh7 Qh5+", 5),  # perpetual
        ("7k/6p1/8/7p/8/8/rq6/4Q1K1 w - - 0 1 Qe8+ Kh7 Qxh5+ Kg8 Qe8+ Kh7", 6),
        ("8/8/8/3k4/8/8/8/KR6 w - - 96 80", 5),  # the fifty moves come first
        ("8/8/8/3k4/8/8/7P/KR6 w - - 96 80", 5),  # unless the pawn moves
        ("8/8/8/3k4/8/8/8/KR6 w - - 0 1 Rb2 Kd4 Rb1 Kd5 Rb2 Kd4", 5),
    ],
)
def test_draws_by_rule_count_inside_the_search_even_with_a_table(new_agent, text, depth):
    position = arena.position("chess", text)
    expected = plain(position.chess_board, depth, False)
    for each in TECHNIQUES:
        agent = new_agent("chess", depth=depth, heuristic="material", **each)
        assert score(agent, position) == expected, each


def test_a_side_that_is_behind_repeats_and_one_that_is_ahead_does_not(new_agent):
    agent, shuffle = new_agent("chess", depth=2), "Ka2 Kd4 Ka1 Kd5 Ka2 Kd4 Ka1"
    behind = arena.position("chess", f"8/8/8/3k4/8/8/8/K6R w - - 0 1 {shuffle}")
    ahead = arena.position("chess", f"7r/8/8/3k4/8/8/8/K7 w - - 0 1 {shuffle}")
    assert behind.after(agent.choose(behind, None).move).reason == "repetition"
    assert not ahead.after(agent.choose(ahead, None).move).is_over


def test_quiescence_sees_the_recapture(new_agent):
    position = arena.position("chess", "e4 e5 Qh5 Nc6")
    greedy, careful = (
        position.shown(agent.choose(position, None).move)
        for agent in (new_agent("chess", depth=1, quiescence=each) for each in (False, True))
    )
    assert greedy.startswith("Qx") and "x" not in careful


def test_captures_first_saves_most_nodes(new_agent):
    position = arena.position("chess", KIWIPETE)
    usual, ordered = (
        new_agent("chess", depth=4, **each).choose(position, None).nodes for each in TECHNIQUES[:2]
    )
    assert ordered < usual / 2


@pytest.mark.parametrize("option", [{"quiescence": True}, {"move_order": "captures_first"}])
def test_other_games_refuse_the_options_of_chess(new_agent, option):
    with pytest.raises(arena.InputError, match=r"[Cc]hess"):
        new_agent("connect4", **option)


def test_the_built_in_heuristics_are_as_described(new_agent):
    def static(text, **options):
        position = arena.position("chess", text)
        return new_agent("chess", depth=1, **options).analyse(position, False).static

    for seed in range(6):
        board = after_random_moves(KIWIPETE, 9 * seed, seed).chess_board
        assert static(board.fen(), heuristic="material") == material(board)
        for name in ("squares", "combined", "mobility"):
            assert static(board.fen(), heuristic=name) == static(
                board.mirror().fen(), heuristic=name
            )
    assert static("e4 d5 exd5", heuristic="material", weights=[7, 0, 0, 0, 0]) == -7
    assert static("e4", heuristic="mobility") == 20 - 30  # the well-known counts
    assert static("e4", heuristic="squares") == -4 * 2 * 2  # two steps on a middle file
    assert static("Nf3", heuristic="squares") == -10 * (4 - 1)
    assert static("e4", heuristic="combined") == -16 + 3 * (20 - 30)
