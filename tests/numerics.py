"""An independent numerical model, from NumPy and SciPy alone: a fine grid, bisection and quadrature."""

from itertools import pairwise

import numpy
import sympy
from scipy import integrate


class Numerical:
    def __init__(self, eta, density, x, low, high):
        self._eta, self._density = (sympy.lambdify(x, f, ["scipy", "numpy"]) for f in (eta, density))
        self.low, self.high = float(low), float(high)
        shares = (numpy.arange(20_001) + 0.37) / 20_001
        if numpy.isfinite(self.low) and numpy.isfinite(self.high):
            tips = numpy.logspace(-13, -5, 40)
            self.grid = self.low + (self.high - self.low) * numpy.concatenate([tips, shares, 1 - tips[::-1]])
        else:
            first, last = numpy.arctan([self.low, self.high])
            self.grid = numpy.tan(first + (last - first) * shares)

    def eta(self, points):
        with numpy.errstate(all="ignore"):
            return numpy.real(self._eta(numpy.asarray(points, float))) + 0 * numpy.asarray(points)

    def margin(self, points):
        return numpy.abs(2 * self.eta(points) - 1)

    def where(self, holds):
        """The intervals on which a test of an array of points holds."""
        grid = self.grid[numpy.isfinite(self.eta(self.grid))]
        inside = holds(grid)
        changes = numpy.flatnonzero(inside[1:] != inside[:-1])
        left, right = grid[changes], grid[changes + 1]
        for _ in range(60):
            middle = (left + right) / 2
            same = holds(middle) == inside[changes]
            left, right = numpy.where(same, middle, left), numpy.where(same, right, middle)
        ends = [self.low] * int(inside[0]) + list(left) + [self.high] * int(inside[-1])
        return list(zip(ends[::2], ends[1::2], strict=True))

    def mean(self, f, intervals):
        def integrand(point):
            with numpy.errstate(all="ignore"):
                return numpy.nan_to_num(f(point) * numpy.real(self._density(numpy.float64(point))), posinf=0)

        marks = [-30, -5, -2, -1, -0.5, 0, 0.5, 1, 2, 5, 30]
        spans = (span for a, b in intervals for span in pairwise([a, *(m for m in marks if a < m < b), b]))
        return sum(integrate.quad(integrand, a, b, limit=200, epsabs=1e-11, full_output=1)[0] for a, b in spans)

    def cdf(self, level):
        return self.mean(lambda _: 1, self.where(lambda points: self.margin(points) <= level))

    def bayes_risk(self):
        above, below = self.where(lambda p: self.eta(p) >= 0.5), self.where(lambda p: self.eta(p) < 0.5)
        return self.mean(lambda p: 1 - self.eta(p), above) + self.mean(self.eta, below)
