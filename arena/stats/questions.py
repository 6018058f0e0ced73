"""What a run asks: about pairings, about its agents, or about the values of swept options."""

import math

from arena.model.experiment import Experiment

from .contest import Field, field_of
from .sweeps import Sweep, separate_sweeps


class Questions:
    def __init__(self, experiment: Experiment) -> None:
        self.agents = field_of(experiment.agents)
        self.of_pairings = len(self.agents) == 1 or len(experiment.pairings) == 1
        self.options: list[Sweep] = []
        if not self.of_pairings:
            self.options = list(filter(self.is_of_agents, separate_sweeps(experiment)))
        one_sweep = all(len(sweep.agents) == len(self.agents) for sweep in self.options)
        only_options = bool(self.options and one_sweep and experiment.opponents)
        self.of_agents = not (self.of_pairings or only_options)
        # A leader is picked by its results, so any couple might have become a question.
        couples = sum(math.comb(len(field), 2) for field in self.fields)
        self.count = len(experiment.pairings) if self.of_pairings else couples

    @property
    def fields(self) -> list[Field]:
        """Each asks which of its members is the best."""
        options = [sweep.groups for sweep in self.options]
        return [self.agents, *options] if self.of_agents else list(options)

    def is_of_agents(self, sweep: Sweep) -> bool:
        """An opponent may be swept too."""
        return sweep.agents[0].name in self.agents
