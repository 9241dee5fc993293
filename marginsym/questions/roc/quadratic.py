"""The steps for normal classes whose quadratic log ratio has no elementary law, so that the rates are numerical."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Expr

from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import is_infinite
from marginsym.narration.likelihoods import LOG_RATIO
from marginsym.questions.roc.parts import CurvePoint, Leg, Quadratic, T
from marginsym.questions.roc.steps import RocNarrator
from marginsym.steps import Approximately, Block, Maths, Role, Step, maths
from marginsym.steps.phrases import chain


def is_numerical(words: RocNarrator, legs: Sequence[Leg], *values: Expr | None) -> bool:
    """Whether these steps suit a curve, and some values on it."""
    are_numbers = all(own is not None and not symbols_of(own) and not is_infinite(own) for own in values)
    return isinstance(legs[0].part, Quadratic) and are_numbers and bool(words.by_the_route)


def about(name: object, value: Expr) -> Maths:
    return chain(name, value) if value.is_Rational else maths("{name}{size}", name=name, size=Approximately(value))


def rates(words: RocNarrator) -> Iterator[Block]:
    yield from (*words.by_the_route, words.rates())
    yield words.step(
        "By the Neyman–Pearson lemma, the best tests predict ${one}$ where ${log} > {t}$. They have the rates",
        "{false}({t}) = P({log} > {t} | Y = {zero}),  {true}({t}) = P({log} > {t} | Y = {one}).",
        log=LOG_RATIO,
    )
    yield words.step(
        "In each class ${log}$ is a quadratic form of normal features, whose distribution function we evaluate "
        "numerically.",
        log=LOG_RATIO,
    )


def at_a_level(words: RocNarrator, found: CurvePoint, level: Expr, name: Maths) -> Iterator[Block]:
    assert found.point is not None
    yield from rates(words)
    yield words.step(
        "Solving ${false}({t}) = {level}$ gives ${point}$, and so",
        "{name} = {true}({t}){size}.",
        level=level, point=about(T, found.point), name=name, size=Approximately(found.rates.true),
    ).that(Role.CONCLUDES)  # fmt: skip


def area(words: RocNarrator, name: Maths, value: Expr) -> Iterator[Block]:
    yield from words.by_the_route
    yield words.step(
        "The area under the ROC curve is the probability that ${log}$ is greater at a point $𝐱′$ of class ${one}$ "
        "than at an independent point $𝐱$ of class ${zero}$. The difference is a quadratic form of the normal vector "
        "$(𝐱, 𝐱′)$, whose distribution function we evaluate numerically:",
        "{area}.",
        log=LOG_RATIO, area=about(maths("{name} = P({log}(𝐱′) > {log}(𝐱))", name=name, log=LOG_RATIO), value),
    ).that(Role.CONCLUDES)  # fmt: skip


def its_test(words: RocNarrator, found: CurvePoint, subject: str, **values: object) -> Step:
    assert found.point is not None
    text = f"So {subject} " + "predicts ${one}$ where ${log} > {point}$, and cuts the likelihood ratio at ${cut}$."
    cut = about(maths("e^({t})", t=T), found.cut)
    return words.step(text, log=LOG_RATIO, point=about(T, found.point), cut=cut, **values)
