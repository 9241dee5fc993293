"""Run a call in a fresh fork, so that no cache helps it and nothing can make it hang."""

from __future__ import annotations

import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

# The least of a few runs is steady. One that takes a second is steady enough by itself.
_REPEATS, _REPEAT_BELOW_SECONDS = 3, 1


class Run(NamedTuple):
    """`outcome` is what the judge made of the result. With a `failure`, the run has none, and no time."""

    seconds: float = 0.0
    megabytes: float = 0.0
    outcome: Any = None
    failure: str = ""


def command(*arguments: str) -> None:
    """It must succeed, or only find an answer wrong."""
    done = subprocess.run([sys.executable, "-m", "marginsym", *arguments], capture_output=True, text=True)
    if done.returncode > 1:
        raise RuntimeError(done.stderr.strip())


def _nothing(_: object) -> None:
    """The judge of a result that is only timed."""


def least(work: Callable[[], Any], limit: float, judge: Callable[[Any], Any] = _nothing) -> Run:
    """The quickest of a few runs, each within `limit` seconds. The `judge` of the result is not timed."""
    runs: list[Run] = []
    while len(runs) < _REPEATS and sum(run.seconds for run in runs) < _REPEAT_BELOW_SECONDS:
        if (run := once(work, limit, judge)).failure:
            return run
        runs.append(run)
    return min(runs, key=lambda run: run.seconds)


def once(work: Callable[[], Any], limit: float, judge: Callable[[Any], Any] = _nothing) -> Run:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def timed() -> None:
        # A group of its own, so that a command that it starts ends with it.
        os.setpgid(0, 0)
        try:
            start = time.perf_counter()
            result = work()
            seconds = time.perf_counter() - start
            sender.send(Run(seconds, _peak_megabytes(), judge(result)))
        except Exception as error:  # noqa: BLE001 - a rival may fail in any way, and the table says how
            sender.send(Run(failure=type(error).__name__))

    child = context.Process(target=timed)
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(limit) else Run(failure=f"over {limit:g} s")
    except EOFError:
        return Run(failure="crashed")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.join()


def _peak_megabytes() -> float:
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def duration(seconds: float) -> str:
    """With two or three digits."""
    if seconds >= 1:
        return f"{seconds:.{int(seconds < 100)}f} s"
    return f"{seconds * 1e3:.{int(seconds < 0.01)}f} ms"


def ratio(times: float) -> str:
    return f"{times:.{0 if times >= 10 else 1 if times >= 1 else 2}f}×"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Its lines, each as soon as its row is there. All columns but the first are numbers."""
    yield _line(header)
    yield _line(["---", *["---:"] * (len(header) - 1)])
    yield from map(_line, rows)


def _line(cells: Sequence[object]) -> str:
    return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |"
