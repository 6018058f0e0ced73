"""A chess position as the inputs of a traced program: its squares, and then some probes."""

from collections.abc import Callable, Sequence
from typing import Any

import chess

from arena.games import Game
from arena.games.shipped.chess.squares import SQUARES

from ...tracing import words
from ...tracing.choices import maybe
from ...tracing.interpreter import Tracer
from ...tracing.library import by_tracing
from ...tracing.listing import by_table
from ...tracing.symbols import Unknown, Untraceable, Variable, Word
from ...tracing.tables import lift, listed
from ..calling.leaf import Leaf
from ..running.frames import Frame
from . import model
from .lookup import code_at
from .probes import SIZES, Probe, measure

_PIECES = [None, *map(chess.Piece.from_symbol, "PNBRQKpnbrqk")]  # by `code_at`
_VALUES = (chess.Piece, chess.Move)  # whose methods are pure


class ChessInputs:
    cells = changing_cells = SQUARES

    def __init__(self, game: Game) -> None:
        self.game = game
        self.probes: dict[tuple[int, int, int], Variable] = {}
        self._variables = [Variable(len(_PIECES)) for _ in range(SQUARES)]
        self._masks: dict[tuple[Any, ...], Any] = {}
        models: dict[Any, Callable[..., Any]] = {
            model.probe: self._probe,
            model.mask_of: self._mask_of,
            model.squares_in: _squares_in,
            model.mask_from: lambda tracer, bits: words.from_bits(bits),
            model.present: _present,
            model.unknown: lambda tracer, what: Unknown(Untraceable(f"it reads {what}")),
            int.bit_count: _bit_count,
            **{real: by_tracing(own) for real, own in model.IN_PLACE_OF.items()},
        }
        self._models = {id(function): each for function, each in models.items()}

    def variables(self) -> list[Variable]:
        """Give the list that grows by each new probe."""
        return self._variables

    def leaf(self, variables: Sequence[Variable], frame: Frame, tracer: Tracer) -> Leaf:
        """Make the leaf that stands for every position with this side to move."""
        cells = tuple(listed(variable, _PIECES) for variable in variables[:SQUARES])
        board = tracer.call(model.Board, cells, frame.to_move == 1)
        last_move: Any = Unknown(Untraceable("it is given the last move"))
        return Leaf(last_move, frame.to_move, frame.side, last_move, frame.seat, (), (), board)

    def codes(self, leaf: Leaf) -> list[int] | None:
        """Give the inputs' values, unless one has none."""
        state = leaf.position.state
        values = [measure(state, leaf.last_move, *probe) for probe in self.probes]
        if any(
            value >= each.size for value, each in zip(values, self.probes.values(), strict=True)
        ):
            return None
        return [*(code_at(state.board, square) for square in range(SQUARES)), *values]

    def model_of(self, function: Any) -> Callable[..., Any] | None:
        if found := self._models.get(id(function)):
            return found
        if type(function) not in _CALLABLES or function.__module__ != chess.__name__:
            return None
        owner = getattr(function, "__self__", None)
        if owner is None and (function in _VALUES or "." not in function.__qualname__):
            return _pure(function)
        if isinstance(owner, _VALUES) or any(owner is each for each in _VALUES):
            return _pure(function)
        raise Untraceable(f"it calls python-chess's `{function.__name__}`, which has no model here")

    def _probe(self, tracer: Tracer, probe: Probe, first: Any = 0, second: Any = 0) -> Any:
        def known(a: Any, b: Any) -> Any:
            if not (0 <= a < SQUARES and 0 <= b < SQUARES):
                tracer.fail(None)
            if (key := (int(probe), int(a), int(b))) not in self.probes:
                self.probes[key] = Variable(SIZES[probe])
                self._variables.append(self.probes[key])
            return listed(self.probes[key], range(SIZES[probe]))

        return tracer.split(first, lambda a: tracer.split(second, lambda b: known(a, b)))

    def _mask_of(self, tracer: Tracer, kind: Any, colour: Any) -> Any:
        def known(*key: Any) -> Any:
            if key not in self._masks:
                cells = (listed(variable, _PIECES) for variable in self._variables[:SQUARES])
                self._masks[key] = words.from_bits([lift(_is_such, cell, *key) for cell in cells])
            return self._masks[key]

        return tracer.split(kind, lambda a: tracer.split(colour, lambda b: known(a, b)))


_CALLABLES = (type, type(chess.square), type(chess.Move.null))


def _is_such(piece: chess.Piece | None, kind: int | None, colour: bool | None) -> bool:
    return bool(piece and kind in (None, piece.piece_type) and colour in (None, piece.color))


def _squares_in(tracer: Tracer, mask: Any) -> Any:
    def listed_for(known: Any) -> Any:
        bits = words.bits_of(known)
        if bits is None or bits[-1] is not False:
            raise Untraceable("it goes through the bits of a number that is no bitboard")
        return _present(tracer, bits, range(len(bits)))

    return tracer.split_choices(mask, listed_for)


def _present(tracer: Tracer, conditions: Any, items: Any) -> list[Any]:
    pairs = zip(conditions, items, strict=True)
    return tracer.made([maybe(guard, item) for guard, item in pairs if guard is not False])


def _bit_count(tracer: Tracer, mask: Any) -> Any:
    def of(known: Any) -> Any:
        if type(known) is Word:
            return words.bit_count(tracer, known)
        return tracer.lifted(int.bit_count, known)

    return tracer.split_choices(mask, of)


def _pure(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(tracer: Tracer, *arguments: Any, **named: Any) -> Any:
        if function is chess.BaseBoard or hasattr(function, "legal_moves"):
            raise Untraceable("it makes another board")
        if tracer.is_symbolic([arguments, named]):
            return by_table(tracer, function, *arguments, **named)
        return tracer.really(function, *arguments, **named)

    return call
