"""A heuristic as tables, which are filled by calling it:

    empty      = f(no pieces)
    cell[c, v] = f(v on c alone) - empty
    line[L, p] = f(pattern p on L alone) - empty - the cell terms of its pieces

If f is a sum over cells and lines, then f(board) is exactly the sum of the board's terms.
Entries are whole numbers of a small unit, so that the order of adding them cannot matter.
"""

import contextlib
import math
from collections.abc import Callable, Sequence
from time import monotonic

import numpy as np

from arena.common.alarm import NeverReturned, stop_after
from arena.native import cache

from .layout import Board
from .samples import Leaf
from .terms import Pieces, Terms

UNITS = 256  # in a score of 1
LARGEST_TOTAL = 2**52  # in units; a float holds it exactly
MISSING = 2 * LARGEST_TOTAL  # an entry that is not filled yet, which shows in any total

_SECONDS_FOR_A_PROBE = 5
_MILLISECONDS_TO_FILL_AHEAD = 6000
_ENTRIES_A_SAVED_CALL = 2000  # saving so many takes about as long as one call

Score = Callable[[Leaf], float | None]  # None where it fails


class NotASum(Exception):
    """With the reason, in words that follow "because"."""


class Tables:
    """`example` lends the probes all but their boards. With `by_turn`, each `to_move` has a set."""

    def __init__(
        self, score: Score, terms: Terms, example: Leaf, key: object, *, by_turn: bool
    ) -> None:
        self.terms, self._score, self._example = terms, score, example
        self._key = (key, terms.size, by_turn)
        self._all = np.full((1 + by_turn, terms.size), MISSING)
        self._turns = (1, 2) if by_turn else (1,)
        self._unsaved = 0
        self.checks = 0  # in play, in all processes so far
        self._milliseconds_to_fill = _MILLISECONDS_TO_FILL_AHEAD  # that are left

    def entries(self, to_move: int) -> Board:
        entries: Board = self._all[(to_move - 1) % len(self._all)]
        return entries

    def total(self, board: Board, to_move: int) -> int:
        """In units. It fills what is missing, and raises `NotASum` if it cannot."""
        entries, places = self.entries(to_move), self.terms.places(board)
        for term in np.flatnonzero(entries[places] == MISSING).tolist():  # cells before lines
            contents = ((cell, board.item(cell)) for cell in self.terms.cells_of[term])
            self._fill(term, {cell: content for cell, content in contents if content}, to_move)
        return int(entries[places].sum())

    def check(self, leaf: Leaf, looked_up: float | None = None) -> None:
        """Raise `NotASum` unless the function itself gives the same."""
        if not self.terms.covers(leaf.board):
            return
        if (score := self._score(leaf)) is None:
            raise NotASum("it fails in some positions")
        if looked_up is None:
            looked_up = self.total(leaf.board, leaf.to_move) / UNITS
        if score != looked_up:
            total = f"cells and lines add up to {looked_up:.15g}"
            raise NotASum(f"it gives {score:.15g} on a board whose {total}")

    def fill_ahead(self, leaves: Sequence[Leaf], deadline: float) -> None:
        """Before any search needs them. Over all processes, it takes a few seconds at most."""
        if not self._milliseconds_to_fill:
            return
        started = monotonic()
        deadline = min(deadline, started + self._milliseconds_to_fill / 1000)
        for term, pieces in self.terms.likeliest_patterns([leaf.board for leaf in leaves]):
            for to_move in self._turns:
                self._try_to_fill(term, pieces, to_move)
            if (now := monotonic()) > deadline:
                spent = math.ceil(1000 * (now - started))
                self._milliseconds_to_fill = max(0, self._milliseconds_to_fill - spent)
                break
        else:
            self._milliseconds_to_fill = 0
        self.save()

    def load(self) -> bool:
        """Add what is on disk. Only tables that have passed their first checks are ever there."""
        if (saved := cache.read("tables", self._key)) is None:
            return False
        checks, milliseconds = (words := np.frombuffer(saved, np.int64))[:2].tolist()
        np.copyto(self._all, words[2:].reshape(self._all.shape), where=self._all == MISSING)
        self.checks = max(self.checks, checks)
        self._milliseconds_to_fill = min(self._milliseconds_to_fill, milliseconds)
        return True

    def save(self) -> None:
        self.load()  # other workers fill them too
        header = np.array([self.checks, self._milliseconds_to_fill], np.int64)
        cache.write("tables", self._key, header.tobytes() + self._all.tobytes())
        self._unsaved = 0

    @property
    def is_worth_saving(self) -> bool:
        return self._unsaved * _ENTRIES_A_SAVED_CALL >= self._all.size

    def _try_to_fill(self, term: int, pieces: Pieces, to_move: int) -> None:
        """A failure is no doubt until a search asks for that entry."""
        if self.entries(to_move)[self.terms.place(term, pieces)] == MISSING:
            with contextlib.suppress(NotASum):
                self._fill(term, pieces, to_move)

    def _fill(self, term: int, pieces: Pieces, to_move: int) -> None:
        """The entries for the empty board and for each piece must be there already."""
        terms, entries, entry = self.terms, self.entries(to_move), 0
        is_line = len(terms.cells_of[term]) > 1
        # An empty cell adds nothing, and nor does a line with a single piece.
        if term == 0 or len(pieces) >= (2 if is_line else 1):
            alone = np.zeros_like(self._example.board)
            alone.put(list(pieces), list(pieces.values()))
            before = [0] if term else []
            before += [terms.place(1 + cell, pieces) for cell in pieces if is_line]
            entry = self._probe(alone, to_move) - sum(map(entries.item, before))
        if abs(entry) * len(terms.cells_of) >= LARGEST_TOTAL:
            raise NotASum("its scores are too large to be added up exactly")
        entries[terms.place(term, pieces)] = entry
        self._unsaved += 1

    def _probe(self, board: Board, to_move: int) -> int:
        """No game has such a board, so a function that is sound may fail on it, or even loop."""
        probe = self._example._replace(board=board, to_move=to_move)
        try:
            score = stop_after(_SECONDS_FOR_A_PROBE, self._score, probe)
        except NeverReturned:
            score = None
        if score is None or not math.isfinite(score * UNITS):
            raise NotASum("it gives no finite score on some board with hardly any pieces")
        if not (score * UNITS).is_integer():
            raise NotASum(f"fractions such as its {score:.6g} round differently in another order")
        return int(score * UNITS)
