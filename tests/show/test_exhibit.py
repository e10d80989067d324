import json
import subprocess
import sys

import numpy as np
import pytest
from bs4 import BeautifulSoup

import clusterlab as cl

X, GROUPS = cl.datasets.blobs(300, 4, spread=1.5)


def run(k=4, metric="euclidean"):
    return cl.kmeans_steps(X, k, metric, random_state=1)


def six_exhibits():
    ten = cl.datasets.ten_points()
    return [
        cl.play(run()),
        cl.show.race({"a": run(), "b": cl.kmedoids_steps(X, 4, random_state=0)}),
        cl.show.explore(run, k=range(2, 8), metric=["euclidean", "manhattan"]),
        cl.show.playground(X, 4),
        cl.show.start_map(X[:12], X[:1]),
        cl.show.swap_picker(ten.X, ten.start, ten.names),
    ]


def test_outputs_repeat_and_six_fit_on_a_page():
    first, second = ([each._repr_mimebundle_() for each in six_exhibits()] for _ in range(2))
    for a, b in zip(first, second, strict=True):
        assert (a["text/html"], a["text/plain"]) == (b["text/html"], b["text/plain"])
        assert set(a) == {"text/html", "text/plain", "image/png"}
        assert BeautifulSoup(a["text/html"], "html.parser").img["alt"]
    assert sum(len(bundle["text/html"].encode()) for bundle in first) < 750_000


def test_last_bit_noise_does_not_change_a_recording():
    points, names, start = cl.datasets.ten_points()
    recordings = [
        cl.play(cl.kmeans_steps(each, each[start], metric), names=names).recorded()
        for metric in ("euclidean", "manhattan")
        for each in (points, points * (1 + 2e-16 * np.arange(20).reshape(10, 2)))
    ]
    assert recordings[0] == recordings[1] and recordings[2] == recordings[3]


WITH_NUMPY_ALONE = """
import sys
heavy = "numba scipy sklearn pandas matplotlib PIL IPython anywidget tqdm"
sys.modules.update(dict.fromkeys(heavy.split()))
import clusterlab as cl
from clusterlab.show.exhibits import playground, start_map

X, _ = cl.datasets.blobs(20, 2)
state = cl.show.playground(X, 2).recorded()["state"]
assert playground.answer(state | {"X": None, "data": "rings", "method": "K-medoids"})["view"]
request = {"X": state["X"], "window": state["window"], "fixed": [[0, 0]], "pixels": [9, 9]}
assert start_map.answer(request)["scenes"]
assert playground.answer({"text": "1 2", "columns": [0, 1], "standardise": False})["X"]
for exhibit in (
    cl.play(cl.kmeans_steps(X[:, [0, 1, 1]], 2), code=True),
    cl.show.swap_picker(X, [0, 1]),
    cl.show.explore(lambda k: cl.kmeans_steps(X, k), k=[1, 2]),
    cl.show.restarts([cl.kmeans_steps(X, 2)], [1]),
    cl.show.playground(X, 2, challenge="Q against SSE"),
    cl.show.watch(swap=lambda *given: 0),
):
    assert set(exhibit._repr_mimebundle_()) == {"text/html", "text/plain"}
"""


def test_players_and_live_requests_need_only_numpy_and_contourpy():
    subprocess.run([sys.executable, "-c", WITH_NUMPY_ALONE], check=True)


def test_wording_and_the_page_shell_load_no_plots_or_widgets():
    code = (
        "import sys; from clusterlab.show import page, wording, kernel;"
        "sys.exit('ipywidgets' in sys.modules or 'matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "points", [[[3.0]], [[1, 1, 1]] * 3, [[0, 0], [0, 0]], X[:9] * 1e-100, X[:9] * 1e100, X + 1.7e9]
)
def test_degenerate_data_is_drawn(points):
    scene = cl.play(cl.kmeans_steps(points, 1)).recorded()["view"]["scenes"][0]
    pixels = np.array(scene["points"].split(), int)
    assert len(pixels) == 2 * len(points) and pixels.min() > 0 and pixels.max() < 1000
    assert "nan" not in json.dumps(scene).lower()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cl.play(X), "Expected a Trace"),
        (lambda: cl.play(run(), names=["a"]), "300 points but 1 names"),
        (lambda: cl.play(run()).save("run.mp4"), ".gif or .html"),
        (lambda: cl.show.race([run()]), "dict"),
        (lambda: cl.show.explore(run), "at least one"),
        (lambda: cl.show.explore(run, k=[]), "one choice for each"),
        (lambda: cl.show.explore(run, metric="euclidean"), "list of choices"),
        (lambda: cl.show.explore(run, k=range(121)), "121 combinations"),
        (lambda: cl.show.explore(lambda k: None, k=[1]), "returned NoneType"),
        (lambda: cl.show.playground(np.ones((5, 3)), 2), "two columns"),
        (lambda: cl.show.playground(np.ones((5, 2)), 2), "distinct"),
        (lambda: cl.show.playground(X, 2, challenge="hard"), "'empty cluster'"),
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
