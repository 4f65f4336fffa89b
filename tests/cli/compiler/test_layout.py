"""Sizes, strides and alignments, which are the language's on every target.

FALX_TEST_SEEDS=N tries N files of random structs."""

import os
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from bundles import read_images
from conftest import ANY_CPU, assert_refused, call, falx_cc, needs_compiler, write
from launches import assert_results, assert_right_everywhere, spirv_device
from random_layouts import Generator, Launch

pytestmark = needs_compiler
SEEDS = range(int(os.environ.get("FALX_TEST_SEEDS", "3")))

PROGRAMS = {
    "vectors of three": (
        """constant int3 steps[] = {(int3)(1, 2, 3), (int3)(4, 5, 6), (int3)(7, 8, 9)};
        constant struct { uchar3 colour[2]; uchar alpha; double3 at; } dots[] = {
            {{(uchar3)(1, 2, 3), (uchar3)(4, 5, 6)}, 7, (double3)(8, 9, 10)},
            {{(uchar3)(11, 12, 13), (uchar3)(14, 15, 16)}, 17, (double3)(18, 19, 20)}};
        kernel void k(global uint *out, int one) {
            short3 own[] = {(short3)(21, 22, 23), (short3)(24, 25, 26), (short3)(27, 28, 29)};
            own[one - 1].x = 0;
            out[0] = steps[one + 1].y, out[1] = dots[one].colour[one].z, out[2] = dots[one].alpha;
            out[3] = dots[one].at.z, out[4] = own[2 * one].x;
        }""",
        [Launch("k", [8, 16, 17, 20, 27], [1])],
    ),
    "packed pointers": (
        """constant int box[] = {11, 12}, tent[] = {21, 22, 23};
        constant struct __attribute__((packed)) {
            uchar length; constant int *weights; constant char *name; global int *none;
        } filters[] = {{2, box, "box", 0}, {2, tent + 1, &"a tent"[2], 0}};
        kernel void k(global uint *out) {
            size_t i = get_global_id(0);
            out[i] = filters[i].weights[filters[i].length - 1];
            out[2 + i] = filters[i].name[1] + (filters[i].none != 0);
        }""",
        [Launch("k", [12, 23, ord("o"), ord("e")], items=2)],
    ),
    "data that points to itself": (
        """typedef struct node { int value; constant struct node *next; } node;
        extern constant node last;
        constant node ring[] = {{1, ring + 1}, {2, &last}}, last = {3, ring};
        constant struct __attribute__((packed)) odd { char c; constant struct odd *next; }
            odds[] = {{4, odds + 1}, {5, odds}};
        constant node *constant starts[] = {&last, ring + 1};
        kernel void k(global uint *out, int count) {
            constant node *at = starts[count & 1];
            constant struct odd *other = odds;
            for (int i = 0; i < count; i++, at = at->next, other = other->next)
                out[i] = 10 * at->value + other->c;
        }""",
        [Launch("k", [24, 35, 14, 25, 34], [5])],
    ),
    "a pointer into a large table": (
        """constant int table[20000] = {[19999] = 5};
        constant int *constant ends[] = {table, table + 19999};
        kernel void k(global uint *out, int one) { *out = *ends[one]; }""",
        [Launch("k", [5], [1])],
    ),
    "unions as results": (
        """typedef union { struct { char c; int i; } padded; uchar bytes[8]; } pair;
        typedef struct { char tag; union { int3 three; int four[4]; } as; } quad;
        pair count(int from) {
            pair made;
            for (int i = 0; i < 8; i++)
                made.bytes[i] = from + i;
            return made;
        }
        quad wrap(int last) { quad made = {1}; made.as.four[3] = last; return made; }
        quad again(int last) { return wrap(last); }
        kernel void k(global uint *out, int one) {
            out[0] = count(10 * one).bytes[one + 1], out[1] = again(7 * one).as.four[3 * one];
        }""",
        [Launch("k", [12, 7], [1])],
    ),
    "local pointers": (
        """typedef struct { local int *p, *q; int n; } span;
        typedef union { local int *p; ulong bits; } either;
        kernel void k(global uint *out, int one, local int *cells) {
            cells[0] = 5, cells[1] = 6;
            span spans[4] = {{cells, cells + 1, 1}, {0, 0, 2}, {cells + 1, cells, 3}};
            spans[one] = spans[one - 1];
            out[0] = *spans[one].q, out[1] = *spans[one + 1].p, out[2] = spans[one + 1].n;
            out[3] = spans[one].p != 0, out[4] = spans[3 * one].p != 0;
            out[5] = (char *)&spans[one].n - (char *)spans;
            either some[2] = {{.bits = 7ul << 40}, {cells}}, copy = some[one - 1];
            out[6] = one > 1 ? *copy.p : 0;
            some[one] = copy;
            out[7] = some[one].bits >> 40;
            out[8] = *(local int *)((size_t)spans[one].p + 4) + (size_t)spans[3 * one].q;
        }""",
        [Launch("k", [6, 6, 3, 1, 0, 40, 0, 7, 6], [1, "local:8"])],
    ),
    "copies and fills at 16 bytes": (
        """typedef struct { float16 data[2]; } block;
        kernel void k(global uint *out, int four, global const uint *in) {
            global block *to = (global block *)(out + four);
            global const block *from = (global const block *)(in + four);
            to[0] = from[0];
            to[1] = (block){0};
            __builtin_memcpy(to + 2, from, sizeof *to);
            __builtin_memset(to + 3, 1, sizeof *to);
            __builtin_memmove(to + 4, to, sizeof *to);
        }""",
        [
            Launch(
                "k",
                [0] * 4 + [9] * 32 + [0] * 32 + [9] * 32 + [0x1010101] * 32 + [9] * 32,
                [4, np.full(36, 9, np.uint32)],
            )
        ],
    ),
}


