"""Random evaluation functions of a board of 4 by 5, as the text of their files."""

import random

ROWS, COLUMNS = 4, 5
GAME = f"connect4:rows={ROWS},columns={COLUMNS}"

_HEADER = """
import math
import numpy as np

WORTH = [3, -1, 4, 1, -5, 9, 2, 6]
"""
_OF_EVERY_KIND = """
import collections
NAMED = {0: 5, 1: -2, 2: 0.5, 3: 7}
GRID = np.arange(20).reshape(4, 5) % 7 - 2
CALLS = 0

class Tally:
    def __init__(self, start):
        self.total = start
    def add(self, step):
        self.total += step
        return self
    @property
    def doubled(self):
        return 2 * self.total

def lines(board):
    yield from (list(row) for row in board)
    for c in range(5):
        if board[3][c]:
            yield [board[r][c] for r in range(4)]
"""


def random_function(seed, *, for_numba=False):
    """`score(board, piece)` takes an array. Unless it is `for_numba`, it uses all of Python."""
    return _Writer(random.Random(seed), for_numba).file()


class _Writer:
    def __init__(self, chance, for_numba):
        self._chance, self._for_numba = chance, for_numba
        self._loops, self._has_helper = [], False

    def file(self):
        helper = self._function("helper", 3)
        self._has_helper = True
        return (
            _HEADER + _OF_EVERY_KIND * (not self._for_numba) + helper + self._function("score", 5)
        )

    def _function(self, name, length):
        start = ["a, b, x = 0, 1, 0.0", "seen, items, tally = set(), [1], Tally(0)"]
        body = [*start[: 2 - self._for_numba], *self._block(length, 2), f"return {self._result()}"]
        return f"\n\ndef {name}(board, piece):\n" + "".join(f"    {line}\n" for line in body)

    def _result(self):
        more = "" if self._for_numba else " + len(seen) + sum(items) + tally.doubled"
        return f"x + a + 3 * b{more}"

    def _one_of(self, plain, others=()):
        """Fill in one of some templates, whose fields name the methods below."""
        template = self._chance.choice([*plain, *(() if self._for_numba else others)])
        pieces = template.split("$")
        pieces[1::2] = [str(getattr(self, f"_{name}")()) for name in pieces[1::2]]
        return "".join(pieces)

    def _block(self, length, depth):
        return [
            line for _ in range(self._chance.randint(1, length)) for line in self._statement(depth)
        ]

    def _indented(self, depth, *first):
        return [f"    {line}" for line in (*first, *self._block(3, depth - 1))]

    def _statement(self, depth):
        kind = self._chance.choice(
            ["simple"] * 4 + ["if", "if", "for", "while", "try"] * bool(depth)
        )
        if kind == "if":
            otherwise = ["else:", *self._indented(depth)] * self._chance.randint(0, 1)
            return [f"if {self._condition()}:", *self._indented(depth), *otherwise]
        if kind in ("for", "while"):
            name = f"n{depth}"
            start = [f"for {name} in range({self._chance.randint(2, 4)}):"]
            if kind == "while":
                start = [f"{name} = -1", f"while {name} < 2 and {self._condition()}:"]
            self._loops.append(name)
            body = self._indented(depth, *[f"{name} += 1"] * (kind == "while"))
            self._loops.pop()
            return [*start, *body]
        if kind == "try" and not self._for_numba:
            caught = self._chance.choice(["ZeroDivisionError", "LookupError", "Exception"])
            return ["try:", *self._indented(depth), f"except {caught}:", *self._indented(1)]
        return self._simple().split("; then ")

    def _simple(self):
        ways_out = ["if $condition$: break", "if $condition$: continue"] * bool(self._loops)
        return self._one_of(
            [
                *(
                    "a += $whole$",
                    "a += $whole$",
                    "b = $whole$",
                    "x += $real$",
                    "a, b = b, $whole$",
                ),
                *("if $rare$: a += 500", "if $condition$: return $real$", *ways_out),
                *("if $rare$: raise ValueError", "x *= 0.5", "a = 100 ** min(abs(a), 12) - b"),
            ],
            [
                *(
                    "items.append($whole$)",
                    "items[0] -= $whole$",
                    "items += [$cell$]",
                    "tally.add($whole$)",
                ),
                *(
                    "seen.add(($cell$, $row$))",
                    "seen |= {$small$}",
                    "if 1 in items[:1]: items[0] = 2",
                ),
                *(
                    "board = board.copy(); then board[$row$, $column$] = piece",
                    "items = items[::-1]",
                ),
                *(
                    "board[$row$][$column$] = $cell$",
                    "globals_ = NAMED; then b += globals_.get($whole$, 2)",
                ),
                *("for line in lines(board): a += line.count(piece) == 2", "print(f'{a} {x:.1f}')"),
                "counts = collections.Counter(); then counts[$cell$] += 2; then a += counts[piece]",
                "for r, c in np.argwhere(board[2:] == piece): a += r * c",
            ],
        )

    def _row(self):
        return self._chance.choice([*self._loops, *range(ROWS), ROWS - 1])

    def _column(self):
        return self._chance.choice([*self._loops, *range(COLUMNS)])

    def _cell(self):
        return self._one_of(
            ["board[$row$, $column$]"],
            ["board[$row$][$column$]", "int(board[$row$][$column$])", "board[$small$, $column$]"],
        )

    def _word(self):
        bits = "int(''.join('01'[int(v == $side$)] for v in board.flat), 2)"
        return self._one_of([bits, bits, f"({bits} & $word$ >> 1)", f"(~{bits} ^ $word$ << 5)"])

    def _side(self):
        return self._chance.choice(["piece", 0, 2])

    def _small(self):
        return f"abs(int({self._one_of(['a', 'b', '$cell$'])})) % 4"

    def _rare(self):
        return " and ".join(
            f"{self._cell()} == {self._chance.choice(['piece', 0, 2])}" for _ in range(4)
        )

    def _condition(self):
        return self._one_of(
            [
                *(
                    "$cell$ == piece",
                    "$cell$ == piece",
                    "$cell$ != $cell$",
                    "$cell$ > 0",
                    "a > b",
                    "x < 0.4",
                ),
                *("not ($condition$)", "($condition$ or $cell$ == 0)", "0 < $whole$ <= 3"),
            ],
            [
                *(
                    "$cell$",
                    "$cell$ in (1, 2)",
                    "$whole$ in items",
                    "($cell$, 3) in seen",
                    "len(items) > 2",
                ),
                *(
                    "any(board[$row$] == piece)",
                    "(board[:, $column$] != 0).all()",
                    "items[-1] == 1",
                ),
                *(
                    "'12' in ''.join(map(str, board[$row$]))",
                    "list(board[$row$, :2]) == [piece, 0]",
                ),
            ],
        )

    def _whole(self):
        return self._one_of(
            [
                *(
                    "1",
                    "-2",
                    "a",
                    "b",
                    "$cell$",
                    "$cell$",
                    "int($condition$)",
                    "WORTH[$small$]",
                    "abs(a - b)",
                ),
                *("$cell$ * $cell$", "(a + $cell$) // 3", "a % 5", "max(a, $cell$)", "min(b, 4)"),
                *("(board == piece).sum()", "(3 if $condition$ else b)", "WORTH[4 * $cell$]"),
            ],
            [
                *(
                    "sum(v == piece for v in board[$row$])",
                    "len(items)",
                    "max(items)",
                    "items[$small$]",
                ),
                *(
                    "int(x)",
                    "round(x * 3)",
                    "(GRID * (board == piece)).sum()",
                    "GRID[board == piece].sum()",
                ),
                *("np.count_nonzero(board[1:] == board[:-1])", "len(set(board[$row$]))", "7 // b"),
                *("''.join(map(str, board[$row$])).count('00')", "sorted(board[:, $column$])[2]"),
                *(
                    "next((c for c in range(5) if board[$row$, c]), -1)",
                    "np.where(board[$row$] > 1, 2, -1).sum()",
                ),
                *(
                    "int(np.fliplr(board).diagonal() @ [1, 2, 3, 4])",
                    "len([v for v in board.flat if v])",
                    "bin($word$ & 0xFFFFF).count('1')",
                    "(($word$) >> $small$ & 3)",
                    "int($word$ == $word$)",
                ),
            ],
        )

    def _real(self):
        calls = ["helper(board, 3 - piece)"] * 2 * self._has_helper
        return self._one_of(
            [
                *("$whole$", "0.1 * $whole$", "$whole$ / 4", "x / 3", "(a - b) / (abs(a) + 1)"),
                *(
                    "0.3 * ($condition$)",
                    "$whole$ / (1 + int($condition$) - int($condition$))",
                    *calls,
                ),
            ],
            [
                *(
                    "NAMED[$cell$ + $cell$]",
                    "math.sqrt(abs(a))",
                    "a / b",
                    "min(x, 2.5)",
                    "math.inf if $rare$ else 1",
                ),
                *(
                    "np.sum(0.1 * GRID * (board == piece))",
                    "sum(0.1 * v for v in items)",
                    "board[$row$].mean()",
                ),
            ],
        )
