"""All the statistics of one run, each computed once and only when needed."""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from arena.games import Opening
from arena.model.experiment import Experiment
from arena.model.names import agent_labels, family_labels
from arena.model.upgrade import is_from_before_0_3

from . import frames
from .contests import Comparisons, Contest, Field, Questions, best_set_alpha, joined
from .costs import Costs
from .frames import from_both_sides, with_own_paths
from .gaps import Gap, Margin, Standard
from .interval import ALPHA, Estimate
from .pairs import Indices, Pairs, by_board
from .ratings import Ratings, rate
from .scores import Rows, Scores, Side
from .stopping import stopping_rule
from .sweeps import Sweep, separate_sweeps, sweeps

_DECIMALS = 9  # so that equal agents keep their order on every machine


class Findings:
    def __init__(self, experiment: Experiment, table: pd.DataFrame) -> None:
        """Games past the point where the run's rule stops are left out."""
        self.experiment = experiment
        self.rule = stopping_rule(experiment)
        self.seeds = self._replay(table)  # how many count in each pairing
        last_seed = np.array(experiment.seeds)[self.seeds - 1]
        kept = table["seed"].to_numpy() <= last_seed[table["pairing"].to_numpy()]
        table = table if kept.all() else table[kept].reset_index(drop=True)
        self.table = with_own_paths(experiment, table)
        self._within = experiment.within / 100
        self._option_contests: dict[tuple[str, str], Contest] = {}

    def _replay(self, table: pd.DataFrame) -> Indices:
        """Show the rule all the stored games, and give the seeds that it then asks for."""
        experiment, rule = self.experiment, self.rule
        if not rule.reads_games:
            return rule.seeds
        stored = Pairs.of(experiment, by_board(experiment, table))
        rule.advance(stored.read, range(len(rule.pairings)))
        # Those releases weighted openings that vary otherwise, and so stopped elsewhere.
        varies = is_from_before_0_3(experiment) and stored.varied.any() and stored.board.any()
        return np.maximum(rule.seeds, stored.played) if varies else rule.seeds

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
    def boards(self) -> set[int]:
        """The different openings that were played, each as the column of its first seed."""
        return set(
            self.pairs.board[np.flatnonzero(~np.isnan(self.pairs.score).all(axis=0))].tolist()
        )

    def has_run_out(self, gap: Gap, seeds: int = 0) -> bool:
        """Whether a gap's games repeat for want of openings, or would within so many seeds."""
        source, every = self.experiment.source, len(set(self.experiment.boards()))
        if not gap.overall.by_seed.repeated.all() or not self.is_finished:
            return False
        is_all = every < len(self.experiment.seeds) or source.is_census or every == source.size
        return is_all or (bool(seeds) and not source.chosen and source.size < seeds)

    @property
    def more_openings(self) -> dict[str, int | None]:
        """The change to the config that gives more: arena's own choice, or else longer ones."""
        plies = Opening(self.experiment.openings[0]).plies
        return {"openings": plies + 2 if self.experiment.source.chosen else None}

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
        gaps = self.questions.beside_baseline(self.scores, self._within, clear)
        return dict(sorted(gaps.items(), key=lambda item: -np.nan_to_num(item[1].overall.value)))

    @cached_property
    def yardstick(self) -> Indices:
        """The opponents against which the answer scores the agents."""
        gap = self.contest.nearest_gap
        if gap.mutual:
            return np.arange(len(self.experiment.entrants))
        return self.shown(gap).places

    def shown(self, gap: Gap) -> Margin:
        """Give the margin of two agents that goes with the answer's table."""
        return gap.shown if self._has_one_yardstick else gap.overall

    @cached_property
    def _has_one_yardstick(self) -> bool:
        """Whether the closest opponent alone would give the answer that all of them give."""
        contest, among = self.contest, self.contest.nearest_gap.shown.places
        if gaps := self.beside_baseline.values():
            return all(np.array_equal(gap.shown.places, among) for gap in gaps)
        scores = self._scores_against(among)
        return max(scores, key=scores.__getitem__) in contest.candidates

    @cached_property
    def yardstick_scores(self) -> dict[str, float]:
        return self._scores_against(self.yardstick)

    def _scores_against(self, among: Indices) -> dict[str, float]:
        scores = from_both_sides(self.pairings).dropna(subset="score")
        scores = scores[scores["opponent"].isin(self.scores.names(among))]
        means = scores.groupby("agent")["score"].mean().round(_DECIMALS)
        return {name: means.get(name, -1) for name in self.questions.agents}

    def result(self, agents: Side) -> Estimate:
        """Give some agents' score against the `yardstick`, each pairing with equal weight."""
        parts = [self.scores.of(agent).against(self.yardstick) for agent in agents]
        each = joined(self.pairs.mean(rows.values, rows.repeated) for rows in parts)
        if np.isnan(each).all():
            return Estimate(math.nan, math.nan, math.nan)
        value, sample = float(np.nanmean(each)), Rows.join(parts).pooled().sample(self.pairs)
        (low,), (high,) = sample.interval()
        return Estimate(
            value, *((value, value) if low == high else (min(low, value), max(high, value)))
        )

    @property
    def lead_in_match(self) -> Estimate:
        """The edge over 50% in the only pairing, as its table has it."""
        return Estimate(*(self.pairings[["score", "score_low", "score_high"]].iloc[0] - 0.5))

    @property
    def has_settled_its_questions(self) -> bool:
        return self.rule.settles_questions and self.rule.ended == "settled"

    def option_contest(self, sweep: Sweep) -> Contest:
        """Give the contest among the values of a swept option."""
        if (key := (sweep.family, sweep.option)) not in self._option_contests:
            standard = self._standard(sweep.groups, max(len(self.separate_sweeps), 1))
            self._option_contests[key] = Contest(self.scores, sweep.groups, standard)
        return self._option_contests[key]

    def _standard(self, field: Field, contests: int) -> Standard:
        if self.rule.settles_questions and field in self.questions.fields:
            return Standard(ALPHA / self.questions.count, self._within)
        return Standard(best_set_alpha(field) / contests, self._within)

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
            self._within,
            tables=2 if self.separate_sweeps else 1,  # otherwise the two say the same
            questions=questions.count if are_asked and is_judged else 0,
            baseline=questions.agents[questions.baseline][""] if questions.baseline else None,
        )

    # The tables.

    @cached_property
    def pairings(self) -> pd.DataFrame:
        table = frames.pairing_table(self.rule.pairings, self._by_board, self.pairs, self.outcomes)
        return table.assign(**self.rule.columns())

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
    def faults(self) -> pd.DataFrame:
        return frames.fault_table(self.table)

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
