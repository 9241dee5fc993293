"""Printing. Steps become one layout tree, in which all is decided, and each format only spells that tree.

    derivation   `explain`, `latex` and `plain_text`, which run the stages below
    document/    steps → paragraphs, displays and tables
    formulas/    markup and SymPy values → rows of boxes
    writers/     the tree → LaTeX, Markdown or plain text
    tree/        the boxes and parts themselves, their widths and their line breaks

Each imports only from those below it, and from `notation` and `alphabet`.
"""
