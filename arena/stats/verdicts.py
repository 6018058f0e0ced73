"""A run's answer in a few plain sentences: what is true, how sure that is, and what it costs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..experiment.model import AgentSpec, Sprt
from ..text import plural
from .comparisons import EACH_OTHER, Comparison, Comparisons
from .findings import Findings
from .interval import ALPHA, Floats, Sample, holm, pairs_needed
from .sweeps import Sweep, short_names
from .wording import depends_hint, elo_text, fixed, listing, percent, span

_MOST_PAIRINGS = 5
_MOST_RIVALS = 3
_NOTABLE_NODES = 1.05
_NOTABLE_TIME = 1.5
_NOTABLE_SECONDS = 1e-3  # among quicker moves, one hiccup of a busy machine makes the difference
_NOTABLE_FORFEITS = 0.01  # of an agent's games
_WAYS_TO_FORFEIT = {
    "crash": "crashing",
    "timeout": "running out of time",
    "illegal_move": "making illegal moves",
}

_ONE_PAIR = "the evidence is one independent pair of games, which cannot show which is stronger."


def verdicts(findings: Findings) -> list[str]:
    if not findings.pairings["independent_pairs"].any():
        return ["No seed has been played in both seats, so there is nothing to judge."]
    # Several comparisons may call for the same remark, which is made once.
    parts = (_agents, _options, _pairings, _forfeits)
    return list(dict.fromkeys(verdict for part in parts for verdict in part(findings)))


def _forfeits(findings: Findings) -> Iterator[str]:
    """A score that faults have lowered says little about how well an agent plays."""
    faults = findings.faults[findings.faults["forfeits"] > 0]
    totals = faults.groupby("agent", sort=False)["forfeits"].sum()
    shares = totals / findings.effort["games"].reindex(totals.index)
    names = list(shares[shares >= _NOTABLE_FORFEITS].sort_values(ascending=False).index)
    for name in names[:_MOST_RIVALS]:
        own = faults[faults["agent"] == name]
        ways = listing([_WAYS_TO_FORFEIT[cause] for cause in own["cause"]])
        yield (
            f"{name} lost {totals[name]:,} of its {findings.effort['games'][name]:,.0f} games "
            f"by {ways}, so its score does not show how well it plays without such faults."
        )
    if rest := names[_MOST_RIVALS:]:
        yield f"Faults also cost {listing(rest)} games."


def _agents(findings: Findings) -> Iterator[str]:
    experiment = findings.experiment
    if len(experiment.pairings) > 1:  # a lone pairing speaks for itself
        names = {agent.name for agent in experiment.agents}
        ranking = [name for name in findings.ranking if name in names]
        ratings = findings.standings.set_index("agent")["rating"].round(3)
        tied = bool(ratings[ranking[:2]].duplicated().any())
        yield from _field(findings.comparisons, None, ranking, short_names(experiment), tied=tied)


def _options(findings: Findings) -> Iterator[str]:
    for sweep in findings.separate_sweeps:
        ranking = findings.comparer.ranked(sweep.groups)
        labels = {value: f"{sweep.option}={value}" for value in ranking}
        averaged = ", averaged over its other options" if len(sweep.agents) > len(ranking) else ""
        yield from _field(
            findings.effects, sweep, ranking, labels, f"For {sweep.family}{averaged}: "
        )


def _field(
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
    if len(rivals) > _MOST_RIVALS:
        field = f"{len(rivals) + 1:,} {f'values of {sweep.option}' if sweep else 'agents'}"
        pairs = max(int(comparisons.items[i].breakdown.sample.size[-1]) for i in rivals.values())
        if pairs == 1:
            yield f"{prefix}Between any two of the {field}, {_ONE_PAIR}"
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
        return f"{ahead} and {behind}: {_ONE_PAIR}"

    gap, low, high = _gap(item, -1, step)
    cost = _cost(item.sides[::step], item.costs[::step])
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
            + _doubt(
                Sample(*np.array([size, mean, variance])),
                item.breakdown.seeds[-1],
                comparisons.tests,
                paired=True,
            ),
            f"{ahead} {cost}." if cost else "",
        ]
    # A clear difference against one opponent is news when the pooled one hides or opposes it.
    for entry in np.flatnonzero(significant[:-1])[:_MOST_RIVALS].tolist():
        gap, low, high = _gap(item, entry, step)
        if (gap < 0 or not significant[-1]) and item.opponents[entry] != EACH_OTHER:
            better, ends = (ahead, (low, high)) if gap > 0 else (behind, (-high, -low))
            sentences.append(
                f"Against {item.opponents[entry]} alone, {better} scores "
                f"{fixed(100 * abs(gap))} points more (95%: {span(*ends)})."
            )
    sentences.append(_notes([*item.sides[0], *item.sides[1]], cost))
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
    return (
        f" against {listing(names) if len(names) <= _MOST_RIVALS else f'{len(names):,} opponents'}"
    )


def _doubt(sample: Sample, seeds: int, tests: int, paired: bool) -> str:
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


def _cost(sides: Sequence[Sequence[AgentSpec]], costs: Floats) -> str:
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


def _notes(agents: Sequence[AgentSpec], cost: str) -> str:
    """Whatever skews a verdict about time, such as a heuristic that runs interpreted."""
    if not cost and not any(agent.timed for agent in agents):
        return ""
    notes = {note: agent.family for agent in agents for note in agent.notes}
    return " ".join(f"Note on {family}: {note.rstrip('.')}." for note, family in notes.items())


def _pairings(findings: Findings) -> Iterator[str]:
    """Every pairing of a small run; in a larger gauntlet, those of the leader."""
    experiment, pairs, table = findings.experiment, findings.pairs, findings.pairings
    sample = pairs.sample(pairs.score, pairs.repeated)
    tests = int((sample.size > 1).sum())
    clear = holm(sample.p_value(), tests) < ALPHA
    rows = table[sample.size > 0]
    if experiment.sprt and len(rows) > _MOST_PAIRINGS:
        counts = Counter(table["sprt"])
        yield (
            f"The sequential tests accepted {_hypothesis(experiment.sprt, 'H1')} in "
            f"{plural(counts['H1'], 'pairing')} and {_hypothesis(experiment.sprt, 'H0')} in "
            f"{counts['H0']:,}, and left {counts['undecided']:,} undecided."
        )
    if len(rows) > (_MOST_PAIRINGS if experiment.sprt else _MOST_RIVALS):
        if not experiment.opponents:
            return
        contenders = set(rows["agent"])
        rows = rows[rows["agent"] == next(n for n in findings.ranking if n in contenders)]
    if len(rows) > _MOST_PAIRINGS:
        won, lost = (
            int((clear[rows.index] & side).sum())
            for side in (rows["score"] > 0.5, rows["score"] < 0.5)
        )
        yield (
            f"Of its {len(rows):,} opponents, {rows['agent'].iloc[0]} is stronger than {won:,} and "
            f"weaker than {lost:,}; these games cannot tell it from {len(rows) - won - lost:,}."
        )
        return
    for index in rows.index:
        yield _pairing(findings, index, Sample(*np.array(sample)[:, index]), clear[index], tests)


def _pairing(findings: Findings, index: int, sample: Sample, clear: bool, tests: int) -> str:
    experiment, row = findings.experiment, findings.pairings.iloc[index]
    agent, opponent = pairing = experiment.pairings[index]
    if agent.key == opponent.key:
        same = f"{agent.name} and {opponent.name} have the same code and options"
        return f"{same}, so each scores exactly 50%.{depends_hint(pairing)}"
    if sample.size == 1:
        return f"{agent.name} against {opponent.name}: {_ONE_PAIR}"

    elo = elo_text(row["elo"], row["elo_low"], row["elo_high"])
    interval = span(row["score_low"], row["score_high"])
    scores = f"scores {percent(row['score'])} (95%: {interval}; Elo {elo})"
    if experiment.sprt:
        sentence = _sequential(findings, experiment.sprt, index, scores)
    elif clear:
        stronger = "stronger" if row["score"] > 0.5 else "weaker"
        sentence = f"{agent.name} is {stronger} than {opponent.name}: it {scores}."
    else:
        seeds = int((~np.isnan(findings.pairs.score[index])).sum())
        doubt = _doubt(sample, seeds, tests, paired=False)
        sentence = f"These games cannot tell {agent.name} from {opponent.name}: it {scores}{doubt}"

    cost = ""
    if len(experiment.pairings) == 1:
        sides = [[agent], [opponent]]
        cost = _cost(sides, np.array([findings.comparer.cost(side) for side in sides]))
    endings = findings.table.loc[findings.table["pairing"] == index, "ending"]
    forfeits = int((endings != "normal").sum())
    extras = (
        f"{forfeits:,} of these {len(endings):,} games ended in a fault." if forfeits else "",
        f"{agent.name} {cost}." if cost else "",
        _notes(pairing, cost),
    )
    return " ".join(filter(None, [sentence, *extras]))


def _hypothesis(sprt: Sprt, name: str) -> str:
    return f"H1 ({sprt.elo1:g} Elo or more)" if name == "H1" else f"H0 ({sprt.elo0:g} Elo or less)"


def _sequential(findings: Findings, sprt: Sprt, index: int, scores: str) -> str:
    test = findings.tests[index]
    agent, opponent = (side.name for side in findings.experiment.pairings[index])
    progress = (
        f"after {plural(test.pairs, 'pair')} "
        f"(LLR {test.llr:z.2f}, bounds {test.lower:.2f} and {test.upper:.2f})"
    )
    if test.decision is None:
        repeats = findings.pairings["independent_pairs"].iloc[index] < test.pairs
        return (
            f"{agent} against {opponent}: the sequential test is undecided {progress}, and needs "
            f"more {'openings' if repeats else 'seeds'}. So far it {scores}."
        )
    # Accepting one hypothesis only rules the other out, so that is what the claim says.
    if test.decision == "H0":
        claim = f"is not {sprt.elo1:g} Elo stronger than" if sprt.elo1 > 0 else "is weaker than"
    else:
        claim = "is stronger than" if sprt.elo0 >= 0 else f"is not {-sprt.elo0:g} Elo weaker than"
    return (
        f"{agent} {claim} {opponent}: the sequential test accepted "
        f"{_hypothesis(sprt, test.decision)} {progress}. It {scores}; "
        "stopping early tends to exaggerate such figures."
    )
