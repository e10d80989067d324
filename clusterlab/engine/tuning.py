"""The engine's tuning constants. *Work* is counted in rough processor cycles."""

# Threads and caches. None of these changes a result.
WORTH_A_THREAD = 250_000  # About the work that is lost in waking one.
PARTS_A_THREAD = 4  # Some parts take far longer than others.
LULL = 2_000_000  # Work without a swap, after which all threads look for the next one.
LONGEST_CALL = 200_000_000  # Python sees Ctrl-C only between calls.
BLOCK_BYTES = 1_000_000  # Tiles that are used once are made in blocks that stay in the cache.

# Bounds, which let an assignment skip centres. Nor do these.
WORTH_BOUNDS = 100_000  # Work in a full pass, times the first patience.
MOST_BOUNDS = 2**28  # There is one for each tile and centre, so this is 1 GiB.
# Points are first sorted once the comparisons have taken d / 8 times as long as a sort, within
# these limits. Nobody knows how long a run will last, but bounds save most in few columns.
PATIENCE_A_COLUMN, LEAST_PATIENCE, MOST_PATIENCE = 1 / 8, 0.5, 2.0

# The rest can change a last bit or a draw, and so which optimum a seed reaches.
WORTH_A_GRID = 30_000  # Below this n · d · K, laying a grid takes longer than it saves.
GRID_SAMPLE = 256  # Rows that decide where the grid lies, and whether it is used:
MOST_OFF_GRID, MOST_CLOSE_CALLS = 0.02, 0.25  # it is not, beyond these shares of them.
WIDE = 16  # From this many columns, sums of squares are reordered and float32 stays float32.
MOST_STORED = 2**30  # Bytes in a matrix of distances between all pairs.
TEAM = 8  # Tiles that meet as many others in one round of the distances between all pairs.
GAIN_TILES = 32  # A candidate's gain is summed over so many tiles at a time, whatever the threads.
DRAW_BLOCK = 64  # Beyond this number squared, a row is drawn by first drawing its block.
BORDER_ROUNDS = 6  # Of transfers on large data. Later ones gain little.
