"""Results, faults and hints in words."""

from collections.abc import Sequence

from ..agent import Analysis, Decision
from ..analysis import score_in_words
from ..games import Position
from ..text import plural

YOU = "You"

_FAULTS = {"illegal_move": "an illegal move", "timeout": "a timeout", "crash": "a crash"}


def does(name: str, verb: str) -> str:
    return f"{name} {verb}" if name == YOU else f"{name} {verb}s"


def outcome(position: Position, names: Sequence[str], ending: str = "normal") -> str:
    """How a game ended. `names` has the first player's first."""
    mover, waiter = names[position.to_move - 1], names[2 - position.to_move]
    if ending != "normal":
        return f"{does(waiter, 'win')}: {does(mover, 'forfeit')} by {_FAULTS[ending]}"
    if position.winner is None:
        return "Draw"
    if how_lost := position.game.how_lost:
        return f"{does(waiter, 'win')}: {'you' if mover == YOU else mover} {how_lost}"
    return does(waiter, "win")


def printable(text: str) -> str:
    """An outside program's words, unable to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def effort(decision: Decision, seconds: float) -> str:
    depth = [f"depth {decision.depth}"] if decision.depth else []
    nodes = [plural(decision.nodes, "node")] if decision.nodes else []
    return ", ".join([*depth, *nodes, f"{seconds:.3f} s"])


def hint(analysis: Analysis) -> str:
    proof = ""
    if analysis.result == "draw":
        proof = " (a draw with best play)"
    elif analysis.result and analysis.score is not None:
        proof = f" (a {score_in_words(analysis.score)} with best play)"
    return f"Hint: {analysis.move}{proof}"
