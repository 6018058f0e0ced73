"""How one agent did against its opponents. With a single agent, that is the answer."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from arena.common.text import listing, plural
from arena.model.experiment import Sprt
from arena.stats.findings import Findings
from arena.stats.interval import ALPHA

from .phrases import Answer, Phrases
from .wording import count, elo_text, percent

_STRONGER, _WEAKER, _LEVEL, _SAME = "stronger than", "weaker than", "as strong as", "the same as"
_UNKNOWN = ""


def answer(say: Phrases) -> Answer:
    findings, pairings = say.findings, say.experiment.pairings
    if len(pairings) == 1:
        return _one_pairing(say)
    agent = pairings[0].agent.name
    relations = _relations(say, agent)
    sentences = [_against_each(say, agent, relations)]
    if len(known := np.flatnonzero(findings.sample.size > 1)):
        closest = int(known[np.argmin(np.abs(findings.sample.mean[known] - 0.5))])
        opponent = say.name(pairings[closest].opponent.name)
        sentences.append(f"Against {opponent}, the closest, it {_scores(findings, closest)}.")
    return Answer(sentences, _UNKNOWN in relations, has_interval=len(known) > 0)


def remarks(say: Phrases) -> Iterator[str]:
    findings, pairings = say.findings, say.experiment.pairings
    if len(pairings) == 1:
        row = findings.pairings.iloc[0]
        if row["independent_pairs"] > 1 and _relation(findings, 0) in (_STRONGER, _WEAKER):
            agent, opponent = (say.name(side.name) for side in pairings[0])
            elo = elo_text(row["elo"], row["elo_low"], row["elo_high"])
            yield f"That makes {agent}'s Elo {elo}, with {opponent} at 0."
    elif say.experiment.opponents and not findings.questions.of_pairings:
        leader = findings.contest.leader
        if any(relations := _relations(say, leader)):
            yield _against_each(say, leader, relations)


def on_sequential_tests(findings: Findings, sprt: Sprt) -> str:
    hypotheses = {"H1": f"H1 ({sprt.elo1:g} Elo or more)", "H0": f"H0 ({sprt.elo0:g} Elo or less)"}
    warning = "Stopping early tends to exaggerate scores."
    if len(findings.tests) == 1:
        test = findings.tests[0]
        if not test.decision:
            return f"The sequential test is undecided after {plural(test.pairs, 'pair')}."
        accepted = f"accepted {hypotheses[test.decision]} after {plural(test.pairs, 'pair')}"
        return f"The sequential test {accepted}. {warning}"
    counts = Counter(findings.pairings["sprt"])
    verbs = {"H1": "accepted H1 in", "H0": "accepted H0 in", "undecided": "left open"}
    parts = [f"{verb} {count(counts[key])}" for key, verb in verbs.items() if counts[key]]
    return f"Of {len(findings.tests):,} pairings, the sequential test {listing(parts)}. {warning}"


def is_stronger(findings: Findings, index: int) -> bool:
    """Exactly where the answer says so of this pairing's agent."""
    return _relation(findings, index) == _STRONGER


def is_weaker(findings: Findings, index: int) -> bool:
    return _relation(findings, index) == _WEAKER


def _one_pairing(say: Phrases) -> Answer:
    findings, pairing = say.findings, say.experiment.pairings[0]
    agent, opponent = (say.name(side.name) for side in pairing)
    gap, relation = findings.pairing_gap(0), _relation(findings, 0)
    if relation == _SAME:
        claim = f"{agent} and {opponent} have the same code and options"
        return Answer([f"{claim}, so each scores exactly 50%."], has_interval=False)
    if gap.overall.pairs == 1:
        claim = f"These games cannot show whether {agent} or {opponent} is stronger"
        return Answer(
            [f"{claim}: they amount to one independent pair."], is_open=True, has_interval=False
        )

    ending = say.excuse(gap) or say.saving(gap, agent, opponent)
    is_open = False
    if relation == _LEVEL:
        claim = f"{agent} and {opponent} are equally strong to within {say.within}{ending}"
    elif relation in (_STRONGER, _WEAKER) and not say.excuse(gap):
        claim = f"{agent} is {relation} {opponent}{say.price(gap, is_better=relation == _STRONGER)}"
        agent = "It"
    elif relation:
        claim = f"{agent} is {relation} {opponent}{ending}"
    elif say.experiment.until == "best" and gap.leader_will_do:
        ahead, behind = (agent, opponent) if gap.overall.value >= 0 else (opponent, agent)
        claim = f"{ahead} is stronger than {behind} or within {say.within} of it{ending}"
    else:
        claim, is_open = f"These games cannot tell {agent} from {opponent}{ending}", True
    return Answer([f"{claim}.", f"{agent} {_scores(findings, 0)}."], is_open)


def _relations(say: Phrases, agent: str) -> dict[str, list[str]]:
    """An agent's opponents, under what it is shown to be beside them."""
    opponents: dict[str, list[str]] = {}
    for index, pairing in enumerate(say.experiment.pairings):
        if pairing.agent.name == agent:
            opponents.setdefault(_relation(say.findings, index), []).append(pairing.opponent.name)
    return opponents


def _against_each(say: Phrases, agent: str, relations: dict[str, list[str]]) -> str:
    unknown = say.names(relations.get(_UNKNOWN, []), "or")
    known = [
        f"{relation} {say.names(names)}{f' to within {say.within}' if relation == _LEVEL else ''}"
        for relation, names in relations.items()
        if relation != _UNKNOWN
    ]
    if not known:
        return f"These games cannot tell {say.name(agent)} from {unknown}."
    rest = f"; these games cannot tell it from {unknown}" if unknown else ""
    return f"{say.name(agent)} is {', and '.join(known)}{rest}."


def _scores(findings: Findings, index: int) -> str:
    score, low, high = findings.pairings.iloc[index][["score", "score_low", "score_high"]]
    if findings.tests:  # the interval does not allow for the stopping
        return f"scored {percent(score)} before the test stopped"
    return f"scores {percent(score)}, and its true score is {percent(low)} to {percent(high)}"


def _relation(findings: Findings, index: int) -> str:
    """What the games show a pairing's agent to be, beside its opponent."""
    gap = findings.pairing_gap(index)
    if gap.twins:
        return _SAME
    direction = _STRONGER if gap.overall.value > 0 else _WEAKER
    if not (sprt := findings.experiment.sprt):
        return direction if findings.clear_pairings[index] else _LEVEL if gap.is_small else _UNKNOWN

    # Accepting one hypothesis only rules the other out, but the games may show more than that.
    decision = findings.tests[index].decision
    if findings.anytime_sample(index).p_value()[0] < ALPHA / len(findings.tests):
        return direction
    if decision == "H0":
        return f"not {sprt.elo1:g} Elo {_STRONGER}" if sprt.elo1 > 0 else _WEAKER
    if decision == "H1":
        return f"not {-sprt.elo0:g} Elo {_WEAKER}" if sprt.elo0 < 0 else _STRONGER
    return _UNKNOWN
