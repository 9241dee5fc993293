"""The one grammar. It knows shapes only: whether `(0, 1)` is a point or an interval depends on where it stands."""

from __future__ import annotations

from lark import Lark, Token, Tree, UnexpectedToken

from marginsym.limits import MAX_DEPTH
from marginsym.reading.syntax.trees import Node, Unreadable

# The parser shifts where it could also reduce, so a function takes the brackets and scripts that follow it.
_GRAMMAR = """
?start: items | items DRAWN items -> drawn
?items: item (COMMA item)*
?item: either
     | either IF either -> row
     | either IF either OTHERWISE item -> row
     | either OTHERWISE -> row
     | either COLON either -> pair
?either: both (OR both)*
?both: negation (AND negation)*
?negation: chain | NOT negation
?chain: union (RELATION union)* | union PROPERTY+ -> declaration
?union: sum (SET_OPERATION sum)*
?sum: product (SIGN product)*
?product: signed (TIMES signed)*
?signed: run | SIGN signed
?run: factor+
?factor: postfix | head | postfix POWER exponent -> power
     | INTEGRAL limits sum? DIFFERENTIAL NAME -> integral
     | SUM limits product -> series
limits: SUBSCRIPT script (POWER script)? | POWER script SUBSCRIPT script
?exponent: factor | SIGN exponent -> signed
?postfix: atom | postfix POSTFIX
?atom: NUMBER | NAME | group
     | head group -> call
     | FENCE item END_FENCE -> fenced
     | ROOT atom -> root
     | STACK atom atom -> stacked
head: FUNCTION (SUBSCRIPT script)? (POWER script)?
?script: NUMBER | NAME | group | SIGN script -> signed
group: OPEN items? CLOSE

%declare DRAWN COMMA IF OTHERWISE COLON OR AND NOT RELATION PROPERTY SET_OPERATION SIGN TIMES POWER POSTFIX
%declare NUMBER NAME FENCE END_FENCE ROOT STACK FUNCTION SUBSCRIPT OPEN CLOSE INTEGRAL DIFFERENTIAL SUM
"""

_PARSER = Lark(_GRAMMAR, parser="lalr", lexer="basic")


def parse(tokens: list[Token], text: str) -> Node:
    """The tree of all the tokens of `text`."""
    parser = _PARSER.parse_interactive("")
    try:
        for token in tokens:
            parser.feed_token(token)
        tree = parser.feed_eof()
    except UnexpectedToken as error:
        found = error.token
        if found.type == "$END":
            raise Unreadable(len(text), "the text ends too soon") from None
        typed = text[found.start_pos : found.end_pos]
        if "NUMBER" in error.expected and "COMMA" not in error.expected:
            raise Unreadable(found, f"expected a number, a name or a bracket, but found '{typed}'") from None
        raise Unreadable(found, f"'{typed}' cannot stand here") from None
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level if isinstance(node, Tree) for child in node.children]
    if level:
        raise Unreadable(level[0], f"past the limit of {MAX_DEPTH} levels of nesting")
    return tree
