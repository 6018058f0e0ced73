"""Gomoku's techniques, against plain versions that look at one square at a time."""

import itertools
import random

import pytest

import arena
from arena.agent import WIN_SCORE
from arena.common.errors import InputError
from arena.games import find_game
from arena.games.shipped.threats import threats_of
from arena.native import moveset

BOARDS = [
    "mnk:rows=7,columns=6,connect=5",
    "mnk:rows=6,columns=6,connect=4,exact=true",
    "mnk:rows=2,columns=7,connect=3",
]


def crowded(name, count):
    """Unfinished positions of random games."""
    for seed in range(count):
        *line, _ = arena.position(name).random_game(seed)
        yield random.Random(seed).choice(line[1:])


def wins(state, empty):
    """The squares on which the side to move would win at once."""
    return {move for move in empty if state.play(move).lost()}


def plain_threats(state, empty):
    """The squares on which it would win, make a four, and make an open one or two that cross."""
    fives, ways, grid = wins(state, empty), {}, state.grid()

    def are_double(move, *ends):
        (y, x), (a, b), (c, d) = (divmod(square, grid.columns) for square in (move, *ends))
        cross = (a - y) * (d - x) != (b - x) * (c - y)
        return cross or max(abs(a - c), abs(b - d)) == grid.connect

    for move in empty - fives:
        again = state._replace(mover=state.mover | 1 << move)
        ways[move] = wins(again, empty - {move}) - fives
    pairs = ((m, ends) for m in ways for ends in itertools.combinations(ways[m], 2))
    return fives, {m for m in ways if ways[m]}, {m for m, ends in pairs if are_double(m, *ends)}


def passed(state):
    return state._replace(mover=state.waiter, waiter=state.mover)


def plain_moves(position, near, forcing):
    state, empty = position.state, set(position.legal)
    if forcing:
        our_fives, our_fours, our_doubles = plain_threats(state, empty)
        their_fives, their_fours, their_doubles = plain_threats(passed(state), empty)
        answers = their_doubles and our_fours | their_fours
        if forced := our_fives or their_fives or our_doubles or answers:
            return sorted(forced)
    places = {move: squares[0] for move, squares in position.game.squares_of_moves.items()}
    stones = [places[move] for move in position.history]

    def distance(move):
        return min(max(abs(a - b) for a, b in zip(places[move], s, strict=True)) for s in stones)

    return [move for move in position.legal if not near or distance(move) <= near]


@pytest.mark.parametrize("name", BOARDS)
def test_threats_are_those_that_playing_them_shows(name):
    checked = 0
    for position in crowded(name, 150):
        state = position.state
        found = threats_of(state.mover, state.waiter, state.grid())
        fives, fours, doubles = plain_threats(state, set(position.legal))
        assert set(moveset.members(found.five)) == fives
        if not fives:
            assert set(moveset.members(found.four)) == fours, position
            assert set(moveset.members(found.winning_four)) == doubles, position
            checked += bool(doubles)
    assert checked > 5


def plain_score(position, depth, static, ply=0, *, near=0, forcing=False, width=None, only=None):
    """Negamax without pruning. `only` is the root's one move."""
    if position.is_over:
        return ply - WIN_SCORE if position.winner else 0
    if depth == 0:
        return static(position)
    best, moves = -2 * WIN_SCORE, plain_moves(position, near, forcing) if only is None else [only]
    for count, move in enumerate(moves):
        if width and count >= width and depth > 1 and best > -WIN_SCORE / 100:
            break
        child = position.after(move)
        is_free = forcing and depth > 1 and len(plain_moves(child, near, forcing)) == 1
        options = {"near": near, "forcing": forcing, "width": width}
        best = max(best, -plain_score(child, depth - (not is_free), static, ply + 1, **options))
    return best


