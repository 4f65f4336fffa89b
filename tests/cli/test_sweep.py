"""`falx run --sweep`."""

import numpy as np
import pytest
from conftest import KERNELS, assert_refused, falx, falx_json, needs_compiler, saved, write

pytestmark = needs_compiler

# WAY=2 is wrong, and by far the quickest.
SOURCE = """
#if WAY == 3
#error no third way
#endif
kernel void k(global uint *out)
{
    uint x = 1;
    for (int i = 0; i < (WAY == 2 ? 0 : ROUNDS); i++)
        x = x * x + 3;
    out[get_global_id(0) + (WAY == 4)] = (WAY == 2) + 7 * (x != 0);
}"""


def words(source=SOURCE):
    return ["run", write("k.cl", source), "--device=cpu", "out=zeros:256"]


def test_every_combination_is_tried_and_a_wrong_one_never_wins():
    sweeps = ["--sweep", "WAY=1,2,3,4", "--sweep", "ROUNDS=200, 100", "--save", "out=out.npy"]
    report = falx_json(*words(), *sweeps)
    entries = report["sweep"]
    assert [tuple(one["macros"].values()) for one in entries] == [
        (way, rounds) for way in "1234" for rounds in ("200", "100")
    ]
    assert [one["same_results"] for one in entries] == [True] * 2 + [False] * 6
    assert ["time_ns" in one for one in entries] == [True] * 2 + [False] * 6
    assert "no third way" in entries[4]["problem"]
    assert "past the end" in entries[6]["problem"]
    fastest = min(entries[:2], key=lambda one: one["time_ns"]["median"])
    assert report["macros"] == fastest["macros"]
    assert np.load("out.npy").tolist() == [7] * 256
    lines = falx(*words(), *sweeps, env={"LC_ALL": "C"}).stdout
    assert (lines.count("# best"), lines.count("gives other results")) == (1, 2)
    assert "WAY=3 ROUNDS=100   error: no third way" in lines


def test_the_first_that_meets_the_expectation_says_what_is_right():
    common = [*words(), "--options=-DROUNDS=9", "--sweep=WAY=3,2,1", "--repeat=1"]
    right = saved("right.npy", np.full(256, 7, "u4"))
    assert falx_json(*common)["macros"] == {"WAY": "2"}
    assert falx_json(*common, "--expect", f"out={right}")["macros"] == {"WAY": "1"}
    falx(*common, "--expect", f"out={saved('none.npy', np.zeros(256, 'u4'))}", status=1)


def test_each_variant_is_tuned_within_its_own_limits():
    source = """
    #if SIZE
    __attribute__((reqd_work_group_size(SIZE, 1, 1)))
    #endif
    kernel void k(global int *out) { out[get_global_id(0)] = 1; }"""
    report = falx_json(*words(source), "--sweep=SIZE=0,8,7", "--tune", "--repeat=1")
    free, required, unfit = report["sweep"]
    assert (required["local"], unfit["same_results"]) == ([8], False)
    assert "7" in unfit["problem"]
    best = min(free, required, key=lambda one: one["time_ns"]["median"])
    assert report["local"] == best["local"]
    assert best["time_ns"] in [trial["time_ns"] for trial in report["tune"]]


def test_values_stay_text_and_parameters_must_agree():
    source = "kernel void k(global T *out) { *out = VALUE; }"
    values = ["min(1, 2)", 'sizeof "$(x)" - 4', "'\\1'"]
    sweeps = ["--sweep", "T=int,unsigned int", "--sweep", f"VALUE={','.join(values)}"]
    entries = falx_json(*words(source), *sweeps, "--repeat=1")["sweep"]
    assert [(one["macros"]["VALUE"], one["same_results"]) for one in entries[:3]] == [
        (value, True) for value in values
    ]
    assert "parameters" in entries[3]["problem"]


@pytest.mark.parametrize(
    ("sweeps", "texts"),
    [
        (["WAY"], ["TILE=8,16,32"]),
        (["2WAY=1"], ["macro's name"]),
        (["WAY=1,,2"], ["value 2 is empty"]),
        (["ROUNDS=1,024"], ["1024"]),
        (["WAY=1", "WAY=2"], ["WAY twice"]),
        ([f"{name}={','.join('12345678')}" for name in "ABCDE"], ["4096"]),
        (["WAY=3", "ROUNDS=1,2"], ["no variant can run; with WAY=3 ROUNDS=1", "no third way"]),
    ],
)
def test_bad_sweeps_are_refused(sweeps, texts):
    assert_refused([*words(), *(f"--sweep={one}" for one in sweeps)], *texts)


def test_a_bundle_has_no_macros():
    assert_refused(["run", KERNELS, "--kernel=nothing", "--global=1", "--sweep=A=1"], "not source")
