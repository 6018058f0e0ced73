"""Searching the user's project for move code that follows arena's games, cell for cell."""

import ast
import collections
import dataclasses
import enum
import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from arena.common.alarm import NeverReturned, stop_after
from arena.games import Game, Position
from arena.usercode.care import carefully

from ...tracing.tables import key_of
from ..calling.call import FAILURES
from ..calling.layout import Layout
from ..calling.leaf import has_gravity, has_pits
from ..calling.replay import (
    Asked,
    Coding,
    Driver,
    Part,
    Replica,
    Slot,
    Start,
    Update,
    World,
    begun,
    data_in,
)
from ..calling.rules import Node, Parts, Path, Unexplained, follow
from . import names
from .codings import codings_for
from .learning import Lesson, fields_of, frozen, leaves
from .project import Member, Project, stored_in, users_function
from .samples import long_games
from .symbols import NUMBERED_SIDES, pairs_of, words_in

_SECONDS_FOR_A_TRY = 2
_MOST_TRIES = 12_000
_MOST_STARTS_A_CLASS = 4
_MOST_MOVERS = 12  # for one start
_PLIES_TO_SORT_OUT = 10
_MOST_COPIES = 320
_LEAST_COPIES = 30
_DEEPEST_PART = 3
Copy = tuple[Any, Position]  # of the user's objects, in a position
Turn = tuple[Path, tuple[Any, Any]]  # a variable, and its value at each player's turn
_TRIAL_FAILURES = (*FAILURES, NeverReturned)


def tried(function: Callable[..., Any], *arguments: Any) -> Any:
    """Give a call's answer, or None if it fails."""
    try:
        with carefully():
            return stop_after(_SECONDS_FOR_A_TRY, function, *arguments)
    except _TRIAL_FAILURES:
        return None


def parts_of(
    world: Any, game: Game, path: Path = (), seen: set[int] | None = None
) -> dict[Path, Any]:
    """Find the user's objects and whatever may be a board, the outermost first."""
    found, seen = {}, set() if seen is None else seen
    members = world if not path else fields_of(world) or {}
    for key, value in members.items():
        if id(value) not in seen and (fields_of(value) is not None or may_be_a_board(value, game)):
            seen.add(id(value))
            found[*path, key] = value
    for inner, value in list(found.items()) if len(path) < _DEEPEST_PART else ():
        found |= parts_of(value, game, inner, seen)
    return found


def may_be_a_board(value: Any, game: Game) -> bool:
    if not isinstance(value, list | tuple | str | dict | np.ndarray):
        return False
    cells = [each for _, each in leaves(frozen(value))] if not isinstance(value, str) else value
    size = sum(len(each) if isinstance(each, str) and len(each) > 2 else 1 for each in cells)
    are_bitboards = len(cells) == 2 and all(isinstance(each, int | np.integer) for each in cells)
    least = 2 * (game.shape[1] - 2) if has_pits(game) else game.shape[0] * game.shape[1]
    return size >= least or (are_bitboards and not has_pits(game)) or hasattr(value, "_fields")


