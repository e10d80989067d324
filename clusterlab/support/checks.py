"""Turn what users pass into clean arrays, or say exactly what is wrong with it."""

from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

# Between these, squared distances and their sums neither overflow nor vanish in float64.
LARGEST, SMALLEST = 1e140, 1e-140
_ALWAYS_FITS = 2**27  # bytes
_UNCONNECTED = (
    "Every pair needs a distance: give unconnected points a large finite one, or cluster each "
    "connected part by itself."
)


def is_dask_array(data: Any) -> bool:
    return type(data).__module__.startswith("dask.array")


def is_sparse(data: Any) -> bool:
    return any(kind.__module__.startswith("scipy.sparse") for kind in type(data).__mro__)


def require_memory(size: float, purpose: str, advice: str) -> None:
    """Raise ``MemoryError`` unless ``size`` more bytes are available."""
    if size <= _ALWAYS_FITS:
        return
    import psutil

    available = psutil.virtual_memory().available
    if size > available:
        raise MemoryError(
            f"{purpose} would need {size / 1e9:,.1f} GB, and {available / 1e9:,.1f} GB is "
            f"available. {advice}"
        )


def read_only(array: np.ndarray) -> np.ndarray:
    """A read-only view. Numba would compile once for writable input and again for read-only."""
    if not array.flags.writeable:
        return array
    view = array.view()
    view.setflags(write=False)
    return view


def as_points(data: Any, name: str = "X", first_row: int = 0, metric: Any = None) -> np.ndarray:
    """A read-only, C-ordered (n, d) array of float32 or float64, copied only if needed.

    The values are finite, except that some metrics take NaN.
    """
    if is_sparse(data):
        raise TypeError(f"{name} is sparse, which only KMeans takes. Pass {name}.toarray().")
    if is_dask_array(data):
        require_memory(data.nbytes, f"Gathering {name}", "Only KMeans works block by block.")
    try:
        values = np.asarray(_unmasked(data))
    except ValueError as error:
        raise ValueError(f"{name} must be a table of numbers with rows of one length.") from error
    if values.shape == (0,):
        raise ValueError(f"{name} is empty.")
    if values.ndim == 1 and metric == "precomputed":
        raise ValueError(
            f"{name} is a flat list of distances, as from pdist. Pass the square matrix, "
            f"scipy.spatial.distance.squareform({name})."
        )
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
    columns = getattr(data, "column_names", getattr(data, "columns", range(values.shape[1])))

    def place(row: int, column: int) -> str:
        return f"at row {first_row + row}, column {list(columns)[column]!r}"

    points = np.ascontiguousarray(_as_floats(values, name, place))
    takes_missing = callable(metric) or metric == "nan_euclidean"
    advice = _UNCONNECTED if metric == "precomputed" else "Drop or fill that row first."
    _check_range(
        np.where(np.isnan(points), 0, points) if takes_missing else points, name, place, advice
    )
    return read_only(points)


