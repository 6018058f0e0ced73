"""Where games start: a book of positions, or random ones that depend on the seed alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.common.errors import InputError
from arena.games import Game
from arena.model.experiment import OpeningSource, digest, transpositions

from .dealing import random_openings, usual_plies
from .reading import read_positions

__all__ = ["Openings", "at_random", "from_book", "random_openings", "usual_plies"]


class Openings(NamedTuple):
    """These two fields of an `Experiment`."""

    openings: tuple[str, ...]
    source: OpeningSource


def at_random(game: Game, plies: int, seeds: Sequence[int], *, chosen: bool = False) -> Openings:
    return Openings(tuple(random_openings(game, plies, seeds)), OpeningSource(chosen=chosen))


def from_book(
    game: Game,
    file: Path,
    seeds: Sequence[int],
    first_column: int | None = None,
    *,
    shuffle: bool | None = None,
) -> Openings:
    """Seed n gets position n of the book, which starts over when it runs out.

    Neighbours in a book are often alike, so by default one that the seeds do not cover is shuffled.
    """
    positions = read_positions(game, file, first_column, "openings: {{..., first_column: {}}}")
    for where, position in positions.items():
        if not position.history:
            raise InputError(f"{where}: has no moves; remove the line, or start it with #")
        if position.is_over:
            raise InputError(f"{where}: the game is already over here, so this is no opening")
    book = list(positions.values())
    places = [seed % len(book) for seed in seeds]
    if shuffle is None:
        shuffle = len(set(places)) < len(book)
    if shuffle:  # by a hash, so that the order is the same everywhere and for any seeds
        book = [book[place] for place in sorted(range(len(book)), key=digest)]
    used = {place: book[place] for place in places}
    texts = {place: str(position) for place, position in used.items()}
    source = OpeningSource(
        book=file.name,
        size=len(book),
        shuffled=shuffle,
        transpositions=transpositions(used.values()),
    )
    return Openings(tuple(texts[place] for place in places), source)
