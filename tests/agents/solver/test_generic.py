import pytest

import arena
from arena.agent import WIN_SCORE


@pytest.mark.parametrize("game", ["nineboard", "isolation"])
def test_endgames_get_their_result_and_length(solver, reference_rows, game):
    agent = solver(game, nodes=20_000_000)
    rows = [row for row in reference_rows("endgames.csv") if row["game"] == game]
    assert rows
    for row in rows:
        found = agent.analyse(arena.position(game, row["position"]), False)
        assert found.result == row["result"], row
        assert found.result == "draw" or found.plies == int(row["plies"]), row


def test_only_the_centre_answers_a_corner_in_tictactoe(solver):
    found = solver("tictactoe").analyse(arena.position("tictactoe", "1"), True)
    assert (found.move, found.result, found.score) == ("5", "draw", 0)
    assert found.moves == {move: 0 if move == "5" else 6 - WIN_SCORE for move in "23456789"}


@pytest.mark.parametrize("seat", [1, 2])
def test_no_line_of_tictactoe_beats_it(solver, seat):
    agent = solver("tictactoe")

    def winners(position):
        if position.is_over:
            return {position.winner}
        own = position.to_move == seat
        moves = [agent.choose(position, None).move] if own else position.legal
        return set().union(*(winners(position.after(move)) for move in moves))

    assert winners(arena.position("tictactoe")) == {seat, None}


def test_what_is_unproven_is_unknown_and_not_a_draw(solver):
    agent, start = solver("isolation", nodes=2000), arena.position("isolation")
    found = agent.analyse(start, True)
    assert (found.result, found.score, found.plies, agent.proven_outcome(start)) == (None,) * 4
    assert found.moves == dict.fromkeys(start.legal_moves)
    assert agent.choose(start, None).move in start.legal
