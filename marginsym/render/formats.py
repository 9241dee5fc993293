"""A laid-out derivation as LaTeX, Markdown or plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator, Sequence

from marginsym.render import boxes, metrics, plain
from marginsym.render.alphabet import latex_text, markdown_text, one_line
from marginsym.render.boxes import Lines, Row
from marginsym.render.breaking import Breaker
from marginsym.render.layout import Display, Grid, Paragraph, Part, Prose, Title
from marginsym.render.tex import KATEX, LATEX, TexWriter

_COLUMNS = 100
_MOST_UNBROKEN = 6
PRINT = Breaker(metrics.width)
_TERMINAL = Breaker(lambda row: max(map(len, plain.block(row))))
_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage{amsmath,amssymb}
\setlength{\textwidth}{420pt}
\setlength{\oddsidemargin}{20pt}
\setlength{\topmargin}{-20pt}
\setlength{\textheight}{620pt}
\setlength{\emergencystretch}{15em}
\relpenalty=10000 \binoppenalty=10000
\allowdisplaybreaks
"""


def as_latex(parts: Sequence[Part], environment: str | None, standalone: bool) -> str:
    lines = []
    for part in parts:
        match part:
            case Title(prose):
                lines += ["", f"\\paragraph{{{_latex_prose(prose).rstrip('.')}.}}"]
            case Paragraph(prose, fresh):
                lines += [""] * fresh + [_latex_prose(prose).strip()]
            case Display(row):
                lines.append(_latex_display(PRINT.fitted(row, metrics.LINE)))
            case Grid():
                lines += _latex_table(part)
    body = "\n".join(lines).strip()
    if environment:
        body = f"\\begin{{{environment}}}\n{body}\n\\end{{{environment}}}"
    if not standalone:
        return body
    preamble = _PREAMBLE
    if environment:
        start = f"\\par\\noindent\\textbf{{{environment.rstrip('*').capitalize()}.}}"
        definition = f"\\newenvironment{{{environment}}}{{{start}}}{{\\par}}"
        preamble += f"\\ifcsname {environment}\\endcsname\\else{definition}\\fi\n"
    return f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n"


def _spelt(prose: Prose, text: Callable[[str], str], maths: Callable[[Row], str]) -> str:
    return "".join(text(piece) if isinstance(piece, str) else maths(piece) for piece in prose if piece)


def _inline(writer: TexWriter, row: Row) -> str:
    return f"${writer.row(boxes.slashed(row))}$"


def _latex_prose(prose: Prose) -> str:
    return _spelt(prose, latex_text, lambda row: _inline(LATEX, row))


def _latex_display(row: Row) -> str:
    if len(row) == 1 and isinstance(row[0], Lines):
        lines = LATEX.environment("align*", LATEX.lines(row[0]))
        # The notes that a fragment is pasted into may not allow a page to end inside a display.
        return lines if len(row[0].rows) <= _MOST_UNBROKEN else f"\\begingroup\\allowdisplaybreaks\n{lines}\n\\endgroup"
    return f"\\[\n{LATEX.row(row)}\n\\]"


def _cell_width(cell: Prose) -> float:
    return sum(metrics.text_width(p) if isinstance(p, str) else metrics.width(boxes.slashed(p)) for p in cell) + 12


def _latex_table(grid: Grid) -> Iterator[str]:
    """One table, or several with the same first column if it is too wide. A cell that is too wide is broken."""
    widths = [max(map(_cell_width, column)) for column in zip(grid.header, *grid.rows, strict=True)]
    first = min(widths[0], 0.45 * metrics.LINE) if len(widths) > 1 else min(widths[0], metrics.LINE)
    rooms = [first, *(min(width, metrics.LINE - first) for width in widths[1:])]
    groups = [[0]]
    for column in range(1, len(rooms)):
        if len(groups[-1]) > 1 and sum(rooms[other] for other in [*groups[-1], column]) > metrics.LINE:
            groups.append([0])
        groups[-1].append(column)
    for columns in groups:
        header, *rows = (
            " & ".join(_latex_cell(row[column], rooms[column]) for column in columns) + r" \\"
            for row in (grid.header, *grid.rows)
        )
        yield from (r"\begin{center}", r"\renewcommand{\arraystretch}{1.2}")
        yield from (f"\\begin{{tabular}}{{{'c' * len(columns)}}}", r"\hline", header, r"\hline", *rows, r"\hline")
        yield from (r"\end{tabular}", r"\end{center}")


def _latex_cell(cell: Prose, room: float) -> str:
    if _cell_width(cell) <= room:
        return _latex_prose(cell)
    row = tuple(box for piece in cell for box in (boxes.words(piece) if isinstance(piece, str) else piece))
    return f"${LATEX.row(PRINT.fitted(boxes.slashed(row), room - 12))}$"


def as_markdown(parts: Sequence[Part]) -> str:
    def spelt(prose: Prose) -> str:
        return _spelt(prose, markdown_text, lambda row: _inline(KATEX, row).replace("\n", " ")).strip()

    chunks = []
    for part in parts:
        match part:
            case Title(prose):
                chunks.append("### " + spelt(prose))
            case Paragraph(prose):
                chunks.append(spelt(prose))
            case Display(row):
                chunks.append(f"$$\n{KATEX.row(PRINT.fitted(row, 1.3 * metrics.LINE))}\n$$")
            case Grid(header, rows):
                # A bar would end the cell, even inside a formula.
                cells = [
                    [spelt(cell).replace("\\|", "&#124;").replace("|", r"\vert ") for cell in row]
                    for row in [header, *rows]
                ]
                cells.insert(1, [":-:"] * len(header))
                chunks.append("\n".join(f"| {' | '.join(row)} |" for row in cells))
    return "\n\n".join(chunks)


def as_text(parts: Sequence[Part]) -> str:
    chunks = []
    for part in parts:
        match part:
            case Title(prose):
                title = _spelt(prose, one_line, plain.line)
                chunks.append(f"{title}\n{'-' * len(title)}")
            case Paragraph(prose):
                # A formula stays on one line.
                text = _spelt(prose, one_line, lambda row: plain.line(row).replace(" ", "\0")).strip()
                lines = textwrap.wrap(text, _COLUMNS, break_long_words=False, break_on_hyphens=False)
                chunks.append("\n".join(lines).replace("\0", " "))
            case Display(row):
                chunks.append(textwrap.indent(text_display(row), "    "))
            case Grid(header, rows):
                cells = [[_spelt(cell, one_line, plain.line) for cell in row] for row in [header, *rows]]
                widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
                cells.insert(1, ["-" * width for width in widths])
                chunks.append("\n".join("    " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in cells))
    return "\n\n".join(chunks)


def text_display(row: Row) -> str:
    return "\n".join(line.rstrip() for line in plain.block(_TERMINAL.fitted(row, _COLUMNS - 4)))
