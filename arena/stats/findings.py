"""All the statistics of one run, each computed once and only when needed."""

from functools import cached_property

import numpy as np
import pandas as pd

from arena.model.experiment import Experiment
from arena.model.names import agent_labels, family_labels
from arena.model.upgrade import is_from_before_0_3

from . import frames
from .contests import Comparisons, Contest, Field, Questions, best_set_alpha
from .costs import Costs
from .frames import with_own_paths
from .gaps import Gap, Standard
from .interval import ALPHA, Estimate
from .pairs import Indices, Pairs, by_board
from .ratings import Ratings, rate
from .scoreboard import Scoreboard
from .scores import Scores
from .stopping import StoppingRule, stopping_rule
from .sweeps import Sweep, separate_sweeps, sweeps


class Findings:
    def __init__(
        self, experiment: Experiment, table: pd.DataFrame, rule: StoppingRule | None = None
    ) -> None:
        """Take a run's games, leaving out those past the point where its rule stops.

        A run that has just ended passes its `rule`, which then need not go through the games again.
        """
        self.experiment = experiment
        self.rule = rule or stopping_rule(experiment)
        self.seeds = self._replay(table)  # how many count in each pairing
        last_seed = np.array(experiment.seeds)[self.seeds - 1]
        kept = table["seed"].to_numpy() <= last_seed[table["pairing"].to_numpy()]
        table = table if kept.all() else table[kept].reset_index(drop=True)
        self.table = with_own_paths(experiment, table)
        self._option_contests: dict[tuple[str, str], Contest] = {}

    def _replay(self, table: pd.DataFrame) -> Indices:
        """Show the rule all the stored games, and give the seeds that it then asks for."""
        experiment, rule = self.experiment, self.rule
        if not rule.reads_games:
            return rule.seeds
        stored = Pairs.of(experiment, by_board(experiment, table))
        rule.advance(stored.read, range(len(rule.pairings)))
        # A run from before 0.3 weighted varied openings differently, and so stopped elsewhere.
        if is_from_before_0_3(experiment) and stored.varied.any() and stored.board.any():
            return np.maximum(rule.seeds, stored.played)
        return rule.seeds

    # Who played.

    @cached_property
    def labels(self) -> dict[str, str]:
        return agent_labels(self.experiment)

    @cached_property
    def family_labels(self) -> dict[str, str]:
        return family_labels(self.experiment)

    @property
    def all_labels(self) -> list[str]:
        return [*self.labels.values(), *self.family_labels.values()]

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return sweeps(self.experiment)

    @cached_property
    def separate_sweeps(self) -> list[Sweep]:
        return separate_sweeps(self.experiment)

    @cached_property
    def questions(self) -> Questions:
        return Questions(self.experiment)

    @property
    def is_an_engine_test(self) -> bool:
        """Whether its readers expect the figures that chess engines' authors quote."""
        return bool(self.experiment.sprt) or any(a.type == "uci" for a in self.experiment.entrants)

    # What was measured.

    @cached_property
    def _by_board(self) -> pd.DataFrame:
        return by_board(self.experiment, self.table)

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs.of(self.experiment, self._by_board, anytime=self.rule.anytime)

    @cached_property
    def scores(self) -> Scores:
        return Scores(self.experiment, self.pairs)

    @cached_property
    def is_finished(self) -> bool:
        return bool((self.pairs.played == self.seeds).all())

    @cached_property
    def outcomes(self) -> Indices:
        return frames.outcomes(self.table, len(self.rule.pairings))

    @cached_property
    def ratings(self) -> Ratings:
        return rate(self.experiment, self.pairs)

    @cached_property
    def ranking(self) -> list[str]:
        """Every entrant's name, the strongest first."""
        return list(self.standings["agent"])

    def ranked(self, field: Field) -> list[str]:
        """Give the members of a field by their mean rating, the strongest first."""
        ratings = np.nan_to_num(self.ratings.value.round(3), nan=-np.inf)
        places = self.scores.places
        return sorted(field, key=lambda name: -ratings[places(field[name].values())].mean())

    @cached_property
    def effort(self) -> pd.DataFrame:
        return frames.effort_totals(self.experiment, self.table)

    @cached_property
    def cost(self) -> Costs:
        return Costs(self.experiment, self.table, self.effort, self.scores)

    # Who is ahead.

    def pairing_gap(self, index: int) -> Gap:
        return self.rule.pairing_gap(self.scores, index)

    @cached_property
    def contest(self) -> Contest:
        """The contest among the config's agents."""
        field = self.questions.agents
        return Contest(self.scores, field, self._standard(field, 1), self.rule.dropped)

    @cached_property
    def beside_baseline(self) -> dict[str, Gap]:
        """Each other agent's gap to the config's `baseline`, the best first."""
        if not self.questions.baseline:
            return {}
        table = self.comparisons
        clear = {name for n, (name, _) in enumerate(table.labels) if table.significant(n)[-1]}
        gaps = self.questions.beside_baseline(self.scores, clear)
        return dict(sorted(gaps.items(), key=lambda item: -np.nan_to_num(item[1].overall.value)))

    @cached_property
    def scoreboard(self) -> Scoreboard:
        to_baseline = list(self.beside_baseline.values())
        return Scoreboard(self.scores, self.pairings, self.contest, to_baseline)

    @cached_property
    def best_first(self) -> list[str]:
        """The config's agents: those that could be the best and then the others, each by score."""
        agents = self.questions.agents
        if self.questions.of_pairings or not self.pairs.played.any():
            return [name for name in self.ranking if name in agents]
        best = agents if self.questions.of_baseline else self.could_be_best
        names = [self.contest.leader, *self.contest.gaps]
        return sorted(names, key=lambda name: (name not in best, -self.scoreboard.means[name]))

    @property
    def lead_in_match(self) -> Estimate:
        """The edge over 50% in the only pairing, as its table has it."""
        return Estimate(*(self.pairings[["score", "score_low", "score_high"]].iloc[0] - 0.5))

    def option_contest(self, sweep: Sweep) -> Contest:
        """Give the contest among the values of a swept option."""
        if (key := (sweep.family, sweep.option)) not in self._option_contests:
            standard = self._standard(sweep.groups, max(len(self.separate_sweeps), 1))
            self._option_contests[key] = Contest(self.scores, sweep.groups, standard)
        return self._option_contests[key]

    def _standard(self, field: Field, contests: int) -> Standard:
        if self.rule.settles_questions and field in self.questions.fields:
            return Standard(ALPHA / self.questions.count, self.pairs.within)
        return Standard(best_set_alpha(field) / contests, self.pairs.within)

    @cached_property
    def could_be_best(self) -> set[str]:
        if len(self.questions.agents) < 2 or not self.pairs.played.any():
            return set(self.questions.agents)
        return set(self.contest.candidates)

    @cached_property
    def comparisons(self) -> Comparisons:
        """The gaps between the agents."""
        questions = self.questions
        return self._compare(
            {(): questions.agents}, are_asked=questions.of_agents or questions.of_baseline
        )

    @cached_property
    def effects(self) -> Comparisons:
        """The gaps between the values of each swept option."""
        return self._compare(
            {(sweep.family, sweep.option): sweep.groups for sweep in self.sweeps},
            are_asked=all(map(self.questions.is_of_agents, self.sweeps))
            and not self.questions.of_baseline,
        )

    def _compare(self, fields: dict[tuple[str, ...], Field], *, are_asked: bool) -> Comparisons:
        questions = self.questions
        is_judged = self.rule.settles_questions or questions.of_baseline
        return Comparisons(
            self.scores,
            fields,
            self.ranked,
            tables=2 if self.separate_sweeps else 1,  # otherwise the two say the same
            questions=questions.count if are_asked and is_judged else 0,
            baseline=questions.agents[questions.baseline][""] if questions.baseline else None,
        )

    # The tables.

    @cached_property
    def pairings(self) -> pd.DataFrame:
        table = frames.pairing_table(self.rule.pairings, self._by_board, self.pairs, self.outcomes)
        counts = self.pairs.pentanomial.T if self.is_an_engine_test else ()
        pentanomial = {f"pentanomial_{n}": each for n, each in enumerate(counts)}
        return table.assign(**self.rule.columns(), **pentanomial)

    @cached_property
    def standings(self) -> pd.DataFrame:
        table = frames.standings_table(
            self.experiment, self.pairings, self.effort, self.ratings, self.could_be_best
        )
        return table.assign(label=table["agent"].map(self.labels))

    @cached_property
    def sheet(self) -> pd.DataFrame:
        return frames.sheet_table(self.experiment, self.pairings, self.standings)

    @cached_property
    def clocks(self) -> pd.DataFrame:
        return frames.clock_table(self.experiment, self.table)

    @cached_property
    def faults(self) -> pd.DataFrame:
        return frames.fault_table(self.table)

    @cached_property
    def faults_by_message(self) -> pd.DataFrame:
        return frames.fault_table(self.table, by_message=True)

    @cached_property
    def faults_by_agent(self) -> dict[str, frames.Faults]:
        games = zip(self.effort.index, self.effort["games"].astype(int).tolist(), strict=True)
        return frames.faults_by_agent(self.table, dict(games))

    @cached_property
    def comparison_table(self) -> pd.DataFrame:
        return frames.difference_table(self.comparisons, ("agent", "baseline"), self.cost)

    @cached_property
    def effect_table(self) -> pd.DataFrame:
        labels = ("agent", "option", "value", "baseline")
        return frames.difference_table(self.effects, labels, self.cost)
