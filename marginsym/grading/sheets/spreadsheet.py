"""A class's answers, from a file as a spreadsheet or a course platform exports it."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

import chardet

from marginsym.errors import InvalidInput, brief

# The code pages cannot be told apart by a few names, and a wrong guess would turn ½ into another sign.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# In the order of trust: a header may well hold a comma that parts nothing, but hardly a tab.
_DELIMITERS = "\t;,|"
# No title is longer.
_MOST_LINES_ABOVE_THE_HEADER = 50
# A header such as "Question 1 (a)" or "Q1.a" names the question 1a.
_DECORATION = re.compile(
    r"^(?:question|exercise|problem|response|answer|ex|q)\b\.?|^q(?=\d)|[\s()]|(?<=\d)[._-](?=[a-z])"
)
_NAME_HEADERS = ("student", "name", "student name", "full name")
# What programs put before the names: an index with no header, or the time at which a form was sent.
_NO_NAME_HEADERS = ("", "timestamp")
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Submission(NamedTuple):
    """One student's row, with the answers in the order of the questions. With a `fault`, they cannot be told apart."""

    student: str
    line: int
    answers: tuple[str, ...]
    fault: str = ""


@dataclass(frozen=True)
class Submissions:
    """`remarks` say what was passed over or guessed, and `faults` what the teacher must put right."""

    rows: list[Submission]
    remarks: list[str]
    faults: list[str]


class _Record(NamedTuple):
    line: int
    cells: list[str]
    fault: str = ""


def read_submissions(
    data: bytes, questions: Sequence[str], student: str | None = None, encoding: str | None = None
) -> Submissions:
    """`questions` are the full names, and `student` is the header of the students' names, if they are not first.

    >>> read_submissions(b"Week 1;;\\nName;1B;1a\\nAda;0,5;min(1, t)", ["1a", "1b"]).rows
    [Submission(student='Ada', line=3, answers=('min(1, t)', '0,5'), fault='')]
    """
    text, remarks = _decoded(data, encoding)
    lines = list(io.StringIO(text, newline=""))
    records = [record for record in _records(lines, _delimiter(lines, questions), len(questions)) if any(record.cells)]
    if not records:
        raise InvalidInput("the file of answers is empty")
    header = max(records[:_MOST_LINES_ABOVE_THE_HEADER], key=lambda record: _named(record.cells, questions))
    body = [record for record in records if record.line > header.line and record.cells != header.cells]
    columns = _question_columns(header, questions)
    names = _name_column(header.cells, columns, body, student)
    if others := [cell for place, cell in enumerate(header.cells) if cell and place not in (names, *columns)]:
        remarks.append(f"These columns are no question, and were ignored: {', '.join(dict.fromkeys(others))}.")
    # Some programs end every row with a delimiter, but not the header.
    width = max(len(header.cells), *(Counter(len(record.cells) for record in body).most_common(1) or [(0, 0)])[0][:1])
    rows = [_submission(record, names, columns, len(header.cells), width) for record in body]
    faults = [
        f"The row of {row.student}, on line {row.line}, was not marked: {row.fault}." for row in rows if row.fault
    ]
    return Submissions(rows, remarks, [*faults, *_repeated_students(rows)])


