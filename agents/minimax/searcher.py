"""The Python side of the compiled search: its memory, its budget and its answers."""

import functools
import itertools
from typing import Any

import numpy as np

from arena.agent import Decision
from arena.agent.compiled import UNLIMITED, CompiledPlayer, chooser
from arena.agent.options import Order, order_ranks
from arena.common.alarm import Alarm
from arena.games import Game, Position
from arena.native.jit import AddressOf, callback
from arena.native.memory import address_of, untouched_zeros
from arena.native.moveset import MAX_MOVES, NO_MOVE

from ..heuristics import Evaluator
from .endgame import ENDGAMES
from .options import MinimaxOptions
from .root import choose, review, score_blocks
from .scores import NO_SCORE, static_score
from .search import score_move
from .table import new_table
from .workspace import MAX_PLY, NO_LINE, SIDES, WHEN_LOST, WORKSPACE, Workspace


class Searcher:
    """One agent's search. Building it compiles all that a move may need, before any clock runs."""

    def __init__(self, game: Game, options: MinimaxOptions, evaluator: Evaluator) -> None:
        self._game, self._options = game, options
        self._arrays = [*evaluator.tables]  # kept alive, since the workspace has their addresses
        self._root: Position | None = None  # unless the compiled referee has asked
        self._table: np.ndarray[Any, Any] | None = None
        memory = np.zeros(1, WORKSPACE)
        self.work: Workspace = memory[0]
        self._path, self._leaf_ply = self.work["path"].data, memory["leaf_ply"].data
        self._move_scores = untouched_zeros((len(game.moves),), np.float64)
        self._root_moves = untouched_zeros((len(game.moves),), np.int64)
        self._move_order, self._tie_break = options.orders(game)
        search = callback(score_move, AddressOf(game.compiled_start), 0, 0, 0, 0.0, 0.0)
        self._set(
            address=address_of(memory),
            score_move=search.address,
            heuristic=evaluator.address,
            tables_by_seat=np.resize(
                list(map(address_of, evaluator.tables)), (SIDES, SIDES)
            ).tolist(),
            move_scores=self._move_scores,
        )
        self._set_techniques()
        self._set_root()
        self._set_orders()
        self.player = CompiledPlayer(game, chooser(choose), memory)
        self.player.allow_asking()
        self.endgame = ENDGAMES[game.family](game, self.work) if options.endgame else None

    def _set(self, **fields: Any) -> None:
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                self._arrays.append(value)
                value = address_of(value)
            self.work[name] = value

    def _set_techniques(self) -> None:
        options = self._options
        self._set(
            pruning=options.pruning,
            # Null windows need the table's good first moves, and its memory to search again.
            scouting=options.pruning and options.table != "none",
            uses_table=options.table != "none",
            keep_deeper=options.table == "deeper",
            best_first=self._move_order == "best_first",
            captures_first=self._move_order == "captures_first",
            quiescence=options.quiescence,
            use_killers=options.killers,
            use_history=options.history,
            near=options.near or 0,
            forcing=options.forcing,
            width=options.width or UNLIMITED,
        )

    def _set_root(self) -> None:
        game, options = self._game, self._options
        self._set(
            most_depth=options.plies,
            max_plies=game.max_plies,
            budgeted=options.budgeted,
            to_the_end=not isinstance(options.depth, int),
            first_move=self._first_move,
            when_lost=WHEN_LOST[options.when_lost],
            score_blocks=chooser(score_blocks, game) if options.when_lost == "shallower" else 0,
            root_moves=self._root_moves,
        )

    @functools.cached_property
    def _first_move(self) -> int | None:
        move = self._options.first_move
        return NO_MOVE if move is None else self._game.index_of(move)

    def choose(self, position: Position, luck: int) -> Decision:
        self._root = position
        if self._game.is_chess:  # where a FEN's first ply is not the game's
            self.work["first_move"] = NO_MOVE if position.origin else self._first_move
        return Decision(*self.player.ask(position, luck))

    def _set_orders(self) -> None:
        options, count = self._options, len(self._game.moves)
        move_order, ties = self._move_order, self._tie_break
        # These two orders depend on the position, and are filled in at each root.
        found: dict[Order, Any] = {
            order: np.zeros(count) if order in (move_order, ties) else 0
            for order in ("best_first", "captures_first")
        }

        def priorities(order: Order) -> Any:
            if order in found:
                return found[order]
            # All below 1, so that a single cut-off in the history outweighs them.
            return -np.array(order_ranks(self._game, order)) / (2 * MAX_MOVES)

        usual = priorities("left_to_right" if move_order in found else move_order)
        rows = untouched_zeros((SIDES + (move_order == "best_first") * MAX_PLY, count), np.float64)
        rows[:SIDES] = usual
        self._set(
            natural_order=bool((np.diff(usual) < 0).all()) and not options.history,
            priorities=rows,
            row_bytes=usual.nbytes,
            usual_priorities=usual,
            static_scores=found["best_first"],
            urgencies=found["captures_first"],
            root_priorities=priorities(move_order),
            tie_priorities=0 if ties == "random" else priorities(ties),
        )

    def new_game(self) -> None:
        self._root = None
        self.work["node_limit"] = self._options.nodes or UNLIMITED
        self.free_table()
        if self._options.table != "none":
            self._table = new_table(self._options.table_mb)
            self._set(table=address_of(self._table), table_entries=len(self._table))

    def free_table(self) -> None:
        """Free the transposition table. Until `new_game`, searches go without one."""
        self._set(table=0, table_entries=0)
        self._table = None
        if self.endgame:
            self.endgame.free_table()

    def solve_endgame(self, position: Position, *, prove: bool) -> Decision | None:
        """Let the endgame choose, and leave its findings where a search leaves its own."""
        assert self.endgame
        self._set(nodes=0, horizons=0, draws=0, cutoffs=0, table_hits=0, table_collisions=0)
        if not (solution := self.endgame.solve(position, prove)):
            return None
        (move, score), nodes = solution, int(self.work["nodes"])
        self._set(
            score=NO_SCORE if score is None else score, proven=score is not None, line=NO_LINE
        )
        return Decision(move, nodes, 0, score is None and bool(nodes >= self.work["node_limit"]))

    def budget(self, nodes: int | None = None, seconds: float | None = None) -> Alarm:
        """Set the limit on nodes, and give the context in which the limit on time holds."""
        self.work["node_limit"] = nodes or UNLIMITED
        # The search holds no GIL and polls its limit, so an alarm can stop it within microseconds.
        return Alarm(seconds, self.stop)

    def stop(self) -> None:
        self.work["node_limit"] = 0
        if self.endgame:
            self.endgame.stop()

    def best_line(self) -> list[int]:
        """Give the principal variation of the last choice, which is empty if no search made it."""
        row = self.work["line"]
        return [] if row == NO_LINE else _line(self.work["root_lines"][row])

    def way_to_the_leaf(self) -> tuple[Position | None, list[int]]:
        """Give the root, if Python knows it, and the moves to the position that is being scored."""
        return self._root, self._path[: self._leaf_ply[0]].tolist()

    def where_it_failed(self, position: Position) -> Position | None:
        """Give the position in which the heuristic failed during the last search, if it did."""
        if not self.work["has_failed"]:
            return None
        return functools.reduce(Position.after, self.way_to_the_leaf()[1], position)

    def review(self, position: Position, *, exact: bool) -> dict[int, float]:
        """Score each move after a choice. Unless `exact`, only the best moves' scores are true."""
        self._set(wants_exact_scores=exact)
        self.player.ask(position, 0, chooser(review))
        searched = sorted(self._root_moves[: self.work["root_count"]].tolist())
        scores = {move: float(self._move_scores[move]) for move in searched}
        return {} if self.work["cut_short"] else scores

    def static(self, position: Position) -> float:
        """Give the heuristic's score of the position itself, or NO_SCORE if it fails there."""
        self._root, tables = position, self.work["tables_by_seat"][position.to_move - 1].tolist()
        self._set(seat=position.to_move, heuristic_tables=tables)
        last_move = position.history[-1] if position.history else NO_MOVE
        static = self._game.kernel(static_score, 0, 0)
        return static(position.state, int(self.work["address"]), last_move)


def _line(row: np.ndarray[Any, Any]) -> list[int]:
    return list(itertools.takewhile(NO_MOVE.__ne__, row.data))
