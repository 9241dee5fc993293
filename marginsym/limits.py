"""The limits of time and size, and the guard that lets only our own errors out."""

from __future__ import annotations

import _thread
import ctypes
import gc
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from flint import ctx
from mpmath import mp

from marginsym.errors import InternalError, InvalidInput, OutOfTime, Unsupported, brief

# Far above a classroom question, and about as long as anyone waits at a prompt.
DEFAULT_SECONDS = 15
# Isolating the roots is one call into flint, which the time limit cannot interrupt.
MAX_DEGREE = 1000
# Of a number in the input, or of a power that is worked out. Python prints no integer of more than 4,300 digits.
MAX_DIGITS = 4000
MAX_BITS = MAX_DIGITS * 10 // 3
# Of an integer along the way. Printing or multiplying a longer one could outlast the time limit in one call.
MAX_WORKING_DIGITS = 500_000
MAX_NODES = 50_000
MAX_DEPTH = 100
MAX_PIECES = 5000

# SymPy has handlers that swallow any exception, so an overdue question is interrupted again and again.
_REPEAT_SECONDS = 0.05
# A question makes many objects and few cycles, and one full collection takes longer than most answers.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

Result = TypeVar("Result")


class _OutOfTime(BaseException):
    """Raised inside an overdue question. No `except Exception` on the way out may stop it."""


class _Watchdog:
    """One thread that interrupts the running question at its deadline. Signals would work on the main thread only."""

    def __init__(self) -> None:
        # flint's and mpmath's precisions are global to the process, so questions take turns.
        self.turn = threading.RLock()
        self.lock = threading.Lock()
        self.changed = threading.Condition(self.lock)
        self.deadline: float | None = None
        self.asker = 0
        self.next_look: float | None = None
        self.started = False

    def watch(self, seconds: float) -> None:
        with self.lock:
            self.asker, self.deadline = threading.get_ident(), time.monotonic() + seconds
            if self.next_look is None or self.deadline < self.next_look:
                self.changed.notify()
        if not self.started:
            self.started = True
            # Unlike `Thread.start`, this does not wait for the new thread to be scheduled.
            _thread.start_new_thread(self._patrol, ())

    def settle(self) -> None:
        """Wait for the patrol, so that an interruption that it has just sent arrives here, not in the caller."""
        with self.lock:
            time.monotonic()

    def _patrol(self) -> None:
        with self.changed:
            while True:
                now, deadline = time.monotonic(), self.deadline
                if deadline is not None and now >= deadline:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self.asker), ctypes.py_object(_OutOfTime))
                    deadline = now + _REPEAT_SECONDS
                self.next_look = deadline
                self.changed.wait(None if deadline is None else min(deadline - now, threading.TIMEOUT_MAX))


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):
    # A fork takes its turn too. In mid-question, the child would inherit locks that no thread of its own can release.
    os.register_at_fork(
        before=lambda: _watchdog.turn.acquire(),
        after_in_parent=lambda: _watchdog.turn.release(),
        after_in_child=_watchdog.__init__,  # type: ignore[misc]
    )


_guarding: ContextVar[bool] = ContextVar("marginsym guarding", default=False)
in_a_question = _guarding.get
# Each is called as a question begins, and again as it ends.
between_questions: list[Callable[[], None]] = []


def guarded(work: Callable[[], Result], seconds: float | None = None) -> Result:
    """The result of `work`, within `seconds` if given. Only `InvalidInput` and `Unsupported` come out.

    All use of flint must run under a guard. Guards nest, and the outermost time limit rules.
    """
    if in_a_question():
        return _limited(work, seconds)
    with _watchdog.turn:
        thresholds, digits = gc.get_threshold(), sys.get_int_max_str_digits()
        token = _guarding.set(True)
        try:
            gc.set_threshold(thresholds[0] and max(thresholds[0], _OBJECTS_BETWEEN_COLLECTIONS))
            sys.set_int_max_str_digits(digits and max(digits, MAX_WORKING_DIGITS))
            _cross_the_edge()
            return _limited(work, seconds)
        except (InvalidInput, Unsupported):
            raise
        except Exception as error:
            raise InternalError(
                f"this is a bug in marginsym, not a fault in the question ({type(error).__name__}: {brief(error)})"
            ) from error
        finally:
            _guarding.reset(token)
            _cross_the_edge()
            sys.set_int_max_str_digits(digits)
            gc.set_threshold(*thresholds)


