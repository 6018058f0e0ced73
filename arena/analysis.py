"""Asking one agent about positions, outside any run, and putting its answer in words."""

import contextlib
import dataclasses
import logging
import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from time import perf_counter
from typing import Any, TypeVar

from .agent import WIN_SCORE, Agent, Analysis, Fault
from .errors import ArenaError
from .experiment import AgentSpec
from .games import Position
from .text import plural
from .threads import if_slower_than

log = logging.getLogger(__name__)
Answer = TypeVar("Answer")

_POLL_SECONDS = 0.05
_SECONDS_TO_STOP = 2.0
_SECONDS_TO_LOAD = 30


@contextlib.contextmanager
def ready_agent(spec: AgentSpec, opening: Position) -> Iterator[Agent[Any]]:
    """An agent prepared to play from `opening` on, whose warnings the user has heard."""
    with contextlib.closing(spec.build(opening.game)) as agent:
        with saying_if_slow(agent):
            agent.prepare()
        agent.check_opening(opening)
        if use := agent.heuristic_use():
            log.info("%s", use)
        for warning in agent.warnings():
            log.warning("%s: %s", spec.name, warning)
        yield agent


def saying_if_slow(agent: Agent[Any]) -> contextlib.AbstractContextManager[None]:
    """While it is being prepared, so that the user hears why nothing happens."""
    if not agent.users_code:
        return contextlib.nullcontext()
    message = "%s is still being loaded: does code outside its functions loop, or wait?"
    return if_slower_than(_SECONDS_TO_LOAD, lambda: log.warning(message, agent.users_code))


def interruptibly(agent: Agent[Any], call: Callable[[], Answer]) -> Answer:
    """Run an agent's call so that Ctrl-C stops it: Python hears no signal inside compiled code."""
    future: Future[Answer] = Future()

    def answer() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    # A daemon, so that a heuristic that never returns cannot keep the process from ending.
    threading.Thread(target=answer, daemon=True).start()
    try:
        while wait([future], _POLL_SECONDS).not_done:
            pass
    finally:
        may_loop = agent.users_code or agent.game.files
        patience = perf_counter() + (_SECONDS_TO_STOP if may_loop else math.inf)
        while not future.done() and perf_counter() < patience:
            agent.interrupt()
            wait([future], _POLL_SECONDS)
    return future.result()


def analyse_position(
    agent: Agent[Any], position: Position, *, all_moves: bool, seed: int
) -> Analysis:
    """What an agent, starting fresh, makes of a position."""
    if position.is_over:
        if position.winner is None:
            return Analysis(position=str(position), score=0, result="draw")
        if position.winner == position.to_move:
            return Analysis(position=str(position), score=WIN_SCORE, result="win", plies=0)
        return Analysis(position=str(position), score=-WIN_SCORE, result="loss", plies=0)

    def timed() -> Analysis:
        agent.start(seed, position.to_move)
        started = perf_counter()
        analysis = agent.analyse(position, all_moves)
        return dataclasses.replace(analysis, seconds=analysis.seconds or perf_counter() - started)

    try:
        return interruptibly(agent, timed)
    except Fault as fault:
        raise ArenaError(f"the agent gave no move in {str(position)!r}: {fault}") from None


_LONGEST_GAME = 1000  # plies: a score this near WIN_SCORE is a proof


def score_in_words(score: float | None) -> str:
    if score is None:
        return "unknown"
    plies = WIN_SCORE - abs(score)
    if not 0 <= plies < _LONGEST_GAME:
        digits = 6 if abs(score) < 1000 else 10  # short fractions, and large scores in full
        return f"{score:+,.{digits}g}" if score else "0"
    return f"{'win' if score > 0 else 'loss'} in {plies:.0f} {'ply' if plies == 1 else 'plies'}"


def explained(analysis: Analysis, position: Position) -> str:
    a, side = analysis, ("first", "second")[position.to_move - 1]
    facts: dict[str, str | None] = {"position": a.position or "the start"}
    if position.is_over:
        ending = "won" if position.winner == position.to_move else "lost"
        facts["result"] = f"the {side} player has {ending}" if position.winner else "a draw"
    else:
        facts |= {"to move": f"the {side} player", **_choice(a), **_effort(a)}
    lines = [f"{name:<10}{value}" for name, value in facts.items() if value]
    if a.moves:
        lines += ["moves", *(f"  {move:<8}{score_in_words(s)}" for move, s in a.moves.items())]
    return "\n".join(lines)


def _choice(a: Analysis) -> dict[str, str | None]:
    tied = f" ({a.ties} moves tie for best)" if a.ties and a.ties > 1 else ""
    score = "a proven draw" if a.result == "draw" else score_in_words(a.score)
    return {
        "move": None if a.move is None else f"{a.move}{tied}",
        "score": None if a.score is None else score,
        "static": None if a.static is None else score_in_words(a.static),
        "line": " ".join(a.pv or ()),
    }


def _effort(a: Analysis) -> dict[str, str | None]:
    table = f"{plural(a.table_hits or 0, 'hit')}, {plural(a.table_collisions or 0, 'collision')}"
    return {
        "depth": None if a.depth is None else str(a.depth),
        "nodes": None if a.nodes is None else f"{a.nodes:,}",
        "cut-offs": None if a.cutoffs is None else f"{a.cutoffs:,}",
        "table": None if a.table_hits is None else table,
        "time": f"{1000 * (a.seconds or 0):,.1f} ms",
    }
