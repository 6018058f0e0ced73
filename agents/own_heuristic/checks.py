"""Checking tables against their function: before play, and after every game."""

import itertools
from collections.abc import Iterable

from arena.agent.user_code import Observed
from arena.games import Game
from arena.native import cache

from .samples import Leaf, samples
from .tables import NotASum, Score, Tables
from .terms import LONGEST_LINE, has_short_lines, terms_to_try

_EARLY_CHECKS = 5000  # until so many have passed, every sample is checked
_LEAST_CHECKS, _NODES_A_CHECK = 16, 50_000  # of a game, from then on


def checked_tables(score: Score, game: Game, key: object, *, by_turn: bool) -> Tables:
    """From the disk, or new ones that agree on every sample. Raises `NotASum`."""
    leaves = [sample.leaf for sample in samples(game)]
    candidates = [
        Tables(score, terms, leaves[0], key, by_turn=by_turn)
        for terms in terms_to_try(game, [leaf.board for leaf in leaves])
    ]
    if saved := next((tables for tables in candidates if tables.load()), None):
        return saved
    reason = "its board is too large"
    for tables in candidates:
        try:
            for leaf in leaves:
                tables.check(leaf)
        except NotASum as error:
            reason = str(error)
        else:
            tables.save()
            return tables
    if not has_short_lines(game):
        reason = f"it is no sum over cells, and lines here have over {LONGEST_LINE} cells"
    raise NotASum(reason)


def check_a_game(tables: Tables, looked_up: Iterable[tuple[Leaf, float]], nodes: int) -> None:
    """Raises `NotASum`. Otherwise, what the game added to the tables is kept."""
    is_early = tables.checks < _EARLY_CHECKS
    most = None if is_early else _LEAST_CHECKS + nodes // _NODES_A_CHECK
    for leaf, score in itertools.islice(looked_up, most):
        tables.check(leaf, score)
        tables.checks += 1
    if is_early or tables.is_worth_saving:
        tables.save()


def drop_for_good(name: str, reason: str) -> Observed:
    cache.write_note(name, reason)
    return Observed(wrong_tables=frozenset([name]))


def why_dropped(name: str) -> str | None:
    """By any run on this machine."""
    return cache.read_note(name)
