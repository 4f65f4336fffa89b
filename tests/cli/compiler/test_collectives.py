"""OpenCL C's sub-groups, work-group functions and atomics, against NumPy."""

import numpy as np
import pytest
from conftest import needs_compiler
from launches import assert_right_everywhere
from random_layouts import Launch

pytestmark = needs_compiler
# Two groups, each with a short last sub-group.
GROUP, ITEMS = 76, 152
VALUES = np.random.default_rng(3).integers(1, 25, ITEMS).astype(np.uint32)
MOST = 99


def kernel(name, cases, kind="uint", attribute=""):
    stores = "".join(f"out[{row} * {ITEMS} + i] = {one};\n" for row, one in enumerate(cases))
    return f"""{attribute} kernel void {name}(global uint *out, global uint *in) {{
        uint i = get_global_id(0), id = get_sub_group_local_id(), size = get_sub_group_size();
        {kind} x = in[i];
        {stores}
    }}"""


def launch(name, cases, width):
    """`cases` gives each expression's values from those of one run of `width` work-items."""
    runs = [
        one[at : at + width] for one in VALUES.reshape(-1, GROUP) for at in range(0, GROUP, width)
    ]
    rows = [
        np.broadcast_to(case(run.astype(int)), len(run)) for case in cases.values() for run in runs
    ]
    return Launch(name, [int(one) for row in rows for one in row], [VALUES], ITEMS, GROUP)


def arithmetic(prefix):
    return {
        f"{prefix}_reduce_add(x)": np.sum,
        f"{prefix}_reduce_min(x)": np.min,
        f"{prefix}_scan_inclusive_max(x)": np.maximum.accumulate,
        f"{prefix}_scan_exclusive_add(x)": lambda x: np.cumsum(x) - x,
        f"min((double){prefix}_scan_exclusive_min(x), {MOST}.0)": lambda x: np.minimum.accumulate(
            [MOST, *x[:-1]]
        ),
        f"{prefix}_broadcast(x, 3)": lambda x: x[3],
        f"!!{prefix}_any(x == 7)": lambda x: any(x == 7),
        f"!!{prefix}_all(x != 9)": lambda x: all(x != 9),
    }


def ids(x):
    return np.arange(len(x))


def bits(flags):
    return sum(int(flag) << at for at, flag in enumerate(flags))


MOVES = {
    "size * 100 + id": lambda x: len(x) * 100 + ids(x),
    "sub_group_shuffle(x, size - 1 - id)": lambda x: x[::-1],
    "sub_group_shuffle_xor((char)x, 3)": lambda x: x[ids(x) ^ 3],
    "sub_group_shuffle_up((ulong)x << 40, 2) >> 40 & -(id >= 2)": lambda x: [0, 0, *x[:-2]],
    "(int)sub_group_shuffle_down((half)x, 1) & -(id + 1 < size)": lambda x: [*x[1:], 0],
    "sub_group_broadcast((double3)(0, 0, x), 1).z": lambda x: x[1],
    "sub_group_broadcast_first(x)": lambda x: x[0],
    "sub_group_ballot(x & 1).x": lambda x: bits(x & 1),
    "sub_group_ballot_bit_count((uint4)-1)": len,
    "sub_group_ballot_exclusive_scan(sub_group_ballot(x > 9))": lambda x: np.cumsum(x > 9)
    - (x > 9),
    "sub_group_ballot_find_msb(get_sub_group_ge_mask())": lambda x: len(x) - 1,
    "sub_group_ballot_find_lsb(get_sub_group_ge_mask())": ids,
    "sub_group_inverse_ballot(sub_group_ballot(x > 9))": lambda x: x > 9,
    "intel_sub_group_shuffle((float4)x, 2).w": lambda x: x[2],
}
KINDS = ["int", "ulong", "half", "float", "double"]


@pytest.mark.parametrize("width", [32, 8])
def test_sub_groups(width):
    attribute = f"__attribute__((intel_reqd_sub_group_size({width})))" * (width != 32)
    cases = {kind: arithmetic("sub_group") for kind in KINDS} | {"uint": MOVES}
    source = "".join(kernel(f"of_{kind}", cases[kind], kind, attribute) for kind in cases)
    launches = [launch(f"of_{kind}", cases[kind], width) for kind in cases]
    targets = {} if width == 32 else {"targets": "cpu"}
    assert_right_everywhere(source, launches, **targets)


@pytest.mark.parametrize("kind", ["long", "half"])
def test_work_groups(kind):
    cases = arithmetic("work_group")
    assert_right_everywhere(kernel("k", cases, kind), [launch("k", cases, GROUP)])


