"""A chess run's games in Portable Game Notation, which every chess program reads."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from arena.games import Opening, Position
from arena.games.shipped.chess import CHESS, lines, san
from arena.native.jit import Kernel

if TYPE_CHECKING:
    import pandas as pd

_RESULTS = {"first": "1-0", "second": "0-1", "draw": "1/2-1/2"}
_TERMINATIONS = {
    "normal": "normal",
    "timeout": "time forfeit",
    "illegal_move": "rules infraction",
    "crash": "abandoned",
}
_PLIES_WORTH_COMPILING = 20_000  # Python spells so many while Numba is imported
_LINE = re.compile(r"(.{1,79})(?: |$)")


def games_as_pgn(games: "pd.DataFrame", event: str) -> Iterator[str]:
    """Give the text of each row of games.csv, in their order."""
    spell: Callable[..., None] = cast(Kernel, san.spell).py_func
    if games["plies"].sum() > _PLIES_WORTH_COMPILING:
        spell = CHESS.kernel(san.spell, np.zeros(0, np.int64))
    numbers = {text: number for number, text in enumerate(CHESS.move_texts)}
    for row in cast(Any, games.itertuples()):
        played, result = Opening(row.moves), _RESULTS[row.result]
        start: Any = Position.set_up(CHESS, played.origin).state
        moves = np.fromiter(map(numbers.__getitem__, played.moves), np.int64)
        spell(start, moves)
        text = lines.numbered(list(map(san.text_of, moves.tolist())), start.ply)
        tags = {
            "Event": event,
            "Site": "?",
            "Date": "????.??.??",
            "Round": row.seed,
            "White": row.first,
            "Black": row.second,
            "Result": result,
            **({"SetUp": 1, "FEN": played.origin} if played.origin else {}),
            "Termination": _TERMINATIONS[row.ending],
            "PlyCount": row.plies,
            "GameId": row.id,
        }
        yield "".join(f'[{name} "{_escaped(str(value))}"]\n' for name, value in tags.items())
        yield "\n" + "\n".join(_LINE.findall(f"{text} {result}".lstrip())) + "\n\n"


def _escaped(text: str) -> str:
    printable = text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
    return printable.replace("\\", "\\\\").replace('"', '\\"')
