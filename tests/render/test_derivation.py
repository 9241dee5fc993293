"""Whole derivations: explain, the three formats, the notation, and what pdflatex makes of them."""

import re
import shutil
import subprocess

import pytest
from sympy import FiniteSet, Interval, Piecewise, Rational, S, Symbol, atanh, cos, erf, expand, log, sqrt, symbols
from sympy.stats import Binomial

from marginsym import Derivation, InvalidInput, Model, Notation, Unsupported, explain, latex, plain_text, set_notation
from marginsym.answering import explainable
from marginsym.exact.balls.implicit import Root
from marginsym.steps import Evaluated, Heading, Role, Table, Worked, step

x, t = symbols("x t")
a, b, c = symbols("a b c", positive=True)
AWKWARD = '50%_a&b $x$ \\input{y} ~^#[l](u) <b>*é*|ß Ж中 --`"\n\nend'


@explainable
def double(value):
    def steps():
        yield Heading("Doubling")
        yield step("Add ${v}$ to itself:", "{v} + {v} = {total}.", v=value, total=2 * value)
        yield Heading("Again")
        yield step("Add ${v}$ to itself:", "{v} + {v} = {total}.", v=value, total=2 * value)

    return Worked(2 * value, steps)


class Owner:
    time_limit = 0.05

    @explainable
    def answer(self, more=0):
        return Worked(42 + more)

    @explainable
    def endless(self):
        def steps():
            while True:
                yield from ()

        return Worked(0, steps)

    def _worked_example(self, rule=None):
        return Worked(rule, lambda: [step("The rule is {rule}.", rule=rule)])


def derivation(*blocks):
    return Derivation(None, blocks)


def test_a_repeated_step_goes_and_its_heading_with_it():
    explained = explain(double, 3)
    assert explained.result == 6
    assert str(explained) == "Doubling\n--------\n\nAdd 3 to itself:\n\n    3 + 3 = 6."
    assert explained.latex() == "\\paragraph{Doubling.}\nAdd $3$ to itself:\n\\[\n3 + 3 = 6.\n\\]"
    assert explained._repr_markdown_() == "### Doubling\n\nAdd $3$ to itself:\n\n$$\n3 + 3 = 6.\n$$"
    assert repr(explained) == "<Derivation of 6 in 1 step>"


def test_each_supposition_keeps_its_own_steps():
    even, odd = (
        step("Suppose that $k$ is even.").that(Role.OPENS_CASE),
        step("Suppose that $k$ is odd.").that(Role.OPENS_CASE),
    )
    general, same = step("The margin is $|x|$."), step("There are no ties.")
    blocks = [general, even, step("It touches."), general, same, odd, step("It crosses."), same, even, same]
    assert explain(explainable(lambda: Worked(0, lambda: blocks))).steps == (*blocks[:3], *blocks[4:-2])


def test_a_case_that_stands_for_others_is_told_once_and_keeps_saying_so():
    odd, others = (
        step("Suppose that $k$ is odd.").that(Role.OPENS_CASE),
        step("A similar argument gives the same result when $k$ is even.").that(Role.EXTENDS_CASE),
    )
    first, second = step("It crosses."), step("There are no ties.")
    blocks = [odd, first, others, odd, first, second, others, odd, first, others]
    assert explain(explainable(lambda: Worked(0, lambda: blocks))).steps == (odd, first, second, others)


def test_half_a_sentence_is_never_dropped():
    blocks = [step("Here", "x = 0,"), step("so it is small."), step("Here", "x = 0,"), step("so it is a tie.")]
    assert explain(explainable(lambda: Worked(0, lambda: blocks))).steps == tuple(blocks)


def test_a_definition_waits_for_the_end_of_the_sentence():
    text = str(derivation(step("We have", "p = {v},", v=erf(t / sqrt(2))), step("which rises.")))
    assert text.endswith("which rises. Here Φ is the standard normal distribution function.")


def test_cases_too_long_for_a_brace_become_equations():
    formula = expand((1 + x / 2 - sqrt(2) * t) ** 6)
    source = derivation(step("", "F = {v}.", v=Piecewise((0, t < 0), (formula, t < 1), (1, True)))).latex()
    assert "cases" not in source and source.count("F &=") == 3
    assert r"\text{if }0 \le t < 1," in source