def aligned_program(alignment):
    """Addresses pass through memory, where the compiler cannot assume what it was asked for."""
    source = f"""#define ALIGNED __attribute__((aligned({alignment})))
    typedef struct {{ char c; int n ALIGNED; }} wide;
    constant char first[3] ALIGNED = {{1}}, second[3] ALIGNED = {{2}};
    #define BODY(meet) {{ \\
        local int a[25] ALIGNED, b[25] ALIGNED; local wide c; \\
        int d[5] ALIGNED; wide e; \\
        uint i = get_global_id(0), lane = get_local_id(0); \\
        a[lane] = i, b[lane] = 2 * i, d[i % 5] = 3 * i, e.n = 4 * i; \\
        meet; \\
        out[i] = (size_t)a | (size_t)b | (size_t)&c.n | (size_t)d | (size_t)&e.n | \\
                 (size_t)first | (size_t)second; \\
        out[i] = out[i] % {alignment} * 1000 + a[lane] + b[lane] + d[i % 5] + e.n; }}
    kernel void alone(volatile global uint *out) BODY()
    kernel void together(volatile global uint *out) BODY(barrier(CLK_LOCAL_MEM_FENCE))"""
    expected = [10 * i for i in range(32)]
    return source, [Launch(name, expected, [], 32, 16) for name in ("alone", "together")]


@pytest.mark.parametrize("name", PROGRAMS)
def test_layouts(name):
    assert_right_everywhere(*PROGRAMS[name])


