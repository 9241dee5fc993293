"""A model as a textbook states it: all that was given, and nothing that follows from it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from sympy import Matrix, S, Symbol, Tuple

from marginsym import laws
from marginsym.decision.losses import REJECT, LossTable
from marginsym.laws.data import LineLaw
from marginsym.laws.words import MOST_LISTED
from marginsym.model import Model, family_of
from marginsym.narration.actions import loss_table, posterior
from marginsym.narration.line.phrases import as_given
from marginsym.narration.wording import BINARY_LABELS
from marginsym.problems.labelled import TableProblem
from marginsym.problems.problem import ByClasses, ByPosteriors
from marginsym.questions.families.sentences import assumptions
from marginsym.render.tree.elision import MOST_ITEMS
from marginsym.steps import NORMAL, Block, Step, Table, joined, maths, step
from marginsym.steps.letters import in_random_variables, random


def parameters_of(model: Model) -> list[Step]:
    """The sentence with which each of the model's derivations starts, if it has parameters."""
    family = family_of(model)
    symbols = [*dict.fromkeys([*family.parameters, *family.symbols.values()])]
    return [assumptions(symbols, model.conditions)] if symbols else []


def stated(model: Model) -> Iterator[Block]:
    """It is proved valid first."""
    family = family_of(model)
    _ = model.conditions
    yield from parameters_of(model)
    problem = family.problem
    if isinstance(problem, TableProblem):
        yield from _table(model, problem)
    elif isinstance(problem, ByClasses):
        yield from _classes(model, problem)
    elif isinstance(problem, ByPosteriors):
        yield from _independent(problem.laws, model.features, "", ".")
        yield _posteriors(model)
    yield from _losses(family.losses)


def is_by_classes(model: Model | None) -> bool:
    return model is not None and isinstance(family_of(model).problem, ByClasses)


def label_name(model: Model, label: Hashable) -> object:
    """A label or an action. The labels 0 and 1 follow the reader's notation."""
    return BINARY_LABELS[label == 1] if model.labels == (0, 1) and label in (0, 1, -1) else label


def point_of(model: Model) -> dict[str, Any]:
    """Values for a template: a point `x`, the random `X`, and `at_x`, which is the event X = x.

    Several features keep their small letters, since the capital of y is the label.
    """
    features = model.features
    if len(features) > 1:
        return {"x": [*features], "X": Tuple(*features), "at_x": [*features]}
    x, X = (features[0], random(features[0])) if features else (maths("x"), maths("X"))
    return {"x": x, "X": X, "at_x": maths("{X} = {x}", X=X, x=x)}


def as_random(formula: Any, features: Sequence[Symbol]) -> Any:
    return in_random_variables(formula, features) if len(features) == 1 else formula


def whole_table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> Iterator[Table]:
    """The printer leaves out the middle of a long table, which a student needs. So it comes in pieces."""
    return (Table(header, rows[start : start + MOST_ITEMS]) for start in range(0, len(rows), MOST_ITEMS))


def _table(model: Model, problem: TableProblem) -> Iterator[Block]:
    opening = "The table gives each value $x$ of the feature $X$, its probability, and "
    if len(model.labels) == 2:
        yield step(opening + "$η(x) = P(Y = {one} | X = x)$.", one=label_name(model, model.labels[1]))
        yield from whole_table(["$x$", "$P(X = x)$", "$η(x)$"], [(v, p, own[1]) for v, p, own in problem.entries])
    else:
        yield step(opening + "$η_k = P(Y = k | X = x)$ for each label $k$.")
        header = ["$x$", "$P(X = x)$", *map(posterior, model.labels)]
        yield from whole_table(header, [(value, mass, *own) for value, mass, own in problem.entries])


def _classes(model: Model, problem: ByClasses) -> Iterator[Block]:
    names = [label_name(model, label) for label in model.labels]
    if len(set(problem.priors)) == 1:
        yield step("The classes {names} are equally likely.", names=names)
    else:
        priors = [maths("P(Y = {k}) = {p}", k=k, p=p) for k, p in zip(names, problem.priors, strict=True)]
        yield step("The classes have the probabilities {priors}.", priors=priors)
    for name, own in zip(names, problem.classes, strict=True):
        yield from _independent(own, model.features, "In class ${k}$, ", ".", k=name)


