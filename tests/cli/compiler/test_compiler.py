"""falx-cc, by itself and behind falx run."""

import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from bundles import read_images
from conftest import (
    BIN,
    EXAMPLES,
    IS_ARM,
    KERNELS,
    assert_refused,
    call,
    falx_cc,
    needs_compiler,
    result,
    write,
)

pytestmark = needs_compiler
STORE = "kernel void store(global int *out) { *out = VALUE; }\n"


def test_a_bundle_has_the_documented_format_and_runs_without_a_compiler():
    falx_cc(write("k.cl", STORE), "-D", "VALUE=3", "-o", "k.falx")
    assert list(read_images("k.falx")) == ["cpu", "ptx"]
    assert result("out", "k.falx", "out=zeros:1", env={"FALX_CC": "/no/such"}) == [3]


def test_the_same_source_gives_the_same_bundle():
    for name in "ab":
        falx_cc(EXAMPLES / "blur.cl", "--target=x86-64-v3,ptx", "-o", name)
    assert Path("a").read_bytes() == Path("b").read_bytes()


@pytest.mark.parametrize(("name", "least"), [("saxpy", 1), ("blur", 40)])
def test_the_code_for_aarch64_is_vectorised(name, least):
    falx_cc(EXAMPLES / f"{name}.cl", "--target", "aarch64", "-o", "k.falx")
    code = read_images("k.falx")["aarch64"]
    words = np.frombuffer(code, "<u4", len(code) // 4)
    # FMLA on four floats, by a vector or by one of its elements.
    is_fmla = (words & 0xFFE0FC00 == 0x4E20CC00) | (words & 0xFFC0F400 == 0x4F801000)
    assert is_fmla.sum() >= least


def test_a_bundle_for_the_other_architecture_is_refused():
    other = "x86-64" if IS_ARM else "aarch64"
    falx_cc(EXAMPLES / "saxpy.cl", "--target", other, "-o", "k.falx")
    words = ["run", "k.falx", "--device", "native_cpu", "a=2", "x=zeros:4", "y=zeros:4"]
    assert_refused(words, f"'{other}'", "--target cpu")


@pytest.mark.skipif(IS_ARM, reason="objdump reads only the host's code")
@pytest.mark.parametrize(("name", "least"), [("saxpy", 1), ("blur", 40)])
def test_the_cpu_code_is_vectorised(name, least):
    falx_cc(EXAMPLES / f"{name}.cl", "--target", "x86-64-v3", "-o", "k.falx")
    lines = call(
        "objdump", "-d", write("k.so", read_images("k.falx")["x86-64-v3"])
    ).stdout.splitlines()
    assert sum("vfmadd" in line and "ps " in line and "ymm" in line for line in lines) >= least


@pytest.mark.skipif(not shutil.which("ptxas"), reason="ptxas is not on PATH")
def test_nvidias_assembler_takes_the_ptx():
    call("ptxas", "-arch=sm_90", write("k.ptx", read_images(KERNELS)["ptx"]), "-o", "k.cubin")
    assert Path("k.cubin").read_bytes().startswith(b"\x7fELF")


@pytest.mark.parametrize("folder", ["with space", "-dash", "@at", "$(touch x); é"])
def test_paths_are_only_paths_and_includes_lie_beside_the_file(folder):
    write(f"{folder}/value.h", "#define VALUE 5\n")
    source = '\ufeff#include "value.h" // größe\n' + STORE
    path = write(f"{folder}/k.cl", source.replace("\n", "\r\n"))
    assert result("out", "--", path, "out=zeros:1") == [5]


def test_a_compile_error_has_the_file_and_line():
    write("bad.cl", "kernel void k(void)\n{\n    int x = y;\n}\n")
    assert_refused(["run", "bad.cl"], "bad.cl:3:13", "'y'")
    write("old.falx", "old")
    assert_refused(["bad.cl", "-o", "old.falx"], "bad.cl:3:13", run=falx_cc)
    assert Path("old.falx").read_text() == "old"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("int f(void); kernel void k(global int *o) { *o = f(); }", "'f', which is not defined"),
        (
            "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }"
            "kernel void k(global int *o) { *o = f(*o); }",
            "recursive",
        ),
        ("kernel void k(read_only image2d_t i) {}", "images"),
        ("extern constant int c; kernel void k(global int *o) { *o = c; }", "'c' is used but not"),
        ("typedef struct { int a[2000]; } big; kernel void k(big b) {}", "4096 bytes"),
        (STORE.encode("utf-16"), "UTF-8"),
    ],
)
def test_what_cannot_be_compiled_is_explained(source, text):
    assert_refused([write("k.cl", source), "-o", "k.falx"], "k.cl", text, run=falx_cc)


@pytest.mark.parametrize(
    ("words", "text"),
    [
        (["k.cl"], "-o FILE.falx is missing"),
        (["-o", "k.falx"], "source file is missing"),
        (["none.cl", "-o", "k.falx"], "none.cl"),
        (["k.cl", "-o", "k.cl"], "overwrite"),
        (["k.cl", "-o", "k.falx", "--target", "arm"], "'arm' is not a target"),
        (["k.cl", "-o", "k.falx", "-Xclang"], "unknown option '-Xclang'"),
        (["k.cl", "-o", "k.falx", "-Wp,-MD,x"], "unknown option"),
        (["k.cl", "-o", "k.falx", "-cl-std=CLC++"], "CL3.0"),
        (["k.cl", "-o", "k.falx", "-D"], "needs a value"),
    ],
)
def test_bad_usage_is_explained(words, text):
    write("k.cl", STORE)
    assert_refused(words, text, run=falx_cc)


@pytest.mark.skipif(
    b"san_init" in (BIN / "falx-cc").read_bytes(), reason="a sanitiser needs all address space"
)
def test_a_limit_on_memory_is_named_and_no_install_suggested():
    write("k.cl", "kernel void k(global float *out) { *out = tgamma(*out); }")
    failures = []
    for mib in range(128, 1024, 24):
        done = subprocess.run(
            [BIN / "falx-cc", "k.cl", "--target=cpu", "-o", "k.falx"],
            preexec_fn=lambda size=mib << 20: resource.setrlimit(resource.RLIMIT_AS, (size, size)),
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode == 0:
            break
        # Under the lowest limits the loader cannot start falx-cc itself.
        if "falx-cc: error while loading" not in done.stderr:
            failures.append(done)
            assert done.returncode == 1, done.stderr
            assert f"memory is limited to {mib} MiB" in done.stderr.splitlines()[-1]
            assert "install" not in done.stderr
    assert failures


def test_an_unwritable_output_fails_the_job():
    words = [write("k.cl", STORE), "-DVALUE=1", "-o", "none/k.falx"]
    assert_refused(words, "none/k.falx", run=falx_cc, status=1)


def test_a_bundle_without_the_devices_target_says_how_to_get_it():
    falx_cc(write("k.cl", STORE), "-DVALUE=1", "--target", "ptx", "-o", "k.falx")
    assert_refused(["run", "k.falx", "--device", "cpu"], "'ptx'", "--target cpu")
