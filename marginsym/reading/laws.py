"""Laws: `x ~ Uniform(-1, 1)`, `x ~ {0: 1/4, 1: 3/4}`, `x, y ~ UniformOn(x^2 + y^2 <= 1)`."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from lark import Tree
from sympy import Abs, Expr, S, Set, Symbol, Tuple, stats
from sympy.logic.boolalg import Boolean
from sympy.stats import crv_types, drv_types, frv_types

from marginsym.errors import InvalidInput, brief
from marginsym.laws import Categorical, Density, JointNormal, Mixture, Truncated, UniformOn, categories_of, is_gaussian
from marginsym.laws import features as features_of
from marginsym.reading.meaning.formulas import CONSTANTS
from marginsym.reading.meaning.relations import relation
from marginsym.reading.meaning.sets import SetBuilder
from marginsym.reading.reader import SourceText, check_length, read, reading
from marginsym.reading.syntax.trees import (
    Node,
    Unreadable,
    bare,
    brackets,
    first,
    inside,
    is_condition,
    kind,
    leaves,
    listed,
)
from marginsym.reading.syntax.vocabulary import name_key
from marginsym.reading.tables import split_entries

_FULL_NAMES = [*crv_types.__all__, *drv_types.__all__, *frv_types.__all__]
_FULL_NAMES += ["DiscreteRV", "MultivariateNormal", "Mixture", "UniformOn", "Density", "Truncated"]
_SHORT_NAMES = {
    "Uniform": "u unif",
    "N": "n gaussian gauss",
    "Exponential": "exp expo",
    "Bernoulli": "ber bern",
    "Binomial": "bin binom",
    "Poisson": "poi pois",
    "StudentT": "t student",
    "ChiSquared": "chi2 chisq chisquare",
    "MultivariateNormal": "mvn jointnormal",
    "Logistic": "sigmoid",  # the token of the function `logistic`
    "Dirac": "dirac delta",
}
_NAMES = {name.lower(): name for name in _FULL_NAMES}
_NAMES |= {short: name for name, shorts in _SHORT_NAMES.items() for short in shorts.split()}
_ONE_NAME = "this law takes one name; a vector X has the features X[0], X[1], ..."
_DRAWN = re.compile(r"[~∼]|\\sim(?![A-Za-z])")
_SECOND_LAW = re.compile(rf"[)\]}}]\s*(?:[,;]|and)\s*(\w+)\s*(?:{_DRAWN.pattern})")
_CATEGORICAL = re.compile(
    rf"\s*(?P<feature>[^\W\d]\w*)\s*(?:{_DRAWN.pattern})\s*"
    r"(?P<named>cat(?:egorical)?\s*\(\s*)?(?(named)\{?|\{)(?P<entries>[^{}]*)(?(named)\}?\s*\)|\})\s*",
    re.I,
)
_LABELLED = re.compile(r"['\"]?(?P<label>[^\W\d][\w -]*?)['\"]?\s*[:=](?P<mass>.+)")
_LAW_NAME = re.compile(r"\s*([A-Za-z]{2,}[0-9]?)\s*(?:[(\[]|$)")


@dataclass(frozen=True)
class Laws:
    """Independent laws as `Model` takes them, the features that they govern, and every symbol known by now."""

    laws: tuple[Any, ...]
    features: tuple[Expr, ...]
    symbols: tuple[Expr, ...]


def read_laws(texts: Sequence[str], symbols: Iterable[Expr] = (), earlier: Sequence[object] = ()) -> Laws:
    """Read one law from each text. Several features before a law of one feature each have that law.

    The labels in the `earlier` laws of the model are among the symbols, and may be labels again.

    >>> read_laws(["x, y ~ uniform(0, a)", "z ~ {0: 1/4, 1: 3/4}"]).symbols
    (x, y, a, z)
    """
    found = Laws((), (), tuple(symbols))
    for text in texts:
        labels = {str(label) for own in categories_of([*earlier, *found.laws]).values() for label in own}
        new = _categorical(text, found.symbols, labels) or reading(text, found.symbols, _laws)
        found = Laws(found.laws + new.laws, found.features + new.features, new.symbols)
    return found


def _categorical(text: str, symbols: tuple[Expr, ...], labels: set[str]) -> Laws | None:
    """A law such as `sky ~ {sun: 0.7, rain: 0.3}`. Its values are words, which the grammar would take for products."""
    check_length(text)
    found = _CATEGORICAL.fullmatch(text)
    entries = [_LABELLED.fullmatch(entry) for entry in split_entries(found["entries"])] if found else []
    pairs = [(entry["label"], entry["mass"]) for entry in entries if entry]
    known = {*map(str, symbols), *CONSTANTS} - labels
    are_words = all(len(label) > 1 and name_key(label) not in known for label, _ in pairs)
    if not (found and pairs and len(pairs) == len(entries) and (found["named"] or are_words)):
        return None
    masses = {}
    for label, mass in pairs:
        if label in masses:
            raise InvalidInput(f"the value {brief(label, 40)} is listed twice")
        number = read(mass, "number", symbols)
        masses[label], symbols = number.value, symbols + number.new_symbols
    feature = Symbol(found["feature"])
    names = (Symbol(label) for label in masses if label.isidentifier())
    return Laws((Categorical(feature, masses),), (feature,), tuple(dict.fromkeys((*symbols, feature, *names))))


def _laws(source: SourceText) -> Laws:
    builder = source.builder
    features = _features(source)
    tree = source.tree(naming=True, laws=_NAMES)
    if kind(tree) != "drawn":
        raise Unreadable(tree, "expected a law, such as x ~ Uniform(-1, 1)")
    law = tree.children[2]
    laws = [] if _is_joint(law) else [_Law(builder, [feature]).build(law) for feature in features]
    if not laws or (len(laws) > 1 and is_gaussian(laws[0])):
        laws = [_Law(builder, features).build(law)]
    if len(features) == 1:
        # The name of a vector gives way to its coordinates.
        del builder.symbols[name_key(features[0].name)]
        features = list(features_of(laws[0]))
        builder.symbols.update({name_key(str(feature)): feature for feature in features})
    return Laws(tuple(laws), tuple(features), source.symbols)


def _features(source: SourceText) -> list[Symbol]:
    """The names before the tilde. They are read first, since the law may use them."""
    tilde = _DRAWN.search(source.text)
    if not tilde:
        start = len(source.text) - len(source.text.lstrip())
        raise Unreadable(start, "expected a law with the name of its feature, such as x ~ Uniform(-1, 1)")
    if second := _SECOND_LAW.search(source.text, tilde.end()):
        raise Unreadable(second.start(1), "give each law on its own: repeat the option, or in a sheet use an array")
    name = _LAW_NAME.match(source.text, tilde.end())
    if name and name[1].lower() not in _NAMES:
        raise _unknown(name.start(1), name[1])
    # Here a word such as `bp` is one name, and not a product.
    before = source.text[: tilde.start()]
    words = [Symbol(word) for word in re.findall(r"(?<![\\\w])[A-Za-z]{2,}\w*", before)]
    tree = SourceText(before, words).tree(naming=True)
    names = inside(tree) if kind(tree) == "group" else listed(tree)
    keys = [name_key(name) if kind(name) == "NAME" and name[0].isalpha() else None for name in names]
    if not keys or None in keys or len(set(keys)) < len(keys):
        raise Unreadable(tree, "expected the names of the features, each once, and nothing else before the ~")
    return [source.builder.symbols.setdefault(name_key(name), Symbol(str(name))) for name in names]


def _unknown(place: Node | int, name: str) -> Unreadable:
    close = get_close_matches(name.lower(), [full.lower() for full in _FULL_NAMES], 1)
    advice = f"did you mean {_NAMES[close[0]]}?" if close else "the laws are those of sympy.stats"
    return Unreadable(place, f"unknown law '{brief(name, 30)}'; {advice}")


def _is_joint(node: Node) -> bool:
    names = {_NAMES.get(leaf.lower()) for leaf in leaves(node) if kind(leaf) == "FUNCTION"}
    if "Uniform" in names and kind(node) == "call" and len(inside(node.children[1])) == 1:
        return kind(inside(node.children[1])[0]) != "group"
    return bool(names & {"UniformOn", "Density", "Mixture", "MultivariateNormal", "Truncated"}) or kind(node) == "sum"


class _Law:
    """Builds a law of the given features."""

    def __init__(self, builder: SetBuilder, features: list[Symbol]) -> None:
        self.builder, self.features = builder, features

    def build(self, node: Node) -> Any:
        node = bare(node, ("()",))
        try:
            if brackets(node) == "{}":
                return self._finite(node)
            if kind(node) == "sum" and set(node.children[1::2]) == {"+"}:
                return self._mixture([_weight_and_law(term) for term in node.children[::2]])
            return self._named(node)
        except (ValueError, TypeError) as error:
            raise Unreadable(node, brief(error)) from None

    def _named(self, node: Node) -> Any:
        parts = node.children if kind(node) in ("call", "run") else [node]
        if len(parts) > 2 or len(leaves(parts[0])) > 1 or (len(parts) == 2 and kind(parts[1]) != "group"):
            raise Unreadable(node, "expected a law, such as Uniform(-1, 1)")
        name = _NAMES.get(first(node).lower())
        if name is None:
            raise _unknown(node, first(node))
        given = inside(parts[1]) if len(parts) == 2 else []
        if name in ("Uniform", "DiscreteUniform") and given and brackets(parts[1]) == "{}":
            name, given = "DiscreteUniform", [parts[1]]
        if name == "Mixture":
            if not given or any(len(inside(pair)) != 2 if kind(pair) == "group" else True for pair in given):
                raise ValueError("Mixture takes pairs, as in Mixture((1/2, Normal(-2, 1)), (1/2, Normal(2, 1)))")
            return self._mixture([inside(pair) for pair in given])
        if name in ("Density", "ContinuousRV", "DiscreteRV"):
            return self._density(name, given)
        if name == "UniformOn" or (name == "Uniform" and len(given) == 1):
            return self._uniform_on(given)
        if name == "FiniteRV" and len(given) == 1:
            return self._finite(given[0])
        if name == "Truncated":
            if len(given) != 2:
                raise ValueError("Truncated takes a law and a condition, as in Truncated(Normal(0, 1), x > 0)")
            own = [self] if _is_joint(given[0]) else [_Law(self.builder, [feature]) for feature in self.features]
            return Truncated([law.build(given[0]) for law in own], self._region(given[1:]))
        if name in ("N", "Normal") and len(given) == 2:
            return self._normal(name, *given)
        if name == "Dirac" and len(given) == 1:
            return stats.FiniteRV(self._feature(), {self.builder.formula(given[0]): S.One})
        return self._standard({"N": "Normal", "Dirac": "FiniteRV"}.get(name, name), list(map(self._value, given)))

    def _feature(self) -> Symbol:
        if len(self.features) > 1:
            raise ValueError(_ONE_NAME)
        return self.features[0]

    def _value(self, node: Node) -> Any:
        """A parameter: a formula, or a list or matrix of them."""
        if kind(node) == "chain" and node.children[1] == "==":
            raise Unreadable(node, "give the parameters of a law in order, without their names")
        if kind(node) == "group" and (len(inside(node)) > 1 or brackets(node) == "[]"):
            return [self._value(entry) for entry in inside(node)]
        return node == "true" if node in ("true", "false") else self.builder.formula(node)

    def _standard(self, name: str, values: list[Any]) -> Any:
        law = getattr(stats, name)
        if name == "DiscreteUniform" and len(values) != 1:
            raise ValueError("DiscreteUniform takes a list of values, as in DiscreteUniform([1, 2, 3])")
        if name == "MultivariateNormal" and not all(isinstance(value, list) for value in values):
            raise ValueError("expected a vector and a matrix, as in MultivariateNormal([0, 0], [[1, 0], [0, 1]])")
        _, *parameters = inspect.signature(law).parameters.values()
        if not sum(parameter.default is parameter.empty for parameter in parameters) <= len(values) <= len(parameters):
            raise ValueError(f"the law is written {name}({', '.join(map(str, parameters))})")
        if name == "MultivariateNormal" and len(self.features) > 1:
            return JointNormal(self.features, *values)
        return law(self._feature(), *values)

    def _normal(self, name: str, centre: Node, spread: Node) -> Any:
        mean, second = self._value(centre), self._value(spread)
        if isinstance(mean, list) or isinstance(second, list):
            return self._standard("MultivariateNormal", [mean, second])
        is_square = kind(spread) == "power" and bare(spread.children[2]) == "2"
        if name == "N" and is_square:
            root = self.builder.formula(spread.children[0])
            second = Abs(root) if root.is_number else root
        elif second != 1 and (name == "N" or is_square):
            raise Unreadable(
                spread,
                f"{second} could be the variance or the standard deviation; write Normal({mean}, s) "
                f"or N({mean}, s^2), where s is the standard deviation",
            )
        return self._standard("Normal", [mean, second])

    def _finite(self, node: Node) -> Any:
        masses = {}
        for entry in (brackets(node) == "{}" and inside(node)) or [node]:
            if kind(entry) != "pair":
                raise Unreadable(entry, "expected a value and its probability, as in {0: 1/4, 1: 3/4}")
            value, mass = map(self.builder.formula, entry.children[::2])
            if value in masses:
                raise Unreadable(entry, f"the value {value} is listed twice")
            masses[value] = mass
        return stats.FiniteRV(self._feature(), masses)

    def _mixture(self, pairs: list[Sequence[Node]]) -> Any:
        return Mixture(*((self.builder.formula(weight), self.build(law)) for weight, law in pairs))

    def _density(self, name: str, given: list[Node]) -> Any:
        if not given:
            raise ValueError(f"{name} takes a formula and a region, as in Density(3x^2/2, -1 <= x <= 1)")
        density = self.builder.formula(given[0])
        if name != "DiscreteRV":
            return Density(density, self._region(given[1:]), *self.features)
        support = [self.builder.set(node) for node in given[1:2]]
        return stats.DiscreteRV(self._feature(), density, *support, *given[2:])

    def _uniform_on(self, given: list[Node]) -> Any:
        if len(given) == 1 and kind(given[0]) == "group" and not is_condition(given[0]):
            if brackets(given[0]) == "{}":
                return self._standard("DiscreteUniform", [list(map(self.builder.formula, inside(given[0])))])
            return self._standard("Uniform", list(map(self.builder.formula, inside(given[0]))))
        if not given or not all(is_condition(node) or self.builder.is_set(node) for node in given):
            raise ValueError("expected two end points, as in Uniform(-1, 1), or a region, as in UniformOn(x^2 <= 1)")
        return UniformOn(self._region(given), *self.features)

    def _region(self, nodes: list[Node]) -> Boolean:
        point = Tuple(*self.features) if len(self.features) > 1 else self.features[0]
        region = S.true
        for node in nodes:
            part = self.builder.condition(node) if is_condition(node) else self.builder.set(node)
            region &= relation(node, point, part) if isinstance(part, Set) else part
        return region


def _weight_and_law(term: Node) -> tuple[Node, Node]:
    """The two parts of a term such as `1/2 N(0, 1)` or `0.3*N(0, 1)`."""
    if kind(term) == "run":
        *weight, law = term.children
        return Tree("run", weight) if len(weight) > 1 else weight[0], law
    if kind(term) == "product":
        *before, sign, final = term.children
        if kind(final) == "run":
            below, law = _weight_and_law(final)
            return Tree("product", [*before, sign, below]), law
        if sign == "*":
            return Tree("product", before), final
    raise Unreadable(term, "expected a weight and a law, as in 1/2 Normal(0, 1)")
