"""Choosing among the root's moves: ties, iterative deepening, and lost positions.

It knows a game only by the addresses of `score_move` and `score_blocks`, so all the rest is
compiled once for all games.
"""

import math
from typing import Any, NamedTuple

from arena.agent.compiled import TURN, UNLIMITED, Turn
from arena.games.state import State, is_decided, moves_again, result_of_move
from arena.native import moveset, rng
from arena.native.bits import word
from arena.native.jit import portable, subroutine
from arena.native.memory import WORD_BYTES, Pointer, call_at, floats_at, record_at, words_at
from arena.native.moveset import MAX_MOVES, NO_MOVE

from .ordering import forget_cutoffs
from .scores import DRAW, NO_SCORE, is_loss, is_win, just_above, plies_to_end
from .workspace import (
    DELAY,
    GIVE_UP,
    IS_SEARCHED,
    MAX_PLY,
    NO_LINE,
    SIDES,
    STATIC,
    TRIAL_LINE,
    URGENCY,
    WORKSPACE,
    Workspace,
)

_NEAR_END_PLIES = 9
_FOR_A_BLOCK = 2.0 * MAX_MOVES  # more than any number of wins


class Choice(NamedTuple):
    move: int
    score: float  # NO_SCORE when not even one ply could be searched
    depth: int
    proven: bool  # no deeper search could change it
    line: int  # a row of `root_lines`


def choose(state: int, turn_address: int) -> float:
    """Choose the agent's move. `arena.agent.compiled` describes the arguments."""
    turn = record_at(turn_address, TURN)
    work = record_at(turn.memory, WORKSPACE)
    _begin(work, turn, state)
    choice = _unsearched(work.first_move, 0)
    if turn.ply > 0 or work.first_move == NO_MOVE:
        _put_in_order(work, turn)
        first, step = _first_depth_and_step(work)
        choice = _when_lost(work, turn_address, deepen(work, first, work.deepest, step))
    work.move, work.score, work.depth, work.proven, work.line = choice
    # A fixed depth holds even if a proof came sooner.
    turn.depth = work.deepest if work.depth and work.proven and not work.budgeted else work.depth
    turn.nodes, turn.budget_spent = work.nodes, work.cut_short
    return NO_MOVE if work.has_failed else choice.move


@portable
def _begin(work: Workspace, turn: Turn, state: int) -> None:
    work.nodes = work.horizons = work.draws = work.cutoffs = 0
    work.table_hits = work.table_collisions = 0
    work.cut_short = work.ran_out = work.has_failed = False
    work.state, work.seat, work.luck = state, turn.seat, turn.luck
    work.game, work.generation = turn.game, turn.ply
    for side in range(SIDES):
        work.heuristic_tables[side] = work.tables_by_seat[
            turn.seat - 1 if turn.seat else turn.ply % 2, side
        ]
    work.deepest = min(work.most_depth, work.max_plies - turn.ply)
    work.end_is_far_off = work.to_the_end and work.deepest > _NEAR_END_PLIES
    for depth in range(work.deepest + 1):
        work.move_at_depth[depth] = NO_MOVE
    forget_cutoffs(work)


@portable
def _put_in_order(work: Workspace, turn: Turn) -> None:
    legal, order = words_at(turn.legal), words_at(work.root_moves)
    work.root_count = 0
    for count in range(turn.legal_count):
        move, place = legal[count], work.root_count
        if (work.near or work.forcing) and not score_of(work, move, IS_SEARCHED, 0.0, 0.0):
            continue
        work.root_count += 1
        if work.static_scores:
            floats_at(work.static_scores)[move] = score_of(work, move, STATIC, -math.inf, math.inf)
        if work.urgencies:
            floats_at(work.urgencies)[move] = score_of(work, move, URGENCY, -math.inf, math.inf)
        while place > 0 and _precedes(floats_at(work.root_priorities), move, order[place - 1]):
            order[place] = order[place - 1]
            place -= 1
        order[place] = move


@portable
def _precedes(priorities: Pointer, move: int, other: int) -> bool:
    return bool(
        priorities[move] > priorities[other]
        or (priorities[move] == priorities[other] and move < other)
    )


@portable
def _wins_ties(work: Workspace, move: int, other: int) -> bool:
    if work.tie_priorities == 0:
        return rng.draw(work.luck, move) < rng.draw(work.luck, other)
    return _precedes(floats_at(work.tie_priorities), move, other)


