"""The answer when several agents are compared: which is the best, or which few may be."""

from ..experiment import depends_hint
from ..stats.gaps import Gap
from ..stats.meetings import beaten_by, opponents_that_differ, victories
from .options import settled_options
from .phrases import Answer, Phrases, cut
from .wording import count, whole_percent


def answer_on_agents(say: Phrases) -> Answer:
    contest = say.findings.contest
    gap, rivals = contest.gaps[contest.runner_up], [contest.gaps[r] for r in contest.rivals]
    if rivals and all(rival.twins for rival in rivals):
        return _twins(say, rivals)
    if gap.overall.pairs <= 1:
        why = "they amount to one independent pair" if gap.overall.pairs else "too few are played"
        claim = f"These games cannot show which of {_field(say)} is the best: {why}."
        return Answer([claim], is_open=True, has_interval=False)
    if upset := _upset(say):
        return upset
    if not rivals:
        return _best(say, gap)
    if all(rival.is_lopsided or rival.twins for rival in rivals):
        return _lopsided(say, next(rival for rival in rivals if not rival.twins))
    scores = say.scores(gap, "The first", "the second")
    wins = {w.loser: w.pairing for w in victories(say.findings) if w.winner == contest.leader}
    if wins.keys() >= set(contest.rivals):
        claim = (
            f"{say.name(contest.leader)} beats {say.names(contest.rivals)} head to head, but is "
            "not clearly better against the whole field."
        )
        is_open = not all(rival.is_settled for rival in rivals)
        return Answer([claim, scores], is_open, told=tuple(wins.values()))
    claim, is_open = _undecided(say, gap, rivals)
    return Answer([claim, scores], is_open)


def _field(say: Phrases) -> str:
    agents = say.experiment.agents
    size = count(len(say.findings.contest.field))
    if len({agent.family for agent in agents}) > 1:
        return f"the {size} agents"
    return f"the {size} variants of {cut(agents[0].family, say.longest_name)}"


def _best(say: Phrases, gap: Gap) -> Answer:
    contest = say.findings.contest
    leader, runner_up = say.name(contest.leader), say.name(contest.runner_up)
    if len(contest.field) == 2:
        claim, other = f"Of {_field(say)}, {leader} is stronger than {runner_up}", "the other"
    else:
        claim = f"Of {_field(say)}, {leader} is the best, ahead of {runner_up}"
        other = "the runner-up"
    excuse = say.excuse(gap)
    subject = "The leader" if excuse else "It"
    return Answer([f"{claim}{excuse or say.price(gap)}.", say.scores(gap, subject, other)])


def _twins(say: Phrases, rivals: list[Gap]) -> Answer:
    contest = say.findings.contest
    names = say.names([contest.leader, *contest.rivals])
    claim = f"{names} have the same code and options, so they share their games"
    if len(rivals) < len(contest.gaps):
        claim += f", and are the best of {_field(say)}"
    hint = depends_hint([agent for rival in rivals for side in rival.sides for agent in side])
    return Answer([f"{claim}.{hint}"], has_interval=len(rivals) < len(contest.gaps))


def _upset(say: Phrases) -> Answer | None:
    """In a round robin, the leader may lose to an agent that scores less."""
    contest = say.findings.contest
    if not (defeats := beaten_by(say.findings, contest.leader)):
        return None
    defeat = defeats[0]
    ours, theirs = map(whole_percent, contest.gaps[defeat.winner].overall.scores)
    claim = (
        f"{say.name(contest.leader)} has the highest score of {_field(say)}, but "
        f"{say.name(defeat.winner)} beats it head to head"
    )
    if contest.rivals:
        claim += f", and overall {say.names(contest.rivals, 'or')} could be the best too"
    detail = (
        f"It scores {ours}% in the round robin to that agent's {theirs}%, yet won only "
        f"{defeat.losses:,} of their games and lost {defeat.wins:,}."
    )
    is_open = not all(contest.gaps[rival].is_settled for rival in contest.rivals)
    return Answer([f"{claim}.", detail], is_open, told=(defeat.pairing,))


def _lopsided(say: Phrases, gap: Gap) -> Answer:
    contest = say.findings.contest
    opponents = say.findings.scores.names(gap.close.places)
    verb = "is" if len(opponents) == 1 else "are"
    too = "too weak" if gap.close.scores[0] > 0.5 else "too strong"
    agents = say.names([contest.leader, *contest.rivals])
    claim = f"{say.names(opponents)} {verb} {too} to tell {agents} apart{say.excuse(gap)}."
    return Answer([claim, say.scores(gap, "The first", "the second")])


def _undecided(say: Phrases, gap: Gap, rivals: list[Gap]) -> tuple[str, bool]:
    """The claim when others than the leader could be the best, and whether it is still open."""
    findings, contest = say.findings, say.findings.contest
    leader, others = say.name(contest.leader), say.names(contest.rivals, "or")
    everyone = [contest.leader, *contest.rivals]
    of_field = f"Of {_field(say)}, " if len(everyone) < len(contest.field) else ""
    ending = say.excuse(gap) or (say.saving(gap, "the first", "the second") * (len(rivals) == 1))

    if all(rival.is_small or rival.is_split for rival in rivals):
        differ = (opponents_that_differ(findings, contest.leader, r) for r in contest.rivals)
        if any(rival.is_split for rival in rivals) or any(differ):
            claim = f"{of_field}{say.names(everyone)} score about the same overall"
            return f"{claim}, but which is better depends on the opponent.", False
        the_best = "the best, and " if of_field else ""
        claim = (
            f"{of_field}{say.names(everyone)} are {the_best}equally strong to within {say.within}"
        )
        return f"{claim}{ending or _cheapest(say, everyone)}.", False
    if all(findings.scores.play_alike(*rival.sides) for rival in rivals):
        claim = f"{of_field}{say.names(everyone)} {'score most, and ' * bool(of_field)}"
        return f"{claim}played the very same games{ending or _cheapest(say, everyone)}.", False
    if all(rival.leader_will_do for rival in rivals):
        claim = f"Of {_field(say)}, {leader} is the best or within {say.within} of it"
        return f"{claim}, though {others} could be the best too{ending}.", False
    if findings.until and findings.until.ended == "settled" and findings.questions.options:
        variant = f"the best variant is {say.names(everyone, 'or')}"
        return f"On average {settled_options(say)}; {variant}{ending}.", False
    if len(contest.field) == 2:
        return f"These games cannot tell {leader} from {others}{ending}.", True
    if len(everyone) == len(contest.field):
        runner_up = say.name(contest.runner_up)
        return f"Any of {_field(say)} could be the best; {leader} and {runner_up} score most.", True
    return f"The best of {_field(say)} is {say.names(everyone, 'or')}{ending}.", True


def _cheapest(say: Phrases, names: list[str]) -> str:
    """Among equals of one type, the one to choose."""
    agents = [say.findings.contest.field[name][""] for name in names]
    if len({agent.type for agent in agents}) > 1:
        return ""
    agents.sort(key=lambda agent: say.findings.comparer.cost([agent])[0])
    saves = not say.cost(agents[-1:], agents[:1]).is_lower
    return f", and {say.name(agents[0].name)} searches the fewest nodes" if saves else ""
