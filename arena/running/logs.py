"""Writing what agents with `log: true` print into their files in the run folder."""

from collections.abc import Mapping
from pathlib import Path

from arena.common.errors import ArenaError
from arena.model.experiment import Pairing
from arena.model.records import SEATS, columns_of

from .pairing_queue import SEATINGS, GameSlot
from .workers.batch import Played

_OUTCOMES = {"first": ("won", "lost"), "second": ("lost", "won"), "draw": ("drew", "drew")}


def add_to_logs(
    files: Mapping[str, list[Path]], pairing: Pairing, games: list[GameSlot], played: Played
) -> None:
    """`files` are by key: agents that are the same share their games."""
    for side, (agent, other) in enumerate((pairing, pairing[::-1])):
        if not agent.has_log:
            continue
        parts = []
        for game, row, printed in zip(games, played.rows, played.printed, strict=False):
            seed, result, ending = columns_of("seed", "result", "ending")(row)
            is_swapped = game % SEATINGS
            seat = 1 - side if is_swapped else side
            fault = "" if ending == "normal" else f" ({ending.replace('_', ' ')})"
            parts.append(
                f"== seed {seed}, as {SEATS[seat]} player against {other.name}: "
                f"{_OUTCOMES[result][seat]}{fault} ==\n"
            )
            if printed[side]:
                parts.append(printed[side].removesuffix("\n") + "\n")
        for file in files.get(agent.key, ()):
            _append(file, "".join(parts))


def _append(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(exist_ok=True)
        with file.open("a", encoding="utf-8", errors="replace", newline="") as log:
            log.write(text)
    except OSError as error:
        raise ArenaError(f"cannot write {file}: {error.strerror}") from None
