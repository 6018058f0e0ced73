"""What a reader must know before trusting a run's tables."""

from collections.abc import Iterator

import numpy as np

from ..stats.findings import Findings
from ..text import listing, plural, shorten

_REASON_START, _REASON_END = 100, 200  # characters kept of a long one
_MOST_BROKEN_EXPLAINED = 10


def caveats(findings: Findings) -> list[str]:
    checks = (_unfinished, _broken, _repeats, _idle_budgets, _unrepeatable)
    return [caveat for check in checks for caveat in check(findings)]


def _unfinished(findings: Findings) -> Iterator[str]:
    games = findings.pairings["games"].to_numpy()
    planned = np.full(len(games), 2 * len(findings.experiment.seeds))
    if findings.tests:
        planned = np.where([bool(test.decision) for test in findings.tests], games, planned)
    if games.sum() < planned.sum():
        up_to = "up to " if findings.tests else ""
        yield (
            f"This run is unfinished: it has {games.sum():,} of {up_to}"
            f"{planned.sum():,} games. Run the same command again to play the rest."
        )


def _broken(findings: Findings) -> Iterator[str]:
    broken = [agent for agent in findings.experiment.entrants if agent.status == "broken"]
    for agent in broken[:_MOST_BROKEN_EXPLAINED]:
        reason = " ".join(" ".join(agent.notes).split())
        if len(reason) > _REASON_START + _REASON_END:  # a traceback ends in its point
            reason = f"{shorten(reason, _REASON_START)} {reason[-_REASON_END:]}"
        yield f"{agent.name} is broken and played no games: {reason}"
    if rest := broken[_MOST_BROKEN_EXPLAINED:]:
        yield f"Also broken: {listing([agent.name for agent in rest])}. standings.csv says why."


def _repeats(findings: Findings) -> Iterator[str]:
    table = findings.pairings
    played = (~np.isnan(findings.pairs.score)).sum(axis=1)
    repeating = table["independent_pairs"].to_numpy() < played
    if not repeating.any():
        return
    rows = table[repeating]
    names = [f"{a} against {b}" for a, b in zip(rows["agent"], rows["opponent"], strict=True)]
    verb = "replays" if len(names) == 1 else "replay"
    cure = (
        "Give `openings` more plies or more positions, or use fewer seeds."
        if any(findings.experiment.openings)
        else "To vary them, add `openings: {plies: 4}` to the config, or `--opening-plies 4` to "
        "`arena match`."
    )
    yield (
        f"Repeated games: {listing(names, 1)} {verb} the same moves under "
        f"different seeds, so {rows['games'].sum():,} games count as only "
        f"{plural(int(rows['independent_pairs'].sum()), 'independent pair')}. {cure}"
    )


def _idle_budgets(findings: Findings) -> Iterator[str]:
    effort = findings.effort
    idle = set(effort.index[(effort["turns"] > 0) & (effort["budgets_spent"] == 0)])
    by_budget: dict[str, list[str]] = {}
    for agent in findings.experiment.entrants:
        if agent.optional_budget and agent.name in idle:
            by_budget.setdefault(agent.optional_budget, []).append(agent.name)
    for budget, names in by_budget.items():
        yield (
            f"The {budget} budget of {listing(names)} never took effect: `depth` ended every "
            "search first. Raise or remove `depth` to let the budget decide."
        )


def _unrepeatable(findings: Findings) -> Iterator[str]:
    experiment = findings.experiment
    names = [
        agent.name
        for agent in experiment.entrants
        if agent.status == "ok" and (agent.timed or agent.randomness == "unknown")
    ]
    causes = [f"a clock or outside code decides the moves of {listing(names)}"] if names else []
    if experiment.limits.time_limit is not None:
        causes.append(
            f"the time limit of {experiment.limits.time_limit:g} s depends on the machine"
        )
    if causes:
        yield f"These games may not repeat exactly in another run: {', and '.join(causes)}."
