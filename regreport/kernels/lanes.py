"""Eight doubles as one value, for kernels whose loops a compiler would not vectorise.

LLVM maps the type on to whatever the processor has: one AVX-512 register, two of AVX2, four of
NEON.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from regreport.arrays import Floats
from regreport.kernels.jit import kernel

LANES = 8

# For kernels that Python calls. They are given all their scratch space, so they need no reference
# counting, which is slow to compile and to run.
entry = kernel(_nrt=False, no_cfunc_wrapper=True)
# For functions that only other kernels call.
inner = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)

# Numba's annotations would have callers pass the typing context.
intrinsic: Callable[[Any], Any] = extending.intrinsic
# Wraps a constant argument: Numba would compile the callee once more for each literal.
int64: Callable[[int], Any] = types.int64

_DOUBLE = ir.DoubleType()
_DOUBLES = ir.VectorType(_DOUBLE, LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)
_FUSED = ("contract",)


def vectors(count: int) -> Floats:
    """Zeros of shape (count, LANES), with each row on a cache line of its own."""
    room = np.zeros((count + 1) * LANES)
    skipped = -room.ctypes.data // room.itemsize % LANES
    return room[skipped : skipped + count * LANES].reshape(count, LANES)


def padded_rows(count: int, length: int) -> Floats:
    """Zeros in `count` aligned rows, each a whole number of vectors and at least this long."""
    per_row = -(-length // LANES)
    return vectors(count * per_row).reshape(count, per_row * LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


def _shuffled(builder: Any, x: Any, y: Any, order: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), LANES), order)
    return builder.shuffle_vector(x, y, mask)


def _widened(builder: Any, value: Any) -> Any:
    if value.type == _DOUBLES:
        return value
    first = builder.insert_element(_DOUBLES(ir.Undefined), value, ir.IntType(32)(0))
    return _shuffled(builder, first, first, [0] * LANES)


def _widened_integer(builder: Any, value: Any) -> Any:
    return builder.bitcast(_widened(builder, builder.bitcast(value, _DOUBLE)), _INTEGERS)


def _define(operations: list[Callable[..., Any]], emit: Callable[..., Any]) -> None:
    """Give binary operations a meaning between two vectors, or a vector and a float."""
    operands = [(_lanes, _lanes), (_lanes, types.float64), (types.float64, _lanes)]

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(_widened(builder, value) for value in values))

    def typer(left: Any, right: Any) -> Any:
        return _lanes if (left, right) in operands else None

    for operation in operations:
        type_callable(operation)(lambda context: typer)
        for pair in operands:
            lower_builtin(operation, *pair)(lower)


_define([operator.add, operator.iadd], lambda b, x, y: b.fadd(x, y, flags=_FUSED))
_define([operator.sub, operator.isub], lambda b, x, y: b.fsub(x, y, flags=_FUSED))
_define([operator.mul, operator.imul], lambda b, x, y: b.fmul(x, y, flags=_FUSED))
_define([operator.truediv], lambda b, x, y: b.fdiv(x, y))


def _data(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    # Loops over vectors are short. Unrolling them, or vectorising the loops around them, would
    # cost much compilation and gain nothing; this turns both off for the calling function.
    builder.function.attributes.add("optsize")
    return context.make_array(array_type)(context, builder, array)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = _data(context, builder, array_type, array).data
    first = builder.gep(data, [builder.mul(index, index.type(LANES))], inbounds=True)
    return builder.bitcast(first, _DOUBLES.as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The `index`-th vector of a contiguous array of doubles. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=8)

    return _lanes(array, types.int64), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Overwrite the `index`-th vector of a contiguous array of doubles."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=8)

    return types.void(array, types.int64, _lanes), emit


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """The same number in every lane."""
    return _lanes(types.float64), lambda context, builder, _, values: _widened(builder, values[0])


@intrinsic
def trailing_zeros(typing: Any, value: Any) -> Any:
    """The position of an integer's lowest set bit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.int64), emit


@intrinsic
def log2(typing: Any, vector: Any) -> Any:
    """The logarithm of positive normal numbers, to a few units in the last place.

    With x = 2^e f and f within a factor sqrt(2) of 1, ln f = 2 atanh(s) for s = (f - 1)/(f + 1).
    As s² < 0.03, ten terms of the series reach rounding level.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def doubles(value: float) -> Any:
            return _DOUBLES([value] * LANES)

        bits, fraction_bits = builder.bitcast(values[0], _INTEGERS), _INTEGERS([52] * LANES)
        lowest = builder.bitcast(doubles(math.sqrt(0.5)), _INTEGERS)
        exponent = builder.ashr(builder.sub(bits, lowest), fraction_bits)
        f = builder.bitcast(builder.sub(bits, builder.shl(exponent, fraction_bits)), _DOUBLES)
        s = builder.fdiv(builder.fsub(f, doubles(1.0)), builder.fadd(f, doubles(1.0)))
        square, series = builder.fmul(s, s), doubles(0.0)
        for power in range(19, 0, -2):
            scaled = builder.fmul(series, square, flags=_FUSED)
            series = builder.fadd(scaled, doubles(2 / math.log(2) / power), flags=_FUSED)
        return builder.fadd(builder.sitofp(exponent, _DOUBLES), builder.fmul(s, series))

    return _lanes(_lanes), emit


@intrinsic
def exp(typing: Any, vector: Any) -> Any:
    """The exponential of numbers between -700 and 700, to about 14 digits.

    With x = e ln 2 + r for the nearest integer e, twelve terms of the series give exp(r).
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def doubles(value: float) -> Any:
            return _DOUBLES([value] * LANES)

        def times_plus(x: Any, y: Any, z: Any) -> Any:
            return builder.fadd(builder.fmul(x, y, flags=_FUSED), z, flags=_FUSED)

        # Adding this rounds to an integer, and leaves that integer in the low bits.
        rounder = doubles(1.5 * 2**52)
        rounded = times_plus(values[0], doubles(1 / math.log(2)), rounder)
        rest = times_plus(builder.fsub(rounded, rounder), doubles(-math.log(2)), values[0])
        series = doubles(1 / math.factorial(11))
        for power in range(10, -1, -1):
            series = times_plus(series, rest, doubles(1 / math.factorial(power)))
        exponent = builder.shl(builder.bitcast(rounded, _INTEGERS), _INTEGERS([52] * LANES))
        return builder.bitcast(builder.add(builder.bitcast(series, _INTEGERS), exponent), _DOUBLES)

    return _lanes(_lanes), emit


