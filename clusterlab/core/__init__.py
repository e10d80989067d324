"""The subject of the course in plain NumPy. Start with ``kmeans.py`` and ``kmedoids.py``.

These functions are the definitions. Traces and fits run ``kmeans.lloyd_steps`` itself. Where the
library has a faster form of a function, a test compares the two.

They expect clean arrays: ``X`` is (n, d) floats, one row a point; ``centers`` is (K, d);
``labels`` holds each point's cluster, from 0 to K − 1; and ``D[i, j]`` is the distance from point
i to point j.
"""
