"""The result of a run of AdaBoost."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq, fmpz
from sympy import Add, Expr, Mul, Rational, S, log, oo

from marginsym.bounds.wording import decimal, decimal_text
from marginsym.errors import InvalidInput, brief
from marginsym.exact.balls.enclose import BITS
from marginsym.exact.balls.large import LongRational
from marginsym.limits import DEFAULT_SECONDS, MAX_BITS, guarded
from marginsym.steps import Maths, Typeset, joined, maths

# A fraction with longer terms says less to a reader than its decimal does.
_LONGEST_TERM = 9999
# So many rounds fit a line, as a list or as a sum.
_MOST_ROUNDS_LISTED = 8
# A margin is one quotient of logarithms, as in ln(65/12)/ln(260/3), while their arguments are about this short.
_MOST_BITS_JOINED = 200


class Round(NamedTuple):
    """The rule that was chosen, whether it errs at each point, and its weighted error."""

    name: Hashable
    errs: tuple[bool, ...]
    error: Rational


@dataclass(frozen=True, repr=False)
class AdaBoostRun(Typeset):
    """The rounds of a run, and its final vote. Each list is worked out when it is first asked for.

    `mistakes` says of each rule whether it errs at each point. `proportions` has the weights before each round and
    after the last, as whole numbers without a common factor.
    """

    mistakes: Mapping[Hashable, tuple[bool, ...]] = field(hash=False)
    labels: tuple[int, ...]
    rounds_asked: int
    history: tuple[Round, ...]
    proportions: tuple[tuple[int, ...], ...]

    @property
    def rounds(self) -> int:
        """How many were made, which is fewer than were asked for if the run ended early."""
        return len(self.history)

    @property
    def chosen(self) -> list[Hashable]:
        """The name of each round's rule."""
        return [one.name for one in self.history]

    @property
    def errors(self) -> list[Expr]:
        """The weighted error e of each round's rule."""
        return [_printable(one.error) for one in self.history]

    @property
    def alphas(self) -> list[Expr]:
        """The weight ½ ln((1 − e)/e) of each round's rule in the final vote."""
        return [oo if one.error == 0 else _log(_odds(one)) / 2 for one in self.history]

    @property
    def weights(self) -> list[list[Expr]]:
        """The weight of each point before each round, and after the last."""
        return [list(row) for row in self._weights]

    @cached_property
    def _weights(self) -> list[list[Expr]]:
        def normalised(row: Sequence[int]) -> list[Expr]:
            total = fmpz(sum(row))
            shares = {part: _printable(as_rational(fmpq(part, total))) for part in set(row)}
            return [shares[part] for part in row]

        return guarded(lambda: [normalised(row) for row in self.proportions], DEFAULT_SECONDS)

    @property
    def margins(self) -> list[Expr]:
        """y·f(x) at each point, where f is the vote divided by the sum of its weights."""
        return list(self._margins)

    @cached_property
    def _margins(self) -> list[Expr]:
        return guarded(lambda: self._at_each_point(self.rounds, self._margin), DEFAULT_SECONDS)

    @cached_property
    def training_error(self) -> Expr:
        """The share of margins that are at most 0."""
        return self.training_error_after(self.rounds)

    def training_error_after(self, rounds: int) -> Expr:
        """That of the vote of the first so many rounds."""
        if rounds not in range(1, self.rounds + 1):
            raise InvalidInput(f"rounds must be from 1 to {self.rounds}, but it is {brief(rounds)}")
        signs = guarded(lambda: self._at_each_point(int(rounds), self._sign_of_margin), DEFAULT_SECONDS)
        return Rational(sum(way <= 0 for way in signs), len(signs))

    def part(self, name: str) -> Any:
        """A field, as `check` and sheets name it: "errors" is the list, and "errors 2" holds only that of round 2."""
        if name == "training_error":
            return self.training_error
        found = re.fullmatch(r"(chosen|errors|alphas|margins|weights)[ _]?(\d*)", str(name))
        if not found or name == "weights":
            raise InvalidInput(
                "part must be training_error, chosen, errors, alphas or margins, or a list's name with a number from "
                f"1 on, as in 'alphas 2' and 'weights 2', but it is {brief(name)}"
            )
        entries = getattr(self, found[1])
        if not found[2]:
            return entries
        if not 1 <= int(found[2]) <= len(entries):
            raise InvalidInput(f"the {found[1]} are numbered from 1 to {len(entries)}, but part is {brief(name)}")
        entry = entries[int(found[2]) - 1]
        return entry if found[1] == "weights" else [entry]

    def _at_each_point(self, rounds: int, value: Callable[[tuple[bool, ...]], Any]) -> list[Any]:
        """A value that depends only on which of the first rounds err at the point."""
        records = list(zip(*(one.errs for one in self.history[:rounds]), strict=True))
        values = {record: value(record) for record in set(records)}
        return [values[record] for record in records]

    def _sign_of_margin(self, errs: tuple[bool, ...]) -> int:
        """The vote is half the logarithm of a product of odds, so only a near tie needs that product."""
        if len(set(errs)) == 1:
            return -1 if errs[0] else 1
        with ctx.workprec(BITS):
            vote = sum(-part if is_wrong else part for part, is_wrong in zip(self._log_odds, errs, strict=False))
            if vote > 0 or vote < 0:
                return 1 if vote > 0 else -1
        odds = self._product_of_odds(errs)
        return (odds > 1) - (odds < 1)

    @cached_property
    def _log_odds(self) -> list[arb]:
        return [arb(_odds(one)).log() for one in self.history]

    def _product_of_odds(self, errs: Sequence[bool]) -> fmpq:
        powers = zip(self.history, errs, strict=False)
        return math.prod((1 / _odds(one) if is_wrong else _odds(one) for one, is_wrong in powers), start=fmpq(1))

    def _margin(self, errs: tuple[bool, ...]) -> Expr:
        way = self._sign_of_margin(errs)
        if way == 0 or len(set(errs)) == 1:
            return S(way)
        if sum(one.error.q.bit_length() for one in self.history) <= _MOST_BITS_JOINED:
            vote, total = self._product_of_odds(errs), self._product_of_odds([False] * self.rounds)
            return way * _quotient_of_logs(vote**way, total)
        vote = Add(*(-part if is_wrong else part for part, is_wrong in zip(self._logs, errs, strict=True)))
        return Mul(vote, self._one_over_total)

    @cached_property
    def _logs(self) -> list[Expr]:
        return [_log(_odds(one)) for one in self.history]

    @cached_property
    def _one_over_total(self) -> Expr:
        return 1 / Add(*self._logs)

    def plot(self) -> Any:
        """A matplotlib figure of the share of margins that are at most each level. It needs the extra `plot`."""
        from marginsym.plots.bounds import margins_picture

        return guarded(lambda: margins_picture(self))

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds the fields alone, and nothing that was worked out."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __repr__(self) -> str:
        return _one_line(self)

    def _as_maths(self) -> Maths:
        return _final_vote(self)


