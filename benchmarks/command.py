"""Whole processes, start-up included."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable
from functools import partial


def _python(*arguments: str) -> Callable[[], object]:
    return partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)


_command = partial(_python, "-m", "marginsym")
_QUADRATIC = ("derive", "1/2 + x^2/8", "--law", "x ~ Uniform(-1, 1)")

CASES: dict[str, Callable[[], object]] = {
    "import sympy.stats": _python("-c", "import sympy.stats"),
    "import sympy.stats, marginsym": _python("-c", "import sympy.stats, marginsym"),
    "the same, and load Model": _python("-c", "import sympy.stats; from marginsym import Model"),
    "--help": _command("--help"),
    "derive, 1/2 + x²/8": _command(*_QUADRATIC, "--format", "latex"),
    **{
        f"derive --ask {question}": _command(*_QUADRATIC, "--ask", question)
        for question in ("threshold_set", "margin_cdf", "bayes_risk")
    },
    "derive, two Gaussians": _command("derive", "--class0", "x ~ Normal(4, 2)", "--class1", "x ~ Normal(10, 1)"),
    "derive, a parameter": _command("derive", "1/2 + a x^2", "--law", "x ~ Uniform(-1, 1)", "--assume", "a > 0"),
    "derive, two features": _command("derive", "(x + y)/2", "--law", "x ~ Uniform(0, 1)", "--law", "y ~ Uniform(0, 1)"),
    "bound": _command("bound", "--n", "1e8", "--d", "1", "--gamma", "1/2", "--delta", "0.05"),
}
