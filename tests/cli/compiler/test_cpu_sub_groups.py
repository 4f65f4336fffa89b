"""Sub-groups on the CPU, as vectors and in turns, against a model in NumPy.

FALX_TEST_SEEDS=N tries N files of random kernels."""

import os
import random

import numpy as np
import pytest
from conftest import ANY_CPU, LATER_CPU, falx_cc, needs_compiler, result, write
from random_kernels import SUB_GROUP_CALLS
from random_sub_groups import program

pytestmark = needs_compiler
GROUPS = 2
# Rows of whole sub-groups, and sub-groups that span rows and end short.
SHAPES = [(64, 2, 2), (16, 8, 1), (7, 5, 3), (75, 1, 1), (3, 1, 1)]


def run_on_cpu(bundle, shape, *words):
    local, items = ",".join(map(str, shape)), GROUPS * int(np.prod(shape))
    whole = f"{GROUPS * shape[0]},{shape[1]},{shape[2]}"
    words = ["--device=native_cpu", f"--global={whole}", f"--local={local}", *words]
    return result("out", bundle, *words, f"out=zeros:{items}", f"board=zeros:{items}", timeout=60)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FALX_TEST_SEEDS", "3"))))
def test_random_kernels_give_what_the_model_gives(seed):
    choice = random.Random(seed)
    source, models = program(seed, [32, *choice.sample([1, 4, 8, 16, 32, 64], 3)])
    target = ["cpu", ANY_CPU, LATER_CPU][seed % 3]
    for way in ["auto", "never"]:
        falx_cc(write("k.cl", source), "-w", "--target", target, f"--vectorise={way}", "-o", way)
    for kernel, model in enumerate(models):
        for shape in SHAPES:
            n = choice.choice([37, 38, 39])
            expected = model(GROUPS, shape, n)
            for way in ["auto", "never"]:
                got = run_on_cpu(way, shape, f"--kernel=k{kernel}", f"n={n}")
                np.testing.assert_array_equal(got, expected, f"k{kernel} {shape} {way} n={n}")


@pytest.mark.parametrize("way", ["auto", "never"])
def test_work_items_meet_again_in_each_round_of_a_loop(way):
    source = """kernel void k(global uint *out, global uint *board)
    {
        uint lane = sub_group_query(2), sum = 0, task = 0;
        global uint *next = board + get_global_id(0) - lane;
        for (;;) {
            if (lane == 0) task = atomic_inc(next);
            task = shuffle_lanes(task, 0, 0);
            if (task >= 9) break;
            sum += task * popcount(ballot(1));
            if (lane == 0) next[1] += task;
        }
        out[get_global_id(0)] = sum;
    }"""
    words = ["--target=cpu", f"--vectorise={way}", "--explain", "-o", "k.falx"]
    text = falx_cc(write("k.cl", SUB_GROUP_CALLS + source), *words).stderr
    assert ("32 work-items at a time" in text) == (way == "auto")
    assert list(run_on_cpu("k.falx", (40, 1, 1))) == ([36 * 32] * 32 + [36 * 8] * 8) * GROUPS
