"""The minimax agent: from its options and a position to a move, or to an analysis."""

import contextlib
import dataclasses
import functools
import math
import statistics
from collections.abc import Sequence
from pathlib import Path
from time import monotonic, perf_counter, time_ns
from typing import Any

import numpy as np

from arena.agent import WIN_SCORE, Agent, Analysis, Decision, Randomness
from arena.agent.base import HeuristicUse, Observed, Outcome
from arena.agent.compiled import CompiledPlayer, chooser
from arena.agent.options import number
from arena.common.errors import InputError
from arena.games import Game, Position
from arena.games.position import too_long
from arena.native import rng
from arena.native.moveset import NO_MOVE
from arena.usercode.files import name_of

from ..own_heuristic.base import Request, UserHeuristic
from ..own_heuristic.checks import why_dropped
from ..own_heuristic.forms import Call
from ..own_heuristic.heuristic import BoardHeuristic
from ..own_heuristic.layout import Layout
from ..own_heuristic.openspiel import SpielHeuristic
from . import root
from .endgame import ENDGAMES
from .options import MinimaxOptions
from .scores import is_loss, is_win, plies_to_end
from .searcher import Searcher

_HOPELESS_NODES = 1e11  # about an hour a move
_PROBES = 16
_PRUNED_POWER = 0.65  # perfect ordering would leave the square root of the tree
_ENDGAME_NODES = 1_000_000  # for an agent without a budget of its own
_SHALLOW = 4  # plies; such a search needs too little of its tables to fill them beforehand
_SECONDS_TO_PREPARE = 6.5  # compiling included; filling tables gets what is left


