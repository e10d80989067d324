"""SIMD vectors for Numba: one value that holds a number for each of 32 points.

Kernels use ``+ - * /`` on vectors as on scalars, and a scalar operand is repeated across the
lanes. LLVM maps them to whatever instructions the processor has. Lanes never mix, so each one
gets exactly the bits that scalar code would.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 32
ALL_LANES = 2**LANES - 1
_INT = ir.IntType(32)
# Callers do not pass an intrinsic's first argument, which Numba's type hints do not know.
intrinsic: Callable[..., Any] = extending.intrinsic


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int = LANES) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _pick(builder: Any, vector: Any, positions: Any) -> Any:
    order = ir.Constant(ir.VectorType(_INT, len(positions)), list(positions))
    return builder.shuffle_vector(vector, vector, order)


def _convert(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    if kind == wanted or not isinstance(wanted, Vector):
        return context.cast(builder, value, kind, wanted)
    if isinstance(kind, Vector):
        widen = builder.sitofp if kind.dtype == types.int32 else builder.fpext
        return widen(value, context.get_value_type(wanted))
    scalar = context.cast(builder, value, kind, wanted.dtype)
    single = ir.Constant(ir.VectorType(scalar.type, 1), None)
    return _pick(builder, builder.insert_element(single, scalar, _INT(0)), [0] * wanted.lanes)


def _common(*operands: Any) -> Any:
    scalar = types.intp if all(isinstance(k, types.Integer) for k in operands) else types.float64
    return next((kind for kind in operands if isinstance(kind, Vector)), scalar)


def _lowering(build: Callable[..., Any]) -> Callable[..., Any]:
    """Turn ``build(builder, *values)`` into code that first converts to the signature's types."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs, common = zip(values, signature.args, strict=True), _common(*signature.args)
        return build(builder, *(_convert(context, builder, *pair, common) for pair in pairs))

    return lower


def _element(value: Any) -> Any:
    return getattr(value.type, "element", value.type)


def _is_integer(value: Any) -> bool:
    return isinstance(_element(value), ir.IntType)


def _compare(builder: Any, sign: str, a: Any, b: Any) -> Any:
    return (builder.icmp_signed if _is_integer(a) else builder.fcmp_ordered)(sign, a, b)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_compare(builder, "<", a, b), a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_compare(builder, ">", a, b), a, b)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _llvm(name: str, builder: Any, a: Any, *more: Any) -> Any:
    shape = f"v{a.type.count}" if isinstance(a.type, ir.VectorType) else ""
    return _call(builder, f"llvm.{name}.{shape}{_element(a).intrinsic_name}", a.type, a, *more)


def _lanewise(build: Callable[..., Any], *kinds: Any) -> Any:
    return _common(*kinds)(*kinds), _lowering(build)


magnitude = intrinsic(lambda _, a: _lanewise(partial(_llvm, "fabs"), a))
root = intrinsic(lambda _, a: _lanewise(partial(_llvm, "sqrt"), a))
lesser = intrinsic(lambda _, a, b: _lanewise(_lesser, a, b))
greater = intrinsic(lambda _, a, b: _lanewise(_greater, a, b))
# a * b + c: in one instruction if the processor has it, or rounded only once on any processor.
multiply_add = intrinsic(lambda _, a, b, c: _lanewise(partial(_llvm, "fmuladd"), a, b, c))
exact_multiply_add = intrinsic(lambda _, a, b, c: _lanewise(partial(_llvm, "fma"), a, b, c))


def _define(symbol: Any, name: str) -> None:
    def typer(a: Any, b: Any) -> Any:
        return _common(a, b) if isinstance(_common(a, b), Vector) else None

    def build(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, name if _is_integer(a) else f"f{name}")(a, b)

    type_callable(symbol)(lambda context: typer)
    for operands in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(symbol, *operands)(_lowering(build))


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")
_define(operator.truediv, "div")


def _conversion(given: Any, wanted: Vector) -> Any:
    return wanted(given), lambda context, ll, _, values: _convert(
        context, ll, values[0], given, wanted
    )


@intrinsic
def doubles(_: Any, a: Any) -> Any:
    """A number or a vector, as a vector of float64."""
    return _conversion(a, Vector(types.float64))


@intrinsic
def floats(_: Any, a: Any) -> Any:
    """A vector of int32 as float32; a vector of floats as it is."""
    return _conversion(a, Vector(types.float32) if a.dtype == types.int32 else a)


@intrinsic
def filled(_: Any, like: Any, number: Any) -> Any:
    """A vector of the same type as ``like``, with that number in every lane."""
    return like(like, number), _lowering(lambda builder, _, number: number)


