"""Tables, plots and the page: formatting only."""

from .folder import mark_out_of_date, write
from .names import run_files
from .ownership import writing_in
from .summary import summary

__all__ = ["mark_out_of_date", "run_files", "summary", "write", "writing_in"]
