"""Compiles the engine ahead of need, so that a reader's first fit does not wait."""

import subprocess
import sys

import numpy as np

import clusterlab as cl


def in_background() -> None:
    """Start a process that fills the cache of compiled code, and ends by itself."""
    silent = subprocess.DEVNULL
    subprocess.Popen([sys.executable, "-m", __name__], stdin=silent, stdout=silent, stderr=silent)


if __name__ == "__main__":
    from scipy.sparse import random_array

    # Small and large fits, narrow and wide, reach the kernels that the lessons use.
    for shape, k in ((400, 4), 3), ((6000, 2), 8), ((3000, 40), 8), ((50_000, 3), 30):
        X = np.random.default_rng(0).random(shape)
        for model in cl.KMeans(k, random_state=0), cl.KMedoids(8, random_state=0):
            model.fit(X).predict(X)
            model.transform(X)
        cl.silhouette(X[:3000], model.labels_[:3000])
    cl.KMeans(3, random_state=0).fit(random_array((500, 500), rng=0))
