"""What `falx run` says of a kernel's time and resources. No test here is about a speed."""

import json
from pathlib import Path

import pytest
from conftest import (
    KERNELS,
    STAND_IN,
    assert_refused,
    falx,
    falx_json,
    needs_compiler,
    write,
)

STORE = ["run", KERNELS, "--kernel=store", "value=1"]
SMALL = [*STORE, "--device=cpu", "out=zeros:4"]


def test_it_repeats_until_the_median_is_stable():
    report = falx_json(*SMALL)
    assert 3 <= report["repeat"] <= 2000
    assert report["repeat"] >= 10 or not report["stable"]
    spread = report["time_ns"]["max"] - report["time_ns"]["min"]
    assert 0 <= report["noise"] <= spread / report["time_ns"]["median"]
    assert report["timing"]["method"] == "host_clock"
    assert report["timing"]["error_ns"] > 0
    once = falx_json(*SMALL, "--repeat=1")
    assert (once["repeat"], once["stable"], once["noise"]) == (1, False, 0)


def test_a_kernel_prints_only_in_the_runs_that_were_asked_for():
    source = KERNELS.with_name("printing.falx")
    words = ["run", source, "--kernel=formats", "--device=cpu", "status=zeros:1", "--json"]
    once = falx(*words, "--repeat=1").stderr
    assert once
    assert falx(*words).stderr == once


def test_bytes_are_those_of_the_arrays_unless_they_are_given():
    report = falx_json(*STORE, "--device=cpu", "out=zeros:100000", "--repeat=3")
    bandwidth = report["bandwidth"]
    assert bandwidth["bytes"] == 400000
    assert bandwidth["bytes_per_second"] == pytest.approx(4e14 / report["time_ns"]["median"])
    assert bandwidth["peak_bytes_per_second"] > 0
    assert falx_json(*SMALL, "--bytes=1e3")["bandwidth"]["bytes"] == 1000
    assert "% of the peak" in falx(*SMALL, "--bytes=1e6").stdout


def test_a_cold_run_follows_a_copy_that_outgrows_the_cache():
    assert falx_json(*SMALL, "--cold", "--repeat=2", env={"FALX_TRACE": "t.json"})["cold"]
    events = [one for one in json.loads(Path("t.json").read_text())["traceEvents"] if "dur" in one]
    before = [events[i - 1] for i, one in enumerate(events) if one["name"] == "store"]
    assert [one["args"]["bytes"] >= 32 << 20 for one in before] == [True] * 3


def test_resources_are_what_the_driver_tells():
    words = ["run", KERNELS, "--kernel=reduce", "in=zeros:64", "sums=zeros:1", "--local=64"]
    words += ["partial=local:256", "--repeat=1"]
    assert falx_json(*words, "--device=cpu")["resources"] == {"local_bytes": 256}
    # The stand-in holds one group on each SM.
    expected = {"registers": 30, "spill_bytes": 0, "local_bytes": 256, "occupancy": 64 / 2048}
    assert falx_json(*words, "--device=cuda", env=STAND_IN)["resources"] == expected
    assert "30 registers" in falx(*words, "--device=cuda", env=STAND_IN).stdout


@needs_compiler
def test_warnings_are_shown_also_from_the_cache():
    words = ["run", write("k.cl", "#warning mind the gap\nkernel void k(void) {}"), "--global=1"]
    for step in "cache miss", "cache hit":
        env = {"FALX_CACHE_DIR": "cache", "FALX_LOG": "debug"}
        done = falx(*words, "--device=cpu", "--json", env=env)
        assert step in done.stderr
        assert "k.cl:1:2: warning: mind the gap" in done.stderr
        assert "mind the gap" in json.loads(done.stdout)["build_log"]


def test_an_unknown_method_is_refused():
    assert_refused(SMALL, "FALX_TIMING", "'events'", env={"FALX_TIMING": "fast"})
