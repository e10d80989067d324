"""Every number that tunes a fit's search and sampling. None of them depends on a clock.

They trade time against cost, and were chosen on the sets of docs/benchmarks.md. Work is counted in
rough processor cycles.
"""

RESTARTS = 10  # for n_init="auto", where no search is made or Q chooses
Q_SAMPLE = 10_000  # rows on which restarts are compared by Q over pairs
DENSE_CELLS = 2**16  # A sparse matrix this small is faster as an array.
PLAIN_SEEDING_CELLS = 1000  # So few are seeded as fast by NumPy, with nothing to compile.
EFFORT = {"standard": 1, "exact": 1, "thorough": 20}  # times as many trials

# Samples.
MORE_STRATA = 50  # rough clusters beyond K, since true groups may outnumber K
ENOUGH_IN_STRATUM = 8  # Correcting the weight of fewer rows would hide that others got none.
WORST_SERVED_ONE_IN = 20  # This share of a sample is the rows that cost most.
ALL_ROWS, ALL_ROWS_WITH_MATRIX = 20_000, 10_000  # K-medoids searches so many without a sample.
LEAST_ROWS_PER_MEDOID = 4  # whatever sample_size asks for


def means_sample(k: int) -> int:
    """Enough rows that each cluster's place is known to a few percent of its width."""
    return max(20_000, 500 * k)


def medoids_sample(k: int) -> int:
    return max(5_000, 40 * k)


def rough_rows(k: int) -> int:
    """Rows from which the strata's centres are drawn."""
    return 1000 + 20 * k


# K-means: how long to search.
FREE_WORK = 3e8  # Nobody waits for a tenth of a second.
FULL_PASSES = 75  # On larger data: about what one plain start costs in other libraries.
PATIENCE = 15  # failed trials in a row
ROUGHLY, CLOSELY = 3e-5, 3e-6  # A trial ends, or a close one does, at this gain in share of SSE.
UPDATES_AHEAD = 30  # A trial is close if so many more gains like its last would make it the best.
TRANSFER_PASSES, TRANSFER_WORK = 30, 10  # Hartigan's most passes, and what they count as
TRANSFER_ROUNDS, TRANSFER_CLUSTER = 3, 1000  # to finish a run whose clusters average fewer rows
ALL_TRANSFERS_CELLS, ALL_TRANSFERS_WORK = 50_000, 1e7  # Beyond these, only borders are tried.


def pass_work(cells: int, n: int, k: int) -> float:
    """One of Lloyd's iterations."""
    return cells * k / 16 + n * (k / 2 + 10)


def transfers_win(n: int, d: int, k: int) -> bool:
    """Hartigan's method beats Lloyd's where the data is tiny or the clusters are."""
    return n * (d + 6) <= 20_000 or n <= 40 * k


def transfer_patience(d: int, k: int) -> int:
    """Small clusters have many optima that are nearly as good. In few columns trials are quick."""
    return min(8 * k, max(50, 800 // d))


# K-means: what a trial does.
SHAKE_SHARE, SHAKE_BELOW_K = 0.25, 30  # With more large clusters, a shake seldom ends lower.
SHAKE_STRIDE, BREATH_STRIDE = 0.3, 0.05  # the least share of the way from a centre to a point
SHAKE_DRAWS = 8  # rows for each centre, so that nearly every cluster has one drawn
BREATH_SKEW = 1.5  # This power of a uniform draw favours adding few centres.
SETTLING = 4  # iterations for added centres
MERGE_NOISE = 0.4  # Without it, the cheapest merges would nearly always undo the additions.


def new_start_share(k: int) -> float:
    """At small K, a new start is as good as any repair."""
    return 1.5 / (k + 2)


def most_added(k: int) -> int:
    return 5 + min(k // 3, 100)


# K-medoids.
EXACT_ROWS = 500  # the most for search="exact"
FEW_ROWS = 1000  # They get the most trials.
BRIEF_TRIALS, BRIEF_TRIALS_WITH_MATRIX = 20, 8  # about as long as the rest of the fit
MOST_WORK, LEAST_TRIALS = 4e9, 4  # About a second for one pass of every trial, but never fewer.
SHORTLIST = 32  # candidates of one kind, priced against every row after a sample
WORTH_A_PASS = 5e-4  # Another pass over every row follows a gain of this share of the cost.


def medoid_trials(n: int, k: int) -> int:
    """Up to ``FEW_ROWS``, enough to reach nearly all the p-median benchmark's proven optima."""
    if n <= FEW_ROWS:
        return 40 + 3 * min(k, 100)
    return 20 + min(2 * k, 200, 8 * n // k)  # With a few rows to a medoid, optima differ little.


def stored_rows(k: int) -> int:
    """A search stores a matrix that stays in the cache. It pays more where medoids are many."""
    return min(1000 + 2 * k, 2000)


def most_moved(k: int) -> int:
    """Medoids that one trial puts elsewhere. It moves at least two."""
    return 5 + k // 16
