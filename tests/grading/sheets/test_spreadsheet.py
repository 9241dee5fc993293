"""A class's answers, in the ways that people save them."""

import csv
import io
import random

import pytest

from marginsym import InvalidInput
from marginsym.grading.sheets.spreadsheet import read_submissions

QUESTIONS = ["1a", "1b", "2"]
HEADER = ["student", *QUESTIONS]
ROWS = [["José Muñoz", "min(1, t)", "½", "0,25"], ["O'Neil, Ann", "x²; x < 1", "", r"\frac12"]]


def saved(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def rows_of(data, **options):
    return [[row.student, *row.answers] for row in read_submissions(data, QUESTIONS, **options).rows]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_each_dialect_and_encoding(delimiter, encoding):
    assert rows_of(saved([HEADER, *ROWS], encoding, delimiter=delimiter)) == ROWS


@pytest.mark.parametrize(
    "rows",
    [
        [["Sheet 2, week 1"], [], ["2", ""], HEADER, ROWS[0], [""] * 4, HEADER, ROWS[1], []],
        [["Last name, first name", " 1A ", "Question 1 (b)", "Q2"], *ROWS],
        [[row[0], "x", *row[:0:-1]] for row in [HEADER, *ROWS]],
        [["Timestamp", *HEADER], *(["today", *row] for row in ROWS)],
        [["", *row] for row in [HEADER, *ROWS]],
        [HEADER, *([*row, ""] for row in ROWS)],
    ],
)
@pytest.mark.parametrize("delimiter", ",;")
def test_each_layout(rows, delimiter):
    assert rows_of(saved(rows, delimiter=delimiter)) == ROWS


def test_any_cells_come_back():
    rng = random.Random(0)
    for _ in range(100):
        rows = [[f"s{n}", *("".join(rng.choices("1x,;'\"\\ \t√", k=5)).strip() for _ in QUESTIONS)] for n in range(4)]
        quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        assert rows_of(saved([HEADER, *rows], delimiter=rng.choice(",;\t"), quoting=quoting)) == rows


def test_a_code_page_and_the_column_of_names_can_be_given():
    data = saved([["id", *HEADER], ["7", "Łukasz", "1", "2", "3"]], "cp1250")
    assert rows_of(data, encoding="cp1250", student="Student") == [["Łukasz", "1", "2", "3"]]
    assert "Windows-1252" in read_submissions(data, QUESTIONS).remarks[0]


def test_an_answer_may_span_lines_and_a_short_row_ends_in_blanks():
    assert rows_of(b'student,1a,1b,2\nAnn,"t,\nfor t < 1",2') == [["Ann", "t,\nfor t < 1", "2", ""]]


@pytest.mark.parametrize("bad", ['Bob,"1,2,3', "Bob,min(1, t),2,3", "Bob,min(1, t),2,"])
@pytest.mark.parametrize("later", ['Eve,"min(1, t)",2,3', "Eve,1,2,3", 'Eve,1",2,3'])
def test_a_bad_row_spoils_no_other(bad, later):
    found = read_submissions(f"student,1a,1b,2\nAnn,1,2,3\n{bad}\nCy,4,5,6\n{later}\n".encode(), QUESTIONS)
    assert [row.student for row in found.rows] == ["Ann", "Bob", "Cy", "Eve"]
    assert [row.answers for row in found.rows[:3] if not row.fault] == [("1", "2", "3"), ("4", "5", "6")]
    assert "Bob, on line 3" in found.faults[0]


def test_other_columns_and_a_repeated_student_are_named():
    found = read_submissions(b"student,mail,1a,1b,2,mail\nAnn,,1\nBob\nann ,,2", QUESTIONS)
    assert found.remarks == ["These columns are no question, and were ignored: mail."]
    assert found.faults[0].startswith("Ann has 2 rows, on lines 2, 4")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"student,1a,2\nAnn,1,2", "no column for 1b"),
        (b"student,1a,1b,2,1A\nAnn,1,2,3,4", "more than one column for 1a"),
        (b"1a,1b,2\n1,2,3", "first column must hold the students' names"),
        (b"\n,,\n", "empty"),
        (b"PK\x03\x04\x14\x00", "save them as CSV"),
    ],
)
def test_a_file_that_cannot_be_marked_is_refused(data, message):
    with pytest.raises(InvalidInput, match=message):
        read_submissions(data, QUESTIONS)
