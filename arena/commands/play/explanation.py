"""An agent's analysis of a position, in words."""

from arena.agent import WIN_SCORE, Analysis
from arena.common.text import plural
from arena.games import Position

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
