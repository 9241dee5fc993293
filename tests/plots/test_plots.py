import io
import math
import random
import subprocess
import sys

import pytest
from sympy import Piecewise, Rational, Symbol, exp, floor, sin, symbols
from sympy.stats import Beta, Cauchy, Exponential, FiniteRV, Geometric, MultivariateNormal, Normal, Poisson, Uniform

from marginsym import Density, InvalidInput, Mixture, Model, UniformOn, Unsupported, set_notation, vc_margin_bound

np = pytest.importorskip("numpy")
pytest.importorskip("matplotlib")

x, y, z = symbols("x y z")
HALF = Rational(1, 2)
SQUARE = Uniform(x, -1, 1), Uniform(y, -1, 1)


def drawn(axes, label):
    """The points of all lines whose label starts so."""
    return np.concatenate([line.get_xydata() for line in axes.lines if line.get_label().startswith(label)]).T


def curve(axes):
    """The points of the unlabelled solid lines."""
    own = [line for line in axes.lines if line.get_label().startswith("_") and line.get_linestyle() == "-"]
    return np.concatenate([line.get_xydata() for line in own]).T


def shaded(axes):
    ends = [axes.transData.inverted().transform(patch.get_window_extent())[:, 0] for patch in axes.patches]
    return np.array(ends)


def traced(axes):
    """The points of the thick contours."""
    thick = [own for own in axes.collections if not own.filled and own.get_linewidth()[0] > 1]
    return np.concatenate([path.vertices for own in thick for path in own.get_paths()]).T


def test_the_quadratic_tangency():
    above, below, margin = Model(HALF + x**2 / 8, Uniform(x, -1, 1)).plot().axes
    points, eta = curve(above)
    assert eta == pytest.approx(0.5 + points**2 / 8)
    assert (points.min(), points.max()) == pytest.approx((-1, 1))
    assert curve(below)[1] == pytest.approx(0.5)
    assert drawn(above, "tangency of order $2$").tolist() == [[0], [0.5]]
    levels, values = drawn(margin, "$P(M")
    assert values == pytest.approx(np.minimum(1, 2 * np.sqrt(levels)), rel=2e-3)
    levels, values = drawn(margin, r"$\text{leading term }2\sqrt{t}")
    assert values == pytest.approx(2 * np.sqrt(levels), rel=2e-3)
    assert margin.get_xscale() == margin.get_yscale() == "log"


@pytest.mark.parametrize("seed", range(3))
def test_contacts_and_regions_are_where_they_were_put(seed):
    touch, cross = (Rational(n, 10) for n in random.Random(seed).sample(range(-9, 10), 2))
    above, _, margin = Model(HALF + (x - touch) ** 2 * (x - cross) / 16, Uniform(x, -1, 1)).plot().axes
    assert drawn(above, "tangency")[0] == pytest.approx([float(touch)])
    assert drawn(above, "crossing")[0] == pytest.approx([float(cross)])
    assert (shaded(above).min(), shaded(above).max()) == pytest.approx((float(cross), 1), abs=1e-6)
    scan = np.linspace(-1, 1, 200_001)
    margins = np.sort(np.abs((scan - float(touch)) ** 2 * (scan - float(cross)) / 8))
    levels, values = drawn(margin, "$P(M")
    assert values == pytest.approx(np.searchsorted(margins, levels) / len(scan), abs=2e-3)


def test_a_jump_is_not_joined_and_its_value_has_the_full_dot():
    above, _, margin = Model(Piecewise((0.2, x <= 0), (0.9, True)), Uniform(x, -1, 1)).plot().axes
    dots = {line.get_ydata()[0]: line.get_markerfacecolor() for line in above.lines if line.get_marker() == "o"}
    assert dots == {0.2: "black", 0.9: "white"}
    assert all(np.ptp(line.get_ydata()) == 0 for line in above.lines)
    assert margin.get_xscale() == "linear"
    assert margin.lines[1].get_xydata().tolist() == [[0.6, 0.5], [0.8, 1]]


def test_nothing_is_drawn_in_a_gap_of_the_support():
    above, *_ = Model(x / 4, Mixture((HALF, Uniform(x, 0, 1)), (HALF, Uniform(x, 3, 4)))).plot().axes
    points, _ = curve(above)
    assert not ((points > 1) & (points < 3)).any()


@pytest.mark.parametrize(
    ("law", "inner", "outer"),
    [
        (Normal(x, 1000, 0.01), (999.975, 1000.025), (999.95, 1000.05)),
        (Cauchy(x, 0, 1), (-4, 4), (-10, 10)),
        (Exponential(x, 1000), (0, 0.004), (-0.001, 0.01)),
        (Poisson(x, 400), (350, 450), (320, 480)),
    ],
)
def test_the_view_finds_the_mass(law, inner, outer):
    low, high = Model(0.7, law).plot().axes[0].get_xlim()
    assert outer[0] < low < inner[0] < inner[1] < high < outer[1]


