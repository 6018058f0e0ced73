"""A table of finished text, and its forms: a terminal's, Markdown, LaTeX and HTML."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape as for_html

from .escape import for_latex, for_markdown, one_line, width


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int  # this many leading columns hold words; the rest hold numbers, aligned right

    def first_rows(self, most: int, rest_in: str, of: int = 0) -> "Table":
        """Cut the table short, and say in its caption where the rest is.

        If some rows were left out already, `of` is how many there were at first.
        """
        rows, total = self.rows[:most], max(of, len(self.rows))
        if len(rows) == total:
            return self
        caption = f"{self.caption} These are {len(rows):,} of {total:,} rows; see {rest_in}."
        return replace(self, rows=rows, caption=caption)

    def terminal(self) -> Iterator[str]:
        for cells in self._aligned(one_line):
            yield "  ".join(cells).rstrip() + "\n"

    def markdown(self) -> Iterator[str]:
        for number, cells in enumerate(self._aligned(for_markdown)):
            yield f"| {' | '.join(cells)} |\n"
            if number == 0:
                rules = ("-" * (width(cell) + 1) for cell in cells)
                marked = (f":{r}" if i < self.names else f"{r}:" for i, r in enumerate(rules))
                yield f"|{'|'.join(marked)}|\n"
        yield f"\n{for_markdown(self.caption)}\n"

    def latex(self) -> Iterator[str]:
        """A bare tabular, so that the paper decides where it floats and what its caption says."""
        columns = "l" * self.names + "r" * (len(self.header) - self.names)
        yield f"% {one_line(self.caption)}\n% Needs \\usepackage{{booktabs}}.\n"
        yield f"\\begin{{tabular}}{{{columns}}}\n\\toprule\n"
        for number, cells in enumerate(self._aligned(for_latex)):
            yield " & ".join(cells) + " \\\\\n"
            if number == 0:
                yield "\\midrule\n"
        yield "\\bottomrule\n\\end{tabular}\n"

    def html(self) -> Iterator[str]:
        """A table without any style, for a notebook to add its own."""
        yield "<table>\n"
        for tag, rows in (("th", [self.header]), ("td", self.rows)):
            for row in rows:
                cells = "".join(f"<{tag}>{for_html(cell)}</{tag}>" for cell in row)
                yield f"<tr>{cells}</tr>\n"
        yield f"</table>\n<p>{for_html(self.caption)}</p>\n"

    def _aligned(self, escape: Callable[[str], str]) -> Iterator[list[str]]:
        rows = [[escape(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            gaps = (" " * (full - width(cell)) for cell, full in zip(row, widths, strict=True))
            yield [
                cell + gap if column < self.names else gap + cell
                for column, (cell, gap) in enumerate(zip(row, gaps, strict=True))
            ]
