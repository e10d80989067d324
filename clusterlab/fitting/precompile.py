"""A script that fills the cache of compiled code, so that a reader's first fit does not wait."""

import numpy as np
from scipy.sparse import random_array

import clusterlab as cl

if __name__ == "__main__":
    # Small and large fits, narrow and wide, reach the kernels that the lessons use.
    for shape, k in ((400, 4), 3), ((6000, 2), 8), ((3000, 40), 8), ((50_000, 3), 30):
        X = np.random.default_rng(0).random(shape)
        for model in cl.KMeans(k, random_state=0), cl.KMedoids(8, random_state=0):
            model.fit(X).predict(X)
            model.transform(X)
        cl.silhouette(X[:3000], model.labels_[:3000])
    cl.KMeans(3, random_state=0).fit(random_array((500, 500), rng=0))
