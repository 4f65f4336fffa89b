"""Vectorised CPU code, against the same kernels run one work-item at a time.

FALX_TEST_SEEDS=N tries N files of random kernels."""

import os
import random

import numpy as np
import pytest
from conftest import ANY_CPU, assert_refused, falx_cc, needs_compiler, result, saved, write
from random_kernels import HEAD, PREAMBLE, TABLE, Generator, output_words

pytestmark = needs_compiler
KERNELS_PER_FILE = 4
# Global and local sizes, so that rows end in whole vectors, masked ones and single work-items.
RANGES = [
    (192, 1, 64, 1),
    (105, 2, 35, 2),
    (96, 6, 16, 3),
    (40, 4, 8, 4),
    (57, 3, 19, 1),
    (6, 2, 2, 2),
]


def explanation(source, *words):
    write("k.cl", source)
    return falx_cc("k.cl", "--target", "x86-64-v3", "--explain", "-o", "k.falx", *words).stderr


def assert_same_results(bundles, kernels, seed, ranges=RANGES):
    """Each bundle comes with options for `falx run`."""
    table = saved("in.npy", np.random.default_rng(seed).integers(0, 2**32, TABLE, np.uint32))
    choice = random.Random(seed)
    for kernel in range(kernels):
        for width, height, row, rows in ranges:
            words = ["--kernel", f"k{kernel}", "--device", "native_cpu", f"in={table}"]
            words += ["--global", f"{width},{height}", "--local", f"{row},{rows}"]
            words += [f"out=zeros:{output_words(width * height)}"]
            words += [f"n={choice.choice([37, 39, 64, 70])}", f"m={choice.choice([50, 128, 171])}"]
            expected, *others = (result("out", *bundle, *words) for bundle in bundles)
            for other in others:
                np.testing.assert_array_equal(other, expected, str(words))


def assert_vectors_change_nothing(source, kernels, target, seed):
    common = [write("k.cl", source), "-w", "--explain", "--target", target]
    assert (
        "work-items at a time" not in falx_cc(*common, "--vectorise=never", "-o", "one.falx").stderr
    )
    assert "work-items at a time" in falx_cc(*common, "--vectorise=always", "-o", "all.falx").stderr
    assert_same_results([["one.falx"], ["all.falx"]], kernels, seed)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FALX_TEST_SEEDS", "6"))))
def test_random_kernels_give_what_they_give_singly(seed):
    source = Generator(seed).program(KERNELS_PER_FILE)
    assert_vectors_change_nothing(source, KERNELS_PER_FILE, ["cpu", "cpu", ANY_CPU][seed % 3], seed)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FALX_TEST_SEEDS", "3"))))
def test_random_kernels_raise_no_alarm_and_can_be_debugged(seed):
    common = [write("k.cl", Generator(100 + seed).program(KERNELS_PER_FILE)), "-w", "--target=cpu"]
    falx_cc(*common, "-o", "plain.falx")
    falx_cc(*common, "-g", "-O0", "-o", "debug.falx")
    bundles = [["plain.falx"], ["debug.falx"], ["debug.falx", "--check"]]
    assert_same_results(bundles, KERNELS_PER_FILE, seed, RANGES[1:4])


def test_a_failed_check_repeats_no_effect_and_reads_the_right_places():
    bodies = [
        "out[i] += 5; out[count + i] = in[(uchar)(x + 250)];",
        "atomic_inc(out); if (x < n) out[1 + i] = in[min(x, 20)];",
        "for (int k = 0; k < n; k++) out[i] += in[(uchar)(x + 7 * k)];",
        "for (int k = 0; k < n; k++) {if (in[k] & 1) v0 += in[(uchar)(x + 7 * k)]; out[i] += v0; }",
        "int at = (x + 40) % m; barrier(CLK_LOCAL_MEM_FENCE); out[i] = in[at];",
        "int at = (x + n) / m; barrier(CLK_LOCAL_MEM_FENCE); out[i] = in[at] + at;",
        "global const uint *p = in + (char)(x + 120) + 128;"
        "for (int k = 0; k < n; k++, p += 3) v0 ^= *p; out[i] = v0;",
        "int at = (int)((uint)x + 0x7ffffff3);"
        "out[i] = in[(uint)min(at, 0x7ffffff9) & 63] + ((long)at >> 32);",
        "out[i] = in[(x - n) % m + 200] + in[(x - n) / 64 + 9] + in[x & (m - 1)];",
        "if (x > 0) out[i] = in[(uint)x - 1]; if (x >= 3) out[count + i] = in[x - 3 & 0x3f8];",
    ]
    source = "".join(f"{HEAD.replace('NAME', f'k{k}')} {body} }}" for k, body in enumerate(bodies))
    assert_vectors_change_nothing(PREAMBLE + source, len(bodies), "cpu", 0)


