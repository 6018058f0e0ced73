"""What a config may say about a minimax agent.

Values equal to a default that depends on the game are read as None, so that writing a default
out does not make another agent.
"""

import os
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    ValidationInfo,
    field_validator,
    model_validator,
)

from arena.agent.options import (
    Count,
    GameMove,
    Number,
    Order,
    SearchOptions,
    Seconds,
    context_of,
    existing_file,
    read_order,
)
from arena.common.text import CODE_SUFFIXES, find, plural, split_reference, unknown
from arena.common.values import items, number, or_a_switch, whole_number
from arena.games import Game, Position, all_games
from arena.games.shipped.chess import CHESS
from arena.games.shipped.mnk import MNK
from arena.usercode import pickling
from arena.usercode.source import Source

from ..heuristics import BuiltIn, Heuristic, Scoring, default_heuristic, heuristics_for
from ..own_heuristic.calling.layout import Layout, read_symbols
from ..own_heuristic.calling.reading import Returns, ScoresFor, read_arguments
from ..own_heuristic.constants import constants_in, written_constants
from ..own_heuristic.request import Request
from ..own_heuristic.scoring import OwnScoring
from .endgame import ENDGAMES
from .workspace import MAX_PLY

DEFAULT_DEPTH = 4
LARGEST_WEIGHT = 1e9
_USUAL_NEAR, _MOST_NEAR = 2, 20
_LARGEST_SMALL_BOARD = 49  # squares
_FOR_SOME_GAMES = {  # each option's families of games
    "endgame": ([*ENDGAMES], "isolation, knights and othello"),
    "quiescence": ([CHESS.family], "chess"),
    "near": ([MNK.name], "gomoku and mnk"),
    "forcing": ([MNK.name], "gomoku and mnk"),
}


def _depth(value: Any) -> int | str:
    if value == "full":
        return "full"
    try:
        depth = whole_number(value)
    except ValueError:
        depth = 0
    if not 1 <= depth < MAX_PLY:
        raise ValueError(f"must be a whole number from 1 to {MAX_PLY - 1}, or full, not {value}")
    return depth


def _distance(value: Any) -> int | None:
    if not 0 <= (distance := whole_number(or_a_switch(value, _USUAL_NEAR))) <= _MOST_NEAR:
        raise ValueError(
            f"must be a distance from 1 to {_MOST_NEAR} squares, or 0 for off, not {value}"
        )
    return distance or None


def _has_a_budget(info: ValidationInfo) -> bool:
    return bool(info.data.get("time") or info.data.get("nodes") or context_of(info).on_a_clock)


def _usual_order(game: Game, depth: int | str | None, is_budgeted: bool) -> str:
    """Give the default order. On a large board, a deep search from a corner would take seconds."""
    is_large = game.family == MNK.name and len(game.moves) > _LARGEST_SMALL_BOARD
    return "best_first" if is_large and depth not in (1, 2) and not is_budgeted else "left_to_right"


def _weights(value: Any) -> tuple[float, ...]:
    weights = tuple(number(item) for item in items(value))
    if any(abs(weight) > LARGEST_WEIGHT for weight in weights):
        raise ValueError(f"a weight may be at most {LARGEST_WEIGHT:,.0f} in size")
    return weights


Weights = Annotated[tuple[float, ...], BeforeValidator(_weights)]


