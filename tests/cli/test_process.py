"""The library in a process that others have a hand in: OpenMP, a debugger, limits."""

import json
import os
import resource
import sys

import pytest
from conftest import (
    BIN,
    IS_SANITISED,
    KERNELS,
    LIBRARY,
    NO_OPENCL,
    call,
    falx,
    needs_compiler,
    write,
)

CORES = sorted(os.sched_getaffinity(0))
not_sanitised = pytest.mark.skipif(
    IS_SANITISED, reason="a sanitiser's runtime must own the process"
)

# Prints the device's cores, and how many of them the main thread has.
COUNT_CORES = """
import ctypes, json, os, sys
falx = [ctypes.CDLL(name) for name in sys.argv[1:]][-1]
device, parts = ctypes.c_void_p(), (ctypes.c_void_p * 4096)()
assert falx.falx_device_select(b"native_cpu", ctypes.byref(device)) == 0
count = 1
while falx.falx_device_partition(device, ctypes.c_size_t(count + 1), parts) == 0:
    count += 1
print(json.dumps([count, len(os.sched_getaffinity(0))]))
"""


def count_cores(*libraries, **options):
    return json.loads(call(sys.executable, "-c", COUNT_CORES, *libraries, **options).stdout)


@not_sanitised
@pytest.mark.skipif(len(CORES) < 2, reason="there is only one core")
@pytest.mark.parametrize(
    "env",
    [
        {"OMP_PROC_BIND": "true"},
        {"OMP_PLACES": "threads"},
        {"GOMP_CPU_AFFINITY": str(CORES[0]), "LD_PRELOAD": f"{LIBRARY} libgomp.so.1"},
    ],
    ids=["bound", "places", "one place"],
)
def test_an_openmp_binding_does_not_shrink_the_device_but_taskset_does(env):
    unbound, _ = count_cores(LIBRARY)
    assert count_cores("libgomp.so.1", LIBRARY, env=env) == [unbound, 1]
    pinned = {"preexec_fn": lambda: os.sched_setaffinity(0, CORES[:1])}
    assert count_cores("libgomp.so.1", LIBRARY, env=env, **pinned) == [1, 1]


@not_sanitised
def test_gdb_stops_in_a_kernel_and_names_it():
    steps = ["set breakpoint pending on", "break 'falx.kernel.nothing'", "run", "backtrace"]
    program = [BIN / "falx", "run", KERNELS, "--device", "native_cpu", "--kernel", "nothing"]
    words = ["-nx", "-batch", *(f"-ex={step}" for step in steps), "--args", *program, "--global=1"]
    done = call("gdb", *words, env=NO_OPENCL, timeout=120)
    assert any(line.startswith("#0") and "nothing" in line for line in done.stdout.splitlines())


def build(**options):
    source = write("k.cl", "kernel void k(global int *y) { y[0] = 1; }")
    env = NO_OPENCL | {"FALX_CACHE_MIB": "0"} | options.pop("env", {})
    return falx("run", source, "--device", "native_cpu", "y=zeros:1", env=env, status=2, **options)


@not_sanitised
@needs_compiler
def test_a_compiler_that_does_not_fit_the_memory_limit_says_so():
    def limit():
        os.sched_setaffinity(0, CORES[:1])
        resource.setrlimit(resource.RLIMIT_AS, (100 << 20, 100 << 20))

    said = build(preexec_fn=limit).stderr
    assert "`ulimit -v` limits its memory to 100 MiB" in said
    assert "install" not in said


@pytest.mark.parametrize(
    ("script", "mode", "text"),
    [
        ("#!/no/such/shell\n", 0o755, "interpreter or loader is missing"),
        ("#!/bin/sh\n", 0o644, "must be executable"),
        ("#!/bin/sh\nkill -KILL $$\n", 0o755, "runs out of memory"),
        ("#!/bin/sh\necho libLLVM.so: No such file >&2; exit 127\n", 0o755, "install clang-22"),
    ],
)
def test_a_compiler_that_cannot_start_says_why(script, mode, text):
    os.chmod(write("compiler", script), mode)
    assert text in build(env={"FALX_CC": os.path.abspath("compiler")}).stderr
