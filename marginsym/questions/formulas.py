"""Posteriors, conditional risks and the margin, as formulas in the features or, for a table, as dicts by value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

from sympy import Abs, Add, Expr, Max, Min, S

from marginsym.narration.table import feature_names
from marginsym.narration.wording import RESTS_ON_ETA
from marginsym.problems.instance import Instance
from marginsym.questions.families.family import Family
from marginsym.questions.question import question
from marginsym.steps import Maths, Worked, joined, maths, step
from marginsym.steps.phrases import times


def _of_the_posteriors(family: Family, formula: Callable[[Sequence[Expr]], Expr]) -> Any:
    count = len(family.losses.labels)
    posteriors = [family.problem.posterior(label) for label in ((1,) if count == 2 else range(count))]

    def at(own: Sequence[Expr]) -> Expr:
        return formula([1 - own[0], own[0]] if count == 2 else own)

    if isinstance(posteriors[0], dict):
        return {value: at([own[value] for own in posteriors]) for value in posteriors[0]}
    return at(posteriors)


def conditional_risk(family: Family, action: int) -> Any:
    return _of_the_posteriors(family, lambda own: _risks(family, own)[action])


def _risks(family: Family, posteriors: Sequence[Expr]) -> list[Expr]:
    """The posteriors sum to 1, so a cost that most classes share is written once."""
    found = []
    for row in family.losses.rows:
        usual = max(row, key=row.count) if len(row) > 2 or row[0] == row[1] else S.Zero
        found.append(usual + Add(*((cost - usual) * own for cost, own in zip(row, posteriors, strict=True))))
    return found


def lead_of(risks: Sequence[Expr], scale: Expr = S.One) -> Expr:
    """The second least less the least, times a scale."""
    if len(risks) == 2:
        return Abs(scale * (risks[0] - risks[1]))
    # The second least is the least of the larger ones of all pairs.
    return scale * (Min(*(Max(*pair) for pair in combinations(risks, 2))) - Min(*risks))


def margin(family: Family) -> Any:
    return _of_the_posteriors(family, lambda posteriors: lead_of(_risks(family, posteriors), family.margin_scale))


def told_posterior(family: Family, label: int, formula: Any) -> Worked[Any]:
    name, features = family.losses.labels[label], family.problem.features
    left = maths("P(Y = {name} | {X} = {x})", name=name, **feature_names(features)) if len(features) == 1 else None
    left = maths("P(Y = {name} | {x})", name=name, x=list(features)) if features[1:] else left
    return _told(family, formula, "So the label ${name}$ has the posterior probability", name, left)


def told_risk(family: Family, action: int, formula: Any) -> Worked[Any]:
    text = "Weighting its cost in each class by the posterior, the action ${name}$ has the conditional risk"
    pairs = [pair for pair in zip(family.losses.rows[action], family.losses.labels, strict=True) if pair[0] != 0]
    given = feature_names(family.problem.features)["x"] if len(family.problem.features) == 1 else None
    terms = [times(cost, maths("P(Y = {k} | {x})", k=label, x=given)) for cost, label in pairs]
    left = joined(" + ", terms) if terms and given is not None else None
    return _told(family, formula, text, family.losses.actions[action], left)


@question("the setting", has_routes=True)
def _whole_setting(instance: Instance) -> Worked[Any]:
    """Its steps derive the posteriors from the class laws."""
    return instance.by_route(Worked(S.Zero), lambda route, _: route.posteriors())


def _told(family: Family, formula: Any, text: str, name: object, left: Maths | None) -> Worked[Any]:
    """The model is proved valid first."""
    setting = family.ask(_whole_setting)
    shown = formula if left is None or isinstance(formula, dict) else joined(" = ", [left, formula])
    told = step(text, "{formula}.", name=name, formula=shown, **RESTS_ON_ETA)
    return Worked(formula, lambda: (*setting.steps(), told))
