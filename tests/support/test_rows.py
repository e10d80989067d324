import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from clusterlab.support.rows import count_distinct, merge_equal_rows, sorted_order
from tests.oracles import SEEDS


@given(SEEDS, st.sampled_from([5, 300]), st.sampled_from([1, 3, 20]), st.sampled_from("fd"))
def test_rows_sort_and_merge_as_tuples_do(seed, n, d, dtype):
    rng = np.random.default_rng(seed)
    X = rng.choice([-2.5, -1, -0.0, 0.0, 1e-30, 3], (n // 2, d))[rng.integers(n // 2, size=n)]
    X = X.astype(dtype)
    rows = [tuple(row) for row in X.tolist()]
    assert sorted_order(X).tolist() == sorted(range(n), key=rows.__getitem__)
    firsts, counts = merge_equal_rows(X, np.ones(n))
    assert firsts.tolist() == [rows.index(row) for row in sorted(set(rows))]
    assert counts.tolist() == [rows.count(rows[first]) for first in firsts]
    assert count_distinct(X, n) == len(firsts)
