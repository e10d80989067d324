"""K-medoids: swaps, their starts, the search beyond a local optimum, and the estimator."""