def values_for_a_constructor(kind: Any, project: Project, game: Game) -> list[list[Any]]:
    """List the likeliest values for each argument that has no default. A `Slot` stands for a side."""
    (rows, columns), options, sides = game.shape, [], [Slot.SIDE, Slot.OPPONENT]
    parameters = names.parameters_of(kind)
    by_name: dict[Callable[[str], bool], Any] = {
        names.is_a_line_length: len(game.lines[0]) if game.lines else None,
        names.is_a_height: rows,
        names.is_a_width: columns,
        names.is_a_size: rows,
    }
    if has_pits(game):
        seeds = Position.parse(game).cell(1, 1)
        by_name = {names.is_a_count_of_seeds: seeds, names.is_a_count_of_pits: columns - 2}
    for place, parameter in enumerate(parameters):
        name = parameter.name
        known = [value for fits, value in by_name.items() if fits(name) and value][:1]
        passed = project.passed_to(kind.__name__, place, name)[:2]
        is_for_a_side = (
            names.is_a_side(name) or names.is_an_opponent(name)
        ) and not names.is_a_depth(name)
        if not names.is_required(parameter) and not (is_for_a_side and parameter.default is None):
            is_another_size = (
                known and type(parameter.default) is int and known != [parameter.default]
            )
            options.append(
                [*known, parameter.default]
                if is_another_size and not game.block
                else [parameter.default]
            )
        elif known:
            options.append([*passed, game.block, *known] if game.block else [*known, *passed])
        elif names.is_a_board(name) and not names.is_a_side(name):
            options.append([Layout, *passed, None])
        elif game.pieces == "tokens" and any(word in name.lower() for word in ("loc", "pos")):
            squares = [Slot.FIRST_SQUARE, Slot.SECOND_SQUARE]
            options.append([squares[[Slot.FIRST_SQUARE] in options]])
        elif is_for_a_side:
            is_second = names.is_an_opponent(name) or any(Slot.SIDE in each[:1] for each in options)
            options.append([sides[is_second and not names.is_the_turn(name)], *passed[:1], None])
        else:
            options.append([*passed, 1, None])
    return options


