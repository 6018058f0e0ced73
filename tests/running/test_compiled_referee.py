"""Compiled batches hold the very games that the referee plays one by one."""

import dataclasses
import random

import pytest

import arena
from arena.config.load import load_experiment
from arena.config.openings import random_openings
from arena.games import Position, find_game
from arena.model.records import ROW_COLUMNS, columns_of
from arena.running.compiled_referee import CompiledReferee
from arena.running.workers import batch
from arena_agents.baselines import Random
from playing import play_one

timeless = columns_of(*(column for column in ROW_COLUMNS if not column.endswith("seconds")))

SEARCH_OPTIONS = {
    "nodes": [1, 40, 300],
    "move_order": ["centre_first", "best_first"],
    "tie_break": ["random", "best_first"],
    "table": ["always", "deeper"],
    "killers": [True],
    "history": [True],
    "when_lost": ["give_up"],
}
OTHERS = [
    {"type": "random"},
    {"type": "stupid"},
    {"type": "montecarlo", "playouts": 9},
    {"type": "mcts", "simulations": 9},
]


def any_search(chance):
    chosen = {k: chance.choice(v) for k, v in SEARCH_OPTIONS.items() if chance.random() < 0.5}
    return {"depth": chance.randint(1, 4), "table_mb": 0.001, **chosen}


def both_ways(game, agents, fixtures):
    referee, compiled = (
        CompiledReferee(game, agents, [agent.compiled_player() for agent in agents]),
        [],
    )
    while len(compiled) < len(fixtures):
        rows = referee.play(fixtures[len(compiled) :], 1000)
        assert rows
        compiled += rows
    one_by_one = [
        play_one(Position.parse(game, opening), agents[:: -1 if swapped else 1], seed)
        for seed, opening, swapped in fixtures
    ]
    return list(map(timeless, compiled)), [timeless(record.row()) for record in one_by_one]


@pytest.mark.parametrize(
    "name", ["connect4", "tictactoe", "kalah", "othello", "ultimate:tie=boards"]
)
def test_any_two_agents_play_the_same_games(name, new_agent):
    game, chance, seeds = find_game(name), random.Random(name), [0, 1, 2**40]
    for other in (*OTHERS, *(any_search(chance) for _ in range(8))):
        agents = [new_agent(game, **any_search(chance)), new_agent(game, **other)]
        openings = random_openings(game, chance.randrange(4), seeds)
        fixtures = [(s, o, swap) for s, o in zip(seeds, openings, strict=True) for swap in (0, 1)]
        compiled, expected = both_ways(game, agents, fixtures)
        assert compiled == expected, [agent.options for agent in agents]


@pytest.mark.parametrize("other", OTHERS)
def test_chess_is_the_same_from_any_fen(new_agent, other):
    game = find_game("chess")
    search = {"depth": 2, "quiescence": True, "move_order": "captures_first", "table": "deeper"}
    endings = ("8/8/8/3k4/8/8/8/KR6 w - - 80 70", "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1 g2g1q")
    fixtures = [(3, opening, swap) for opening in ("e2e4", *endings) for swap in (0, 1)]
    agents = [new_agent(game, **search, tie_break="random"), new_agent(game, **other)]
    compiled, expected = both_ways(game, agents, fixtures)
    assert compiled == expected


def test_a_table_is_empty_at_the_start_of_every_game(new_agent):
    """The same game each time, so that any entry that lived on would save nodes."""
    agents = [new_agent("tictactoe", depth=4, table="deeper", table_mb=0.1) for _ in range(2)]
    compiled, expected = both_ways(find_game("tictactoe"), agents, [(0, "", False)] * 600)
    assert compiled == expected


def test_each_seat_gets_its_own_time_and_a_batch_ends_when_its_time_is_up(new_agent):
    agents = [new_agent("connect4", depth=9), new_agent("connect4", type="random")]
    referee = CompiledReferee(
        find_game("connect4"), agents, [agent.compiled_player() for agent in agents]
    )
    (row,) = referee.play([(seed, "", True) for seed in range(5)], 0)
    at_random, searching = columns_of("first_seconds", "second_seconds")(row)
    assert searching > at_random >= 0


def test_a_game_that_outlasts_its_max_plies_is_left_to_the_referee(new_agent):
    game = dataclasses.replace(find_game("tictactoe"), max_plies=6)
    agents = [new_agent(game, type="stupid") for _ in range(2)]
    rows = CompiledReferee(game, agents, [agent.compiled_player() for agent in agents]).play(
        [(0, "1 4 2 5", False), (1, "", False)], 1000
    )
    assert list(map(columns_of("moves", "result"), rows)) == [("1 4 2 5 3", "first")]


OWN_HEURISTIC = {"type": "minimax", "depth": 1, "heuristic": lambda board: 0}


class Contrary(Random):
    def choose(self, position, time_limit):
        return arena.agent.Decision(position.legal[-1])


@pytest.mark.parametrize(
    ("agent", "settings", "is_one_of_many", "is_compiled"),
    [
        ("OurAgent", {}, False, True),
        ("StupidAI", {}, True, True),
        ("StupidAI", {}, False, False),
        ("OurAgent", {"time_limit": 10}, True, False),
        ({"type": "minimax", "time": 0.001}, {}, True, False),
        ({"type": "mcts", "time": 0.001}, {}, True, False),
        (OWN_HEURISTIC, {}, True, True),
        (OWN_HEURISTIC | {"run_as": "interpreted"}, {}, True, False),
    ],
)
def test_python_plays_where_there_is_a_clock_or_outside_code(
    agent, settings, is_one_of_many, is_compiled
):
    experiment = load_experiment({"game": "connect4", "agents": [agent, "RandomAI"], **settings})
    game, pairing = experiment.find_game(), experiment.pairings[0]
    games = batch.Batch.of(experiment, pairing, [], is_one_of_many=is_one_of_many)
    agents = [spec.prepared(game, experiment.limits) for spec in pairing]
    assert bool(batch._compiled_referee(game, agents, games)) == is_compiled
    agents[1] = Contrary(game, agents[1].options)
    assert batch._compiled_referee(game, agents, games) is None
