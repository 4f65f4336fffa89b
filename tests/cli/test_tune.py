"""`falx run --tune`."""

import numpy as np
from conftest import KERNELS, assert_refused, falx, falx_json, needs_compiler, write

SAXPY = ["run", KERNELS, "--kernel", "saxpy", "a=2", "x=random:3000", "y=random:3000", "n=3000"]


def shapes(report):
    return {tuple(trial["local"]): trial["same_results"] for trial in report["tune"]}


def test_the_fastest_shape_is_used_and_the_results_are_those_of_one_run():
    assert "tune" not in falx_json(*SAXPY, "--save", "y=plain.npy")
    report = falx_json(*SAXPY, "--tune", "--save", "y=tuned.npy")
    assert np.array_equal(np.load("plain.npy"), np.load("tuned.npy"))
    assert len(shapes(report)) >= 5
    assert all(3000 % size == 0 and same for (size,), same in shapes(report).items())
    medians = {tuple(trial["local"]): trial["time_ns"]["median"] for trial in report["tune"]}
    assert medians[tuple(report["local"])] == min(medians.values())
    assert falx(*SAXPY, "--tune", env={"LC_ALL": "C"}).stdout.count("# best") == 1


def test_rows_and_squares_are_tried_and_a_required_shape_alone():
    tried = shapes(falx_json(*SAXPY[:2], "--kernel", "nothing", "--global", "256,96", "--tune"))
    assert {(256, 1), (32, 8), (16, 16)} <= set(tried)
    required = ["--kernel", "shaped", "out=zeros:64", "--global", "8,4", "--tune"]
    assert shapes(falx_json(*SAXPY[:2], *required)) == {(4, 2): True}


@needs_compiler
def test_a_kernel_that_depends_on_its_groups_keeps_their_size():
    source = "kernel void k(global int *sizes) { sizes[get_group_id(0)] = get_local_size(0); }"
    words = ["sizes=zeros:8", "--global", 1024, "--local", 128, "--tune", "--save", "sizes=s.npy"]
    report = falx_json("run", write("k.cl", source), *words)
    assert shapes(report) == {(64,): False, (128,): True, (256,): False}
    assert np.load("s.npy").tolist() == [128] * 8


def test_it_does_not_go_with_fill():
    assert_refused([*SAXPY, "--tune", "--fill"], "--tune", "--global")