def _row_address(context: Any, builder: Any, matrix_type: Any, values: Any) -> Any:
    matrix = _data(context, builder, matrix_type, values[0])
    row_start = builder.mul(values[1], builder.extract_value(matrix.shape, matrix_type.ndim - 1))
    return builder.gep(matrix.data, [builder.add(row_start, values[2])], inbounds=True)


@intrinsic
def read(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]`, unchecked. Leading axes count as one."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _row_address(context, builder, matrix, values)
        return builder.load(builder.bitcast(first, _DOUBLES.as_pointer()), align=8)

    return _lanes(matrix, types.int64, types.int64), emit


@intrinsic
def write(typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Overwrite `matrix[row, column : column + LANES]`, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first = _row_address(context, builder, matrix, values)
        builder.store(values[3], builder.bitcast(first, _DOUBLES.as_pointer()), align=8)

    return types.void(matrix, types.int64, types.int64, _lanes), emit


@intrinsic
def cell(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column]` without the test for negative indices."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row_address(context, builder, matrix, values))

    return matrix.dtype(matrix, types.int64, types.int64), emit


def _lanewise(result: Any, operands: int, emit: Callable[..., Any]) -> Any:
    """An intrinsic of one or two vectors, from a function of the builder and their values."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *values)

    def unary(typing: Any, x: Any) -> Any:
        return result(_lanes), lower

    def binary(typing: Any, x: Any, y: Any) -> Any:
        return result(_lanes, _lanes), lower

    return intrinsic(unary if operands == 1 else binary)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        kind = ir.FunctionType(_DOUBLES, [_DOUBLES] * len(values))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
        return builder.call(function, values)

    return emit


def _total(builder: Any, x: Any) -> Any:
    for distance in (4, 2, 1):
        x = builder.fadd(x, _shuffled(builder, x, x, [lane ^ distance for lane in range(LANES)]))
    return builder.extract_element(x, ir.IntType(32)(0))


def _less_flags(builder: Any, x: Any, y: Any) -> Any:
    flags = builder.bitcast(builder.fcmp_ordered("<", x, y), ir.IntType(LANES))
    return builder.zext(flags, ir.IntType(64))


def _precedes(builder: Any, x: Any, y: Any) -> Any:
    flags = builder.icmp_signed("<", builder.bitcast(x, _INTEGERS), builder.bitcast(y, _INTEGERS))
    return builder.select(flags, _DOUBLES([1.0] * LANES), _DOUBLES([0.0] * LANES))


absolute = _lanewise(_lanes, 1, _llvm("fabs"))
larger = _lanewise(_lanes, 2, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
smaller = _lanewise(_lanes, 2, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
total = _lanewise(types.float64, 1, _total)
# An integer with a bit for each lane in which x < y.
less_flags = _lanewise(types.int64, 2, _less_flags)
# The last lane of one vector, then all but the last of the next.
shifted = _lanewise(_lanes, 2, lambda b, x, y: _shuffled(b, x, y, [*range(7, 15)]))
# 1 where one sort key comes before the other, else 0.
precedes = _lanewise(_lanes, 2, _precedes)


@intrinsic
def sort_keys(typing: Any, vector: Any, first: Any) -> Any:
    """Non-negative numbers with their indices, from `first`, in the low bits: none are equal."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = _widened_integer(builder, values[1])
        high = builder.and_(builder.bitcast(values[0], _INTEGERS), _INTEGERS([-1 << 16] * LANES))
        indices = builder.add(start, _INTEGERS([*range(LANES)]))
        return builder.bitcast(builder.or_(high, indices), _DOUBLES)

    return _lanes(_lanes, types.int64), emit


@intrinsic
def leading(typing: Any, vector: Any, count: Any) -> Any:
    """The first `count` lanes, and zero in the rest, whatever they held."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wanted = builder.icmp_signed(
            ">", _widened_integer(builder, values[1]), _INTEGERS([*range(LANES)])
        )
        return builder.select(wanted, values[0], _DOUBLES([0.0] * LANES))

    return _lanes(_lanes, types.int64), emit


@intrinsic
def leading_zeros(typing: Any, value: Any) -> Any:
    """The number of clear bits above an integer's highest set bit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctlz(values[0], cgutils.false_bit)

    return types.int64(types.int64), emit
