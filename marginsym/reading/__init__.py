"""Maths as people type it, in plain text, LaTeX or Unicode, read into SymPy by one strict grammar."""

from marginsym.reading.assumptions import Assumptions, read_assumptions
from marginsym.reading.formulas import Decimal
from marginsym.reading.laws import Laws, read_laws
from marginsym.reading.problems import Problem, read_problem
from marginsym.reading.reader import Expected, Reading, read, read_number

__all__ = [
    "Assumptions",
    "Decimal",
    "Expected",
    "Laws",
    "Problem",
    "Reading",
    "read",
    "read_assumptions",
    "read_laws",
    "read_number",
    "read_problem",
]
