"""The inputs of the kernels in functions.cl, and their results as NumPy computes them."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from kernel_set import Array, Job, Kernels, random

Function = Callable[[Array, Array], Array]
STEPS = np.arange(64)


def remainder(x: Array, y: Array) -> Array:
    return np.asarray(np.vectorize(math.remainder)(64 * y, x))


FORMULAS: dict[str, Function] = {
    "acos": lambda x, _: np.arccos(x),
    "acosh": lambda x, _: np.arccosh(1 + 4 * x),
    "asin": lambda x, _: np.arcsin(x),
    "asinh": lambda x, _: np.arcsinh(4 * x),
    "atan": lambda x, _: np.arctan(4 * x),
    "atan2": lambda x, y: np.arctan2(4 * x, y),
    "atanh": lambda x, _: np.arctanh(x),
    "cbrt": lambda x, _: np.cbrt(x),
    "cos": lambda x, _: np.cos(8 * x),
    "cosh": lambda x, _: np.cosh(x),
    "cospi": lambda x, _: np.cos(4 * np.pi * x),
    "erf": lambda x, _: np.vectorize(math.erf)(4 * x),
    "erfc": lambda x, _: np.vectorize(math.erfc)(4 * x),
    "exp": lambda x, _: np.exp(x),
    "exp10": lambda x, _: np.power(10, x),
    "exp2": lambda x, _: np.exp2(x),
    "expm1": lambda x, _: np.expm1(x),
    "fdim": lambda x, y: np.maximum(4 * x - y, 0),
    "fmod": lambda x, y: np.fmod(64 * y, x),
    "frexp": lambda x, _: np.add(*np.frexp(x)),
    "hypot": np.hypot,
    "ilogb": lambda x, _: np.floor(np.log2(x)),
    "ldexp": lambda x, _: np.ldexp(x, STEPS // 8),
    "lgamma": lambda x, _: np.vectorize(math.lgamma)(16 * x),
    "log": lambda x, _: np.log(x),
    "log10": lambda x, _: np.log10(x),
    "log1p": lambda x, _: np.log1p(x),
    "log2": lambda x, _: np.log2(x),
    "logb": lambda x, _: np.floor(np.log2(x)),
    "modf": lambda x, _: np.modf(8 * x)[0],
    "nextafter": np.nextafter,
    "pow": np.power,
    "remainder": remainder,
    "remquo": remainder,
    "round": lambda x, _: np.floor(8 * x + 0.5),
    "rsqrt": lambda x, _: 1 / np.sqrt(x),
    "sin": lambda x, _: np.sin(8 * x),
    "sincos": lambda x, _: np.sin(8 * x) + np.cos(8 * x),
    "sinh": lambda x, _: np.sinh(x),
    "sinpi": lambda x, _: np.sin(4 * np.pi * x),
    "sqrt": lambda x, _: np.sqrt(x),
    "tan": lambda x, _: np.tan(x),
    "tanh": lambda x, _: np.tanh(x),
    "tgamma": lambda x, _: np.vectorize(math.gamma)(8 * x),
}


def calls(function: Function, dtype: str, n: int) -> Job:
    """Arguments lie between 1/16 and 13/16, and have so few bits that each step is exact."""
    first = (1 / 16 + np.floor(random(n) * 2**15) / 2**16).astype(dtype)
    some = slice(0, None, n // 997 + 1)
    x = first[some, None].astype(float)
    sums = function(x + STEPS / 256, x + 1).sum(axis=1)
    return Job((n,), [np.zeros(n, dtype), first, n], sums, some)


FUNCTIONS: Kernels = {
    f"{name}_{kind}": (partial(calls, function, dtype), (1000, 2**14, 2**21))
    for name, function in FORMULAS.items()
    for kind, dtype in (("float", "float32"), ("double", "float64"))
}
