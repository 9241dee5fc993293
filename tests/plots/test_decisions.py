"""Pictures of several classes, of a rule's errors and of ROC curves, read back from their artists."""

import pytest
from scipy import stats
from sympy import Piecewise, symbols
from sympy.stats import Normal, Poisson, Uniform

from marginsym import Model, Unsupported

np = pytest.importorskip("numpy")
pytest.importorskip("matplotlib")

x, y = symbols("x y")
SHIFT = Normal(x, 0, 1), Normal(x, 2, 1)


def points(axes, label):
    return np.concatenate([line.get_xydata() for line in axes.lines if line.get_label() == label]).T


def area(axes, label):
    """By the shoelace formula."""
    polygons = [path.vertices.T for own in axes.collections if own.get_label() == label for path in own.get_paths()]
    return sum(abs(a @ np.roll(b, 1) - b @ np.roll(a, 1)) / 2 for a, b in polygons)


def test_each_action_has_its_stretch():
    strip, _, _ = Model.from_classes({k: Normal(x, at, 1) for k, at in zip("abc", (-2, 0, 2), strict=True)}).plot().axes
    assert [text.get_text() for text in strip.texts] == ["a", "b", "c"]
    assert [bar.get_x() for bar in strip.patches[1:]] == pytest.approx([-1, 1])


def test_the_shaded_areas_are_the_errors():
    *_, below = Model.from_classes(*SHIFT, 0.25).plot(x >= 0.5).axes
    assert area(below, "false positives") == pytest.approx(0.75 * stats.norm.sf(0.5), abs=1e-3)
    assert area(below, "false negatives") == pytest.approx(0.25 * stats.norm.cdf(-1.5), abs=1e-3)


def test_weighted_by_their_costs_the_densities_cross_at_the_boundary():
    _, below, _ = Model.from_classes(*SHIFT, false_negative_cost=4).plot().axes
    first, second = (points(below, label) for label in dict.fromkeys(line.get_label() for line in below.lines))
    assert np.interp(1 - np.log(2), *first) == pytest.approx(np.interp(1 - np.log(2), *second), rel=1e-3)


def test_classes_in_the_plane_have_their_means_on_equal_scales():
    centres = {"a": (0, 0), "b": (6, 0), "c": (1, 2)}
    model = Model.from_classes({k: [Normal(x, a, 1), Normal(y, b, 1)] for k, (a, b) in centres.items()})
    (axes,) = model.plot().axes
    assert {k: tuple(points(axes, f"class {k}")[:, 0]) for k in centres} == centres
    assert axes.get_aspect() == 1
    assert all(model.bayes_decision(text.get_position()) == text.get_text() for text in axes.texts)


def test_a_jump_has_its_boundary():
    eta = Piecewise((0.2, x**2 + y**2 < 0.25), (0.7, True))
    axes, _ = Model(eta, Uniform(x, -1, 1), Uniform(y, -1, 1)).plot().axes
    [thick] = [own for own in axes.collections if not own.filled and own.get_linewidth()[0] > 1]
    assert np.hypot(*thick.get_paths()[0].vertices.T) == pytest.approx(0.5, abs=0.01)


def test_roc_curves():
    false, true = points(Model.from_classes(*SHIFT).plot_roc().axes[0], "best tests")
    inside = (false > 1e-9) & (false < 1 - 1e-9)
    assert true[inside] == pytest.approx(stats.norm.cdf(2 + stats.norm.ppf(false[inside])), abs=1e-5)
    assert (np.diff(false) + np.diff(true)).max() < 0.03
    false, true = points(Model.from_classes(Poisson(x, 1), Poisson(x, 3)).plot_roc().axes[0], "best tests")
    assert np.interp(stats.poisson(1).sf([0, 1, 2]), false, true) == pytest.approx(stats.poisson(3).sf([0, 1, 2]))


def test_a_rule_needs_numbers():
    with pytest.raises(Unsupported, match="the rule depends on theta"):
        Model.from_classes(*SHIFT).plot("x >= theta")
