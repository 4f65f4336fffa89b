"""`falx check` and `falx bench`, on this machine's devices and on stand-ins."""

import pytest
from conftest import (
    STAND_IN,
    STAND_IN_HIP,
    STAND_IN_LEVEL_ZERO,
    STAND_IN_OPENCL,
    assert_refused,
    devices,
    falx,
    falx_json,
)

NO_COMPILER = {"FALX_CC": "/none", "FALX_CACHE_MIB": "0"}
INTEL_CARD = (
    STAND_IN_OPENCL | STAND_IN_LEVEL_ZERO | {"STAND_IN_CL_GPUS": "1", "STAND_IN_CL_UNITS": "96"}
)


def results(report):
    return {
        (device["selector"], check["name"]): check["result"]
        for device in report["devices"]
        for check in device["checks"]
    }


@pytest.mark.parametrize("env", [{}, STAND_IN_HIP | INTEL_CARD])
def test_every_device_passes_with_no_compiler(env):
    report = falx_json("check", env=env | NO_COMPILER)
    assert report["passed"]
    assert set(results(report).values()) == {"pass"}
    listed = devices(falx_json("ls", env=env))
    assert [device["selector"] for device in report["devices"]] == list(listed)


def test_the_table_is_plain_and_a_sub_device_has_no_index():
    table = falx("check", "--device", "native_cpu:0.0/1").stdout
    assert all(part in table for part in ("sub-device", "event_reuse    pass", "No check failed"))
    assert "\x1b" not in table


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ({"STAND_IN_FAULTS": "1"}, "event_reuse"),
        ({"STAND_IN_FAULTS": "2"}, "profiling"),
        ({"STAND_IN_FAULTS": "4"}, "kernel"),
        ({"STAND_IN_DRIFT_PPM": "200000"}, "clock"),
    ],
)
def test_a_planted_fault_is_found(fault, check):
    # The lost wait is a real race.
    env = STAND_IN | fault | {"TSAN_OPTIONS": "report_bugs=0"}
    report = falx_json("check", "--device", "cuda", env=env, status=1)
    assert not report["passed"]
    assert results(report)["cuda:0", check] == "fail"
    assert results(report)["cuda:0", "memory"] == "pass"


def test_back_ends_that_count_one_card_differently_are_found():
    table = falx("check", env=INTEL_CARD | {"STAND_IN_CL_UNITS": "448"}, status=1).stdout
    assert "FAIL  56 Xe cores, but the same card has 12 Xe cores as level_zero:0" in table


def test_bench_measures_each_operation():
    (device,) = falx_json("bench", "--device", "cpu", env=NO_COMPILER)["devices"]
    times = {row["name"]: row["time_ns"] for row in device["operations"]}
    assert len(times) == 8
    assert all(0 < time["min"] <= time["median"] <= time["max"] for time in times.values())
    table = falx("bench", "--device", "cuda", env=STAND_IN).stdout
    assert all(f"  {name} " in table for name in times)


@pytest.mark.parametrize("command", ["check", "bench"])
def test_a_missing_device_is_named(command):
    assert_refused([command, "--device", "native_cpu:3"], "native_cpu:3", "falx ls")
