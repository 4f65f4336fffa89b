"""Seeded random kernels with barriers, against the same statements run in lockstep by NumPy."""

import random

import numpy as np
import pytest
from conftest import falx_cc, needs_compiler, result, saved, write

pytestmark = needs_compiler
GROUPS, VARIABLES, KERNELS_PER_FILE = 3, 4, 5


class Generator:
    """Makes each piece twice: as OpenCL C, and as Python over arrays of all work-items."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.loops = 0

    def value(self, depth=2):
        pick = self.random.randrange(8 if depth else 4)
        if pick < 4:
            leaves = [f"v{self.random.randrange(VARIABLES)}"] * 2 + ["own", "n"]
            return leaves[pick], leaves[pick]
        (a, numpy_a), (b, numpy_b) = self.value(depth - 1), self.value(depth - 1)
        if pick == 4:
            return f"kept[{a} % 4]", f"kept[{numpy_a} % 4, every]"
        operator = "+*^"[pick - 5]
        return f"({a} {operator} {b})", f"({numpy_a} {operator} {numpy_b})"

    def statement(self, depth, in_lockstep):
        pick = self.random.randrange(7 if depth else 4)
        target = f"v{self.random.randrange(VARIABLES)}"
        (a, numpy_a), (b, numpy_b) = self.value(), self.value(1)
        if pick == 0:
            return f"kept[{b} % 4] = {a};", [
                f"kept[({numpy_b} % 4)[on], every[on]] = {numpy_a}[on]"
            ]
        if pick == 1 or (pick < 4 and not in_lockstep):
            return f"{target} = {a};", [f"{target} = np.where(on, {numpy_a}, {target})"]
        if pick < 4:
            text = f"{target} = exchange(shared, {a}, {b} % size);"
            return text, [f"{target} = {numpy_a}[every - own + {numpy_b} % size]"]
        self.loops += 1
        name = f"i{self.loops}"
        body, lines = self.block(depth - 1, in_lockstep and pick != 6)
        if pick == 4:
            head = f"for (uint {name} = 0; {name} < n; {name}++)", "for _ in range(n[0]):"
        elif pick == 5:
            bit = self.random.randrange(3)
            head = f"if (n >> {bit} & 1)", f"if n[0] >> {bit} & 1:"
        else:
            narrowed = [f"{name} = on", f"on = on & ({numpy_a} % 3 == 0)", *lines, f"on = {name}"]
            return f"if ({a} % 3 == 0) {body}", narrowed
        return f"{head[0]} {body}", [head[1], *("    " + line for line in lines)]

    def block(self, depth, in_lockstep):
        parts = [self.statement(depth, in_lockstep) for _ in range(self.random.randint(2, 4))]
        text = "{\n" + "\n".join(text for text, _ in parts) + "\n}"
        return text, [line for _, lines in parts for line in lines]


PRELUDE = """
static uint exchange(local uint *shared, uint value, uint from)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[from];
}
"""
KERNEL = """
kernel void k{index}(global uint *data, uint n)
{{
    local uint shared[64];
    uint own = get_local_id(0), size = get_local_size(0), kept[4] = {{0}};
    uint v0 = data[get_global_id(0)], v1 = v0 >> 7, v2 = v0 >> 13, v3 = own;
    {body}
    data[get_global_id(0)] = v0 + 3 * v1 + 5 * v2 + 7 * v3 + kept[own % 4];
}}
"""


def run_in_lockstep(lines, data, size, n):
    every = np.arange(data.size, dtype="u4")
    own = every % np.uint32(size)
    state = {"np": np, "every": every, "own": own, "size": np.uint32(size), "on": every == every}
    state |= {"n": np.full_like(data, n), "kept": np.zeros((4, data.size), "u4")}
    state |= {"v0": data, "v1": data >> 7, "v2": data >> 13, "v3": own}
    exec("\n".join(lines), state)
    return eval("v0 + 3 * v1 + 5 * v2 + 7 * v3 + kept[own % 4, every]", state)


@pytest.mark.parametrize("seed", range(6))
def test_random_kernels_compute_what_lockstep_does(seed):
    generator = Generator(seed)
    bodies = [generator.block(3, True) for _ in range(KERNELS_PER_FILE)]
    kernels = [KERNEL.format(index=index, body=body) for index, (body, _) in enumerate(bodies)]
    falx_cc(write("k.cl", PRELUDE + "".join(kernels)), "-o", "k.falx")
    for index, (_, lines) in enumerate(bodies):
        for size, n in [(64, 3), (21, 2), (1, 5)]:
            data = np.random.default_rng(seed).integers(2**32, size=GROUPS * size, dtype="u4")
            words = ["--kernel", f"k{index}", "--local", size, f"data={saved('d.npy', data)}"]
            got = result("data", "k.falx", *words, f"n={n}")
            np.testing.assert_array_equal(got, run_in_lockstep(lines, data, size, n))
