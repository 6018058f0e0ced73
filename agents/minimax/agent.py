"""The minimax agent: from its options and a position to a move, or to an analysis."""

import dataclasses
import functools
import itertools
import math
import statistics
from collections.abc import Sequence
from time import perf_counter
from typing import Any

from arena.agent import WIN_SCORE, Agent, Analysis, Decision
from arena.agent.base import UNKNOWN_PLIES, Outcome, Traits
from arena.agent.compiled import CompiledAgent, CompiledPlayer, chooser
from arena.common.errors import InputError
from arena.common.values import number
from arena.games import Game, Position
from arena.games.position import too_long
from arena.native.moveset import NO_MOVE

from . import root
from .options import MinimaxOptions
from .scores import NO_SCORE, SOME_WIN, is_loss, is_win, plies_to_end
from .searcher import Searcher

_HOPELESS_NODES = 1e11  # about an hour a move
_PROBES = 16
_PRUNED_POWER = 0.65  # perfect ordering would leave the square root of the tree
_LEAST_SECONDS = 1e-4
_ENDGAME_NODES = 1_000_000  # for an agent without a budget of its own


class Minimax(Agent[MinimaxOptions], CompiledAgent):
    """Searches ahead with minimax, and scores the horizon with a heuristic."""

    options_model = MinimaxOptions

    def __init__(self, game: Game, options: MinimaxOptions) -> None:
        super().__init__(game, options)
        self._scoring = options.scoring(game)
        self.user_code, self._pawn = self._scoring.user_code, self._scoring.worth_of_a_pawn()
        if options.tie_break == "random":
            self.randomness = "seeded"
        elif not (options.time or self.user_code):
            self.randomness = "none"
        budgets = [name for name in ("time", "nodes") if getattr(options, name)]
        self.traits = Traits(
            "compiled",
            timed=options.time is not None,
            thinking_time=None if options.depth or options.nodes else options.time,
            optional_budget=" or ".join(budgets) if budgets and options.depth else None,
        )

    def identity(self) -> dict[str, Any]:
        identity = super().identity() | self._scoring.identity()
        without_effect = {"pickled", "imports"}
        if self.options.table == "none":
            without_effect.add("table_mb")
        # By the orders that it uses, whichever of them are this game's defaults.
        move_order, ties = self.options.orders(self.game)
        identity |= {"move_order": move_order, "tie_break": ties}
        if ties == move_order:
            without_effect.add("tie_break")
        if move_order == "left_to_right":
            without_effect.add("move_order")
        return {key: value for key, value in identity.items() if key not in without_effect}

    def check_openings(self, openings: Sequence[Position]) -> list[str]:
        options = self.options
        estimates = (_estimated_nodes(o, options.plies, pruning=options.pruning) for o in openings)
        is_bounded = options.budgeted or options.near or options.width
        if is_bounded or max(estimates, default=0) <= _HOPELESS_NODES:
            return []
        return [
            f"a search to depth {options.depth} is unlikely to finish in any reasonable time; "
            "lower `depth`, or add a `time` or `nodes` budget"
        ]

    def prepare(self) -> None:
        evaluator, options = self._scoring.evaluator(), self.options
        self._scale = evaluator.scale
        self._searcher = Searcher(self.game, options, evaluator)
        work = self._searcher.work
        self._scoring.follow(lambda: int(work["nodes"]), self._searcher.way_to_the_leaf)

    def compile_shared_part(self) -> None:
        chooser(root.choose)

    def compiled_player(self) -> CompiledPlayer | None:
        options = self.options
        needs_python = options.endgame or self._may_fall_short or self._scoring.needs_python
        needs_python |= self.game.is_chess and options.first_move is not None
        return None if needs_python else self._searcher.player

    def start(self, seed: int, seat: int) -> None:
        super().start(seed, seat)
        self._searcher.new_game()

    def rest(self) -> None:
        self._searcher.free_table()

    def interrupt(self) -> None:
        self._searcher.stop()

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        decision = self._think(position, time_limit)
        return decision._replace(score=self._centipawns()) if self._pawn else decision

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        analysis, searcher = self.search(position), self._searcher
        # What follows searches again, outside the budget and the counts.
        with searcher.budget():
            if analysis.depth:
                scores = searcher.review(position, exact=all_moves)
                self._raise_any_failure(position)
                analysis = dataclasses.replace(analysis, result=self._result())
            else:  # no search chose it, so only an endgame can have proven it
                solver = searcher.work["proven"] and searcher.endgame
                scores = solver.every_score(position) if solver else {}
        if not scores:
            return analysis
        shown = {position.text_of(m): self._shown(scores.get(m, NO_SCORE)) for m in position.legal}
        ties = list(scores.values()).count(max(scores.values()))
        return dataclasses.replace(analysis, ties=ties, moves=shown if all_moves else None)

    def search(self, position: Position) -> Analysis:
        """Analyse a position within the budget, without searching again for ties or every move."""
        work, started = self._searcher.work, perf_counter()
        decision = self._think(position, None, prove=True)
        seconds = perf_counter() - started
        score, tabled = float(work["score"]), self.options.table != "none"
        return Analysis(
            position=str(position),
            move=position.text_of(decision.move),
            score=self._shown(score),
            static=self._shown(self._searcher.static(position)),
            result=(result := self._result()),
            plies=plies_to_end(score) if result and abs(score) > SOME_WIN else None,
            selective=bool(self.options.near),
            depth=decision.depth or None,
            nodes=decision.nodes,
            seconds=seconds,
            pv=position.texts_of(self._searcher.best_line() or (decision.move,)),
            cutoffs=int(work["cutoffs"]),
            table_hits=int(work["table_hits"]) if tabled else None,
            table_collisions=int(work["table_collisions"]) if tabled else None,
        )

    def _think(
        self, position: Position, time_limit: float | None, *, prove: bool = False
    ) -> Decision:
        """Choose a move. The workspace keeps the rest of what was found."""
        options, searcher = self.options, self._searcher
        if len(position.history) >= self.game.max_plies:
            raise too_long(self.game)
        seconds = self.seconds_to_think(position, options.time, time_limit)
        spent, began = 0, perf_counter()
        if searcher.endgame and searcher.endgame.has_begun(position):
            nodes = options.nodes if options.budgeted else _ENDGAME_NODES
            with searcher.budget(nodes, seconds and seconds * searcher.endgame.time_share):
                if solved := searcher.solve_endgame(position, prove=prove):
                    return solved
            spent = int(searcher.work["nodes"])
            seconds = seconds and max(seconds - (perf_counter() - began), _LEAST_SECONDS)
        with self._scoring.searching(), searcher.budget(options.nodes, seconds):
            decision = searcher.choose(position, self.luck(position))
        decision = decision._replace(nodes=decision.nodes + spent) if spent else decision
        if decision.move == NO_MOVE:
            self._raise_any_failure(position)
        if self._may_fall_short and decision.depth == options.plies and not searcher.work["proven"]:
            raise InputError(
                f"`depth: full` cannot see the end of {self.game.title}: a search goes "
                f"{options.plies} plies deep at most. Give `depth` a number, or a budget of `nodes`"
            )
        return decision

    @property
    def _may_fall_short(self) -> bool:
        return self.options.depth == "full" and self.game.max_plies > self.options.plies

    def _result(self) -> Outcome | None:
        score, proven = self._searcher.work[["score", "proven"]]
        if self.options.near:  # it has not tried every defence
            return None
        if is_win(score):
            return "win"
        if is_loss(score):
            return "loss"
        return "draw" if proven else None

    def _shown(self, score: float) -> float | None:
        if math.isnan(score):
            return None
        if is_win(score) or is_loss(score):
            plies = UNKNOWN_PLIES if abs(score) == SOME_WIN else plies_to_end(score)
            return int(math.copysign(WIN_SCORE - plies, score))
        return number(score / self._scale)

    def _centipawns(self) -> float | None:
        score = self._shown(raw := float(self._searcher.work["score"]))
        return score if score is None or is_win(abs(raw)) else round(100 * score / self._pawn)

    def _raise_any_failure(self, position: Position) -> None:
        if failed := self._searcher.where_it_failed(position):
            raise self._scoring.failure(failed, position.to_move)


@functools.lru_cache(maxsize=256)  # every variant of a sweep asks
def _estimated_nodes(position: Position, depth: int, *, pruning: bool) -> float:
    """Estimate a search's size as Knuth does, by multiplying the branching along random lines."""
    leaves = statistics.fmean(_probe(position, depth, key) for key in range(_PROBES))
    return leaves**_PRUNED_POWER if pruning else leaves


def _probe(position: Position, depth: int, key: int) -> float:
    leaves = 1.0
    for each in itertools.islice(position.random_game(key), depth):
        leaves = min(leaves * (len(each.legal) or 1), 1e300)
    return leaves