def _decoded(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and a remark if its encoding is a guess."""
    if data.startswith((_ZIP, _OLD_EXCEL)):
        raise InvalidInput("the answers are a workbook; save them as CSV")
    name = encoding or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if name is None:
        raise InvalidInput("the answers are no text file; save them as CSV")
    try:
        text = data.decode(name).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InvalidInput(f"cannot read the answers as {name} ({error}); name another with --encoding") from None
    is_a_guess = encoding is None and codecs.lookup(name).name == "cp1252" and not text.isascii()
    return text, ["The file was read as Windows-1252; if names look wrong, give --encoding."] * is_a_guess


def _delimiter(lines: list[str], questions: Sequence[str]) -> str:
    """That of the line which names the most questions. The answers below it are full of commas, and would mislead."""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    best, most = ",", 0
    for line in lines[:_MOST_LINES_ABOVE_THE_HEADER]:
        # The sniffer takes an apostrophe for a quote, and its time grows fast with the length of a quoted cell.
        bare = re.sub(r'"[^"]*"', "", line).replace("'", "").replace('"', "")
        with suppress(csv.Error):
            delimiter = sniffer.sniff(bare, _DELIMITERS).delimiter
            if (count := _named(_cells(next(csv.reader([line], delimiter=delimiter))), questions)) > most:
                best, most = delimiter, count
    return best


def _cells(row: list[str]) -> list[str]:
    return [cell.strip("\0").strip() for cell in row]


def _records(lines: list[str], delimiter: str, questions: int) -> Iterator[_Record]:
    """A quoted cell may span lines. A quote that is never closed spoils its own line, and swallows no other."""
    start = 0
    while start < len(lines):
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells, spanned = _cells(next(reader)), lines[start : start + reader.line_num]
            if spanned[1:] and all(line.count(delimiter) >= max(questions, 2) for line in spanned):
                raise csv.Error("each line is a whole row, so a second stray quote has closed the first")
            yield _Record(start + 1, cells)
            start += len(spanned)
        except csv.Error as error:
            yield _loosely(lines[start], start + 1, delimiter, error)
            start += 1


def _loosely(line: str, number: int, delimiter: str, error: csv.Error) -> _Record:
    """A line that breaks the rules of CSV. If its quotes pair up, as in `"1/2" ,`, its cells are still clear."""
    if line.count('"') % 2 == 0:
        with suppress(csv.Error):
            return _Record(number, _cells(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
    fault = "one of its cells is too long" if "limit" in str(error) else "it has a quotation mark that is not closed"
    return _Record(number, _cells(line.replace('"', "").split(delimiter)), fault)


def _folded(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())


def _places(header: Sequence[str], question: str) -> list[int]:
    """The columns with its name, or else with its name in another case, or else with it decorated."""
    for spelling in (str, _folded, lambda name: _DECORATION.sub("", _folded(name))):
        if places := [place for place, cell in enumerate(header) if cell and spelling(cell) == spelling(question)]:
            return places
    return []


def _named(cells: Sequence[str], questions: Sequence[str]) -> int:
    return sum(bool(_places(cells, question)) for question in questions)


def _question_columns(header: _Record, questions: Sequence[str]) -> list[int]:
    places = {question: _places(header.cells, question) for question in questions}
    if missing := [question for question, found in places.items() if not found]:
        raise InvalidInput(
            f"the answers have no column for {', '.join(missing)}; "
            f"the header, on line {header.line}, has {brief(', '.join(header.cells))}"
        )
    for question, (first, *others) in places.items():
        twins = [place for place, cell in enumerate(header.cells) if _folded(cell) == _folded(question)]
        if others or sum(_folded(other) == _folded(question) for other in questions) < len(twins):
            raise InvalidInput(f"the answers have more than one column for {question}, on line {header.line}")
        if sharing := [other for other, found in places.items() if other != question and first in found]:
            raise InvalidInput(f"the column {header.cells[first]} may be for {question} or for {sharing[0]}")
    return [found[0] for found in places.values()]


def _name_column(header: list[str], columns: list[int], body: list[_Record], student: str | None) -> int:
    """The first, unless that is seen to hold something else."""
    headers = list(map(_folded, header))
    if student is not None:
        if _folded(student) not in headers:
            raise InvalidInput(f"the answers have no column {brief(student)}; they have {brief(', '.join(header))}")
        return headers.index(_folded(student))
    used = (place for place in range(len(header)) if any(any(row.cells[place : place + 1]) for row in body))
    first = next(used, 0)
    if first in columns or headers[first] in _NO_NAME_HEADERS:
        first = next((place for place, cell in enumerate(headers) if cell in _NAME_HEADERS), first)
    if first in columns:
        raise InvalidInput("the first column must hold the students' names; or give its header with --student")
    return first


def _submission(record: _Record, names: int, columns: list[int], headed: int, width: int) -> Submission:
    """A short row ends in blanks. In a long one, there is no telling which cells make one answer."""
    cells, fault = record.cells + [""] * (headed - len(record.cells)), record.fault
    if not fault and (len(cells) > width or any(cells[headed:])):
        fault = f"it has {len(cells)} cells, and the header {headed}; an answer with a delimiter in it needs quotes"
    student = " ".join(cells[names].split()) or f"(no name, line {record.line})"
    return Submission(student, record.line, tuple(cells[place] for place in columns), fault)


def _repeated_students(rows: list[Submission]) -> Iterator[str]:
    by_name: dict[str, list[Submission]] = defaultdict(list)
    for row in rows:
        by_name[_folded(row.student)].append(row)
    for own in by_name.values():
        if len(own) > 1:
            lines = ", ".join(str(row.line) for row in own)
            yield f"{own[0].student} has {len(own)} rows, on lines {lines}. Each was marked; decide which one counts."
