"""What to give a constructor of the user's, and calling code that may fail."""

from collections.abc import Callable, Sequence
from typing import Any

from arena.common.alarm import NeverReturned, stop_after
from arena.games import Game, Position
from arena.games.shipped.chess import fen
from arena.usercode.care import carefully

from ..calling.call import FAILURES
from ..calling.layout import Layout
from ..calling.leaf import has_pits
from ..calling.replay import Slot
from . import names
from .project import Project
from .symbols import Pair, is_among, may_be_a_side

SECONDS_FOR_A_TRY = 2
FOR_ANYTHING = [1, None]  # where nothing is known of an argument
USUAL_DEPTH = 4

_MOST_PAIRS_OF_PLAYERS = 4
_AN_ENDGAME = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 b - - 3 50"


def tried(function: Callable[..., Any], *arguments: Any) -> Any:
    """Give a call's answer, or None if it fails."""
    try:
        with carefully():
            return stop_after(SECONDS_FOR_A_TRY, function, *arguments)
    except (*FAILURES, NeverReturned):
        return None


def values_for(make: Any, project: Project, game: Game) -> list[list[Any]]:
    """List the likeliest values for each argument.

    A `Slot` stands for a side or a square, and the class `Layout` for a board.
    """
    options: list[list[Any]] = []
    parameters = names.parameters_of(make)
    has_its_shape = any(names.is_a_width(each.name) for each in parameters)
    for place, parameter in enumerate(parameters):
        name = parameter.name
        is_a_line = has_its_shape and name.lower() in ("n", "length")  # as in (rows, columns, n)
        passed = [each.value for each in project.passed_to(make.__name__, place, name)[:2]]
        written = passed or ([] if names.is_required(parameter) else [parameter.default])
        against = [] if names.is_a_board(make.__name__) else written
        size = size_for("in_a_row" if is_a_line else name, game, against)
        is_for_a_side = names.is_either_side(name) or names.is_the_turn(name)
        is_for_a_side &= not names.is_a_depth(name)
        # Other games swap the colours for an object that is always the first player.
        is_a_colour = game.is_chess and names.is_a_colour(name) and may_be_a_side(parameter.default)
        is_for_a_side |= is_a_colour
        is_wanted = is_a_colour or (is_for_a_side and parameter.default is None)
        if game.is_chess and names.is_a_fen(name):
            options.append([Layout, fen.START, _AN_ENDGAME])  # if those two differ, it is asked
        elif not names.is_required(parameter) and not is_wanted:
            is_another = size and type(parameter.default) is int and size != parameter.default
            is_left_out = project.calls.is_left_out(make.__name__, place, name)
            is_replaced = len(passed) == 1 and not is_left_out
            own = passed[0] if is_replaced and names.is_a_weight(name) else parameter.default
            options.append([size, own] if is_another and not game.block else [own])
        elif size:
            options.append([*passed, game.block, size] if game.block else [size, *passed])
        elif names.is_a_board(name) and not names.is_a_side(name):
            options.append([Layout, *passed, None])
        elif not is_for_a_side and (helper := _object_for(name, project)):
            options.append([helper, *FOR_ANYTHING])
        elif game.pieces == "tokens" and names.is_a_square(name):
            is_second = any(each[0] is Slot.FIRST_SQUARE for each in options)
            options.append([Slot.SECOND_SQUARE if is_second else Slot.FIRST_SQUARE])
        elif name.lower() == "players":
            options.append([Slot.BOTH_SIDES, None])
        elif is_for_a_side:
            is_second = names.is_an_opponent(name) or any(each[0] is Slot.SIDE for each in options)
            side = Slot.OPPONENT if is_second and not names.is_the_turn(name) else Slot.SIDE
            options.append([side, *passed[:1], None])
        else:
            options.append([*passed, *FOR_ANYTHING])
    return options


def _object_for(name: str, project: Project) -> Any:
    """Make what an argument such as `rules` is named after, if that needs no arguments itself."""
    named = (kind for kind in project.classes if kind.__name__.lower() == name.lower())
    return next((tried(kind) for kind in named if not names.required_of(kind)), None)


def size_for(name: str, game: Game, passed: Sequence[Any] = ()) -> int | None:
    """Give the game's measure that a name asks for, such as its number of rows.

    A single letter counts for less than the values that are `passed`: `w` may be a weight.
    """
    rows, columns = game.shape
    sizes = {
        names.is_a_line_length: len(game.lines[0]) if game.lines else None,
        names.is_a_height: rows,
        names.is_a_width: columns,
        names.is_a_size: rows,
    }
    if has_pits(game):
        seeds = Position.parse(game).cell(1, 1)
        sizes = {names.is_a_count_of_seeds: seeds, names.is_a_count_of_pits: columns - 2}
    size = next((size for fits, size in sizes.items() if size and fits(name)), None)
    return None if len(name) == 1 and passed and not is_among(size, passed) else size


def players_in(project: Project, pairs: Sequence[Pair]) -> list[Pair]:
    """Make pairs of the user's own objects for the players, where a class is for that."""
    found = []
    for kind in project.classes:
        required = names.required_of(kind)
        if kind.__name__.lower() == "player" and required:
            place = next((n for n, each in enumerate(required) if names.is_a_side(each.name)), 0)
            before, after = [None] * place, [None] * (len(required) - 1 - place)
            made = ([tried(kind, *before, side, *after) for side in pair] for pair in pairs)
            found += [(first, second) for first, second in made if first and second]
    return found[:_MOST_PAIRS_OF_PLAYERS]
