"""`falx run --check` on kernels with planted bugs, and on sound ones that look like them."""

import numpy as np
import pytest
from conftest import (
    STAND_IN,
    assert_refused,
    falx,
    falx_cc,
    needs_compiler,
    result,
    saved,
    write,
)

pytestmark = needs_compiler
HEAD = """typedef struct { char tag; int value; } padded; constant int table[4] = {1, 2, 3, 4};
float read_at(global const float *from, int at) { return from[at]; }
kernel void k(global float *y, global const float *x, local float *given, int n) {
    int i = get_global_id(0), own = get_local_id(0), size = get_local_size(0); local float tile[64];
"""
FIRST_LINE = 5
MEET = "barrier(CLK_LOCAL_MEM_FENCE);"
ARGUMENTS = ["y=zeros:128", "x=x.npy", "given=local:256", "n=128"]


def source(lines):
    saved("x.npy", np.arange(128, dtype="f4"))
    return write("k.cl", HEAD + "\n".join(lines) + "}")


def finding(lines, local=64, options=""):
    words = [source(lines), "--check", f"--local={local}", f"--options={options}", *ARGUMENTS]
    done = falx("run", *words, status=1)
    assert done.stdout == ""
    return done.stderr.splitlines()[-1]


# The kernel's lines, which of them is at fault, and what the finding says.
BUGS = {
    "global read": (
        ["y[i] = x[i + 1];"],
        0,
        "work-item 127 reads 4 bytes at offset 512 outside the global array 'x', which has 512 "
        "bytes",
    ),
    "global write": (["y[i - 1] = 1;"], 0, "work-item 0 writes 4 bytes at offset -4 outside"),
    "far into another": (
        ["if (i == 9) y[x - y] = 1;"],
        0,
        "outside the global array 'y', which has 512",
    ),
    "partly outside": (
        ["y[i] = vload4(0, x + min(i, 125)).w;"],
        0,
        "reads 16 bytes at offset 500 outside the global array 'x'",
    ),
    "walking pointer": (
        ["global const float *p = i % 2 ? x : y;", "for (int k = 0; k <= n; k += 2, p += 2)"]
        + ["if (i == 7) y[7] += *p;"],
        2,
        "work-item 7 reads 4 bytes at offset 512 outside the global array 'x'",
    ),
    "pointer in memory": (
        ["global const float *both[2] = {x, x + 1};", "y[i] = both[i % 2][i];"],
        1,
        "work-item 127 reads 4 bytes at offset 512 outside a global array, which has 512 bytes",
    ),
    "struct": (
        ["if (i > 0) ((global padded *)y)[i / 2 + 1] = ((global const padded *)x)[0];"],
        0,
        "writes 8 bytes at offset 512 outside the global array 'y'",
    ),
    "atomic": (
        ["atomic_inc((global int *)y + i + 1);"],
        0,
        "work-item 127 atomically uses 4 bytes at offset 512 outside",
    ),
    "null": (["global float *p = i == 3 ? 0 : y;", "p[i] = 1;"], 1, "offset 12 of a null pointer"),
    "constant": (
        ["y[i] = table[i == 70 ? 4 : i % 4];"],
        0,
        "work-item 70 reads 4 bytes at offset 16 outside the constant array 'table', which has 16",
    ),
    "private": (
        ["float few[3] = {0}, more[3] = {0};", "few[i == 5 ? 3 : i % 3] = 1;"]
        + ["y[i] = few[n % 3] + more[n % 3];"],
        1,
        "work-item 5 writes 4 bytes at offset 12 outside the private array 'few', which has 12",
    ),
    "private, at a constant index": (
        ["float few[3] = {1, 2, 3}; int last = 3;", "y[i] = few[last];"],
        1,
        "reads 4 bytes at offset 12 outside the private array 'few', which has 12 bytes",
    ),
    "private, across a barrier": (
        ["float few[100] = {0}; few[own] = 1;" + MEET, "y[i] = few[i == 66 ? 100 : own];"],
        1,
        "work-item 66 (local id 2) reads 4 bytes at offset 400 outside the private array 'few'",
    ),
    "local": (
        ["given[own] = 1;", "tile[own + (i == 127)] = 1;"],
        1,
        "work-item 127 (local id 63) writes 4 bytes at offset 256 outside the local array 'tile', "
        "which has 256 bytes",
    ),
    "local argument": (
        ["tile[own] = 1;", "given[own - 1] = 1;"],
        1,
        "writes 4 bytes at offset -4 outside the local array 'given', which has 256 bytes",
    ),
    "unwritten": (
        ["if (own != 9) tile[own] = 1;" + MEET, "y[i] = tile[own];"],
        1,
        "(local id 9) reads 4 bytes at offset 36 of the local array 'tile', which has 256 bytes, "
        "but nothing has written there",
    ),
    "written by the group before": (
        ["if (i < 64) tile[own] = 1;" + MEET, "y[i] = tile[own];"],
        1,
        "work-item 64 (local id 0) reads",
    ),
    "unwritten counter": (["atomic_inc((local int *)tile);"], 0, "nothing has written there"),
    "unwritten byte": (
        ["((local char *)tile)[4 * own] = 1;" + MEET, "y[i] = tile[own];"],
        1,
        "nothing has written there",
    ),
    "barrier in a branch": (
        ["tile[own] = x[i];", "if (own >= 8) " + MEET, "y[i] = tile[63 - own];"],
        1,
        "(local id 8) waits at a barrier that only 56 of its group's 64 work-items reach",
    ),
    "early return": (
        ["if (i >= 100) return;", MEET],
        1,
        "work-item 100 (local id 36) has returned",
    ),
    "two barriers": (["if (own < 3) " + MEET, "else " + MEET], 0, "(local id 3) waits at k.cl:6"),
    "rounds": (["for (int k = 0; k <= (own == 5); k++)", MEET], 1, "only 1 of its group's 64"),
    "work-group function": (
        ["if (own < 32)", "y[i] = work_group_reduce_add(x[i]);"],
        1,
        "only 32 of its group's 64",
    ),
    "sub-group function": (
        ["if (i != 37)", "y[i] = sub_group_reduce_add(x[i]);"],
        1,
        "only 31 of its sub-group's 32 work-items reach; the one with the id 5",
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_finding_says_where_and_what(bug):
    lines, at, words = BUGS[bug]
    message = finding(lines, options="-w")
    assert message.startswith(f"falx: kernel 'k', k.cl:{FIRST_LINE + at}: work-item ")
    assert words in message


# The two accesses are on the last two lines.
RACES = {
    "read after write": ["tile[own] = x[i];", "y[i] = tile[(own + 1) % size];"],
    "write after read": [
        "tile[own] = x[i];" + MEET + "float next = tile[(own + 1) % size];",
        "tile[own] = next;",
    ],
    "the last reader writes": [
        "tile[own] = x[i];" + MEET + "y[i] = tile[0];",
        "if (own == size - 1) tile[0] = -1;",
    ],
    "the first reader writes": [
        "tile[own] = x[i];" + MEET + "y[i] = tile[0];",
        "if (own == 0) tile[0] = -1;",
    ],
    "two writes": ["tile[own] = 1;", "if (own == 0) tile[1] = 2;"],
    "bytes of a word": ["((local char *)tile)[own] = 1;", "if (own == 0) tile[0] = 2;"],
    "atomic and plain": [
        "tile[own] = 0;" + MEET + "atomic_inc((local int *)tile);",
        "if (own == 0) y[i] = tile[0];",
    ],
    "a loop's next round": [
        "for (int k = 0; k < n; k++) { tile[own] = k;" + MEET,
        "y[i] += tile[size - 1 - own]; }",
    ],
    "after the epochs have run out": [
        "for (int k = 0; k < 600 * n; k++) {" + MEET + "} tile[own] = x[i];",
        "y[i] = tile[(own + 1) % size];",
    ],
}


@pytest.mark.parametrize("local", [2, 8, 64])
@pytest.mark.parametrize("race", RACES)
def test_a_race_names_both_places(race, local):
    """In single work-items, in one masked vector, and in several full ones."""
    message = finding(RACES[race], local)
    assert "in a race with work-item" in message
    assert f"k.cl:{FIRST_LINE}" in message
    assert f"k.cl:{FIRST_LINE + 1}" in message


@pytest.mark.parametrize("local", [2, 64])
def test_the_lanes_of_one_store_race(local):
    assert "in a race with work-item" in finding(["tile[own / 2] = x[i];"], local)


def test_a_finding_in_a_function_names_the_call():
    assert f"k.cl:2, called from k.cl:{FIRST_LINE}: " in finding(["y[i] = read_at(x, i + 1);"])


def test_ids_have_all_dimensions():
    write(
        "k.cl", "kernel void k(global int *y) { y[get_global_id(1) * 8 + get_global_id(0)] = 1; }"
    )
    done = falx("run", "k.cl", "--check", "--global=8,4", "y=zeros:31", status=1)
    assert "work-item (7, 3) writes" in done.stderr


SOUND = [
    "y[i] = (x - 1)[i + 1] + (x + n)[-1 - i];",
    "y[i] = i + 1 < n ? x[i + 1] : 0;",
    "global float *end = y + n; for (global float *p = y + i; p != end && i == 0; p++) *p = 1;",
    # Writes of one value, and components that are set one by one.
    f"tile[0] = 7; {MEET} y[i] = tile[0];",
    f"local float4 v[64]; v[own].x = i; v[own].z = 2; {MEET} y[i] = v[63 - own].x;",
    f"local float3 v[64]; v[own] = x[i]; {MEET} y[i] = v[63 - own].z;",
    f"local padded p[64]; p[own].tag = 1; p[own].value = i; {MEET}"
    " padded q = p[1]; y[i] = q.value;",
    f"local char c[64]; c[own] = own; {MEET} y[i] = ((local int *)c)[own / 4];",
    f"tile[own] = 0; {MEET} atomic_add((local int *)tile + own % 2, 3); {MEET}"
    "y[i] = as_int(tile[1]);",
    f"tile[own] = 0; {MEET} int seen, next; do {{ seen = as_int(*(volatile local float *)tile);"
    "next = as_int(as_float(seen) + 1); } while (atomic_cmpxchg((local int *)tile, seen, next) !="
    f"seen); {MEET} y[i] = tile[0];",
    "tile[own] = i; sub_group_barrier(CLK_LOCAL_MEM_FENCE); y[i] = tile[own ^ 1];",
    "y[i] = work_group_scan_inclusive_add(x[i]) + work_group_broadcast(x[i], 3);",
    "event_t done = async_work_group_copy(tile, x, 64, 0); wait_group_events(1, &done);"
    "y[i] = tile[63 - own];",
    f"local float *both[2] = {{tile, given}}; both[own % 2][own] = i; {MEET}"
    "y[i] = own % 2 ? given[own] : tile[own];",
    f"float *both[2] = {{tile, y + i - own}}; both[own % 2][own] = i; {MEET}"
    "if (own % 2 == 0) y[i] = tile[62 - own];",
    f"if (i >= 64) return; tile[own] = i; for (int k = 0; k < 600 * n; k++) {MEET}"
    "y[i] = tile[63 - own];",
]


@pytest.mark.parametrize("line", SOUND)
def test_a_sound_kernel_gives_what_it_gives_unchecked(line):
    words = [source([line]), "--device=native_cpu", "--local=64", *ARGUMENTS]
    np.testing.assert_array_equal(result("y", "--check", *words), result("y", *words))


def test_the_variable_does_what_the_option_does():
    words = ["run", source(["y[i] = x[i + 1];"]), "--repeat=1", *ARGUMENTS]
    assert "outside" in falx(*words, status=1, env={"FALX_CHECK": "1"} | STAND_IN).stderr
    falx(*words, "--device=native_cpu", env={"FALX_CHECK": "off"})


def test_what_cannot_be_checked_is_refused():
    path = source(["y[i] = x[i + 1];"])
    assert_refused(
        ["run", path, "--check", "--device=cuda", *ARGUMENTS], "choose native_cpu", env=STAND_IN
    )
    falx_cc(path, "--target=cpu", "-o", "plain.falx")
    assert_refused(["run", "plain.falx", "--check", *ARGUMENTS], "falx-cc -g")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_bundle_with_lines_is_checked(level):
    falx_cc(source(["y[i] = x[i + 1];"]), "-g", level, "--target=ptx", "-o", "k.falx")
    done = falx("run", "k.falx", "--check", *ARGUMENTS, status=1)
    assert f"k.cl:{FIRST_LINE}: work-item 127 reads" in done.stderr
    assert "'x'" in done.stderr
