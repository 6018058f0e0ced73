"""What a reader must know before trusting a run's tables."""

from collections.abc import Iterator

from ..stats.findings import Findings
from ..text import listing, plural, shorten
from .conditions import book_places_used

_REASON_START, _REASON_END = 100, 200  # characters kept of a long one
_MOST_BROKEN_EXPLAINED = 10


def caveats(findings: Findings) -> list[str]:
    checks = (_unfinished, _broken, _repeats, _top_of_book, _idle_budgets, _unrepeatable)
    return [caveat for check in checks for caveat in check(findings)]


def _unfinished(findings: Findings) -> Iterator[str]:
    if not findings.is_finished:
        planned = f" of {'up to ' if findings.tests else ''}{2 * findings.seeds.sum():,}"
        games = f"{len(findings.table):,}{'' if findings.until else planned} games"
        yield f"This run is unfinished: it has {games}. The same command plays the rest."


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
    repeating = table["independent_pairs"].to_numpy() < findings.pairs.played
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
    if findings.experiment.transpositions():
        cure = f"Openings that lead to the same board count as one. {cure}"
    yield (
        f"Repeated games: {listing(names, 1)} {verb} the same moves under "
        f"different seeds, so {rows['games'].sum():,} games count as only "
        f"{plural(int(rows['independent_pairs'].sum()), 'independent pair')}. {cure}"
    )


def _top_of_book(findings: Findings) -> Iterator[str]:
    source, used = findings.experiment.source, book_places_used(findings)
    if source and not source.shuffled and 0 < len(used) < source.size and findings.is_finished:
        which = "the first " if max(used) + 1 == len(used) else ""
        yield (
            f"This run uses only {which}{len(used):,} of the {source.size:,} positions of "
            f"{source.book}, and a book's neighbours are often alike. `shuffle: true` under "
            "`openings` spreads the seeds over all of it."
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
