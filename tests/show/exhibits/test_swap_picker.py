from scipy.spatial.distance import cdist

import clusterlab as cl


def test_the_prices_on_a_line_are_those_worked_by_hand():
    assert repr(cl.show.swap_picker([[0], [1], [2], [10]], [0, 3])).endswith("−1, 0, +7, +6>")


def test_the_picker_prices_every_swap_as_brute_force_does():
    points, names, (a, b) = cl.datasets.ten_points()
    table = cdist(points, points, "cityblock")
    others = [row for row in range(10) if row not in (a, b)]
    expected = [table[:, [kept, row]].min(axis=1).sum() - 20 for kept in (b, a) for row in others]
    prices = cl.show.swap_picker(points, [a, b], names).recorded()["swaps"]["prices"]
    assert [float(price.replace("−", "-")) for price in prices] == expected
