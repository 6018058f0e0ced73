"""What the user is told: how a function is called, which readings remain, or why none fits."""

import json
import math
from types import ModuleType
from typing import Any

from arena.common.text import shorten
from arena.games import Game, Position
from arena.games.picture import faces
from arena.usercode.functions import described as described_error

from ..calling.layout import USUAL_SYMBOLS, Layout, typed
from ..calling.leaf import has_gravity
from ..calling.reading import UDACITY_FORM, Built, Given, Reading, Role
from ..calling.replay import Part, Replica, index_of
from ..loading import Found
from ..request import Request
from .evidence import Rival
from .trial import MANY, Trial, are_close

_MOST_READINGS_SHOWN = 12
_WHOSE = {
    "first": "the first player",
    "second": "the second player",
    "mover": "the side to move",
    "last_mover": "the side that has just moved",
}


def in_words(reading: Reading, found: Found, game: Game) -> str:
    """Describe a call, as in `score(board, 1 or 2), on a list with row 0 on top`."""
    name = found.name
    if isinstance(reading.owner, Built) and not isinstance(reading.owner.kind, ModuleType):
        name = f"{_argument(reading.owner, reading)}.{found.function.__name__}"
    words = [f"{name}({', '.join(_argument(each, reading) for each in reading.arguments)})"]
    if reading.arguments == UDACITY_FORM:
        words.append("on Udacity's Board")
    elif isinstance(board := reading.board, Replica):
        how = "plays every move" if board.is_carried else "leaves it"
        words.append(f"on your own board as `{board.driver.move.__name__}` {how}")
    else:
        words.append(f"on {board.in_words(game)}")
    if reading.scores_for and Role.INFO not in reading.arguments:
        words.append(f"for {_WHOSE[reading.scores_for]}")
    return ", ".join(words) + (f" ({reading.remark})" if reading.remark else "")


def _argument(argument: Any, reading: Reading) -> str:
    if isinstance(argument, Built):
        inside = (
            "..."
            if argument.arguments is None
            else ", ".join(_argument(each, reading) for each in argument.arguments)
        )
        return f"{argument.kind.__name__}({inside})"
    if isinstance(argument, Given):
        return shorten(repr(argument.value), 20)
    if argument is Role.SIDE:
        return " or ".join(
            shorten(repr(each) if isinstance(each, str | int) else "a player", 24)
            for each in reading.sides
        )
    return "board" if isinstance(argument, Part) else str(argument).removeprefix("udacity_")


def row_0_of(replica: Replica) -> str:
    """Where arena gives the row of a move itself, it decides which way up the board is."""
    return "bottom" if replica.driver.coding.is_flipped else "top"


def _options_of(reading: Reading, game: Game) -> dict[str, Any]:
    board = reading.board
    arguments = [
        each.value
        if isinstance(each, Given)
        else "board"
        if isinstance(each, Part | Built)
        else str(each)
        for each in reading.arguments
    ]
    options = {
        "board.symbols": list(board.symbols or USUAL_SYMBOLS),
        "arguments": arguments,
        "sides": list(reading.sides),
        "scores_for": reading.scores_for,
    }
    if isinstance(board, Replica):
        return {
            "board.row_0": row_0_of(board) if has_gravity(game) else None,
            "board.index": index_of(board),
        } | options
    return {f"board.{key}": getattr(board, key) for key in ("row_0", "type", "index")} | options


def which_reading(rivals: list[Rival], found: Found) -> str:
    """Draw a position in which they differ, and give the options that select each."""
    bench = rivals[0].trial.bench
    number = max(range(MANY), key=lambda n: _how_telling(rivals, n))
    position, seat = bench.position(number), bench.leaf(number).seat
    each = [_options_of(rival.reading, bench.game) for rival in rivals]
    keys = [key for key in each[0] if len({repr(own.get(key)) for own in each}) > 1]
    if all(own["sides"] == own["board.symbols"][1:3] for own in each) and "sides" in keys:
        keys.remove("sides")
    chosen = [{key: own[key] for key in keys if own.get(key) is not None} for own in each]
    if len(set(map(repr, chosen))) < len(chosen):
        return _which_constructor(rivals, found)
    rows = [("Score", "In a config", "On the command line")]
    for rival, options in list(zip(rivals, chosen, strict=True))[:_MOST_READINGS_SHOWN]:
        score = "fails" if math.isnan(value := rival.score(number)) else f"{value:.6g}"
        rows.append((score, _for_a_config(options), _for_a_command(options)))
    widths = [max(len(row[column]) for row in rows) for column in range(2)]
    table = [
        f"{score:>{widths[0]}}   {config:<{widths[1]}}   {command}"
        for score, config, command in rows
    ]
    lines = [
        "it can be read in several ways, which score differently. After the moves "
        f"{str(position)!r}, with {'XO'[position.to_move - 1]} to move:",
        "",
        *_drawn(position),
        "",
        f"it gives {'XO'[seat - 1]} one of these scores. Add the option of the right one to the agent:",
        "",
        *table,
    ]
    if bench.game.pieces == "numbers":
        lines = [
            line.replace("X", "the first player")
            .replace("O to", "the second player to")
            .replace("gives O", "gives the second player")
            if n in (0, len(lines) - len(table) - 2)
            else line
            for n, line in enumerate(lines)
        ]
    return "\n".join([lines[0], *(f"  {line}".rstrip() for line in lines[1:])])


