"""Maths as people type it, in plain text, LaTeX or Unicode, read into SymPy by one strict grammar."""

from marginsym.reading.assumptions import Assumptions, read_assumptions
from marginsym.reading.contacts import read_contacts, read_word
from marginsym.reading.laws import Laws, read_laws
from marginsym.reading.meaning.numerals import Decimal
from marginsym.reading.reader import Expected, Reading, check_comma, read, read_number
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
]
