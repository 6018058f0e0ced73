"""Short ways to play games, for tests in any folder."""

from arena.games.clock import TimeControl
from arena.running.referee import Seat, play_game
from arena.running.session import Session


def play_missing(experiment, store, options):
    with Session(options, store) as session:
        return session.play(session.check(experiment))


def play_one(position, agents, seed=0, time_limit=None, on_fault="forfeit"):
    seats = [Seat(agent, TimeControl(time_limit) if time_limit else None) for agent in agents]
    return play_game(position, seats, seed, on_fault)