def _how_telling(rivals: list[Rival], number: int) -> tuple[int, bool, int]:
    """Prefer a position in which more readings differ, then the side to move's, then a short one."""
    bench, scores = rivals[0].trial.bench, list[float]()
    for score in (rival.score(number) for rival in rivals):
        scores += [] if any(are_close(score, other) for other in scores) else [score]
    position = bench.position(number)
    return len(scores), position.to_move == bench.leaf(number).seat, -len(position.history)


def _drawn(position: Position) -> list[str]:
    signs = [face.label or ".XO#"[face.content] for face in faces(position)]
    width, columns = max(map(len, signs)), position.game.shape_as_drawn[1]
    return [
        "  " + " ".join(sign.rjust(width) for sign in signs[n : n + columns])
        for n in range(0, len(signs), columns)
    ]


def _for_a_config(options: dict[str, Any]) -> str:
    def written(value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(written, value))}]"
        return (
            value
            if isinstance(value, str)
            and value.replace("_", "").isalpha()
            and len(value) > 1
            and value.lower() not in ("true", "false", "null")
            else json.dumps(value, ensure_ascii=False, default=str)
        )

    board = [
        f"{key.removeprefix('board.')}: {written(v)}" for key, v in options.items() if "." in key
    ]
    others = [f"{key}: {written(value)}" for key, value in options.items() if "." not in key]
    return ", ".join([*[f"board: {{{', '.join(board)}}}"] * bool(board), *others])


def _for_a_command(options: dict[str, Any]) -> str:
    values = {
        key: "/".join(map(typed, v)) if isinstance(v, list) else v for key, v in options.items()
    }
    return ",".join(f"{key}={value}" for key, value in values.items())


def _which_constructor(rivals: list[Rival], found: Found) -> str:
    game = rivals[0].trial.bench.game
    calls = "\n".join(
        dict.fromkeys(f"  {in_words(each.reading, found, game)}" for each in rivals[:4])
    )
    cure = _own_object(found) if found.owner else _WRAPPER
    return f"it can be called in several ways, which score differently:\n{calls}\n{cure}"


_WRAPPER = (
    "Add a function `score(board, piece)` to the file, which makes its arguments and calls it"
)


def _own_object(found: Found) -> str:
    assert found.owner
    return f"Put `bot = {found.owner.__name__}(...)` in the file, and name the heuristic FILE:bot.{found.function.__name__}"


def why_none_fits(trials: list[Trial], found: Found, request: Request) -> str:
    doubts = "".join(f". Note that {text}" for text in dict.fromkeys(d.text for d in found.doubts))
    if not trials:
        return f"arena cannot tell where it gets the board from. Say what each argument is, as in `arguments: [side, board]`. Or else: {_WRAPPER.lower()}{doubts}"
    # The first of a kind is the likeliest. An odd board on which it merely runs tells nothing.
    trial = max(
        trials,
        key=lambda each: (
            isinstance(each.reading.board, Replica),
            _is_usual(each.reading),
            each.runs,
            each.error is None and _progress(each),
        ),
    )
    call = in_words(trial.reading, found, request.game)
    if trial.runs:
        score = next(score for score in trial.scores(MANY) if not math.isnan(score))
        return (
            f"it gives {score:g} in every position, called as {call}. Describe its board, as in "
            f'`board: {{symbols: [" ", x, o]}}`. If it is meant to, add `scores_for: first`{doubts}'
        )
    if trial.call is None:
        assert trial.error
        what = described_error(trial.error, found.function)
        return f"making its objects raised {what}, for the call {call}{doubts}"
    number = next(n for n, score in enumerate(trial.scores(MANY)) if math.isnan(score))
    cure = f"The options `board` and `arguments` describe a plain board and its other arguments. Or else: {(_own_object(found) if isinstance(trial.reading.owner, Built) else _WRAPPER)}"
    return f"it {trial.call.failure(trial.bench.leaf(number))} in the position {str(trial.bench.position(number))!r}, called as {call}. {cure}{doubts}"


def _is_usual(reading: Reading) -> bool:
    return getattr(reading.board, "type", None) not in ("text", "bitboards")


def _progress(trial: Trial) -> bool:
    """A reading of the wrong kind fails for lack of an attribute, or on a type."""
    failure = trial.call.failure(trial.bench.leaf(0)) if trial.call else ""
    return not failure.startswith(("raised AttributeError", "raised TypeError"))


def smaller_board(rows: int, columns: int, game: Game, layout: Layout) -> str:
    family = game.name.partition(":")[0]
    fitting = (
        f"othello:size={rows}" if family == "othello" else f"{family}:rows={rows},columns={columns}"
    )
    return (
        f"it reads only {rows} by {columns} of the {game.shape[0]} by {game.shape[1]} cells, so it "
        f"seems to be for the game {fitting}. If it is meant to, add `board: {{index: {layout.index or 'row_column'}}}`"
    )
