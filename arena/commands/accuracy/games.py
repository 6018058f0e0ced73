"""Grading the moves that were played in a run."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from arena.games import Opening, Position, find_game
from arena.model.records import faults_in
from arena.running.session import Session
from arena.stats.accuracy import RESULT_NAMES, GradedMove, MoveResults, best_moves

from .judge import Blunder, Judge, JudgeOptions, blunder_of, chunks, gather, result_for

# Earlier positions are harder still, and each failure costs a whole budget.
_FAILURES_TO_STOP = 3
_GAMES_A_TASK = 5


class GradedGame(NamedTuple):
    row: Any  # of `Store.games`
    position: Position  # the last
    proven: dict[int, MoveResults]  # by the number of moves played before

    def moves(self) -> Iterator[GradedMove]:
        names, line = (self.row.first, self.row.second), self.position.line()
        for index in self._own_moves():
            move = GradedMove(names[line[index].to_move - 1], self.row.seed, index + 1)
            if results := self.proven.get(index):
                move = move.graded(results, results[self.position.history[index]])
            yield move

    def blunders(self) -> Iterator[Blunder]:
        line, history = self.position.line(), self.position.history
        for move in self.moves():
            if move.blunder:
                index = move.ply - 1
                yield blunder_of(self.row.id, move, line[index], self.proven[index], history[index])

    def turning_point(self) -> dict[str, Any] | None:
        """Find the move that threw the game away: the last blunder, if it decided the result."""
        blunders = [move for move in self.moves() if move.blunder]
        if not (blunders and self.position.is_over):  # no move decides a forfeit
            return None
        last = blunders[-1]
        before = self.position.line()[last.ply - 1]
        if last.after != result_for(self.position, before.to_move):
            return None
        return {
            "ply": last.ply,
            "played": before.text_of(self.position.history[last.ply - 1]),
            "better": [before.text_of(move) for move in best_moves(self.proven[last.ply - 1])],
            "before": RESULT_NAMES[int(last.before)],
            "after": RESULT_NAMES[int(last.after)],
        }

    def _own_moves(self) -> list[int]:
        """List the moves that the agents chose, without the opening's and the referee's."""
        faults = {fault["ply"] - 1 for fault in faults_in(self.row.fault_log)}
        played = range(Opening(self.row.opening).plies, len(self.position.history))
        return [index for index in played if index not in faults]


def sample(games: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """Draw random pairs of games, from each pairing in turn."""
    pairs = games[["pairing", "seed"]].drop_duplicates().sample(frac=1, random_state=seed)
    pairs["turn"] = pairs.groupby("pairing").cumcount()
    ordered = pairs.sort_values("turn", kind="stable").head(size)
    return ordered.merge(games, on=["pairing", "seed"]).head(size)


def grade_games(
    games: pd.DataFrame, options: JudgeOptions, session: Session, progress: bool
) -> list[GradedGame]:
    # Sorted, games with the same first moves share a task, and so the costliest proofs.
    rows: list[Any] = list(games.sort_values("moves", kind="stable").itertuples())
    game = find_game(options.game)
    ends = [Position.parse(game, row.moves) for row in rows]
    spans = [(Opening(row.opening).plies, end) for row, end in zip(rows, ends, strict=True)]
    tasks = [(options, chunk) for chunk in chunks(spans, _GAMES_A_TASK)]
    answers = itertools.chain.from_iterable(session.map(prove_games, tasks))
    proven = gather(answers, len(rows), unit="games graded", progress=progress)
    return list(itertools.starmap(GradedGame, zip(rows, ends, proven, strict=True)))


def prove_games(
    options: JudgeOptions, games: Sequence[tuple[int, Position]]
) -> list[dict[int, MoveResults]]:
    judge = Judge(options)
    return [_prove_backwards(judge, end, opening_plies) for opening_plies, end in games]


def _prove_backwards(judge: Judge, end: Position, opening_plies: int) -> dict[int, MoveResults]:
    proven, failures, earlier = {}, 0, end.line()[opening_plies:-1]
    while earlier and failures < _FAILURES_TO_STOP:
        position = earlier.pop()
        if results := judge.results(position):
            proven[len(position.history)] = results
        failures = 0 if results else failures + 1
    return proven


def turning_points(graded: Sequence[GradedGame], stored: pd.DataFrame) -> dict[str, Any]:
    """Give the turning point of each graded game and of its stored repeats, by game id."""
    found = {(g.row.opening, g.row.moves, g.row.fault_log): g.turning_point() for g in graded}
    alike = zip(stored["opening"], stored["moves"], stored["fault_log"], strict=True)
    return {name: found[key] for name, key in zip(stored["id"], alike, strict=True) if key in found}


def decisive_moves(graded: Sequence[GradedGame]) -> dict[tuple[str, int], int]:
    """Give the plies that followed each turning point, by its game's id and its ply."""
    turns = ((game, game.turning_point()) for game in graded)
    return {
        (g.row.id, turn["ply"]): len(g.position.history) - turn["ply"] for g, turn in turns if turn
    }
