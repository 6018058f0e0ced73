"""MCTS's techniques, against exact figures from plain recursion over small games."""

import functools
import math

import numpy as np
import pytest

import arena
from arena.games import find_game
from arena.native.jit import kernel
from arena.native.memory import address_of, words_at
from arena_agents.sampling.playouts import careful_playout


def winning_moves(position):
    return [m for m in position.legal if position.after(m).winner == position.to_move]


def decisive_expectation(position, seat, known):
    if position.is_over:
        return {seat: 1, None: 0}.get(position.winner, -1)
    if position.state not in known:
        mover, children = position.to_move, list(map(position.after, position.legal))
        won = [child for child in children if child.winner == mover]
        safe = [
            c for c in children if not c.winner and (c.to_move == mover or not winning_moves(c))
        ]
        results = [decisive_expectation(child, seat, known) for child in won or safe or children]
        known[position.state] = sum(results) / len(results)
    return known[position.state]


@kernel
def decisive_total(state, count, players):
    total = 0
    for key in range(count):
        total += careful_playout(state, key * 0x1234_5678_9ABD, True, words_at(players), 2)[0]
    return total


@pytest.mark.parametrize(
    ("name", "moves"),
    [("tictactoe", ""), ("mnk:rows=3,columns=4", "b2 a1"), ("kalah:pits=3,seeds=2", "")],
)
def test_decisive_playouts_average_to_the_exact_expectation(name, moves):
    position, count, players = arena.position(name, moves), 100_000, np.zeros(12, np.int64)
    total = position.game.kernel(decisive_total, 0, 0)(position.state, count, address_of(players))
    exact = decisive_expectation(position, position.to_move, {})
    assert total / count == pytest.approx(exact, abs=4 / math.sqrt(count))


@pytest.mark.parametrize("options", [{"solver": True}, {"playout": "decisive"}])
def test_a_four_is_blocked_in_gomoku(options, new_agent):
    position = arena.position("gomoku", "h8 h7 h9 a1 h10 a3 h11")
    for seed in range(5):
        agent = new_agent("gomoku", seed, type="mcts", **options)
        assert agent.analyse(position, False).move == "h12"


def test_a_move_that_is_proven_to_lose_gives_way_to_an_untried_one(new_agent):
    position = arena.position("gomoku", "h8 h7 h9 a1 h10 a3 h11")
    found = new_agent("gomoku", type="mcts", solver=True, simulations=3).analyse(position, True)
    assert list(found.moves.values()).count(-1) == 3
    assert found.moves[found.move] is None


@pytest.mark.parametrize("rave", [False, True])
@pytest.mark.parametrize("name", ["tictactoe", "kalah:pits=3,seeds=2"])
def test_the_solver_proves_what_minimax_does(name, rave, new_agent, random_game):
    mcts = new_agent(name, type="mcts", solver=True, rave=rave, exploration=2, simulations=10**6)
    perfect = new_agent(name, depth="full")
    for seed in range(6):
        for position in random_game(find_game(name), seed)[2:-1]:
            found, expected = mcts.analyse(position, False), perfect.analyse(position, True)
            assert found.result == expected.result, position
            assert np.sign(expected.moves[found.move]) == np.sign(expected.score), position


def test_rave_gives_each_move_the_mean_of_the_games_that_have_it(new_agent):
    """With exploration so large that every move is as likely as in a random game."""
    start = arena.position("tictactoe", "1 2")

    @functools.cache
    def totals(position, move):
        """The chance that the first player gets this cell, and the points that it then scores."""
        if position.is_over:
            has_it = move in position.history[::2]
            return np.array([has_it, has_it * {1: 1, None: 0.5, 2: 0}[position.winner]])
        return np.mean([totals(position.after(each), move) for each in position.legal], axis=0)

    agent = new_agent("tictactoe", type="mcts", rave=True, exploration=1e6, simulations=50_000)
    agent.choose(start, None)
    for child in agent._tree[1:8]:
        chance, points = totals(start, int(child.move))
        assert child.all_visits / 50_000 == pytest.approx(chance, abs=0.01)
        assert child.all_mean == pytest.approx(points / chance, abs=0.01)


def test_every_technique_plays_a_game_from_a_file(new_agent, example_game):
    options = {"solver": True, "rave": True, "playout": "decisive", "simulations": 60}
    agent = new_agent(example_game("breakthrough"), type="mcts", **options)
    start = arena.Position.parse(agent.game)
    *_, last, _ = start.random_game(0)
    assert agent.choose(start, None).move in start.legal
    assert agent.choose(last, None).move in winning_moves(last)