def _cross_the_edge() -> None:
    for hook in between_questions:
        hook()


def _limited(work: Callable[[], Result], seconds: float | None) -> Result:
    precisions = ctx.prec, ctx.cap, mp.prec
    try:
        return work() if seconds is None or _watchdog.deadline is not None else _within(seconds, work)
    except RecursionError:
        raise Unsupported("the expression is nested too deeply to work with") from None
    except (OutOfTime, KeyboardInterrupt):
        # An interruption may fall just where a precision was to be put back.
        ctx.prec, ctx.cap, mp.prec = precisions
        raise


@contextmanager
def unless_refused() -> Iterator[None]:
    """Go on after a refusal by a whole `guarded` call, but not after a bug."""
    try:
        yield
    except InternalError:
        raise
    except Unsupported:
        return


def _within(seconds: float, work: Callable[[], Result]) -> Result:
    try:
        try:
            _watchdog.watch(seconds)
            return work()
        except SystemError as error:
            # This is how an interruption comes out of a function of ours that flint has called.
            if isinstance(error.__cause__, _OutOfTime):
                raise error.__cause__ from None
            raise
        finally:
            _watchdog.deadline = None
            _watchdog.settle()
    except _OutOfTime as interruption:
        raise OutOfTime(
            f"no proof within the time limit of {seconds:g} s, while {_activity(interruption)}; "
            "try a larger time_limit, or time_limit=None"
        ) from None


class OverBudget(Unsupported):
    """A search has taken all the steps that it was given."""


class _Spent(BaseException):
    """Raised inside a search that is over its budget. No fallback within that search may stop it."""


class _Meter:
    """The steps that have been taken, and the count at which the nearest budget ends. Questions take turns."""

    steps, end = 0, math.inf


def spend(steps: int = 1) -> None:
    """Count work of the kinds that all searches are made of. A step is about a tenth of a millisecond."""
    _Meter.steps += steps
    if _Meter.steps > _Meter.end:
        raise _Spent


def within_budget(search: Callable[[], Result], steps: int) -> Result:
    """The result of a search, or `OverBudget` once it has counted more than `steps` with `spend`.

    Unlike a time limit, that is the same on any machine. Budgets nest, and an outer one that ends stops this too.
    """
    outer, precisions = _Meter.end, (ctx.prec, ctx.cap)
    try:
        _Meter.end = min(outer, _Meter.steps + steps)
        return search()
    except _Spent:
        if _Meter.steps > outer:
            raise
        ctx.prec, ctx.cap = precisions
        raise OverBudget("the search for a proof is too long") from None
    finally:
        _Meter.end = outer


def _activity(interruption: BaseException) -> str:
    """What the innermost of our functions that declares an activity was doing."""
    found, trace = "working on the question", interruption.__traceback__
    while trace is not None:
        frame = trace.tb_frame
        if frame.f_code in _ACTIVITIES:
            subject = frame.f_locals.get(frame.f_code.co_varnames[0])
            found = f"{_ACTIVITIES[frame.f_code]} {brief(subject)}"
        trace = trace.tb_next
    return found


_ACTIVITIES: dict[object, str] = {}
Function = TypeVar("Function", bound=Callable[..., object])


def activity(doing: str) -> Callable[[Function], Function]:
    """Name what a function does to its first argument, for the message of a time-out. It costs nothing in a call."""

    def register(function: Function) -> Function:
        _ACTIVITIES[function.__code__] = doing
        return function

    return register
