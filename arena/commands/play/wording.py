"""A game in words: results, faults and hints, and moves as people type them."""

import re
import unicodedata
from collections.abc import Sequence

from arena.agent import Analysis, Decision
from arena.common.errors import InputError
from arena.common.text import plural, shorten
from arena.games import Game, Position

from .explanation import score_in_words

YOU = "You"

_SEPARATORS = re.compile(r"[\s,;:.()\[\]]+")
_FAULTS = {"illegal_move": "an illegal move", "timeout": "a timeout", "crash": "a crash"}


def does(name: str, verb: str) -> str:
    return f"{name} {verb}" if name == YOU else f"{name} {verb}s"


def outcome(position: Position, names: Sequence[str], ending: str = "normal") -> str:
    """Say how a game ended. `names` begins with the first player's."""
    mover, waiter = names[position.to_move - 1], names[2 - position.to_move]
    if ending != "normal":
        return f"{does(waiter, 'win')}: {does(mover, 'forfeit')} by {_FAULTS[ending]}"
    if position.winner is None:
        return "Draw"
    if position.winner == position.to_move:
        return does(mover, "win")
    if how_lost := position.game.how_lost:
        return f"{does(waiter, 'win')}: {'you' if mover == YOU else mover} {how_lost}"
    return does(waiter, "win")


def move_made(before: Position, move: int) -> str:
    """Describe a move, in words that follow a player's name."""
    text, after = before.describe(move), before.after(move)
    again = ", and moves again" if after.to_move == before.to_move and not after.is_over else ""
    return printable("passes" if text == "pass" else f"plays {text}{again}")


def printable(text: str) -> str:
    """Make an outside program's words safe to print, so that they cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def effort(decision: Decision, seconds: float) -> str:
    depth = [f"depth {decision.depth}"] if decision.depth else []
    nodes = [plural(decision.nodes, "node")] if decision.nodes else []
    return ", ".join([*depth, *nodes, f"{seconds:.3f} s"])


def hint(analysis: Analysis) -> str:
    proof = ""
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
    if not game.lists_every_move:
        return position.index_of(typed)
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
