"""Tables, plots and the page: formatting only."""

from ..results import Results
from .files import write_text


def write(results: Results, tables: str | None = None, plots: str = "png") -> None:
    for name in ("games", "pairings", "standings", "comparisons", "effects"):
        write_text(results.folder / f"{name}.csv", [getattr(results, name).to_csv(index=False)])


def summary(results: Results) -> str:
    return f"{results.pairings.iloc[:, :10].to_string(index=False)}\n\nFiles: {results.folder}"