def _posteriors(model: Model) -> Step:
    point = point_of(model)
    if len(model.labels) == 2:
        return step(
            "The label $Y$ is ${zero}$ or ${one}$, with the conditional probability",
            "η({x}) = P(Y = {one} | {at_x}) = {eta}.",
            zero=label_name(model, model.labels[0]),
            one=label_name(model, model.labels[1]),
            eta=as_given(model.eta),
            **point,
        )
    rows = (maths("{eta} = {f}", eta=posterior(label), f=model.posterior(label)) for label in model.labels)
    text = "Given ${at_x}$, the label $Y$ is $k$ with probability $η_k$, where"
    return step(text, "{rows}.", rows=joined(",  ", rows), **point)


def _independent(
    given: Sequence[object], every: Sequence[Symbol], lead: str, end: str, **values: object
) -> Iterator[Block]:
    """Laws of some of a model's features, of which `every` has all.

    `lead` is the prose before the first law, and may show the `values`. `end` is the mark after the last.
    """
    if len(given) > 1:
        are_single = len(laws.all_features(given)) == len(given)
        opening = f"{lead}{'the' if lead else 'The'} {'features' if are_single else 'following'} are independent:"
        yield Step(opening, values=values)
        lead = ""
    elif not lead:
        lead = "The feature " if len(every) == 1 else "The vector "
    for place, law in enumerate(given, 1):
        is_last = place == len(given)
        yield from _law(law, every, "and " if is_last and place > 1 else lead, end if is_last else ";", **values)


def _law(law: object, every: Sequence[Symbol], lead: str, end: str, **values: object) -> Iterator[Block]:
    features = laws.features(law)
    values["X"] = Tuple(*features) if len(features) > 1 else as_random(features[0], every)
    subject = lead + "${X}$"
    if isinstance(law, laws.Mixture):
        yield Step(f"{subject} is drawn from a mixture:", values=values)
        for place, (weight, part) in enumerate(law.components, 1):
            yield from _law(
                part, every, "with probability ${w}$, ", end if place == len(law.components) else ";", w=weight
            )
    elif isinstance(law, laws.Truncated):
        event = as_random(law.condition, every)
        yield step(f"{subject} is conditioned on ${{event}}$;", event=event, **values)
        yield from _independent(law.laws, every, "without that condition, ", end)
    elif isinstance(law, laws.UniformOn):
        yield step(f"{subject} is uniform on the set where ${{region}}${end}", region=law.region, **values)
    elif isinstance(law, laws.Density):
        where = "" if law.region is S.true else " where ${region}$, and $0$ elsewhere"
        yield step(f"{subject} has the density ${{q}}${where}{end}", q=law.density, region=law.region, **values)
    elif len(features) > 1 and (normal := laws.gaussian_of(law)):
        values |= {"mean": Tuple(*normal.mean), "covariance": Matrix(normal.covariance), **NORMAL}
        yield Step(f"{subject} is normal, with mean ${{mean}}$ and covariance", f"{{covariance}}{end}", values)
    elif _needs_a_table(own := laws.line_law(law)):
        yield Step(f"{subject} has the law in this table{end}", values=values)
        yield from _masses(own, features[0])
    else:
        yield laws.describe(own, subject, end, **values)


def _needs_a_table(law: LineLaw) -> bool:
    """Whether a sentence would name only its first and last values, from which the law does not follow."""
    if len(law.atoms) <= MOST_LISTED or law.categories or law.lattices or (law.name or ("",))[0] == "Binomial":
        return False
    gaps = {second.point - first.point for first, second in pairwise(law.atoms)}
    return len(gaps) > 1 or len({atom.mass for atom in law.atoms}) > 1


def _masses(law: LineLaw, x: Symbol) -> Iterator[Table]:
    header = [x, maths("P({X} = {x})", X=random(x), x=x)]
    return whole_table(header, [(atom.point, atom.mass) for atom in law.atoms])


def _losses(table: LossTable) -> Iterator[Block]:
    rejects = table.actions[-1] == REJECT and len(set(table.rows[-1])) == 1
    rest = replace(table, actions=table.actions[:-1], rows=table.rows[:-1]) if rejects else table
    if rest.is_zero_one:
        yield from [step("A wrong prediction costs $1$.")] * rejects
    elif rest.labels == (0, 1) and rest.prices_errors_only:
        yield step("A false positive costs ${a}$, and a false negative ${b}$.", a=rest.rows[1][0], b=rest.rows[0][1])
    else:
        yield from loss_table(rest)
    if rejects:
        yield step("A rule may also reject, which costs ${cost}$ in every class.", cost=table.rows[-1][0])
