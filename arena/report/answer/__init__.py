"""The statistics in plain sentences: one answer, and the findings that go with it."""

from typing import NamedTuple

from arena.stats.findings import Findings

from . import doubts, pairings
from .agents import answer_on_agents
from .conditions import advice, conditions
from .options import on_options
from .phrases import Answer, Phrases

_LONGEST_ANSWER = 499  # characters
_NAME_LENGTHS = (70, 48, 32, 20, 12)  # names are cut until the answer fits
_MOST_FINDINGS = 5
_FEWEST_OPTION_LINES = 2  # doubts may crowd out the rest


class Verdict(NamedTuple):
    answer: str
    findings: list[str]
    further: list[str]  # for the page alone


def verdict(findings: Findings) -> Verdict:
    if not findings.pairs.played.any():
        return Verdict(
            "No seed has been played in both seats, so there is nothing to judge.", [], []
        )
    for length in _NAME_LENGTHS:
        say = Phrases(findings, length)
        answer = _answer(say)
        if len(text := " ".join(answer.sentences)) <= _LONGEST_ANSWER:
            break

    options = list(on_options(say))
    grave = [*doubts.grave(say, answer), *advice(say, answer)]
    lesser = [*doubts.lesser(say), *pairings.remarks(say)]
    room = max(_MOST_FINDINGS - len(grave), _FEWEST_OPTION_LINES)
    ordered = [*options[:room], *grave, *options[room:], *lesser]
    return Verdict(text, ordered[:_MOST_FINDINGS], ordered[_MOST_FINDINGS:])


def _answer(say: Phrases) -> Answer:
    of_pairings = say.findings.questions.of_pairings
    answer = pairings.answer(say) if of_pairings else answer_on_agents(say)
    return answer._replace(sentences=[*answer.sentences, conditions(say, answer)])
