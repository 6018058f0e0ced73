"""A game in words: analyses, results and hints, and moves as people type them."""

import contextlib
import dataclasses
import re
import unicodedata
from collections.abc import Sequence

from arena.agent import WIN_SCORE, Analysis, Decision
from arena.agent.base import UNKNOWN_PLIES
from arena.common.errors import InputError
from arena.common.text import plural, shorten
from arena.games import Game, Position
from arena.games.narration import VERDICTS, effect_of, how_it_ended
from arena.games.shipped.chess.squares import COLOURS
from arena.model.records import SEATS
from arena.running.adjudication import Verdict

YOU = "You"

_SEPARATORS = re.compile(r"[\s,;:.()\[\]]+")
_FAULTS = {"illegal_move": "an illegal move", "timeout": "a timeout", "crash": "a crash"}
_PLIES_WITHOUT_A_DEFENCE = 2  # a move, and the reply that ends the game


def score_in_words(score: float | None, *, selective: bool = False) -> str:
    if score is None:
        return "unknown"
    plies = WIN_SCORE - abs(score)
    if plies == UNKNOWN_PLIES:
        return f"proven {'win' if score > 0 else 'loss'}"
    if not 0 <= plies < UNKNOWN_PLIES:
        digits = 6 if abs(score) < 1000 else 10  # short fractions, and large scores in full
        return f"{score:+,.{digits}g}" if score else "0"
    words = f"{'win' if score > 0 else 'loss'} in {plies:.0f} {'ply' if plies == 1 else 'plies'}"
    return f"{words}, unproven" if selective and plies > _PLIES_WITHOUT_A_DEFENCE else words


def as_shown(analysis: Analysis, position: Position) -> Analysis:
    """Write an analysis's moves as people are shown them."""
    if not position.game.is_chess:
        return analysis

    def shown(move: str) -> str:
        return position.shown(position.index_of(move))

    return dataclasses.replace(
        analysis,
        position=position.in_words(),
        move=analysis.move and shown(analysis.move),
        moves=analysis.moves and {shown(move): score for move, score in analysis.moves.items()},
        pv=analysis.pv and position.shown_line(analysis.pv),
    )


def explained(analysis: Analysis, position: Position) -> str:
    """Write the lines that `arena analyse` prints for one position."""
    side = side_in_words(position)
    analysis = as_shown(analysis, position)
    facts: dict[str, str | None] = {"position": analysis.position or "the start"}
    if position.is_over:
        ending = "won" if position.winner == position.to_move else "lost"
        facts["result"] = f"{side} has {ending}" if position.winner else "a draw"
        facts["reason"] = how_it_ended(position, "") if position.game.is_chess else None
    else:
        facts |= {"to move": side, **_choice(analysis), **_effort(analysis)}
    lines = [f"{name:<10}{value}" for name, value in facts.items() if value]
    if analysis.moves:
        lines.append("moves")
        lines += [
            f"  {move:<8}{score_in_words(score, selective=analysis.selective)}"
            for move, score in analysis.moves.items()
        ]
    return "\n".join(lines)


def side_in_words(position: Position) -> str:
    seat = position.to_move - 1
    return COLOURS[seat] if position.game.is_chess else f"the {SEATS[seat]} player"


def _choice(a: Analysis) -> dict[str, str | None]:
    tied = f" ({a.ties} moves tie for best)" if a.ties and a.ties > 1 else ""
    words = score_in_words(a.score, selective=a.selective)
    score = "a proven draw" if a.result == "draw" else words
    return {
        "move": None if a.move is None else f"{a.move}{tied}",
        "score": None if a.score is None else score,
        "static": None if a.static is None else score_in_words(a.static),
        "line": " ".join(a.pv or ()),
    }


def _effort(a: Analysis) -> dict[str, str | None]:
    table = f"{plural(a.table_hits or 0, 'hit')}, {plural(a.table_collisions or 0, 'collision')}"
    return {
        "depth": None if a.depth is None else str(a.depth),
        "nodes": None if a.nodes is None else f"{a.nodes:,}",
        "cut-offs": None if a.cutoffs is None else f"{a.cutoffs:,}",
        "table": None if a.table_hits is None else table,
        "time": f"{1000 * (a.seconds or 0):,.1f} ms",
    }


def _does(name: str, verb: str) -> str:
    return f"{name} {verb}" if name == YOU else f"{name} {verb}s"


