"""Pages of one file each, which work offline: report.html, and one for each agent."""

from .of_agent import AgentPages
from .of_run import Page

__all__ = ["AgentPages", "Page"]