@portable
def _first_depth_and_step(work: Workspace) -> tuple[int, int]:
    # Going straight to a far-off end would wander through long games before a quick win.
    if work.budgeted or work.end_is_far_off:
        return 1, 1
    # A table pays through the moves that shallower searches leave in it; best of all, searches
    # that end on the same side's move.
    return (2 - work.deepest % 2 if work.uses_table else work.deepest), 2


@subroutine
def deepen(work: Workspace, first: int, last: int, step: int) -> Choice:
    """Search at each depth in turn, until the result is proven or the budget is spent."""
    choice = _by_ties_alone(work)
    for depth in range(first, last + 1, step):
        choice = _iteration(work, depth, choice, 1 if choice.line == 0 else 0)
        if not work.cut_short:
            work.move_at_depth[depth] = choice.move
            choice = with_proven_draw(work, choice) if work.end_is_far_off else choice
        if choice.proven or work.cut_short:
            break
    return choice


@portable
def _by_ties_alone(work: Workspace) -> Choice:
    moves = words_at(work.root_moves)
    best = moves[0]
    for place in range(1, work.root_count):
        best = moves[place] if _wins_ties(work, moves[place], best) else best
    return _unsearched(best, 0)


@portable
def _unsearched(move: int, depth: int) -> Choice:
    return Choice(move, NO_SCORE, depth, False, NO_LINE)


@subroutine
def _iteration(work: Workspace, depth: int, previous: Choice, line: int) -> Choice:
    """Search to one depth, the previous best move first, and keep the best line in row `line`.

    Pass `line` as a `word`: for a constant, Numba would compile all this again.
    """
    if work.nodes >= work.node_limit or work.has_failed:
        work.cut_short = True
        return previous
    work.nodes += 1
    moves, leader, horizons = words_at(work.root_moves), 0, work.horizons
    while not math.isnan(previous.score) and moves[leader] != previous.move:
        leader += 1
    best, best_move = -math.inf, moves[leader]
    for searched in range(work.root_count):
        move = moves[_leader_first(searched, leader)]
        # A move that would win a tie need only equal the best. So the order of search never
        # changes the choice, and random ties are uniform over the equal moves.
        alpha = math.nextafter(best, -math.inf) if _wins_ties(work, move, best_move) else best
        score = _score_above(work, move, depth, alpha)
        if work.cut_short:  # what has been searched counts, if it gives a reason to
            if searched == 0 or (
                best_move == previous.move and not (is_win(best) or is_loss(best))
            ):
                return previous
            if is_loss(best):  # any move not yet refuted is a better hope
                return _unsearched(move, previous.depth)
            return Choice(best_move, best, previous.depth, False, line)
        if score > alpha:
            best, best_move = score, move
            for ply in range(MAX_PLY + 1):
                work.root_lines[line, ply] = work.lines[0, ply]
                if work.lines[0, ply] == NO_MOVE:
                    break
    # A mate that quiescence has found beyond the horizon need not be the quickest.
    is_sure = (is_win(best) or is_loss(best)) and plies_to_end(best) <= depth
    return Choice(best_move, best, depth, is_sure or work.horizons == horizons, line)


@portable
def _leader_first(turn: int, leader: int) -> int:
    """Give the place of the move to search now: the leader's first, then the others in order."""
    return leader if turn == 0 else turn - 1 if turn <= leader else turn


@portable
def _score_above(work: Workspace, move: int, depth: int, alpha: float) -> float:
    """Score a move. The score is exact if it is above alpha."""
    if work.scouting and alpha > -math.inf:
        score = score_of(work, move, depth, alpha, just_above(alpha))
        if not score > alpha:
            return score
    return score_of(work, move, depth, alpha, math.inf)


@portable
def score_of(work: Workspace, move: int, depth: int, alpha: float, beta: float) -> float:
    """Call the game's `score_move`. If the heuristic fails, `path` keeps the way there."""
    if work.has_failed:
        return NO_SCORE
    score = call_at(work.score_move, (work.state, work.address, move, word(depth), alpha, beta))
    if math.isnan(score):
        work.cut_short, work.has_failed = True, not work.ran_out
    return score


@subroutine
def with_proven_draw(work: Workspace, choice: Choice) -> Choice:
    """Choose a drawing move, if both sides can force a draw however the unfinished lines end.

    With a `width`, the moves that it has left out could refute that.
    """
    if choice.proven or choice.score != DRAW or work.draws == 0 or work.width != UNLIMITED:
        return choice
    heuristic, found = work.heuristic, choice
    for horizon_score in (1, -1):
        if found.score == DRAW and not work.cut_short:
            work.heuristic, work.horizon_score = 0, horizon_score
            found = _iteration(work, choice.depth, _by_ties_alone(work), word(TRIAL_LINE))
    work.heuristic, work.horizon_score = heuristic, 0
    if work.cut_short or found.score != DRAW:
        return choice
    return Choice(found.move, DRAW, found.depth, True, TRIAL_LINE)


