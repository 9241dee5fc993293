"""The one walk that evaluates an expression, for every kind of number.

An expression is compiled once into a straight-line program, in which a repeated part is worked out once. A kind of
number is a table that gives the operation for a node:

| kind of number | table |
| --- | --- |
| real ball | `balls.enclose.ball_operation` |
| Taylor series of balls | `balls.enclose.series_operation` |
| complex ball | `balls.enclose.complex_operation` |
| interval | `balls.intervals.span_operation` |

Arrays of balls for plots, and exact values on a table of points, have theirs where they are used.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any, NamedTuple

from sympy import Basic, Symbol

from marginsym.exact.calculus import CACHE_SIZE, symbols_of

# From the values of a node's arguments to its own.
Operation = Callable[..., Any]
# The operation for a node, or None for one that is not worked out from its arguments, such as a root or an integral.
OperationTable = Callable[[Any], Operation | None]


class Program(NamedTuple):
    """Values are kept in a list: those of the variables, then of the constants, and then one for each instruction.

    An instruction is a node, its operation, and the positions of its arguments in that list.
    """

    variables: tuple[Symbol, ...]
    constants: tuple[Basic, ...]
    instructions: tuple[tuple[Basic, Operation | None, tuple[int, ...]], ...]
    result: int

    def run(self, values: list[Any], opaque: Callable[[Any], Any], stop_unless_finite: bool = False) -> Any:
        """The result, from the `values` of the variables and constants. That list is used up.

        `opaque` gives the value of a node without an operation. With `stop_unless_finite`, the first value on the way
        that is not finite is the result.
        """
        for node, operation, arguments in self.instructions:
            value = opaque(node) if operation is None else operation(*[values[position] for position in arguments])
            if stop_unless_finite and not value.is_finite():
                return value
            values.append(value)
        return values[self.result]


def compile_program(
    expr: Basic, variables: Collection[Symbol], table: OperationTable, enter_constants: bool = False
) -> Program:
    """The constants are the largest parts that are free of the variables or, with `enter_constants`, the smallest."""
    constants: dict[Basic, None] = {}
    operations: dict[Basic, Operation | None] = {}

    def visit(node: Basic) -> None:
        if node in operations or (node.is_Symbol and node in variables):
            return
        if not node.args or (not enter_constants and symbols_of(node).isdisjoint(variables)):
            constants[node] = None
            return
        operation = table(node)
        for argument in node.args if operation else ():
            visit(argument)
        operations[node] = operation

    visit(expr)
    positions = {node: position for position, node in enumerate([*variables, *constants, *operations])}
    instructions = tuple(
        (node, operation, tuple(positions[argument] for argument in node.args) if operation else ())
        for node, operation in operations.items()
    )
    return Program(tuple(variables), tuple(constants), instructions, positions[expr])


# For hashable variables, and a table whose operations keep nothing from one question to the next.
cached_program = lru_cache(2 * CACHE_SIZE)(compile_program)