def as_sparse_points(data: Any) -> Any:
    """A float64 CSR array with sorted columns and no stored zeros. ``data`` is left as it was."""
    from scipy.sparse import csr_array

    if data.ndim != 2 or 0 in data.shape or data.dtype.kind == "c":
        as_points(np.zeros([min(size, 1) for size in data.shape], data.dtype))  # It says why not.
    X = csr_array(data, dtype=np.float64, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()

    def place(position: int, _: int) -> str:
        return (
            f"at row {X.indptr.searchsorted(position, 'right') - 1}, column {X.indices[position]}"
        )

    _check_range(X.data[:, None], "X", place, "Drop or fill that row first.")
    return X


def as_objects(data: Any) -> np.ndarray:
    """Any sequence, such as words or series, as a 1-D array. A DataFrame gives its rows."""
    if isinstance(data, str) or not hasattr(data, "__len__") or len(data) == 0:
        raise ValueError("X must be a sequence of one or more objects.")
    return np.fromiter(np.asarray(data) if hasattr(data, "columns") else data, object, len(data))


def is_table_of_numbers(data: Any) -> bool:
    try:
        values = np.asarray(data)
    except ValueError:  # The rows differ in length.
        return False
    return values.ndim == 2 and (
        values.dtype.kind in "biuf" or all(isinstance(cell, Real) for cell in values.flat)
    )


def _unmasked(data: Any) -> Any:
    """A masked value is a missing one."""
    return np.ma.filled(data.astype(float), np.nan) if np.ma.isMA(data) else data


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


def _check_range(
    points: np.ndarray, name: str, place: Callable[[int, int], str], advice: str
) -> None:
    flat, block = points.reshape(-1), 2**16
    with np.errstate(over="ignore"):
        # One quick pass settles nearly all data: no value exceeds the root of the sum of squares.
        squares = sum(
            [
                float(np.einsum("i,i", *[flat[at : at + block]] * 2))
                for at in range(0, flat.size, block)
            ]
        )
    if flat.size * SMALLEST**2 < squares < LARGEST**2:
        return
    extreme = float(np.abs(flat).max(initial=0))
    if not extreme <= LARGEST:
        row, column = np.argwhere(~(np.abs(points) <= np.float64(LARGEST)))[0]
        value = float(points[row, column])
        if np.isfinite(value):
            raise ValueError(
                f"{name} has {value:g} {place(row, column)}; the limit is ±{LARGEST:g}."
            )
        what = "NaN (a missing value)" if np.isnan(value) else "infinity"
        raise ValueError(f"{name} has {what} {place(row, column)}. {advice}")
    if 0 < extreme < SMALLEST:
        raise ValueError(f"All of {name} is below {SMALLEST:g}, too small to square. Rescale it.")


def as_centers(
    data: Any, d: int, name: str, k: int | None = None, metric: Any = None
) -> np.ndarray:
    """A float64 copy of centres that have ``d`` columns and, if given, ``k`` rows."""
    centers = as_points(data.toarray() if is_sparse(data) else data, name, metric=metric)
    if centers.shape != (k or len(centers), d):
        what = "the initial centers" if name == "init" else name
        fault = f"features of the data, {d}" if centers.shape[1] != d else f"clusters, {k}"
        raise ValueError(
            f"The shape of {what} {centers.shape} does not match the number of {fault}."
        )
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


def as_weights(sample_weight: Any, n: int, first_row: int = 0, whole: bool = True) -> np.ndarray:
    """One non-negative float64 weight a row; ones by default. A block of them may all be tiny."""
    if sample_weight is None:
        return read_only(np.ones(n))
    given = np.asarray(_unmasked(sample_weight))
    if given.shape not in ((), (n,)):
        raise ValueError(f"sample_weight has shape {given.shape}, but X has {n} rows.")

    def place(row: int, _: int) -> str:
        return f"at row {first_row + row}"

    weights = _as_floats(np.broadcast_to(given, n)[:, None], "sample_weight", place)[:, 0]
    if not (valid := weights >= 0).all():
        fault = "negative" if weights[valid.argmin()] < 0 else "NaN (a missing value)"
        raise ValueError(f"sample_weight is {fault} {place(int(valid.argmin()), 0)}.")
    if whole and not weights.any():
        raise ValueError("Every sample_weight is zero; at least one must be non-zero.")
    if not 1e-15 * whole <= weights.max() <= 1e15:
        raise ValueError("The largest sample_weight must be from 1e-15 to 1e15. Rescale them.")
    return read_only(weights.astype(np.float64))


def as_labels(labels: Any, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted cluster names, and each row's position among them."""
    values = np.asarray(labels)
    if values.shape != (n,):
        raise ValueError(f"labels has shape {values.shape}, but X has {n} rows.")
    if values.dtype.kind == "O":
        from pandas import isna

        missing = isna(values)
    else:
        missing = values != values
    if missing.any():
        raise ValueError(f"labels has a missing value at row {np.argmax(missing)}.")
    return np.unique(values, return_inverse=True)


def as_generator(random_state: Any) -> np.random.Generator:
    """A generator from a seed, a ``Generator``, a ``RandomState`` or NumPy's global one (None)."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        random_state = (random_state or np.random).randint(2**63, dtype=np.int64)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise ValueError(
            f"random_state must be None, a whole number from 0 or a NumPy generator, got "
            f"{random_state!r}."
        ) from None


def check_count(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, got {value!r}.")
    return int(value)


def check_choice(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}.")
    return value


def check_k(k: Any, n: int) -> int:
    if check_count(k, "K (n_clusters)") > n:
        raise ValueError(
            f"K = {k} is more than the number of rows: n_samples={n} should be >= n_clusters."
        )
    return int(k)


def too_few_distinct(k: int, distinct: int | np.integer) -> ValueError:
    return ValueError(
        f"K = {k}, but X has only {distinct} distinct rows (rows at distance 0 count once, and "
        "rows of weight 0 not at all)."
    )
