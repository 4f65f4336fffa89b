"""The inputs of the kernels in kernels.cl, and their results as NumPy computes them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
GROUP, TILE = 256, 16


@dataclass
class Job:
    """The kernel writes its first argument. `expected` is compared with `pick` of that."""

    shape: tuple[int, ...]
    args: list[Array | int | float]
    expected: Array
    pick: slice | Array | None = None
    wrong_share: float = 0.0

    @property
    def local(self) -> tuple[int, int]:
        return (GROUP, 1) if len(self.shape) == 1 else (TILE, TILE)

    @property
    def global_size(self) -> tuple[int, int]:
        (across, down), (wide, high) = (*self.shape, 1)[:2], self.local
        return math.ceil(across / wide) * wide, math.ceil(down / high) * high

    def is_right(self, result: Array) -> bool:
        picked = result if self.pick is None else result[self.pick]
        expected = self.expected.ravel()
        close = np.isclose(picked, expected, rtol=1e-3, atol=1e-5 * np.abs(expected).max())
        return bool(np.mean(~close) <= self.wrong_share)


def random(*shape: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).random(shape, dtype=np.float32)


def zeros(count: int) -> Array:
    return np.zeros(count, np.float32)


def saxpy(n: int) -> Job:
    x, y = random(n), random(n, seed=1)
    return Job((n,), [y, x, 2.5, n], 2.5 * x + y)


def exp_sqrt(n: int) -> Job:
    x = random(n)
    return Job((n,), [zeros(n), x, n], np.exp(x) * np.sqrt(x))


def reduce(n: int) -> Job:
    x = random(n)
    return Job((n,), [zeros(n // GROUP), x, n], x.reshape(-1, GROUP).sum(axis=1))


def gemm(n: int) -> Job:
    a, b = random(n, n), random(n, n, seed=1)
    rows = min(n, 2 * TILE)
    return Job((n, n), [zeros(n * n), a, b, n], a[-rows:] @ b, slice((n - rows) * n, None))


def all_pairs(n: int) -> Job:
    bodies = random(n, 4)
    apart = bodies[None, :, :3].astype(float) - bodies[-64:, None, :3]
    pull = bodies[:, 3] * ((apart**2).sum(axis=2) + 0.01) ** -1.5
    forces = np.pad((apart * pull[..., None]).sum(axis=1), ((0, 0), (0, 1)))
    return Job((n,), [zeros(4 * n), bodies, n], forces, slice(-4 * 64, None))


def stencil(n: int) -> Job:
    x = random(n, n)
    inner = 0.5 * x[1:-1, 1:-1] + 0.125 * (x[1:-1, :-2] + x[1:-1, 2:] + x[:-2, 1:-1] + x[2:, 1:-1])
    return Job((n, n), [zeros(n * n), x, n], np.pad(inner, 1))


def scan(n: int) -> Job:
    x = random(n)
    return Job((n,), [zeros(n), x, n], x.reshape(-1, GROUP).cumsum(axis=1))


def histogram(n: int) -> Job:
    x = random(n)
    counts = np.bincount((x * 256).astype(int), minlength=256)
    return Job((max(n // 256, GROUP),), [np.zeros(256, np.int32), x, n], counts)


def sparse_product(n: int) -> Job:
    """Rows have 4 to 28 entries, within 2,000 columns of the diagonal."""
    source = np.random.default_rng(0)
    lengths = source.integers(4, 29, n)
    starts = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    columns = (np.repeat(np.arange(n), lengths) + source.integers(-2000, 2000, starts[-1])) % n
    values, x = random(starts[-1]), random(n, seed=1)
    args: list[Array | int | float] = [zeros(n), starts, columns.astype(np.int32), values, x, n]
    return Job((n,), args, np.add.reduceat(values * x[columns], starts[:-1]))


def option_price(n: int) -> Job:
    inputs, rate, volatility = [random(n, seed=seed) for seed in range(3)], 0.02, 0.3
    some = slice(0, None, 257)
    price, strike, years = (
        least + span * values[some].astype(float)
        for least, span, values in zip((5, 1, 0.25), (25, 99, 10), inputs, strict=True)
    )
    spread = volatility * np.sqrt(years)
    d = (np.log(price / strike) + (rate + volatility**2 / 2) * years) / spread
    below = np.vectorize(lambda value: math.erfc(-value / math.sqrt(2)) / 2)
    calls = price * below(d) - strike * np.exp(-rate * years) * below(d - spread)
    return Job((n,), [zeros(n), *inputs, rate, volatility, n], calls, some)


def mandelbrot(n: int) -> Job:
    """Near the set's edge, rounding changes the count."""
    most, some = 256, np.arange(0, n * n, 97)
    start = -2 + 3 * (some % n) / n + 1j * (-1.5 + 3 * (some // n) / n)
    z, rounds = np.zeros_like(start), np.zeros(len(some), int)
    for _ in range(most):
        inside = np.abs(z) <= 2
        rounds += inside
        z[inside] = z[inside] ** 2 + start[inside]
    return Job((n, n), [np.zeros(n * n, np.int32), most, n], rounds, some, wrong_share=0.01)


def transpose(n: int) -> Job:
    x = random(n, n)
    return Job((n, n), [zeros(n * n), x, n], x.T)


def box_blur(n: int) -> Job:
    x, radius = random(n, n), 3
    padded, width = np.pad(x, radius, mode="edge"), 2 * radius + 1
    across = np.sum([padded[:, dx : dx + n] for dx in range(width)], axis=0)
    total = np.sum([across[dy : dy + n] for dy in range(width)], axis=0)
    return Job((n, n), [zeros(n * n), x, radius, n], total / width**2)


# Each kernel's job, and its size for a quick check, on a CPU and on a GPU.
Kernels = dict[str, tuple[Callable[[int], Job], tuple[int, int, int]]]
KERNELS: Kernels = {
    "saxpy": (saxpy, (1000, 2**24, 2**26)),
    "exp_sqrt": (exp_sqrt, (1000, 2**24, 2**26)),
    "reduce": (reduce, (1024, 2**24, 2**26)),
    "gemm": (gemm, (50, 512, 2048)),
    "all_pairs": (all_pairs, (300, 8192, 65536)),
    "stencil": (stencil, (50, 4000, 8000)),
    "tiled_gemm": (gemm, (50, 512, 2048)),
    "scan": (scan, (1024, 2**23, 2**26)),
    "histogram": (histogram, (10000, 2**24, 2**26)),
    "sparse_product": (sparse_product, (1000, 2**19, 2**21)),
    "option_price": (option_price, (1000, 2**22, 2**25)),
    "mandelbrot": (mandelbrot, (200, 1024, 4096)),
    "transpose": (transpose, (50, 4000, 8000)),
    "box_blur": (box_blur, (50, 2000, 4000)),
}


def chosen(*names: str) -> Kernels:
    return {name: KERNELS[name] for name in names}
