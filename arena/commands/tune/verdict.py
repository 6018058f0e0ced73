"""What the check on fresh seeds shows, and what qualifies it."""

import logging
import math
from collections.abc import Sequence

import numpy as np

from arena.common.text import listing, plural
from arena.model.experiment import Experiment
from arena.report.answer.wording import points, span
from arena.report.results import Results
from arena.stats.interval import Estimate

from .plan import Plan, games_for_grid
from .problem import Problem
from .search import Trial
from .space import grid_size

log = logging.getLogger(__name__)


def gain(results: Results) -> Estimate:
    """Estimate the tuned agent's score minus the starting agent's, paired by seed."""
    (comparison,) = results.findings.comparisons.items
    return Estimate(*(2 * end - 1 for end in comparison.breakdown.estimate()))


def verdict(results: Results, plan: Plan) -> str:
    start, tuned = results.experiment.agents
    if start.key == tuned.key:
        return f"Tuning showed no gain: no trial did better than {start.name} as it is."
    if replayed := replayed_seeds(results, plan):
        return (
            f"This check cannot show a gain: {replayed:,} of its "
            f"{plural(len(plan.check.seeds), 'seed')} replay games that the search had used to "
            f"choose the winner, which flatters it. {_cure(plan.check)} As played: "
            f"{_difference(results)}"
        )
    if not results.findings.comparisons.significant(0)[-1]:
        headline = "Tuning showed no clear gain"
    else:
        headline = "Tuning helped" if gain(results).value > 0 else "Tuning made it weaker"
    return f"{headline} on {plural(len(plan.check.seeds), 'fresh seed')}. {_difference(results)}"


def _difference(results: Results) -> str:
    start, tuned = results.experiment.agents
    value, low, high = gain(results)
    more = "more" if value >= 0 else "less"
    interval = span(low, high) if value >= 0 else span(-high, -low)
    return f"{tuned.name} scores {points(abs(value))} {more} than {start.name} (95%: {interval})."


def untried(problem: Problem, tried: int) -> str:
    """Say so in a sentence, if the ranges make a grid that the search did not cover."""
    combinations = grid_size(problem.space)
    if not tried < combinations < math.inf:
        return ""
    games = games_for_grid(problem)
    cure = f" --games {games} tries them all." if games else ""
    return (
        f"The search tried {tried:,} of the {combinations:,} combinations and left "
        f"{combinations - tried:,} untried, so a better one may be among those.{cure}"
    )


def warn_of_repeats(plan: Plan) -> None:
    """Warn of repeated games before any is played, so that the user can mend the config."""
    pairings = plan.check.pairings
    names = [pairing.opponent.name for pairing in pairings if pairing.repeat_threshold == 0]
    if names and not plan.seen_openings().isdisjoint(plan.check.openings):
        log.warning(
            "games against %s depend on the opening alone, and there are too few openings to keep "
            "fresh ones for the check. %s",
            listing(names),
            _cure(plan.check),
        )


def warn_of_trials(trials: Sequence[Trial], first_fault: str) -> None:
    if faulty := sum(trial.total.faults > 0 for trial in trials):
        log.warning(
            "the agent crashed, timed out or moved illegally in %s of %s (see `faults` in "
            "trials.csv). The first time: %s",
            f"{faulty:,}",
            plural(len(trials), "trial"),
            first_fault,
        )
    if len({trial.score for trial in trials}) == 1:
        log.warning(
            "every trial scored the same: either these options change nothing, or the opponents "
            "are too weak or too strong to tell the trials apart"
        )


def replayed_seeds(results: Results, plan: Plan) -> int:
    """Count the seeds that add to the gain, though their games follow from a known opening."""
    experiment, findings = results.experiment, results.findings
    (comparison,) = findings.comparisons.items
    flags = zip(comparison.opponents, comparison.breakdown.pooled, strict=True)
    pooled = {name for name, counts in flags if counts}
    rows = [pairing.opponent.name in pooled for pairing in experiment.pairings]
    # The starting agent's rows come first; only the winner was chosen by its games.
    winners = np.array(rows) & (np.arange(len(rows)) >= len(experiment.opponents))
    seen = plan.seen_openings()
    known = np.array([opening in seen for opening in experiment.openings])
    return int((findings.pairs.repeated[winners].any(axis=0) & known).sum())


def _cure(experiment: Experiment) -> str:
    if any(experiment.openings):
        return "Give `openings` more plies or more positions."
    return "Leave `openings` out of the config: arena then chooses random ones."
