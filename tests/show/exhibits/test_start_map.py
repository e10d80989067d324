import pytest

import clusterlab as cl
from clusterlab.show.exhibits.start_map import answer


def test_the_map_finds_the_optima_of_a_rectangle():
    start_map = cl.show.start_map([[0, 0], [0, 2], [3, 0], [3, 2]], [[1.5, 0]])
    assert start_map.optima.tolist() == [4 * 1**2, 4 * 1.5**2]
    assert start_map.shares.sum() == pytest.approx(1)


def test_the_run_from_a_square_ends_at_the_sse_that_its_colour_has_in_the_legend():
    recorded = cl.show.start_map([[0, 0], [0, 2], [3, 0], [3, 2]], [[1.5, 0]]).recorded()
    board, costs = recorded["map"], set()
    for cell in range(0, len(board["colors"]), 37):
        row, column = divmod(cell, board["columns"])
        pixels = [(column + 0.5) * board["cell"], (row + 0.5) * board["cell"]]
        (scene,) = answer(recorded["request"] | {"pixels": pixels})["scenes"]
        costs.add(cost := [frame["cost"] for frame in scene["frames"] if "cost" in frame][-1])
        assert board["legend"][ord(board["colors"][cell]) - 65].startswith(f"SSE {cost} ")
    assert costs == {"4", "9"}
