"""What a tuning found, as Python values and as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from arena.common.text import plural, shorten, value_text
from arena.report.answer.wording import percent
from arena.report.names import TUNED_CONFIG
from arena.report.results import Results
from arena.report.tables.escape import one_line
from arena.report.tables.table import Table
from arena.stats.interval import Estimate

from .export import inline

if TYPE_CHECKING:  # it imports Optuna
    from .search import Trial

_LONGEST_AGENT = 500  # characters shown; the config has it in full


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


def trial_table(trials: Sequence["Trial"], winner: "Trial") -> pd.DataFrame:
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
