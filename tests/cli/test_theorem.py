import json

from marginsym.cli.main import main
from marginsym.theorems.question import THEOREMS


def test_a_theorem_is_printed_in_the_readers_notation(capsys):
    assert main(["theorem", "excess-risk", "--format", "latex", "--margin-letter", "delta"]) == 0
    assert r"\delta = |2\eta - 1|" in capsys.readouterr().out.replace(r"\lvert ", "|").replace(r"\rvert", "|")


def test_a_model_gets_its_verdict(capsys):
    assert main(["theorem", "boundary", "1/2 + x^3/2", "--law", "x ~ U(0, 1)", "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["applies"] is False
    assert report["failed"] == ["(iv) The point x = 0 of S lies on the edge of the support."]


def test_the_help_and_an_unknown_name_list_the_theorems(capsys):
    assert main(["theorem", "pythagoras"]) == 2
    assert main(["theorem", "--help"]) == 0
    printed = capsys.readouterr()
    assert all(name in printed.err and name in "".join(printed.out.split()) for name in THEOREMS)
