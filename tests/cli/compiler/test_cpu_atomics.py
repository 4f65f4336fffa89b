"""Atomic operations in the CPU's vector code, against NumPy."""

import numpy as np
import pytest
from conftest import ANY_CPU, falx_cc, needs_compiler, result, saved, write

pytestmark = needs_compiler
ITEMS = 1050
NUMBERS = np.random.default_rng(5).integers(-(2**31), 2**31, ITEMS, np.int32)
CHOSEN = NUMBERS[NUMBERS % 3 != 0]
SOURCE = """
void *scoped(void *address, int scope) __asm__("falx.scoped");
#define KERNEL(name) kernel void name(global int *out, global const int *in) { \\
    int i = get_global_id(0), v = in[i]; if (v % 3 == 0) return;
KERNEL(combine)
    atomic_add(out, v); atomic_sub(out + 1, v); atomic_or(out + 2, v & v >> 1 & 0x55);
    atomic_xor(out + 3, v); atomic_min(out + 4, v); atomic_max(out + 5, v | INT_MIN);
    atomic_max((global uint *)out + 6, v >> 4 & 0xffff); atomic_and(out + 7, v | 0xff0);
    atomic_min((global uint *)out + 8, v | 64); }
KERNEL(append)
    int count = 1 + (v & 1), at = atomic_add(out, count);
    for (int k = 0; k < count; k++) out[1 + at + k] = v; }
KERNEL(tickets)
    for (int k = 0; k < (v & 3); k++) if (atomic_inc(out + k) % 2) atomic_inc(out + 3); }
KERNEL(retry)
    int seen = out[v & 1], expected;
    do expected = seen;
    while (expected < v && (seen = atomic_cmpxchg(out + (v & 1), expected, v)) != expected); }
KERNEL(floats)
    __atomic_fetch_add((global float *)out, 0.1f, __ATOMIC_RELAXED);
    __atomic_fetch_max((global float *)out + 1, (float)v, __ATOMIC_RELAXED); }
KERNEL(in_group)
    global int *own = out + 3 * get_group_id(0);
    __atomic_fetch_add((float *)scoped(own, 2), v & 7, __ATOMIC_RELAXED);
    int seen = __atomic_load_n((int *)scoped(own + 1, 2), __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n((int *)scoped(own + 1, 2), &seen, seen ^ v, 1, 0, 0));
    int none = 0;
    if (__atomic_compare_exchange_n((int *)scoped(own + 2, 2), &none, 1000, 0, 0, 0))
        __atomic_fetch_add((int *)scoped(own + 2, 2), 1, __ATOMIC_RELAXED); }
"""


@pytest.fixture(scope="module", params=["cpu", ANY_CPU])
def bundle(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("atomics")
    words = ["-cl-std=CL2.0", "--vectorise=always", "--explain", f"--target={request.param}"]
    text = falx_cc(write(folder / "k.cl", SOURCE), *words, "-o", folder / "k.falx").stderr
    assert text.count("work-items at a time") == SOURCE.count("\nKERNEL")
    return folder / "k.falx"


def after(bundle, kernel, start):
    words = ["--device=native_cpu", f"--kernel={kernel}", f"--global={ITEMS}", "--local=35"]
    words += [f"in={saved('in.npy', NUMBERS)}", f"out={saved('out.npy', np.int32(start))}"]
    return result("out", bundle, *words)


def test_lanes_combine_their_operations_on_one_address(bundle):
    least, total = -(2**31), CHOSEN.sum(dtype=np.int32)
    assert list(after(bundle, "combine", [0, 0, 0, 0, 0, least, 0, -1, -1])) == [
        total,
        -total,
        np.bitwise_or.reduce(CHOSEN & CHOSEN >> 1 & 0x55),
        np.bitwise_xor.reduce(CHOSEN),
        CHOSEN.min(),
        (CHOSEN | least).max(),
        (CHOSEN >> 4 & 0xFFFF).max(),
        np.bitwise_and.reduce(CHOSEN | 0xFF0),
        (CHOSEN | 64).view(np.uint32).min(),
    ]


def test_each_lane_gets_its_own_old_value(bundle):
    expected = np.repeat(CHOSEN, 1 + (CHOSEN & 1))
    out = after(bundle, "append", [0] * (1 + len(expected)))
    assert out[0] == len(expected)
    assert sorted(out[1:]) == sorted(expected)
    counts = [np.sum(k < CHOSEN & 3) for k in range(3)]
    assert list(after(bundle, "tickets", [0] * 4)) == [*counts, sum(n // 2 for n in counts)]


def test_a_compare_exchange_loop_runs_for_each_lane(bundle):
    assert list(after(bundle, "retry", [0, 0])) == [CHOSEN[k == CHOSEN & 1].max() for k in (0, 1)]


def test_floats_are_rounded_as_if_added_one_by_one(bundle):
    total = np.cumsum(np.full(len(CHOSEN), 0.1, np.float32))[-1]
    assert list(after(bundle, "floats", [0, 0]).view(np.float32)) == [
        total,
        np.float32(CHOSEN.max()),
    ]


def test_operations_within_a_group(bundle):
    groups = np.where(NUMBERS % 3 != 0, NUMBERS, 0).reshape(-1, 35)
    out = after(bundle, "in_group", [0] * 3 * len(groups))
    assert list(out.view(np.float32)[0::3]) == list((groups & 7).sum(1))
    assert list(out[1::3]) == list(np.bitwise_xor.reduce(groups, 1))
    assert set(out[2::3]) == {1001}
