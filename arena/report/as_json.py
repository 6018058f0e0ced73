"""What `--json` prints: the answer and the tables, under their names in `Results`."""

import json
import math
from typing import Any

import pandas as pd

from .answer.requirement import Judgement
from .results import Results


def as_json(results: Results, judgement: Judgement | None) -> str:
    return json.dumps(
        {
            "answer": results.answer,
            "verdicts": results.verdicts,
            "warnings": results.warnings,
            "requirement": judgement and judgement._asdict(),
            "folder": str(results.folder),
            "pairings": _rows(results.pairings),
            "standings": _rows(results.standings),
            "comparisons": _rows(results.comparisons),
            "effects": _rows(results.effects),
            "sheet": _rows(results.sheet),
        },
        allow_nan=False,
    )


def _rows(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A figure that does not exist is null."""
    exists = table.notna() & ~table.isin([math.inf, -math.inf])
    return table.astype(object).where(exists, None).to_dict("records")