class Drivers:
    """`plain_boards` are the layouts to start from, where the user's code makes no board."""

    def __init__(
        self, project: Project, game: Game, plain_boards: Callable[[Any], list[Layout]]
    ) -> None:
        self._project, self._game, self._plain_boards = project, game, plain_boards
        self._tries_left = _MOST_TRIES
        self._done: set[object] = set()
        self._heuristic = users_function(project.function)

    def replicas(
        self, modules: Sequence[ModuleType | dict[str, Any]], preferred: Any, *, by_name: bool
    ) -> Iterator[list[Replica]]:
        """Give, for one way to start after another, the readings of it that its moves allow."""
        namespaces = [each if isinstance(each, dict) else vars(each) for each in modules]
        members = list(dict.fromkeys(m for each in namespaces for m in self._project.members(each)))
        named = (each for each in members if names.is_a_move(each.function.__name__) == by_name)
        movers = sorted(filter(self._may_move, named), key=_unlikeliness)
        helpers = [each for each in members if names.is_a_free_row(each.function.__name__)]
        helping_classes = sum(
            kind.__name__.lower() in ("move", "player")
            for kind in {m.owner for m in members if m.owner}
        )
        for start, world in (
            self._starts(namespaces, modules, preferred) if movers or helpers else ()
        ):
            parts = parts_of(world, self._game)
            fitting = [each for each in movers if not each.owner or _instances(each.owner, parts)]
            fitting.sort(
                key=lambda each: (
                    each.owner is None
                    and not isinstance(world["game"], list | np.ndarray | ModuleType)
                )
            )
            for mover in [*fitting[:_MOST_MOVERS], None]:
                if (
                    key := (
                        key_of(start._replace(make=0)),
                        id(start.make) if not isinstance(start.make, Layout) else start.make,
                        mover,
                        helping_classes,
                    )
                ) not in self._done and self._tries_left > 0:
                    self._done.add(key)
                    if found := self._with_a_mover(start, world, mover, helpers):
                        yield found
                        break

    def _may_move(self, member: Member) -> bool:
        function = member.function
        count = sum(map(names.is_required, names.parameters_of(function)))
        if (
            function.__name__.startswith("__")
            and function.__name__.endswith("__")
            or not 1 <= count <= 6
        ):
            return False
        if names.is_no_move(function.__name__) and not names.is_a_usual_move(function.__name__):
            return False
        reached = self._project.reached_from(function)
        is_a_search = self._heuristic in reached and not names.is_a_usual_move(function.__name__)
        stores = self._project.stored_by(reached)
        return not is_a_search and bool(stores or names.is_a_move(function.__name__))

    # Starts.

    def _starts(
        self, namespaces: Any, modules: Any, preferred: Any
    ) -> Iterator[tuple[Start, World]]:
        values = {id(v): v for each in namespaces for v in list(each.values())}.values()
        classes = [
            v for v in values if inspect.isclass(v) and not issubclass(v, enum.Enum | BaseException)
        ]
        classes = [kind for kind in classes if self._project.members({"": kind})]
        moves = {
            k
            for k in classes
            for f, _ in self._project.members({"": k})
            if names.is_a_usual_move(f.__name__)
        }
        # A subclass may have the real rules of a game whose base class only outlines them.
        classes.sort(
            key=lambda k: (
                set(k.__mro__).isdisjoint(preferred),
                k not in moves,
                not names.is_a_board(k.__name__),
                -len(k.__mro__),
            )
        )
        makers = [v for v in values if users_function(v) and self._makes_a_board(v)]
        for make in (*classes, *makers):
            if (
                self._heuristic
                not in self._project.reached_from(getattr(make, "__init__", None), make)
                or make in preferred
            ):
                yield from itertools.islice(self._made_by(make), _MOST_STARTS_A_CLASS)
        for module in (each for each in modules if isinstance(each, ModuleType)):
            if any(may_be_a_board(value, self._game) for value in data_in(module).values()):
                yield from self._begun([Start(module)])
        yield from self._begun(Start(layout) for layout in self._plain_boards(None))

    def _makes_a_board(self, function: Callable[..., Any]) -> bool:
        name = function.__name__
        return (
            names.is_a_maker(name)
            and not names.is_no_move(name)
            and (not names.is_a_move(name) or names.is_a_board(name))
        )

    def _made_by(self, make: Any) -> Iterator[tuple[Start, World]]:
        options = values_for_a_constructor(make, self._project, self._game)
        boards = self._plain_boards(make)
        options = [[*each[1:], *boards] if each[0] is Layout else each for each in options]
        seen = []
        for arguments in itertools.islice(itertools.product(*options), 40):
            for start, world in self._begun([Start(make, arguments)]):
                methods = [
                    f.__name__
                    for f, _ in self._project.members({"": type(world["game"])})
                    if self._sets_up(f)
                ]
                later = (
                    found for name in methods for found in self._begun([start._replace(then=name)])
                )
                for found in itertools.chain([(start, world)], later):
                    if (copy := frozen(found[1])) not in seen and self._has_a_board(found[1]):
                        seen.append(copy)
                        yield found

    def _sets_up(self, method: FunctionType) -> bool:
        takes_nothing = sum(map(names.is_required, names.parameters_of(method))) <= 1
        reached = self._project.reached_from(method)
        is_named = names.is_a_maker(method.__name__) and not method.__name__.startswith("__")
        return takes_nothing and is_named and self._heuristic not in reached

    def _has_a_board(self, world: World) -> bool:
        """A board of bits, or a dict of pieces, may start as nearly nothing."""
        game = world["game"]
        methods = (f.__name__ for f, _ in self._project.members({"": type(game)}))
        return any(map(names.is_a_usual_move, methods)) or may_be_a_board(dict(world), self._game)

    def _begun(self, starts: Iterable[Start]) -> Iterator[tuple[Start, World]]:
        opened = next(p for p in long_games(self._game)[0] if len(p.history) == 2)
        for start in starts:
            position = opened if Slot.FIRST_SQUARE in start.arguments else opened.rewound(2)
            for sides in self._first_sides(start):
                if world := tried(begun, start, sides, position, Coding("r c")):
                    yield start, world
                    break

    def _first_sides(self, start: Start) -> list[tuple[Any, Any]]:
        """List what a constructor may call the players. The project's own call of it comes first."""
        if Slot.SIDE not in start.arguments:
            return NUMBERED_SIDES[:1]
        place = start.arguments.index(Slot.SIDE)
        passed = self._project.passed_to(
            start.make.__name__, place, names.parameters_of(start.make)[place].name
        )
        pairs = [
            pair[::-1] if _among(pair[1], passed[:1]) else pair
            for pair in self._sides_for(start.make, {})
        ]
        return sorted(
            pairs, key=lambda pair: (not _among(pair[0], passed), pair not in NUMBERED_SIDES)
        )

    # Moves.

    def _sides_for(self, function: Any, world: World) -> list[tuple[Any, Any]]:
        """List what the players may be called. Whoever the start says is to move comes first."""
        used = self._project.values_used_by(
            function, getattr(function, "__init__", None), self._heuristic
        )
        held = [(path, value) for path, value in leaves(frozen(world))]
        on_the_board = pairs_of(words_in(value for _, value in held)[1][:3])
        pairs = list(dict.fromkeys([*on_the_board, *pairs_of(words_in(used)[1])])) + NUMBERED_SIDES
        pairs += players_in(self._project, pairs)
        turns = [
            value
            for path, value in held
            if isinstance(path[-1], str) and names.is_the_turn(path[-1])
        ]
        pairs = [pair[::-1] if _among(pair[1], turns) else pair for pair in pairs]
        return sorted(pairs, key=lambda pair: not _among(pair[0], turns))

    def _with_a_mover(
        self, start: Start, world: World, mover: Member | None, helpers: list[Member]
    ) -> list[Replica]:
        if mover is None and not (has_gravity(self._game) and helpers):
            return []
        mover = mover or Member(put_a_piece)  # type: ignore[arg-type]
        drivers = []
        for arguments, codings in self._calls_of(mover, world, helpers):
            has_sides = Slot.SIDE in arguments or Slot.OPPONENT in start.arguments
            pairs = self._sides_for(mover.function, world)
            turns = _turn_variables(world, pairs)
            for sides in pairs if has_sides else self._first_sides(start)[:1]:
                driver = Driver(start, sides, mover.function, arguments, codings[0])
                drivers += self._following(driver, codings, turns)
            if drivers:
                break
        replicas = [replica for driver in drivers if (replica := self._replica(driver))]
        least = min((each.unexplained for each in replicas), default=0)
        return [each for each in replicas if each.unexplained == least]

    def _following(self, driver: Driver, codings: list[Coding], turns: list[Turn]) -> list[Driver]:
        """Find the codings in which a driver follows a short game. Of mirror images, one will do."""
        both_ways = (
            [driver.sides, driver.sides[::-1]] if Slot.SIDE in driver.arguments else [driver.sides]
        )
        found: list[tuple[int, Driver]] = []
        for sides in both_ways:
            # In Othello, the colours swapped are the same game in a mirror.
            if not found or (
                self._game.family == "othello" and min(disorder for disorder, _ in found)
            ):
                each = (
                    dataclasses.replace(driver, sides=sides, coding=coding) for coding in codings
                )
                found += filter(None, (self._with_its_turn(candidate, turns) for candidate in each))
        drivers = [each for _, each in sorted(found, key=lambda each: each[0])]
        if has_gravity(self._game):
            return list({each.coding.is_flipped: each for each in reversed(drivers)}.values())[::-1]
        return self._by_arrangement(drivers) if self._game.block else drivers[:1]

    def _with_its_turn(self, driver: Driver, turns: list[Turn]) -> tuple[int, Driver] | None:
        """Give a driver that follows, and how far its cells are from their natural order.

        Some move code leaves it to its caller to pass the turn.
        """
        plain, has_begun = self._short_lesson(driver)
        for turn in turns if has_begun else ():
            if not (plain and turn[0] in plain.explained):
                if lesson := self._short_lesson(
                    with_turn := dataclasses.replace(driver, turn=turn)
                )[0]:
                    return _disorder(lesson.cells, self._game), with_turn
        return plain and (_disorder(plain.cells, self._game), driver)

    def _by_arrangement(self, drivers: list[Driver]) -> list[Driver]:
        """Move code that only fills a cell follows whether it is numbered by rows or by boards."""
        by_boards = {each.coding.form[0] in "bkN": each for each in reversed(drivers)}
        if len(by_boards) <= 1:
            return list(by_boards.values())
        lessons = {d: self._lesson_of(d, long_games(self._game)[:3]) for d in by_boards.values()}
        doubts = {
            d: len(lesson.unexplained) if lesson else math.inf for d, lesson in lessons.items()
        }
        return [each for each in drivers if doubts.get(each) == min(doubts.values())]

    def _lesson_of(self, driver: Driver, games: list[list[Position]]) -> Lesson | None:
        copies = [each for line in games for each in self._copies(driver, line, 1)]
        return Lesson(*zip(*copies, strict=True)) if copies else None

    def _calls_of(
        self, mover: Member, world: World, helpers: list[Member]
    ) -> Iterator[tuple[tuple[Any, ...], list[Coding]]]:
        """List the ways to fill a mover's arguments, each with the codings that fit it."""
        parts = parts_of(world, self._game)
        rows = [
            Asked(h.function, given)
            for h in helpers
            for given, _ in self._fillings(h, parts)
            if given.count(Slot.MOVE) == 1
        ]
        for arguments, moving in self._fillings(mover, parts):
            if has_gravity(self._game) and len(moving) == 2:
                for asked, place in itertools.product(rows[:6], (0, 1)):
                    at = [n for n, each in enumerate(arguments) if each is Slot.MOVE][place]
                    yield (
                        (*arguments[:at], asked, *arguments[at + 1 :]),
                        codings_for(self._game, moving[:1], []),
                    )
            classes = [
                v
                for each in self._project.code.namespaces
                for v in each.values()
                if inspect.isclass(v)
            ]
            if mover.function is not put_a_piece and (
                codings := codings_for(self._game, moving, classes)
            ):
                yield arguments, codings

    def _fillings(
        self, member: Member, parts: dict[Path, Any]
    ) -> Iterator[tuple[tuple[Any, ...], list[str]]]:
        """Give arguments, and the names of those that are for the move."""
        parameters = names.parameters_of(member.function)
        is_static = isinstance(
            inspect.getattr_static(member.owner, member.function.__name__, None), staticmethod
        )
        owners = _instances(member.owner, parts)[:1] if member.owner and not is_static else []
        wanted = [p for p in parameters[len(owners) :]]
        while wanted and not names.is_required(wanted[-1]) and not _is_for_a_side(wanted[-1].name):
            wanted.pop()
        boards = [Part(path) for path in parts if not owners or path != owners[0].path]
        boards = [each for each in boards if not isinstance(parts[each.path], ModuleType)][:4]
        options = []
        for place, parameter in enumerate(wanted):
            name, passed = (
                parameter.name,
                self._project.passed_to(member.function.__name__, place, parameter.name),
            )
            if not names.is_required(parameter):
                options.append(
                    [Slot.SIDE, parameter.default] if _is_for_a_side(name) else [parameter.default]
                )
            elif names.is_an_opponent(name):
                options.append([Slot.OPPONENT])
            elif names.is_a_row(name) or names.is_a_column(name) or names.is_a_last_move(name):
                options.append([Slot.MOVE])
            elif names.is_a_board(name):
                options.append([*boards, Slot.MOVE])
            elif _is_for_a_side(name):
                options.append([Slot.SIDE, Slot.MOVE])
            else:
                options.append([Slot.MOVE, Slot.SIDE, *boards[:2], *passed[:1], None])
        for chosen in itertools.islice(itertools.product(*options), 400):
            given = [each for each in chosen if type(each) is Part]
            is_global = any(isinstance(value, ModuleType) for value in parts.values())
            is_whole = (
                (owners or given or is_global) and len(given) <= 1 and chosen.count(Slot.SIDE) <= 1
            )
            if is_whole and (
                moving := [
                    p.name for p, each in zip(wanted, chosen, strict=True) if each is Slot.MOVE
                ]
            ):
                yield (*owners, *chosen), moving

    # Replays.

    def _copies(
        self, driver: Driver, line: list[Position], every: int
    ) -> list[tuple[Any, Position]]:
        """Replay a game, as far as the move code goes along with it."""
        copies: list[tuple[Any, Position]] = []

        def replay() -> None:
            world = driver.begin(line[driver.first_plies])
            for ply in range(driver.first_plies, len(line)):
                if ply < 2 * _PLIES_TO_SORT_OUT or ply % every == 0 or ply == len(line) - 1:
                    copy = frozen(world)
                    if (copies and copy == copies[-1][0]) or not _has_the_seeds(copy, line[ply]):
                        return
                    copies.append((copy, line[ply]))
                if ply + 1 < len(line):
                    stop_after(
                        _SECONDS_FOR_A_TRY, driver.play, world, line[ply], line[ply + 1].history[-1]
                    )

        tried(replay)
        return copies

    def _short_lesson(self, driver: Driver) -> tuple[Lesson | None, bool]:
        """Give what a short game teaches if it is followed, and whether its first move was made."""
        self._tries_left -= 1
        games, replays = long_games(self._game), list[Any]()
        for line in games[: 6 if has_pits(self._game) else 1]:
            copies = self._copies(driver, line[:_PLIES_TO_SORT_OUT], 1)
            least = (
                3
                if has_pits(self._game)
                else min(len(line), _PLIES_TO_SORT_OUT) - driver.first_plies
            )
            if len(copies) < 2 or (len(copies) < least and not has_pits(self._game)):
                return None, len(copies) > 1 or bool(replays)
            replays.append(copies)
        found = _agreeing(replays)
        if has_pits(self._game) and len(found) < 20:
            return None, True
        return _lesson_from([found])[1], True

    def _replica(self, driver: Driver) -> Replica | None:
        games = long_games(self._game)
        every = 1 + sum(map(len, games)) // _MOST_COPIES | 1  # odd, so that both sides are to move
        replays = [self._copies(driver, line, every) for line in games]
        copies, lesson = _lesson_from(replays)
        if not lesson:  # its rules may be a variant, which parts from ours late in some games
            copies, lesson = _lesson_from(list(map(_followed_part, replays)))
        if (
            not lesson
            or len(copies) < _LEAST_COPIES
            or not lesson.changing >= changing_cells(games)
        ):
            return None
        can_carry = {line[-1] for line in games} <= {position for _, position in copies}
        stale = self._left_stale(driver, copies)
        if stale and not driver.updates and (updates := self._updates_for(stale, driver)):
            if better := self._replica(dataclasses.replace(driver, updates=updates)):
                return better
        rule = lesson.rule
        for path in () if driver.updates else stale:
            rule = _with_a_rule(rule, path, Unexplained(path[-1]))
        turn = driver.turn or next(
            ((p, v) for p, v in lesson.turns.items() if names.is_the_turn(str(p[-1]))), None
        )
        turns = [driver.sides] * (
            Slot.SIDE in driver.arguments or Slot.OPPONENT in driver.start.arguments
        ) + list(lesson.turns.values())
        example = tuple(copies[0][1].history)
        can_set_turn = turn and all(isinstance(value, int | str | enum.Enum) for value in turn[1])
        driver = dataclasses.replace(driver, turn=turn if can_set_turn else None)
        return Replica(
            driver,
            rule,
            example,
            lesson.symbols,
            tuple(turns),
            len(lesson.unexplained),
            can_carry and not stale,
        )

    def _left_stale(self, driver: Driver, copies: list[tuple[Any, Position]]) -> list[Path]:
        """Find what the heuristic reads, and the replays never change, though other code does."""
        project, world = self._project, tried(driver.begin, copies[0][1]) or {}
        own = project.reached_from(driver.move, self._heuristic)
        others = (
            f for each in project.code.namespaces for f, _ in project.members(each) if f not in own
        )
        changed = project.stored_by(f for f in others if not names.is_a_maker(f.__name__))
        suspects = (changed - project.stored_by(own)) & project.names_used_by(self._heuristic)
        stale = []
        for path, part in parts_of(world, self._game).items():
            for name, value in (fields_of(part) or {}).items():
                if name in suspects and looks_like_a_tally(name, value):
                    at = (*path, name)
                    if len({repr(_at(copy, at)) for copy, _ in copies}) == 1:
                        stale.append(at)
        return stale

    def _updates_for(self, stale: list[Path], driver: Driver) -> tuple[Update, ...]:
        world, updates = tried(driver.begin, long_games(self._game)[0][driver.first_plies]), {}
        for path in stale:
            methods = (f for f, _ in self._project.members({"": type(follow(world, path[:-1]))}))
            setters = (f for f in methods if path[-1] in stored_in(self._project.node_of(f)))
            plain = [
                f
                for f in setters
                if len(names.parameters_of(f)) == 1
                and not names.is_a_maker(f.__name__)
                and self._heuristic not in self._project.reached_from(f)
            ]
            if update := self._assignment_to(path, world) or (
                plain and Update(path[:-1], plain[0].__name__)
            ):
                updates[update] = None
            else:
                return ()
        return tuple(updates)

    def _assignment_to(self, path: Path, world: World) -> Update | None:
        """Find a line such as `self.won = self.boards_won(self.cells)`, among an object's methods."""
        owner = path[:-1]
        for method, _ in self._project.members({"": type(follow(world, owner))}):
            for node in ast.walk(self._project.node_of(method)):
                match node:
                    case ast.Assign(
                        [ast.Attribute(_, name)],
                        ast.Call(ast.Attribute(ast.Name("self"), helper), given),
                    ):
                        if name == path[-1] and all(
                            isinstance(each, ast.Attribute) for each in given
                        ):
                            return Update(owner, helper, tuple(each.attr for each in given), name)  # type: ignore[attr-defined]
        return None


