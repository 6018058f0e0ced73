"""Sentences on agents and options compared with each other, against the same opponents."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..experiment import depends_hint
from ..stats.comparisons import EACH_OTHER, Comparison, Comparisons
from ..stats.findings import Findings
from ..stats.interval import Sample
from ..stats.sweeps import Sweep
from ..text import listing
from .remarks import MOST_NAMED, ONE_PAIR, cost_clause, doubt_clause, notes_on
from .wording import fixed, short_names, span


def on_agents(findings: Findings) -> Iterator[str]:
    experiment = findings.experiment
    if len(experiment.pairings) > 1:  # a lone pairing speaks for itself
        names = {agent.name for agent in experiment.agents}
        ranking = [name for name in findings.ranking if name in names]
        ratings = findings.standings.set_index("agent")["rating"].round(3)
        tied = bool(ratings[ranking[:2]].duplicated().any())
        yield from _leader_and_rivals(
            findings.comparisons, None, ranking, short_names(experiment), tied=tied
        )


def on_options(findings: Findings) -> Iterator[str]:
    for sweep in findings.separate_sweeps:
        ranking = findings.comparer.ranked(sweep.groups)
        labels = {value: f"{sweep.option}={value}" for value in ranking}
        averaged = ", averaged over its other options" if len(sweep.agents) > len(ranking) else ""
        yield from _leader_and_rivals(
            findings.effects, sweep, ranking, labels, f"For {sweep.family}{averaged}: "
        )


def _leader_and_rivals(
    comparisons: Comparisons,
    sweep: Sweep | None,
    ranking: Sequence[str],
    labels: Mapping[str, str],
    prefix: str = "",
    tied: bool = False,
) -> Iterator[str]:
    """The leader against each rival; when there are many, a count and the nearest."""
    couples = {
        frozenset((item.subject, item.baseline)): index
        for index, item in enumerate(comparisons.items)
        if item.sweep is sweep and item.breakdown.sample.size[-1]
    }
    if not couples:
        return
    leader = ranking[0]
    rivals = {n: couples[key] for n in ranking if (key := frozenset((leader, n))) in couples}
    shown = list(rivals)
    if len(rivals) > MOST_NAMED:
        field = f"{len(rivals) + 1:,} {f'values of {sweep.option}' if sweep else 'agents'}"
        pairs = max(int(comparisons.items[i].breakdown.sample.size[-1]) for i in rivals.values())
        if pairs == 1:
            yield f"{prefix}Between any two of the {field}, {ONE_PAIR}"
            return
        beaten = [name for name, index in rivals.items() if _beats(comparisons, index, leader)]
        unbeaten = [labels[name] for name in rivals if name not in beaten]
        if beaten:
            lead = f"and is clearly ahead of {len(beaten):,} of the others"
            lead += f", but not of {listing(unbeaten, 2)}" if unbeaten else ""
        else:
            lead = (
                f"but {pairs:,} independent seeds do not confirm its lead over any of the others, "
                f"allowing for {comparisons.tests:,} comparisons"
            )
        has = "shares" if tied else "has"
        yield f"{prefix}{labels[leader]} {has} the highest rating of {field}, {lead}."
        # The runner-up, and the nearest clear gap. Failing one, the widest is the first to settle.
        nearest = shown[:1] if beaten or not sweep else []
        shown = nearest + (beaten[:1] or shown[-1:])
    for name in shown:
        yield prefix + _comparison(comparisons, rivals[name], labels)
        item = comparisons.items[rivals[name]]
        if not _twins(item) and (repeating := _opponents(item, pooled=False)):
            yield f"The games against {listing(repeating)} repeat, so overall gaps leave them out."


def _twins(item: Comparison) -> bool:
    return all(ours.key == theirs.key for ours, theirs in zip(*item.sides, strict=True))


def _beats(comparisons: Comparisons, index: int, name: str) -> bool:
    item = comparisons.items[index]
    ahead = (item.breakdown.sample.mean[-1] > 0.5) == (item.subject == name)
    return bool(ahead and comparisons.significant(index)[-1])


def _comparison(comparisons: Comparisons, index: int, labels: Mapping[str, str]) -> str:
    item, significant = comparisons.items[index], comparisons.significant(index)
    size, mean, variance = (float(field[-1]) for field in item.breakdown.sample)
    step = 1 if mean >= 0.5 else -1  # puts the side that is ahead first
    ahead, behind = (labels[name] for name in (item.subject, item.baseline)[::step])
    if _twins(item):
        same = f"{ahead} and {behind} have the same code and options, so they share their games."
        return same + depends_hint([*item.sides[0], *item.sides[1]])
    if size == 1:
        return f"{ahead} and {behind}: {ONE_PAIR}"

    gap, low, high = _gap(item, -1, step)
    cost = cost_clause(item.sides[::step], item.costs[::step])
    against = _against(item)
    if significant[-1]:
        sentences = [
            f"{ahead} scores {fixed(100 * gap)} points more than {behind} "
            f"(95%: {span(low, high)}){against}{f'; it {cost}' if cost else ''}."
        ]
    else:
        sentences = [
            f"These games cannot tell {ahead} from {behind}{against}: the difference is "
            f"{fixed(100 * gap)} points (95%: {span(low, high)})"
            + doubt_clause(
                Sample(*np.array([size, mean, variance])),
                item.breakdown.seeds[-1],
                comparisons.tests,
                paired=True,
            ),
            f"{ahead} {cost}." if cost else "",
        ]
    # A clear difference against one opponent is news when the pooled one hides or opposes it.
    for entry in np.flatnonzero(significant[:-1])[:MOST_NAMED].tolist():
        gap, low, high = _gap(item, entry, step)
        if (gap < 0 or not significant[-1]) and item.opponents[entry] != EACH_OTHER:
            better, ends = (ahead, (low, high)) if gap > 0 else (behind, (-high, -low))
            sentences.append(
                f"Against {item.opponents[entry]} alone, {better} scores "
                f"{fixed(100 * abs(gap))} points more (95%: {span(*ends)})."
            )
    sentences.append(notes_on([*item.sides[0], *item.sides[1]], cost))
    return " ".join(filter(None, sentences))


def _gap(item: Comparison, entry: int, sign: int) -> tuple[float, float, float]:
    gap, *ends = (sign * (2 * value - 1) for value in item.breakdown.estimate(entry))
    return gap, min(ends), max(ends)


def _opponents(item: Comparison, pooled: bool) -> list[str]:
    """Of the opponents that were played, those that are pooled, or those that are not."""
    found = item.breakdown
    entries = np.flatnonzero((found.pooled == pooled) & (found.seeds > 0))
    names = [item.opponents[entry] for entry in entries if entry < len(found.opponents)]
    return ["each other" if name == EACH_OTHER else name for name in names]


def _against(item: Comparison) -> str:
    if EACH_OTHER in item.opponents and not _opponents(item, pooled=False):
        return " in the round robin"
    names = _opponents(item, pooled=True)
    return f" against {listing(names) if len(names) <= MOST_NAMED else f'{len(names):,} opponents'}"
