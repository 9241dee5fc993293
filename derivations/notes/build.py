"""Run every derivation, and set them with the theorems and the figures in build/notes.pdf."""

import io
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from marginsym import theorem
from marginsym.render.writers.escapes import latex_text

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"


def require(program: str, debian: str, mac: str) -> None:
    if shutil.which(program) is None:
        sys.exit(
            f"{program} is missing. On Debian or Ubuntu: sudo apt-get install {debian}. On macOS: brew install {mac}."
        )


def require_tex() -> None:
    require("pdflatex", "texlive-latex-recommended", "--cask basictex")


def pdflatex(source: Path) -> str:
    """Compile a document beside its source, and return the log."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", source.name]
    done = subprocess.run(command, cwd=source.parent, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        sys.exit(f"pdflatex failed on {source}:\n{done.stdout[-1500:]}")
    return done.stdout


def run(script: Path) -> tuple[str, dict[str, Any]]:
    """What a script prints, and the names that it defines."""
    with redirect_stdout(io.StringIO()) as printed:
        names = runpy.run_path(str(script), run_name="__main__")
    return printed.getvalue(), names


def build(scripts: list[Path], outline: str, folder: Path) -> Path:
    """A script that the outline does not place goes at the end. Its figure is that of its first model or bound."""
    folder.mkdir(parents=True, exist_ok=True)
    placed, drawn = (re.findall(rf"^\\{macro}{{(\w+)}}", outline, re.MULTILINE) for macro in ("derivation", "figureof"))
    for name in re.findall(r"^\\theoremof{([\w-]+)}", outline, re.MULTILINE):
        (folder / f"theorem-{name}.tex").write_text(theorem(name).latex(), "utf-8")
    for script in scripts:
        fragment, names = run(script)
        title = latex_text(names["__doc__"].strip().rstrip("."))
        (folder / f"{script.stem}.tex").write_text(f"\\subsection{{{title}}}\n{fragment}", "utf-8")
        if script.stem in drawn:
            subject = next(value for value in names.values() if hasattr(type(value), "plot"))
            subject.plot().savefig(folder / f"{script.stem}-figure.pdf")
    others = [f"\\derivation{{{script.stem}}}" for script in scripts if script.stem not in placed]
    ending = [*[r"\section{Further examples}"] * bool(others), *others, r"\end{document}"]
    source = folder / "notes.tex"
    source.write_text(outline.replace(r"\end{document}", "\n".join(ending)), "utf-8")
    pdflatex(source)  # the first pass collects the contents and the references
    for width in re.findall(r"Overfull \\hbox \(([\d.]+)pt", pdflatex(source)):
        if float(width) > 5:
            sys.exit(f"a line is {width} pt too wide; see {source.with_suffix('.log')}")
    return source.with_suffix(".pdf")


if __name__ == "__main__":
    require_tex()
    notes = build(sorted(HERE.parent.glob("*.py")), (HERE / "outline.tex").read_text("utf-8"), BUILD / "notes")
    print(shutil.copy(notes, BUILD))
