"""Sample sizes, bounds and runs in `check`, in sheets and in the command."""

import json
import shlex

import pytest
from sympy import Rational, Symbol, log, sqrt

from marginsym import InvalidInput, adaboost, adaboost_margin_bound, check, finite_class_bound, sample_size
from marginsym.cli.main import main

n, T = Symbol("n", positive=True, integer=True), Symbol("T", positive=True, integer=True)
eps, delta = Symbol("epsilon", positive=True), Symbol("delta", positive=True)
RUN = {"left": [1, 1, -1, -1, -1, -1], "right": [-1, -1, -1, -1, -1, 1], "all": [1] * 6}, [1, 1, -1, -1, -1, 1], 3


@pytest.mark.parametrize(
    ("answer", "part", "status"),
    [
        ("0", None, "correct"),
        ("1/6", "training_error", "incorrect"),
        ("1/6, 1/5 and 3/16", "errors", "correct"),
        (r"$\left(\frac16, \frac15, \frac{3}{16}\right)$", "errors", "correct"),
        ("(1/6), (1/5), (3/16)", "errors", "correct"),
        ("1/6 1/5 3/16", "errors", "correct"),
        ([Rational(1, 6), 0.2, 3 / 16], "errors", "correct"),
        ("1/5, 1/6, 3/16", "errors", "incorrect"),
        ("1/6, 1/5", "errors", "incorrect"),
        ("[0,80; 0,69; 0,73]", "alphas", "rounded"),
        ("ln(5)/2, ln 2, ½ ln(13/3)", "alphas", "correct"),
        ("ln 2", "alphas 2", "correct"),
        ("ln 4", "alphas 2", "incorrect"),
        ("0.1, 0.1, 0.1, 0.1, 0.1, 0.5", "weights 2", "correct"),
        ("ln(52/15)/ln(260/3)", "margins 6", "correct"),
        ("left, right, all", "chosen", "correct"),
        ("['left', 'right', 'all']", "chosen", "correct"),
        ("left, all, right", "chosen", "incorrect"),
        ("right", "chosen 2", "correct"),
    ],
)
def test_a_run(answer, part, status):
    assert check(answer, adaboost, *RUN, part=part).status == status


def test_a_list_names_the_entry_at_fault_and_gives_nothing_away():
    reason = check("1/6, 1/5, 1/4", adaboost, *RUN, part="errors").reason
    assert reason.startswith("Entry 3")
    assert "3/16" not in reason
    assert "3/16" in check("1/6, 1/5, 1/4", adaboost, *RUN, part="errors", reveal=True).reason
    for part, says in [("weights", "weights 2"), ("errors 4", "from 1 to 3"), ("votes", "part must be")]:
        with pytest.raises(InvalidInput, match=says):
            check("1", adaboost, *RUN, part=part)


@pytest.mark.parametrize(
    ("answer", "arguments", "keywords", "status"),
    [
        ("738", (sqrt(log(40) / (2 * n)), 0.05, n), {}, "correct"),
        ("N = 738", ("sqrt(ln(40)/(2n))", 0.05), {}, "correct"),
        ("n ≥ 738", ("sqrt(ln(40)/(2n))", 0.05), {}, "correct"),
        (r"$n \geq 737$", ("sqrt(ln(40)/(2n))", 0.05), {}, "incorrect"),
        ("737", ("sqrt(ln(40)/(2n))", 0.05), {}, "incorrect"),
        ("∞", ("1 + 1/n", 1), {}, "correct"),
        ("⌈ln(40)/(2ε²)⌉", ("sqrt(ln(40)/(2n))", eps), {}, "correct"),
        ("ln(40)/(2ε²)", ("sqrt(ln(40)/(2n))", eps), {}, "incorrect"),
        ("ceil((ln 2 - ln δ)/(2ε²))", ("sqrt(ln(2/δ)/(2n))", "ε"), {"assume": "ε > 0, 0 < δ < 1"}, "correct"),
        ("ceil(ln(1/δ)/(2ε²))", ("sqrt(ln(2/δ)/(2n))", "ε"), {"assume": "ε > 0, 0 < δ < 1"}, "incorrect"),
        ("ceil(ln(20/δ)/(2ε²))", (finite_class_bound(n, 10, delta), eps, n), {}, "correct"),
    ],
)
def test_a_sample_size(answer, arguments, keywords, status):
    assert check(answer, sample_size, *arguments, **keywords).status == status


