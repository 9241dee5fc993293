"""Print the sections that are named, or all of them."""

from __future__ import annotations

import argparse
import compileall
import importlib
import multiprocessing
import os
import pkgutil
import platform
import sys
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import ModuleType

import benchmarks
import marginsym
from benchmarks._timing import command, duration, least, ratio, table

# The README's figures come first.
_FIRST = "beside_sympy"
# The largest class takes longest. A rival that needs more than a question's time limit has lost.
_OUR_SECONDS, _RIVAL_SECONDS = 300, 15


def _timed(section: ModuleType, failures: list[str]) -> Iterator[str]:
    rivals = getattr(section, "RIVALS", {})

    def row(name: str, case: object) -> list[str]:
        ours = least(case if callable(case) else partial(command, *case), _OUR_SECONDS)
        failures.extend([name] * bool(ours.failure))
        cells = [name, ours.failure, ""] if ours.failure else [name, duration(ours.seconds), f"{ours.megabytes:.0f} MB"]
        for calls in rivals.values():
            theirs = least(calls[name], _RIVAL_SECONDS) if name in calls else None
            if theirs is None or theirs.failure:
                cells += [theirs.failure if theirs else "", ""]
            else:
                cells += [duration(theirs.seconds), "" if ours.failure else ratio(theirs.seconds / ours.seconds)]
        return cells

    header = ["case", "time", "peak memory", *(top for rival in rivals for top in (rival, f"speed over {rival}"))]
    return table(header, (row(*entry) for entry in section.CASES.items()))


def _print_section(name: str) -> None:
    section, failures = importlib.import_module(f"benchmarks.{name}"), []
    heading, _, remarks = section.__doc__.strip().partition("\n")
    print(f"\n## {heading.rstrip('.')}\n", f"{remarks.strip()}\n" * bool(remarks), sep="\n" * bool(remarks))
    for line in section.report() if hasattr(section, "report") else _timed(section, failures):
        print(line, flush=True)
    sys.exit(bool(failures))


def _machine() -> str:
    return (
        f"{os.cpu_count()} cores ({platform.machine()}), {platform.system()}, Python {platform.python_version()}, "
        f"SymPy {version('sympy')} and python-flint {version('python-flint')}."
    )


def main() -> int:
    """The exit status is 1 if one of our own cases fails."""
    known = [found.name for found in pkgutil.iter_modules(benchmarks.__path__) if not found.name.startswith("_")]
    known.sort(key=lambda name: name != _FIRST)
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(known))
    names = parser.parse_args().sections or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no section {unknown[0]}; the sections are {', '.join(known)}")
    print(_machine(), flush=True)
    # As after an install, also where Python is told to write no bytecode.
    compileall.compile_dir(Path(marginsym.__file__).parent, quiet=1)
    status = 0
    for name in names:
        # A process of its own, so that one section's data does not count in another's memory.
        process = multiprocessing.get_context("fork").Process(target=_print_section, args=(name,))
        process.start()
        process.join()
        status |= bool(process.exitcode)
    return status


if __name__ == "__main__":
    sys.exit(main())
