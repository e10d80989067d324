import ast
import inspect

import clusterlab as cl
from clusterlab.core import initialization, kmeans, kmedoids


def marked_lines(trace):
    (scene,) = cl.play(trace, code=True).encode()["scenes"]
    lines, marked = scene["code"]["lines"], scene["code"]["marked"]
    assert len(marked) == len(scene["frames"])
    return lines, [" / ".join(lines[number].strip() for number in each) for each in marked]


def test_each_step_of_kmeans_marks_the_line_of_the_real_loop_that_makes_it():
    X, _, start = cl.datasets.five_points()
    lines, (started, first, update, again, *_, last) = marked_lines(cl.kmeans_steps(X, start))
    assert "\n".join(lines[1:]) in inspect.getsource(kmeans.lloyd_steps)
    assert (
        started.startswith("def lloyd_steps(X, centers") and first == "labels = assign(X, centers)"
    )
    assert update.startswith("centers = update(") and again == first
    assert last.startswith(f"{again} / return")


def test_a_swap_is_proposed_tested_and_made_on_its_own_lines():
    X, _, start = cl.datasets.ten_points()
    trace = cl.kmedoids_steps(X, start, proposals=[(7, 6), (1, 3)], random_state=0)
    lines, (_, first, tried, refused, made, *_, last) = marked_lines(trace)
    assert "\n".join(lines[1:]) in inspect.getsource(kmedoids.pam)
    assert "medoids" in first and tried.startswith("for ") and refused == "if min(S) < 0:"
    assert (
        made.startswith("if min(S) < 0: / medoids[") and last == "if min(S) < 0: / return medoids"
    )


def test_source_is_the_functions_own_code_without_annotations():
    functions = kmeans.assign, initialization.plus_plus
    shown = cl.show.source(*functions)
    assert repr(shown) in shown._repr_markdown_() and "np.ndarray" not in repr(shown)
    for tree, function in zip(ast.parse(repr(shown)).body, functions, strict=True):
        (real,) = ast.parse(inspect.getsource(function)).body
        assert list(map(ast.dump, tree.body)) == list(map(ast.dump, real.body))
        assert [a.arg for a in tree.args.args] == [a.arg for a in real.args.args]
    assert '"""' not in repr(cl.show.source(kmeans.lloyd, docstrings=False))
