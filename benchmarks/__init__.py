"""Times and peak memory, as Markdown: `make bench`, or `python -m benchmarks SECTION ...`.

Each module whose name does not start with an underscore is a section. The first line of its docstring is its heading.

| it has | which is |
| --- | --- |
| `CASES` | by name, a call or a tuple of the command's arguments, which then runs as a process of its own |
| `RIVALS`, if it likes | `{"SciPy": {name: call}}`, each of which adds a column with its time and our speed over it |
| `report()`, in their place | the lines of a table of its own |
"""
