"""Turn what users pass into clean arrays, or say exactly what is wrong with it."""

from collections.abc import Callable, Collection
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import issparse

from clusterlab.machine.compiled import read_only
from clusterlab.machine.memory import require_memory
from clusterlab.machine.threads import spread

# Between these, squared distances and their sums neither overflow nor vanish in float64.
LARGEST, SMALLEST = 1e140, 1e-140


def is_dask_array(data: Any) -> bool:
    return type(data).__module__.startswith("dask.array")


def as_points(data: Any, name: str = "X", first_row: int = 0) -> np.ndarray:
    """A read-only, C-ordered (n, d) array of finite float32 or float64, copied only if needed."""
    if issparse(data):
        raise TypeError(f"{name} is sparse, which is not supported. Pass {name}.toarray().")
    if is_dask_array(data):
        require_memory(data.nbytes, f"Gathering {name}", "Only KMeans works block by block.")
    try:
        values = np.asarray(np.ma.filled(data.astype(float), np.nan) if np.ma.isMA(data) else data)
    except ValueError as error:
        raise ValueError(f"{name} must be a table of numbers with rows of one length.") from error
    if values.shape == (0,):
        raise ValueError(f"{name} is empty.")
    if values.ndim != 2:
        raise ValueError(
            f"{name} must be 2-D, one row a point, but has shape {values.shape}. Reshape your "
            "data with reshape(-1, 1) if it is one column, or reshape(1, -1) if it is one point."
        )
    if values.size == 0:
        missing = "feature" if len(values) else "sample"
        raise ValueError(
            f"{name} is empty: 0 {missing}(s) (shape={values.shape}) while a minimum of 1 is "
            "required."
        )
    columns = getattr(data, "columns", range(values.shape[1]))

    def place(row: int, column: int) -> str:
        return f"at row {first_row + row}, column {list(columns)[column]!r}"

    points = np.ascontiguousarray(_as_floats(values, name, place))
    _check_range(points, name, place)
    return read_only(points)


def _as_floats(values: np.ndarray, name: str, place: Callable[[int, int], str]) -> np.ndarray:
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} has complex numbers.")
    if values.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or durations. Convert them to numbers first.")
    try:
        return values if values.dtype == np.float32 else values.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        for (row, column), cell in np.ndenumerate(values.astype(object)):
            try:
                np.float64(cell)
            except (TypeError, ValueError) as error:
                raise (TypeError if isinstance(cell, dict) else ValueError)(
                    f"{name} has {cell!r} {place(row, column)}, which is not a number ({error})."
                ) from None
        raise


def _check_range(points: np.ndarray, name: str, place: Callable[[int, int], str]) -> None:
    flat, block = points.reshape(-1), 2**16  # A block stays in cache between max and min.

    def largest(start: int, stop: int) -> float:
        blocks = (flat[at : min(at + block, stop)] for at in range(start, stop, block))
        return np.array([(part.max(), -part.min()) for part in blocks]).max()

    extreme = float(np.max(spread(largest, flat.size, flat.size)))
    if not extreme <= LARGEST:
        row, column = np.argwhere(~(np.abs(points) <= np.float64(LARGEST)))[0]
        value = float(points[row, column])
        if np.isfinite(value):
            raise ValueError(
                f"{name} has {value:g} {place(row, column)}; the limit is ±{LARGEST:g}."
            )
        what = "NaN (a missing value)" if np.isnan(value) else "infinity"
        raise ValueError(f"{name} has {what} {place(row, column)}. Drop or fill that row first.")
    if 0 < extreme < SMALLEST:
        raise ValueError(f"All of {name} is below {SMALLEST:g}, too small to square. Rescale it.")


def as_centers(data: Any, d: int, name: str, k: int | None = None) -> np.ndarray:
    """A float64 copy of centres that have ``d`` columns and, if given, ``k`` rows."""
    centers = as_points(data, name)
    wanted = (k or len(centers), d)
    if centers.shape != wanted:
        raise ValueError(f"{name} has shape {centers.shape}, but {wanted} is needed.")
    return read_only(centers.astype(np.float64))


def as_row_numbers(data: Any, n: int, name: str, k: int | None = None) -> np.ndarray:
    """Different row numbers below ``n``; ``k`` of them, if given."""
    rows = np.asarray(data)
    if rows.ndim != 1 or rows.size == 0 or rows.dtype.kind not in "iu":
        raise ValueError(f"{name} must be a list of whole row numbers, got {data!r}.")
    if len(rows) != (k or len(rows)):
        raise ValueError(f"{name} has {len(rows)} row numbers, but K = {k}.")
    if len(outside := rows[(rows < 0) | (rows >= n)]):
        raise ValueError(f"{name} names row {outside[0]}, but the rows are 0 to {n - 1}.")
    if len(twice := np.flatnonzero(np.bincount(rows.astype(np.intp)) > 1)):
        raise ValueError(f"{name} names row {twice[0]} more than once.")
    return rows.astype(np.intp)


def as_weights(sample_weight: Any, n: int, first_row: int = 0) -> np.ndarray:
    """One non-negative float64 weight a row; ones by default."""
    if sample_weight is None:
        return read_only(np.ones(n))
    given = np.asarray(sample_weight)
    if given.shape not in ((), (n,)):
        raise ValueError(f"sample_weight has shape {given.shape}, but X has {n} rows.")
    weights = as_points(np.broadcast_to(given, n)[:, None], "sample_weight", first_row)[:, 0]
    if weights.min() < 0:
        raise ValueError(f"sample_weight is negative at row {first_row + np.argmax(weights < 0)}.")
    if not weights.any():
        raise ValueError("Every sample_weight is zero; at least one must be non-zero.")
    if not 1e-15 <= weights.max() <= 1e15:
        raise ValueError("The largest sample_weight must be from 1e-15 to 1e15. Rescale them.")
    return read_only(weights.astype(np.float64))


def as_labels(labels: Any, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted cluster names, and each row's position among them."""
    values = np.asarray(labels)
    if values.shape != (n,):
        raise ValueError(f"labels has shape {values.shape}, but X has {n} rows.")
    if values.dtype.kind not in "iubU":
        from pandas import isna

        if (missing := isna(values)).any():
            raise ValueError(f"labels has a missing value at row {np.argmax(missing)}.")
    return np.unique(values, return_inverse=True)


def as_generator(random_state: Any) -> np.random.Generator:
    """A generator from None, a seed, a ``Generator`` or a legacy ``RandomState``."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise ValueError(
            f"random_state must be None, a whole number from 0 or a NumPy generator, got "
            f"{random_state!r}."
        ) from None


def check_count(value: Any, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number, 1 or more, got {value!r}.")
    return int(value)


def check_choice(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}.")
    return value


def check_k(k: Any, n: int) -> int:
    if check_count(k, "K (n_clusters)") > n:
        raise ValueError(f"K = {k} is more than the number of rows, n_samples={n}.")
    return int(k)


def too_few_distinct(k: int, distinct: int | np.integer) -> ValueError:
    return ValueError(
        f"K = {k}, but X has only {distinct} distinct rows (rows at distance 0 count once, and "
        "rows of weight 0 not at all)."
    )
