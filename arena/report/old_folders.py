"""What the report needs for folders of release 0.1, which kept no list and no digests."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arena.model.store import FILE_NAME, NoExperiment, open_store

from . import file_names as names

_BENCH = ("search.csv", "search.md", "search.png")
_CSV = ("games.csv", "pairings.csv", "standings.csv", "comparisons.csv", "effects.csv")


def written_without_a_list(folder: Path) -> Iterator[str]:
    """Name arena's files. A known header vouches for the files that were written with it."""

    def starts(name: str, header: str) -> bool:
        with contextlib.suppress(OSError), (folder / name).open("rb") as file:
            return header.encode() in file.readline(len(header) + len("\ufeff".encode()))
        return False

    def has_rows(name: str) -> bool:
        with contextlib.suppress(OSError), (folder / name).open("rb") as file:
            return bool(file.readline() and file.readline())
        return False

    if starts("search.csv", "positions,technique,depth,nodes,seconds"):
        yield from _BENCH
    if starts(names.ACCURACY_TABLE, "agent,moves,ungraded_share,"):
        yield from (names.ACCURACY_TABLE, names.ACCURACY_PLOT)
    if starts(names.BLUNDER_TABLE, "id,agent,ply,position,played,best_moves,kind"):
        yield names.BLUNDER_TABLE
    if starts(names.GRADED_POSITIONS, "position,result,best_moves,missed_by"):
        yield names.GRADED_POSITIONS
    if not (folder / FILE_NAME).is_file():
        return
    if starts(names.GRADED_GAMES, '{"method": '):
        yield names.GRADED_GAMES
    if starts("ladder.csv", "agent,added,games,rating,"):  # it was copied without hidden files
        yield from (f"{name}.csv" for name in names.LADDER_TABLES)
    if starts("trials.csv", "trial,option."):
        yield from (*names.TUNING, names.TUNED_CONFIG)
    has_games = starts("games.csv", "id,first,second,seed,")
    if not has_games and (folder / "games.csv").exists():
        return  # a run that died before its report, among the user's files
    tables = ["win_table", "standings"]  # and those of the others that had rows
    tables += [name for name in ("comparisons", "effects") if has_rows(f"{name}.csv")]
    try:
        with open_store(folder) as store:
            plots = list(names.run_plots(experiment := store.experiment()))
            if (store.games(experiment)["fault_log"] != "").any():
                tables.append("faults")
    except NoExperiment:
        if not has_games:
            return
        plots = [p.stem for p in folder.glob("plots/*") if names.is_run_plot(f"plots/{p.name}")]
    if starts("sheet.csv", "agent,status,games,wins,draws,losses,score,"):  # a list was lost
        yield "sheet.csv"
    else:
        plots = [name for name in plots if not name.startswith(("curve_", "rating_curve"))]
    yield from (*_CSV, "win_table.md", "seed_table.md", "report.html")
    for suffix in ("md", "csv", "tex"):
        if (folder / f"tables/win_table.{suffix}").exists():
            yield from (f"tables/{name}.{suffix}" for name in tables)
    for suffix in ("png", "svg", "pdf"):
        if suffix == "png" or (folder / f"plots/head_to_head.{suffix}").exists():
            yield from (f"plots/{name}.{suffix}" for name in plots)


def grades_fit_by_count(graded: dict[str, Any], games: int, still_here: int) -> bool:
    """Say whether the run has as many games as when it was graded, and all the graded ones."""
    return (graded.get("game_count", games), len(graded["games"])) == (games, still_here)
