import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from marginsym.cli import derive
from marginsym.cli.main import main

BOUND = ["bound", "--n", "1e8", "--d", "1", "--gamma", "1/2", "--delta", "0.05"]


@pytest.mark.parametrize("arguments", [[], ["--help"], ["--version"], ["derive", "-h"], ["bound", "--help"]])
def test_help_and_version_load_no_mathematics(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "marginsym", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"sympy", "flint", "mpmath", "lark"}
    assert (f"marginsym {version('marginsym')}" if "--version" in arguments else "usage: marginsym") in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["derve"], "invalid choice"),
        (["derive", "x", "--lwa", "x"], "unrecognized arguments"),
        (["derive", "x", "--format", "pdf"], "invalid choice"),
        (["derive", "x", "--format", "json", "--standalone"], "--standalone"),
        ([*BOUND, "--detail", "some"], "detail must be one of"),
    ],
)
def test_wrong_usage_is_one_line(capsys, arguments, cause):
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


@pytest.mark.parametrize(("error", "status", "lines"), [(KeyboardInterrupt(), 130, 0), (KeyError("a\nb"), 3, 1)])
def test_no_traceback(capsys, monkeypatch, error, status, lines):
    def fail(options):
        raise error

    monkeypatch.setattr(derive, "run", fail)
    assert main(["derive"]) == status
    assert capsys.readouterr().err.count("\n") == lines


@pytest.mark.parametrize("arguments", [BOUND, ["--version"]])
def test_a_closed_pipe_ends_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "marginsym", *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_output_is_utf8_in_any_locale():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run([sys.executable, "-m", "marginsym", *BOUND], capture_output=True, env=environment, check=True)
    assert "δ" in done.stdout.decode()


def test_eta_may_be_an_option_and_is_not_taken_for_its_letter(capsys):
    assert main(["derive", "--eta", "x", "--law", "x ~ uniform on [0, 1]", "--ask", "bayes_risk", "--format=json"]) == 0
    assert '"1/4"' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("law", "advice"),
    [("x ~ U(0, 1), y ~ U(0, 1)", "on its own"), ("x ~ Exp(rate=2)", "in order"), ("U(0, 1)", "name of its feature")],
)
def test_a_law_in_another_form_gets_advice(capsys, law, advice):
    assert main(["derive", "1/2", "--law", law]) == 2
    assert advice in capsys.readouterr().err
