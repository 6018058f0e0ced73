"""What an agent type is. The types themselves are plug-ins: ours are in `arena_agents`."""

from .base import WIN_SCORE, Agent, Analysis, Decision, Fault, Randomness
from .options import OptionContext, Options
from .registry import agent_type, agent_type_names

__all__ = [
    "WIN_SCORE",
    "Agent",
    "Analysis",
    "Decision",
    "Fault",
    "OptionContext",
    "Options",
    "Randomness",
    "agent_type",
    "agent_type_names",
]
