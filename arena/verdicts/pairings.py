"""Sentences on how an agent did against one opponent."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..experiment import Sprt, depends_hint
from ..stats.findings import Findings
from ..stats.interval import ALPHA, Sample, holm
from ..text import plural
from .remarks import MOST_NAMED, ONE_PAIR, cost_clause, doubt_clause, notes_on
from .wording import elo_text, percent, span

_MOST_PAIRINGS = 5


def on_pairings(findings: Findings) -> Iterator[str]:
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
    if len(rows) > (_MOST_PAIRINGS if experiment.sprt else MOST_NAMED):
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
        return f"{agent.name} against {opponent.name}: {ONE_PAIR}"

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
        doubt = doubt_clause(sample, seeds, tests, paired=False)
        sentence = f"These games cannot tell {agent.name} from {opponent.name}: it {scores}{doubt}"

    cost = ""
    if len(experiment.pairings) == 1:
        sides = [[agent], [opponent]]
        cost = cost_clause(sides, np.array([findings.comparer.cost(side) for side in sides]))
    endings = findings.table.loc[findings.table["pairing"] == index, "ending"]
    forfeits = int((endings != "normal").sum())
    extras = (
        f"{forfeits:,} of these {len(endings):,} games ended in a fault." if forfeits else "",
        f"{agent.name} {cost}." if cost else "",
        notes_on(pairing, cost),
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
