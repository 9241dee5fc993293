"""Sauer's bound on the growth function."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Add, Expr, Integer, Sum, Symbol, binomial

from marginsym.answering import explainable
from marginsym.bounds.hypotheses import Hypotheses
from marginsym.bounds.wording import TEXTBOOK, given_values
from marginsym.errors import Unsupported, brief
from marginsym.limits import MAX_DIGITS
from marginsym.steps import Block, Worked, joined, maths, step
from marginsym.steps.letters import Letter, unused

_MOST_TERMS_WRITTEN_OUT = 11


@explainable
def sauer_bound(n: object, d: object) -> Worked[Expr]:
    """The most ways in which a class of VC dimension `d` can label `n` points: the sum of C(n, i) for i = 0…d.

    >>> sauer_bound(10, 3), sauer_bound(2, 5)
    (176, 4)
    """
    hypotheses = Hypotheses()
    size, dimension = hypotheses.whole(n, "n", least=0), hypotheses.whole(d, "d", least=0)
    is_shattered = bool((dimension - size).is_nonnegative)
    terms: list[int] = []
    if size.is_number and dimension.is_number:
        terms = _binomials(int(size), int(dimension))
        total = Integer(sum(terms))
    elif is_shattered:
        total = 2**size
    elif dimension.is_number and int(dimension) < _MOST_TERMS_WRITTEN_OUT:
        total = Add(*(binomial(size, i) for i in range(int(dimension) + 1)))
    else:
        total = _in_general(size, dimension)

    def steps() -> Iterator[Block]:
        general = _in_general(Letter("n"), Letter("d"))
        yield step(
            f"By Sauer's lemma ({TEXTBOOK}, Theorem 3.17), the number of ways in which a class of VC dimension $d$ can "
            "label $n$ points is at most the number of their subsets with at most $d$ members,",
            "{general}.",
            general=general,
        )
        forms: list[object] = [_in_general(size, dimension)]
        if is_shattered:
            forms.append(maths("2^{n}", n=size))
        elif 1 < len(terms) <= _MOST_TERMS_WRITTEN_OUT:
            forms.append(joined(" + ", terms))
        if total != forms[0] and (terms or not is_shattered):
            forms.append(total)
        if str(forms[0]) != str(general):
            yield from given_values({"n": size, "d": dimension})
            reason = "Since $d ≥ n$, every subset counts:" if is_shattered else "That gives"
            yield step(reason, "{chain}.", chain=joined(" = ", forms))

    return Worked(total, steps)


def _in_general(n: Expr, d: Expr) -> Expr:
    index = Symbol(unused("i", {symbol.name for symbol in n.free_symbols | d.free_symbols}), integer=True)
    return Sum(binomial(n, index, evaluate=False), (index, 0, d))


def _binomials(n: int, d: int) -> list[int]:
    terms, total, limit = [1], 1, 10**MAX_DIGITS
    for i in range(min(n, d)):
        terms.append(terms[-1] * (n - i) // (i + 1))
        total += terms[-1]
        if total >= limit:
            simpler = "2^n" if d >= n else "at most (e·n/d)^d"
            raise Unsupported(
                f"Sauer's bound for n = {brief(n)} and d = {brief(d)} is past the limit of {MAX_DIGITS} digits; "
                f"it is {simpler}"
            )
    return terms
