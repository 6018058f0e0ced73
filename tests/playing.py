"""Short ways to play games, for tests in any folder."""

from arena.model.experiment import Limits
from arena.running.referee import Seat, play_game
from arena.running.session import Session


def play_missing(experiment, store, options):
    with Session(options, store) as session:
        return session.play(session.check(experiment))


def play_one(position, agents, seed=0, time_limit=None, **limits):
    limits = Limits(time_limit=time_limit, **limits)
    return play_game(position, [Seat.under(agent, limits) for agent in agents], seed, limits)