@portable
def _when_lost(work: Workspace, turn_address: int, choice: Choice) -> Choice:
    if work.when_lost == DELAY or not is_loss(choice.score):
        return choice
    # To be `shallower` is to play the move of the deepest search that does not see the loss.
    depth = min(plies_to_end(choice.score), choice.depth) - 1
    if work.when_lost == GIVE_UP:
        move = words_at(work.root_moves)[0]
    elif depth < 2:  # a single ply sees no loss at all, and would not even block
        move = _block(work, turn_address)
    elif work.move_at_depth[depth] != NO_MOVE:
        move = work.move_at_depth[depth]
    else:
        move = _iteration(work, depth, _by_ties_alone(work), word(TRIAL_LINE)).move
    line = choice.line if move == choice.move else NO_LINE
    return Choice(move, choice.score, choice.depth, choice.proven, line)


@portable
def _block(work: Workspace, turn_address: int) -> int:
    """Pick the move that looks most like a defence, when every move loses at once."""
    call_at(work.score_blocks, (work.state, turn_address))
    moves, scores = words_at(work.root_moves), floats_at(work.move_scores)
    best: int = moves[0]
    for place in range(1, work.root_count):
        move = moves[place]
        if scores[move] > scores[best] or (
            scores[move] == scores[best] and _wins_ties(work, move, best)
        ):
            best = move
    return best


def score_blocks(state: Any, turn_address: int) -> float:
    """Fill in `move_scores`, favouring moves that take a win from the opponent and leave few."""
    turn = record_at(turn_address, TURN)
    work = record_at(turn.memory, WORKSPACE)
    legal, scores = words_at(turn.legal), floats_at(work.move_scores)
    for place in range(turn.legal_count):
        scores[legal[place]] = 0
    for place in range(turn.legal_count):
        _count_wins_after(state[0], legal[place], scores)
    return 0


@portable
def _count_wins_after(state: State, move: int, scores: Pointer) -> None:
    child = state.play(move)
    if is_decided(child):
        return
    replies, opponents_win = child.legal(), -1 if moves_again(state, child) else 1
    while not moveset.is_empty(replies):
        reply = moveset.first(replies)
        replies = moveset.rest(replies)
        if result_of_move(child, child.play(reply)) == opponents_win:
            scores[move] -= 1
            # A win that only follows the same move of ours, as on top of our disc, is no threat.
            if reply != move and scores[reply] <= 0:
                scores[reply] += _FOR_A_BLOCK


def review(state: int, turn_address: int) -> float:
    """Search the root's moves again for an analysis, after `choose`.

    This fills in `move_scores`, and notes in `proven` if the choice turns out to be a proven draw.
    """
    turn = record_at(turn_address, TURN)
    work = record_at(turn.memory, WORKSPACE)
    work.state, work.cut_short, work.ran_out = state, False, False
    choice = Choice(work.move, work.score, work.depth, work.proven, work.line)
    work.proven = with_proven_draw(work, choice).proven
    if work.wants_exact_scores:
        _score_exactly(work, choice.depth, turn.depth)
    else:
        _score_the_best(work, choice)
    return 0


@portable
def _score_exactly(work: Workspace, first_depth: int, last_depth: int) -> None:
    """Deepen each move until it is proven, as if it were the only one."""
    moves, count = work.root_moves, work.root_count
    for place in range(count):
        work.root_moves, work.root_count = moves + WORD_BYTES * place, 1
        alone = deepen(work, first_depth, last_depth, 1)
        floats_at(work.move_scores)[alone.move] = alone.score
    work.root_moves, work.root_count = moves, count


@portable
def _score_the_best(work: Workspace, choice: Choice) -> None:
    """Score the best moves exactly. The rest get scores that are merely lower."""
    moves, scores = words_at(work.root_moves), floats_at(work.move_scores)
    best = scores[choice.move] = score_of(work, choice.move, choice.depth, -math.inf, math.inf)
    for place in range(work.root_count):
        if moves[place] != choice.move:
            alpha = math.nextafter(best, -math.inf)
            scores[moves[place]] = score_of(work, moves[place], choice.depth, alpha, math.inf)
            best = max(best, scores[moves[place]])
