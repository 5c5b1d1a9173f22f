"""exp and log without branches or library calls, so that the loops around them use SIMD.

They are accurate to a few units in the last place, and meant for use inside kernels.
"""

import math
from typing import Any

from numba import types
from numba.extending import intrinsic

from kcx.methods.core.compile import inlined

_LOG2_E = 1.4426950408889634
_LN2_HIGH = 0.6931471803691238
_LN2_LOW = 1.9082149292705877e-10
# Adding this rounds to an integer, which then sits in the sum's low bits.
_ROUNDER = 1.5 * 2.0**52
_ROUNDER_BITS = 0x4338000000000000
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
_LOWEST_ARGUMENT = -708.0
_HIGHEST_ARGUMENT = 709.0
_EXP = tuple(1 / math.factorial(power) for power in range(13))


def _bit_cast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


@intrinsic
def _to_bits(typing_context: Any, value: Any = None) -> Any:
    return types.int64(types.float64), _bit_cast


@intrinsic
def _from_bits(typing_context: Any, bits: Any = None) -> Any:
    return types.float64(types.int64), _bit_cast


@inlined
def _split_exp(x: float) -> tuple[float, float]:
    """Return (2^k, e^r - 1) for x = k ln 2 + r."""
    x = x if x > _LOWEST_ARGUMENT else _LOWEST_ARGUMENT
    x = x if x < _HIGHEST_ARGUMENT else _HIGHEST_ARGUMENT
    shifted = x * _LOG2_E + _ROUNDER
    k = shifted - _ROUNDER
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    r2 = r * r
    r4 = r2 * r2
    # The Taylor series in three independent parts, which the processor overlaps.
    low = (_EXP[1] + _EXP[2] * r) + (_EXP[3] + _EXP[4] * r) * r2
    middle = (_EXP[5] + _EXP[6] * r) + (_EXP[7] + _EXP[8] * r) * r2
    high = (_EXP[9] + _EXP[10] * r) + (_EXP[11] + _EXP[12] * r) * r2
    return _from_bits((_to_bits(shifted) + 1023) << 52), r * (low + (middle + high * r4) * r4)


@inlined
def exp(x: float) -> float:
    """e^x: exactly 0 at or below -708, and capped at e^709."""
    power, rest = _split_exp(x)
    return power + power * rest if x > _LOWEST_ARGUMENT else 0.0


@inlined
def expm1(x: float) -> float:
    """e^x - 1, without cancellation near 0."""
    power, rest = _split_exp(x)
    return (power - 1.0) + power * rest


@inlined
def log(x: float) -> float:
    """The natural logarithm of a finite x >= 2.3e-308. Smaller values, and 0, give about -709."""
    bits = _to_bits(x)
    biased = (bits - _SQRT_HALF_BITS + (1023 << 52)) & (0x7FF << 52)
    mantissa = _from_bits(bits - biased + (1023 << 52))
    k = _from_bits((biased >> 52) + _ROUNDER_BITS) - (_ROUNDER + 1023.0)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    z = s * s
    z2 = z * z
    z4 = z2 * z2
    # The series of 2 atanh(s).
    low = (2 / 3 + 2 / 5 * z) + (2 / 7 + 2 / 9 * z) * z2
    high = (2 / 11 + 2 / 13 * z) + (2 / 15 + 2 / 17 * z) * z2 + 2 / 19 * z4
    return k * _LN2_HIGH + (s * (2.0 + z * (low + high * z4)) + k * _LN2_LOW)
