import signal
import subprocess
import sys
import time

import pytest

import arena
from arena.config.load import load_experiment
from arena.config.openings import random_openings
from arena.games import find_game


def test_openings_are_open_distinct_and_depend_on_the_seed_alone(game):
    openings = random_openings(game, 4, range(150))
    positions = [arena.position(game.name, opening) for opening in openings]
    assert len({position.board.tobytes() for position in positions}) == 150
    for position in positions:
        assert len(position.moves) == 4
        assert not position.is_over
        assert not any(
            position.play(move).winner == position.to_move for move in position.legal_moves
        )
    assert random_openings(game, 4, [3, 77, 2**40])[:2] == [openings[3], openings[77]]


def test_the_whole_supply_is_used_before_any_board_repeats():
    # Connect Four has 7, 49, 238 and 1,120 boards after one to four plies.
    game = find_game("connect4")
    for plies, supply in enumerate((7, 49, 238, 1120), start=1):
        openings = random_openings(game, plies, range(2 * supply))
        assert len({arena.position("connect4", o).state for o in openings[:supply]}) == supply
        assert openings[supply:] == openings[:supply]


@pytest.mark.parametrize(
    ("name", "plies"), [("connect4", 6), ("nineboard", 4), ("tictactoe", 2), ("othello:size=4", 4)]
)
def test_arena_chooses_the_shortest_openings_that_are_enough(name, plies):
    # Connect Four has 4,263 and 16,422 boards after five and six plies; nine-board 6,336 after
    # three. The small games have too few, and last about 8 and 12 plies.
    chosen = load_experiment({"game": name, "seeds": 3, "agents": ["RandomAI", "StupidAI"]})
    assert list(chosen.openings) == random_openings(find_game(name), plies, range(3))


def test_a_long_deal_shows_progress_and_stops_when_asked(tmp_path):
    match = "match connect4 RandomAI StupidAI --opening-plies 8 --set seeds=[123456789] --dry-run"
    line = [sys.executable, "-m", "arena", *match.split()]
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        assert "Dealing openings" in run.stderr.readline()
        time.sleep(0.5)  # for the bar to follow that line
        run.send_signal(signal.SIGINT)
        assert "of 773,398 openings" in run.stderr.read()
    assert run.returncode == 130


UNSW = {"type": "unsw", "command": "client"}


@pytest.mark.parametrize(
    ("config", "plies"),
    [
        ({"sprt": True}, 4),
        ({"openings": {"plies": 0}}, 0),
        ({"opponents": [UNSW]}, 1),
        ({"agents": {"A": {"type": "minimax", "sweep": {"first_move": [11, 55]}}}}, 0),
    ],
)
def test_openings_are_the_default_and_suit_every_agent(config, plies):
    experiment = load_experiment({"game": "nineboard", "agents": ["RandomAI", "StupidAI"]} | config)
    assert {len(opening.split()) for opening in experiment.openings} == {plies}


def test_openings_from_the_disk_are_those_that_are_dealt(game):
    dealt = random_openings(game, 3, [*range(20), 10_000])[:20]  # too many to keep
    assert [random_openings(game, 3, range(20)) for _ in range(2)] == [dealt, dealt]