@pytest.mark.parametrize(
    "body",
    [
        "for (int k = 0; k < n; k++) sum += in[k * n + i];",
        "if (i >= n) return; for (uint k = 0; k < n; k++) sum += in[k * n + i % n];",
        "for (float z = in[i]; z < 4 && sum < n; sum++) z = z * z + 0.3f;",
        "for (int k = i; k < n; k += get_global_size(0)) sum += in[k];",
        "float last[8] = {0}; for (int k = 0; k < n; k++) sum += last[k % 8] += in[i + k];",
    ],
)
def test_loops_are_vectorised_across_work_items(body):
    text = explanation(
        "kernel void k(global float *out, global const float *in, int n)"
        f"{{ int i = get_global_id(0); float sum = 0; {body} out[i] = sum; }}"
    )
    assert text.startswith("k.cl: kernel 'k': ")
    assert int(text.split()[3]) >= 8


def test_a_pragma_does_not_multiply_barriers():
    text = explanation(
        """kernel void k(global int *out) {
            local int near[64];
            _Pragma("unroll") for (int k = 0; k < 8; k++) {
                near[get_local_id(0)] += near[k];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            out[get_global_id(0)] = near[9];
        }"""
    )
    assert text.count("after barrier") == 1


@pytest.mark.parametrize("target", [ANY_CPU, "cpu"])
@pytest.mark.parametrize("use", ["", "sum += sub_group_any(rounds[i] < 4) != 0;"])
def test_those_that_have_not_returned_go_on_after_barriers(target, use):
    source = f"""kernel void k(global uint *out, global const uint *rounds) {{
        uint i = get_global_id(1) * get_global_size(0) + get_global_id(0), sum = i;
        for (uint k = 0; k < 3; k++) {{
            if (k == rounds[i])
                return;
            barrier(CLK_LOCAL_MEM_FENCE);
            {use}
            out[i] += sum *= 3;
        }}
    }}"""
    falx_cc(write("k.cl", source), "--target", target, "--vectorise=always", "-o", "k.falx")
    choice = np.random.default_rng(0)
    rounds = np.repeat(choice.integers(0, 4, 900, "u4"), choice.choice([1, 2, 9, 70], 900))[:1800]
    total, expected = np.arange(1800), 0
    for k in range(3):
        total = 3 * (total + bool(use))
        expected += total * (rounds > k)
    words = ["k.falx", "--device=native_cpu", "out=zeros:1800", "rounds=" + saved("r.npy", rounds)]
    for local in ["100,3", "4,9"]:
        got = result("out", *words, "--global=200,9", f"--local={local}")
        np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize("target", [ANY_CPU, "cpu"])
@pytest.mark.parametrize(("name", "dtype"), [("float", "f4"), ("double", "f8")])
def test_sines_of_long_angles(target, name, dtype):
    source = f"""kernel void k(global {name}2 *out, global const {name} *in)
        {{ size_t i = get_global_id(0); out[i] = ({name}2)(sin(in[i]), cos(in[i])); }}"""
    falx_cc(write("k.cl", source), "--target", target, "-o", "k.falx")
    spread = np.geomspace(0.1, 1e13, 4096)
    angles = np.concatenate([spread, -np.round(spread) * np.pi / 2]).astype(dtype)
    words = ["k.falx", "--device=native_cpu", "in=" + saved("in.npy", angles), "--global=8192"]
    right = np.stack([np.sin(angles.astype("g")), np.cos(angles.astype("g"))], 1)
    got = result("out", *words, "out=zeros:8192x2")
    assert (abs(got - right) <= 4 * np.spacing(abs(right).astype(dtype))).all()


def test_work_items_may_take_turns_at_a_lock():
    text = explanation(
        """kernel void k(volatile global int *a)
        { while (atomic_cmpxchg(a, 0, 1)); a[1] += 2; atomic_xchg(a, 0); }""",
        "--vectorise=always",
        "--target=cpu",
    )
    assert "one work-item at a time, as a loop reads an atomic" in text
    assert list(result("a", "k.falx", "--device=native_cpu", "--global=512", "a=zeros:2")) == [
        0,
        1024,
    ]


def test_a_jump_into_a_loop_runs_singly():
    text = explanation(
        """kernel void k(global int *a) { int i = get_global_id(0), v = a[i];
        if (v & 1) goto odd; while (v < 1000) { a[i] += v; v *= 3; odd: v += a[i] >> 1 | 1; } }"""
    )
    assert "jumps into a loop" in text


def test_an_unknown_choice_is_refused():
    write("k.cl", "kernel void k(void) {}")
    assert_refused(
        ["k.cl", "-o", "k.falx", "--vectorise=yes"], "auto, always or never", run=falx_cc
    )
