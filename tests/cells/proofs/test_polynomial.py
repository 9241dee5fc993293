import itertools
import random

from flint import fmpq, fmpq_mpoly_ctx

from marginsym.cells.proofs.polynomial import satisfiable
from marginsym.cells.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO

x, y, z, w = fmpq_mpoly_ctx.get(("g", 4), "lex").gens()


def test_systems_that_are_solved_on_paper():
    assert satisfiable([(x + y + z, POSITIVE), (x + y + z - w, NEGATIVE), (w, NEGATIVE)]) is False
    assert satisfiable([(x**2 + y**2 - 1, NEGATIVE), (x * y - 1, POSITIVE)]) is False
    assert satisfiable([(x**2 + y**2 - 2, NONPOSITIVE), (x * y - 1, NONNEGATIVE)]) is True
    assert satisfiable([(x**2 + y**2 - 2, ZERO), (x + y - 2, POSITIVE)]) is False
    assert satisfiable([(x**2 + y**2, ZERO), (x - 1, NEGATIVE)]) is True
    assert satisfiable([(x**2 - 2, ZERO), (2 * x - 3, POSITIVE)]) is False
    assert satisfiable([(x**2 + y**2 + 1, ZERO)]) is False


def test_a_system_built_around_a_point_is_never_called_empty():
    rng = random.Random(0)
    monomials = [x**0, x, y, z, w, *(a * b for a, b in itertools.combinations_with_replacement((x, y, z), 2))]
    for _ in range(400):
        point = [fmpq(rng.randint(-4, 4), 2) for _ in range(4)]
        system = []
        for _ in range(rng.randint(1, 4)):
            poly = sum(rng.choice((-2, -1, 1, 3)) * monomial for monomial in rng.sample(monomials, 3))
            gap = rng.choice((-1, -1, 0, 1, 1))
            system.append((poly - poly(*point) + fmpq(gap, 9), frozenset({gap, rng.choice((gap, gap, 0))})))
        assert satisfiable(system) is not False, system


def test_a_contradiction_is_never_called_solvable():
    rng = random.Random(1)
    for _ in range(100):
        first, second = (sum(rng.choice((-1, 2)) * m for m in rng.sample((x, y, z, w, x * y, z**2), 3)) for _ in "ab")
        assert satisfiable([(first, POSITIVE), (second, NONNEGATIVE), (first + second, NONPOSITIVE)]) is not True


def test_linear_systems_against_a_grid():
    """With these coefficients, a solution in the plane is always found among multiples of 1/12."""
    rng = random.Random(2)
    grid = [(fmpq(i, 12), fmpq(j, 12)) for i in range(-40, 41) for j in range(-40, 41)]
    for _ in range(40):
        lines = [rng.choice((x, y, x + y, x - y)) + rng.randint(-1, 1) for _ in range(4)]
        system = [(line, rng.choice((POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE))) for line in lines]
        points = grid
        for line, signs in system:
            points = [at for at in points if ((value := line(*at, 0, 0)) > 0) - (value < 0) in signs]
        assert satisfiable(system) is bool(points), system
