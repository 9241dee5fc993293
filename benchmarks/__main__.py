"""Run each case in fresh forks, so that no cache helps: `python -m benchmarks [MODULE ...]`."""

from __future__ import annotations

import importlib
import multiprocessing
import pkgutil
import resource
import sys
import time
from collections.abc import Callable

import benchmarks

_REPEATS = 3
_REPEAT_BELOW_SECONDS = 1
_LIMIT_SECONDS = 60


def measure(work: Callable[[], object]) -> tuple[float, float] | str:
    """The least seconds of a few runs and the peak megabytes, or why there are none."""
    runs: list[tuple[float, float]] = []
    while len(runs) < _REPEATS and sum(seconds for seconds, _ in runs) < _REPEAT_BELOW_SECONDS:
        run = _in_fork(work)
        if isinstance(run, str):
            return run
        runs.append(run)
    return min(runs)


def _in_fork(work: Callable[[], object]) -> tuple[float, float] | str:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def timed() -> None:
        start = time.perf_counter()
        try:
            work()
        except (ValueError, NotImplementedError) as error:
            sender.send(type(error).__name__)
            return
        seconds = time.perf_counter() - start
        peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        sender.send((seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)))

    child = context.Process(target=timed)
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(_LIMIT_SECONDS) else f"over {_LIMIT_SECONDS} s"
    finally:
        child.kill()
        child.join()


def _report(name: str) -> None:
    module = importlib.import_module(f"benchmarks.{name}")
    rivals = getattr(module, "SYMPY", {})
    print(f"\n## {name}\n\n| case | ms | peak MB |{' SymPy ms |' * bool(rivals)}")
    print("| --- | ---: | ---: |" + " ---: |" * bool(rivals))
    for case, work in module.CASES.items():
        ours = measure(work)
        cells = [ours, ""] if isinstance(ours, str) else [_milliseconds(ours[0]), f"{ours[1]:.0f}"]
        if rivals:
            theirs = measure(rivals[case]) if case in rivals else ""
            cells.append(theirs if isinstance(theirs, str) else _milliseconds(theirs[0]))
        print(f"| {case} | {' | '.join(cells)} |", flush=True)


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.{int(seconds < 0.01)}f}"


def main() -> None:
    names = sys.argv[1:] or [found.name for found in pkgutil.iter_modules(benchmarks.__path__) if found.name[0] != "_"]
    for name in names:
        # A process of its own, so that one module's data does not count in another's memory.
        process = multiprocessing.get_context("fork").Process(target=_report, args=(name,))
        process.start()
        process.join()


if __name__ == "__main__":
    main()
