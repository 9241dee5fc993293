"""Maths as people type it, in plain text, LaTeX or Unicode, read into SymPy by one strict grammar."""

from importlib import import_module
from typing import Any

from marginsym.reading.assumptions import Assumptions, read_assumptions
from marginsym.reading.contacts import read_contacts, read_word
from marginsym.reading.laws import Laws, read_laws
from marginsym.reading.meaning.numerals import Decimal
from marginsym.reading.reader import Expected, Reading, check_comma, read, read_number
from marginsym.reading.rules import rule_cases
from marginsym.reading.tables import read_labels

__all__ = [
    "Assumptions",
    "Decimal",
    "Expected",
    "Laws",
    "Reading",
    "check_comma",
    "read",
    "read_assumptions",
    "read_contacts",
    "read_labels",
    "read_laws",
    "read_number",
    "read_word",
    "rule_cases",
]
# These read a whole model, so they stand above `Model`, which uses this package.
_OF_A_MODEL = ("ModelReading", "read_argument", "read_problem", "read_seconds")


def __getattr__(name: str) -> Any:
    if name not in _OF_A_MODEL:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("marginsym.grading.sheets.problems"), name)
