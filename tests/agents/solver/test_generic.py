import functools

import pytest

import arena
from arena.agent import WIN_SCORE
from arena.games import find_game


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


def by_the_book(position, known):
    """The exact score for the side to move, with plies counted from the start of the game."""
    if position.is_over:
        size = WIN_SCORE - len(position.history)
        return {None: 0, position.to_move: size}.get(position.winner, -size)
    if (key := (position.state, len(position.history))) not in known:
        known[key] = max(move_scores(position, known).values())
    return known[key]


def move_scores(position, known):
    children = {move: position.after(move) for move in position.legal}
    return {
        move: by_the_book(child, known) * (1 if child.to_move == position.to_move else -1)
        for move, child in children.items()
    }


@pytest.mark.parametrize(
    ("name", "plies"),
    [
        ("othello", 8),
        ("othello:size=4", 9),
        ("kalah:pits=3,seeds=2", 20),
        ("isolation:rows=4,columns=4", 8),
        ("isolation:rows=5,columns=5,piece=knight,start=free", 7),
    ],
)
def test_it_agrees_with_a_textbook_search(name, plies, solver, random_game):
    """It keeps its table from one position to the next, as in a game."""
    agent, known = solver(name), {}
    for seed in range(6):
        for position in random_game(find_game(name), seed)[-plies:-1]:
            scores = move_scores(position, known)
            best = max(scores, key=scores.get)
            result = "win" if scores[best] > 0 else "loss" if scores[best] < 0 else "draw"
            length = WIN_SCORE - abs(scores[best]) - len(position.history) if scores[best] else None
            assert agent.proven_outcome(position) == result, position
            assert agent.prove(position)[:3] == (best, result, length), position


def test_twenty_empty_squares_of_othello_end_as_zebra_says(solver, reference_rows):
    """The results are those of Gunnar Andersson's Zebra, from `scrzebra -wld 1`."""
    agent = solver("othello")
    for row in reference_rows("othello_endgames.csv"):
        found = agent.analyse(arena.position("othello", row["position"]), False)
        assert found.result == row["result"], row


def test_othellos_champion_keeps_every_result_of_the_last_twenty_squares(
    new_agent, solver, reference_rows
):
    champion, perfect = new_agent("othello", type="Champion", nodes=100), solver("othello")
    for row in reference_rows("othello_endgames.csv"):
        if row["result"] == "loss":
            continue
        position = arena.position("othello", row["position"])
        seat = position.to_move
        assert champion.analyse(position, False).result == row["result"]
        while position.legal:
            agent = champion if position.to_move == seat else perfect
            position = position.after(agent.choose(position, None).move)
        assert position.winner == (seat if row["result"] == "win" else None), row


def test_a_result_without_its_length_is_still_shown(cli, reference_rows):
    won = next(row for row in reference_rows("othello_endgames.csv") if row["result"] == "win")
    analyse = functools.partial(cli, "analyse", "othello", won["position"], "--all-moves")
    assert "proven win" in analyse("--agent", "Champion")[1]


def test_a_win_keeps_its_length_when_the_nodes_end_among_equal_moves(solver):
    position = arena.position("gomoku", "h8 a1 i8 a3 j8 a5 k8 a7")
    found = solver("gomoku", nodes=10_000).analyse(position, False)
    assert found.plies == 1 and position.play(found.move).winner == 1


def test_a_mate_in_chess_is_found(solver):
    # Légal's mate, two moves from the end.
    moves = "e4 e5 Nf3 d6 Bc4 Bg4 Nc3 g6 Nxe5 Bxd1"
    found = solver("chess").analyse(arena.position("chess", moves), False)
    assert (found.move, found.result, found.plies) == ("c4f7", "win", 3)
