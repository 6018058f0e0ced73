"""`--require`: do the games show that the agent is better than its opponent, or no worse?"""

from typing import NamedTuple

from ..experiment import Requirement
from ..stats.findings import Findings
from ..stats.interval import ALPHA, elo
from ..text import listing
from .pairings import is_stronger
from .phrases import Phrases

_LONGEST_NAME = 70


class Judgement(NamedTuple):
    require: Requirement
    met: bool
    text: str


def judge(findings: Findings, require: Requirement) -> Judgement:
    """It must hold in every pairing, and a broken or missing agent shows nothing."""
    say, experiment = Phrases(findings, _LONGEST_NAME), findings.experiment
    holds = is_stronger if require == "better" else _is_no_worse
    open_ones = [
        pairing
        for index, pairing in enumerate(experiment.pairings)
        if not (findings.sample.size[index] and holds(findings, index))
    ]
    everyone = (*experiment.listed_agents, *experiment.opponents)
    if absent := [agent.name for agent in everyone if agent.status != "ok"]:
        return Judgement(require, False, f"Requirement not met: {say.names(absent)} did not play.")

    relation = "better than" if require == "better" else f"at most {say.within} behind"
    claims = listing(
        [
            f"{say.name(agent.name)} is {relation} {say.name(opponent.name)}"
            for agent, opponent in open_ones or experiment.pairings
        ],
        most=2,
    )
    if open_ones:
        text = f"Requirement not met: the games do not show that {claims}."
        return Judgement(require, False, text)
    return Judgement(require, True, f"Requirement met: the games show that {claims}.")


def _is_no_worse(findings: Findings, index: int) -> bool:
    gap, sprt = findings.pairing_gap(index), findings.experiment.sprt
    if not sprt or gap.twins:
        return gap.is_no_worse
    least = 0.5 - gap.standard.within
    if findings.tests[index].decision == "H1" and sprt.elo0 >= elo(least):
        return True
    sample = findings.anytime_sample(index)
    return bool(sample.mean[0] > least and sample.p_value(least)[0] < ALPHA / len(findings.tests))
