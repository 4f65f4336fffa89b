import os

import pytest
from conftest import STAND_IN, assert_refused, devices, falx, falx_json

THREE_GPUS = STAND_IN | {"STAND_IN_CUDA_DEVICES": "3"}


def test_the_cpu_is_listed_with_the_cores_that_the_process_may_use():
    core = min(os.sched_getaffinity(0))
    listing = falx_json("ls", preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    cpu = devices(listing)["native_cpu:0"]
    assert (cpu["index"], cpu["native_index"], cpu["type"]) == (0, 0, "cpu")
    assert (cpu["num_compute_units"], cpu["compute_unit_name"]) == (1, "logical core")
    assert "per_event_profiling" in cpu["aspects"]


def test_the_listing_has_the_facts_that_a_driver_tells():
    listed = devices(falx_json("ls", env=STAND_IN))
    gpu, cpu = listed["cuda:0"], listed["native_cpu:0"]
    assert (gpu["sub_group_sizes"], gpu["default_sub_group_size"]) == ([32], 32)
    assert gpu["facts"]["clock_mhz"] == 1980
    assert cpu["facts"]["unified_memory"] == 1
    assert "memory_clock_mhz" not in cpu["facts"]


def test_the_table_has_each_device_and_each_reason():
    text = falx("ls", env=THREE_GPUS).stdout
    listing = falx_json("ls", env=THREE_GPUS)
    assert list(devices(listing)) == ["native_cpu:0", "cuda:0", "cuda:1", "cuda:2"]
    assert "12 SMs" in text
    assert all(selector in text for selector in devices(listing))
    assert all(one["reason"] in text for one in listing["unavailable"])


def test_hidden_devices_keep_the_vendors_number():
    env = THREE_GPUS | {"ONEAPI_DEVICE_SELECTOR": "cuda:2,1"}
    listing = falx_json("ls", env=env)
    numbers = [(one["index"], one["native_index"]) for one in devices(listing).values()]
    assert numbers == [(0, 1), (1, 2)]
    assert [one["selector"] for one in listing["hidden"]] == ["native_cpu:0", "cuda:0"]
    assert_refused(["run", "k.cl", "--device", "cuda:0"], "1 hidden by ONEAPI_", env=env)


def test_a_selector_may_hide_everything_or_be_wrong():
    env = {"ONEAPI_DEVICE_SELECTOR": "*:fpga"}
    assert falx_json("ls", env=env)["platforms"] == []
    assert_refused(["run", "k.cl"], "hidden by ONEAPI_DEVICE_SELECTOR='*:fpga'", env=env)
    assert_refused(
        ["ls"], "ONEAPI_DEVICE_SELECTOR", "'0-2'", env={"ONEAPI_DEVICE_SELECTOR": "cuda:0-2"}
    )


def cuda_reason(env):
    listing = falx_json("ls", env=env)
    assert "native_cpu:0" in devices(listing)
    return {one["backend"]: one["reason"] for one in listing["unavailable"]}["cuda"]


def test_a_broken_driver_takes_away_only_its_back_end(tmp_path):
    for error, text in [("100", "no GPU"), ("34", "stub"), ("2", "CUDA_ERROR_OUT_OF_MEMORY")]:
        assert text in cuda_reason(STAND_IN | {"STAND_IN_CUDA_INIT_ERROR": error})
    folder = tmp_path / os.fsdecode(b'odd "\xff')
    folder.mkdir()
    (folder / "libcuda.so.1").write_text("not a library")
    assert "cannot be loaded" in cuda_reason({"LD_LIBRARY_PATH": str(folder)})


def test_a_missing_driver_is_named():
    if "cuda:0" in devices(falx_json("ls")):
        pytest.skip("this machine has NVIDIA's driver")
    assert_refused(["run", "k.cl", "--device", "cuda"], "no device matches 'cuda'", cuda_reason({}))


@pytest.mark.parametrize("words", [["--help"], ["ls", "--help"], ["run", "-h"]])
def test_help_has_an_example(words):
    assert "Example:" in falx(*words).stdout


@pytest.mark.parametrize("words", [[], ["lss"], ["ls", "--jsno"], ["ls", "x"], ["run"]])
def test_bad_usage_points_to_the_help(words):
    assert_refused(words, "--help")
