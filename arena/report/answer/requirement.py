"""`--require`: do the games show that the agent is better than its opponent, or no worse?"""

from collections.abc import Iterable
from typing import NamedTuple

from arena.common.text import listing
from arena.model.experiment import Requirement
from arena.stats.conclusions import check_requirement
from arena.stats.findings import Findings
from arena.stats.gaps import Gap

from .phrases import Phrases


class Judgement(NamedTuple):
    require: Requirement
    met: bool
    refuted: bool  # the games show the opposite, rather than too little
    text: str


def judge(findings: Findings, require: Requirement) -> Judgement:
    say, check = Phrases(findings), check_requirement(findings, require)
    if require == "better":
        wanted, opposite = "better than", "weaker than"
    else:
        wanted, opposite = f"at most {say.within} behind", f"more than {say.within} behind"

    if check.absent:
        reason = f"{say.names(check.absent)} did not play"
    elif check.faulty:
        faults = [say.faults(*each) for each in check.faulty]
        reason = f"{listing(faults, 2)}, so the games do not test it"
    elif check.contrary:
        reason = f"the games show that {_claim(say, opposite, check.contrary)}"
    elif check.unproven:
        reason = f"the games do not show that {_claim(say, wanted, check.unproven)}"
    else:
        reason = f"the games show that {_claim(say, wanted, check.proven)}"
    text = f"Requirement {'met' if check.is_met else 'not met'}: {reason}."
    return Judgement(require, check.is_met, check.is_refuted, text)


def _claim(say: Phrases, relation: str, gaps: Iterable[Gap]) -> str:
    claims = [f"{agent} is {relation} {opponent}" for agent, opponent in map(say.sides, gaps)]
    return listing(claims, 2)
