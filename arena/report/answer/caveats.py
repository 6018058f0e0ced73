"""What a reader must know before trusting a run's tables."""

from collections.abc import Iterator

from arena.common.text import abridged, listing, plural
from arena.model.experiment import AgentSpec
from arena.stats.findings import Findings
from arena.stats.frames import twins

_LONGEST_REASON = 400  # characters
_MOST_EXPLAINED = 10


def caveats(findings: Findings) -> list[str]:
    if findings.experiment.ladder:  # whose games are fixed, and never played again
        return list(_idle_budgets(findings))
    checks = (_unfinished, _broken, _missing, _identical, _repeats, _idle_budgets, _unrepeatable)
    return [caveat for check in checks for caveat in check(findings)]


def _unfinished(findings: Findings) -> Iterator[str]:
    if not findings.is_finished:
        rule, games = findings.rule, f"{len(findings.table):,}"
        if not rule.may_ask_for_more:
            games += f" of {'up to ' if rule.may_ask_for_fewer else ''}{2 * findings.seeds.sum():,}"
        yield f"This run is unfinished: it has {games} games. The same command plays the rest."


def _broken(findings: Findings) -> Iterator[str]:
    broken = [agent for agent in findings.experiment.entrants if agent.checked.status == "broken"]
    for agent in broken[:_MOST_EXPLAINED]:
        reason = " ".join(abridged("\n".join(agent.checked.notes), _LONGEST_REASON).split())
        yield f"{findings.labels[agent.name]} is broken and played no games: {reason}"
    if rest := [findings.labels[agent.name] for agent in broken[_MOST_EXPLAINED:]]:
        yield f"Also broken: {listing(rest)}. standings.csv says why."


def _missing(findings: Findings) -> Iterator[str]:
    reasons = list(dict.fromkeys(a.checked.notes[0] for a in findings.experiment.missing.values()))
    for reason in reasons[:_MOST_EXPLAINED]:
        yield f"Missing: {reason}."
    if len(reasons) > _MOST_EXPLAINED:
        yield f"sheet.csv has all {len(reasons):,} that are missing."


def _identical(findings: Findings) -> Iterator[str]:
    groups = {
        tuple(dict.fromkeys(findings.family_labels[agent.family] for agent in group)): None
        for group in twins(findings.experiment)
        if any(agent.is_submission for agent in group)
    }
    if said := [listing(group, _MOST_EXPLAINED) for group in groups if len(group) > 1]:
        more = "; sheet.csv has more" if len(said) > _MOST_EXPLAINED else ""
        yield f"Identical submissions: {'; '.join(said[:_MOST_EXPLAINED])}{more}."


def _repeats(findings: Findings) -> Iterator[str]:
    table = findings.pairings
    repeating = table["independent_pairs"].to_numpy() < findings.pairs.played
    if not repeating.any():
        return
    rows = table[repeating]
    agents, opponents = (rows[side].map(findings.labels) for side in ("agent", "opponent"))
    names = [f"{a} against {b}" for a, b in zip(agents, opponents, strict=True)]
    verb = "replays" if len(names) == 1 else "replay"
    cure = (
        "Give `openings` more plies or more positions, or use fewer seeds."
        if any(findings.experiment.openings)
        else "To vary them, leave out `openings` or `--opening-plies`: arena then chooses some."
    )
    if findings.experiment.source.transpositions:
        cure = f"Openings that lead to the same board count as one. {cure}"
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
        if (budget := agent.traits.optional_budget) and agent.name in idle:
            by_budget.setdefault(budget, []).append(findings.labels[agent.name])
    for budget, names in by_budget.items():
        yield (
            f"The {budget} budget of {listing(names)} never took effect: `depth` ended every "
            "search first. Raise or remove `depth` to let the budget decide."
        )


def _may_be_unseeded(agent: AgentSpec) -> bool:
    # A heuristic runs as tables only if its scores depend on the position alone.
    return agent.randomness == "unknown" and not agent.runs_as_tables


def _unrepeatable(findings: Findings) -> Iterator[str]:
    experiment = findings.experiment
    names = [
        findings.labels[agent.name]
        for agent in experiment.entrants
        if agent.plays and (agent.traits.timed or _may_be_unseeded(agent))
    ]
    causes = [f"a clock or outside code decides the moves of {listing(names)}"] if names else []
    if (limit := experiment.limits.time_limit) is not None:
        causes.append(f"the time limit of {limit:g} s depends on the machine")
    if causes:
        yield f"These games may not repeat exactly in another run: {', and '.join(causes)}."
