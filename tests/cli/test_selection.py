"""Compute units, indices and selectors on every back end, through the stand-in drivers."""

import os
import shutil

import pytest
from conftest import (
    KERNELS,
    NO_OPENCL,
    STAND_IN,
    STAND_IN_HIP,
    STAND_IN_LEVEL_ZERO,
    STAND_IN_OPENCL,
    STAND_INS,
    assert_refused,
    devices,
    falx_json,
)

VARIABLE = "ONEAPI_DEVICE_SELECTOR"
ALL_STAND_INS = STAND_IN_HIP | STAND_IN_OPENCL | STAND_IN_LEVEL_ZERO
STORE = ["run", KERNELS, "--kernel", "store", "out=zeros:4", "value=1"]


def listed(backend, env, **options):
    found = devices(falx_json("ls", env=env, **options))
    return [one for selector, one in found.items() if selector.startswith(backend)]


def reason(backend, env):
    listing = falx_json("ls", env=env)
    assert "native_cpu:0" in devices(listing)
    return {one["backend"]: one["reason"] for one in listing["unavailable"]}[backend]


def picked(env, *words):
    return falx_json(*STORE, *words, env=env)["device"]


def units(device):
    return device["num_compute_units"], device["compute_unit_name"]


# The stand-in has the GPUs A, B and C, each of two tiles, and the CPU P.
SELECTIONS = {
    "A B C P": ["", " \r\n", "*:*", "opencl:gpu,cpu", "!cuda:*", "opencl", "!opencl:5"],
    "A B C": ["opencl:gpu", "gpu", "*:*;!*:cpu"],
    "P": ["OPENCL:CPU", "!*:gpu", "opencl:3"],
    "A": ["opencl:0,0"],
    "B": ["*:1", "cuda:*;opencl:1", "opencl:1;", "opencl:01", '"opencl:1"', "'opencl:1'\r\n"],
    "A C": ["opencl:2,0", "opencl:2;opencl:0", " opencl : 0 , 2 ", "opencl:0; opencl:2"],
    "B C P": ["!opencl:0"],
    "A C P": ["opencl:*;!opencl:1", "!opencl:1;opencl:*"],
    "": ["opencl:1;!opencl:1", "opencl:9", "*:fpga", "ext_oneapi_level_zero:*", "opencl:0.5"],
    "A1": ["opencl:0.1", "opencl:0.*;!opencl:0.0"],
    "A0 A1": ["opencl:0.*"],
    "A A0 A1": ["opencl:0,0.*"],
    "A0 A1 B0 B1 C0 C1": ["opencl:*.*"],
}


@pytest.mark.parametrize(
    ("value", "names"), [(value, names) for names, values in SELECTIONS.items() for value in values]
)
def test_the_variable_picks_devices_and_each_printed_selector_picks_its_own(value, names):
    env = STAND_IN_OPENCL | {VARIABLE: value}
    visible = listed("opencl", env)
    assert [one["name"] for one in visible] == names.split()
    assert [one["index"] for one in visible] == list(range(len(visible)))
    assert [one["native_index"] for one in visible] == ["ABCP".index(n[0]) for n in names.split()]
    for one in visible:
        assert picked(env, "--device", one["selector"]) == one["selector"]
        alone = listed("opencl", STAND_IN_OPENCL | {VARIABLE: one["selector"]})
        assert [other["name"] for other in alone] == [one["name"]]
    if not visible:
        assert_refused([*STORE, "--device", "opencl"], f"hidden by {VARIABLE}", env=env)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("opencl:1x", "'1x'"),
        ("opencl:0-2", "'0-2'"),
        ("opencl:-1", "'-1'"),
        ("opencl:4294967297", "'4294967297'"),
        ("opencl:", "'' is not a device"),
        (":cpu", "'' is not a back end"),
        ("opencl:cpux", "'cpux'"),
        ("bogus:*", "'bogus'"),
        ("level-zero:*", "did you mean level_zero"),
        ("opencl:0,opencl:1", "with ';'"),
        ("opencl:*.0", "'*.0'"),
        ("opencl:cpu.0", "'cpu.0'"),
        ("!!opencl:0", "'!opencl'"),
    ],
)
def test_a_bad_value_is_named(value, text):
    assert_refused(["ls"], VARIABLE, text, env=STAND_IN_OPENCL | {VARIABLE: value})