def outcome_in_words(
    position: Position, names: Sequence[str], ending: str = "normal", verdict: Verdict | None = None
) -> str:
    """Say how a game ended. `names` begins with the first player's."""
    mover, waiter = names[position.to_move - 1], names[2 - position.to_move]
    if ending != "normal":
        return f"{_does(waiter, 'win')}: {_does(mover, 'forfeit')} by {_FAULTS[ending]}"
    winner, reason = verdict or (position.winner, "")
    result, loser = (_does(names[winner - 1], "win"), names[2 - winner]) if winner else ("Draw", "")
    loser = "you" if loser == YOU else loser
    how = VERDICTS.get(reason, "").format(loser=loser) or how_it_ended(position, loser)
    return f"{result}: {how}" if how else result


def move_made(before: Position, move: int) -> str:
    """Describe a move, in words that follow a player's name."""
    text = before.describe(move)
    return printable("passes" if text == "pass" else f"plays {text}{effect_of(before, move)}")


def printable(text: str) -> str:
    """Make an outside program's words safe to print, so that they cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def effort_in_words(decision: Decision, seconds: float) -> str:
    depth = [f"depth {decision.depth}"] if decision.depth else []
    nodes = [plural(decision.nodes, "node")] if decision.nodes else []
    return ", ".join([*depth, *nodes, f"{seconds:.3f} s"])


def hint_in_words(analysis: Analysis, position: Position) -> str:
    analysis, proof = as_shown(analysis, position), ""
    if analysis.result == "draw":
        proof = " (a draw with best play)"
    elif analysis.result and analysis.score is not None:
        proof = f" (a {score_in_words(analysis.score)} with best play)"
    return f"Hint: {analysis.move}{proof}"


def short_text(game: Game, move: int) -> str:
    """Write a move without the part that the position usually implies."""
    return str((game.short_moves or game.moves)[move])


def block_name(game: Game, move: int) -> str:
    """Give the part of a move that its short spelling leaves out, or "" if there is none."""
    text, short = game.move_texts[move], short_text(game, move)
    return text.removesuffix(short) if text.endswith(short) else ""


def block_in_play(position: Position) -> str:
    """Name the block that holds every legal move, or give "" if there is none."""
    names = {block_name(position.game, move) for move in position.legal}
    return names.pop() if len(names) == 1 else ""


def read_move(position: Position, typed: str) -> int:
    """Give the legal move that was meant, or raise `InputError` with the reason."""
    game, legal = position.game, position.legal
    if game.is_chess:
        return position.index_of("".join(unicodedata.normalize("NFKC", typed).split()))
    if not game.lists_every_move:
        return _by_its_words(position, typed)
    text = _SEPARATORS.sub("", unicodedata.normalize("NFKC", typed)).casefold()
    spelt = [move for move in (game.index_of(typed), game.index_of(text)) if move is not None]
    meant = spelt[:1] or _by_short_spelling(position, text)
    if len(meant) != 1:
        problem = "is not enough here" if meant else "is not a move"
        raise InputError(f"{shorten(typed, 30)!r} {problem}; a move is {game.describe_moves()}")
    if meant[0] in legal:
        return meant[0]
    why = f"{game.move_texts[meant[0]]} {_why_not(position, meant[0])}"
    raise InputError(printable(f"{why}; the legal moves are {position.choices()}"))


def _by_its_words(position: Position, typed: str) -> int:
    """Read a move of rules that are a class, which can name only the moves that are legal."""
    with contextlib.suppress(InputError):
        return position.index_of(typed)
    meant = [move for move in position.legal if _words(position.text_of(move)) == _words(typed)]
    if len(meant) == 1:
        return meant[0]
    why = f"{shorten(typed, 30)!r} is not a legal move"
    raise InputError(printable(f"{why}; the legal moves are {position.choices()}"))


def _words(move: str) -> list[str]:
    return _SEPARATORS.sub(" ", move).replace("_", " ").casefold().split()


def _by_short_spelling(position: Position, text: str) -> list[int]:
    game, in_play = position.game, block_in_play(position)
    moves = [m for m in range(len(game.moves)) if short_text(game, m).casefold() == text]
    legal = [move for move in moves if move in position.legal]
    return legal or [move for move in moves if not in_play or block_name(game, move) == in_play]


def _why_not(position: Position, move: int) -> str:
    game, in_play = position.game, block_in_play(position)
    if in_play and block_name(game, move) != in_play:
        return f"is not on board {in_play}, the one in play"
    contents = [position.cell(*square) for square in game.squares_of_moves.get(move, ())]
    if not contents:
        return "is not legal here"
    if all(contents) and game.pieces != "numbers":
        return "is taken" if len(contents) == 1 else "is full"
    return game.why_illegal
