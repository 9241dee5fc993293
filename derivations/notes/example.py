"""Rebuild docs/example.png: one derivation, typeset as it is printed, beside the model's plot."""

import subprocess

from sympy import symbols
from sympy.stats import Uniform

from derivations.notes.build import BUILD, HERE, pdflatex, require, require_tex
from marginsym import Model, explain

PAGE = r"""\documentclass{article}
\usepackage{amsmath,amssymb,graphicx}
\hoffset=-1in \voffset=-1in
\begin{document}
\setbox0\vbox{\kern14pt\hbox{\kern14pt
\begin{minipage}{375pt}
%s
\end{minipage}\kern22pt
\begin{minipage}{400pt}\includegraphics[width=\linewidth]{plot}\end{minipage}\kern10pt}\kern14pt}
\pdfpagewidth=\wd0 \pdfpageheight=\ht0
\shipout\box0
\end{document}
"""

if __name__ == "__main__":
    require_tex()
    require("pdftoppm", "poppler-utils", "poppler")
    x, t = symbols("x t")
    m = Model(1 / 2 + x**2 / 8, Uniform(x, -1, 1))
    folder = BUILD / "example"
    folder.mkdir(parents=True, exist_ok=True)
    figure = m.plot()
    figure.set_size_inches(5.5, 3.7)
    figure.savefig(folder / "plot.pdf")
    (folder / "example.tex").write_text(PAGE % explain(m.margin_cdf, t).latex(), "utf-8")
    pdflatex(folder / "example.tex")
    image = HERE.parents[1] / "docs" / "example"
    subprocess.run(["pdftoppm", "-png", "-gray", "-r", "150", "-singlefile", folder / "example.pdf", image], check=True)
