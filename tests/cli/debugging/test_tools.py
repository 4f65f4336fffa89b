"""gdb, valgrind and the files that profilers read, on kernels in OpenCL C."""

import os
from pathlib import Path

import pytest
from bundles import read_images
from conftest import BIN, IS_SANITISED, call, debug, falx, falx_cc, needs_compiler, write

pytestmark = needs_compiler
SOURCE = """float twice(float value)
{
    float result = 2 * value;
    return result;
}
kernel void smooth(global float *y, int n)
{
    local float tile[8];
    int lane = get_local_id(0);
    float history[3] = {1, 2, 3};
    tile[lane] = lane * 10;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = twice(tile[7 - lane]);
    sum += history[lane % 3];
    y[get_global_id(0) + ((long)n << 40)] = sum;
}
"""


def launch(options, n=0, local=8):
    words = ["run", write("k.cl", SOURCE), "--device=native_cpu", f"--options={options}"]
    return [BIN / "falx", *words, "--repeat=1", f"--local={local}", "y=zeros:16", f"n={n}"]


def test_a_backtrace_names_the_kernel():
    assert "smooth" in debug(launch("", n=1), "run", "frame").split("SIGSEGV")[1]


@pytest.mark.parametrize("local", [1, 8])
def test_a_breakpoint_holds_in_every_version(local):
    said = debug(launch("-g", local=local), "break k.cl:15", "run")
    assert "smooth () at k.cl:15" in said


def test_unoptimised_code_shows_its_variables_after_a_barrier():
    commands = ["break k.cl:14 if work_item.global_id[0] == 10", "run", "info locals", "info args"]
    commands += ["delete", "set scheduler-locking on", "set var sum = 0.5", "next", "print sum"]
    said = debug(launch("-g -O0"), *commands, "break twice", "continue", "backtrace 2")
    assert "{global_id = {10, 0, 0}, local_id = {2, 0, 0}, group_id = {1, 0, 0}}" in said
    assert "{0, 10, 20, 30, 40, 50, 60, 70}" in said
    for shown in ["lane = 2", "history = {1, 2, 3}", "sum = 100", "n = 0", "$1 = 3.5"]:
        assert shown in said.splitlines()
    assert "twice (value=40) at k.cl:3" in said
    assert "at k.cl:13" in said.splitlines()[-1]


@pytest.mark.skipif(IS_SANITISED, reason="valgrind and a sanitiser exclude each other")
def test_valgrind_runs_a_kernel_and_names_its_line():
    write("k.cl", "kernel void k(global float *y)\n{ y[get_global_id(0)] = y[2050] + 1; }")
    words = ["-q", "--error-exitcode=9", BIN / "falx", "run", "k.cl", "--device=native_cpu"]
    words += ["--repeat=1", "--options=-g"]
    call("valgrind", *words, "y=zeros:4096")
    assert "k.cl:2" in call("valgrind", *words, "y=zeros:64", status=9).stderr


@pytest.mark.parametrize("variable", ["FALX_KEEP_CODE", "PERF_BUILDID_DIR"])
def test_code_stays_in_the_cache_for_a_profiler(variable):
    cache = {"FALX_CACHE_DIR": "cache"}
    call(*launch(""), env=cache)
    assert not list(Path("cache").glob("falx-kernels-*"))
    call(*launch(""), env=cache | {variable: "1"})
    (code,) = Path("cache").glob("falx-kernels-*")
    functions = [
        line.split()[-1] for line in call("nm", code).stdout.splitlines() if " t " in line.lower()
    ]
    assert functions
    assert all(name.startswith("falx.kernel.smooth") for name in functions)
    falx("cache", "clear", env=cache)
    assert os.listdir("cache") == []


def test_ptx_gets_lines_and_the_same_instructions():
    def ptx(*words):
        falx_cc(write("k.cl", SOURCE), *words, "--target=ptx,spirv,gfx942", "-o", "k.falx")
        return read_images("k.falx")["ptx"].decode()

    def instructions(text):
        return [line for line in text.splitlines() if line.endswith(";")]

    with_lines = ptx("-g", "-O0")
    assert "\t.loc\t1 14 " in with_lines
    assert ", debug" not in with_lines
    assert instructions(with_lines) == instructions(ptx())