def test_the_new_bounds():
    assert check("0.103", finite_class_bound, 500, 1000, 0.05, error=0.1, part="deviation").status == "rounded"
    assert check("(2 sqrt(1/4 - ε^2))^T", adaboost_margin_bound, Rational(1, 2) - eps, 0, rounds=T).status == "correct"
    assert check("(1 - 4ε^2)^T", adaboost_margin_bound, Rational(1, 2) - eps, 0, rounds=T).status == "incorrect"


SHEET = """
[[exercise]]
ask = "sample_size"
bound = "sqrt(ln(2/δ)/(2m))"
target = "ε"
n = "m"
assume = ["ε > 0", "0 < δ < 1"]
answer = "⌈ln(2/δ)/(2ε²)⌉"

[[exercise]]
ask = "adaboost"
votes = { left = [1, 1, -1, -1, -1, -1], right = "- - - - - +", all = "++++++" }
labels = "1, 1, -1, -1, -1, 1"
rounds = 3
part = "errors"
answer = ["1/6", 0.2, "3/16"]

[[exercise]]
ask = "finite_class_bound"
n = 500
size = 1000
delta = 0.05
answer = 0.103

[[exercise]]
ask = "adaboost_margin_bound"
errors = 0.45
gamma = 0
rounds = "T"
answer = "0.99^(T/2)"

[[exercise]]
ask = "adaboost"
votes = { a = "+ + - -", b = "+ - - +" }
labels = "+ + - +"
rounds = 2
part = "chosen"

[[exercise]]
ask = "adaboost"
votes = "+ +"
labels = "+ +"
rounds = 2
"""


def test_a_sheet(tmp_path, capsys):
    (path := tmp_path / "sheet.toml").write_text(SHEET, encoding="utf-8")
    main(["check", str(path), "--format", "json"])
    rows = json.loads(capsys.readouterr().out)
    assert [row["status"] for row in rows] == ["correct", "correct", "rounded", "correct", "solved", "invalid"]
    assert rows[4]["answer"] == ["a", "b"]
    for options in ([], ["--format", "latex"], ["--solve", "--format", "markdown"]):
        assert main(["check", str(path), *options]) == 2
        assert "unsupported" not in "".join(capsys.readouterr())


VOTES = "--ask adaboost --vote 'a: + + - -' --vote '+ - - +' --y '+ + - +' --rounds 2"


@pytest.mark.parametrize(
    ("options", "status", "says"),
    [
        ("--ask sample_size --bound 'sqrt(ln(40)/(2n))' --target 5%", 0, "N = 738"),
        ("--ask sample-size --bound 0.99^(T/2) --target 0.001 --n T --format json", 0, '"sample_size": "1375"'),
        ("--ask finite_class_bound --n 500 --size 1000 --delta 0.05 --letter n=m", 0, "m = 500"),
        ("--ask adaboost_margin_bound --errors '1/4, 1/4' --gamma 0 --format json", 0, '"total": "3/4"'),
        ("--ask adaboost_margin_bound --errors 0.45 --gamma 0 --rounds T", 0, "(99/100)^(T/2)"),
        ("--ask margin_error --margins '-0.2 0.5 0.9' --gamma 0.5", 0, "= 2/3"),
        (VOTES, 0, "½ ln 5"),
        (VOTES + " --format json", 0, '"h2"'),
        (VOTES + " --vote 'a: + + + +'", 2, "two rules have the name a"),
        (VOTES + " --vote 'c: + 0 + +'", 2, "must be 1 or -1"),
        ("--ask adaboost --rounds 2", 2, "needs --vote and --y"),
        ("--ask sauer_bound --n 5 --d 2 --plot no.pdf", 2, "has no figure"),
        ("--ask sauer_bound --n 5 --d 2 --letter q=m", 2, "has no q"),
        ("--n 500 --size 1000", 2, "--size needs --ask"),
        ("--n 500 --d 1", 2, "needs --gamma and --delta"),
    ],
)
def test_the_command(capsys, options, status, says):
    assert main(["bound", *shlex.split(options)]) == status
    assert says in "".join(capsys.readouterr())


def test_the_command_saves_the_figure_of_a_run(tmp_path):
    assert main(["bound", *shlex.split(VOTES), "--plot", str(tmp_path / "margins.pdf")]) == 0
    assert (tmp_path / "margins.pdf").read_bytes().startswith(b"%PDF")
