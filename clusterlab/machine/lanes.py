"""A Numba value that holds 32 numbers and computes on all of them at once.

Kernels use ``+``, ``-`` and ``*`` on lanes as on scalars, and a scalar operand is repeated across
the lanes. LLVM maps them to whatever vector instructions the processor has. Lanes never mix, so
each one gets exactly the bits that the scalar code would.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 32
_INT = ir.IntType(32)
# Callers do not pass an intrinsic's first argument, which Numba's type hints do not know.
intrinsic: Callable[..., Any] = extending.intrinsic


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


def _pick(builder: Any, vector: Any, positions: Any) -> Any:
    order = ir.Constant(ir.VectorType(_INT, WIDTH), list(positions))
    return builder.shuffle_vector(vector, vector, order)


def _repeat(builder: Any, scalar: Any) -> Any:
    single = ir.Constant(ir.VectorType(scalar.type, 1), None)
    return _pick(builder, builder.insert_element(single, scalar, _INT(0)), [0] * WIDTH)


def _common(*operands: Any) -> Any:
    return next((kind for kind in operands if isinstance(kind, Lanes)), types.float64)


def _lowering(build: Callable[..., Any]) -> Callable[..., Any]:
    """Turn ``build(builder, *values)`` into code that first gives all operands one type."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        common = _common(*signature.args)

        def convert(value: Any, kind: Any) -> Any:
            if kind == common:
                return value
            if isinstance(common, Lanes):
                return _repeat(builder, context.cast(builder, value, kind, common.dtype))
            return context.cast(builder, value, kind, common)

        return build(builder, *map(convert, values, signature.args))

    return lower


def _is_integer(value: Any) -> bool:
    return isinstance(getattr(value.type, "element", value.type), ir.IntType)


def _less(builder: Any, a: Any, b: Any) -> Any:
    return (builder.icmp_signed if _is_integer(a) else builder.fcmp_ordered)("<", a, b)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _float_function(name: str) -> Callable[..., Any]:
    def build(builder: Any, a: Any) -> Any:
        shape = f"v{WIDTH}" if isinstance(a.type, ir.VectorType) else ""
        return _call(builder, f"llvm.{name}.{shape}f64", a.type, a)

    return _lowering(build)


def _define(symbol: Any, instruction: str) -> None:
    def typer(a: Any, b: Any) -> Any:
        return _common(a, b) if isinstance(_common(a, b), Lanes) else None

    type_callable(symbol)(lambda context: typer)
    lower = _lowering(lambda builder, a, b: getattr(builder, instruction)(a, b))
    for operands in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
        lower_builtin(symbol, *operands)(lower)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@intrinsic
def repeated(_: Any, number: Any) -> Any:
    """Lanes that all hold ``number``: float64 for a float, int32 for an integer."""
    dtype = types.float64 if isinstance(number, types.Float) else types.int32
    return Lanes(dtype)(dtype), lambda context, builder, _, values: _repeat(builder, values[0])


@intrinsic
def as_floats(_: Any, lanes: Any) -> Any:
    floats = ir.VectorType(ir.DoubleType(), WIDTH)
    return Lanes(types.float64)(lanes), lambda _, ll, __, values: ll.sitofp(values[0], floats)


@intrinsic
def magnitude(_: Any, a: Any) -> Any:
    return _common(a)(a), _float_function("fabs")


@intrinsic
def root(_: Any, a: Any) -> Any:
    return _common(a)(a), _float_function("sqrt")


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """``a * b + c`` for scalars, rounded only once."""
    return types.float64(a, b, c), _lowering(lambda ll, a, b, c: ll.fma(a, b, c))


@intrinsic
def lesser(_: Any, a: Any, b: Any) -> Any:
    return _common(a, b)(a, b), _lowering(lambda ll, a, b: ll.select(_less(ll, a, b), a, b))


@intrinsic
def greater(_: Any, a: Any, b: Any) -> Any:
    return _common(a, b)(a, b), _lowering(lambda ll, a, b: ll.select(_less(ll, b, a), a, b))


