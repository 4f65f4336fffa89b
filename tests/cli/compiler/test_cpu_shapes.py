"""Kernels for which the CPU target makes code of a special shape, against NumPy."""

import numpy as np
import pytest
from bundles import read_images
from conftest import ANY_CPU, IS_ARM, call, falx_cc, needs_compiler, result, saved, write
from launches import assert_right_everywhere
from random_layouts import Launch

pytestmark = needs_compiler
TABLE = np.random.default_rng(3).integers(0, 1000, 1 << 14, np.int32)
HEAD = """kernel void k(global int *out, global const int *in, int n, int m) {
    int x = get_global_id(0), y = get_global_id(1), own = get_local_id(0);"""


@pytest.fixture(params=["cpu", ANY_CPU])
def build(request):
    def with_body(body):
        words = ["--explain", "--vectorise=always", "--target", request.param, "-o", "k.falx"]
        return falx_cc(write("k.cl", f"{HEAD}{body}}}"), *words).stderr

    return with_body


def run(cells, items, group, n=0, m=0):
    words = [f"out=zeros:{cells}", "in=" + saved("in.npy", TABLE), f"n={n}", f"m={m}"]
    return result(
        "out", "k.falx", "--device=native_cpu", "--global", items, "--local", group, *words
    )


@pytest.mark.parametrize("group", ["1,1", "5,7", "15,35", "3,70"])
def test_neighbours_along_dimension_1(build, group):
    body = "out[x * n + y] = in[x * n + y] + 1000 * own + get_group_id(0) * get_local_size(1);"
    assert "dimension 1" in build(body)
    width, height = map(int, group.split(","))
    x = np.arange(15)[:, None]
    right = TABLE[: 15 * 70].reshape(15, 70) + 1000 * (x % width) + x // width * height
    np.testing.assert_array_equal(run(15 * 70, "15,70", group, n=70), right.ravel())


@pytest.mark.parametrize(("n", "m"), [(1, 1), (1, 3), (2, 1), (1, 0), (1, -1)])
def test_strides_that_are_arguments(build, n, m):
    assert "where its strides make elements adjacent" in build("out[x * n] = in[500 + x * m];")
    right = np.zeros(300 * n, np.int32)
    right[::n] = TABLE[500 + np.arange(300) * m]
    np.testing.assert_array_equal(run(300 * n, 300, 100, n, m), right)


@pytest.mark.parametrize("length", [64, 65, 300])
@pytest.mark.parametrize("group", [1, 35, 210])
def test_long_private_arrays_across_a_barrier(build, length, group):
    build(
        f"""int sums[{length}] = {{0}}, copy[{length}];
        for (int k = 0; k < n; k++) sums[k] += in[x + k];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[x % n] = -1;
        __builtin_memcpy(copy, sums, sizeof sums);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < {length}; k++) out[x] += k * copy[k];"""
    )
    x, n = np.arange(210), length - 3
    sums = TABLE[x[:, None] + np.arange(n)]
    sums[x, x % n] = -1
    np.testing.assert_array_equal(run(210, 210, group, n), sums @ np.arange(n))


@pytest.mark.parametrize(("width", "height"), [(16, 16), (16, 3), (8, 2), (32, 1)])
def test_tiles(build, width, height):
    build(
        """local int tile[256]; int row = get_local_id(1), width = get_local_size(0);
        tile[row * width + own] = in[y * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k <= own; k++) out[y * n + x] += tile[row * width + k];"""
    )
    right = TABLE[: 48 * 64].reshape(-1, width).cumsum(1).ravel()
    np.testing.assert_array_equal(run(48 * 64, "64,48", f"{width},{height}", 64), right)


def test_an_update_that_changes_nothing_still_gives_the_old_value(build):
    build(
        """int v = in[x], cell = v % 7;
        if (atomic_max(out + cell, 1) == 0) atomic_inc(out + 7);
        atomic_max(out + 8 + cell, v);
        if (!(atomic_or(out + 15 + v % 2, 1 << cell) >> cell & 1)) atomic_dec(out + 17);"""
    )
    largest = [TABLE[cell == TABLE % 7].max() for cell in range(7)]
    assert list(run(18, len(TABLE), 64)) == [1] * 7 + [7, *largest, 127, 127, -14]


def test_local_counters_take_no_lock(build):
    build(
        """local int bins[4]; if (own < 4) bins[own] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_inc(bins + in[x] % 2), atomic_dec(bins + 2 + in[x] % 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < 4) out[own] = bins[own];"""
    )
    counts = np.bincount(TABLE[:99] % 2)
    assert list(run(4, 99, 99)) == [*counts, *-counts]
    (code,) = read_images("k.falx").values()
    assert IS_ARM or "\tlock " not in call("objdump", "-d", write("k.so", code)).stdout


@pytest.mark.parametrize("vectorise", ["always", "never"])
def test_a_private_address_that_is_kept_across_a_barrier(vectorise):
    body = """int a[4] = {1, 2, 3, 4}; ((char *)a)[4 * n] = 5;
        int *kept = a + in[x] % 4; out[x] = *kept;
        barrier(CLK_GLOBAL_MEM_FENCE);
        int before = a[m]; *kept = 9; out[x] = 10 * before + a[m];"""
    falx_cc(
        write("k.cl", f"{HEAD}{body}}}"), f"--vectorise={vectorise}", "--target=cpu", "-o", "k.falx"
    )
    np.testing.assert_array_equal(run(64, 64, 32, m=2), np.where(TABLE[:64] % 4 == 2, 39, 33))


def test_hundreds_of_loops():
    loops = "".join(f"for (int k = 0; k < n; k++) v = v * 3 + in[x + k * {m}];" for m in range(300))
    source = f"""kernel void k(global uint *out, global const uint *in, int n)
        {{ int x = get_global_id(0); uint v = 0; {loops} out[x] = v; }}"""
    table, v = TABLE.view("u4"), np.zeros(70, "u4")
    for m, k in np.ndindex(300, 3):
        v = v * 3 + table[np.arange(70) + k * m]
    assert_right_everywhere(source, [Launch("k", list(v), [table, 3], 70, 35)], targets="cpu,ptx")


def test_a_walk_down_columns_takes_several_cache_lines_at_once():
    body = "int sum = 0; for (int k = x; k < n; k += 1024) out[k] = sum += in[k];"
    words = [write("k.cl", f"{HEAD}{body}}}"), "--explain", "--target=x86-64-v4", "-o", "k.falx"]
    assert "64 work-items at a time" in falx_cc(*words).stderr


def test_a_long_kernel():
    steps = "".join(f"v = v * 3 + in[(x + {k}) % n]; if (v & 8) out[x] ^= v;" for k in range(700))
    source = f"""kernel void k(global uint *out, global const uint *in, int n)
        {{ int x = get_global_id(0); uint v = 0; {steps} }}"""
    table, v, right = TABLE.view("u4"), np.zeros(70, "u4"), np.zeros(70, "u4")
    for k in range(700):
        v = v * 3 + table[(np.arange(70) + k) % 99]
        right ^= np.where(v & 8, v, 0).astype("u4")
    assert_right_everywhere(
        source, [Launch("k", list(right), [table, 99], 70, 35)], targets="cpu,ptx"
    )
