"""The options that pose a model or give a question its arguments. Each stands for a key of a sheet."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace, _ActionsContainer
from collections.abc import Iterable
from typing import Any

from marginsym.errors import InvalidInput, brief
from marginsym.questions.arguments import ARGUMENTS, Form

# Where the option is not the key itself. --labels belongs to the notation.
_OPTIONS = {
    "ties": "--no-ties",
    "votes": "--vote",
    "labels": "--y",
    "classes": "--class",
    "posteriors": "--posterior",
    "loss_table": "--loss-of",
}
_PLAIN_KEYS = (
    *("law", "class0", "class1", "assume", "half_margin", "time_limit"),
    *("false_positive_cost", "false_negative_cost", "reject_cost"),
)


def option_for(key: str) -> str:
    """The option that stands for a keyword of the library."""
    return _OPTIONS.get(key) or f"--{key.replace('_', '-')}"


def add_model_arguments(parser: ArgumentParser) -> None:
    model = parser.add_argument_group("the model")

    def add(key: str, value: str, summary: str, action: str = "store") -> None:
        model.add_argument(option_for(key), dest=key, metavar=value, action=action, help=summary)

    model.add_argument("eta", nargs="?", help="P(Y=1 | X=x), in plain, LaTeX or Unicode maths")
    model.add_argument("--eta", dest="named_eta", metavar="ETA", help="the same, as an option")
    add("posteriors", "LABEL:FORMULA", "in place of eta, such as 'a: x^2'; repeat it for each label", "append")
    add("law", "LAW", "a law such as 'x ~ Uniform(-1, 1)'; repeat it for each feature", "append")
    add("class0", "LAW", "in place of eta, a law of X given Y=0", "append")
    add("class1", "LAW", "a law of X given Y=1", "append")
    add(
        "classes",
        "LABEL:LAW",
        "for any classes, such as 'a: x ~ N(0, 1)'; repeat it for each class and feature",
        "append",
    )
    add("prior", "PRIOR", "P(Y=1), or 'a: 1/2, b: 1/4, c: 1/4' (default: equal)")
    add("false_positive_cost", "COST", "of predicting 1 when Y=0 (default: 1)")
    add("false_negative_cost", "COST", "of predicting 0 when Y=1 (default: 1)")
    add("loss_table", "ACTION:COSTS", "such as 'treat: ill = 0, well = 1'; repeat it for each action", "append")
    add("reject_cost", "COST", "adds the action 'reject', at this cost")
    model.add_argument("--half-margin", action="store_const", const=True, help="M is |eta - 1/2|")
    add("assume", "FACT", "such as 'a > 0' or 'k positive integer'", "append")
    add("time_limit", "SECONDS", "for one question, or 'none' (default: 15)")


def model_keys(options: Namespace) -> dict[str, Any]:
    """The model that the options pose, as an exercise of a sheet would."""
    if None not in (options.eta, options.named_eta):
        raise InvalidInput("eta is given twice")
    keys = given_keys(options, ["eta", "prior", *_PLAIN_KEYS])
    if options.named_eta is not None:
        keys["eta"] = options.named_eta
    if re.search("[:=]", options.prior or ""):
        keys["prior"] = _by_name("prior", _entries(options.prior))
    if options.posteriors:
        keys["posteriors"] = _by_name("posteriors", options.posteriors)
    if options.loss_table:
        rows = _by_name("loss_table", options.loss_table)
        keys["loss_table"] = {action: _by_name("loss_table", _entries(row)) for action, row in rows.items()}
    for text in options.classes or ():
        [(label, law)] = _by_name("classes", [text]).items()
        keys.setdefault("classes", {}).setdefault(label, []).append(law)
    return keys


def add_question_arguments(group: _ActionsContainer, keys: Iterable[str]) -> None:
    for key in keys:
        form, summary = ARGUMENTS[key][:2]
        settings: dict[str, Any] = {"dest": key, "help": summary.replace("%", "%%")}
        if form is Form.FLAG:
            settings |= {"action": "store_const", "const": False}
        elif form in (Form.TEXTS, Form.VOTES):
            settings["action"] = "append"
        elif form is Form.NUMBERS:
            settings["type"] = _entries
        group.add_argument(*dict.fromkeys([option_for(key), option_for(key).lower()]), **settings)


def given_keys(options: Namespace, keys: Iterable[str]) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(options, key)) is not None}


def _entries(text: str) -> list[str]:
    """With semicolons between them, the numbers may have decimal commas."""
    return re.split(r"\s*;\s*" if ";" in text else r"\s*,\s*" if "," in text else r"\s+", text.strip())


def _by_name(key: str, texts: Iterable[str]) -> dict[str, str]:
    """From texts such as `a: 1/2` or `a = 1/2`."""
    found: dict[str, str] = {}
    for text in texts:
        named = re.fullmatch(r"\s*([^:=~]+?)\s*[:=](.*)", text, re.S)
        if named is None:
            raise InvalidInput(f"{option_for(key)}: '{brief(text.strip(), 40)}' must start with a name and a colon")
        if named[1] in found:
            raise InvalidInput(f"{option_for(key)}: {brief(named[1], 40)} is given twice")
        found[named[1]] = named[2].strip()
    return found
