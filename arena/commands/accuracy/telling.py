"""Each agent's few most telling blunders, and what it made of the moves there."""

import contextlib
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from arena.agent import Analysis, Fault
from arena.commands.play.explanation import score_in_words
from arena.commands.play.terminal import Look, text_board
from arena.common.errors import ArenaError
from arena.common.text import listing
from arena.games import Position, find_game
from arena.model.experiment import AgentSpec, Experiment, Limits
from arena.model.names import agent_labels
from arena.report.escape import one_line
from arena.report.grades import Telling
from arena.running.session import Session
from arena.running.workers.watchdog import prepare_watched, watching
from arena.stats.accuracy import BLUNDERS, RESULT_NAMES
from arena.usercode.files import changed_file

from .judge import Blunder

_MOST_SHOWN = 3  # for each agent
_MOST_NAMED = 9  # right moves


def most_telling(
    experiment: Experiment,
    blunders: Sequence[Blunder],
    session: Session,
    seeds: Mapping[str, int],
    decisive: Mapping[tuple[str, int], int] = {},
) -> list[Telling]:
    """Choose each agent's most telling blunders, and explain them.

    `seeds` go by a game's id, or without games by the position.
    `decisive` has the moves that threw a game away, by game and ply, with the plies that followed.
    """
    by_agent = defaultdict(list)
    for blunder in blunders:
        if blunder.played:  # or else it is a fault
            by_agent[blunder.agent].append(blunder)
    specs = [spec for spec in experiment.entrants if spec.name in by_agent]
    chosen = [_choose(by_agent[spec.name], decisive) for spec in specs]
    game = experiment.find_game().reference
    tasks = [
        (spec, experiment.limits, game, [(b.position, seeds[b.id or b.position]) for b in own])
        for spec, own in zip(specs, chosen, strict=True)
    ]
    return [
        _told(blunder, view, game)
        for own, views in zip(chosen, session.map(views_of, tasks), strict=True)
        for blunder, view in zip(own, views, strict=True)
    ]


def _choose(blunders: list[Blunder], decisive: Mapping[tuple[str, int], int]) -> list[Blunder]:
    """Prefer those that decided a game, cost the most, came often, and were soonest punished."""
    times = Counter(blunder.position for blunder in blunders)

    def order(blunder: Blunder) -> tuple[int, ...]:
        before, after = BLUNDERS[blunder.kind]
        plies_left = decisive.get((blunder.id, blunder.ply))
        return (
            plies_left is None,
            after - before,
            -times[blunder.position],
            plies_left or -blunder.ply,
        )

    chosen: dict[str, Blunder] = {}
    for blunder in sorted(blunders, key=order):
        shares_a_game = blunder.id and any(blunder.id == other.id for other in chosen.values())
        if not shares_a_game:
            chosen.setdefault(blunder.position, blunder)
        if len(chosen) == _MOST_SHOWN:
            break
    return list(chosen.values())


def views_of(
    spec: AgentSpec, limits: Limits, game: str, asked: Sequence[tuple[str, int]]
) -> list[Analysis | str]:
    """Ask an agent for its score of every move in some positions, or say why there is none."""
    if spec.traits.runs_as == "program":
        return ["It is a program of its own, which tells only its move."] * len(asked)
    if changed_file(spec.versions):
        return ["Its files have changed since this game, so its scores are unknown."] * len(asked)
    rules, views = find_game(game), list[Analysis | str]()
    try:
        agent = spec.prepared(rules, limits, prepare_watched)
        with contextlib.closing(agent), watching([agent], [None]):
            for moves, seed in asked:
                position = Position.parse(rules, moves)
                agent.start(seed, position.to_move)
                views.append(agent.analyse(position, all_moves=True))
    except (ArenaError, Fault) as error:
        views += [f"It could not be asked for its scores: {error}"] * (len(asked) - len(views))
    return views


def _told(blunder: Blunder, view: Analysis | str, game: str) -> Telling:
    position, better = Position.parse(find_game(game), blunder.position), blunder.best_moves.split()
    before, after = (RESULT_NAMES[result] for result in BLUNDERS[blunder.kind])

    def name(move: str) -> str:
        return position.describe(position.index_of(move))

    right = listing(list(map(name, better)), _MOST_NAMED, "or")
    lines = [
        f"It played {name(blunder.played)}, turning a {before} into a {after}. Right was {right}."
    ]
    scores = {} if isinstance(view, str) else view.moves or {}
    known = {
        move: score for move in (blunder.played, *better) if (score := scores.get(move)) is not None
    }
    if isinstance(view, str):
        lines.append(view)
    elif blunder.played not in known or len(known) == 1:
        lines.append("It gives no scores for these moves.")
    else:
        best = max(known.keys() & better, key=lambda move: (known[move], -better.index(move)))
        looking = f", searching to depth {view.depth}" if view.depth else ""
        each = [
            f"{score_in_words(known[move])} for move {name(move)}"
            for move in (blunder.played, best)
        ]
        lines += [
            f"Its scores{looking}: {listing(each)}.",
            _reason(known[blunder.played] - known[best]),
        ]
    return Telling(blunder.agent, blunder.id, blunder.position, blunder.played, better, lines)


def _reason(preference: float) -> str:
    if preference > 0:
        return "So it rated the wrong move higher."
    if preference == 0:
        return "So it saw no difference, and its move order or luck chose."
    return "Asked again, it prefers the right move: a clock or chance chose in the game."


def with_boards(experiment: Experiment, telling: Sequence[Telling], agent: str | None) -> str:
    """Lay out for a terminal the blunders of this agent, or else of the first that made any."""
    if not (agent := agent or next((each.agent for each in telling), None)):
        return ""
    label = one_line(agent_labels(experiment)[agent])
    if not (own := [each for each in telling if each.agent == agent]):
        return f"No blunder of {label} was found."
    others = " (--agent NAME shows another's)" if len(own) < len(telling) else ""
    game, look = experiment.find_game(), Look.of(sys.stdout)
    key = " A board marks the move before." if game.has_cells else ""
    blocks = [f"The most telling blunders of {label}{others}.{key}"]
    for each in own:
        position = Position.parse(game, each.position)
        where = f" of game {each.game}" if each.game else ""
        heading = f"Before move {each.ply}{where}. It is {look.side(game, position.to_move)}:"
        blocks.append("\n".join([heading, text_board(position, look), *map(one_line, each.lines)]))
    return "\n\n".join(blocks)
