from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

import clusterlab as cl
from clusterlab.show.story import Story
from clusterlab.trace import Kind


def test_five_points_tell_their_known_story():
    X, names, start = cl.datasets.five_points()
    frames = Story(cl.kmeans_steps(X, start), names).frames()
    assert frames[1].caption.endswith("SSE is 19,438.3.")
    assert frames[3].caption.startswith("X2 changes cluster.")
    assert frames[3].caption.endswith("to 8,612.2.")
    assert frames[-1].heading == "Converged" and "5,531.8" in frames[-1].caption


def test_a_refused_swap_is_shown_and_then_undone():
    X, names, start = cl.datasets.ten_points()
    trace = cl.kmedoids_steps(X, start, proposals=[(7, 6)], random_state=0)
    _, assigned, tried, refused, *_, last = Story(trace, names).frames()
    assert "3 + 4 + 4 + 3 + 1 + 1 + 2 + 2 = 20" in assigned.caption
    assert "3 + 4 + 4 + 2 + 2 + 1 + 3 + 3 = 22. S = 22 − 20 = +2" in tried.caption
    assert tried.centers.tolist() == [[3, 4], [7, 3]]
    assert refused.centers.tolist() == [[3, 4], [7, 4]]
    assert last.caption.endswith("ends at 18.")


def test_refusals_are_condensed_and_no_swap_is_lost():
    trace = cl.kmedoids_steps(cl.datasets.blobs(400, 4)[0], 4, random_state=0)
    frames = Story(trace, None).frames(ending=False)
    accepted = [step.cost for step in trace.steps if step.accepted]
    assert [frame.cost for frame in frames if "accepted" in frame.heading] == accepted
    assert len(frames) <= 2 * len(accepted) + 9 < len(trace.steps) / 5
    assert frames[-1].heading.endswith(f"–{len(trace.steps) - 2:,}: refused")


@pytest.mark.parametrize("kind", get_args(Kind))
def test_every_kind_of_step_is_told(kind):
    X = np.array([[0.0], [1.0], [5.0], [9.0]])
    trace = cl.kmedoids_steps(X, [0, 1], proposals=[(1, 2)])
    step = replace(trace.steps[2], kind=kind)
    frame = Story(replace(trace, steps=(*trace.steps[:2], step)), None).frames(ending=False)[-1]
    assert frame.kind == kind and frame.heading and frame.caption.endswith(".")


def test_seeds_show_the_odds_of_the_coming_draw():
    trace = cl.kmeans_steps(cl.datasets.blobs(60)[0], 3, start="k-means++", random_state=0)
    first, second, third, *_ = Story(trace, None).frames()
    assert first.chances is trace.steps[1].chances and second.chances is trace.steps[2].chances
    assert third.chances is None


def test_an_unfinished_run_and_a_rising_cost_are_not_hidden():
    trace = cl.kmeans_steps([[0], [0], [0], [10]], [[0]], "manhattan")
    assert "The cost rises from 10 to 15." in Story(trace, None).frames()[2].caption
    for stop in "cycle", "max_iter":
        assert stop in Story(replace(trace, stop=stop), None).frames()[-1].heading


def test_an_empty_cluster_and_an_idle_update_are_explained():
    frames = Story(cl.kmeans_steps([[0], [10]], [[0], [500]]), None).frames()
    assert "so 1 centre must jump" in frames[2].caption
    assert "already at the mean" in frames[4].caption


def test_a_search_numbers_each_iteration_once_and_tells_of_no_rounding_error():
    kinds = set()
    for seed in range(6):
        X, _ = cl.datasets.blobs(120, 6, spread=2.5, random_state=seed)
        trace = cl.kmeans_steps(X, X[:36:6], search="standard", random_state=0)
        frames = Story(trace, None).frames()
        numbered = [frame.heading for frame in frames if frame.heading.startswith("Iteration")]
        assert len(set(numbered)) == len(numbered)
        assert not any("e−1" in frame.caption for frame in frames)
        kinds |= {frame.kind for frame in frames}
    assert kinds >= {"move", "transfer"}


def test_an_escape_tells_a_jump_from_a_shift():
    X = [[0], [1], [100], [101], [120], [121]]
    stuck, freed = (cl.kmeans_steps(X, c) for c in ([[0], [1], [110]], [[0.5], [100], [120]]))
    move = replace(freed.steps[1], kind="move")
    frame = Story(replace(stuck, steps=(*stuck.steps, move)), None).frames(ending=False)[-1]
    assert "moves 1 centre to a new place." in frame.caption


def test_bounds_are_counted_only_on_request():
    trace = cl.kmeans_steps(cl.datasets.blobs(300)[0], 3, random_state=0)
    spared = f"measured for {trace.steps[-1].measured.sum()} of 300"
    assert spared in Story(trace, None, bounds=True).frames()[-1].caption
    assert spared not in Story(trace, None).frames()[-1].caption
