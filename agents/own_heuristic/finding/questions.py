"""What the user is asked where several readings remain, and told where none fits."""

import inspect
import math
import traceback
from typing import Any

from arena.common.text import listing
from arena.games import Game, Position
from arena.games.picture import faces
from arena.usercode.functions import described
from arena.usercode.stand_ins import NotInstalled

from ..calling.reading import Built, Reading
from ..calling.replay import Replica
from . import names
from .describing import Options, for_a_command, for_a_config, in_words, options_of
from .evidence import Rival
from .trial import MANY, MOST_SECONDS, Bench, Trial, are_close

TAKES_NO_WEIGHTS = "it takes no `weights`. To vary the numbers in its file, use `constants`"
_MOST_READINGS_SHOWN, _MOST_CALLS_SHOWN = 12, 4


def which_reading(rivals: list[Rival]) -> str:
    """Draw a position in which they differ, and give the options that select each."""
    bench = rivals[0].trial.bench
    chosen = _telling_options(rivals, bench.game)
    given = (each for own in chosen for each in own.get("arguments", ()))
    can_be_typed = all(isinstance(each, str | int | float | None) for each in given)
    if len(set(map(repr, chosen))) < len(chosen) or not can_be_typed:
        return _which_call(rivals, bench)
    number = max(range(MANY), key=lambda n: _how_telling(rivals, n))
    position, seat = bench.position(number), bench.leaf(number).seat
    rows = [("Score", "In a config", "On the command line")]
    for rival, options in list(zip(rivals, chosen, strict=True))[:_MOST_READINGS_SHOWN]:
        score = "fails" if math.isnan(value := rival.score(number)) else f"{value:.6g}"
        rows.append((score, for_a_config(options), for_a_command(options)))
    left, middle = (max(len(row[column]) for row in rows) for column in range(2))
    has_letters = bench.game.pieces != "numbers"
    players = ("X", "O") if has_letters else ("the first player", "the second player")
    players = ("White", "Black") if bench.game.is_chess else players
    lines = [
        f"{_where(position)}, with {players[position.to_move - 1]} to move:",
        "",
        *_drawn(position),
        "",
        f"it gives {players[seat - 1]} one of these scores. Give the agent the right option:",
        "",
        *(f"{score:>{left}}   {config:<{middle}}   {command}" for score, config, command in rows),
    ]
    text = "\n".join(f"  {line}".rstrip() for line in lines)
    return f"it can be read in several ways, which score differently.\n{text}"


def _where(position: Position) -> str:
    if position.game.is_chess:
        return f"In the position {position.fen!r}"
    return f"After the moves {str(position)!r}"


def _telling_options(rivals: list[Rival], game: Game) -> list[Options]:
    """Give for each the options in which they are not all alike."""
    each = [options_of(rival.reading, game) for rival in rivals]
    keys = [key for key in each[0] if len({repr(own[key]) for own in each}) > 1]
    if "sides" in keys or "arguments" in keys:  # one alone would leave the other in doubt
        keys = [key for key in each[0] if key in (*keys, "arguments")]
    if all(own["sides"] == own["board.symbols"][1:3] for own in each):
        keys = [key for key in keys if key != "sides"]
    return [{key: own[key] for key in keys if own[key] not in (None, [])} for own in each]


def _how_telling(rivals: list[Rival], number: int) -> tuple[int, ...]:
    """Prefer a short position in which many readings differ.

    The mover's score is the one that `arena analyse` shows.
    """
    bench, scores = rivals[0].trial.bench, list[float]()
    for score in (rival.score(number) for rival in rivals):
        if not any(are_close(score, other) for other in scores):
            scores.append(score)
    position = bench.position(number)
    is_the_movers = position.to_move == bench.leaf(number).seat
    return len(scores) > 1, is_the_movers, len(scores), -len(position.history)


def _drawn(position: Position) -> list[str]:
    signs = [face.label or face.letter or ".XO#"[face.content] for face in faces(position)]
    width, columns = max(map(len, signs)), position.game.shape_as_drawn[1]
    rows = (signs[start : start + columns] for start in range(0, len(signs), columns))
    return ["  " + " ".join(sign.rjust(width) for sign in row) for row in rows]


def _which_call(rivals: list[Rival], bench: Bench) -> str:
    """List the calls that no option tells apart, and say how to settle it."""
    calls = (in_words(each.reading, bench.found, bench.game) for each in rivals)
    listed = "".join(f"\n  {call}" for call in list(dict.fromkeys(calls))[:_MOST_CALLS_SHOWN])
    cure = _cure(rivals[0].reading, bench)
    return (
        f"it can be called in several ways, which score differently:{listed}\nTo settle it, {cure}"
    )


def _wrapper(game: Game) -> str:
    form = "score(board)" if game.is_chess else "score(board, piece)"
    return f"add a function `{form}` to the file, which makes its arguments and calls it"


