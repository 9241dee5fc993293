"""The statement of the boundary theorem, and its proof in four steps."""

from __future__ import annotations

from collections.abc import Iterator

from marginsym.narration.boundary.phrases import LETTERS
from marginsym.steps import Block, Heading, maths
from marginsym.theorems.record import Convention


def _letters(words: Convention) -> dict[str, object]:
    """The threshold, and the `size` of the margin's coefficient."""
    slope = "c" if words.costs else "" if words.half else "2"
    size = maths(slope + "|{a}(s)|", a=LETTERS["a"])
    return {"level": maths("θ" if words.costs else "½"), "size": size, "a": LETTERS["a"], "u": LETTERS["u"]}


def statement(words: Convention) -> Iterator[Block]:
    margin = "$M = c|η − θ|$, where the costs set $c > 0$ and the threshold $θ$" if words.costs else "${margin}$"
    yield words.step(
        "Let there be two labels and two actions, $η({x}) = P(Y = ⊕ | {X} = {x})$, and the margin "
        f"{margin}. Let $S$ be the set of the points of the support of ${{X}}$ at which $η = {{level}}$. Suppose that "
        "(i) the support is compact; (ii) $η$ is continuous on it; (iii) $S$ is a nonempty smooth hypersurface; (iv) "
        "$S$ lies in the interior of the support; (v) near $S$, the law of ${X}$ has a continuous and positive density "
        "$q$; and (vi) each connected piece of $S$, with a unit normal $ν$, has an integer order $m ≥ 1$ and a "
        "continuous coefficient ${a}$ that is nowhere $0$, such that",
        "η(s + {u}ν(s)) − {level} = {a}(s){u}^m + o(|{u}|^m)  as {u} → 0,",
        **_letters(words),
    )
    yield words.step(
        "uniformly in $s$. Let $k$ be the largest order, $S_k$ the union of the pieces of that order, and $σ$ the "
        "surface measure. Then, as $t ↓ 0$,",
        "P(M ≤ t) ~ 2t^(1/k) ∫_(S_k) q(s)·({size})^(−1/k) dσ(s),",
        **_letters(words),
    )
    yield words.step("where on the line $S$ is a finite set, and the integral is a sum over the points of $S_k$.")


def proof(words: Convention) -> Iterator[Block]:
    letters = _letters(words)
    yield words.step(
        "By (i) and (ii), $S$ is compact, so it has finitely many pieces. By (iii) and the tubular neighbourhood "
        "theorem, for all small $r > 0$ the map $(s, {u}) ↦ s + {u}ν(s)$ is a diffeomorphism from $S × (−r, r)$ onto "
        "an open tube $T$ around $S$. In these coordinates the volume element is $J(s, {u}) ⅆ{u} ⅆσ(s)$, where $J$ is "
        "continuous and $J(s, 0) = 1$. By (iv) and (v), we may take $r$ so small that $T$ lies in the support, and "
        "that $w = qJ$ is continuous and bounded on it.",
        **letters,
    )
    yield Heading("Step 1: the gap off the tube")
    yield words.step(
        "The support less $T$ is compact, and $M$ is continuous and positive there. So $M ≥ Δ$ there, for some $Δ > 0$ "
        "that depends on $r$. For $t < Δ$, the probability $P(M ≤ t)$ is therefore the sum of the masses of "
        "${{M ≤ t}}$ in the tubes around the pieces. Fix one piece $S′$, of order $m$, and call its mass $F(t)$."
    )
    yield Heading("Step 2: two-sided bounds within the tube")
    yield words.step(
        "Put $b(s) = {size}$. It is continuous and positive on a compact set, so it has a least value $β > 0$. By "
        "(vi), $M(s, {u})/(b(s)|{u}|^m) → 1$ as ${u} → 0$, uniformly in $s$. So we may suppose that $r$ was chosen so "
        "small that, throughout the tube of each piece,",
        "½ b(s)|{u}|^m ≤ M(s, {u}) ≤ 2b(s)|{u}|^m.",
        **letters,
    )
    yield Heading("Step 3: scaling")
    yield words.step(
        "In the integral for $F(t)$, let the new variable $v$ be given by ${u} = t^(1/m) v$. With the integrand taken "
        "as $0$ where $|{u}| ≥ r$,",
        "F(t)/t^(1/m) = ∫_(S′) ∫_(−∞)^∞ 𝟙{{M(s, t^(1/m) v) ≤ t}}·w(s, t^(1/m) v) dv dσ(s).",
        **letters,
    )
    yield Heading("Step 4: dominated convergence")
    yield words.step(
        "For fixed $s$ and $v$, as $t ↓ 0$, we have $M(s, t^(1/m) v)/t → b(s)|v|^m$ and $w(s, t^(1/m) v) → q(s)$. So "
        "the integrand tends to $𝟙{{b(s)|v|^m ≤ 1}}·q(s)$, except perhaps at the two $v$ with $b(s)|v|^m = 1$. It is "
        "bounded, and by the lower bound of Step 2 it is $0$ unless $|v|^m ≤ 2/β$. As $S′$ has finite area, dominated "
        "convergence gives",
        "F(t)/t^(1/m) → ∫_(S′) 2b(s)^(−1/m) q(s) dσ(s),",
    )
    yield words.step(
        "which is finite and positive. A piece of order $m < k$ thus has the mass $O(t^(1/m)) = o(t^(1/k))$, and "
        "adding up the pieces of order $k$ gives the formula. $□$"
    )
