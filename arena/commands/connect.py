"""Playing one of our agents on a UNSW nine-board server."""

import logging
import socket
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from arena.agent import Agent, Fault
from arena.common.errors import ArenaError, InputError
from arena.config.roster import one_agent
from arena.games import Position, find_game
from arena.games.shipped import unsw
from arena.native import rng
from arena.running.analysis import interruptibly, ready_agent
from arena.running.referee import Seat

log = logging.getLogger(__name__)

_SECONDS_TO_CONNECT = 10
_LONGEST_LINE = 1024


def connect(agent: str, host: str, port: int, seed: int) -> Iterator[str]:
    """Play until the server ends, and give a line about each game. Game n has seed `seed + n`."""
    game = find_game(unsw.GAME)
    opening = Position.parse(game).after(0)
    # Compile first: the server's clock may start as soon as we connect.
    with ready_agent(one_agent(agent, game), opening) as ready:
        try:
            connection = socket.create_connection((host, port), _SECONDS_TO_CONNECT)
        except (OSError, UnicodeError) as error:
            raise ArenaError(
                f"no server answers at {host}:{port} ({error}); start the server first"
            ) from None
        with connection, connection.makefile("rb") as stream:
            connection.settimeout(None)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            lines = iter(lambda: stream.readline(_LONGEST_LINE), b"")
            try:
                yield from play(ready, lines, connection.sendall, seed)
            except ConnectionError as error:
                raise ArenaError(f"the connection to the server broke: {error}") from None


def play(
    agent: Agent[Any], lines: Iterable[bytes], send: Callable[[bytes], object], seed: int
) -> Iterator[str]:
    position: Position | None = None
    seat = games = 0
    for message in map(unsw.Message.decode, filter(bytes.strip, lines)):
        if message.name == "end":
            return
        if message.name == "start":
            position, seat = Position.parse(agent.game), 1 + unsw.SIDES.index(message.arguments[0])
            player = Seat(agent)
            player.start(seed + games, seat)
            games += 1
        elif message.name == "init":
            continue
        elif position is None:
            raise ArenaError(f"the server sent {message.name} outside a game")
        elif message.name in ("win", "loss", "draw"):
            agent.finish(position, {"win": seat, "loss": 3 - seat}.get(message.name))
            result = f"{message.name} ({message.arguments[0]})"
            yield f"game {games} as {unsw.SIDES[seat - 1]}: {result}: {position}"
            position = None
        else:
            position = _after(position, message, seat)
            if message.name != "last_move":
                position = position.after(_move(player, position))
                send(f"{str(position.moves[-1])[1]}\n".encode())
    if position is not None:
        raise ArenaError("the server hung up in the middle of a game")


def _after(position: Position, message: unsw.Message, seat: int) -> Position:
    """Give the position after the moves that a message reports."""
    cells = list(message.arguments)
    opens_the_game, is_at_start = len(cells) > 1, not position.history
    try:
        if opens_the_game != is_at_start:
            raise InputError("it is out of order")
        if opens_the_game:
            position = position.play(cells.pop(0) + cells.pop(0))
        for cell in cells:
            position = position.play(unsw.move_of(position, cell))
        if message.name != "last_move" and (position.is_over or position.to_move != seat):
            raise InputError("it is not our turn")
    except InputError as error:
        if message.name == "last_move":
            return position  # an opponent's illegal move ends the game too
        sent = message.encode().decode().strip()
        raise ArenaError(f"the server's {sent} does not fit the game: {error}") from None
    return position


def _move(player: Seat, position: Position) -> int:
    try:
        return interruptibly(player.agent, lambda: player.choose(position)).move
    except Fault as fault:
        log.warning("playing a random move after the agent's %s", fault)
        return position.legal[rng.below(player.agent.luck(position), len(position.legal))]
