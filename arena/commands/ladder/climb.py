"""Playing a ladder's games, round by round, and recording each round once it is complete.

Games of an unfinished round stay in the store, and the same round is asked for again.
"""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from arena.common.errors import InputError
from arena.common.progress import Progress
from arena.model.experiment import AgentSpec, Experiment, Requirement, Version
from arena.model.kept import CannotPlay
from arena.model.store import Store
from arena.report.answer.requirement import Judgement
from arena.report.ladder.answer import judge_version
from arena.running.schedule import Schedule
from arena.running.session import RunOptions, Session
from arena.stats.findings import Findings
from arena.stats.ladder.findings import LadderFindings, meetings
from arena.stats.ladder.placing import Placing, first_round
from arena.stats.ladder.ratings import Fit, Link

from .copies import Copies, FailedInPlay

log = logging.getLogger(__name__)

_START_AGAIN = "If it cannot be mended, give the other versions to a new ladder, each as DIR@NAME."


class Climb:
    """Plays a ladder's games, numbering the versions from 0 for the oldest."""

    def __init__(self, store: Store, session: Session, copies: Copies, options: RunOptions) -> None:
        self.ladder = store.experiment()
        self._store, self._session, self._copies, self._options = store, session, copies, options
        self._left_out: set[int] = set()  # of this command's games

    def place_newcomers(self, elo: float | None) -> None:
        """Place each version that is waiting. A smaller `elo` than the newest had reopens it."""
        kept = self.ladder.kept
        due = {name: elo or each.elo for name, each in kept.items() if not each.is_placed}
        if elo and elo < kept[newest := list(kept)[-1]].elo:
            due[newest] = elo
        links = self._findings().links if due else []
        for name, wanted in due.items():
            newcomer = self._number(name)
            links = [link for link in links if link.agent != newcomer]
            try:
                links += self._place(newcomer, links, wanted) if newcomer else []
            except CannotPlay as failure:
                is_broken = isinstance(failure, FailedInPlay) and failure.name == name
                if not is_broken or kept[name].is_placed:
                    raise InputError(f"{failure}\n{name} waits for that. {_START_AGAIN}") from None
                self._withdraw(newcomer)
                message = f"{failure}\nSo it has been taken off the ladder again."
                if not self._options.skip_broken:
                    raise InputError(message) from None
                log.warning("%s", message)
            else:
                self._record(newcomer, is_placed=True, elo=wanted)

    def replay_faults(self) -> None:
        """Play again each game that had a fault. The session must be one that redoes them."""
        games, plan = self._store.games(self.ladder), list(self.ladder.plan.items())
        with _Bar("faults", shown=self._options.progress) as bar:
            for pairing in games.loc[games["fault_log"] != "", "pairing"].unique():
                (name, older), seeds = plan[pairing]
                self._play(self._number(name), {self._number(older): seeds}, bar)

    def judge(self, name: str, require: Requirement) -> Judgement:
        """Play a version against the best so far, until that shows whether it is as required."""
        names = list(self.ladder.kept)
        if len(names) == 1:
            text = f"Requirement not met: {name} is the only version, so no game can show it."
            return Judgement(require, met=False, refuted=False, text=text)
        best = self.ladder.kept[name].best_before if name == names[-1] else None
        sides = names.index(name), names.index(best or self._findings().best(but_for=name))
        match = self._stage(*sides, until="clear", require=require)
        with _Bar(f"{name} against {names[sides[1]]}", shown=self._options.progress) as bar:
            self._copies.play(self._session, match, bar.show)
        findings = Findings(match, self._store.games(match))
        self._record(max(sides), {min(sides): int(findings.seeds[0])})
        return judge_version(self._findings(), findings, require)

    def _place(self, newcomer: int, earlier: list[Link], elo: float) -> list[Link]:
        version = self.ladder.kept[self._name(newcomer)]
        if version.best_before:
            best = self._number(version.best_before)
        else:
            best = int(np.argmax(Fit(earlier).ratings))
        with _Bar(self._name(newcomer), shown=self._options.progress) as bar:
            while True:
                able = [n for n in range(newcomer) if n not in self._left_out]
                met = meetings(self.ladder, newcomer, self._store.games)
                if met:
                    placing = Placing(earlier, met, best, elo)
                    more, bar.later = placing.next_round(able), 2 * placing.seeds_left
                else:
                    more = first_round(able or [best], best)
                if not more:
                    return [meeting.link for meeting in met.values()]
                seeds = {n: count + (met[n].seeds if n in met else 0) for n, count in more.items()}
                try:
                    self._play(newcomer, seeds, bar)
                except CannotPlay as failure:
                    # The games so far must do for a verdict, if the best would only fail again.
                    is_final = bool(met) and isinstance(failure, FailedInPlay)
                    self._leave_out(failure, needed=[newcomer] if is_final else [newcomer, best])
                else:
                    self._record(newcomer, seeds, best_before=self._name(best))

    def _leave_out(self, failure: CannotPlay, needed: list[int]) -> None:
        if (version := self._number(failure.name)) in needed:
            raise failure
        log.warning("%s\nThe ladder goes on without it; its games stand.", failure)
        self._left_out.add(version)

    def _play(self, newcomer: int, seeds: Mapping[int, int], bar: "_Bar") -> None:
        stage = self._stage(newcomer, *seeds, listed_seeds=tuple(seeds.values()))
        self._copies.play(self._session, stage, bar.show)

    def _stage(self, *versions: int, **fields: Any) -> Experiment:
        """Give the experiment in which the first of these plays the others."""
        specs = (self.ladder.agents[n] for n in versions)
        agent, *others = (self._copies.copy(spec, self.ladder.kept[spec.name]) for spec in specs)
        ladder, first = self.ladder, self.ladder.kept[self._name(max(versions))].first_seed
        own = {"seeds": ladder.seeds[first:], "openings": ladder.openings[first:]}
        return ladder.stage([agent], others, **own, **fields)

    def _record(self, version: int, seeds: Mapping[int, int] = {}, **fields: Any) -> None:
        """Save the seeds that a version has played against older ones, and what else is new."""
        name, plan = self._name(version), self.ladder.plan
        for older, count in seeds.items():
            pairing = name, self._name(older)
            plan[pairing] = max(count, plan.get(pairing, 0))
        kept = {spec.name: self._copies.completed(spec, each) for spec, each in self.ladder.rungs}
        kept[name] = kept[name].model_copy(update=fields)
        self._save(zip(self.ladder.agents, kept.values(), strict=True), plan)

    def _withdraw(self, newcomer: int) -> None:
        rungs = self.ladder.rungs
        gone, _ = rungs.pop(newcomer)
        self._save(rungs, {two: n for two, n in self.ladder.plan.items() if gone.name not in two})
        self._store.forget(gone.key)

    def _save(
        self, rungs: Iterable[tuple[AgentSpec, Version]], plan: Mapping[tuple[str, str], int]
    ) -> None:
        self.ladder = self.ladder.with_rungs(rungs).with_plan(plan)
        self._store.set_experiment(self.ladder)

    def _findings(self) -> LadderFindings:
        return LadderFindings(self.ladder, self._store.games(self.ladder))

    def _number(self, name: str) -> int:
        return list(self.ladder.kept).index(name)

    def _name(self, version: int) -> str:
        return self.ladder.agents[version].name


class _Bar(Progress):
    """One count of games over several rounds."""

    def __init__(self, name: str, *, shown: bool) -> None:
        super().__init__(0, shown=shown)
        self._name = name
        self.later = 0  # the games that it seems to need, from the start of this round

    def __exit__(self, *_: object) -> None:
        self._shown &= self._done > 0  # stored games need no line
        self._total = self._done
        super().__exit__()

    def standing(self) -> str:
        return self._name

    def show(self, schedule: Schedule) -> None:
        before, played = self.done_before(schedule), schedule.pace.games
        self.update(before + played, before + max(played + schedule.unfinished, self.later))
