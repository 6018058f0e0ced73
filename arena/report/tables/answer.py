"""The small tables that go with an answer: its record, and one swept option by another."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from arena.common.text import listing
from arena.model.names import Labels
from arena.report.file_names import named_grids
from arena.report.wording import amount, decimals_for, share_text
from arena.stats.findings import Findings
from arena.stats.frames import COUNTS, from_both_sides
from arena.stats.gaps import Margin
from arena.stats.interval import UNKNOWN, Estimate
from arena.stats.sweeps import Sweep

from .table import Table

_MOST_ROWS = 10
_UNSEEN = 0.0005  # a difference that rounding hides


def answer_table(
    findings: Findings, labels: Labels, marked: Collection[str], results: Mapping[str, str]
) -> Table:
    """Give a row for each of the best agents, or for each opponent of a lone agent."""
    baseline, ranked = findings.questions.baseline, _ranked(findings)
    names = ranked[:_MOST_ROWS]
    if baseline and baseline not in names:
        names[-1] = baseline
    by_opponent = findings.questions.of_pairings and len(findings.pairings) > 1
    records, scores = zip(*(_result(findings, name, by_opponent) for name in names), strict=True)
    gaps = findings.beside_baseline
    margins = {n: findings.scoreboard.margin(gaps[n]) for n in names if n in gaps}
    leads = [margins[n].estimate() if n in margins else UNKNOWN for n in names]
    decimals = decimals_for([*scores, *leads])
    shared = _on_shared_openings(findings, dict(zip(names, scores, strict=True)), margins, decimals)
    nodes = findings.standings.set_index("agent")["nodes_per_move"]

    indent = "  " if marked else ""
    score = "Score (likely range)" if any(low < high for _, low, high in scores) else "Score"
    columns = {
        f"{labels[findings.best_first[0]]} against" if by_opponent else "": [
            ("* " if n in marked else indent) + labels[n] for n in names
        ],
        "Won-drawn-lost": ["{}-{}-{}".format(*record) for record in records],
        score: [share_text(each, decimals, "%") for each in scores],
        "Nodes a move": [] if by_opponent else [amount(nodes[n] or math.nan) for n in names],
        "On shared openings": shared,
        "Points over baseline": [share_text(lead, decimals, sign="+") for lead in leads],
        "Verdict": ["baseline" if n == baseline else results.get(n, "") for n in names],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    rows = list(zip(*shown.values(), strict=True))
    if rest := set(ranked) - set(names):
        starred = len(rest.intersection(marked))
        running = f", {starred:,} with *" if starred else ""
        rows.append((f"{indent}and {len(rest):,} more{running}", *[""] * (len(shown) - 1)))
    return Table("", list(shown), rows, names=1)


def _on_shared_openings(
    findings: Findings, scores: dict[str, Estimate], margins: dict[str, Margin], decimals: int
) -> list[str]:
    """Give the two scores behind each lead over the baseline, unless the table has them already."""
    gaps, baseline = findings.beside_baseline, str(findings.questions.baseline)
    both = {name: gaps[name].scores_in(margin) for name, margin in margins.items()}
    misses = [np.subtract(both[n], (scores[n].value, scores[baseline].value)) for n in both]
    if not (np.abs(misses) > _UNSEEN).any():
        return []
    texts = {n: [share_text(Estimate(s, s, s), decimals, "%") for s in both[n]] for n in both}
    return [" against ".join(filter(None, texts.get(name, ()))) for name in scores]


def _ranked(findings: Findings) -> list[str]:
    if not findings.questions.of_pairings:
        return findings.best_first
    table = findings.pairings
    if len(table) > 1:
        return list(table["opponent"])
    sides = [*table["agent"], *table["opponent"]]
    return sides[::-1] if findings.lead_in_match.value < 0 else sides


def _result(findings: Findings, name: str, is_opponent: bool) -> tuple[list[int], Estimate]:
    """Give the record and the score of an agent, or those of the lone agent against an opponent."""
    if not findings.questions.of_pairings:
        board = findings.scoreboard
        return board.record(name), board.score([findings.questions.agents[name][""]])
    met = from_both_sides(findings.pairings)
    row = met[met["opponent" if is_opponent else "agent"] == name].iloc[0]
    return row[COUNTS].tolist(), Estimate(*row[["score", "score_low", "score_high"]])


def option_grids(findings: Findings) -> Iterator[tuple[str, Table]]:
    """Give the score and the nodes for each couple of swept options, with a name for its file."""
    if findings.questions.of_pairings or not findings.pairs.played.any():
        return
    sweeps = filter(findings.questions.is_of_agents, findings.sweeps)
    for name, couple in named_grids(sweeps).items():
        down, across = sorted(couple, key=lambda sweep: -len(sweep.groups))
        for suffix, table in _grids(findings, down, across).items():
            yield name + suffix, table


def _grids(findings: Findings, down: Sweep, across: Sweep) -> dict[str, Table]:
    members = [{agent.name for agent in group.values()} for group in across.groups.values()]
    cells = [
        [[agent for agent in group.values() if agent.name in column] for column in members]
        for group in down.groups.values()
    ]
    scores = [[findings.scoreboard.score(agents) for agents in row] for row in cells]
    decimals = decimals_for(itertools.chain(*scores))
    opponents = findings.scores.names(findings.scoreboard.yardstick)
    against = listing([findings.labels[name] for name in opponents])
    where = f"against {against}" if findings.experiment.opponents else "in the round robin"
    by = f"of {findings.family_labels[down.family]}, by {down.option} and {across.option}"
    if any(len(agents) > 1 for row in cells for agents in row):
        by += ", averaged over its other options"

    def table(caption: str, texts: list[list[str]]) -> Table:
        rows = [[label, *row] for label, row in zip(down.labels().values(), texts, strict=True)]
        return Table(caption, [down.option, *across.settings().values()], rows, names=1)

    texts = [[share_text(score, decimals, "%") for score in row] for row in scores]
    tables = {"": table(f"The score {by}, {where}, with 95% ranges.", texts)}
    if findings.cost(down.agents)[0] > 0:
        texts = [
            [amount(findings.cost(agents)[0]) if agents else "" for agents in row] for row in cells
        ]
        tables["_nodes"] = table(f"The nodes a move {by}.", texts)
    return tables