def test_a_contact_far_from_the_mass_is_named():
    assert "contact at 50" in Model(1 / (1 + exp(50 - x)), Normal(x, 0, 1)).plot().get_suptitle()


def test_an_unbounded_density_does_not_flatten_the_rest():
    assert 2 / math.pi < Model(x, Beta(x, HALF, HALF)).plot().axes[1].get_ylim()[1] < 6


def test_every_visible_period_is_drawn():
    above, below, _ = Model(x - floor(x), Exponential(x, 1)).plot().axes
    points, eta = curve(above)
    assert eta == pytest.approx(points % 1, abs=1e-9)
    assert curve(below)[1] == pytest.approx(np.exp(-curve(below)[0]))
    assert sorted(drawn(above, "crossing")[0]) == pytest.approx(np.arange(0.5, above.get_xlim()[1]))


def test_ties_are_drawn_apart_from_the_small_margins():
    above, _, margin = Model((1 + x) / 2, Mixture((0.25, FiniteRV(x, {0: 1})), (0.75, Uniform(x, -1, 1)))).plot().axes
    assert drawn(above, "tie").tolist() == [[0], [0.5]]
    for label, ties in (("$P(M", 0.25), ("$P(0 <", 0)):
        levels, values = drawn(margin, label)
        assert values == pytest.approx(ties + 0.75 * np.minimum(levels, 1), rel=2e-3)


def test_endless_atoms_make_a_staircase():
    above, _, margin = Model((1 + 2**-x) / 2, Geometric(x, HALF)).plot().axes
    places, eta = drawn(above, "atom")
    assert places[:3].tolist() == [1, 2, 3]
    assert eta == pytest.approx((1 + 2**-places) / 2)
    levels, values = drawn(margin, "$P(M")
    assert values == pytest.approx(np.minimum(1, 2 ** (1 + np.floor(np.log2(levels)))), rel=2e-3)


def test_the_labels_of_a_table_stay_text():
    figure = Model.from_table({r"$\oops$": (0.2, 0.1), "50%_a&b": (0.5, 0.5), 3: (0.3, 0.8)}).plot()
    figure.savefig(io.BytesIO(), format="pdf")
    above, below, margin = figure.axes
    assert [label.get_text() for label in below.get_xticklabels()] == [r"$\oops$", "50%_a&b", "3"]
    assert drawn(above, "atom, predict $0$").tolist() == [[1], [0.1]]
    assert margin.lines[1].get_xydata().tolist() == [[0, 0.5], [0.6, 0.8], [0.8, 1]]


def test_an_unsupported_part_is_named_and_the_rest_is_drawn():
    figure = Model(HALF + x * sin(1 / x) / 2, Uniform(x, 0, 1)).plot()
    points, eta = curve(figure.axes[0])
    assert eta == pytest.approx(0.5 + points * np.sin(1 / points) / 2)
    assert "the contacts (unsupported)" in figure.get_suptitle()


@pytest.mark.parametrize("power", [1, 2])
def test_the_threshold_circle_is_traced_whether_or_not_eta_crosses(power):
    plane, _ = (
        Model(HALF + ((x - 5) ** 2 + y**2 - HALF**2) ** power / 2, UniformOn((x - 5) ** 2 + y**2 <= 1, x, y))
        .plot()
        .axes
    )
    across, up = traced(plane)
    assert np.hypot(across - 5, up) == pytest.approx(0.5, abs=1e-3)
    assert np.ptp(across) == pytest.approx(1, abs=1e-2)
    assert plane.get_xlim() == pytest.approx((4, 6), abs=0.15)


def test_a_threshold_set_of_one_point_is_marked():
    plane, *_ = Model(HALF + ((x - 0.3) ** 2 + y**2) / 8, *SQUARE).plot().axes
    dots = [line.get_xydata()[0] for line in plane.lines if line.get_marker() == "o"]
    assert dots
    assert np.abs(np.array(dots) - (0.3, 0)).max() < 0.02


def test_the_band_is_where_the_margin_is_below_its_level():
    plane, _ = Model(HALF + (x + y) / 4, *SQUARE).plot().axes
    (label,) = (label for label in plane.get_legend_handles_labels()[1] if "≤" in label)
    (band,) = (own for own in plane.collections if any(own.hatches))
    across, up = band.get_paths()[0].vertices.T
    assert np.abs(across + up).max() / 2 == pytest.approx(float(label.split()[-1]))


