"""Which games a page has room for."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from arena.games import Game, Position
from arena.stats.pairs import agent_points

_CELLS_DRAWN = 600_000  # over all plies of all games: about half a second of work
_CELLS_FOR_RULES = 100  # what a ply of rules that run as Python costs at least
_MOST_GAMES = 4000
_SAME_GAME = ["pairing", "agent_first", "moves", "ending", "first_faults", "second_faults"]


def sample_games(
    games: pd.DataFrame,
    game: Game,
    *,
    required: Collection[str] = (),
    preferred: Collection[str] = (),
    share: float = 1,
) -> pd.DataFrame:
    """Different games, each with the `times` that it was played, within a `share` of the room.

    Each pairing's wins, draws and losses get equal room, and one game at least. In it, the games
    with a fault or a `preferred` id take turns with the others, each from the lowest seed.
    """
    if games.empty:
        return games.assign(times=0)
    games = _without_repeats(games, required)
    is_plain = (games["fault_log"] == "") & ~games["id"].isin(preferred)
    result = games.groupby([games["pairing"], agent_points(games)]).ngroup()
    turn = 2 * games.groupby([result, is_plain]).cumcount() + is_plain
    rank = turn.groupby(result).rank(method="first").to_numpy(int)

    games_up_to_rank = np.cumsum(np.bincount(rank))[1:]
    last_rank = max(int((games_up_to_rank <= share * _room(games, game)).sum()), 1)
    return games[(rank <= last_rank) | games["id"].isin(required)]


def _without_repeats(games: pd.DataFrame, required: Collection[str]) -> pd.DataFrame:
    """Keep one of each set of identical games: a required one, or else the first."""
    same = games.groupby(_SAME_GAME, sort=False).ngroup()
    is_required = games["id"].isin(required)
    is_kept = is_required | ~(same.duplicated() | same.isin(same[is_required]))
    return games[is_kept].assign(times=np.bincount(same)[same[is_kept]])


def _room(games: pd.DataFrame, game: Game) -> float:
    """How many games like these a page has room for."""
    cells = len(game.squares()) or len(Position.parse(game).text)
    cells_a_game = max(games["plies"].mean(), 1) * max(cells, game.is_external * _CELLS_FOR_RULES)
    return float(min(_CELLS_DRAWN / cells_a_game, _MOST_GAMES))