@pytest.mark.parametrize(
    ("name", "depth", "options", "others"),
    [
        ("gomoku", 2, {"near": 1}, {}),
        (BOARDS[0], 2, {"near": 2}, {"table": "deeper", "killers": True}),
        (BOARDS[2], 3, {"forcing": True}, {"table": "always", "move_order": "best_first"}),
        (BOARDS[2], 3, {"forcing": True, "near": 1}, {}),
        (BOARDS[2], 4, {"width": 2, "near": 1}, {"pruning": False}),
    ],
)
def test_each_option_scores_as_a_plain_search_does(name, depth, options, others, new_agent):
    agent = new_agent(name, depth=depth, heuristic="cells", **options, **others)
    lines = find_game(name).lines

    def static(position):
        board, own = position.board, position.to_move
        return sum({0: 0, own: 1}.get(board[square], -1) for line in lines for square in line)

    for seed in range(2 if name == "gomoku" else 8):
        position = next(
            itertools.islice(arena.position(name).random_game(seed), 2 + seed % 3, None)
        )
        moves = plain_moves(position, options.get("near"), options.get("forcing"))
        if name == "gomoku":
            moves = moves[:3]
        found = agent.analyse(position, True).moves
        for move in moves:
            expected = plain_score(position, depth, static, **options, only=move)
            assert found[position.text_of(move)] == expected, (position, move)
        searched = plain_moves(position, options.get("near"), options.get("forcing"))
        assert [m for m in position.legal if found[position.text_of(m)] is not None] == searched


def test_forcing_changes_no_result(new_agent):
    name = "mnk:rows=4,columns=4,connect=3"
    forcing, perfect = new_agent(name, depth="full", forcing=True), new_agent(name, type="solver")
    for position in crowded(name, 40):
        found, expected = forcing.analyse(position, False), perfect.analyse(position, False)
        assert (found.result, found.plies) == (expected.result, expected.plies), position


def test_near_claims_no_proof(new_agent):
    position = arena.position("gomoku", "h8 a1 h9 a3 h10 a5")
    assert new_agent("gomoku", depth=3, forcing=True).analyse(position, False).result == "win"
    assert new_agent("gomoku", depth=3, near=True).analyse(position, False).result is None


def test_width_proves_no_draw_that_a_move_left_out_would_break(new_agent):
    position = arena.position("othello:size=4", "a2 a1 c4 b4 a4 a3 b1 d2")
    narrow = new_agent(position.game, depth=6, width=1, move_order="best_first")
    assert new_agent(position.game, depth="full").analyse(position, False).result == "loss"
    assert narrow.analyse(position, False).result != "draw"


def test_with_no_stone_to_be_near_it_takes_the_centre(new_agent):
    assert (
        new_agent("gomoku", type="Champion").analyse(arena.position("gomoku"), False).move == "h8"
    )


def test_shapes_counts_the_squares_that_would_make_each(new_agent):
    """Two stones side by side: six squares would make a three, four of them an open one."""
    position = arena.position("gomoku", "h8 a1 i8")
    for weight, expected in enumerate([6, 0, 4, 0]):
        agent = new_agent(
            "gomoku", depth=1, heuristic="shapes", weights=[int(n == weight) for n in range(10)]
        )
        assert agent.analyse(position, False).static == -expected


def test_the_default_order_on_a_large_board_changes_only_the_nodes(new_agent):
    name = "mnk:rows=9,columns=9,connect=5"
    usual, natural = new_agent(name), new_agent(name, move_order="left_to_right")
    for moves in ("e5", "e5 e6 f5 d5", "b2 h8 c3"):
        one, other = (a.analyse(arena.position(name, moves), False) for a in (usual, natural))
        assert (one.move, one.score) == (other.move, other.score)
        assert one.nodes < other.nodes


@pytest.mark.parametrize(
    ("game", "options", "complaint"),
    [
        ("connect4", {"near": 1}, "is for gomoku and mnk"),
        ("othello", {"forcing": True}, "is for gomoku and mnk"),
        ("gomoku", {"near": -1}, "a distance from 1"),
    ],
)
def test_options_that_do_not_fit_are_refused(game, options, complaint, new_agent):
    with pytest.raises(InputError, match=complaint):
        new_agent(game, **options)
