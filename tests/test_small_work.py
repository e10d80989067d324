"""Small work needs NumPy alone, so it compiles nothing and runs in a browser."""

import subprocess
import sys

WITHOUT = "import sys; sys.modules.update(dict.fromkeys({!r}.split()))\nimport clusterlab as cl\n"
SMALL_WORK = """
five, ten, (X, groups) = cl.datasets.five_points(), cl.datasets.ten_points(), cl.datasets.blobs()
assert round(cl.kmeans_steps(five.X, five.start).cost, 1) == 5531.8
assert cl.kmedoids_steps(ten.X, ten.start).cost == 18
assert (cl.swap_table(ten.X, ten.start) < 0).sum() == 3
for metric in "euclidean", "manhattan", "chebyshev", "cosine", "minkowski":
    p = 3 if metric == "minkowski" else None
    cl.distance_table(X, X[:3], metric, p=p), cl.silhouette(X, groups, metric, p=p)
    cl.kmeans_steps(X, 3, metric, p=p), cl.kmedoids_steps(X, 3, metric, p=p, start="build")
cl.sse(X, groups), cl.q_index(X, groups), cl.q_index(X, groups, over="centers")
cl.play(cl.kmeans_steps(X, 5, start="k-means++", search="standard")).html()
assert cl.check("standardize", lambda X: (X - X.mean(0)) / X.std(0))
cl.silhouette(*cl.datasets.blobs(2000))  # Large work only takes longer.
"""


def test_small_work_needs_only_numpy():
    blocked = "numba llvmlite scipy sklearn pandas matplotlib joblib threadpoolctl psutil"
    subprocess.run([sys.executable, "-c", WITHOUT.format(blocked) + SMALL_WORK], check=True)