def test_methods_and_models_are_explained():
    assert str(explain(Owner().answer, more=1)) == "The answer is 43."
    assert str(explain(Owner(), rule="mine")) == "The rule is mine."


def test_steps_are_built_within_the_owners_time_limit():
    with pytest.raises(Unsupported, match="time limit"):
        explain(Owner().endless)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((S.Half,), "without calling it"), ((x,), "without calling it"), ((len,), "len has no")],
)
def test_what_is_no_question_is_refused(arguments, message):
    with pytest.raises(InvalidInput, match=message):
        explain(*arguments)


def test_a_root_is_named_once_and_its_decimal_given_once():
    root = Root(cos(x) - x, x, S(0), S(1))
    text = str(derivation(step("We find", "s = {r}.", r=Evaluated(root)), step("So ${r}$ it is.", r=2 * root)))
    assert text == "We find\n\n    s = r₁ ≈ 0.7391.\n\nHere r₁ is the root of cos x = x in (0, 1). So 2r₁ it is."


def test_roots_of_one_equation_share_a_sentence():
    roots = [Root(cos(x) - x**2, x, S(low), S(low + 1)) for low in (-1, 0)]
    text = " ".join(str(derivation(step("Take {roots}.", roots=roots))).split())
    assert text.endswith("r₁ ≈ −0.8241 and r₂ ≈ 0.8241 are the roots of cos x = x² in (−1, 0) and (0, 1).")


def test_phi_is_introduced_once():
    value = erf(t / sqrt(2))
    assert str(derivation(step("So ${v}$.", v=value), step("Or ${v}$.", v=value))).count("standard normal") == 1


RULE = derivation(step("Predict $⊖$ or $⊕$."), step("Then", "P(M ≤ t) ≤ E[η]·t^α."), step("That is all."))


def test_notation_per_call_and_once_for_all():
    changes = {"eta": "p", "margin": r"\delta", "exponent": "β", "probability": r"\mathbb{P}", "labels": "±1"}
    wanted = ["Predict $-1$ or $+1$.", r"\mathbb{P}(\delta \le t) \le \mathbb{E}[p] \cdot t^{\beta}."]
    assert all(part in RULE.latex(**changes) for part in wanted)
    assert "Predict $0$ or $1$." in RULE.latex()
    before = set_notation(Notation(**changes))
    try:
        assert all(part in RULE.markdown() for part in wanted)
        assert r"\Pr(\delta" in RULE.latex(probability=r"\Pr")
    finally:
        set_notation(before)


def test_detail_and_environment():
    blocks = [step("Recall this."), step("First", "a = 1."), step("Next", "b = 2,"), step("so we are done.")]
    assert derivation(*blocks).text(detail="brief") == str(derivation(*blocks[1:]))
    wanted = "\\begin{proof}\nNext\n\\[\nb = 2,\n\\]\nso we are done.\n\\end{proof}"
    assert derivation(*blocks).latex(detail="result", environment="proof") == wanted


@pytest.mark.parametrize(
    "changes", [{"eta": "two"}, {"margin": "eta"}, {"labels": "a/b"}, {"environment": "a}b"}, {"colour": "red"}]
)
def test_a_wrong_notation_is_refused(changes):
    with pytest.raises(InvalidInput, match=next(iter(changes))):
        RULE.latex(**changes)


def awkward_blocks():
    values = {"text": AWKWARD, "symbol": Symbol(AWKWARD), "labels": frozenset({AWKWARD, 1})}
    return step("Take {text}.", "{symbol}^2 ∈ {labels}.", **values), Table(["label", "$|x|$"], [[AWKWARD, abs(x)]])


def test_user_text_is_inert_in_markdown():
    prose, display, table = derivation(*awkward_blocks()).markdown().split("\n\n")
    signs = r"${\$}$", r"${\backslash}$"
    assert [prose.count(sign) for sign in signs] == [2, 1]
    assert not re.search(r"[$*_<\[`|]", re.sub(r"\\.", "", prose.replace(signs[0], "").replace(signs[1], "")))
    assert display.replace(r"\$", "").count("$") == 4 and "<" not in display
    assert [line.count("|") for line in table.splitlines()] == [3, 3, 3]


def test_signs_in_a_label_stand_outside_its_text_in_markdown():
    formula = derivation(step("${labels}$", labels=frozenset({"<30%"}))).markdown()
    assert formula == r"$\{{{\lt}\text{30}{\%}}\}$"


