"""Choosing among the root's moves: ties, iterative deepening, and lost positions."""

import math
from collections import Counter
from typing import NamedTuple

from arena.games import Position

from .scores import DRAW, is_loss, is_win, just_above, plies_to_end
from .searcher import OutOfBudget, Searcher


class Choice(NamedTuple):
    move: int
    score: float | None = None  # None when not even one ply could be searched
    depth: int = 0
    proven: bool = False  # no deeper search could change it
    line: tuple[int, ...] = ()


class Root:
    """One move's search. `order` is how the moves are searched; a lower `rank` wins a tie."""

    def __init__(
        self, searcher: Searcher, position: Position, order: list[int], rank: dict[int, int]
    ) -> None:
        self._searcher, self._position, self._rank = searcher, position, rank
        self.order = order
        self.finished: dict[int, Choice] = {}  # by depth
        self.cut_short = False

    def search(self, depths: range, *, settle_draws: bool = False) -> Choice:
        """Search at each depth in turn, until the result is proven or the budget is spent."""
        choice = Choice(min(self.order, key=self._rank.__getitem__))
        for depth in depths:
            order = self.order
            if choice.score is not None:
                order = [choice.move, *(move for move in order if move != choice.move)]
            choice = self._iteration(order, depth, choice)
            if settle_draws and not self.cut_short:
                choice = self.proven_draw(choice) or choice
            if choice.proven or self.cut_short:
                break
        return choice

    def _iteration(self, order: list[int], depth: int, previous: Choice) -> Choice:
        searcher = self._searcher
        horizons = searcher.work["horizons"]
        best, best_move, line, searched = -math.inf, order[0], [], 0
        try:
            searcher.count_root()
            for move in order:
                # A move that would win a tie need only equal the best. So the order of search
                # never changes the choice, and a random rank is uniform over the equal moves.
                wins_ties = self._rank[move] < self._rank[best_move]
                alpha = math.nextafter(best, -math.inf) if wins_ties else best
                if (score := self._score_above(move, depth, alpha)) > alpha:
                    best, best_move, line = score, move, searcher.line()
                searched += 1
        except OutOfBudget:
            self.cut_short = True
            if is_loss(best) and searched:  # any move not yet refuted is a better hope
                return Choice(order[searched], None, previous.depth)
            if not searched or (best_move == previous.move and not is_win(best)):
                return previous
            return Choice(best_move, best, previous.depth, False, tuple(line))
        proven = is_win(best) or is_loss(best) or searcher.work["horizons"] == horizons
        self.finished[depth] = Choice(best_move, best, depth, bool(proven), tuple(line))
        return self.finished[depth]

    def _score_above(self, move: int, depth: int, alpha: float) -> float:
        """The move's exact score if that is above alpha."""
        if self._searcher.scouting and alpha > -math.inf:
            score = self._searcher.score(self._position, move, depth, alpha, just_above(alpha))
            if score <= alpha:
                return score
        return self._searcher.score(self._position, move, depth, alpha)

    def proven_draw(self, choice: Choice) -> Choice | None:
        """A drawing move, if both sides can force a draw however the unfinished lines end."""
        searcher, depths = self._searcher, range(choice.depth, choice.depth + 1)
        if choice.proven or choice.score != DRAW or not searcher.work["draws"]:
            return None
        for horizon_score in (1, -1):
            trial = Root(searcher, self._position, self.order, self._rank)
            with searcher.fixed_horizon(horizon_score):
                found = trial.search(depths)
            self.cut_short |= trial.cut_short
            if trial.cut_short or found.score != DRAW:
                return None
        return found._replace(proven=True)

    def exact_scores(self, depths: range, *, settle_draws: bool) -> dict[int, float]:
        """Every move's score, each deepened until it is proven."""
        scores = {}
        for move in self._position.legal:
            alone = Root(self._searcher, self._position, [move], self._rank)
            score = alone.search(depths, settle_draws=settle_draws).score
            if alone.cut_short or score is None:
                raise OutOfBudget
            scores[move] = score
        return scores

    def best_scores(self, choice: Choice) -> dict[int, float]:
        """Scores that are exact for the best moves, and merely lower for the rest."""
        scores: dict[int, float] = {}
        for move in dict.fromkeys((choice.move, *self.order)):
            alpha = math.nextafter(max(scores.values(), default=-math.inf), -math.inf)
            scores[move] = self._searcher.score(self._position, move, choice.depth, alpha)
        return scores

    def shallower(self, loss: float) -> int:
        """The move of the deepest search that does not see the loss; failing that, a block."""
        depth = plies_to_end(loss) - 1
        if depth < 2:  # a single ply sees no loss at all, and would not even block
            return self._block()
        return (self.finished.get(depth) or self.search(range(depth, depth + 1))).move

    def _block(self) -> int:
        """Take one of the opponent's winning moves away, and leave as few as possible."""
        position = self._position
        opponent = 3 - position.to_move
        wins = {move: _winning_moves(position.after(move), opponent) for move in self.order}
        # A win that only follows our playing the same move, as on top of our disc, is no threat.
        threats = Counter(win for move in wins for win in wins[move] if win != move)
        return min(wins, key=lambda m: (m not in threats, len(wins[m]), self._rank[m]))


def _winning_moves(position: Position, seat: int) -> list[int]:
    return [move for move in position.legal if position.after(move).winner == seat]
