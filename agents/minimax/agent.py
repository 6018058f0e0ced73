"""The minimax agent: from its options and a position to a move, or to an analysis."""

import contextlib
import dataclasses
import functools
import math
import statistics
import weakref
from collections.abc import Sequence
from pathlib import Path
from time import monotonic, perf_counter, time_ns
from typing import Any

import numpy as np

from arena.agent import WIN_SCORE, Agent, Analysis, Decision, Randomness
from arena.agent.base import HeuristicUse, Observed
from arena.agent.options import Order, number, order_ranks
from arena.errors import ArenaError
from arena.games import Game, Position
from arena.native import rng
from arena.userfiles import name_of

from ..heuristics.user.base import Request, UserHeuristic
from ..heuristics.user.checks import why_dropped
from ..heuristics.user.forms import Call
from ..heuristics.user.heuristic import BoardHeuristic
from ..heuristics.user.layout import Layout
from ..heuristics.user.openspiel import SpielHeuristic
from .options import MinimaxOptions
from .root import Choice, Root
from .scores import is_loss, is_win, plies_to_end
from .searcher import OutOfBudget, Searcher

_HOPELESS_NODES = 1e11  # about an hour a move
_PROBES = 16
_PRUNED_POWER = 0.65  # perfect ordering would leave the square root of the tree
_ENDGAME_NODES = 1_000_000  # for an agent without a budget of its own
_NEAR_END_PLIES = 9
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
        self._orders = {
            order: order_ranks(game, order)
            for order in (options.move_order, options.tie_break)
            if order not in ("best_first", "first", "random")
        }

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
        # Without a cycle, the search's memory is freed as soon as a worker drops the agent.
        failure = functools.partial(Minimax._heuristic_failure, weakref.proxy(self))
        self._searcher = Searcher(self.game, self.options, evaluator, failure)
        self._searcher.compile(Position.parse(self.game))
        is_shallow = self.options.plies <= _SHALLOW and not self.options.budgeted
        if self._users and (self.facts_of_run.time_limit or not is_shallow):
            self._users.fill_ahead(started + _SECONDS_TO_PREPARE)
        self._is_ready = True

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
        home = self.observed_home
        code = {name_of(file, home) for file in self.files()} if home else set()
        self._observed = self._observed.plus(observed._replace(read=observed.read - code))

    def start(self, seed: int, seat: int) -> None:
        super().start(seed, seat)
        if not self._is_ready:
            self.prepare()
        self._searcher.new_game()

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
        choice, cut_short = self._think(position, time_limit)
        nodes = int(self._searcher.work["nodes"])
        self._nodes_unchecked += nodes
        return Decision(choice.move, nodes, self._depth(position, choice), cut_short)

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
        choice, analysis = self.search(position)
        # What follows searches again, outside the budget and the counts.
        with self._searcher.budget(), contextlib.suppress(OutOfBudget):
            if choice.depth and self._root(position).proven_draw(choice):
                analysis = dataclasses.replace(analysis, result="draw")
            if scores := self._every_score(position, choice, exact=all_moves):
                shown = {self.game.move_texts[m]: self._shown(s) for m, s in scores.items()}
                ties = list(scores.values()).count(max(scores.values()))
                return dataclasses.replace(analysis, ties=ties, moves=shown if all_moves else None)
        return analysis

    def search(self, position: Position) -> tuple[Choice, Analysis]:
        """The choice, and as much of an analysis as the budget pays for."""
        work, texts, started = self._searcher.work, self.game.move_texts, perf_counter()
        choice, _ = self._think(position, None, prove=True)
        seconds = perf_counter() - started
        result, tabled = _result(choice), self.options.table != "none"
        return choice, Analysis(
            position=str(position),
            move=texts[choice.move],
            score=self._shown(choice.score),
            static=self._shown(self._searcher.static(position)),
            result=result,
            plies=plies_to_end(choice.score) if choice.score and choice.proven else None,
            depth=self._depth(position, choice) or None,
            nodes=int(work["nodes"]),
            seconds=seconds,
            pv=[texts[move] for move in choice.line or (choice.move,)],
            cutoffs=int(work["cutoffs"]),
            table_hits=int(work["table_hits"]) if tabled else None,
            table_collisions=int(work["table_collisions"]) if tabled else None,
        )

    def _think(
        self, position: Position, time_limit: float | None, *, prove: bool = False
    ) -> tuple[Choice, bool]:
        """The choice, and whether a budget cut it short."""
        options, searcher = self.options, self._searcher
        searcher.new_move(position)
        if self._users:
            self._users.new_move()
        if options.first_move is not None and not position.history:
            return Choice(position.index_of(options.first_move)), False
        seconds = min(filter(None, (options.time, time_limit)), default=None)
        if options.endgame and searcher.endgame.has_begun(position):
            with searcher.budget(options.nodes if options.budgeted else _ENDGAME_NODES, seconds):
                return self._solve_endgame(position, prove), searcher.exhausted
        with searcher.budget(options.nodes, seconds):
            root = self._root(position)
            choice = root.search(self._depths(position), settle_draws=self._far_off(position))
            return self._when_lost(root, choice), root.cut_short

    def _depths(self, position: Position) -> range:
        deepest = self._deepest(position)
        # Going straight to a far-off end would wander through long games before a quick win.
        if self.options.budgeted or self._far_off(position):
            return range(1, deepest + 1)
        if self.options.table == "none":
            return range(deepest, deepest + 1)
        # A table pays through the moves that shallower searches leave in it; best of all, searches
        # that end on the same side's move.
        return range(1 if deepest % 2 else 2, deepest + 1, 2)

    def _deepest(self, position: Position) -> int:
        return min(self.options.plies, position.plies_left)

    def _far_off(self, position: Position) -> bool:
        """Is it searching to the end of the game, and might that be a long way?"""
        return not isinstance(self.options.depth, int) and self._deepest(position) > _NEAR_END_PLIES

    def _depth(self, position: Position, choice: Choice) -> int:
        """The depth that a choice holds for: a fixed one, even if a proof came sooner."""
        fixed = choice.depth and choice.proven and not self.options.budgeted
        return self._deepest(position) if fixed else choice.depth

    def _root(self, position: Position) -> Root:
        order, ties = self._ordered(position, self.options.move_order), self.options.tie_break
        if ties == "random":
            luck = self.luck(position)
            return Root(self._searcher, position, order, {m: rng.draw(luck, m) for m in order})
        preferred = order if ties == "first" else self._ordered(position, ties)
        return Root(self._searcher, position, order, {m: n for n, m in enumerate(preferred)})

    def _ordered(self, position: Position, order: Order) -> list[int]:
        if order == "best_first":
            return self._searcher.best_first(position)
        return sorted(position.legal, key=self._orders[order].__getitem__)

    def _when_lost(self, root: Root, choice: Choice) -> Choice:
        policy = self.options.when_lost
        if policy == "delay" or choice.score is None or not is_loss(choice.score):
            return choice
        move = root.order[0] if policy == "give_up" else root.shallower(choice.score)
        return choice if move == choice.move else choice._replace(move=move, line=())

    def _solve_endgame(self, position: Position, prove: bool) -> Choice:
        move, score = self._searcher.endgame.solve(position, prove)
        if score is None or self._searcher.exhausted:
            return Choice(move)
        return Choice(move, score, proven=True)

    def _every_score(self, position: Position, choice: Choice, *, exact: bool) -> dict[int, float]:
        """Each move's score; unless `exact`, only the best ones are true."""
        if not choice.depth:  # no search chose it, so only an endgame can have proven it
            return self._searcher.endgame.every_score(position) if choice.proven else {}
        if exact:
            depths = range(choice.depth, self._depth(position, choice) + 1)
            return self._root(position).exact_scores(depths, settle_draws=self._far_off(position))
        return self._root(position).best_scores(choice)

    def _shown(self, score: float | None) -> float | None:
        if score is None:
            return None
        if is_win(score) or is_loss(score):
            return int(math.copysign(WIN_SCORE - plies_to_end(score), score))
        return number(score / self._scale)

    def _heuristic_failure(self, position: Position, searcher: int) -> ArenaError:
        assert self._users
        return self._users.failure(position, searcher)


def _result(choice: Choice) -> Any:
    if choice.score is None:
        return None
    if is_win(choice.score):
        return "win"
    if not choice.proven:
        return None
    return "loss" if is_loss(choice.score) else "draw"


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
