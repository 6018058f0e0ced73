"""Tables, plots and the page: formatting only."""

from .folder import write
from .summary import summary

__all__ = ["summary", "write"]
