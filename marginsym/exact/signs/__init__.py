"""Proofs that a value is positive, negative or exactly 0."""

from marginsym.exact.signs.constructors import decide_signs_by_balls

decide_signs_by_balls()
