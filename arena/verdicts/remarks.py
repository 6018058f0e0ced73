"""What qualifies a verdict: doubt, cost, notes on an agent, and games lost by faults."""

from collections.abc import Iterator, Sequence

from ..experiment import AgentSpec
from ..stats.findings import Findings
from ..stats.interval import Floats, Sample, pairs_needed
from ..text import listing
from .wording import fixed

MOST_NAMED = 3
_NOTABLE_NODES = 1.05
_NOTABLE_TIME = 1.5
_NOTABLE_SECONDS = 1e-3  # among quicker moves, one hiccup of a busy machine makes the difference
_NOTABLE_FORFEITS = 0.01  # of an agent's games
_WAYS_TO_FORFEIT = {
    "crash": "crashing",
    "timeout": "running out of time",
    "illegal_move": "making illegal moves",
}

ONE_PAIR = "the evidence is one independent pair of games, which cannot show which is stronger."


def doubt_clause(sample: Sample, seeds: int, tests: int, paired: bool) -> str:
    """How an undecided verdict ends: about a paired difference, or a score's edge over 50%."""
    size, mean, variance = map(float, sample)
    low, high = (float(end) - 0.5 for end in sample.interval())
    gap, scale = ("a gap", 2) if paired else ("an edge", 1)
    clauses = [f"could be chance among {tests:,} comparisons"] if low * high > 0 else []
    if (widest := max(-low, high)) < 0.5:  # an interval that reaches the end rules nothing out
        whose = "" if paired else " over 50% for either"
        clauses.append(f"rules out {gap} of more than {_points(scale * widest)}{whose}")
    which = f", which {', and '.join(clauses)}" if clauses else ""
    # No number of seeds settles a gap of nothing, so aim at no less than a third of the margin.
    target = max(abs(mean - 0.5), (high - low) / 6)
    unit = "seeds" if size == seeds else "different openings"
    return (
        f"{which}. About {pairs_needed(size, variance, target, tests):,} {unit} would settle "
        f"{gap} of {_points(scale * target)}."
    )


def _points(share: float) -> str:
    return f"{fixed(100 * share, 1 if share >= 0.001 else 3)} points"


def cost_clause(sides: Sequence[Sequence[AgentSpec]], costs: Floats) -> str:
    """What a move costs the first side beside the second, where that is worth a mention."""
    (our_nodes, our_time), (their_nodes, their_time) = costs.tolist()
    phrases = []
    # Agents of different types mean different things by a node.
    if our_nodes > 0 and their_nodes > 0 and sides[0][0].type == sides[1][0].type:
        factor = max(our_nodes / their_nodes, their_nodes / our_nodes)
        if factor >= _NOTABLE_NODES:
            more = "more" if our_nodes > their_nodes else "fewer"
            phrases.append(f"searches {_times(factor)} {more} nodes")
    quick, slow = sorted((our_time, their_time))
    if quick > 0 and slow >= max(_NOTABLE_SECONDS, _NOTABLE_TIME * quick):
        more = "more" if our_time > their_time else "less"
        phrases.append(f"takes {_times(slow / quick)} {more} time a move")
    return " and ".join(phrases)


def _times(factor: float) -> str:
    return f"{factor:,.0f}x" if factor >= 10 else f"{factor:.1f}x"


def notes_on(agents: Sequence[AgentSpec], cost: str) -> str:
    """Whatever skews a verdict about time, such as a heuristic that runs interpreted."""
    if not cost and not any(agent.timed for agent in agents):
        return ""
    notes = {note: agent.family for agent in agents for note in agent.notes}
    return " ".join(f"Note on {family}: {note.rstrip('.')}." for note, family in notes.items())


def on_forfeits(findings: Findings) -> Iterator[str]:
    """A score that faults have lowered says little about how well an agent plays."""
    faults = findings.faults[findings.faults["forfeits"] > 0]
    totals = faults.groupby("agent", sort=False)["forfeits"].sum()
    shares = totals / findings.effort["games"].reindex(totals.index)
    names = list(shares[shares >= _NOTABLE_FORFEITS].sort_values(ascending=False).index)
    for name in names[:MOST_NAMED]:
        own = faults[faults["agent"] == name]
        ways = listing([_WAYS_TO_FORFEIT[cause] for cause in own["cause"]])
        yield (
            f"{name} lost {totals[name]:,} of its {findings.effort['games'][name]:,.0f} games "
            f"by {ways}, so its score does not show how well it plays without such faults."
        )
    if rest := names[MOST_NAMED:]:
        yield f"Faults also cost {listing(rest)} games."
