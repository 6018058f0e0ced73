"""What to do next. Never "add seeds": looking again and again finds gaps that are not there."""

from collections.abc import Iterator

from arena.model.experiment import DEFAULT_CAP

from .phrases import Answer, Phrases

_MANY_AGENTS = 16  # from which a race saves about half the games


def advice(say: Phrases, answer: Answer) -> Iterator[str]:
    findings, experiment = say.findings, say.experiment
    is_match = experiment.command.startswith("arena match")
    seeds, openings = ("`--seeds`", "`--opening-plies`") if is_match else ("`seeds`", "`openings`")
    source, ended = experiment.source, findings.until.ended if findings.until else None
    may_repeat = (findings.pairs.repeat_threshold <= 1).any()
    repeats = (findings.sample.size < findings.pairs.played).any()

    if not findings.is_finished or not (answer.is_open or ended in ("cap", "openings")):
        return
    if ended == "openings" and source and source.chosen:
        yield f"Every usual opening has been played. To go on, set {openings} to more plies."
    elif ended == "openings":
        yield f"To go on, leave out {openings}: arena then chooses enough of them."
    elif ended == "settled":
        if experiment.until == "clear" and any(agent.swept for agent in experiment.agents):
            yield "The options are settled. To find the best single variant, use `until: best`."
    elif experiment.sprt and repeats:
        yield f"The games repeat. To go on, use {openings} to start from more different positions."
    elif experiment.stops_early:
        yield f"To go on, raise {seeds}. The games so far are kept, and the answer allows for it."
    else:
        rule = "best" if len(experiment.agents) >= _MANY_AGENTS else "clear"
        until = f"`--until {rule}`" if is_match else f"`until: {rule}`"
        has_enough = source and (source.chosen or source.size >= DEFAULT_CAP)
        may_run_out = may_repeat and any(experiment.openings) and not has_enough
        replaced = f"{seeds} and {openings}" if may_run_out else seeds
        yield f"To settle it, use {until} in place of {replaced}: arena then decides when to stop."
