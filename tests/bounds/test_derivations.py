"""What the derivations and the command say."""

import json
import re
from inspect import signature

import pytest
from sympy import symbols, sympify

import marginsym
from marginsym import InvalidInput, explain, vc_margin_bound
from marginsym.cli.main import main

n, d, k, a, p = symbols("n d k a p")


def words(derivation):
    return " ".join(str(derivation).split())


def test_the_terms_come_in_the_order_of_the_proof():
    text = words(explain(vc_margin_bound, 10**8, 1, 0.5, 0.05, 500, 0.02))
    marks = ["Counting votes", "22817", "Uniform convergence", "0.2713", "Approximation", "0.08046", "0.95", "0.3717"]
    places = [text.index(mark) for mark in marks]
    assert places == sorted(places)
    assert "vacuous" not in text


def test_a_vacuous_bound_says_so_and_what_would_mend_it():
    text = words(explain(vc_margin_bound, 10**6, 1, 0.5, 0.05))
    assert "is vacuous" in text
    assert "6192987" in text


def test_a_total_just_below_one_does_not_show_as_one():
    assert "0.9999999" in repr(vc_margin_bound(6192987, 1, 0.5, 0.05))
    assert repr(vc_margin_bound(6192986, 1, 0.5, 0.05)).endswith("vacuous)")


def test_the_vote_length_keeps_its_letter_when_the_margin_changes_its_own():
    derivation = explain(vc_margin_bound, 10**8, 1, 0.5, 0.05)
    assert derivation.text(margin="Δ") == derivation.text()


@pytest.mark.parametrize(
    ("name", "arguments", "says"),
    [
        ("vc_margin_bound", (n, d, a, p, k), "is a hypothesis"),
        ("vc_margin_bound", (100, 1, 0.5, 0.05, 1, 1), "is vacuous"),
        ("vc_margin_bound", (100, 1, 1e-200, 0.05), "is vacuous"),
        ("vc_margin_bound_from_margins", ([0.9] * 100, 1, 0.05), "chosen after seeing"),
        ("vc_sample_size", (1, 1, 0.5, 0.05), "6192986"),
        ("vc_sample_size", (100, 1, 0.5, 0.05), "No smaller sample"),
        ("finite_class_bound", (500, 1000, 0.05), "√(ln(40000)/(2·500)) ≈ 0.1029"),
        ("adaboost_margin_bound", (0.45, 0, k), "0.99^(k/2)"),
        ("vc_bound", (1000, 3, 0.05), "Corollary 3.19"),
        ("rademacher_margin_bound", (n, d, a, p), "Corollary 7.6"),
        ("adaboost_margin_bound", ([0.25, 1 / 3], 0.1), "0.8930"),
        ("adaboost_margin_bound", ([0.25] * 50, a), "Theorem 7.7"),
        ("sauer_bound", (10, 3), "1 + 10 + 45 + 120 = 176"),
        ("sauer_bound", (n, n), "every subset"),
        ("margin_error", ([0.6, -0.2, 0.25], 0.25), "2/3"),
        ("compare_bounds", (n, d, a, p, k), "Rademacher"),
    ],
)
def test_every_function_explains_itself(name, arguments, says):
    question = getattr(marginsym, name)
    derivation = explain(question, *arguments)
    assert derivation.result == question(*arguments)
    assert says in words(derivation)
    assert derivation.latex().isascii()
    assert marginsym.latex(derivation.result)


@pytest.mark.parametrize(
    "name", ["vc_margin_bound", "vc_bound", "rademacher_margin_bound", "finite_class_bound", "compare_bounds"]
)
def test_a_symbol_replaces_our_letter_as_the_notation_does(name):
    question = getattr(marginsym, name)
    letters = {"n": "N", "d": "v", "gamma": "rho", "delta": "beta", "M": "K"}
    used = {key: letter for key, letter in letters.items() if key in signature(question).parameters}
    others = {"size": 7} if name == "finite_class_bound" else {}
    text = words(explain(question, **{key: symbols(letter) for key, letter in used.items()}, **others))
    assert not re.search(r"γ|δ|ₙ|\b[ndM]\b", text)
    numbers = {"n": 10**6, "d": 1, "gamma": 0.5, "delta": 0.05, "M": 100}
    text = explain(question, **{key: numbers[key] for key in used}, **others).text(**letters)
    assert "N = 10⁶" in text
    assert not re.search(r"γ|δ|ₙ|\b[ndM]\b", text)


def test_letters_that_clash():
    assert "n = k, d = k" in words(explain(marginsym.vc_bound, k, k, 0.05))
    text = " ".join(explain(marginsym.vc_bound, 100, 3, 0.05).text(n="d", complexity="h").split())
    assert "d = 100, v = 3" in text
    assert "Let h be" not in text
    assert "n = 3" not in explain(marginsym.vc_bound, n, 3, 0.05).text(d="n")
    with pytest.raises(InvalidInput, match="n and d need different letters"):
        marginsym.Notation(n="m", d="m")


def run(capsys, options):
    status = main(["bound", "--d", "1", "--gamma", "1/2", "--delta", "0.05", *options.split()])
    return status, "".join(capsys.readouterr())


def test_the_command_reads_numbers_as_people_write_them(capsys):
    (status, text), *others = (run(capsys, f"--n {size}") for size in ("100000000", "1e8", "10^8"))
    assert others == [(0, text)] * 2
    assert status == 0
    assert "M = 620" in text
    assert "Rademacher margin" in text


def test_the_command_prints_json(capsys):
    answers = json.loads(run(capsys, "--n 1e8 --M 500 --margin-error 2% --format json")[1])
    assert (answers["M"], answers["vc_dimension"], answers["vacuous"]) == ("500", "22817", False)
    assert float(sympify(answers["total"])) == pytest.approx(0.37173734486866436748)
    assert answers["decimals"]["total"] == pytest.approx(0.37173734486866436748)
    assert json.loads(run(capsys, "--target 1 --format json")[1]) == {"vc_sample_size": "6192987"}


@pytest.mark.parametrize(
    ("options", "status", "says"),
    [
        ("--n 1e8 --proof --standalone", 0, "Hoeffding"),
        ("--target 1", 0, "6192987"),
        ("--n 2239 --M 287", 2, "n ≥ 6090 would do"),
        ("--n many", 2, "--n:"),
        ("--target 1 --M 5", 2, "cannot go with"),
        ("", 2, "--n"),
        ("--n 10^400", 3, "10^300"),
    ],
)
def test_the_status_of_the_command(capsys, options, status, says):
    found, text = run(capsys, options)
    assert found == status
    assert says in text