class MinimaxOptions(SearchOptions):
    of_the_first_ply = ("first_move",)

    time: Seconds | None = Field(None, description="Seconds a move, deepening a ply at a time")
    nodes: Count | None = Field(None, description="Nodes a move, likewise; repeats exactly")
    depth: Annotated[int | Literal["full"], BeforeValidator(_depth)] | None = Field(
        None, description=f"Plies to look ahead, or full. Default: {DEFAULT_DEPTH} without a budget"
    )
    pruning: bool = Field(True, description="Alpha-beta; false is plain minimax")
    pickled: str | None = Field(
        None, description="Set by arena: a heuristic given to arena.run as a function"
    )
    imports: tuple[str, ...] = Field((), description="Set by arena: where pickled's modules are")
    heuristic: str | None = Field(
        None,
        description="A name from `arena list`, or mine.py:score. Default: the game's usual one",
    )
    weights: Weights | None = Field(None, description="The heuristic's weights. Default: its own")
    opponent_weights: Weights | None = Field(
        None, description="The weights of the opponent's pieces. Default: the same"
    )
    constants: dict[str, JsonValue] = Field(
        {}, description="Your own heuristic: other values for constants of its file"
    )
    board: Layout | None = Field(
        None, description="Your own heuristic: an unusual board, by row_0, type, index and symbols"
    )
    arguments: Annotated[tuple[JsonValue, ...], BeforeValidator(read_arguments)] | None = Field(
        None, description="Your own heuristic: what each argument is, such as [side, board, 0]"
    )
    sides: Annotated[tuple[JsonValue, JsonValue], BeforeValidator(read_symbols)] | None = Field(
        None, description="Your own heuristic: what it calls the first player and the second"
    )
    scores_for: ScoresFor | None = Field(
        None,
        description="Your own heuristic, if it takes no side: first, second, mover or last_mover",
    )
    returns: Returns | None = Field(
        None, description="Your own heuristic, if it returns a tuple: a place, side or difference"
    )
    run_as: Literal["auto", "compiled", "interpreted"] = Field(
        "auto", description="Your own heuristic: auto (tables if it can), compiled or interpreted"
    )
    move_order: Order | None = Field(
        None,
        description="left_to_right, centre_first, best_first, captures_first (chess) or a list. "
        "Default: left_to_right, but best_first in Gomoku from depth 3",
    )
    tie_break: Order = Field(
        "first", description="Among equal moves: first (in move_order), random, or another order"
    )
    table: Literal["none", "always", "deeper"] = Field(
        "none", description="Transposition table: none, or its replacement rule, always or deeper"
    )
    table_mb: Annotated[Number, Field(gt=0, le=16384)] = Field(16, description="The table's size")
    killers: bool = Field(False, description="Try first what caused cut-offs at the same ply")
    history: bool = Field(False, description="Order moves by the cut-offs that they have caused")
    when_lost: Literal["delay", "shallower", "give_up"] = Field(
        "delay", description="When every move loses: delay, shallower or give_up"
    )
    first_move: GameMove | None = Field(None, description="A fixed move for the game's first ply")
    quiescence: bool = Field(False, description="Chess: search captures past the horizon")
    near: Annotated[int | None, BeforeValidator(_distance)] = Field(
        None, description=f"Gomoku: search only squares this near a stone; true is {_USUAL_NEAR}"
    )
    forcing: bool = Field(
        False, description="Gomoku: under a threat search only its answers, and a lone one for free"
    )
    width: Count | None = Field(
        None, description="Search only so many of a position's moves, the first in move_order"
    )
    endgame: bool = Field(
        False, description="Solve Othello's last 20 squares, or Isolation once walled apart"
    )

    @model_validator(mode="before")
    @classmethod
    def _pack_a_function(cls, values: dict[str, Any]) -> dict[str, Any]:
        if not callable(function := values.get("heuristic")):
            return values
        pickled, imports = pickling.pack(function)
        name = getattr(function, "__name__", type(function).__name__)
        return values | {"heuristic": name, "pickled": pickled, "imports": imports}

    @field_validator("depth")
    @classmethod
    def _read_depth(cls, depth: int | str | None, info: ValidationInfo) -> int | str | None:
        return None if depth == ("full" if _has_a_budget(info) else DEFAULT_DEPTH) else depth

    @field_validator("heuristic")
    @classmethod
    def _read_heuristic(cls, written: str, info: ValidationInfo) -> str | None:
        if info.data.get("pickled"):
            return written
        context = context_of(info)
        path, function = split_reference(written)
        if path.lower().endswith(CODE_SUFFIXES):
            return f"{existing_file(path, info)}:{function or 'score'}"
        game, known = context.game, heuristics_for(context.game)
        if name := find(written, known):
            return None if name == default_heuristic(game).name else name
        if others := [g.name for g in all_games().values() if find(written, heuristics_for(g))]:
            raise ValueError(
                f"{written} is for {', '.join(others)}, not {game.name}. "
                f"Choose from: {', '.join(known)}"
            )
        if os.path.isfile(context.folder / f"{path}.py"):  # noqa: PTH113 - it never raises
            raise ValueError(f"write the file's whole name: {path}.py:{function or 'score'}")
        raise ValueError(unknown("heuristic", written, known) + ", or mine.py:score")

    @field_validator("weights", "opponent_weights")
    @classmethod
    def _fit_heuristic(cls, weights: tuple[float, ...], info: ValidationInfo) -> Any:
        if "heuristic" not in info.data:  # it was refused, which is reported already
            return weights
        heuristic = _built_in(info.data, context_of(info).game)
        own = info.field_name == "weights"
        if heuristic is None:
            if not own:
                raise ValueError("your own heuristic is given `weights` alone; put them all there")
            return weights or None
        if len(weights) != len(usual := heuristic.weights):
            wanted = f"{plural(len(usual), 'weight')}, such as {list(usual)}, not {len(weights)}"
            none = "no weights; remove them, or set them to null"
            raise ValueError(f"{heuristic.name} takes {wanted if usual else none}")
        default = usual
        if not own and info.data.get("weights"):  # the opponent's follow the agent's own
            default = info.data["weights"]
        return None if weights == default else weights

    @field_validator("constants", "board", "arguments", "sides", "scores_for", "returns", "run_as")
    @classmethod
    def _for_own_heuristic(cls, value: Any, info: ValidationInfo) -> Any:
        if "heuristic" not in info.data or value in ({}, "auto", None):
            return value
        if built_in := _built_in(info.data, context_of(info).game):
            raise ValueError(f"is for a heuristic of your own, and {built_in.name} is built in")
        if info.field_name != "constants":
            return value
        if info.data.get("pickled"):
            raise ValueError("needs a heuristic in a file, such as mine.py:score")
        return constants_in(Source.in_file(info.data["heuristic"])).changes(value)

    @field_validator("scores_for", mode="before")
    @classmethod
    def _by_its_colour(cls, value: Any, info: ValidationInfo) -> Any:
        colours = {"white": "first", "black": "second"} if context_of(info).game.is_chess else {}
        return colours.get(str(value).lower(), value)

    @field_validator("move_order", "tie_break", mode="before")
    @classmethod
    def _read_order(cls, value: Any, info: ValidationInfo) -> Order | None:
        game = context_of(info).game
        if not game.is_chess and find(str(value), ["captures_first"]):
            raise ValueError(f"captures_first is for chess, not {game.name}")
        by_position = ["best_first", *["captures_first"] * game.is_chess]
        if info.field_name == "move_order":
            order = read_order(value, game, *by_position)
            usual = _usual_order(game, info.data.get("depth"), _has_a_budget(info))
            return None if order == usual == "left_to_right" else order
        return read_order(value, game, "first", "random", *by_position)

    @field_validator("first_move")
    @classmethod
    def _legal_at_start(cls, move: str, info: ValidationInfo) -> str:
        Position.parse(context_of(info).game).index_of(move)
        return move

    @field_validator(*_FOR_SOME_GAMES)
    @classmethod
    def _suits_game(cls, wanted: Any, info: ValidationInfo) -> Any:
        families, in_words = _FOR_SOME_GAMES[str(info.field_name)]
        if wanted and (game := context_of(info).game).family not in families:
            raise ValueError(f"is for {in_words}, not {game.name}; remove it")
        return wanted

    @classmethod
    def is_a_count(cls, key: str, value: Any) -> bool:
        """A constant that is written as a whole number may be an index, or a loop's length."""
        return key.startswith("constants.") and type(value) is int

    @classmethod
    def heuristics(cls, game: Game) -> dict[str, str]:
        def label(heuristic: Heuristic) -> str:
            star = "*" if heuristic is default_heuristic(game) else ""
            return f"{heuristic.name}{star} {'/'.join(map(str, heuristic.weights))}"

        return {label(heuristic): heuristic.about for heuristic in heuristics_for(game).values()}

    @property
    def budgeted(self) -> bool:
        return self.time is not None or self.nodes is not None or self.on_a_clock

    @property
    def plies(self) -> int:
        """Give the greatest depth to which the agent may search."""
        if self.depth is None and not self.budgeted:
            return DEFAULT_DEPTH
        return self.depth if isinstance(self.depth, int) else MAX_PLY - 1

    def orders(self, game: Game) -> tuple[Order, Order]:
        """Give the order of search and that of ties. The game's default changes only the first."""
        usual = _usual_order(game, self.depth, self.budgeted)
        ties = (self.move_order or "left_to_right") if self.tie_break == "first" else self.tie_break
        return self.move_order or usual, ties

    def scoring(self, game: Game) -> Scoring:
        if heuristic := _built_in(vars(self), game):
            return BuiltIn(heuristic, game, *self.all_weights(game))
        weights, layout = np.array(self.weights or (), np.float64), self.board or Layout()
        stated = layout, self.arguments, self.sides, self.scores_for, self.returns
        return OwnScoring(
            Request(self._source(), self.constants, game, weights, self.run_as, *stated)
        )

    def _source(self) -> Source:
        if self.pickled:
            return Source(name=self.heuristic, pickled=self.pickled, imports=self.imports)
        return Source.in_file(str(self.heuristic))

    def all_weights(self, game: Game) -> tuple[tuple[float, ...], tuple[float, ...]]:
        heuristic = _built_in(vars(self), game)
        own = self.weights or (heuristic.weights if heuristic else ())
        if heuristic is None:  # the user's own function gets a single list
            return own, ()
        return own, self.opponent_weights or own

    def effective(self, game: Game) -> dict[str, Any]:
        own, other = self.all_weights(game)
        is_own = not _built_in(vars(self), game)
        order, ties = self.orders(game)
        return super().effective(game) | {
            "constants": (written_constants(self._source()) if is_own else {}) | self.constants,
            "run_as": self.run_as if is_own else None,
            "board": self.board and self.board.model_dump(mode="json", exclude_defaults=True),
            "depth": self.depth or (None if self.budgeted else DEFAULT_DEPTH),
            "move_order": order,
            "tie_break": self.tie_break if self.move_order or ties == order else ties,
            "heuristic": self.heuristic or default_heuristic(game).name,
            "weights": [number(weight) for weight in own],
            "opponent_weights": [number(weight) for weight in other],
        }


def _built_in(options: dict[str, Any], game: Game) -> Heuristic | None:
    if options.get("pickled"):
        return None
    name = options["heuristic"]
    return default_heuristic(game) if name is None else heuristics_for(game).get(name)