@pytest.mark.parametrize(("name", "written"), [("1. a", r"1\. a"), ("- a", r"\- a"), ("1.5", "1.5"), ("-1", "-1")])
def test_a_label_starts_no_list_in_markdown(name, written):
    assert derivation(step("{name}", name=name)).markdown() == written


def test_a_long_table_is_cut_short():
    lines = str(derivation(Table(["$j$"], [[j] for j in range(5000)]))).splitlines()
    assert len(lines) < 20 and lines[-3].strip() == "4999" and lines[-1] == "The full table has 5000 rows."


def test_a_very_long_number_shows_its_ends_and_its_length():
    long = Rational(123456 * 10**4994 + 654321)
    assert plain_text(long) == "⟨123456…654321 (5000 digits)⟩"
    for value in (long**x * x + 3**x, Interval(1 / long, long), log(long) + x**long, {int(long): 1}):
        assert "(5000 digits)" in latex(value) and len(plain_text(value)) < 100
    assert str(10**199 + 1) == plain_text(10**199 + 1)


def test_a_long_answer_is_cut_short_inside_another():
    risk = Model(x / 1000, Binomial(x, 1000, 0.12345)).bayes_risk()
    assert plain_text([risk]) == plain_text(risk) and len(plain_text({"risk": Evaluated(risk)})) < 1000


def long_blocks():
    polynomial = expand((1 + x / 2 - sqrt(2) * t) ** 5)
    gaussian = sum(erf((j * a / b + b * atanh(t) / a) / sqrt(2)) / j for j in range(1, 5))
    limit = (a + b + c) / (1 + a * b * c + a**2)
    values = [
        polynomial,
        sqrt(polynomial) / (1 + x),
        log(1 + polynomial) * (2 + polynomial),
        Piecewise((0, t < 0), (gaussian, t < Rational(1, 4)), (1, True), evaluate=False),
        Piecewise((0, t < 0), (gaussian, (t < limit) & (a < b + c) & (polynomial > 1)), (1, True), evaluate=False),
        Evaluated(FiniteSet(*(sqrt(j) + log(j) / 7 for j in range(2, 20)))),
        Rational(3**300, 7**200),
    ]
    yield from (step("We have ${v}$, so", "P(0 < M ≤ t) = {v} ≤ 1.", v=value) for value in values)
    yield Table(list("abcdefghij"), [[Evaluated(sqrt(j)) for j in range(9)] + [polynomial]])


def test_alternatives_break_before_their_inequalities_do():
    wide = sum(sqrt(j * t) / j for j in (2, 3, 5))
    condition = ((x >= -wide) & (x <= -wide / 2)) | ((x >= wide / 2) & (x <= wide))
    first, second = str(derivation(step("", "{condition}.", condition=condition))).splitlines()
    assert first.count("≤") == second.count("≤") == 2 and second.split()[0] == "or"


def test_a_long_inequality_breaks_at_a_relation():
    wide = sum(sqrt(j * t) / j for j in (2, 3, 5, 7, 11, 13))
    first, second = str(derivation(step("", "{low} ≤ x ≤ {high}.", low=-wide, high=wide))).splitlines()
    assert first.endswith("≤ x") and second.split()[0] == "≤"


def test_a_short_result_shares_the_line_of_its_sum():
    chain = step("", "R = {long} = 1/4 + 1/8 = 3/8.", long=expand((1 + x) ** 10))
    assert str(derivation(chain)).splitlines()[-1].strip() == "= 1/4 + 1/8 = 3/8."


def test_long_displays_fit_a_terminal():
    assert max(map(len, str(derivation(*list(long_blocks())[:-1])).splitlines())) <= 100


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("standalone", [True, False])
def test_pdflatex_sets_no_line_too_wide(tmp_path, standalone):
    blocks = [*long_blocks(), *(awkward_blocks() if standalone else ())]
    source = derivation(*blocks).latex(standalone, environment="solution" if standalone else None)
    if not standalone:
        source = (
            f"\\documentclass{{article}}\\usepackage{{amsmath,amssymb}}\\begin{{document}}{source}\\end{{document}}"
        )
    (tmp_path / "notes.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "-halt-on-error", "notes.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=60)
    assert run.returncode == 0, run.stdout[-1500:]
    assert max(map(float, re.findall(r"Overfull \\hbox \(([\d.]+)pt", run.stdout)), default=0) <= 5
