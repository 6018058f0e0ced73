"""Putting a symbol that no program uses in the place of one, to see whether a function knows it."""

import dataclasses
from typing import Any

from ..calling.layout import USUAL_SYMBOLS, Layout
from ..calling.reading import Reading
from ..calling.replay import Replica
from ..calling.rules import Listed, Parts


def renamed(reading: Reading, symbol: Any) -> Reading:
    # Code that only asks whether a cell is true does not know None from 0.
    other = b"" if symbol is None or symbol == "" else "~" if isinstance(symbol, str) else 7

    def new(value: Any) -> Any:
        is_same = isinstance(value, str) == isinstance(symbol, str) and value == symbol
        return other if is_same else value

    def in_rule(rule: Any) -> Any:
        if isinstance(rule, Parts):
            return dataclasses.replace(
                rule, rules=tuple((k, in_rule(own)) for k, own in rule.rules)
            )
        if isinstance(rule, Listed):
            return dataclasses.replace(rule, values={key: new(v) for key, v in rule.values.items()})
        return rule

    board = reading.board
    if isinstance(board, Layout):
        board = board.with_(symbols=tuple(map(new, board.symbols or USUAL_SYMBOLS)))
    elif isinstance(board, Replica):
        board = dataclasses.replace(board, rule=in_rule(board.rule))
    return dataclasses.replace(reading, board=board, sides=tuple(map(new, reading.sides)))
