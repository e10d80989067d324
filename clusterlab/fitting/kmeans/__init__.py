"""K-means: the steps, their starts, the search beyond a local optimum, and the estimator."""
