"""Random games with rules that are a class: they list its moves, and find most mistakes in it."""

import contextlib
import itertools
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.common.errors import RulesError
from arena.common.text import in_natural_order, shorten
from arena.games.game import Move
from arena.native.moveset import MAX_MOVES
from arena.usercode.values import plain

from .calling import FAILURES, after_moves, call_rule
from .classes import MOST_LISTED, ClassState
from .frameworks import Scored
from .handle import DRAWN, GOING_ON
from .names import OptionalNames

# Random play goes on until it has enough games, both sides have won, and so many positions in a row
# have brought no new move; or until it has seen the most positions. These decide the order of the
# moves, so another value would change stored games.
_ENOUGH_GAMES, _POSITIONS_WITHOUT_NEWS, _MOST_POSITIONS = 10, 200, 3000
_GAMES_REPLAYED = 3

Games = list[list[ClassState]]  # the states of each


def try_out(start: ClassState, again: Sequence[ClassState], names: OptionalNames) -> dict[str, Any]:
    """Check the rules, and give the fields of their `Game`. `again` are from further imports."""
    rules, framework = start.rules, start.rules.framework
    games, met = _random_games(start)
    for game, twin in itertools.product(games[:_GAMES_REPLAYED], again or [start.asked_again()]):
        _replay(game, twin)
    if {state.seat for game in games for state in game[:-1]} == {1} and max(map(len, games)) > 3:
        raise RulesError(f"{rules.file.name}: the same side is always to move; a game needs two")
    if isinstance(framework, Scored):
        _check_the_scores(framework, [game for game in games if not game[-1].is_cut_off])
    sample = [state.answers() for game in games[:_GAMES_REPLAYED] for state in game]

    listed = rules.ask(None, framework.every_move)
    if not 0 < len(listed) <= MOST_LISTED:
        listed = [met[name] for name in in_natural_order(sorted(met))[:MOST_LISTED]]
    rules.list_moves(listed)
    start = start.asked_again()
    return {
        "start": start,
        "moves": (*listed, *(f"#{spare}" for spare in range(len(listed), MAX_MOVES))),
        "lists_every_move": False,
        "notation": f"written as the rules have it, such as {start.name_of(start.legal()[0])}",
        "shape": (0, 0),
        "sample": zlib.crc32(repr(sample).encode()),
    }


def _random_games(start: ClassState) -> tuple[Games, dict[str, Move]]:
    """Give the games, and every move that was legal in them, by its name."""
    games, moves = Games(), dict[str, Move]()
    if start.result != GOING_ON:
        raise RulesError(f"{start.rules.file.name}: its game is over before the first move")
    positions, without_news, results = 0, 0, set[int]()
    while positions < _MOST_POSITIONS:
        games.append(game := list(start.random_game(len(games))))
        for state in game:
            known = len(moves)
            moves.update((str(name), name) for name in map(state.name_of, state.legal()))
            without_news = without_news + 1 if len(moves) == known else 0
        _refuse_a_change(game[-2], game[-2].asked_again(), "once a move has been tried")
        positions += len(game)
        results.add(game[-1].result)
        has_all_moves = without_news >= _POSITIONS_WITHOUT_NEWS
        if has_all_moves and results >= {1, 2} and len(games) >= _ENOUGH_GAMES:
            break
    return games, moves


def _replay(game: list[ClassState], again: ClassState) -> None:
    for state, child in itertools.zip_longest(game, game[1:]):
        _refuse_a_change(state, again, "when the game is played again")
        again = again.play(child.line[-1]) if child else again


def _refuse_a_change(state: ClassState, again: ClassState, when: str) -> None:
    if state.answers() != again.answers():
        where = shorten(after_moves(state.moves_so_far()), 200)
        raise RulesError(
            f"{state.rules.file.name}: the rules answer differently {when}, {where}; keep all of "
            "the game in its state, have a move make a new one, and leave nothing to chance"
        )


def _check_the_scores(framework: Scored, games: Games) -> None:
    """Refuse final scores that could be read in two ways, which many students' classes have."""
    if framework.scored_for is None and games and (doubt := _doubt_whose_score(framework, games)):
        rules, (first, second) = games[0][0].rules, framework.sides
        raise RulesError(
            f"{rules.file.name}: arena cannot tell whose result {framework.scoring_method} gives, "
            f'since {doubt}. Say so in the file: SCORED_FOR = "side to move", "last mover", '
            f"{first} or {second}"
        )
    framework.least_win = _mark_of_a_win(framework, games) / 2
    for game in games:
        game[-1].asked_again()  # which now refuses an end that has only an estimate
        game[-2].ask(framework.check_last_turn, game[-2].value)
    drawn = [game[-1] for game in games if game[-1].result == DRAWN]
    if len(scores := {abs(_score(framework, end.value)) for end in drawn} - {0}) > 1:
        raise RulesError(
            f"{drawn[0].rules.file.name}: {framework.scoring_method} gives {min(scores):g} and "
            f"{max(scores):g}, which are both read as draws; have it give 1 or -1 for a win"
        )


def _doubt_whose_score(framework: Scored, games: Games) -> str:
    """Give any reason to doubt that a final score is for the side to move."""
    decided = [game[-1] for game in games if game[-1].result != DRAWN]
    ends = decided or [game[-1] for game in games]
    signs = [_sign(framework, end.value) for end in ends]
    turned_signs = [_sign(framework, framework.turned(end.value)) for end in ends]
    if not decided:
        is_blank = not any(signs) and 2 * np.count_nonzero(turned_signs) > len(ends)
        return "it is always 0 for the side to move" if is_blank else ""
    ignores_turn = signs == turned_signs
    if ignores_turn and 1 in signs and (-1 in signs or not _is_impartial(framework, games[0])):
        return "it does not depend on whose turn it is"
    winners = {end.result for end in ends}
    if len(set(signs)) > len(winners) and len(ends) >= _ENOUGH_GAMES:
        return f"the same side would have won {len(ends)} random games, whoever moved last"
    return ""


def _is_impartial(framework: Scored, game: list[ClassState]) -> bool:
    """Say whether the first move does the same whoever makes it, as in Nim."""
    start, turned = game[0], framework.turned
    with contextlib.suppress(*FAILURES):
        value = call_rule(
            framework.after, [turned(start.value), start.own_move(game[1].line[-1]), 1]
        )
        return bool(plain(turned(value)) == plain(game[1].value))
    return False


def _mark_of_a_win(framework: Scored, games: Games) -> float:
    """Find the one large score of most ends, if the rules give smaller ones as estimates."""
    finals = Counter(abs(_score(framework, game[-1].value)) for game in games)
    estimates = [abs(_score(framework, s.value)) for game in games for s in game[-3:-1]]
    del finals[0]
    marks = [score for score, count in finals.items() if 2 * count > finals.total() > 2]
    return marks[0] if marks and 0 < max(estimates) < marks[0] else 0


def _score(framework: Scored, value: Any) -> float:
    """Give the rules' score, or 0 where they fail: no real game asks about every position."""
    with contextlib.suppress(*FAILURES):
        return float(call_rule(framework.score, [value]))
    return 0


def _sign(framework: Scored, value: Any) -> int:
    return int(np.sign(_score(framework, value)))
