import numpy as np
import pytest

import clusterlab as cl

X, _ = cl.datasets.blobs(40, 4)


@pytest.mark.parametrize("method", [cl.kmeans_steps, cl.kmedoids_steps])
def test_each_run_starts_and_ends_beside_the_first_with_the_lowest_score_so_far(method):
    runs, scores = [method(X, 4, random_state=seed) for seed in range(5)], [3, 4, 2, 2, 1]
    player = cl.show.restarts(runs, scores, name="my Q")
    current, best = (scene.frames for scene in player.scenes)
    for n, kept in enumerate([0, 0, 2, 2, 4]):
        assert (current[2 * n].centers == runs[n].steps[0].centers).all()
        assert (current[2 * n + 1].labels == runs[n].labels).all()
        assert ("is kept" in current[2 * n + 1].caption) == (kept == n)
        assert (best[2 * n + 1].centers == runs[kept].centers).all()
        assert (best[2 * n + 1].heading, best[2 * n + 1].cost) == (f"Run {kept + 1}", scores[kept])
    assert repr(player).endswith("Run 5. my Q 1.>") and player.html()


@pytest.mark.parametrize(
    ("second", "scores", "cause"),
    [(X, [1], "one finite score"), (X, [1, np.nan], "one finite score"), (-X, [1, 2], "share")],
)
def test_runs_that_cannot_be_compared_are_refused(second, scores, cause):
    with pytest.raises(ValueError, match=cause):
        cl.show.restarts([cl.kmeans_steps(X, 2), cl.kmeans_steps(second, 2)], scores)
