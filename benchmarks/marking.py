"""Handouts and marking

Each case is the whole command, on a sheet of 10 questions. A third of the answers are wrong: half of those by a
common slip, and half with numbers drawn at random, so that hardly any two are alike.
"""

from __future__ import annotations

import csv
import json
import random
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

SHEET = Path(__file__).parents[1] / "examples" / "week3.toml"

# For each question: its points, some right answers, some slips, and a wrong answer with a gap for a number above 10.
_ANSWERS = {
    "1a": (1, ["tangency of order 2 at 0", "tangent at 0, order 2"], ["crossing at 0"], "tangency at 1/{}"),
    "1b": (2, ["min(1, 2√t)", r"\min(1, \sqrt{4t})"], ["min(1, sqrt(8t))", "min(1, √t)"], "min(1, sqrt({}t))"),
    "1c": (1, ["2", "C = 2"], ["1", "√2"], "10/{}"),
    "1d": (1, ["11/24", "0.458", "45.8%"], ["13/24", "1/2"], "0.7{}"),
    "2a": (1, ["1/(1 + 2e^(-x))", "e^x/(2 + e^x)"], ["1/(1 + e^(-x))"], "1/(1 + {}e^(-x))"),
    "2b": (1, ["x ≥ ln 2", "x > 0.693", "[ln 2, ∞)"], ["x >= 0", "x < ln 2"], "x >= 1.{}"),
    "2c": (2, ["0.145", "14.5%"], ["Φ(−1)", "0.855"], "0.3{}"),
    "3a": (1, ["x ≥ 1/4", "[0.25, 1]"], ["x >= 1/2", "x >= 3/4"], "[1/{}, 1]"),
    "3b": (2, ["1/8", "0.125"], ["1/4", "1/2"], "1/{}"),
    "4": (1, ["n + 1", "1 + n"], ["2^n", "n"], "n + {}"),
}


def write_class(path: Path, size: int) -> list[int]:
    """Returns the total of each student."""
    rng, totals = random.Random(size), []
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["student", *_ANSWERS])
        for number in range(size):
            row, total = [f"Student {number}"], 0
            for points, right, slips, gapped in _ANSWERS.values():
                wrong = rng.choice(slips) if rng.random() < 1 / 2 else gapped.format(rng.randrange(11, 100_000))
                is_right = rng.random() < 2 / 3
                row.append(rng.choice(right) if is_right else wrong)
                total += points * is_right
            writer.writerow(row)
            totals.append(total)
    return totals


def mark_class(size: int) -> None:
    with TemporaryDirectory() as folder:
        totals = write_class(path := Path(folder, "answers.csv"), size)
        arguments = [sys.executable, "-m", "marginsym", "mark", SHEET, path, "--format", "json"]
        marks = json.loads(subprocess.run(arguments, check=True, capture_output=True).stdout)
    if [student["total"] for student in marks] != totals:
        raise AssertionError("the totals are wrong")


CASES: dict[str, Callable[[], object] | tuple[str, ...]] = {
    "the handout": ("handout", str(SHEET), "--standalone"),
    "the solutions": ("handout", str(SHEET), "--solutions", "--standalone"),
    **{f"mark {size:,} students": partial(mark_class, size) for size in (100, 1000, 10_000)},
}
