"""Where games start: a book of positions, or random ones that depend on the seed alone."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import InputError
from ..games import Game, Position
from ..text import read_text
from .mistakes import Mistakes, Where

# Seeds are dealt openings in blocks, so that a huge seed does not have to wait for every smaller
# one. No board repeats within a block, and a count of seeds never leaves the first.
SEEDS_IN_BLOCK = 2**20


def read_positions(game: Game, file: Path) -> Iterator[tuple[Where, Position]]:
    """One position a line. Blank lines are skipped, and `#` starts a comment."""
    mistakes, found = Mistakes(), False
    for number, line in enumerate(read_text(file).split("\n"), start=1):
        # A spreadsheet may have added quotes, and separators for empty cells.
        text = line.replace('"', " ").partition("#")[0]
        if not text.strip(" \t,;\u00a0"):
            continue
        where, found = Where(str(file), number), True
        try:
            yield where, Position.parse(game, text)
        except InputError as error:
            mistakes.add(where, "", error)
    mistakes.raise_any()
    if not found:
        raise InputError(f"{file}: holds no position; write one a line, as moves from the start")


def book_openings(game: Game, file: Path, seeds: Sequence[int]) -> list[str]:
    """Seed n gets position n of the book, which starts over when it runs out."""
    book = []
    for where, position in read_positions(game, file):
        if position.is_over:
            raise InputError(f"{where}: the game is already over here, so this is no opening")
        book.append(str(position))
    return [book[seed % len(book)] for seed in seeds]


def random_openings(game: Game, plies: int, seeds: Sequence[int]) -> list[str]:
    """For ascending seeds, openings that are neither finished nor won in one move."""
    if plies == 0:
        return [""] * len(seeds)
    if plies >= game.max_plies:
        raise InputError(f"{game.title} lasts at most {game.max_plies} plies; use fewer")
    from .dealing import deal  # imports Numba

    openings: list[str] = []
    for block, group in itertools.groupby(seeds, lambda seed: seed // SEEDS_IN_BLOCK):
        offsets = [seed % SEEDS_IN_BLOCK for seed in group]
        first_seed, count = block * SEEDS_IN_BLOCK, offsets[-1] + 1
        dealt = deal(game, plies, first_seed, count)
        if not len(dealt):
            raise InputError(
                f"random play finds no position of {game.title} that is still open after "
                f"{plies} plies; use fewer"
            )
        lines = (dealt[offset % len(dealt)].tolist() for offset in offsets)
        openings += (" ".join([game.move_texts[move] for move in line]) for line in lines)
    return openings
