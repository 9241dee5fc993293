"""The steps for any classes and actions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from sympy import Expr, S, Symbol

from marginsym.decision.actions import Actions, Partition, Risk
from marginsym.decision.losses import REJECT, LossTable
from marginsym.narration.means import mean_is, written_out
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Mean, Region
from marginsym.steps import Block, Maths, Role, Step, Table, joined, maths, step
from marginsym.steps.phrases import chain

# With more, a reader skips them.
_MOST_RATES = 6


def posterior(label: Hashable) -> Maths:
    return maths("η_({label})", label=label)


def given_posteriors(labels: Sequence[Hashable], formulas: Sequence[Expr], features: Sequence[Symbol]) -> Step:
    rows = (
        maths("{eta} = {formula}", eta=posterior(label), formula=f) for label, f in zip(labels, formulas, strict=True)
    )
    text = "Given ${x}$, the label $Y$ is $k$ with probability $η_k$, where"
    return step(text, "{rows}.", x=list(features), rows=joined(",  ", rows)).defining(
        "η", "Write $η_k$ for the probability of the label $k$, given ${x}$."
    )


def by_bayes_theorem(noun: str = "density or mass function") -> Step:
    return step(
        f"Write $p_k$ for the prior of class $k$, and $f_k$ for its {noun}. By Bayes' theorem, the "
        "label is $k$ with the posterior probability",
        "η_k = (p_k f_k)/q,  q = Σ_j p_j f_j.",
    ).defining("ηpfq")


def losses(table: LossTable) -> Iterator[Block]:
    """What the actions cost, and so their conditional risks."""
    rejects = table.actions[-1] == REJECT and len(set(table.rows[-1])) == 1
    plain = replace(table, actions=table.actions[:-1], rows=table.rows[:-1]) if rejects else table
    if plain.is_zero_one:
        yield step("Predicting $k$ errs with probability $r_k = 1 − η_k$, which is its conditional risk.").defining("r")
        if rejects:
            yield step(
                "A rule may also reject, at the cost ${cost}$, where a wrong label costs $1$.", cost=table.rows[-1][0]
            )
        return
    yield from loss_table(table)
    yield step("The conditional risk of an action $a$ is $r_a = Σ_k L(a, k) η_k$.").defining("r")


def loss_table(table: LossTable) -> Iterator[Block]:
    yield step("The table gives the cost $L(a, k)$ of each action $a$ in each class $k$.").defining(
        "L", "Write $L(a, k)$ for the cost of the action $a$ in class $k$."
    )
    header = ["action", *(maths("Y = {label}", label=label) for label in table.labels)]
    yield Table(header, [[action, *row] for action, row in zip(table.actions, table.rows, strict=True)])


def two_actions(table: LossTable, costs: Cut) -> Iterator[Block]:
    """How a table for two actions comes down to a threshold for eta."""
    yield from loss_table(table)
    yield step(
        "To predict $⊕$ is to take the action ${second}$, and to predict $⊖$ is to take ${first}$. The former costs "
        "${a}$ more in class $⊖$, and ${b}$ less in class $⊕$.",
        first=table.actions[0],
        second=table.actions[1],
        a=costs.at_zero,
        b=costs.at_one,
    ).defining("⊕⊖")
    threshold = step("So the two are equally good at the threshold $η = {level}$.", level=costs.threshold)
    yield threshold.that(Role.SETS_THRESHOLD)


def bayes_rule(table: LossTable) -> Step:
    how = (
        "predicts the label of greatest posterior"
        if table.is_zero_one
        else "takes the action of least conditional risk"
    )
    never = ", and never to rejecting" * (REJECT in table.actions)
    text = f"The Bayes rule $g^*$ {how}. A tie goes to the later one{never}."
    if (cost := table.cost_of_rejecting) is None or not table.without_rejection.is_zero_one:
        return step(text)
    chow = "So it predicts the label of greatest posterior if that is at least ${least}$, and otherwise rejects."
    return step(f"{text} {chow}", least=1 - cost)


def regions(rule: Maths, actions: Sequence[Hashable], found: Sequence[Region]) -> Iterator[Block]:
    if len(found) == 1:
        yield step("Within the support,", "{{{g} = {action}}} = {found}.", g=rule, action=actions[0], found=found[0])
    else:
        yield step("Within the support, ${g}$ takes each action on the following set.", g=rule)
        yield Table(["action", "set"], list(zip(actions, found, strict=True)))


def decision_boundary(found: Region) -> Step:
    return step("The decision boundary, where the action changes, is ${found}$.", found=found)


def risk(name: Maths, rule: Maths, actions: Actions, found: Risk) -> Iterator[Block]:
    """The mean costs, region by region."""
    yield from (block for mean in found.beyond for block in mean.steps)
    # With two labels, the terms are those of the errors, and not of the right decisions.
    if actions.losses.is_zero_one and found.usual is S.One:
        correct = Mean(1 - found.value, tuple(s.times(S.NegativeOne) for m in found.beyond for s in m.summands))
        right = maths("P({g} = Y)", g=rule)
        yield step(
            "The rule is right where it predicts the true label, so each class counts on its own set:",
            "{right}.",
            right=chain(right, maths("Σ_k P(Y = k, {g} = k)", g=rule), written_out(correct), correct.value),
        )
        yield step(
            "Its risk is the probability of an error,",
            "{risk}.",
            risk=chain(name, maths("1 − {p}", p=right), found.value),
        )
        return
    summands = tuple(summand for mean in found.beyond for summand in mean.summands)
    working = written_out(Mean(found.value, summands), found.usual)
    yield step(
        "The risk is the mean conditional risk of the action taken, which we add up over the sets of the actions:",
        "{risk}.",
        risk=chain(name, maths("E[r_({g})]", g=rule), working, found.value),
    )


def risk_by_classes(name: Maths, rule: Maths, actions: Actions, where: Partition, value: Expr) -> list[Block] | None:
    """From the probability of each action that costs something in each class. None unless those are few."""
    population, table = actions.population, actions.losses
    entries = [(a, k) for a, row in enumerate(table.rows) for k, cost in enumerate(row) if cost is not S.Zero]
    if population.known_priors is None or table.is_zero_one or len(entries) > _MOST_RATES:
        return None
    means = {(a, k): population.expect(S.One, where[a], given=k, bounded=True) for a, k in entries}
    entries = [entry for entry in entries if means[entry].value is not S.Zero]
    blocks: list[Block] = []
    for place, (a, k) in enumerate(entries, 1):
        lead = "Under the law of each class, we have" if place == 1 else "and" * (place == len(entries))
        rate = maths("P({g} = {a} | Y = {k})", g=rule, a=table.actions[a], k=table.labels[k])
        blocks += mean_is(lead, rate, means[a, k], "." if place == len(entries) else ",")
    terms = (
        joined("·", [own for own in (table.rows[a][k], population.priors[k], means[a, k].value) if own is not S.One])
        for a, k in entries
    )
    lead = "Weighting each by its cost and by the prior of its class gives the risk"
    return [*blocks, step(lead, "{risk}.", risk=chain(name, joined(" + ", terms), value))] if entries else None


def margin(scale: Expr) -> Step:
    amount = "the" if scale is S.One else "half the"
    return step(f"The margin $M$ is {amount} amount by which the second least conditional risk exceeds the least.")


def threshold_set(found: Region) -> Step:
    return step("The threshold set, where two actions are best at once, is", "S = {{M = 0}} = {found}.", found=found)


def tie_mass(mass: Mean) -> Iterator[Block]:
    if mass.value is S.Zero:
        return iter([step("The threshold set carries no probability, so $P(M = 0) = 0$.")])
    return mean_is("The threshold set has the probability", maths("P(M = 0)"), mass)


def about_m(blocks: Iterable[Block]) -> Iterator[Block]:
    """Steps that call their statistic η, for one that is the margin M itself, with the threshold 0."""

    def renamed(value: object) -> object:
        if isinstance(value, Maths):
            return Maths(_with_m(value.template), {name: renamed(part) for name, part in value.values.items()})
        return value

    for block in blocks:
        if isinstance(block, Step):
            values = {name: renamed(value) for name, value in block.values.items()}
            block = replace(block, text=_with_m(block.text), display=_with_m(block.display), values=values)
        elif isinstance(block, Table) and "$η$" in block.header:
            kept = [place for place, heading in enumerate(block.header) if heading != "$η$"]
            block = replace(
                block, header=[block.header[i] for i in kept], rows=[[row[i] for i in kept] for row in block.rows]
            )
        yield block


def _with_m(template: str) -> str:
    return template.replace("|η({x}) − {level}|", "η({x})").replace(" − {level}", "").replace("η", "M")