@pytest.mark.parametrize("seed", SEEDS)
def test_random_structs_and_initialisers(seed):
    level, vectorise = ["cpu", ANY_CPU][seed % 2], ["always", "never"][seed // 2 % 2]
    assert_right_everywhere(
        *Generator(seed).program(4),
        f"--vectorise={vectorise}",
        targets=f"{level},ptx,gfx1100,spirv",
    )


def test_layouts_in_spirv_by_value():
    device = spirv_device() or pytest.skip("no OpenCL driver here takes SPIR-V")
    for source, launches in [*PROGRAMS.values(), *(Generator(seed).program(4) for seed in SEEDS)]:
        falx_cc(write("k.cl", source), "--target=spirv", "-o", "k.falx")
        assert_results("k.falx", launches, device)


@pytest.mark.parametrize("alignment", [64, 4096])
@pytest.mark.parametrize("vectorise", ["always", "never"])
def test_variables_have_the_alignment_that_they_ask_for(alignment, vectorise):
    assert_right_everywhere(*aligned_program(alignment), f"--vectorise={vectorise}")


def test_constant_data_cannot_be_aligned_beyond_a_page():
    write("k.cl", aligned_program(8192)[0])
    assert_refused(["k.cl", "-o", "k.falx"], "'first'", "8192", "at most 4096", run=falx_cc)


@pytest.mark.parametrize("alignment", [512, 4096])
def test_ptx_has_an_aligned_copy_of_constant_data_wherever_the_driver_puts_it(alignment):
    source = f"""constant uchar table[3] __attribute__((aligned({alignment}))) = {{7, 8, 9}};
    kernel void k(global uint *out) {{ *out = table[*out]; }}"""
    falx_cc(write("k.cl", source), "--target=ptx", "-o", "k.falx")
    ptx = read_images("k.falx")["ptx"].decode()
    [(asked, values)] = re.findall(r"\.global \.align (\d+) \.b8 \S+ = \{(.*)\}", ptx)
    starts = [at for at, value in enumerate(values.split(", ")) if value == "7"]
    assert asked == "256"
    assert [start % alignment for start in starts] == list(range(0, alignment, 256))

    pointed_at = source.replace("kernel", "constant uchar *constant at[] = {table, 0}; kernel")
    write("k.cl", pointed_at.replace("table[*out]", "*at[*out]"))
    assert_refused(["k.cl", "--target=ptx", "-o", "k.falx"], "'table'", "at most 256", run=falx_cc)


def test_ptx_pads_vectors_of_three():
    ptx = assert_right_everywhere(*PROGRAMS["vectors of three"], targets="cpu,ptx")["ptx"].decode()
    tables = [
        bytes(map(int, values.split(","))).ljust(int(size), b"\0")
        for size, values in re.findall(r"\.b8 \S+\[(\d+)\] = \{(.*)\}", ptx)
    ]
    assert struct.pack("<" + "3i4x" * 3, *range(1, 10)) in tables
    assert struct.pack("<" + "3Bx3BxB23x3d8x" * 2, *range(1, 21)) in tables


def test_a_local_pointer_takes_eight_bytes_on_amd():
    source = """kernel void k(global uint *out, int one) {
        local struct { local int *p, *q; int n; } spans[10];
        spans[get_local_id(0)].n = one;
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = spans[one - 1].n;
    }"""
    images = assert_right_everywhere(source, [Launch("k", [1], [1])], targets="cpu,gfx1100")
    write("k.co", images["gfx1100"])
    call("llvm-objcopy-22", "-O", "binary", "-j", ".rodata", "k.co", "descriptor")
    assert struct.unpack_from("<I", Path("descriptor").read_bytes()) == (240,)


def test_a_returned_union_keeps_all_of_a_local_pointer_on_amd():
    source = """typedef union { local int *p; ulong bits; } either;
    either same(either value) { return value; }
    kernel void k(global uint *out, global either *in) { *(global either *)out = same(*in); }"""
    launch = Launch("k", [3, 4], [np.uint32([3, 4]).tobytes()])
    code = assert_right_everywhere(source, [launch], targets="cpu,gfx1100")["gfx1100"]
    assert "global_store_b64" in call("llvm-objdump-22", "-d", write("k.co", code)).stdout


def test_spirv_has_private_variables_aligned_to_128_bytes():
    source = """kernel void k(global uint *out, int one) {
        long16 rows[3] = {1, 2, 3};
        rows[one] = 4;
        *out = rows[2 * one].s9;
    }"""
    assert_right_everywhere(source, [Launch("k", [3], [1])], targets="cpu,spirv")
    alignments = re.findall(r"OpDecorate \S+ Alignment (\d+)", call("spirv-dis", "k.spv").stdout)
    assert max(map(int, alignments)) == 128
