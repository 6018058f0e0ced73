"""The answer when several agents are compared: which is the best, or which few may be."""

from arena.stats.conclusions import depends_on_opponent, victories
from arena.stats.gaps import Gap

from .options import answer_on_options
from .phrases import NOTABLE_NODES, Answer, Phrases
from .wording import count, whole_percent


def answer_on_agents(say: Phrases) -> Answer:
    """Word the answer in the first of these forms that fits."""
    forms = (_twins, _one_pair, _upset, _best, _lopsided, _head_to_head, _split)
    for form in (*forms, answer_on_options, _equal):
        if answer := form(say):
            return answer
    return _undecided(say)


def _field(say: Phrases) -> str:
    agents = say.experiment.agents
    size = count(len(say.findings.contest.field))
    if len({agent.family for agent in agents}) > 1:
        return f"the {size} agents"
    return f"the {size} variants of {say.family(agents[0].family)}"


def _of_field(say: Phrases) -> str:
    """Begin a claim about those that could be the best, unless that is everyone."""
    contest = say.findings.contest
    return f"Of {_field(say)}, " if len(contest.rivals) < len(contest.gaps) else ""


def _with_scores(say: Phrases, claim: str, *, is_open: bool = False) -> Answer:
    """Add the scores to a claim that names the leader first and the runner-up second."""
    scores = say.scores(say.findings.contest.nearest_gap, "The first", "the second")
    return Answer([f"{claim}.", scores], is_open)


def _ending(say: Phrases, gap: Gap) -> str:
    """Say what else to choose by, when strength does not decide."""
    is_couple = len(say.findings.contest.rivals) == 1
    return say.excuse(gap) or (say.saving(gap, "the first", "the second") if is_couple else "")


def _twins(say: Phrases) -> Answer | None:
    contest = say.findings.contest
    if not (contest.rivals and all(gap.twins for gap in contest.rival_gaps)):
        return None
    claim = f"{say.names(contest.candidates)} have the same code and options"
    if beaten := next((name for name in contest.gaps if name not in contest.rivals), None):
        gap = contest.gaps[beaten]
        claim += f", and are the best of {_field(say)}, ahead of {say.name(beaten)}."
        return Answer([claim, say.scores(gap, "Each", "that one")])
    return Answer([f"{claim}, so they share their games."], has_interval=False)


def _one_pair(say: Phrases) -> Answer | None:
    contest = say.findings.contest
    if (pairs := contest.nearest_gap.overall.pairs) > 1:
        return None
    whose = say.names([contest.leader, contest.runner_up])
    why = f"those of {whose} amount to one independent pair" if pairs else "too few are played"
    claim = f"These games cannot show which of {_field(say)} is the best: {why}."
    return Answer([claim], is_open=True, has_interval=False)


def _best(say: Phrases) -> Answer | None:
    contest = say.findings.contest
    if contest.rivals:
        return None
    leader, runner_up = say.name(contest.leader), say.name(contest.runner_up)
    if len(contest.field) == 2:
        claim, other = f"Of {_field(say)}, {leader} is stronger than {runner_up}", "the other"
    else:
        claim = f"Of {_field(say)}, {leader} is the best, ahead of {runner_up}"
        other = "the runner-up"
    gap = contest.nearest_gap
    excuse = say.excuse(gap)
    subject = "The leader" if excuse else "It"
    return Answer([f"{claim}{excuse or say.price(gap)}.", say.scores(gap, subject, other)])


def _upset(say: Phrases) -> Answer | None:
    """In a round robin, the leader may lose to an agent that scores less."""
    contest = say.findings.contest
    defeat = next((win for win in victories(say.findings) if win.loser == contest.leader), None)
    if not defeat:
        return None
    score = say.findings.standings.set_index("agent")["score"]
    ours, theirs = (whole_percent(score[name]) for name in (contest.leader, defeat.winner))
    claim = (
        f"{say.name(contest.leader)} leads {_field(say)} overall, but "
        f"{say.name(defeat.winner)} beats it head to head"
    )
    if contest.rivals:
        claim += f", and {say.names(contest.rivals, 'or')} could be the best too"
    detail = (
        f"It scores {ours}% in the round robin to that agent's {theirs}%, yet won only "
        f"{defeat.losses:,} of their games and lost {defeat.wins:,}."
    )
    is_open = not contest.is_settled
    return Answer([f"{claim}.", detail], is_open, told=(defeat.pairing,))


