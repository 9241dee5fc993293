"""A run of AdaBoost in words and tables."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import compress

from sympy import Expr, Mul, Rational, S, cosh, log

from marginsym.bounds.adaboost import VOTE_WEIGHT
from marginsym.bounds.boosting.run import AdaBoostRun, is_short
from marginsym.bounds.wording import Wording, decimal, with_decimal
from marginsym.exact.balls.enclose import BITS
from marginsym.exact.signs.sign import by_value
from marginsym.steps import Block, Cases, Maths, Table, maths, step

# The printer cuts a longer table short, and one with more columns is hard to follow.
_MOST_ROWS, _MOST_COLUMNS = 24, 10
# With a longer denominator in the error, α both exactly and as a decimal would make the table too wide.
_LONGEST_EXACT_ALPHA = 99


def _alpha(error: Rational) -> Maths:
    return maths("½ ln({odds})" if error.p > 1 else "½ ln {odds}", odds=(1 - error) / error)


def _shares(parts: Sequence[int], total: int) -> list[object]:
    """A column of quotients: fractions if all are short, and otherwise decimals."""
    # Long ones would be slow to cancel, and their leading bits give the same four digits.
    dropped = max(0, min(part for part in parts if part).bit_length() - BITS)
    shares = [Rational(part >> dropped, total >> dropped) for part in parts]
    return list(shares) if not dropped and all(map(is_short, shares)) else list(map(decimal, shares))


def derivation(run: AdaBoostRun) -> Iterator[Block]:
    words = Wording()
    yield from _sample(run, words)
    yield words.step(
        "AdaBoost starts from the weights $D_1(i) = 1/{points}$. In round $j$ it takes a rule $h_j$ of least weighted "
        "error $e_j$, the first if there are several, and gives it the weight ${alpha}_j$ in the final vote:",
        "e_j = ∑_(i : h_j(x_i) ≠ y_i) D_j(i),  {alpha}_j = ½ ln((1 − e_j)/e_j).",
        alpha=VOTE_WEIGHT,
        points=len(run.labels),
    )
    if run.history[0].error == 0:
        yield step(
            "In round $1$, the rule {name} errs nowhere. So $e_1 = 0$ and ${alpha}_1 = ∞$: the run ends, and that rule "
            "is the whole vote. Every margin is $1$, and the training error is $0$.",
            name=_quoted(run.history[0].name),
            alpha=VOTE_WEIGHT,
        )
        return
    yield step(
        "It then moves weight to the points at which $h_j$ errs, until they hold half of it:",
        "D_(j + 1)(i) = {cases}.",
        cases=Cases(
            [(maths("D_j(i)/(2e_j)"), maths("h_j(x_i) ≠ y_i")), (maths("D_j(i)/(2(1 − e_j))"), maths("h_j(x_i) = y_i"))]
        ),
    )
    yield from _rounds(run)
    yield from _weights(run)
    yield from _margins(run)


def _quoted(name: Hashable) -> str:
    return f"“{name}”"


def _sample(run: AdaBoostRun, words: Wording) -> Iterator[Block]:
    """All that a run needs to know of a rule is where it errs."""
    points, rules = len(run.labels), len(run.mistakes)
    opening = "The sample has ${n} = {points}$ point" + "s" * (points > 1) + " $x_i$ with labels $y_i = ±1$, and there "
    opening += "are ${rules}$ weak rules $h$." if rules > 1 else "is one weak rule $h$."
    if points > _MOST_ROWS:
        yield words.step(opening, points=points, rules=rules)
        return
    shown = {name: errs for name, errs in run.mistakes.items() if rules <= _MOST_ROWS or name in run.chosen}
    caption = "each errs." if len(shown) == rules else "the chosen ones err."
    yield words.step(opening + " The table shows where " + caption, points=points, rules=rules)
    rows = [[str(name), list(compress(range(1, points + 1), errs)) or "none"] for name, errs in shown.items()]
    yield Table(["rule $h$", "$i$ with $h(x_i) ≠ y_i$"], rows)


def _rounds(run: AdaBoostRun) -> Iterator[Block]:
    count, are_short = run.rounds, all(one.error.q <= _LONGEST_EXACT_ALPHA for one in run.history)
    yield step("The run goes as follows, with the training error of the vote so far. Decimals are rounded.")
    rows = []
    for number, (one, alpha) in enumerate(zip(run.history, run.alphas, strict=True), start=1):
        error = one.error if is_short(one.error) else decimal(one.error, S.Half)
        weight = with_decimal(_alpha(one.error), alpha) if are_short else decimal(alpha)
        rows.append([number, str(one.name), error, weight, run.training_error_after(number)])
    yield Table(["round $j$", "$h_j$", "$e_j$", maths("{alpha}_j", alpha=VOTE_WEIGHT), "training error"], rows)
    if count < run.rounds_asked:
        yield step("In round ${next}$ no rule has a weighted error below $½$, so the run ends.", next=count + 1)


def _weights(run: AdaBoostRun) -> Iterator[Block]:
    """The weights that each choice was made on, and the error of every rule under them."""
    rounds = range(min(len(run.proportions), _MOST_COLUMNS))
    header = [maths(f"D_({j + 1})") for j in rounds]
    first = "" if len(rounds) == len(run.proportions) else f", up to $D_({len(rounds)})$"
    if len(run.labels) <= _MOST_ROWS:
        yield step(f"The weights of the points are these{first}.")
        columns = [_shares(run.proportions[j], sum(run.proportions[j])) for j in rounds]
        yield Table(["$i$", *header], list(zip(range(1, len(run.labels) + 1), *columns, strict=True)))
    if 1 < len(run.mistakes) <= _MOST_ROWS:
        yield step(f"Each round takes the least entry in its column of the rules' weighted errors{first}.")
        used = run.proportions[: min(len(header), run.rounds_asked)]
        columns = [_shares([sum(compress(row, errs)) for errs in run.mistakes.values()], sum(row)) for row in used]
        yield Table(["rule", *header[: len(used)]], list(zip(map(str, run.mistakes), *columns, strict=True)))


def _margins(run: AdaBoostRun) -> Iterator[Block]:
    yield step(
        "The final rule predicts the sign of the vote $f$. The margin of a point is $y_i f(x_i)$, and one of $0$ or "
        "less counts as an error:",
        "f = (∑_(j = 1)^{count} {alpha}_j h_j)/(∑_(j = 1)^{count} {alpha}_j).",
        alpha=VOTE_WEIGHT,
        count=run.rounds,
    )
    points: dict[Expr, list[int]] = {}
    for number, margin in enumerate(run.margins, start=1):
        points.setdefault(margin, []).append(number)
    rising = sorted(points, key=by_value)
    if len(run.labels) <= _MOST_ROWS:
        yield step("The margins are these.")
        rows = [[points[margin], _margin(margin)] for margin in rising]
        yield Table(["points $i$", "margin"], rows)
    else:
        yield step("The margins run from ${low}$ to ${high}$.", low=_margin(rising[0]), high=_margin(rising[-1]))
    # Each factor is 1/cosh α, which spares multiplying long fractions.
    product = 1 / Mul(*(cosh(alpha, evaluate=False) for alpha in run.alphas))
    yield step(
        "So the training error is ${error}$. AdaBoost's guarantee for these rounds is that it is at most",
        "∏_(j = 1)^{count} 2 √(e_j (1 − e_j)) ≈ {product}.",
        error=run.training_error,
        count=run.rounds,
        product=decimal(product),
    )


def _margin(value: Expr) -> object:
    if value.is_Rational:
        return value
    if len(value.atoms(log)) == 2 and all(map(is_short, value.atoms(Rational))):
        return with_decimal(value, value)
    return decimal(value)
