"""A document as LaTeX that needs only amsmath and amssymb."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from marginsym.render.tree import boxes, widths
from marginsym.render.tree.boxes import Elements, Lines
from marginsym.render.tree.fractions import slashed
from marginsym.render.tree.parts import Display, DocumentPart, Grid, Paragraph, Prose, Title, spelt
from marginsym.render.writers.escapes import latex_text
from marginsym.render.writers.tex_maths import IN_PRINT, LATEX

# Lines. A longer display may run over the end of a page.
_MOST_UNBROKEN = 6
_PADDING = 12  # points between the columns of a table
_ABOUT = boxes.relation("≈")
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


def as_latex(parts: Sequence[DocumentPart], environment: str | None, standalone: bool) -> str:
    lines = []
    for part in parts:
        match part:
            case Title(prose):
                lines += ["", f"\\paragraph{{{_prose(prose).rstrip('.')}.}}"]
            case Paragraph(prose, fresh):
                lines += [""] * fresh + [_prose(prose).strip()]
            case Display(row):
                lines.append(_display(IN_PRINT.fitted(row, widths.LINE)))
            case Grid():
                lines += _table(_narrowed(part))
    return framed("\n".join(lines).strip(), environment, standalone)


def framed(body: str, environment: str | None, standalone: bool) -> str:
    """Within an environment, and with `standalone` within a whole document."""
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


def _prose(prose: Prose) -> str:
    return spelt(prose, latex_text, LATEX.inline)


def _display(row: Elements) -> str:
    if len(row) == 1 and isinstance(row[0], Lines):
        lines = LATEX.environment("align*", LATEX.lines(row[0]))
        # The notes that a fragment is pasted into may not allow a page to end inside a display.
        return lines if len(row[0].rows) <= _MOST_UNBROKEN else f"\\begingroup\\allowdisplaybreaks\n{lines}\n\\endgroup"
    return f"\\[\n{LATEX.row(row)}\n\\]"


def _cell_width(cell: Prose) -> float:
    return sum(widths.text_width(p) if isinstance(p, str) else widths.width(slashed(p)) for p in cell) + _PADDING


def _needs(grid: Grid) -> list[float]:
    return [max(map(_cell_width, column)) for column in zip(grid.header, *grid.rows, strict=True)]


def _without_its_decimal(cell: Prose) -> Prose:
    """Of a cell that is an exact value, the sign ≈ and a number."""
    if len(cell) != 1 or isinstance(row := cell[0], str) or _ABOUT not in row[1:]:
        return cell
    place = row.index(_ABOUT)
    is_a_number = all(box == boxes.NEGATIVE or boxes.kind(box) == "number" for box in row[place + 1 :])
    return (row[:place],) if is_a_number else cell


def _narrowed(grid: Grid) -> Grid:
    """Without the decimals of its first columns, as far as it takes to fit. If it cannot, it keeps them all."""
    for count in range(len(grid.header) + 1):
        rows = [[*map(_without_its_decimal, row[:count]), *row[count:]] for row in grid.rows]
        if sum(_needs(narrow := Grid(grid.header, rows))) <= widths.LINE:
            return narrow
    return grid


def _table(grid: Grid) -> Iterator[str]:
    """One table, or several with the same first column if it is too wide. A cell that is too wide is broken."""
    needs = _needs(grid)
    first = min(needs[0], 0.45 * widths.LINE) if len(needs) > 1 else min(needs[0], widths.LINE)
    rooms = [first, *(min(width, widths.LINE - first) for width in needs[1:])]
    groups = [[0]]
    for column in range(1, len(rooms)):
        if len(groups[-1]) > 1 and sum(rooms[other] for other in [*groups[-1], column]) > widths.LINE:
            groups.append([0])
        groups[-1].append(column)
    for columns in groups:
        header, *rows = (
            " & ".join(_cell(row[column], rooms[column]) for column in columns) + r" \\"
            for row in (grid.header, *grid.rows)
        )
        yield from (r"\begin{center}", r"\renewcommand{\arraystretch}{1.2}")
        yield from (f"\\begin{{tabular}}{{{'c' * len(columns)}}}", r"\hline", header, r"\hline", *rows, r"\hline")
        yield from (r"\end{tabular}", r"\end{center}")


def _cell(cell: Prose, room: float) -> str:
    if _cell_width(cell) <= room:
        return _prose(cell)
    row = tuple(box for piece in cell for box in (boxes.words(piece) if isinstance(piece, str) else piece))
    return f"${LATEX.fitted(slashed(row), room - _PADDING)}$"
