"""Which signs an expression may take on a region. Each method only rules signs out, so their findings combine.

`dispatch` takes a product, a power or a function apart. In a sum it makes the choices of `Abs`, `Min` and `Max`,
and factors. An irreducible sum then goes through these methods, in order, until one sign is left:

1. a bound, if it is linear in its only symbol;
2. `implicit`: a root without a closed form is compared through its defining function, or its equation;
3. `monotone`: a radical, a logarithm or another monotone function is inverted on both sides;
4. an identity, by `exact.signs.identity`;
5. `calculus`, for one symbol: the signs between the zeros;
6. `relaxation`: each function becomes a bounded variable, and `polynomial` decides the system;
7. `calculus` again: the value at one end of a parameter's range, and the slope from there on.
"""
