"""Bayes regions, the Bayes risk, and the risk, excess risk and disagreement of a rule.

Where two actions cut eta at a threshold, a risk is a mean over the two sides of that. Otherwise it is added up over the
regions of the actions.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sympy import Basic, Expr, S

from marginsym.cells import Cell
from marginsym.decision.rules import partition
from marginsym.exact.algebra.factoring import coefficients
from marginsym.exact.calculus import size
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs import scope
from marginsym.geometry.line import LineGeometry
from marginsym.laws.data import LineLaw
from marginsym.narration import actions as narration
from marginsym.narration.line.actions import crossings
from marginsym.narration.means import mean_is
from marginsym.narration.points import RuleOnPoints
from marginsym.narration.smaller_cost import sum_of_minima
from marginsym.narration.table import NO_BOUNDARY
from marginsym.narration.wording import conditional_risks, margin_definition
from marginsym.probability.distribution import Mean, Region
from marginsym.probability.statistic import ETA, Loss, Paid
from marginsym.problems.instance import Instance
from marginsym.problems.problem import ByClasses
from marginsym.questions.question import question
from marginsym.steps import Block, Maths, Step, Worked, maths, step
from marginsym.steps.phrases import chain, times

_POSTERIORS = 1 - ETA, ETA
# In operations. A longer complement of a set that was just given only repeats it.
_LONGEST_REST = 10
_BAYES, _RULE = maths("g^*"), maths("g")
_EXCESS, _DISAGREEMENT = maths("R(g) − R(g^*)"), maths("P(g ≠ g^*)")


def _region_is(result: Region, instance: Instance, action: int = 1) -> Maths:
    return maths("{{g^* = {action}}} = {result}", action=instance.action_name(action), result=result)


@question("the Bayes region", _region_is, has_routes=True)
def bayes_region(instance: Instance, action: int = 1) -> Worked[Region]:
    is_second = instance.costs and action == 1
    proved = instance.geometry.bayes_region().result if is_second else instance.actions.bayes_region(action)
    found = instance.as_on_route(proved, lambda route, own: route.written_set(own))

    def steps() -> Iterator[Block]:
        if not instance.costs:
            yield narration.bayes_rule(instance.losses)
            if (on_points := _on_points(instance, None)) is not None:
                yield from on_points.table()
            elif len(instance.problem.features) == 1:
                regions = [*map(instance.actions.bayes_region, range(len(instance.losses.actions)))]
                yield from crossings(instance.population, instance.losses, regions)
            yield from narration.regions(_BAYES, [instance.losses.actions[action]], [found])
            return
        yield from instance.geometry.bayes_region().steps()

    worked = instance.by_route(Worked(found, steps), lambda route, _: route.regions(None))
    if action == 0 and instance.losses.cut and (instance.costs or instance.route):
        return Worked(found, lambda: (*worked.steps(), _the_rest(instance, found)))
    return worked


def _the_rest(instance: Instance, found: Region) -> Block:
    shown = found if instance.costs or instance.route is None else instance.route.written_set(found)
    return step("The rule predicts $⊖$ on the rest of the support,", "{{g^* = ⊖}} = {found}.", found=shown)


@question("the Bayes rule", None, has_routes=True)
def bayes_rule(instance: Instance) -> Worked[dict[object, Region]]:
    regions = [bayes_region(instance, action) for action in range(len(instance.losses.actions))]
    found = {action: region.result for action, region in zip(instance.losses.actions, regions, strict=True)}
    if instance.costs and regions[0].result is S.EmptySet:
        return Worked(found, regions[1].steps)
    if instance.costs and isinstance(rest := regions[0].result, Basic) and size(rest) > _LONGEST_REST:
        return Worked(found, lambda: (*regions[1].steps(), step("Elsewhere the rule predicts $⊖$.")))
    return Worked(found, regions[0].steps if instance.costs else lambda: regions_of(instance))


@question("the decision boundary", has_routes=True)
def decision_boundary(instance: Instance) -> Worked[Region]:
    if instance.costs:
        worked = instance.geometry.decision_boundary()
    else:
        proved = instance.actions.decision_boundary()
        told = narration.decision_boundary(proved) if instance.population.distribution.dimension else NO_BOUNDARY
        worked = Worked(proved, lambda: (*regions_of(instance), told))
    found = instance.as_on_route(worked.result, lambda route, own: route.written_set(own))
    return instance.by_route(Worked(found, worked.steps), lambda route, own: route.decision_boundary(own))


def _on_points(instance: Instance, rule: object) -> RuleOnPoints | None:
    """With several features, a route may tell the regions, and its table is another."""
    if len(instance.problem.features) > 1:
        return None
    return RuleOnPoints.of(_BAYES if rule is None else _RULE, instance.actions, partition(instance.actions, rule))


def regions_of(instance: Instance, rule: object = None) -> Iterable[Block]:
    """The steps that say where a rule, or the Bayes rule, takes each action."""

    def steps() -> Iterator[Block]:
        if instance.costs:
            yield from instance.geometry.bayes_region().steps() if rule is None else instance.geometry.rule_region(rule)
            return
        actions = instance.actions
        yield from [narration.bayes_rule(instance.losses)] * (rule is None)
        if (on_points := _on_points(instance, rule)) is not None:
            yield from on_points.table()
            return
        found = [actions.population.distribution.region(where) for where in partition(actions, rule)]
        if rule is None:
            yield from crossings(actions.population, instance.losses, found)
        yield from narration.regions(_BAYES if rule is None else _RULE, instance.losses.actions, found)

    # With two actions, the engine's later steps rest on what its own account of the sets defines.
    told = Worked(None, steps)
    return (told if instance.costs else instance.by_route(told, lambda route, _: route.regions(rule))).steps()


def cost_of_the_prediction(instance: Instance) -> Loss:
    costs = [instance.losses.cost(action, _POSTERIORS) for action in (0, 1)]
    return Loss(lambda _, label: costs[label], Paid.COST)


def _with_its_meaning(instance: Instance, working: Iterable[Block]) -> list[Block]:
    """The steps to a risk, after what each prediction costs, unless they say themselves what a risk is."""
    blocks = list(working)
    is_told = any(isinstance(block, Step) and "R" in block.names for block in blocks)
    return blocks if is_told else [conditional_risks(instance.losses), *blocks]


def _risk(instance: Instance, name: Maths, rule: object) -> Worked[Expr]:
    worked = _mean_cost(instance, name, rule)
    value = instance.as_on_route(worked.result, lambda route, own: route.written_risk(rule, own))
    return instance.by_route(Worked(value, worked.steps), lambda route, own: route.risk(rule, own))


def _mean_cost(instance: Instance, name: Maths, rule: object) -> Worked[Expr]:
    if instance.costs:
        loss = cost_of_the_prediction(instance)
        mean = instance.geometry.expectation(loss, name, rule)
        return Worked(mean.result, lambda: (*regions_of(instance, rule), *_with_its_meaning(instance, mean.steps())))
    found = instance.actions.risk(partition(instance.actions, rule))

    def steps() -> Iterator[Block]:
        yield from regions_of(instance, rule)
        g, actions = _BAYES if rule is None else _RULE, instance.actions
        if (on_points := _on_points(instance, rule)) is not None:
            yield from on_points.risk(name, found.value)
        elif len(instance.problem.features) == 1 and (
            by_classes := narration.risk_by_classes(name, g, actions, partition(actions, rule), found.value)
        ):
            yield from by_classes
        else:
            yield from narration.risk(name, g, actions, found)

    return Worked(found.value, steps)


def _by_minima(instance: Instance, value: Expr) -> list[Block] | None:
    if not (isinstance(instance.problem, ByClasses) and instance.costs and instance.losses.prices_errors_only):
        return None
    model, rows = instance.structure, instance.losses.rows
    laws = [law for source in model.sources for law in source.blocks if isinstance(law, LineLaw)]
    if len(model.features) != 1 or len(laws) != 2 or [source.label for source in model.sources] != [0, 1]:
        return None
    weights = [source.weight * rows[1 - label][label] for label, source in enumerate(model.sources)]
    told = sum_of_minima(model.features[0], laws, weights, not instance.losses.is_zero_one, value)
    return None if told is None else [*instance.statement(), *told]


@question("the Bayes risk", "R(g^*) = {result}", of_the_margin=True, has_routes=True, at_once=_by_minima)
def bayes_risk(instance: Instance) -> Worked[Expr]:
    return _risk(instance, maths("R(g^*)"), None)


@question("the risk of the rule", "R(g) = {result}", has_routes=True)
def risk(instance: Instance, rule: object) -> Worked[Expr]:
    return _risk(instance, maths("R(g)"), rule)


@question("the excess risk", "R(g) − R(g^*) = {result}", has_routes=True)
def excess_risk(instance: Instance, rule: object) -> Worked[Expr]:
    worked = _mean_regret(instance, rule)
    value = instance.as_on_route(worked.result, lambda route, own: route.written_excess_risk(rule, own))
    return instance.by_route(Worked(value, worked.steps), lambda route, own: route.excess_risk(rule, own))


def _mean_regret(instance: Instance, rule: object) -> Worked[Expr]:
    if instance.costs is None or _has_a_moving_cut(instance):
        own, least = risk(instance, rule), bayes_risk(instance)
        value = _as_a_power(tidy(own.result - least.result))
        are_plain = own.result.is_Rational and least.result.is_Rational
        working = maths("{own} − {least}", own=own.result, least=least.result) if are_plain else None
        excess = chain(_EXCESS, working, value)
        told = step("The excess risk is the difference of the two risks,", "{excess}.", excess=excess)
        return Worked(value, lambda: (*least.steps(), *own.steps(), told))
    geometry, signed = instance.geometry, instance.costs.signed_margin(ETA)
    regret = Loss(lambda bayes, label: (bayes - label) * signed, Paid.REGRET, of=cost_of_the_prediction(instance))
    mean = geometry.expectation(regret, _EXCESS, rule)
    identity = step(
        f"Where the two rules disagree, $g$ pays {'' if instance.margin_scale is S.One else 'twice '}the margin "
        "${margin}$ more than $g^*$ does, and elsewhere they pay the same, so their risks $R$ differ by "
        "$R(g) − R(g^*) = {mean}$.",
        margin=margin_definition(geometry.cut),
        mean=times(1 / instance.margin_scale, maths("E[M·𝟙{{g ≠ g^*}}]")),
    )
    return Worked(mean.result, lambda: (*geometry.comparison(rule), identity, *mean.steps()))


def _as_a_power(excess: Expr) -> Expr:
    """(θ − 1/2)², which shows where the excess vanishes, for θ² − θ + 1/4."""
    if not (excess.is_Add and len(symbols := excess.free_symbols) == 1 and excess.is_polynomial()):
        return excess
    [x], terms = symbols, coefficients(excess, *symbols) or []
    if len(terms) != 3 or not all(term.is_Rational for term in terms) or terms[1] ** 2 != 4 * terms[0] * terms[2]:
        return excess
    return terms[2] * (x + terms[1] / (2 * terms[2])) ** 2


def _has_a_moving_cut(instance: Instance) -> bool:
    """Whether parameters move the rule or the Bayes rule on the line, or the rule between classes in several features.

    The two risks then need no comparison of cuts.
    """
    cell = scope.current.get()
    if not isinstance(cell, Cell):
        return False
    of_the_model = {symbol.name for symbol in instance.problem.parameters | instance.losses.symbols}
    is_the_rule_free = any(symbol.name not in of_the_model for symbol in cell.symbols)
    if not isinstance(geometry := instance.geometry, LineGeometry):
        return is_the_rule_free and instance.has_several_laws and isinstance(instance.problem, ByClasses)
    return is_the_rule_free or bool(geometry.bayes_region().result.free_symbols)


@question("the probability of disagreement", "P(g ≠ g^*) = {result}", has_routes=True)
def disagreement(instance: Instance, rule: object) -> Worked[Expr]:
    return instance.by_route(_mass_of_disagreement(instance, rule), lambda route, mass: route.disagreement(rule, mass))


def _mass_of_disagreement(instance: Instance, rule: object) -> Worked[Expr]:
    if instance.costs:
        differ = Loss(lambda bayes, label: S(int(bayes != label)), Paid.DISAGREEMENT)
        mean = instance.geometry.expectation(differ, _DISAGREEMENT, rule)
        return Worked(mean.result, lambda: (*instance.geometry.comparison(rule), *mean.steps()))
    agreed = Mean.added(instance.actions.agreement(partition(instance.actions, rule)))
    value = tidy(1 - agreed.value)

    def steps() -> Iterator[Block]:
        yield from (*regions_of(instance), *regions_of(instance, rule))
        yield from mean_is(
            "The two agree where their sets for one action meet, with probability", maths("P(g = g^*)"), agreed
        )
        yield step("So", "{value}.", value=chain(_DISAGREEMENT, value))

    return Worked(value, steps)
