"""Eight floats as one value inside a kernel.

The kernels' inner loops are a few vectors long, too short for LLVM's loop vectoriser. These
operations become LLVM vector instructions, which it lowers for any processor. They check no
bounds and take only contiguous arrays of one dimension.

Numba's cache does not notice changes to this file: delete `__pycache__` after editing it.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, models, overload, register_model

LANES = 8

kernel = njit(cache=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)
"""Without reference counts, which would cost more than a small rule does; so it cannot allocate."""
inlined = njit(inline="always", error_model="numpy", _nrt=False)


def padded(size: Any) -> Any:
    """A size, or an array of sizes, rounded up to whole vectors."""
    return (size + LANES - 1) // LANES * LANES


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def _is_flat(array: Any) -> bool:
    return isinstance(array, types.Array) and array.ndim == 1 and array.layout == "C"


def _element(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    vector = context.get_value_type(Lanes(array_type.dtype))
    return builder.bitcast(
        _element(context, builder, array_type, array, index), vector.as_pointer()
    )


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index : index + LANES]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return (Lanes(array.dtype)(array, types.intp), emit) if _is_flat(array) else None


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`array[index : index + LANES] = lanes`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)
        return context.get_dummy_value()

    fits = _is_flat(array) and lanes == Lanes(array.dtype)
    return (types.none(array, types.intp, lanes), emit) if fits else None


@intrinsic
def get(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`, without the test for a negative index."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_element(context, builder, array, *values))

    return (array.dtype(array, types.intp), emit) if _is_flat(array) else None


@intrinsic
def put(_: Any, array: Any, index: Any, number: Any) -> Any:
    """`array[index] = number`, without the test for a negative index."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _element(context, builder, array, *values[:2]))
        return context.get_dummy_value()

    return (types.none(array, types.intp, array.dtype), emit) if _is_flat(array) else None


@intrinsic
def whole_vectors(_: Any, size: Any, wide: Any) -> Any:
    """`padded(size)`. With None for `wide` it is the constant LANES, and loops over it vanish."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number = values[0].type
        if wide == types.none:
            return number(LANES)
        return builder.and_(builder.add(values[0], number(LANES - 1)), number(-LANES))

    return types.intp(types.intp, wide), emit


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The same float in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        empty = ir.Constant(context.get_value_type(signature.return_type), None)
        first = builder.insert_element(empty, values[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * LANES)

    return (Lanes(number)(number), emit) if isinstance(number, types.Float) else None


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, half = values[0], LANES // 2
        while half:
            low = _shuffled(builder, vector, list(range(half)))
            high = _shuffled(builder, vector, list(range(half, 2 * half)))
            vector, half = builder.fadd(low, high), half // 2
        return builder.extract_element(vector, ir.IntType(32)(0))

    return (lanes.dtype(lanes), emit) if isinstance(lanes, Lanes) else None


def _define(python_operator: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return getattr(builder, instruction)(*values, flags=["contract"])

        return a(a, b), emit

    @overload(python_operator, strict=False, inline="never")
    def choose(a: Any, b: Any) -> Any:
        return (lambda a, b: apply(a, b)) if isinstance(a, Lanes) and a == b else None


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.mul, "fmul")