def _reduction(combine: Callable[..., Any]) -> Any:
    def build(builder: Any, a: Any) -> Any:
        while (half := a.type.count // 2) > 0:
            a = combine(builder, *(_pick(builder, a, range(at, at + half)) for at in (0, half)))
        return builder.extract_element(a, _INT(0))

    return intrinsic(lambda _, a: (a.dtype(a), _lowering(build)))


least, most, total_of = map(_reduction, (_lesser, _greater, ir.IRBuilder.fadd))


def _selection(sign: str) -> Any:
    """``then if a <sign> b else otherwise``, lane by lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wanted = [_common(*signature.args[:2])] * 2 + [signature.return_type] * 2
        triples = zip(values, signature.args, wanted, strict=True)
        a, b, then, otherwise = (_convert(context, builder, *triple) for triple in triples)
        return builder.select(_compare(builder, sign, a, b), then, otherwise)

    return intrinsic(lambda _, a, b, then, other: (_common(then, other)(a, b, then, other), lower))


def _bits(sign: str) -> Any:
    """An integer whose bit i says whether ``a <sign> b`` in lane i."""

    def build(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(_compare(builder, sign, a, b), ir.IntType(a.type.count))
        return builder.zext(bits, ir.IntType(64))

    return intrinsic(lambda _, a, b: (types.int64(a, b), _lowering(build)))


if_below, if_equal = _selection("<"), _selection("==")
bits_below, bits_equal = _bits("<"), _bits("==")


@intrinsic
def in_lane(_: Any, a: Any, lane: Any) -> Any:
    return a.dtype(a, types.intp), lambda _, ll, __, values: ll.extract_element(*values)


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    return types.int64(types.int64), lambda _, ll, __, values: ll.cttz(values[0], cgutils.true_bit)


@intrinsic
def add_pair_products(_: Any, total: Any, a: Any, b: Any) -> Any:
    """Read each int32 of ``a`` and ``b`` as two int16, and add their dot product to ``total``."""

    def build(builder: Any, total: Any, a: Any, b: Any) -> Any:
        count = 2 * total.type.count
        halves, wide = ir.VectorType(ir.IntType(16), count), ir.VectorType(_INT, count)
        products = builder.mul(*(builder.sext(builder.bitcast(v, halves), wide) for v in (a, b)))
        even, odd = (_pick(builder, products, range(first, count, 2)) for first in (0, 1))
        return builder.add(total, builder.add(even, odd))

    return total(total, a, b), _lowering(build)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Of ``array[index]``. An index that is short, or a plain number, is padded with zeros."""
    kind, index_kind = signature.args[:2]
    given = [(values[1], index_kind)]
    if isinstance(index_kind, types.BaseTuple):
        given = list(zip(cgutils.unpack_tuple(builder, values[1]), signature.args[1], strict=True))
    index = [context.cast(builder, *pair, types.intp) for pair in given]
    index += [cgutils.intp_t(0)] * (kind.ndim - len(index))
    array = context.make_array(kind)(context, builder, values[0])
    return cgutils.get_item_pointer(context, builder, kind, array, index)


def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector = context.get_value_type(signature.return_type)
    address = builder.bitcast(_address(context, builder, signature, values), vector.as_pointer())
    return builder.load(address, align=4, typ=vector)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The 32 numbers from ``array[index]`` on."""
    return Vector(array.dtype)(array, index), _load


def _loading(wanted: Vector, array: Any, *more: Any) -> Any:
    """A load as another type. Given a count, ones stand in for the numbers beyond it."""
    given = Vector(array.dtype, wanted.lanes)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if len(values) == 2:
            loaded = _load(context, builder, given(*signature.args), values)
        else:
            places, ones = Vector(types.int32, given.lanes), context.get_value_type(given)(1)
            count = _convert(context, builder, values[2], more[1], places)
            mask = _compare(builder, "<", count.type(list(range(given.lanes))), count)
            address = _address(context, builder, signature, values)
            name = f"llvm.masked.load.v{given.lanes}{ones.type.element.intrinsic_name}.p0"
            address = builder.bitcast(address, cgutils.voidptr_t)
            loaded = _call(builder, name, ones.type, address, _INT(4), mask, ones)
        return _convert(context, builder, loaded, given, wanted)

    return wanted(array, *more), lower


_EIGHT = Vector(types.float64, 8)
load_up_to = intrinsic(lambda _, array, at, count: _loading(Vector(array.dtype), array, at, count))
load_eight = intrinsic(lambda _, array, at: _loading(_EIGHT, array, at))
load_eight_up_to = intrinsic(lambda _, array, at, count: _loading(_EIGHT, array, at, count))


def _strip(array: Any) -> Vector:
    features = cpu_target.target_context.codegen().magic_tuple()[2]
    return Vector(array.dtype, (1024 if "+avx512bw" in features else 512) // array.dtype.bitwidth)


@intrinsic
def load_strip(_: Any, array: Any, index: Any) -> Any:
    """As many numbers as fill two registers, so that a loop can keep four sums in registers."""
    return _strip(array)(array, index), _load


@intrinsic
def strip_lanes(_: Any, array: Any) -> Any:
    return types.intp(array), lambda *_: cgutils.intp_t(_strip(array).lanes)


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)
        builder.store(values[2], builder.bitcast(address, values[2].type.as_pointer()), align=4)

    return (types.void(array, index, vector), lower) if vector.dtype == array.dtype else None


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start bringing ``array[index]`` into the cache."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)
        address = builder.bitcast(address, cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.void(array, index), lower