def _cure(reading: Reading, bench: Bench) -> str:
    found = bench.found
    if bench.game.is_chess or not (found.owner and isinstance(reading.owner, Built)):
        return _wrapper(bench.game)
    name = f"FILE:bot.{found.function.__name__}"
    return f"put `bot = {found.owner.__name__}(...)` in the file, and name the heuristic {name}"


def out_of_time(trials: list[Trial], bench: Bench) -> str:
    if any(trial.runs and trial.reads_the_board for trial in trials[:_MOST_READINGS_SHOWN]):
        cause = "describe the call with `board` and `arguments`"
    else:
        cause = why_none_fits(trials, bench)
    sentence = cause[0].upper() + cause[1:]
    return f"arena has not found how to call it within {MOST_SECONDS} s. {sentence}"


def why_none_fits(trials: list[Trial], bench: Bench) -> str:
    doubts = dict.fromkeys(doubt.text for doubt in bench.found.doubts)
    return ". Note that ".join([_likeliest_cause(trials, bench), *doubts])


def _likeliest_cause(trials: list[Trial], bench: Bench) -> str:
    if not trials:
        return (
            "arena cannot tell where it gets the board from. Say what each argument is, as in "
            f"`arguments: [side, board]`. Or else {_wrapper(bench.game)}"
        )
    trial = max(trials, key=_how_far_it_gets)
    if trial.runs and bench.game.is_chess:
        return (
            "its score does not depend on the board that it is given. If it reads a total that "
            "its own search keeps move by move, name the function that works it out from a board"
        )
    if trial.runs:
        call = in_words(trial.reading, bench.found, bench.game)
        score = next(score for score in trial.scores(MANY) if not math.isnan(score))
        return (
            f"it gives {score:g} in every position, called as {call}. Describe its board, as in "
            '`board: {symbols: [" ", x, o]}`. If it is meant to, add `scores_for: first`'
        )
    owner = trial.reading.owner
    if isinstance(owner, Built) and owner.arguments is None and inspect.isclass(owner.kind):
        cause = f"Note that arena could not run {owner.kind.__name__}'s constructor"
        return f"{how_it_fails(trial)}. {cause}"
    return how_it_fails(trial)


def how_it_fails(trial: Trial) -> str:
    bench = trial.bench
    call = in_words(trial.reading, bench.found, bench.game)
    number, error = trial.first_failure()
    if isinstance(error, NotInstalled):
        return f"it needs a library that is not installed: {error}"
    if trial.call is None:
        return f"making its objects raised {described(error, bench.found.function)}, for {call}"
    options = "the options `board` and `arguments` describe"
    if bench.game.is_chess:
        options = "the option `arguments` describes"
    return (
        f"it {trial.call.failure(bench.leaf(number))} in the position "
        f"{bench.position(number).in_brief()!r}, called as {call}. If that call is wrong, "
        f"{options} another. Or else {_cure(trial.reading, bench)}"
    )


def _how_far_it_gets(trial: Trial) -> tuple[Any, ...]:
    """Rank failed trials. An odd board on which a function merely runs tells nothing."""
    is_learnt = isinstance(trial.reading.board, Replica)
    is_usual = getattr(trial.reading.board, "type", None) not in ("text", "bitboards")
    error = None if trial.runs else trial.first_failure()[1]
    # A reading of the wrong kind fails at once: for lack of an attribute, or on a type.
    is_of_its_kind = trial.error is None and not isinstance(error, AttributeError | TypeError)
    is_usual &= is_of_its_kind or not getattr(trial.reading.board, "as_fen", False)
    depth = len(traceback.extract_tb(error.__traceback__)) if error else 0
    return isinstance(error, NotInstalled), is_learnt, is_usual, trial.runs, is_of_its_kind, depth


def unknown_arguments(parameters: list[str], unknown: list[str]) -> str:
    def example(name: str) -> str:
        role = "board" if names.is_a_board(name) else "0" if names.is_a_depth(name) else "side"
        return "false" if name in unknown else role

    return (
        f"arena cannot tell what to give it for {listing([f'`{name}`' for name in unknown])}. Say "
        f"what each argument is, as in `arguments: [{', '.join(map(example, parameters))}]`. "
        "In place of a value, you can name a function of yours that works it out from the board"
    )


def counter_at_rest(name: str) -> str:
    return (
        f"its score depends on `{name}`, which its program counts as a game goes on. Arena cannot "
        "tell how, so work that number out from the board, inside the function"
    )


def smaller_board(size: tuple[int, int], game: Game, index: str | None) -> str:
    (rows, columns), (family, _, options) = size, game.name.partition(":")
    fitting = f"size={rows}" if family == "othello" else f"rows={rows},columns={columns}"
    for option in options.split(","):
        if option.partition("=")[0] not in ("", "size", "rows", "columns"):
            fitting += f",{option}"  # the rules stay, such as connect=5
    return (
        f"it reads only {rows} by {columns} of the {game.shape[0]} by {game.shape[1]} cells, so it "
        f"seems to be for the game {family}:{fitting}. If it is meant to, add "
        f"`board: {{index: {index or 'row_column'}}}`"
    )
