"""Pages of one file each, which work offline: report.html, and one to hand back to each student."""

from .hand_back import AgentPages
from .run import run_page

__all__ = ["AgentPages", "run_page"]
