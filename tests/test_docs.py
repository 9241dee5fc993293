"""The commands and links of the manual. Its Python examples run as doctests."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from marginsym.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text("utf-8") for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


COMMANDS = [
    pytest.param(page, line, id=f"{page.stem}-{index}")
    for page in PAGES
    for index, line in enumerate("".join(blocks(page, "sh")).splitlines())
    if line.startswith("marginsym ")
]


@pytest.mark.parametrize(("page", "line"), COMMANDS)
def test_each_command_runs(page, line, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "sheet.toml").write_text("".join(blocks(page, "toml")), "utf-8")
    (tmp_path / "answers.csv").write_text("".join(blocks(page, "csv")), "utf-8")
    monkeypatch.chdir(tmp_path)
    words = shlex.split(line, comments=True)
    status = main(words[1 : words.index(">") if ">" in words else None])
    out, err = capsys.readouterr()
    # The example sheet holds wrong answers on purpose.
    assert (status, err) == (int("examples/sheet.toml" in words), "")
    assert out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", PAGES[page], flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
