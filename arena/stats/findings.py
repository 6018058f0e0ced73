"""All the statistics of one run, each computed once and only when needed."""

from functools import cached_property

import numpy as np
import pandas as pd

from arena.model.experiment import Experiment
from arena.model.names import agent_labels, family_labels

from .anytime import AnytimeSample
from .comparisons import Comparer, Comparisons, Correction
from .contest import Contest, Field, best_set_alpha
from .gaps import Gap, Standard, pairing_gap
from .interval import ALPHA, holm
from .pairings import by_board, outcomes, pairing_table
from .pairs import AnySample, Flags, Indices, Pairs
from .questions import Questions
from .ratings import Ratings, rate
from .scores import Scores
from .sequential import SequentialTest, replay_tests
from .sheet import sheet_table
from .standings import effort_totals, fault_table, standings_table
from .sweeps import Sweep, separate_sweeps, sweeps
from .twins import with_own_paths
from .until import Until


class Findings:
    def __init__(self, experiment: Experiment, table: pd.DataFrame) -> None:
        """Games past the point where the run's rule stops are left out."""
        self.experiment = experiment
        self.tests: list[SequentialTest] = []
        self.until: Until | None = None
        self._pairings = experiment.pairings
        self._option_contests: dict[tuple[str, str], Contest] = {}
        self.seeds = np.full(len(self._pairings), len(experiment.seeds))  # that count
        if experiment.sprt:
            self.tests = replay_tests(experiment, experiment.sprt, by_board(experiment, table))
            self.seeds[:] = [t.pairs if t.decision else len(experiment.seeds) for t in self.tests]
        elif experiment.until and self._pairings:
            self.until = Until.replay(experiment, Pairs.of(experiment, by_board(experiment, table)))
            self.seeds = self.until.seeds
        if experiment.stops_early and experiment.is_from_before_0_3:
            self._keep_games_played_on(table)
        last_seed = np.array(experiment.seeds)[self.seeds - 1]
        kept = table["seed"].to_numpy() <= last_seed[table["pairing"].to_numpy()]
        table = table if kept.all() else table[kept].reset_index(drop=True)
        self.table = with_own_paths(experiment, table)

    def _keep_games_played_on(self, table: pd.DataFrame) -> None:
        """Those releases weighted openings that vary otherwise, and so stopped elsewhere."""
        stored = Pairs.of(self.experiment, by_board(self.experiment, table))
        if stored.varied.any() and stored.board.any():
            self.seeds = np.maximum(self.seeds, stored.played)

    @cached_property
    def labels(self) -> dict[str, str]:
        return agent_labels(self.experiment)

    @cached_property
    def family_labels(self) -> dict[str, str]:
        return family_labels(self.experiment)

    @cached_property
    def _by_board(self) -> pd.DataFrame:
        return by_board(self.experiment, self.table)

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs.of(self.experiment, self._by_board)

    @cached_property
    def is_finished(self) -> bool:
        return bool((self.pairs.played == self.seeds).all())

    @cached_property
    def outcomes(self) -> Indices:
        return outcomes(self.experiment, self.table)

    @cached_property
    def sample(self) -> AnySample:
        """Of each pairing's score."""
        return self.pairs.sample(self.pairs.score, self.pairs.repeated)

    def anytime_sample(self, index: int) -> AnytimeSample:
        """Of one pairing's score. It holds even where a sequential test chose when to stop."""
        pairs = self.pairs
        return AnytimeSample.of(*pairs.independent(pairs.score[[index]], pairs.repeated[[index]]))

    @cached_property
    def pairings(self) -> pd.DataFrame:
        return pairing_table(self.experiment, self._by_board, self.pairs, self.sample, self.tests)

    @cached_property
    def clear_pairings(self) -> Flags:
        """Those whose score is not 50%, allowing for their number."""
        return holm(self.sample.p_value(), int((self.sample.size > 1).sum())) < ALPHA

    def pairing_gap(self, index: int) -> Gap:
        standard = Standard(ALPHA / len(self._pairings), self.experiment.within / 100)
        return pairing_gap(self.pairs, index, self._pairings[index], standard)

    @cached_property
    def effort(self) -> pd.DataFrame:
        return effort_totals(self.experiment, self.table)

    @cached_property
    def ratings(self) -> Ratings:
        return rate(self.experiment, self.pairs)

    @cached_property
    def standings(self) -> pd.DataFrame:
        table = standings_table(
            self.experiment, self.pairings, self.effort, self.ratings, self.could_be_best
        )
        return table.assign(label=table["agent"].map(self.labels))

    @cached_property
    def sheet(self) -> pd.DataFrame:
        return sheet_table(self.experiment, self.pairings, self.standings)

    @cached_property
    def ranking(self) -> list[str]:
        """Every entrant's name, the strongest first."""
        return list(self.standings["agent"])

    @cached_property
    def faults(self) -> pd.DataFrame:
        return fault_table(self.table)

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return sweeps(self.experiment)

    @cached_property
    def separate_sweeps(self) -> list[Sweep]:
        return separate_sweeps(self.experiment)

    @cached_property
    def scores(self) -> Scores:
        return Scores(self.experiment, self.pairs)

    @cached_property
    def questions(self) -> Questions:
        return Questions(self.experiment)

    @cached_property
    def contest(self) -> Contest:
        """Among the agents."""
        field, dropped = self.questions.agents, self.until.dropped if self.until else ()
        return Contest(self.scores, field, self._standard(field, 1), dropped)

    def option_contest(self, sweep: Sweep) -> Contest:
        if (key := (sweep.family, sweep.option)) not in self._option_contests:
            standard = self._standard(sweep.groups, max(len(self.separate_sweeps), 1))
            self._option_contests[key] = Contest(self.scores, sweep.groups, standard)
        return self._option_contests[key]

    def _standard(self, field: Field, contests: int) -> Standard:
        is_asked = self.experiment.until == "clear" and field in self.questions.fields
        alpha = ALPHA / self.questions.count if is_asked else best_set_alpha(field) / contests
        return Standard(alpha, self.experiment.within / 100)

    @cached_property
    def could_be_best(self) -> set[str]:
        if len(self.questions.agents) < 2 or not self.pairs.played.any():
            return set(self.questions.agents)
        return set(self.contest.candidates)

    @cached_property
    def comparer(self) -> Comparer:
        return Comparer(self.scores, self.effort, self.ratings.value)

    def _correction(self, is_asked: bool) -> Correction:
        """Comparisons and effects share one allowance for false alarms, where they differ."""
        questions = self.questions.count if is_asked and self.experiment.until == "clear" else 0
        return Correction(2 if self.separate_sweeps else 1, questions)

    @cached_property
    def comparisons(self) -> Comparisons:
        questions = self.questions
        return self.comparer.agents(questions.agents, self._correction(questions.of_agents))

    @cached_property
    def effects(self) -> Comparisons:
        is_asked = all(map(self.questions.is_of_agents, self.sweeps))
        return self.comparer.options(self.sweeps, self._correction(is_asked))

    @cached_property
    def comparison_table(self) -> pd.DataFrame:
        items = self.comparisons.items
        return self.comparisons.table(
            agent=[item.subject for item in items], baseline=[item.baseline for item in items]
        )

    @cached_property
    def effect_table(self) -> pd.DataFrame:
        items = self.effects.items
        return self.effects.table(
            agent=[item.sweep.family for item in items if item.sweep],
            option=[item.sweep.option for item in items if item.sweep],
            value=[item.subject for item in items],
            baseline=[item.baseline for item in items],
        )
