"""SymPy's random variables: which of them are laws we know, and how they stand inside an expression."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NoReturn

from sympy import Basic, Expr, Indexed, Symbol
from sympy.stats import Covariance, Expectation, Probability, Variance
from sympy.stats.compound_rv import CompoundPSpace
from sympy.stats.crv import SingleContinuousPSpace
from sympy.stats.drv import SingleDiscretePSpace
from sympy.stats.frv import SingleFinitePSpace
from sympy.stats.joint_rv import JointPSpace
from sympy.stats.joint_rv_types import MultivariateNormalDistribution
from sympy.stats.rv import Distribution, RandomSymbol

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact

_SINGLE = SingleContinuousPSpace, SingleDiscretePSpace, SingleFinitePSpace
_SUMMARIES = Probability, Expectation, Variance, Covariance


def is_gaussian(law: object) -> bool:
    """Whether `law` is a `MultivariateNormal`."""
    space = law.pspace if isinstance(law, RandomSymbol) else None
    return isinstance(space, JointPSpace) and isinstance(space.distribution, MultivariateNormalDistribution)


def variable_features(law: object) -> tuple[Symbol, ...]:
    """The plain symbols of a `sympy.stats` law. Anything else is refused."""
    if not isinstance(law, RandomSymbol):
        _refuse(law)
    name, space = law.symbol.name, law.pspace
    if isinstance(space, _SINGLE):
        return (Symbol(name),)
    if is_gaussian(law):
        return tuple(Symbol(f"{name}[{index}]") for index in range(space.distribution.mu.shape[0]))
    if isinstance(space, CompoundPSpace):
        raise Unsupported(
            f"an argument of the law of {name} is itself random; write a Mixture, or the density of {name}"
        )
    raise Unsupported(
        f"the law of {name} is of a kind that is not supported: of joint and conditional laws there is only "
        "MultivariateNormal; write the others as Density(q, region, *symbols)"
    )


def _refuse(value: object) -> NoReturn:
    shown, advice = f"the {type(value).__name__} {brief(value)}", ""
    if isinstance(value, str):
        shown, advice = f"the text {brief(repr(value))}", "; only a model reads text"
    elif isinstance(value, Distribution):
        shown, advice = f"the distribution {brief(value)}", "; it lacks the name of its feature"
    elif isinstance(value, Basic) and any(_variables_in(value)):
        shown, advice = f"the expression {brief(value)}", "; pass the variable itself, and put the formula into eta"
    elif isinstance(value, list | tuple):
        advice = "; pass independent laws one by one"
    elif callable(value) and hasattr(value, "__name__"):
        shown, advice = f"{value.__name__} itself", "; call it with a feature and its arguments"
    raise InvalidInput(f"a law is a sympy.stats variable, such as Uniform(x, -1, 1), not {shown}{advice}")


def _variables_in(expr: Basic) -> Iterator[Basic]:
    """The random variables and indexed names in `expr`, without entering them."""
    seen, waiting = set(), [expr]
    while waiting:
        node = waiting.pop()
        if isinstance(node, RandomSymbol | Indexed):
            yield node
        elif isinstance(node, _SUMMARIES):
            raise Unsupported(f"{brief(node)} is not worked out; write its value in its place")
        elif node.args and id(node) not in seen:
            seen.add(id(node))
            waiting.extend(argument for argument in node.args if isinstance(argument, Basic))


def in_features(expr: Expr) -> tuple[Expr, tuple[RandomSymbol, ...]]:
    """`expr` with a plain symbol for each random variable, and their laws in the order of their names.

    Call it before `exact`, which would enter the laws.

    >>> from sympy.stats import MultivariateNormal
    >>> X = MultivariateNormal("X", [0, 0], [[1, 0], [0, 1]])
    >>> in_features(X[0] + 2 * X[1])
    (X[0] + 2*X[1], (X,))
    """
    if not isinstance(expr, Basic):
        return expr, ()
    plain: dict[Basic, Symbol] = {}
    laws: dict[str, RandomSymbol] = {}
    for node in dict.fromkeys(_variables_in(expr)):
        law = node.base if isinstance(node, Indexed) else node
        plain[node] = _feature_of(node, law)
        if isinstance(law, RandomSymbol):
            name = law.symbol.name
            if laws.setdefault(name, law).pspace.distribution != law.pspace.distribution:
                raise InvalidInput(f"two different laws have the name {name}; give each feature a name of its own")
    return expr.xreplace(plain) if plain else expr, tuple(laws[name] for name in sorted(laws))


def _feature_of(node: Basic, law: Basic) -> Symbol:
    if not isinstance(law, RandomSymbol):
        return Symbol(str(node))
    symbols = variable_features(law)
    if node is law and not is_gaussian(law):
        return symbols[0]
    index = None if node is law or len(node.indices) != 1 else node.indices[0]
    if index is None or not index.is_Integer or not -len(symbols) <= index.p < len(symbols):
        raise InvalidInput(f"{node} is not one of the features {symbols[0]} to {symbols[-1]}")
    return symbols[index.p]


def plainly(value: object, features: Iterable[Symbol], subject: str) -> Basic:
    """Part of a law that the user wrote: exact, and in the plain symbols of its features."""
    if isinstance(value, Basic):
        value, laws = in_features(value)
        if laws:
            raise Unsupported(f"{subject} holds the random variable {laws[0]}; write it in plain symbols")
    result = exact(value, subject)
    by_name = {feature.name: feature for feature in features}
    namesakes = {s: by_name[s.name] for s in symbols_of(result) if by_name.get(s.name, s) != s}
    return result.xreplace(namesakes) if namesakes else result


def argument_of(value: object, features: tuple[Symbol, ...], subject: str) -> Basic:
    """An argument of a law, made exact. It may hold parameters, but not the law's own features."""
    if isinstance(value, Basic) and value.is_Integer and value.p.bit_length() < 64:
        return value
    result = plainly(value, features, subject)
    for feature in features:
        if feature in symbols_of(result):
            raise InvalidInput(f"{subject} holds its own feature {feature}; give the parameter another name")
    return result
