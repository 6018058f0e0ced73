"""What a tuning found: its verdict, what each option explains, and the tuned agent's config."""

import glob
import io
import logging
import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from arena.common.text import listing, plural, shorten, value_text
from arena.config.document import plain
from arena.model.experiment import AgentSpec, Experiment
from arena.report.escape import one_line
from arena.report.file_names import TUNED_CONFIG
from arena.report.results import Results
from arena.report.tables.table import Table
from arena.report.wording import percent, points, size_of, span
from arena.stats.interval import Estimate, Floats

from .plan import Plan, Trial, games_for_grid
from .problem import Choices, Dimension, Point, Problem, Space, grid_size

_LONGEST_AGENT = 500  # characters shown; the config has it in full

log = logging.getLogger(__name__)

_DEGREE = 3  # of the curve fitted to a range: enough for a peak that is off centre
_FEWEST_SPARE_TRIALS = 5  # beyond those that the fit uses up, to tell an effect from noise
_NO_WRAPPING = 2**30


@dataclass(frozen=True, repr=False, eq=False)
class Tuning:
    """What `arena.tune` returns. `difference` and `verdict` rest on the fresh seeds alone."""

    options: dict[str, Any]  # the winner's value for each tuned key
    agent: dict[str, Any]  # its whole definition, as a config takes it
    difference: Estimate  # its score minus the starting agent's, from -1 to 1
    verdict: str
    importance: Mapping[str, float | None]
    trials: pd.DataFrame
    results: Results  # of the check
    untried: str = ""  # a sentence, if the search left out part of a grid

    @property
    def folder(self) -> Path:
        return self.results.folder

    def __repr__(self) -> str:
        rows = [
            [
                key,
                value_text(self.trials[f"option.{key}"].tolist()[0]),
                value_text(value),
                "" if (share := self.importance[key]) is None else f"{share:.0%}",
            ]
            for key, value in self.options.items()
        ]
        table = Table("", ["Option", "Start", "Tuned", "Importance"], rows, names=1)
        winner = self.trials[self.trials["winner"]].iloc[0]
        experiment = self.results.experiment
        lines = [
            f"{experiment.name}: {plural(len(self.trials), 'trial')} of {experiment.agents[0].name}"
            f" in {experiment.game}",
            "",
            *(line.rstrip() for line in table.terminal()),
            "",
            f"In the search, where luck flatters it, the winner scored {percent(winner['score'])} "
            f"and the start {percent(self.trials['score'].iloc[0])}.",
            self.verdict,
            *filter(None, [self.untried]),
            "",
            f"Tuned agent:   {shorten(inline(self.agent), _LONGEST_AGENT)}",
            f"As a config:   {self.folder / TUNED_CONFIG}",
            f"Plots:         {self.folder / 'plots'}",
            f"Check report:  {self.folder / 'report.html'}",
        ]
        return "\n".join(map(one_line, lines))


def trial_table(trials: Sequence[Trial], winner: Trial) -> pd.DataFrame:
    rows = [
        {
            "trial": number,
            **{f"option.{key}": _cell(value) for key, value in trial.values.items()},
            "score": trial.score,
            "play_off_rounds": len(trial.totals) - 1,
            "total_games": trial.total.games,
            "total_score": trial.total.score,
            "faults": trial.total.faults,
            "winner": trial is winner,
        }
        for number, trial in enumerate(trials)
    ]
    return pd.DataFrame(rows)


def _cell(value: Any) -> Any:
    return value if type(value) in (int, float) else value_text(value)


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
    lead = gain(results)
    size, low, high = size_of(lead)
    more = "more" if lead.value >= 0 else "less"
    return f"{tuned.name} scores {points(size)} {more} than {start.name} (95%: {span(low, high)})."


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


def importances(
    space: Space, points: Sequence[Point], scores: Sequence[float]
) -> dict[str, float | None]:
    """Measure how much adjusted R² a fit loses without each option. Too few trials give None.

    The sampler moves all options together as scores rise, so an option fitted alone would get
    credit for the others. The adjustment leaves about 0 to one that only fits the noise.
    """
    target = np.array(scores)
    columns = {key: _columns(space[key], [point[key] for point in points]) for key in space}
    full = _unexplained(list(columns.values()), target)
    if full is None:
        return dict.fromkeys(space)
    rests = {key: [part for other, part in columns.items() if other != key] for key in space}
    return {
        key: min(max((_unexplained(rest, target) or 0) - full, 0), 1) for key, rest in rests.items()
    }


def _columns(dimension: Dimension, draws: Sequence[float]) -> Floats:
    if isinstance(dimension, Choices):
        return np.equal.outer(draws, range(dimension.size)).astype(float)
    return np.vander([dimension.position(draw) for draw in draws], _DEGREE + 1)


def _unexplained(columns: Sequence[Floats], target: Floats) -> float | None:
    """Give the share of the variance that a least-squares fit leaves unexplained."""
    design = np.column_stack([np.ones(len(target)), *columns])
    weights, _, rank, _ = np.linalg.lstsq(design, target)
    if len(target) - rank < _FEWEST_SPARE_TRIALS:
        return None
    if not np.ptp(target):
        return 1.0
    left = np.square(target - design @ weights).sum() / (len(target) - rank)
    return float(left / target.var(ddof=1))


def definition(spec: AgentSpec, problem: Problem, named: Container[str] = ()) -> dict[str, Any]:
    """Give an agent's options with absolute paths. Those `named` appear even at their default."""
    agent = spec.build(game := problem.game, problem.experiment.limits)
    options = {
        key: value
        for key, value in agent.options.effective(game).items()
        if key in spec.options or (key in named and value not in (None, []))
    }
    options |= spec.own_limits
    own_files = set(map(str, agent.user_code.files if agent.user_code else ()))
    if depends := [glob.escape(file) for file in spec.files if file not in own_files]:
        options["depends"] = depends
    return {"type": spec.type, **options}


def tuned_definition(problem: Problem, spec: AgentSpec) -> dict[str, Any]:
    agent = problem.agent
    written = (key for key, value in agent.definition.items() if value is not None)
    named = {agent.spelled(key).partition(".")[0] for key in (*written, *problem.space)}
    return definition(spec, problem, named)


def config_text(problem: Problem, check: Experiment) -> str:
    """Write the check on fresh seeds as a config, which plays the same games when it is run."""
    seeds = check.seeds
    unbroken = seeds[-1] - seeds[0] + 1 == len(seeds)
    openings = problem.openings.model_dump(mode="json", exclude_defaults=True)
    limits = check.limits.model_dump(exclude_defaults=True)
    if check.limits.memory_limit:
        limits["memory_limit"] = f"{check.limits.memory_limit / 2**20} MB"
    config = {
        "game": check.game_to_find,
        "seeds": f"{seeds[0]}-{seeds[-1]}" if unbroken else list(seeds),
        **({"openings": openings} if openings else {}),
        **limits,
        "agents": {spec.name: tuned_definition(problem, spec) for spec in check.agents},
        "opponents": {spec.name: definition(spec, problem) for spec in check.opponents},
    }
    return "# The starting agent and the tuned one, on the seeds of the check.\n" + _yaml(config)


def inline(options: dict[str, Any]) -> str:
    """Write a definition on one line, as the command line takes an AGENT."""
    return _yaml(options, flow=True).strip()


def _yaml(value: dict[str, Any], flow: bool | None = None) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = flow, _NO_WRAPPING
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(plain(value), text)
    return text.getvalue()
