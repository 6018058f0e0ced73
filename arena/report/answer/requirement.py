"""`--require`: do the games show that the agent is better than its opponent, or no worse?"""

from collections.abc import Iterator
from typing import NamedTuple

from arena.common.text import listing, plural
from arena.model.experiment import Requirement
from arena.model.records import SEATS, faults_in
from arena.stats.findings import Findings
from arena.stats.interval import ALPHA, elo

from .pairings import is_stronger, is_weaker
from .phrases import NOTABLE_FAULTS, Phrases
from .wording import FAULTS

_LONGEST_NAME = 70


class Judgement(NamedTuple):
    require: Requirement
    met: bool
    refuted: bool  # the games show the opposite, rather than too little
    text: str


def judge(findings: Findings, require: Requirement) -> Judgement:
    """It must hold in every pairing, and an agent that is absent or faults shows nothing."""
    say, experiment = Phrases(findings, _LONGEST_NAME), findings.experiment
    everyone = (*experiment.listed_agents, *experiment.opponents)
    if absent := [agent.name for agent in everyone if agent.status != "ok"]:
        text = f"Requirement not met: {say.names(absent)} did not play."
        return Judgement(require, met=False, refuted=False, text=text)
    if faults := list(_notable_faults(say)):
        text = f"Requirement not met: {listing(faults, 2)}, so the games do not test it."
        return Judgement(require, met=False, refuted=False, text=text)

    if require == "better":
        holds, fails, wanted, opposite = is_stronger, is_weaker, "better than", "weaker than"
    else:
        holds, fails = _is_no_worse, _is_worse
        wanted, opposite = f"at most {say.within} behind", f"more than {say.within} behind"
    pairings = experiment.pairings

    def claim(relation: str, indices: list[int]) -> str:
        sides = ([say.name(side.name) for side in pairings[index]] for index in indices)
        return listing([f"{agent} is {relation} {opponent}" for agent, opponent in sides], 2)

    every = list(range(len(pairings)))
    if refuted := [index for index in every if fails(findings, index)]:
        text = f"Requirement not met: the games show that {claim(opposite, refuted)}."
    elif unproven := [index for index in every if not holds(findings, index)]:
        text = f"Requirement not met: the games do not show that {claim(wanted, unproven)}."
    else:
        text = f"Requirement met: the games show that {claim(wanted, every)}."
        return Judgement(require, met=True, refuted=False, text=text)
    return Judgement(require, met=False, refuted=bool(refuted), text=text)


def _notable_faults(say: Phrases) -> Iterator[str]:
    """A clause for each side of a pairing that has a fault in a notable share of its games."""
    table, games = say.findings.table, say.findings.pairings["games"]
    faulty = table[table["fault_log"] != ""]
    for index, of_pairing in faulty.groupby("pairing"):
        kinds: dict[str, list[set[str]]] = {}  # by agent, for each game in which it faulted
        for *names, log in of_pairing[[*SEATS, "fault_log"]].itertuples(index=False):
            faults = faults_in(log)
            for seat in {fault["seat"] for fault in faults}:
                own = {fault["kind"] for fault in faults if fault["seat"] == seat}
                kinds.setdefault(names[seat - 1], []).append(own)
        for name, each in kinds.items():
            if len(each) / games[index] >= NOTABLE_FAULTS:
                what = listing([FAULTS[kind] for kind in sorted(set().union(*each))], 3, "or")
                yield f"{say.name(name)} {what} in {len(each):,} of {plural(games[index], 'game')}"


def _is_no_worse(findings: Findings, index: int) -> bool:
    gap, sprt = findings.pairing_gap(index), findings.experiment.sprt
    if not sprt or gap.twins:
        return gap.is_no_worse
    is_accepted = findings.tests[index].decision == "H1"
    is_enough = sprt.elo0 >= elo(0.5 - gap.standard.within)
    return bool(is_accepted and is_enough) or _beyond_margin(findings, index) > 0


def _is_worse(findings: Findings, index: int) -> bool:
    if findings.experiment.sprt:
        return _beyond_margin(findings, index) < 0
    return findings.pairing_gap(index).is_worse


def _beyond_margin(findings: Findings, index: int) -> float:
    """How far a sequential test's score is above the least allowed; 0 if that could be luck."""
    least, sample = 0.5 - findings.experiment.within / 100, findings.anytime_sample(index)
    is_clear = sample.p_value(least)[0] < ALPHA / len(findings.tests)
    return float(sample.mean[0]) - least if is_clear else 0
