"""For an analysis: searching the root's moves again, after `root` has chosen among them."""

import math

from arena.agent.compiled import TURN
from arena.native.jit import portable
from arena.native.memory import WORD_BYTES, floats_at, record_at, words_at

from .root import Choice, deepen, score_of, with_proven_draw
from .workspace import WORKSPACE, Workspace


def review(state: int, turn_address: int) -> float:
    """Fill in `move_scores`, and note in `proven` if the choice turns out to be a proven draw."""
    turn = record_at(turn_address, TURN)
    work = record_at(turn.memory, WORKSPACE)
    work.state, work.cut_short = state, False
    choice = Choice(work.move, work.score, work.depth, work.proven, work.line)
    work.proven = with_proven_draw(work, choice).proven
    if work.wants_exact_scores:
        _score_exactly(work, choice.depth, turn.depth)
    else:
        _score_the_best(work, choice)
    return 0


@portable
def _score_exactly(work: Workspace, first_depth: int, last_depth: int) -> None:
    """Each move is deepened until it is proven, as if it were the only one."""
    moves, count = work.root_moves, work.root_count
    for place in range(count):
        work.root_moves, work.root_count = moves + WORD_BYTES * place, 1
        alone = deepen(work, first_depth, last_depth, 1)
        floats_at(work.move_scores)[alone.move] = alone.score
    work.root_moves, work.root_count = moves, count


@portable
def _score_the_best(work: Workspace, choice: Choice) -> None:
    """The scores are exact for the best moves, and merely lower for the rest."""
    moves, scores = words_at(work.root_moves), floats_at(work.move_scores)
    best = scores[choice.move] = score_of(work, choice.move, choice.depth, -math.inf, math.inf)
    for place in range(work.root_count):
        if moves[place] != choice.move:
            alpha = math.nextafter(best, -math.inf)
            scores[moves[place]] = score_of(work, moves[place], choice.depth, alpha, math.inf)
            best = max(best, scores[moves[place]])