def _lopsided(say: Phrases) -> Answer | None:
    contest = say.findings.contest
    if not contest.is_lopsided:
        return None
    gap = next(gap for gap in contest.rival_gaps if not gap.twins)
    opponents = say.findings.scores.names(gap.overall.places)
    they_are = f"{say.names(opponents)} {'is' if len(opponents) == 1 else 'are'}"
    claim = f"{they_are} {say.mismatch(gap)} to tell {say.names(contest.candidates)} apart"
    return _with_scores(say, claim + say.excuse(gap))


def _head_to_head(say: Phrases) -> Answer | None:
    contest = say.findings.contest
    wins = {
        win.loser: win.pairing for win in victories(say.findings) if win.winner == contest.leader
    }
    if not wins.keys() >= set(contest.rivals):
        return None
    claim = (
        f"{say.name(contest.leader)} beats {say.names(contest.rivals)} head to head, but is "
        "not clearly better against the whole field"
    )
    is_open = not contest.is_settled
    return _with_scores(say, claim, is_open=is_open)._replace(told=tuple(wins.values()))


def _split(say: Phrases) -> Answer | None:
    contest = say.findings.contest
    if not depends_on_opponent(say.findings):
        return None
    claim = f"{_of_field(say)}{say.names(contest.candidates)} score about the same overall"
    return _with_scores(say, f"{claim}, but which is better depends on the opponent")


def _equal(say: Phrases) -> Answer | None:
    contest, of_field = say.findings.contest, _of_field(say)
    if contest.is_tied:
        are = "are the best, and" if of_field else "are"
        claim = f"{are} equally strong to within {say.within}"
    elif contest.rivals_play_alike:
        claim = f"{'score most, and ' if of_field else ''}played the very same games"
    else:
        return None
    names, gap = contest.candidates, contest.nearest_gap
    if gap.shown.value < 0:  # the higher of the two scores shown comes first
        names, gap = [names[1], names[0], *names[2:]], contest.gap(names[1], names[0])
    ending = _ending(say, gap) or _cheapest(say, names)
    scores = say.scores(gap, "The first", "the second")
    return Answer([f"{of_field}{say.names(names)} {claim}{ending}.", scores])


def _undecided(say: Phrases) -> Answer:
    contest = say.findings.contest
    leader, others = say.name(contest.leader), say.names(contest.rivals, "or")
    any_one, ending = say.names(contest.candidates, "or"), _ending(say, contest.nearest_gap)
    if contest.leader_will_do:
        claim = f"Of {_field(say)}, {leader} is the best or within {say.within} of it"
        return _with_scores(say, f"{claim}, though {others} could be the best too{ending}")

    if len(contest.field) == 2:
        claim = f"These games cannot tell {leader} from {others}{ending}"
    elif _of_field(say):
        claim = f"The best of {_field(say)} is {any_one}{ending}"
    else:
        most = say.names([contest.leader, contest.runner_up])
        claim = f"Any of {_field(say)} could be the best; {most} score most"
    return _with_scores(say, claim, is_open=True)


def _cheapest(say: Phrases, names: list[str]) -> str:
    """Say which to choose among equally strong agents of one type."""
    agents = [say.findings.contest.field[name][""] for name in names]
    if len({agent.type for agent in agents}) > 1:
        return ""
    nodes = {agent.name: say.findings.cost([agent])[0] for agent in agents}
    agents.sort(key=lambda agent: nodes[agent.name])
    saves = nodes[agents[-1].name] >= NOTABLE_NODES * nodes[agents[0].name] > 0
    return f", and {say.name(agents[0].name)} searches the fewest nodes" if saves else ""
