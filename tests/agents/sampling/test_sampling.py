import math

import numpy as np
import pytest

import arena
from arena.games import find_game
from arena.native.jit import AddressOf, callback, kernel
from arena.native.memory import address_of, call_at, on_stack
from arena_agents.sampling.playouts import in_lanes, one_by_one
from playing import play_one


def expected_result(position, seat, known):
    """Of uniformly random play, exactly."""
    if position.is_over:
        return {seat: 1, None: 0}.get(position.winner, -1)
    if position.state not in known:
        results = [expected_result(position.after(move), seat, known) for move in position.legal]
        known[position.state] = sum(results) / len(results)
    return known[position.state]


@kernel
def call_with_state(state, function, arguments):
    return call_at(function, (on_stack(state), *arguments))


def played_out(playouts, position, move, count):
    """The total result, and the plies."""
    total, game = np.zeros(1, np.int64), position.game
    function = callback(playouts, AddressOf(game.start), 0, 0, 0, 0, 0).address
    arguments = (move, count, 7, len(game.moves), address_of(total))
    plies = game.kernel(call_with_state, 0, arguments)(position.state, function, arguments)
    return total[0], plies


LATE_CONNECT4 = "3 0 0 6 3 3 3 3 2 0 1 4 5 2 5 2 4 6 5 5 2 4 3 1 1 5 4 1 6 6"


@pytest.mark.parametrize(
    ("name", "moves", "playouts"),
    [
        ("tictactoe", "", one_by_one),
        ("connect4", LATE_CONNECT4, one_by_one),
        ("connect4", LATE_CONNECT4, in_lanes),
        ("kalah:pits=3,seeds=2", "", one_by_one),
        ("kalah:pits=3,seeds=2", "", in_lanes),
        ("kalah:pits=3,seeds=2", "2 3 1", in_lanes),
        ("kalah:pits=3,seeds=2,capture=always", "", in_lanes),
        ("kalah:pits=3,seeds=2,capture=never", "", in_lanes),
        ("mnk:rows=3,columns=4", "b2 a1 c2", one_by_one),
        ("mnk:rows=2,columns=5,exact=true", "a1 a2 b1", one_by_one),
    ],
)
def test_playouts_average_to_the_exact_expectation(name, moves, playouts):
    position, count = arena.position(name, moves), 200_003
    for move in position.legal:
        total, _ = played_out(playouts, position, move, count)
        exact = expected_result(position.after(move), position.to_move, {})
        assert total / count == pytest.approx(exact, abs=4 / math.sqrt(count))


@pytest.mark.parametrize("count", [0, 1, 15, 16, 17, 1000])
def test_lanes_play_exactly_as_many_games_as_asked(count):
    # After 2 2 3 3 4, any reply leaves at least one more move before the game can end.
    position = arena.position("connect4", "2 2 3 3 4")
    total, plies = played_out(in_lanes, position, 0, count)
    assert abs(total) <= count
    assert 2 * count <= plies <= 37 * count
    assert played_out(in_lanes, position.play(0), 5, count) == (count, count)


@pytest.mark.parametrize("kind", ["stupid", "random", "montecarlo", "mcts", "minimax", "Champion"])
def test_every_type_plays_every_game_and_repeats_it(game, kind, new_agent):
    budget = {"nodes": 2000} if kind == "Champion" else {}
    if kind == "minimax" and game.name == "gomoku":
        budget = {"depth": 2}
    agents = [new_agent(game, type=kind, **budget), new_agent(game, type="random")]
    records = [play_one(arena.position(game.name), agents, seed) for seed in (1, 2, 1)]
    assert all(arena.position(game.name, record.moves).is_over for record in records)
    assert records[0].moves == records[2].moves != records[1].moves


def scores(new_agent, agent, opponent, games):
    """The agent's score moving first, and moving second."""
    agents, start = (
        [new_agent("connect4", type=t) for t in (agent, opponent)],
        arena.position("connect4"),
    )
    for seating, own in ((agents, "first"), (agents[::-1], "second")):
        results = [play_one(start, seating, seed).result for seed in range(games)]
        yield (results.count(own) + results.count("draw") / 2) / games


def test_baselines_score_as_other_implementations_do(new_agent):
    # The margins are three standard errors of these games and the reference's together.
    first, second = scores(new_agent, "StupidAI", "RandomAI", 2000)
    assert first == pytest.approx(1810 / 2000, abs=0.028)
    assert second == pytest.approx(1705 / 2000, abs=0.034)
    assert sum(scores(new_agent, "OurAgent", "RandomAI", 300)) / 2 == pytest.approx(0.99, abs=0.015)
    assert sum(scores(new_agent, "OurAgent", "MonteCarloAI", 300)) / 2 == pytest.approx(
        0.25, abs=0.06
    )


def test_stupid_follows_its_order(new_agent):
    agent, position, played = new_agent("connect4", type="stupid"), arena.position("connect4"), []
    for _ in range(18):
        played.append(agent.choose(position, None).move)
        position = position.after(played[-1])
    assert played == [3] * 6 + [2] * 6 + [1] * 6


def test_montecarlo_breaks_ties_in_natural_order_and_plays_every_playout(new_agent):
    drawn = arena.position("tictactoe", "5 1 2 8 4 6 3")  # 7 wins for X, so O must take it
    assert new_agent("tictactoe", type="montecarlo").analyse(drawn, False).move == "7"
    either = arena.position("tictactoe", "1 2 3 5 8 7 4")  # both cells left lead to a draw
    tied = new_agent("tictactoe", type="montecarlo").analyse(either, True)
    assert (tied.move, tied.moves) == ("6", {"6": 0, "9": 0})
    last = arena.position("tictactoe", "5 1 2 8 7 3 6 4")
    analysis = new_agent("tictactoe", type="montecarlo", playouts=50_001).analyse(last, True)
    assert (analysis.moves, analysis.nodes) == ({"9": 0}, 50_002)


def test_mcts_finds_perfect_moves_in_tic_tac_toe(new_agent, random_game):
    mcts, perfect = (
        new_agent("tictactoe", type="mcts", simulations=20_000),
        new_agent("tictactoe", depth="full"),
    )
    for seed in range(6):
        for position in random_game(find_game("tictactoe"), seed)[:-1]:
            signs = {m: (s > 0) - (s < 0) for m, s in perfect.analyse(position, True).moves.items()}
            assert signs[mcts.analyse(position, False).move] == max(signs.values()), position


def test_mcts_finds_the_best_result_through_extra_turns(new_agent, random_game):
    name = "kalah:pits=3,seeds=2"
    mcts, perfect = new_agent(name, type="mcts", simulations=20_000), new_agent(name, depth="full")
    for seed in range(6):
        for position in random_game(find_game(name), seed)[:-1]:
            signs = {m: (s > 0) - (s < 0) for m, s in perfect.analyse(position, True).moves.items()}
            assert signs[mcts.analyse(position, False).move] == max(signs.values()), position


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({"type": "mcts", "time": 0.01}, None),
        ({"type": "mcts", "time": 1000}, 0.01),
        ({"type": "mcts", "time": 1e-9}, None),
        ({"type": "montecarlo", "playouts": 10**12}, 0.01),
    ],
)
def test_an_endless_sampler_is_stopped_by_the_clock(options, limit, new_agent):
    start = arena.position("connect4")
    decision = new_agent("connect4", **options).choose(start, limit)
    assert decision.move in start.legal
    assert decision.nodes > 7  # it has played one whole game at least