def test_the_view_finds_the_mass_of_an_unbounded_region():
    plane, *_ = Model(0.7, Density(exp(-y), (x > 0) & (y > x), x, y)).plot().axes
    for low, high in (plane.get_xlim(), plane.get_ylim()):
        assert -1 < low < 0.1 and 3 < high < 15


def test_three_features_have_the_margin_alone():
    (margin,) = Model(1 / (1 + exp(x + y + z)), Normal(x, 0, 1), Normal(y, 0, 1), Normal(z, 0, 1)).plot().axes
    levels, values = drawn(margin, "$P(M")
    expected = [math.erf(2 * math.atanh(level) / math.sqrt(6)) if level < 1 else 1 for level in levels]
    assert values == pytest.approx(expected, rel=2e-3)


def test_the_terms_of_a_bound():
    (axes,) = vc_margin_bound(10**8, 1, 0.5, 0.05, M=500, margin_error=0.1).plot().axes
    lengths, total = drawn(axes, "total")
    dimension = np.ceil(4 * lengths * np.log2(2 * math.e * lengths))
    deviation = np.sqrt(32e-8 * (dimension * np.log(2e8 * math.e / dimension) + math.log(160)))
    assert drawn(axes, "deviation")[1] == pytest.approx(deviation)
    assert total == pytest.approx(0.1 + deviation + 4 * np.exp(-lengths / 128))
    assert drawn(axes, "$M$ = 500")[0] == [500]


def test_a_bound_is_not_drawn_past_its_hypothesis():
    lengths, _ = drawn(vc_margin_bound(2240, 1, 0.5, 0.05).plot().axes[0], "total")
    assert lengths.max() == max(M for M in range(1, 300) if math.ceil(4 * M * math.log2(2 * math.e * M)) < 4480)


def test_symbols_and_invalid_models_are_refused():
    with pytest.raises(Unsupported, match="depends on a, b"):
        Model(Symbol("a") * x, Uniform(x, 0, Symbol("b", positive=True))).plot()
    with pytest.raises(Unsupported, match="depends on n"):
        vc_margin_bound(Symbol("n"), 1, 0.5, 0.05, M=10).plot()
    with pytest.raises(InvalidInput, match=r"\[0, 1\]"):
        Model(2 * x, Uniform(x, 0, 1)).plot()


def test_the_letters_follow_the_notation():
    before = set_notation(eta="p", margin="delta", probability=r"\mathbb{P}", labels="±1")
    try:
        above, _, margin = Model(x, Uniform(x, 0, 1)).plot().axes
    finally:
        set_notation(before)
    assert (above.get_ylabel(), margin.get_ylabel()) == ("$p(x)$", r"$\mathbb{P}(\delta \leq t)$")


def in_a_new_process(code):
    start = "import sys, sympy.stats, marginsym; X = sympy.stats.Uniform('x', 0, 1); m = marginsym.Model(X)\n"
    return subprocess.run([sys.executable, "-c", start + code], capture_output=True, text=True, timeout=120)


def test_our_letters_give_way_to_a_feature():
    t = Symbol("t")
    _, density, margin = Model(t, Uniform(t, 0, 1)).plot().axes
    assert (density.get_xlabel(), margin.get_xlabel(), margin.get_ylabel()) == ("$t$", "$u$", r"$P(M \leq u)$")


def test_coordinates_count_from_one():
    classes = (MultivariateNormal("X", [mean, 0], [[1, 0], [0, 1]]) for mean in (0, 1))
    plane = Model.from_classes(*classes).plot().axes[0]
    assert (plane.get_xlabel(), plane.get_ylabel()) == ("$x_1$", "$x_2$")


def test_a_figure_shows_in_jupyter_and_leaves_matplotlib_as_it_was():
    code = """
m.bayes_risk(); marginsym.vc_margin_bound(10**4, 1, 1, 0.5)
assert "matplotlib" not in sys.modules
import matplotlib
settings = lambda: {key: matplotlib.rcParams[key] for key in matplotlib.rcParams if key != "backend"}
before = settings()
assert m.plot()._repr_png_()[0].startswith(b"\\x89PNG")
assert "matplotlib.pyplot" not in sys.modules and settings() == before
"""
    done = in_a_new_process(code)
    assert done.returncode == 0, done.stderr


def test_without_matplotlib_the_error_says_how_to_install_it():
    last = in_a_new_process("sys.modules['matplotlib'] = None; m.plot()").stderr.splitlines()[-1]
    assert last.startswith("marginsym.errors.Unsupported")
    assert "marginsym[plot] @ git+" in last