@intrinsic
def if_below(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """``then if a < b else otherwise``, lane by lane."""
    lower = _lowering(lambda ll, a, b, x, y: ll.select(_less(ll, a, b), x, y))
    return _common(a, b)(a, b, then, otherwise), lower


@intrinsic
def bits_below(_: Any, a: Any, b: Any) -> Any:
    """An integer whose bit i says whether ``a < b`` in lane i."""
    lower = _lowering(lambda ll, a, b: ll.zext(ll.bitcast(_less(ll, a, b), _INT), ir.IntType(64)))
    return types.int64(a, b), lower


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    return types.int64(types.int64), lambda _, ll, __, values: ll.cttz(values[0], cgutils.true_bit)


@intrinsic
def add_pair_products(_: Any, total: Any, a: Any, b: Any) -> Any:
    """Read each int32 of ``a`` and ``b`` as two int16, and add their dot product to ``total``."""

    def build(builder: Any, total: Any, a: Any, b: Any) -> Any:
        halves, wide = ir.VectorType(ir.IntType(16), 2 * WIDTH), ir.VectorType(_INT, 2 * WIDTH)
        products = builder.mul(*(builder.sext(builder.bitcast(v, halves), wide) for v in (a, b)))
        even, odd = (_pick(builder, products, range(first, 2 * WIDTH, 2)) for first in (0, 1))
        return builder.add(total, builder.add(even, odd))

    return total(total, a, b), _lowering(build)


def _address(context: Any, builder: Any, kind: Any, table: Any, *index: Any) -> Any:
    array = context.make_array(kind)(context, builder, table)
    return cgutils.get_item_pointer(context, builder, kind, array, index)


@intrinsic
def load(_: Any, table: Any, row: Any) -> Any:
    """One row of a table that is ``WIDTH`` wide."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, table, *values, cgutils.intp_t(0))
        vector = context.get_value_type(signature.return_type)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=4, typ=vector)

    return Lanes(table.dtype)(table, types.intp), lower


@intrinsic
def store(_: Any, table: Any, row: Any, lanes: Any) -> Any:
    """Write one row of a table that is ``WIDTH`` wide."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, table, *values[:2], cgutils.intp_t(0))
        builder.store(values[2], builder.bitcast(address, values[2].type.as_pointer()), align=4)

    return types.void(table, types.intp, lanes), lower


@intrinsic
def prefetch(_: Any, table: Any, row: Any) -> Any:
    """Start bringing a row into the second-level cache."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        size = cgutils.intp_t
        width = builder.extract_value(
            context.make_array(table)(context, builder, values[0]).shape, 1
        )
        with cgutils.for_range_slice(
            builder, size(0), width, size(512 // table.dtype.bitwidth)
        ) as (j, _):
            address = _address(context, builder, table, *values, j)
            _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(2), _INT(1))

    return types.void(table, types.intp), lower


@intrinsic
def load_span(_: Any, table: Any, row: Any, start: Any) -> Any:
    """``table[row, start : start + WIDTH]`` as float64, with infinity past the row's end."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shape = context.make_array(table)(context, builder, values[0]).shape
        left = builder.trunc(builder.sub(builder.extract_value(shape, 1), values[2]), _INT)
        lane = ir.Constant(ir.VectorType(_INT, WIDTH), list(range(WIDTH)))
        inside = _less(builder, lane, _repeat(builder, left))
        beyond = _repeat(builder, context.get_constant(table.dtype, float("inf")))
        address = _address(context, builder, table, *values)
        name = f"llvm.masked.load.v{WIDTH}f{table.dtype.bitwidth}.p0"
        span = _call(builder, name, beyond.type, address, _INT(4), inside, beyond)
        wanted = context.get_value_type(signature.return_type)
        return span if span.type == wanted else builder.fpext(span, wanted)

    return Lanes(types.float64)(table, types.intp, types.intp), lower
