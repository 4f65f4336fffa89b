"""The inputs of the kernels in slow_cases.cl, and their results as NumPy computes them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from kernel_set import Array, Job, Kernels, histogram, random, reduce

Function = Callable[[Array, Array], Array]
FUNCTIONS: dict[str, Function] = {
    "cbrt": lambda x, _: np.cbrt(x),
    "asin": lambda x, _: np.arcsin(x),
    "tan": lambda x, _: np.tan(x),
    "log1p": lambda x, _: np.log1p(x),
    "tanh": lambda x, _: np.tanh(x),
    "cosh": lambda x, _: np.cosh(x),
    "sinh": lambda x, _: np.sinh(x),
    "fmod": lambda x, y: np.fmod(64 * y, x),
    "pow": np.power,
}


def calls(function: Function, dtype: str, n: int) -> Job:
    """Arguments lie between 1/16 and 13/16, and have so few bits that each step is exact."""
    first, some = (1 / 16 + np.floor(random(n) * 2**15) / 2**16).astype(dtype), slice(0, None, 97)
    x = first[some, None].astype(float)
    sums = function(x + np.arange(64) / 256, x + 1).sum(axis=1)
    return Job((n,), [np.zeros(n, dtype), first, n], sums, some)


SLOW_CASES: Kernels = {
    "global_histogram": (histogram, (10000, 2**22, 2**24)),
    "interleaved_reduce": (reduce, (1024, 2**22, 2**26)),
    **{
        f"{name}_{kind}": (partial(calls, function, dtype), (1000, 2**14, 2**22))
        for name, function in FUNCTIONS.items()
        for kind, dtype in (("float", "float32"), ("double", "float64"))
    },
}
