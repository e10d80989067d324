import json
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from scipy.spatial.distance import cdist

import clusterlab as cl
from clusterlab.show import live

X, GROUPS = cl.datasets.blobs(300, 4, spread=1.5)
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def run(k=4, metric="euclidean"):
    return cl.kmeans_steps(X, k, metric, random_state=1)


def plot(k):
    return cl.show.clusters(X, run(k).labels, title=f"K = {k}").figure


def six_exhibits():
    ten = cl.datasets.ten_points()
    return [
        cl.play(run()),
        cl.show.race({"a": run(), "b": cl.kmedoids_steps(X, 4, random_state=0)}),
        cl.show.explore(run, k=range(2, 8), metric=["euclidean", "manhattan"]),
        cl.show.playground(X, 4),
        cl.show.start_map(X, X[[0, 4, 1]]),
        cl.show.swap_picker(ten.X, ten.start, ten.names),
    ]


def test_outputs_repeat_and_six_fit_on_a_page():
    first, second = ([each._repr_mimebundle_() for each in six_exhibits()] for _ in range(2))
    assert [WIDGET_VIEW in bundle for bundle in first] == [False, False, True, True, True, False]
    for a, b in zip(first, second, strict=True):
        assert (a["text/html"], a["text/plain"]) == (b["text/html"], b["text/plain"])
        assert a["image/png"] and BeautifulSoup(a["text/html"], "html.parser").img["alt"]
    assert sum(len(bundle["text/html"].encode()) for bundle in first) < 750_000


def test_last_bit_noise_does_not_change_a_recording():
    points, names, start = cl.datasets.ten_points()
    recordings = [
        cl.play(cl.kmeans_steps(each, each[start], metric), names=names).recorded()
        for metric in ("euclidean", "manhattan")
        for each in (points, points * (1 + 2e-16 * np.arange(20).reshape(10, 2)))
    ]
    assert recordings[0] == recordings[1] and recordings[2] == recordings[3]


def test_plots_load_no_widgets():
    code = "import sys, clusterlab.show; sys.exit('ipywidgets' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "points", [[[3.0]], [[1, 1, 1]] * 3, [[0, 0], [0, 0]], X[:9] * 1e-100, X[:9] * 1e100, X + 1.7e9]
)
def test_degenerate_data_is_drawn(points):
    scene = cl.play(cl.kmeans_steps(points, 1)).recorded()["views"][0]["scenes"][0]
    pixels = np.array(scene["points"].split(), int)
    assert len(pixels) == 2 * len(points) and pixels.min() > 0 and pixels.max() < 1000
    assert "nan" not in json.dumps(scene).lower()


def test_a_gif_moves_and_dollars_stay_text(tmp_path):
    trace = cl.kmeans_steps([[0], [1], [9]], [[0], [9]], max_iter=1)
    cl.play(trace, names=[r"$\bad{$"] * 3, title=r"$\bad{$").save(tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames > len(trace.steps)
    assert cl.show.figure(cl.show.clusters(X, title=r"$\bad{$").figure, alt="x").png()


def test_a_figure_is_closed_and_its_alt_stays_text():
    fig = plot(3)
    html = cl.show.figure(fig, alt='"><b>')._repr_mimebundle_()["text/html"]
    assert BeautifulSoup(html, "html.parser").img["alt"] == '"><b>'
    assert not plt.fignum_exists(fig.number)


def test_clusters_have_their_own_looks_and_equal_axes():
    assert len(set(zip(cl.show.COLORS, cl.show.MARKERS, strict=True))) >= 64
    points, species = cl.datasets.iris()
    _, axes = cl.show.panels(2, sharex=True, sharey=True)
    ax = cl.show.clusters(points, species, ax=axes[0])
    ax.figure.canvas.draw()
    assert [len(group.get_offsets()) for group in ax.collections] == [50, 50, 50]
    assert ax.get_aspect() == 1 and ax.get_xlabel().startswith("PCA 1 (92%")
    plt.close(ax.figure)


def test_explore_opens_on_the_defaults_and_widgets_call_again():
    calls = []
    explorer = cl.show.explore(lambda k=3: calls.append(k) or plot(k), k=[2, 3, 4])
    assert sorted(calls) == [2, 3, 4]
    row, screen = live.widget(explorer).children
    assert row.children[0].label == "3"
    row.children[0].label = "4"
    assert calls[-1] == 4 and "Plot for K = 4" in screen.document


def test_the_playground_edits_a_copy_and_survives_a_refused_edit():
    points = np.array([[0.0, 0.0], [0, 1], [9, 0], [9, 1]])
    playground = cl.show.playground(points, 2)
    screen = live.widget(playground).children[1]
    screen.refresh([{"action": "point", "index": 0, "at": [500, 360]}])
    assert playground.trace.X[0].tolist() == pytest.approx([4.5, 0.5]) and not points[0].any()
    screen.refresh([{"action": "remove", "at": [500, 360], "reach": 2000}])
    assert "Error" in screen.document and len(playground.trace.X) == 4
    screen.refresh([{"action": "reset"}])
    assert "Error" not in screen.document and (points == playground.trace.X).all()


def test_the_map_finds_the_optima_of_a_rectangle():
    start_map = cl.show.start_map([[0, 0], [0, 2], [3, 0], [3, 2]], [[1.5, 0]])
    assert start_map.optima.tolist() == [4 * 1**2, 4 * 1.5**2]
    assert start_map.shares.sum() == pytest.approx(1)


def test_the_picker_prices_every_swap_as_brute_force_does():
    points, names, (a, b) = cl.datasets.ten_points()
    table = cdist(points, points, "cityblock")
    others = [row for row in range(10) if row not in (a, b)]
    expected = [table[:, [kept, row]].min(axis=1).sum() - 20 for kept in (b, a) for row in others]
    prices = cl.show.swap_picker(points, [a, b], names).recorded()["swaps"]["prices"]
    assert [float(price.replace("−", "-")) for price in prices] == expected


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cl.play(X), "Expected a Trace"),
        (lambda: cl.play(run(), names=["a"]), "300 points but 1 names"),
        (lambda: cl.play(run()).save("run.mp4"), ".gif or .html"),
        (lambda: cl.show.race([run()]), "dict"),
        (lambda: cl.show.explore(run), "at least one"),
        (lambda: cl.show.explore(run, k=[]), "k has no choices"),
        (lambda: cl.show.explore(run, metric="euclidean"), "list of choices"),
        (lambda: cl.show.explore(run, k=range(121)), "121 combinations"),
        (lambda: cl.show.explore(lambda k: None, k=[1]), "returned NoneType"),
        (lambda: cl.show.playground(np.ones((5, 3)), 2), "two columns"),
        (lambda: cl.show.swap_picker(X, [0, 1]), "596"),
        (lambda: cl.show.clusters(X, [0, 1]), "labels has shape"),
        (lambda: cl.show.clusters(X, GROUPS, regions=True), "need the centers"),
        (lambda: cl.show.clusters(X, GROUPS, X[:2], paths=True), "from 0 to 1"),
        (lambda: cl.show.clusters(np.eye(3), None, np.eye(3), regions=True), "3 columns"),
        (lambda: cl.show.figure(None, alt=""), "matplotlib Figure"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()