def players_in(project: Project, pairs: Sequence[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """Make pairs of the user's own objects for the players, where a class seems to be for that."""
    values = (value for namespace in project.code.namespaces for value in namespace.values())
    found = []
    for kind in dict.fromkeys(
        v for v in values if inspect.isclass(v) and v.__name__.lower() == "player"
    ):
        required = list(filter(names.is_required, names.parameters_of(kind)))
        others = [None] * (len(required) - 1)
        made = ([tried(kind, side, *others) for side in pair] for pair in pairs if required)
        found += [(first, second) for first, second in made if first and second]
    return found[:4]


def put_a_piece(board: Any, row: int, column: int, piece: Any) -> None:
    """Stand in for move code, where the user has only a helper that finds a disc's row."""
    board[row][column] = piece


def _unlikeliness(member: Member) -> tuple[bool, bool, int]:
    name = member.function.__name__
    return not names.is_a_usual_move(name), not names.is_a_move(name), len(name)


def _is_for_a_side(name: str) -> bool:
    return names.is_a_side(name) or names.is_a_flag(name)


def _instances(kind: Any, parts: dict[Path, Any]) -> list[Part]:
    return [Part(path) for path, value in parts.items() if kind in type(value).__mro__]


def _among(value: Any, values: list[Any]) -> bool:
    return any(type(each) is type(value) and each == value for each in values)


def _turn_variables(world: World, pairs: list[tuple[Any, Any]]) -> list[Turn]:
    """List what may say whose turn it is, with its values for the two players."""
    found = []
    for path, value in leaves(frozen(world)):
        if all(isinstance(key, str) for key in path) and (
            names.is_the_turn(path[-1]) or path[-1] == "player"
        ):
            turned = (pair[::-1] if _among(pair[1], [value]) else pair for pair in pairs)
            found += [(path, pair) for pair in turned if _among(pair[0], [value])]
    return found[:3]


def _disorder(cells: list[int], game: Game) -> int:
    orders = [np.arange(math.prod(game.shape))]
    orders += [np.argsort(Layout(index="flat_boards").order(game))] if game.block else []
    return min(int((np.diff(order[list(dict.fromkeys(cells))]) < 0).sum()) for order in orders)


def _lesson_from(replays: list[list[Copy]]) -> tuple[list[Copy], Lesson | None]:
    """Give the copies that count, and their lesson if it finds a variable for every cell."""
    lesson = Lesson(*zip(*copies, strict=True)) if (copies := _agreeing(replays)) else None
    return copies, lesson if lesson and lesson.has_every_cell else None


def _followed_part(copies: list[Copy]) -> list[Copy]:
    while copies and not _lesson_from([copies])[1]:
        copies = copies[: len(copies) * 2 // 3]
    return copies


def changing_cells(games: list[list[Position]]) -> set[int]:
    boards = np.array(
        [
            position.cells()
            for line in games
            for position in line[:: 1 + len(line) // 20] + line[-1:]
        ]
    )
    return set(np.flatnonzero((boards != boards[0]).any(axis=0)).tolist())


def _has_the_seeds(copy: Any, position: Position) -> bool:
    """Mancala has many variants, and a game is of use for as long as both agree."""
    if not has_pits(position.game):
        return True
    wanted = collections.Counter(position.cells())
    wanted[0] -= 2  # the corners
    held = collections.Counter(v for _, v in leaves(copy) if isinstance(v, int | float | np.number))
    return wanted <= held


def _agreeing(replays: list[list[tuple[Any, Position]]]) -> list[tuple[Any, Position]]:
    """Join some games. In Kalah, each ends where a pit's likeliest variable first differs from it."""
    copies = [each for own in replays for each in own]
    if not copies or not has_pits(copies[0][1].game):
        return copies
    held = [dict(leaves(copy)) for copy, _ in copies]
    values = np.array(
        [
            [v if isinstance(v := own.get(path), int | float | np.number) else -1 for own in held]
            for path in held[0]
        ],
        float,
    )
    agreements = []
    for seat_of in (lambda position: 1, lambda position: position.to_move):
        cells = np.array([position.cells(seat_of(position)) for _, position in copies]).T
        same = values[None] == cells[:, None]  # by cell, variable and copy
        pits = np.flatnonzero(cells.any(axis=1))
        agreements.append(same[pits, same[pits].sum(axis=2).argmax(axis=1)].all(axis=0))
    agrees = iter(max(agreements, key=np.sum))
    kept = []
    for own in replays:
        kept += own[: [*itertools.islice(agrees, len(own)), False].index(False)]
    return kept


def looks_like_a_tally(name: str, value: Any) -> bool:
    values = {repr(each) for _, each in leaves(frozen(value))}
    is_a_count = any(word in name.lower() for word in ("score", "count", "num", "total"))
    values = set(value) if isinstance(value, str) and len(value) > 2 else values
    return is_a_count or (
        isinstance(value, list | dict | set | str | np.ndarray)
        and len(values) <= 1 < len(value) + isinstance(value, list | dict | set)
    )


def _at(copy: Any, path: Path) -> Any:
    for key in path:
        copy = (
            dict(zip(copy.keys, copy.parts, strict=True)).get(key) if type(copy) is Node else None
        )
    return copy


def _with_a_rule(rule: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    rules = dict(getattr(rule, "rules", ()))
    return Parts(
        tuple((rules | {path[0]: _with_a_rule(rules.get(path[0]), path[1:], new)}).items())
    )