@pytest.mark.parametrize("broadcast", ["sub_group_broadcast", "work_group_broadcast"])
def test_only_the_source_of_a_broadcast_needs_a_value(broadcast):
    source = f"""kernel void k(global uint *out) {{
        uint id = get_local_id(0), ticket;
        if (id == 0) ticket = atomic_inc(&out[4]) + 7;
        out[id] = {broadcast}(ticket, 0);
    }}"""
    assert_right_everywhere(source, [Launch("k", [7, 7, 7, 7, 1], [], 4, 4)])


def test_linear_ids_and_barriers_in_three_dimensions():
    source = """kernel void k(global uint *out) {
        local uint cells[48];
        uint own = get_local_linear_id(), all = get_global_linear_id();
        cells[own] = all;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        uint beside = cells[own ^ 1];
        work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
        vstore4((uint4)(beside, cells[47 - own], work_group_broadcast(all, 1, 2, 1),
                        get_num_sub_groups() * 100 + get_sub_group_id() * 10 +
                            get_enqueued_local_size(1)), all, out);
    }"""
    expected = np.zeros((2, 3, 16, 4), int)
    for start in (0, 8):
        group = np.arange(96).reshape(2, 3, 16)[..., start : start + 8]
        numbers = 203 + np.arange(48).reshape(2, 3, 8) // 32 * 10
        columns = [group ^ 1, group[::-1, ::-1, ::-1], group * 0 + group[1, 2, 1], numbers]
        expected[:, :, start : start + 8] = np.stack(columns, -1)
    assert_right_everywhere(source, [Launch("k", list(expected.flat), [], "16,3,2", "8,3,2")])


def test_intels_shifts_and_blocks():
    source = """kernel void k(global uint *out, global uint *in) {
        uint2 x = intel_sub_group_block_read2(in);
        uint4 moved = (uint4)(intel_sub_group_shuffle_down(x.x, x.y, 5),
                              intel_sub_group_shuffle_up(x.x, x.y, 7), x.yx);
        intel_sub_group_block_write4(out, moved);
    }"""
    expected = [*VALUES[5:37], *VALUES[25:57], *VALUES[32:64], *VALUES[:32]]
    assert_right_everywhere(source, [Launch("k", expected, [VALUES], 32, 32)])


ATOMICS = """
void multiply(volatile atomic_uint *p, uint factor) {
    uint old = atomic_load_explicit(p, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(p, &old, old * factor))
        ;
}
atomic_float total;
atomic_double least = ATOMIC_VAR_INIT(99);
atomic_ulong wide;
atomic_uint product = ATOMIC_VAR_INIT(1);
atomic_flag taken = ATOMIC_FLAG_INIT;

kernel void k(global uint *out, global uint *in, int order) {
    global atomic_uint *cells = (global atomic_uint *)out;
    local atomic_int lowest;
    local atomic_float highest;
    uint x = in[get_global_id(0)];
    if (get_local_id(0) == 0)
        atomic_init(&lowest, 0), atomic_store(&highest, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_min_explicit(&lowest, -(int)x, memory_order_relaxed, memory_scope_work_group);
    atomic_fetch_max(&highest, x);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(cells, atomic_load(&highest) - atomic_load(&lowest), order);
    atomic_fetch_or_explicit(cells + 1, 1 << x, memory_order_release, memory_scope_all_devices);
    multiply(&product, 3), atomic_fetch_add(cells + 3, !atomic_flag_test_and_set(&taken));
    atomic_fetch_add(&total, x), atomic_fetch_min(&least, x);
    atomic_fetch_add(&wide, (ulong)x << 32);

    /* The last work-item to get here sees what all others did. */
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    if (atomic_fetch_add_explicit(cells + 4, 1, memory_order_acquire) == get_global_size(0) - 1) {
        out[5] = atomic_exchange(&total, 0), out[6] = atomic_load(&least);
        out[2] = atomic_exchange(&product, 1), out[7] = atomic_exchange(&wide, 0) >> 32;
        atomic_flag_clear(&taken);
    }
}"""


def test_atomics():
    values = VALUES.astype(int)
    highest = 2 * GROUP * values.reshape(-1, GROUP).max(1).sum()
    expected = [highest, np.bitwise_or.reduce(1 << values), 3**ITEMS % 2**32, 1, ITEMS]
    expected += [values.sum(), values.min(), values.sum()]
    assert_right_everywhere(ATOMICS, [Launch("k", expected, [VALUES, 4], ITEMS, GROUP)])
