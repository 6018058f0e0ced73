"""A chess run's games in Portable Game Notation, which every chess program reads."""

import json
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from arena.agent import WIN_SCORE
from arena.agent.base import is_a_mate
from arena.games import Opening, Position
from arena.games.shipped.chess import CHESS, lines, san
from arena.model.experiment import Experiment
from arena.native.jit import Kernel

if TYPE_CHECKING:
    import pandas as pd

_RESULTS = {"first": "1-0", "second": "0-1", "draw": "1/2-1/2"}
_TERMINATIONS = {
    "normal": "normal",
    "timeout": "time forfeit",
    "illegal_move": "rules infraction",
    "crash": "abandoned",
    "adjudication": "adjudication",
}
_PLIES_WORTH_COMPILING = 20_000  # Python spells so many while Numba is imported
_LINE = re.compile(r"(.{1,79})(?: (?![\d.]+s\})|$)")  # a comment is not broken


def games_as_pgn(experiment: Experiment, games: "pd.DataFrame", event: str) -> Iterator[str]:
    """Give the text of each row of `Store.games`, in their order."""
    spell: Callable[..., None] = cast(Kernel, san.spell).py_func
    if games["plies"].sum() > _PLIES_WORTH_COMPILING:
        spell = CHESS.kernel(san.spell, np.zeros(0, np.int64))
    numbers = {text: number for number, text in enumerate(CHESS.move_texts)}
    clocks = {a.name: a.limits_under(experiment.limits).clock for a in experiment.entrants}
    for row in cast(Any, games.itertuples()):
        played, result = Opening(row.moves), _RESULTS[row.result]
        start: Any = Position.set_up(CHESS, played.origin).state
        moves = np.fromiter(map(numbers.__getitem__, played.moves), np.int64)
        spell(start, moves)
        words = list(map(san.text_of, moves.tolist()))
        if row.move_log:
            log = json.loads(row.move_log)
            comments = ["{book}"] * (len(words) - len(log)) + [_comment(*entry) for entry in log]
            words = list(map(" ".join, zip(words, comments, strict=True)))
        text = lines.numbered(words, start.ply)
        tags = {
            "Event": event,
            "Site": "?",
            "Date": "????.??.??",
            "Round": row.seed,
            "White": row.first,
            "Black": row.second,
            "Result": result,
            **({"SetUp": 1, "FEN": played.origin} if played.origin else {}),
            **_time_controls(clocks[row.first], clocks[row.second]),
            "Termination": _TERMINATIONS.get(row.reason) or _TERMINATIONS[row.ending],
            "PlyCount": row.plies,
            "GameId": row.id,
        }
        yield "".join(f'[{name} "{_escaped(str(value))}"]\n' for name, value in tags.items())
        yield "\n" + "\n".join(_LINE.findall(f"{text} {result}".lstrip())) + "\n\n"


def _comment(score: int | None, depth: int, milliseconds: int) -> str:
    """Write a move's search as Cute Chess and fastchess do: {+0.31/12 0.104s}, or +M5 in plies."""
    time = f"{milliseconds / 1000:.3f}s"
    if score is None:
        return f"{{/{depth} {time}}}" if depth else f"{{{time}}}"
    if is_a_mate(score):
        return f"{{{'+' if score > 0 else '-'}M{WIN_SCORE - abs(score)}/{depth} {time}}}"
    return f"{{{score / 100:+.2f}/{depth} {time}}}"


def _time_controls(white: str | None, black: str | None) -> dict[str, str]:
    if white == black:
        return {"TimeControl": white} if white else {}
    return {"WhiteTimeControl": white or "-", "BlackTimeControl": black or "-"}


def _escaped(text: str) -> str:
    printable = text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
    return printable.replace("\\", "\\\\").replace('"', '\\"')