def test_tiles_that_are_roots_match_types_and_the_default():
    env = STAND_IN_LEVEL_ZERO | {
        "STAND_IN_ZE_TILES": "2",
        VARIABLE: "level_zero:*.*;!level_zero:0.0",
    }
    assert picked(env) == picked(env, "--device", "gpu") == "level_zero:0.1"
    assert_refused([*STORE, "--device", "level_zero:0"], "level_zero:0.1", "hidden", env=env)


def test_numa_nodes_are_sub_devices_and_parts_can_be_selected():
    cores = sorted(os.sched_getaffinity(0))[:2]
    if cores != [0, 1]:
        pytest.skip("the made-up topology needs the cores 0 and 1")
    on_two = {"preexec_fn": lambda: os.sched_setaffinity(0, cores)}
    env = {"HWLOC_SYNTHETIC": "node:2 core:1 pu:1", VARIABLE: "native_cpu:0.*"}
    nodes = listed("native_cpu", env, **on_two)
    assert [(one["selector"], one["num_compute_units"]) for one in nodes] == [
        ("native_cpu:0.0", 1),
        ("native_cpu:0.1", 1),
    ]
    one_node = {"HWLOC_SYNTHETIC": "node:1 core:2 pu:1"}
    assert (
        falx_json(*STORE, "--device", "cpu.1/2", env=one_node, **on_two)["device"]
        == "native_cpu:0.1/2"
    )


def test_xe_cores_agree_between_back_ends():
    env = ALL_STAND_INS | {"STAND_IN_ZE_EUS": "448", "STAND_IN_ZE_SLICES": "14"}
    native, other = listed("level_zero", env)[0], listed("opencl", env)[0]
    assert units(native) == units(other) == (56, "Xe core")
    assert (native["uuid"], native["pci_address"]) == (other["uuid"], other["pci_address"])


def test_fused_cores_are_not_counted():
    env = STAND_IN_LEVEL_ZERO | {"STAND_IN_ZE_EUS": "224", "STAND_IN_ZE_SLICES": "8"}
    assert units(listed("level_zero", env)[0]) == (28, "Xe core")
    # A driver without the count of EUs can give only the product, and its tick in nanoseconds.
    old = listed("level_zero", env | {"STAND_IN_ZE_VERSION": "1"})[0]
    assert (old["num_compute_units"], old["timer_resolution_ns"]) == (32, 83)


@pytest.mark.parametrize(
    ("target", "count", "name", "more"),
    [
        ("gfx1100", 48, "WGP", {}),
        ("gfx1100", 96, "CU", {"GPU_ENABLE_WGP_MODE": "0"}),
        ("gfx942:sramecc+:xnack-", 304, "CU", {}),
    ],
)
def test_amd_units_are_counted_and_named(target, count, name, more):
    env = ALL_STAND_INS | more | {"STAND_IN_HIP_TARGET": target, "STAND_IN_CL_AMD": target}
    env |= {"STAND_IN_HIP_UNITS": str(count), "STAND_IN_CL_UNITS": str(count)}
    for device in listed("hip", env)[0], listed("opencl", env)[0]:
        assert units(device) == (count, name)
        assert device["architecture"] == target.split(":")[0]


def test_an_opencl_cpu_counts_the_cores_that_the_process_may_use():
    core = min(os.sched_getaffinity(0))
    cpu = listed("opencl", STAND_IN_OPENCL, preexec_fn=lambda: os.sched_setaffinity(0, {core}))[3]
    assert units(cpu) == (1, "logical core")


