"""The small tables that go with an answer: its record, and one swept option by another."""

import itertools
from collections.abc import Collection, Iterator, Mapping

import pandas as pd

from arena.model.names import Labels
from arena.report.file_names import safe_name
from arena.report.wording import amount, decimals_for, share_text
from arena.stats.findings import Findings
from arena.stats.frames import COUNTS, from_both_sides
from arena.stats.interval import Estimate
from arena.stats.sweeps import Sweep

from .table import Table

_MOST_ROWS = 10
_MOST_GRIDS = 6


def answer_table(
    findings: Findings, labels: Labels, marked: Collection[str], results: Mapping[str, str]
) -> Table:
    """Give a row for each of the best agents, or for each opponent of a lone agent."""
    by_opponent = findings.questions.of_pairings and len(findings.pairings) > 1
    ranked = list(results) if by_opponent else _ranked(findings)
    names = ranked[:_MOST_ROWS]
    if (baseline := findings.questions.baseline) and baseline not in names:
        names[-1] = baseline
    met = from_both_sides(findings.pairings)
    records, scores = zip(*(_row(findings, met, name, by_opponent) for name in names), strict=True)
    leads = {
        n: findings.shown(g).estimate() for n, g in findings.beside_baseline.items() if n in names
    }
    decimals = decimals_for([*scores, *leads.values()])
    nodes = findings.standings.set_index("agent")["nodes_per_move"]

    marks = {name: "* " if name in marked else ("  " if marked else "") for name in names}
    is_exact = all(score.low == score.high for score in scores)
    columns = {
        "Against" if by_opponent else "": [marks[name] + labels[name] for name in names],
        "Won-drawn-lost": ["{}-{}-{}".format(*record) for record in records],
        "Score" if is_exact else "Score (likely range)": [
            share_text(s, decimals, "%") for s in scores
        ],
        "Nodes a move": [
            amount(nodes[n]) if nodes[n] > 0 and not by_opponent else "" for n in names
        ],
        "Points over baseline": [
            share_text(leads[n], decimals, sign="+") if n in leads else "" for n in names
        ],
        "Verdict": ["baseline" if name == baseline else results.get(name, "") for name in names],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    rows = list(zip(*shown.values(), strict=True))
    if rest := [name for name in ranked if name not in names]:
        running = sum(name in marked for name in rest)
        more = f"and {len(rest):,} more" + (f", {running:,} with *" if running else "")
        rows.append((("  " if marked else "") + more, *[""] * (len(shown) - 1)))
    return Table("", list(shown), rows, names=1)


def _ranked(findings: Findings) -> list[str]:
    """List the agents that could be the best, and then the others, each by their scores."""
    if findings.questions.of_pairings:
        names = [side.name for side in findings.experiment.pairings[0]]
        return names[::-1] if findings.pairings["score"].iloc[0] < 0.5 else names
    contest = findings.contest
    names = list(dict.fromkeys([*contest.candidates, *contest.gaps]))
    if findings.questions.of_baseline:
        return sorted(names, key=lambda name: -findings.yardstick_scores[name])
    return sorted(
        names, key=lambda n: (n not in findings.could_be_best, -findings.yardstick_scores[n])
    )


def _row(
    findings: Findings, met: pd.DataFrame, name: str, is_opponent: bool
) -> tuple[list[int], Estimate]:
    own = met[met["opponent" if is_opponent else "agent"] == name]
    if findings.questions.of_pairings:
        return own[COUNTS].sum().tolist(), Estimate(
            *own[["score", "score_low", "score_high"]].iloc[0]
        )
    own = own[own["opponent"].isin(findings.scores.names(findings.yardstick))]
    return own[COUNTS].sum().tolist(), findings.result([findings.questions.agents[name][""]])


def option_grids(findings: Findings) -> Iterator[tuple[str, Table]]:
    """Give the score and the nodes for each couple of swept options, with a name for its file."""
    if findings.questions.of_pairings or not findings.pairs.played.any():
        return
    sweeps = filter(findings.questions.is_of_agents, findings.sweeps)
    couples = [(a, b) for a, b in itertools.combinations(sweeps, 2) if a.family == b.family]
    for number, couple in enumerate(couples[:_MOST_GRIDS], start=1):
        name = f"grid_{number}_" + safe_name(" ".join(sweep.option for sweep in couple))
        down, across = sorted(couple, key=lambda sweep: -len(sweep.groups))
        for suffix, table in _grids(findings, down, across).items():
            yield name + suffix, table


def _grids(findings: Findings, down: Sweep, across: Sweep) -> dict[str, Table]:
    members = [{agent.name for agent in group.values()} for group in across.groups.values()]
    cells = [
        [[agent for agent in group.values() if agent.name in column] for column in members]
        for group in down.groups.values()
    ]
    scores = [[findings.result(agents) for agents in row] for row in cells]
    decimals = decimals_for(itertools.chain(*scores))
    opponents = findings.scores.names(findings.yardstick)
    against = ", ".join(findings.labels[name] for name in opponents)
    where = f"against {against}" if findings.experiment.opponents else "in the round robin"
    by = f"of {findings.family_labels[down.family]}, by {down.option} and {across.option}"
    averaged = (
        ", averaged over its other options" if any(len(c) > 1 for row in cells for c in row) else ""
    )

    def table(caption: str, texts: list[list[str]]) -> Table:
        rows = [[label, *row] for label, row in zip(down.labels().values(), texts, strict=True)]
        return Table(caption, [down.option, *across.settings().values()], rows, names=1)

    texts = [[share_text(score, decimals, "%") for score in row] for row in scores]
    tables = {"": table(f"The score {by}{averaged}, {where}, with 95% ranges.", texts)}
    if findings.cost(down.agents)[0] > 0:
        texts = [
            [amount(findings.cost(agents)[0]) if agents else "" for agents in row] for row in cells
        ]
        tables["_nodes"] = table(f"The nodes a move {by}{averaged}.", texts)
    return tables
