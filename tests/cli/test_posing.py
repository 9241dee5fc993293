"""Each way to pose a model, through a sheet and through options. The values are worked out by hand."""

import json

import pytest

from marginsym.cli.main import main

THREE = 'classes = { a = "x ~ U(0, 1)", b = "x ~ U(0, 2)", c = "x ~ U(0, 4)" }\n'
LINE = 'eta = "x"\nlaw = "x ~ U(0, 1)"\n'
TABLE = "table = { 1 = [0.5, { a = 0.2, b = 0.8 }], 3 = [0.5, { a = 1 }] }\n"


@pytest.mark.parametrize(
    ("keys", "answer"),
    [
        (THREE + 'ask = "bayes_risk"', "1/3"),
        (THREE + 'prior = { a = 0.5, b = 0.25, c = 0.25 }\nask = "posterior"\nlabel = "A"\nat = 0.5', "8/11"),
        (THREE + 'ask = "risk"\nrule = "a if x < 1, else c"', "5/12"),
        (THREE + 'ask = "risk"\nrule = { a = "x < 1", b = "x < 2", c = true }', "1/3"),
        (THREE + 'ask = "probability"\nevent = "x > 1"\ngiven = "c"', "3/4"),
        ('posteriors = { 1 = "x", 2 = "1 - x" }\nlaw = "x ~ U(0, 1)"\nask = "bayes_decision"\nat = 0.2', "2"),
        (LINE + 'reject_cost = 0.25\nask = "bayes_risk"', "3/16"),
        (LINE + 'half_margin = true\nask = "margin_cdf"\nt = 0.25', "1/2"),
        (LINE + 'loss = { go = { 0 = 1, 1 = 0 }, stay = { 0 = 0, 1 = 3 } }\nask = "bayes_risk"', "3/8"),
        (LINE + 'ask = "eta"', "x"),
        (LINE + 'false_negative_cost = 4\nask = "conditional_risk"\naction = 0\nat = 0.5', "2"),
        ('eta = 0.5\nfalse_negative_cost = 4\nask = "conditional_risk"\nlabel = 0', "2"),
        (TABLE + 'ask = "expectation"\nf = "x^2"', "5"),
        (TABLE + 'ask = "risk"\nrule = { 1 = "b", 3 = "a" }', "1/10"),
        (TABLE + 'ask = "probability"\nevent = [3]', "1/2"),
    ],
)
def test_a_sheet_poses_it(tmp_path, capsys, keys, answer):
    (sheet := tmp_path / "sheet.toml").write_text(f"[[exercise]]\n{keys}")
    main(["check", str(sheet), "--format", "json"])
    assert json.loads(capsys.readouterr().out) == [{"name": "1", "status": "solved", "answer": answer}]


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        (["--class", "a: x ~ U(0, 1)", "--class", "b: x ~ U(0, 2)", "--prior", "a: 0,2; b: 0,8"], "1/5"),
        (["--posterior", "a: x", "--posterior", "b = 1 - x", "--law", "x ~ U(0, 1)", "--reject-cost", "1/4"], "3/16"),
        (["x", "--law", "x ~ U(0, 1)", "--loss-of", "go: 0 = 1, 1 = 0", "--loss-of", "stay: 0 = 0, 1 = 3"], "3/8"),
    ],
)
def test_options_pose_it(capsys, options, answer):
    assert main(["derive", *options, "--ask", "bayes_risk", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["bayes_risk"] == answer


def test_the_questions_are_listed_with_their_options(capsys):
    assert main(["questions"]) == 0
    listed = capsys.readouterr().out
    assert "probability --event [--given]" in listed
    assert "sauer_bound --n --d" in listed
