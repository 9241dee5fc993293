"""Limits of time and size, and the state that a question leaves behind."""

import _thread
import gc
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import pytest
from sympy import Rational, S, Symbol, legendre, sin
from sympy.core.parameters import global_parameters
from sympy.stats import Uniform

from marginsym import Model, Unsupported
from marginsym.limits import guarded

x = Symbol("x")
LAW = Uniform(x, 0, 1)


def forever():
    while True:
        pass


def state():
    return flint.ctx.prec, flint.ctx.cap, mpmath.mp.prec, mpmath.iv.prec, global_parameters.evaluate, gc.get_threshold()


def test_the_time_limit_works_off_the_main_thread():
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(guarded, forever, 0.02) for _ in range(3)]
    for run in runs:
        with pytest.raises(Unsupported, match="time limit"):
            run.result()


def test_an_interruption_is_not_swallowed_and_never_comes_late():
    def stubborn():
        while True:
            try:
                forever()
            except Exception:  # noqa: BLE001
                continue

    with pytest.raises(Unsupported):
        guarded(stubborn, 0.01)
    # Deadlines that fall just as the work ends.
    outcomes = set()
    for count in range(300):
        try:
            outcomes.add(guarded(lambda count=count: sum(1 for _ in range(40 * count)) >= 0, 1e-4))
        except Unsupported:
            outcomes.add(False)
    assert outcomes <= {True, False}
    assert guarded(lambda: 1, 60) == 1


def test_a_model_is_usable_after_a_time_out():
    before = state()
    model = Model((1 + legendre(150, x) / 2) / 2, LAW, time_limit=0.01)
    with pytest.raises(Unsupported, match=r"time limit of 0\.01 s, while .* time_limit"):
        model.threshold_set()
    assert state() == before
    model._time_limit = None
    assert len(model.threshold_set()) == 75


def test_ctrl_c_passes_through(request):
    # A process that was started in the background ignores Ctrl-C.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    threading.Timer(0.02, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        guarded(forever, 60)
    assert Model(x, LAW).bayes_risk() == Rational(1, 4)


def test_questions_leave_no_global_state_changed():
    before = state()
    model = Model(S.Half + (sin(x) - x / 2 - S.One / 7) / 2, LAW)
    assert 0 < model.margin_cdf(Rational(1, 10)).evalf(50) < 1
    assert state() == before


def nested(depth):
    expr = x
    for _ in range(depth):
        expr = sin(expr, evaluate=False)
    return expr


@pytest.mark.parametrize(
    ("eta", "message"),
    [
        (lambda: (1 + x**10**6 - x) / 2, "degree"),
        (lambda: x / 10**5000, "digits"),
        (lambda: (x + Rational(1, 10**300)) ** 900 / 4 + x / 2, "digits"),
        (lambda: nested(150), "nest"),
        (lambda: (1 + sin(10**6 * x)) / 2, "limit of 5000"),
    ],
)
def test_past_a_limit_of_size_the_refusal_names_it(eta, message):
    with pytest.raises(Unsupported, match=message):
        Model(eta(), LAW).bayes_risk()
