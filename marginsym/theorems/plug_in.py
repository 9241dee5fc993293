"""The excess risk of a plug-in rule, against the error of its estimate of eta."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import S

from marginsym.problems.instance import Instance
from marginsym.questions.worst_case import worst_excess_risk
from marginsym.steps import Block, Letter, Role, Worked, maths, plays, step
from marginsym.theorems.losses import errors_cost_more, labels_are_the_actions, two_labels
from marginsym.theorems.record import Conclusion, Convention, Evidence, Theorem
from marginsym.theorems.regret import TWO_LABELS


def _letters(words: Convention) -> dict[str, object]:
    """The threshold, the slope `c` of the regret in eta, and the margin at a distance ε from the threshold."""
    reach = ("(cε)/2" if words.half else "cε") if words.costs else ("ε" if words.half else "2ε")
    return {
        "level": maths("θ" if words.costs else "½"),
        "c": maths("c" if words.costs else "2"),
        "reach": maths(reach),
        "power": maths("ε^(1+α)" if reach == "ε" else f"({reach})^(1+α)"),
    }


def _statement(words: Convention) -> Iterator[Block]:
    twice, letters = "2" * words.half, _letters(words)
    costs = (
        "Let a false positive cost $c_0 > 0$ more than the right prediction, and a false negative $c_1 > 0$ more. Put "
        f"$c = c_0 + c_1$ and $θ = c_0/c$, and let the margin $M$ be {words.halved}$c|η − θ|$."
        if words.costs
        else "Let each error cost $1$, and let ${margin}$ be the margin."
    )
    yield words.step(
        f"{TWO_LABELS} Let these two labels be the only actions. {costs} The Bayes rule $g^*$ predicts $⊕$ where "
        "$η ≥ {level}$. Given any estimate $η̂$ of $η$, let $g$ predict $⊕$ where $η̂ ≥ {level}$. Then their risks $R$ "
        "satisfy",
        "R(g) − R(g^*) ≤ {c}E[|η̂ − η|] ≤ {c}√(E[(η̂ − η)^2]),",
        **letters,
    )
    yield step(
        "and if $|η̂ − η| ≤ ε$ almost surely, then also",
        f"R(g) − R(g^*) ≤ {twice}E[M·𝟙{{{{M ≤ {{reach}}}}}}] ≤ {twice}C{{power}},",
        **letters,
    )
    yield step(
        "where the last step assumes Tsybakov's condition $P(0 < M ≤ t) ≤ C t^α$ for all $t > 0$, with some constants "
        "$C$ and $α > 0$."
    )


def _proof(words: Convention) -> Iterator[Block]:
    twice, letters = "2" * words.half, _letters(words)
    difference = "c_1 η − c_0 (1 − η) = c(η − θ)" if words.costs else "η − (1 − η) = 2η − 1"
    yield words.step(
        f"The conditional risk of predicting $⊖$ exceeds that of predicting $⊕$ by ${difference}$. So the wrong "
        "decision loses ${c}|η − {level}| = {regret}$, and taking means gives the excess-risk identity",
        "R(g) − R(g^*) = E[{regret}·𝟙{{g ≠ g^*}}].",
        **letters,
    )
    yield words.step(
        "Where $g ≠ g^*$, one of $η$ and $η̂$ is at least ${level}$, and the other is below it. So ${level}$ "
        "lies between them, and there",
        "{regret} = {c}|η − {level}| ≤ {c}|η̂ − η|.",
        **letters,
    )
    yield step(
        "Putting this into the identity gives the first bound, and the Cauchy–Schwarz inequality the second. If "
        "$|η̂ − η| ≤ ε$, it shows that $g ≠ g^*$ only where $M ≤ {reach}$, which gives the third. Finally, a tie "
        "adds nothing to that mean, so",
        f"{twice}E[M·𝟙{{{{M ≤ {{reach}}}}}}] ≤ {{c}}ε·P(0 < M ≤ {{reach}}) ≤ {twice}C{{power}}.  □",
        **letters,
    )


def _hypotheses(instance: Instance) -> list[Evidence]:
    found = [two_labels(instance.losses), labels_are_the_actions(instance.losses)]
    is_priced = all(evidence.holds is S.true for evidence in found) and not instance.losses.is_zero_one
    return [*found, errors_cost_more(instance.losses)] if is_priced else found


def _worst_case(instance: Instance) -> Conclusion:
    bound = worst_excess_risk(instance, eps=Letter("ε"))
    return Worked([bound.result], lambda: [block for block in bound.steps() if not plays(block, Role.ASIDE)])


PLUG_IN = Theorem("plug-in rules", _statement, _proof, _hypotheses, _worst_case)
