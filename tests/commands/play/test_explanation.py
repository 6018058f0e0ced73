import pytest

import arena
from arena.agent import WIN_SCORE
from arena.commands.play.explanation import explained, read_move, score_in_words


@pytest.mark.parametrize(
    ("game", "moves", "typed", "meant"),
    [
        ("connect4", "", " 5 ", 5),
        ("connect4", "", "\uff15", 5),
        ("tictactoe", "", "5.", 5),
        *(("nineboard", "", typed, 15) for typed in ("15", "1 5", "1,5", "(1, 5)")),
        ("nineboard", "17", "5", 75),
        *(("isolation", "", typed, "d4") for typed in ("d4", "D4", "d 4")),
    ],
)
def test_moves_are_read_as_people_type_them(game, moves, typed, meant):
    position = arena.position(game, moves)
    assert position.game.moves[read_move(position, typed)] == meant


@pytest.mark.parametrize(
    ("game", "moves", "typed", "reason"),
    [
        ("connect4", "", "7", "not a move; a move is a column from 0 to 6"),
        ("connect4", "", "-1", "not a move"),
        ("connect4", "0 0 0 0 0 0", "0", "0 is full; the legal moves are 1 2 3 4 5 6"),
        ("tictactoe", "5", "5", "5 is taken"),
        ("nineboard", "", "5", "not enough here"),
        ("nineboard", "55", "5", "55 is taken"),
        ("nineboard", "55", "1 2", "12 is not on board 5"),
        ("isolation", "", "b3", "b3 is out of reach"),
        ("isolation", "", "h8", "h8 is taken"),
    ],
)
def test_a_wrong_move_gets_its_reason(game, moves, typed, reason):
    with pytest.raises(arena.InputError, match=reason):
        read_move(arena.position(game, moves), typed)


def test_proven_scores_are_words():
    scores = (WIN_SCORE - 1, 4 - WIN_SCORE, 25, -1 / 3, 1234567, 0, None)
    words = ["win in 1 ply", "loss in 4 plies", "+25", "-0.333333", "+1,234,567", "0", "unknown"]
    assert [score_in_words(score) for score in scores] == words


def test_a_search_that_leaves_out_defences_marks_its_wins_as_unproven():
    def lines(moves, option):
        position = arena.position("gomoku", moves)
        found = arena.analyse(position, f"minimax,depth=3,{option}=true", all_moves=True)
        return explained(found, position).splitlines()

    open_three = "h8 a1 h9 a3 h10 a5"  # an open four, a block, and five
    marked = {"score     win in 3 plies, unproven", "  h7      win in 3 plies, unproven"}
    assert marked <= set(lines(open_three, "near"))
    assert "score     win in 3 plies" in lines(open_three, "forcing")
    assert "score     win in 1 ply" in lines(f"{open_three} h11 a7", "near")
