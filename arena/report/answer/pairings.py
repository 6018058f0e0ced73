"""How one agent did against its opponents. With a single agent, that is the answer."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from arena.common.text import listing, plural
from arena.stats.findings import Findings
from arena.stats.gaps import Relation
from arena.stats.stopping import SequentialTest

from .phrases import Answer, Phrases
from .wording import count, elo_text, percent

_CLEAR = (Relation.AHEAD, Relation.BEHIND)


def answer(say: Phrases) -> Answer:
    findings, pairings = say.findings, say.experiment.pairings
    if len(pairings) == 1:
        return _one_pairing(say)
    agent = pairings[0].agent.name
    relations = _relations(say, agent)
    sentences = [_against_each(say, agent, relations)]
    sample = findings.pairs.by_pairing
    if len(known := np.flatnonzero(sample.size > 1)):
        closest = int(known[np.argmin(np.abs(sample.mean[known] - 0.5))])
        opponent = say.name(pairings[closest].opponent.name)
        sentences.append(f"Against {opponent}, the closest, it {_scores(findings, closest)}.")
    return Answer(sentences, Relation.OPEN in relations, has_interval=len(known) > 0)


def remarks(say: Phrases) -> Iterator[str]:
    findings, pairings = say.findings, say.experiment.pairings
    if len(pairings) == 1:
        row = findings.pairings.iloc[0]
        if row["independent_pairs"] > 1 and findings.pairing_gap(0).relation in _CLEAR:
            agent, opponent = (say.name(side.name) for side in pairings[0])
            elo = elo_text(row["elo"], row["elo_low"], row["elo_high"])
            yield f"That makes {agent}'s Elo {elo}, with {opponent} at 0."
    elif say.experiment.opponents and not findings.questions.of_pairings:
        leader = findings.contest.leader
        relations = _relations(say, leader)
        if relations.keys() - {Relation.OPEN}:
            yield _against_each(say, leader, relations)


def on_sequential_tests(tests: Sequence[SequentialTest]) -> str:
    sprt = tests[0].sprt
    hypotheses = {"H1": f"H1 ({sprt.elo1:g} Elo or more)", "H0": f"H0 ({sprt.elo0:g} Elo or less)"}
    warning = "Stopping early tends to exaggerate scores."
    if len(tests) == 1:
        test = tests[0]
        if not test.decision:
            return f"The sequential test is undecided after {plural(test.pairs, 'pair')}."
        accepted = f"accepted {hypotheses[test.decision]} after {plural(test.pairs, 'pair')}"
        return f"The sequential test {accepted}. {warning}"
    counts: Counter[str] = Counter(test.decision or "undecided" for test in tests)
    verbs = {"H1": "accepted H1 in", "H0": "accepted H0 in", "undecided": "left open"}
    parts = [f"{verb} {count(counts[key])}" for key, verb in verbs.items() if counts[key]]
    return f"Of {len(tests):,} pairings, the sequential test {listing(parts)}. {warning}"


def _one_pairing(say: Phrases) -> Answer:
    findings, pairing = say.findings, say.experiment.pairings[0]
    agent, opponent = (say.name(side.name) for side in pairing)
    gap = findings.pairing_gap(0)
    relation = gap.relation
    if relation is Relation.SAME:
        claim = f"{agent} and {opponent} have the same code and options"
        return Answer([f"{claim}, so each scores exactly 50%."], has_interval=False)
    if gap.overall.pairs == 1:
        claim = f"These games cannot show whether {agent} or {opponent} is stronger"
        return Answer(
            [f"{claim}: they amount to one independent pair."], is_open=True, has_interval=False
        )

    ending = say.excuse(gap) or say.saving(gap, agent, opponent)
    is_open = False
    if relation is Relation.LEVEL:
        claim = f"{agent} and {opponent} are equally strong to within {say.within}{ending}"
    elif relation in _CLEAR and not say.excuse(gap):
        price = say.price(gap, is_better=gap.is_ahead)
        claim = f"{agent} is {_in_words(say, relation)} {opponent}{price}"
        agent = "It"
    elif gap.is_settled:
        claim = f"{agent} is {_in_words(say, relation)} {opponent}{ending}"
    elif say.experiment.until == "best" and gap.leader_will_do:
        ahead, behind = (agent, opponent) if gap.overall.value >= 0 else (opponent, agent)
        claim = f"{ahead} is stronger than {behind} or within {say.within} of it{ending}"
    else:
        claim, is_open = f"These games cannot tell {agent} from {opponent}{ending}", True
    return Answer([f"{claim}.", f"{agent} {_scores(findings, 0)}."], is_open)


def _relations(say: Phrases, agent: str) -> dict[Relation, list[str]]:
    """Group an agent's opponents by how it is shown to compare with them."""
    opponents: dict[Relation, list[str]] = {}
    for index, pairing in enumerate(say.experiment.pairings):
        if pairing.agent.name == agent:
            relation = say.findings.pairing_gap(index).relation
            opponents.setdefault(relation, []).append(pairing.opponent.name)
    return opponents


def _against_each(say: Phrases, agent: str, relations: dict[Relation, list[str]]) -> str:
    unknown = say.names(relations.get(Relation.OPEN, []), "or")
    known = []
    for relation, names in relations.items():
        if relation is not Relation.OPEN:
            within = f" to within {say.within}" if relation is Relation.LEVEL else ""
            known.append(f"{_in_words(say, relation)} {say.names(names)}{within}")
    if not known:
        return f"These games cannot tell {say.name(agent)} from {unknown}."
    rest = f"; these games cannot tell it from {unknown}" if unknown else ""
    return f"{say.name(agent)} is {', and '.join(known)}{rest}."


def _scores(findings: Findings, index: int) -> str:
    score, low, high = findings.pairings.iloc[index][["score", "score_low", "score_high"]]
    if findings.experiment.sprt:  # the interval does not allow for the stopping
        return f"scored {percent(score)} before the test stopped"
    return f"scores {percent(score)}, and its true score is {percent(low)} to {percent(high)}"


def _in_words(say: Phrases, relation: Relation) -> str:
    """Word a settled relation, as it stands between "is" and the opponent's name."""
    words = {
        Relation.SAME: "the same as",
        Relation.AHEAD: "stronger than",
        Relation.BEHIND: "weaker than",
        Relation.LEVEL: "as strong as",
    }
    if sprt := say.experiment.sprt:
        words[Relation.NOT_FAR_AHEAD] = f"not {sprt.elo1:g} Elo stronger than"
        words[Relation.NOT_FAR_BEHIND] = f"not {-sprt.elo0:g} Elo weaker than"
    return words[relation]