@pytest.mark.parametrize(
    ("value", "cards"), [("1,0", "1 0"), ("GPU-a2a2a2a2", "2"), ("", ""), ("2,9,0", "2")]
)
def test_cudas_own_filter_gives_the_order(value, cards):
    visible = listed(
        "cuda", STAND_IN | {"STAND_IN_CUDA_DEVICES": "3", "CUDA_VISIBLE_DEVICES": value}
    )
    assert [one["name"].split()[-1] for one in visible] == cards.split()
    assert [one["native_index"] for one in visible] == [one["index"] for one in visible]


def test_level_zeros_own_filter_gives_the_order():
    env = STAND_IN_LEVEL_ZERO | {"STAND_IN_ZE_DEVICES": "3"}
    (only,) = listed("level_zero", env | {"ZE_AFFINITY_MASK": "1"})
    assert (only["name"], only["index"], only["native_index"]) == ("Stand-in Xe 1", 0, 0)
    beside_npu = listed("level_zero", env | {"STAND_IN_ZE_NPU": "1"})
    assert [one["native_index"] for one in beside_npu] == [1, 2]


def test_numbers_run_across_platforms_and_indices_within_one(tmp_path):
    # A second copy of the library is a second driver.
    second = STAND_INS / "opencl/libsecond.so"
    shutil.copyfile(STAND_INS / "opencl/libstand_in_opencl.so.1", second)
    shutil.copy(STAND_INS / "opencl/stand-in.icd", tmp_path)
    (tmp_path / "second.icd").write_text(f"{second}\n")
    (tmp_path / "broken.icd").write_text("/no/such/driver.so\n")
    env = {"OCL_ICD_VENDORS": str(tmp_path), "STAND_IN_CL_GPUS": "1", VARIABLE: "opencl:1,2,3"}
    numbers = [
        (one["selector"], one["index"], one["native_index"]) for one in listed("opencl", env)
    ]
    assert numbers == [("opencl:1", 0, 1), ("opencl:2", 0, 0), ("opencl:3", 1, 1)]


def test_the_default_is_a_gpu_through_its_native_back_end_or_else_the_host():
    assert picked(ALL_STAND_INS) == "cuda:0"
    env = ALL_STAND_INS | {VARIABLE: "!cuda"}
    assert picked(env) == "hip:0"
    assert picked(env | {"STAND_IN_HIP_INTEGRATED": "1"}) == "level_zero:0"
    env[VARIABLE] = "!cuda;!hip"
    assert (
        picked(env | {"STAND_IN_ZE_DEVICES": "2", "STAND_IN_ZE_INTEGRATED": "0"}) == "level_zero:1"
    )
    env[VARIABLE] = "opencl;native_cpu"
    assert picked(env) == picked(env, "--device", "cpu") == "native_cpu:0"
    assert picked(env, "--device", "gpu") == "opencl:0"


def test_a_missing_old_or_broken_driver_takes_away_only_its_back_end():
    assert "no driver" in reason("opencl", NO_OPENCL)
    assert "CL_OUT_OF_HOST_MEMORY" in reason(
        "opencl", STAND_IN_OPENCL | {"STAND_IN_CL_ERROR": "-6"}
    )
    assert "usm, svm or buffers" in reason("opencl", STAND_IN_OPENCL | {"FALX_OPENCL_MEMORY": "x"})
    assert "ROCm 5.0" in reason("hip", STAND_IN_HIP | {"STAND_IN_HIP_VERSION": "40400000"})
    assert "CUDA_VISIBLE_DEVICES=''" in reason("hip", STAND_IN_HIP | {"CUDA_VISIBLE_DEVICES": ""})
    assert "no driver has a device" in reason(
        "level_zero", STAND_IN_LEVEL_ZERO | {"STAND_IN_ZE_DEVICES": "0"}
    )
    assert "not a GPU" in reason("level_zero", STAND_IN_LEVEL_ZERO | {"STAND_IN_ZE_NPU": "1"})


def test_amds_own_runtime_without_a_gpu_shows_no_device():
    if os.path.exists("/dev/kfd"):
        pytest.skip("this machine has AMD's kernel driver")
    text = reason("hip", {})
    if "was not found" in text:
        pytest.skip("libamdhip64 is not installed")
    assert text == "the runtime shows no device"
