"""The inputs of the kernels in slow_cases.cl, and their results as NumPy computes them."""

from functools import partial

import numpy as np
from kernel_set import Job, Kernels, histogram, random, reduce, zeros


def strided_axpy(step: int, n: int) -> Job:
    x, y = random(n * step), random(n * step, seed=1)
    return Job((n,), [y, x, 2.5, step, step, n], (2.5 * x + y)[::step], slice(0, None, step))


def layer(outputs: int, rows: int) -> Job:
    inputs = 128
    x, w = random(rows, inputs), random(inputs, outputs, seed=1)
    return Job((rows,), [zeros(rows * outputs), x, w, inputs, outputs], x @ w)


def by_columns(n: int) -> Job:
    a, x = random(n, n), random(n, seed=1)
    return Job((n, n), [a, x, n], a - np.outer(x, x))


SLOW_CASES: Kernels = {
    "global_histogram": (histogram, (10000, 2**22, 2**24)),
    "interleaved_reduce": (reduce, (1024, 2**22, 2**26)),
    "strided_axpy": (partial(strided_axpy, 1), (1000, 2**22, 2**26)),
    "strided_axpy_by_3": (partial(strided_axpy, 3), (1000, 2**21, 2**24)),
    "layer_of_64": (partial(layer, 64), (256, 2**13, 2**17)),
    "layer_of_512": (partial(layer, 512), (256, 2**11, 2**15)),
    "by_columns": (by_columns, (50, 2000, 4000)),
}