def _odds(one: Round) -> fmpq:
    """(1 − e)/e."""
    return fmpq(one.error.q - one.error.p, one.error.p)


def as_rational(value: fmpq) -> Rational:
    """Without cancelling again, which Python would do in quadratic time."""
    return Rational.from_coprime_ints(int(value.p), int(value.q))


def _printable(value: Rational) -> Expr:
    """As `portable` would make a positive fraction, without its walk."""
    return LongRational(value.p, value.q) if max(value.p, value.q).bit_length() > MAX_BITS else value


def _log(value: fmpq) -> Expr:
    """Of a fraction above 1. SymPy would look for a perfect power in it, which is slow for a long one."""
    return log(_printable(as_rational(value)), evaluate=False)


def _quotient_of_logs(top: fmpq, bottom: fmpq) -> Expr:
    """ln(top)/ln(bottom), for fractions above 1. It is rational just if both are powers of one fraction."""
    ratio = Rational(math.log(int(top.p)) / math.log(int(bottom.p))).limit_denominator(_MOST_BITS_JOINED)
    return ratio if top**ratio.q == bottom**ratio.p else _log(top) / _log(bottom)


def _one_line(run: AdaBoostRun) -> str:
    def listed(entries: list[str]) -> str:
        more = [f"... {run.rounds} in all"] * (run.rounds > _MOST_ROUNDS_LISTED)
        return f"[{', '.join([*entries, *more])}]"

    shown = run.history[:_MOST_ROUNDS_LISTED]
    names = [brief(repr(one.name), 24) for one in shown]
    errors = [str(one.error) if is_short(one.error) else f"≈{decimal_text(one.error, S.Half)}" for one in shown]
    return f"AdaBoostRun(chosen={listed(names)}, errors={listed(errors)}, training_error={run.training_error})"


def _final_vote(run: AdaBoostRun) -> Maths:
    """The final rule and its training error, as one formula."""
    if run.history[0].error == 0:
        vote = maths("h_{name}", name=str(run.history[0].name))
    else:
        shown = zip(run.history[:_MOST_ROUNDS_LISTED], run.alphas, strict=False)
        are_short = all(is_short(one.error) for one in run.history)
        terms = [
            maths("{alpha} h_{name}", alpha=alpha if are_short else decimal(alpha), name=str(one.name))
            for one, alpha in shown
        ]
        dots = [maths("⋯")] * (run.rounds > _MOST_ROUNDS_LISTED)
        vote = maths("sign({sum})", sum=joined(" + ", [*terms, *dots]))
    return maths('{vote},  "training error " {error}', vote=vote, error=run.training_error)


def is_short(value: Rational) -> bool:
    """Whether a fraction is printed as it is."""
    return bool(max(abs(value.p), value.q) <= _LONGEST_TERM)
