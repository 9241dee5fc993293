"""Checking a sheet

From the TOML text to the printed table. Each model has two exercises, and one answer in four is wrong.
"""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from marginsym.cli.main import main


def _exercises() -> Iterator[str]:
    for n in count(3):
        square = f'eta = "1/2 + x^2/{2 * n}"\nlaw = "x ~ Uniform(-1, 1)"'
        line = f'eta = "x/{n}"\nlaw = "x ~ Uniform(0, {n})"'
        normals = f'class0 = "x ~ Normal(-1, {n})"\nclass1 = "x ~ Normal(1, {n})"'
        table = f'table = {{ a = ["1/{n}", 0.1], b = ["1 - 1/{n}", 0.8] }}'
        for model, ask, answer in (
            (square, '"margin_cdf"', rf"\min(1, \sqrt{{{n}t}})"),
            (square, '"margin_asymptotic"', f"sqrt({2 * n}t)"),
            (line, '"bayes_region"', f"x ≥ {n}/2"),
            (line, f'"excess_risk"\nrule = "x >= 0.7*{n}"', "4%"),
            (normals, '"bayes_risk"', f"Φ(-1/{n})"),
            (normals, '"bayes_risk"', "0.987"),
            (table, '"bayes_region"', "{b}"),
            (table, '"margin_gap"', "3/5"),
        ):
            yield f"[[exercise]]\n{model}\nask = {ask}\nanswer = '{answer}'\n"


def check_sheet(size: int) -> str:
    """The last line of the report, which counts the verdicts."""
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as report:
        path = Path(folder, "sheet.toml")
        path.write_text("\n".join(islice(_exercises(), size)), "utf-8")
        main(["check", str(path)])
    counts = report.getvalue().splitlines()[-1]
    if counts != f"{3 * size // 4} correct, {size // 4} incorrect":
        raise AssertionError(counts)
    return counts


CASES: dict[str, Callable[[], object]] = {
    "sheet of 200 exercises": lambda: check_sheet(200),
    "sheet of 1,000 exercises": lambda: check_sheet(1000),
}