class Minimax(Agent[MinimaxOptions]):
    """Searches ahead with minimax, and scores the horizon with a heuristic."""

    options_model = MinimaxOptions

    def __init__(self, game: Game, options: MinimaxOptions) -> None:
        super().__init__(game, options)
        self._source = options.source(game)
        self._users: UserHeuristic | None = None
        self._is_ready = False  # prepared, and not since with tables that proved wrong
        self._observed = Observed()
        self._nodes_unchecked = 0
        self._hopeless = False

    @property
    def randomness(self) -> Randomness:
        if self.options.tie_break == "random":
            return "seeded"
        return "unknown" if self.timed or self._source else "none"

    @property
    def timed(self) -> bool:
        return self.options.time is not None

    @property
    def optional_budget(self) -> str | None:
        budgets = [name for name in ("time", "nodes") if getattr(self.options, name)]
        return " or ".join(budgets) if budgets and self.options.depth else None

    @property
    def thinking_time(self) -> float | None:
        return None if self.options.depth or self.options.nodes else self.options.time

    @property
    def observed_home(self) -> Path | None:
        return self._source.home if self._source else None

    def observed_so_far(self) -> Observed:
        if self._users:
            self._take_note(self._users.observed)
        name = self._tables_name
        if name is None or why_dropped(name) is None:
            return self._observed
        return self._observed.plus(Observed(wrong_tables=frozenset([name])))

    @functools.cached_property
    def _tables_name(self) -> str | None:
        if self._source and self.options.run_as == "auto":
            return self._source.tables_name(self.game)
        return None

    def heuristic_use(self) -> HeuristicUse | None:
        return self._users.use if self._users else None

    def identity(self) -> dict[str, Any]:
        identity = super().identity()
        if self._source:
            identity["heuristic"] = self._source.identity()
            identity = {key: identity[key] for key in identity.keys() - {"pickled", "imports"}}
        if self.options.table == "none":
            identity.pop("table_mb", None)
        if self.options.tie_break == self.options.move_order:
            del identity["tie_break"]
        return identity

    def files(self) -> list[Path]:
        return self._source.files() if self._source else []

    def check_opening(self, opening: Position) -> None:
        options = self.options
        if not options.budgeted:
            nodes = _estimated_nodes(opening, options.plies, pruning=options.pruning)
            self._hopeless |= nodes > _HOPELESS_NODES

    def warnings(self) -> list[str]:
        endless = (
            f"a search to depth {self.options.depth} is unlikely to finish in any reasonable time; "
            "lower `depth`, or add a `time` or `nodes` budget"
        )
        return [
            *(self._users.notices if self._users else ()),
            *([endless] if self._hopeless else []),
        ]

    def prepare(self) -> None:
        started, (own, other) = monotonic(), self.options.all_weights(self.game)
        if heuristic := self.options.built_in(self.game):
            evaluator = heuristic.evaluator(self.game, own, other)
        else:
            evaluator = self._load_users_heuristic(own).evaluator
        self._scale = evaluator.scale
        self._searcher = Searcher(self.game, self.options, evaluator)
        if self.options.endgame:
            self._endgame = ENDGAMES[self.game.family](self.game, self._searcher.work)
        is_shallow = self.options.plies <= _SHALLOW and not self.options.budgeted
        if self._users and (self.facts_of_run.time_limit or not is_shallow):
            self._users.fill_ahead(started + _SECONDS_TO_PREPARE)
        self._is_ready = True

    def compile_what_games_share(self) -> None:
        chooser(root.choose)

    def _load_users_heuristic(self, weights: Sequence[float]) -> UserHeuristic:
        assert self._source
        options, facts = self.options, self.facts_of_run
        request = Request(
            source=self._source,
            game=self.game,
            weights=np.array(weights, np.float64),
            layout=options.board or Layout(),
            run_as=options.run_as,
            facts=facts._replace(observed=facts.observed.plus(self._observed)),
        )
        self._users = (BoardHeuristic if self.game.has_cells else SpielHeuristic)(request)
        self._take_note(self._users.observed)
        return self._users

    def _take_note(self, observed: Observed) -> None:
        """Its code is no data: not even to a copy that lies beside it, under another name."""
        self._observed = self._observed.plus(observed._replace(read=observed.read - self._code))

    @functools.cached_property
    def _code(self) -> set[str]:
        home = self.observed_home
        return {name_of(file, home) for file in self.files()} if home else set()

    def start(self, seed: int, seat: int) -> None:
        super().start(seed, seat)
        if not self._is_ready:
            self.prepare()
        self._searcher.new_game()

    @property
    def has_compiled_player(self) -> bool:
        return not (self._source or self.timed or self.options.endgame or self._may_fall_short)

    def as_compiled_player(self) -> CompiledPlayer:
        return self._searcher.player

    def finish(self, position: Position, winner: int | None) -> None:
        """Off the clock, a user's heuristic is checked against its tables."""
        nodes, self._nodes_unchecked = self._nodes_unchecked, 0
        if self._users and self._is_ready and not self._users.check_searches(nodes):
            self._take_note(self._users.observed)
            self._is_ready = False

    def rest_between_games(self) -> None:
        self._searcher.free_table()

    @property
    def users_code(self) -> str | None:
        return f"the heuristic {self._source.label}" if self._source else None

    def users_code_progress(self) -> int:
        if self._is_ready:
            return int(self._searcher.work["nodes"]) + Call.count
        return Call.count if Call.is_under_way else time_ns()  # loading may take any time

    def interrupt(self) -> None:
        self._searcher.stop()

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        decision = self._think(position, time_limit)
        self._nodes_unchecked += decision.nodes
        return decision

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        analysis = self._analysis(position, all_moves)
        self._nodes_unchecked += analysis.nodes or 0
        self.finish(position, None)
        if self._is_ready:
            return analysis
        self.prepare()
        self._searcher.new_game()
        return self._analysis(position, all_moves)

    def _analysis(self, position: Position, all_moves: bool) -> Analysis:
        analysis, searcher = self.search(position), self._searcher
        # What follows searches again, outside the budget and the counts.
        with searcher.budget():
            if analysis.depth:
                scores = searcher.review(position, exact=all_moves)
                self._raise_any_failure(position)
                analysis = dataclasses.replace(analysis, result=self._result())
            else:  # no search chose it, so only an endgame can have proven it
                scores = self._endgame.every_score(position) if searcher.work["proven"] else {}
        if not scores:
            return analysis
        shown = {self.game.move_texts[move]: self._shown(score) for move, score in scores.items()}
        ties = list(scores.values()).count(max(scores.values()))
        return dataclasses.replace(analysis, ties=ties, moves=shown if all_moves else None)

    def search(self, position: Position) -> Analysis:
        """As much of an analysis as the budget pays for."""
        work, texts, started = self._searcher.work, self.game.move_texts, perf_counter()
        decision = self._think(position, None, prove=True)
        seconds = perf_counter() - started
        score, tabled = float(work["score"]), self.options.table != "none"
        return Analysis(
            position=str(position),
            move=texts[decision.move],
            score=self._shown(score),
            static=self._shown(self._searcher.static(position)),
            result=self._result(),
            plies=plies_to_end(score) if score and work["proven"] else None,
            depth=decision.depth or None,
            nodes=decision.nodes,
            seconds=seconds,
            pv=[texts[move] for move in self._searcher.best_line() or (decision.move,)],
            cutoffs=int(work["cutoffs"]),
            table_hits=int(work["table_hits"]) if tabled else None,
            table_collisions=int(work["table_collisions"]) if tabled else None,
        )

    def _think(
        self, position: Position, time_limit: float | None, *, prove: bool = False
    ) -> Decision:
        """The workspace keeps the rest of the choice."""
        options, searcher = self.options, self._searcher
        if self._users:
            self._users.new_move()
        if len(position.history) >= self.game.max_plies:
            raise too_long(self.game)
        seconds = min(filter(None, (options.time, time_limit)), default=None)
        if options.endgame and self._endgame.has_begun(position):
            with searcher.budget(options.nodes if options.budgeted else _ENDGAME_NODES, seconds):
                return self._solve_endgame(position, prove)
        watching = self._users.watching() if self._users else contextlib.nullcontext()
        with watching, searcher.budget(options.nodes, seconds):
            decision = Decision(*searcher.player.ask(position, self.luck(position)))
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

    def _solve_endgame(self, position: Position, prove: bool) -> Decision:
        searcher = self._searcher
        searcher.clear_counts()
        move, score = self._endgame.solve(position, prove)
        searcher.note_proof(None if searcher.exhausted else score)
        return Decision(move, int(searcher.work["nodes"]), 0, searcher.exhausted)

    def _result(self) -> Outcome | None:
        score, proven = self._searcher.work[["score", "proven"]]
        if is_win(score):
            return "win"
        return None if not proven else "loss" if is_loss(score) else "draw"

    def _shown(self, score: float) -> float | None:
        if math.isnan(score):
            return None
        if is_win(score) or is_loss(score):
            return int(math.copysign(WIN_SCORE - plies_to_end(score), score))
        return number(score / self._scale)

    def _raise_any_failure(self, position: Position) -> None:
        if failed := self._searcher.where_it_failed(position):
            assert self._users
            raise self._users.failure(failed, position.to_move)


def _estimated_nodes(position: Position, depth: int, *, pruning: bool) -> float:
    """Knuth's estimate: the product of the branching along a random line, averaged."""
    leaves = statistics.fmean(_probe(position, depth, key) for key in range(_PROBES))
    return leaves**_PRUNED_POWER if pruning else leaves


def _probe(position: Position, depth: int, key: int) -> float:
    leaves = 1.0
    for ply in range(depth):
        if not (legal := position.legal):
            break
        leaves = min(leaves * len(legal), 1e300)
        position = position.after(legal[rng.below(rng.draw(key, ply), len(legal))])
    return leaves
