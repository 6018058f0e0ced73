"""Recognising arena's files in a folder that has no list of them, as release 0.1 left it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from arena.model.store import FILE_NAME, NoExperiment, open_store

from . import names


def written_without_a_list(folder: Path) -> Iterator[str]:
    """One file tells of those that were written along with it."""

    def starts(name: str, header: str) -> bool:
        with contextlib.suppress(OSError), (folder / name).open("rb") as file:
            return header.encode() in file.readline(len(header) + len("\ufeff".encode()))
        return False

    def has_rows(name: str) -> bool:
        with contextlib.suppress(OSError), (folder / name).open("rb") as file:
            return bool(file.readline() and file.readline())
        return False

    if starts("search.csv", "positions,technique,depth,nodes,seconds"):
        yield from names.BENCH
    if starts(names.ACCURACY_TABLE, "agent,moves,ungraded_share,"):
        yield from (names.ACCURACY_TABLE, names.ACCURACY_PLOT)
    if starts(names.BLUNDERS, "id,agent,ply,position,played,best_moves,kind"):
        yield names.BLUNDERS
    if starts(names.GRADED_POSITIONS, "position,result,best_moves,missed_by"):
        yield names.GRADED_POSITIONS
    if not (folder / FILE_NAME).is_file():
        return
    if starts(names.GRADED_GAMES, '{"method": '):
        yield names.GRADED_GAMES
    if starts("trials.csv", "trial,option."):
        yield from (*names.TUNING, names.TUNED_CONFIG)
    has_games = starts("games.csv", "id,first,second,seed,")
    if not has_games and (folder / "games.csv").exists():
        return  # a run that died before its report, among the user's files
    tables = ["win_table", "standings"]  # and those of the others that had rows
    tables += [name for name in ("comparisons", "effects") if has_rows(f"{name}.csv")]
    try:
        with open_store(folder) as store:
            plots = names.plot_names(experiment := store.experiment())
            if (store.games(experiment)["fault_log"] != "").any():
                tables.append("faults")
    except NoExperiment:
        if not has_games:
            return
        plots = [p.stem for p in folder.glob("plots/*") if names.is_run_plot(f"plots/{p.name}")]
    if starts(names.SHEET, "agent,status,games,wins,draws,losses,score,"):  # a list was lost
        yield names.SHEET
    else:
        plots = [name for name in plots if not name.startswith(names.CURVES)]
    yield from {*names.RUN} - {names.SHEET}
    for suffix in set(names.TABLE_FORMATS.values()):
        if (folder / f"tables/win_table.{suffix}").exists():
            yield from names.table_files([suffix], tables)
    for suffix in names.PLOT_FORMATS.values():
        if suffix == "png" or (folder / f"plots/head_to_head.{suffix}").exists():
            yield from names.plot_files(plots, [suffix])
