"""Source and native images on real OpenCL drivers, and on the stand-ins for HIP and Level Zero."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import (
    BIN,
    CLANG,
    EXAMPLES,
    KERNELS,
    NO_OPENCL,
    STAND_IN_HIP,
    STAND_IN_LEVEL_ZERO,
    assert_refused,
    devices,
    falx,
    falx_cc,
    falx_json,
    needs_compiler,
    result,
    write,
)

STORE = "kernel void store(global int *out, int value) { out[get_global_id(0)] = value; }"


@pytest.fixture(params=["pocl", "oclgrind"])
def opencl(request):
    """With no falx-cc, as the driver compiles."""
    folder = BIN.parent / "tests" / request.param
    if not folder.exists():
        pytest.skip("this build does not run real OpenCL drivers")
    return {
        "env": {
            "OCL_ICD_VENDORS": str(folder),
            "FALX_CC": "/none",
            "ONEAPI_DEVICE_SELECTOR": "opencl",
        }
    }


def clang(*words):
    subprocess.run([CLANG, *words], check=True)


def test_source_with_typedefs_includes_and_options_runs(opencl):
    write("my kernels/types.h", "typedef REAL real;\ntypedef struct { real a; int b; } pair;\n")
    source = (
        '\ufeff// größer\r\n#include "types.h"\r\n'
        "kernel void k(global real *y, real a, float3 v)\r\n"
        "{ y[get_global_id(0)] = TWICE(a) + v.z; }\r\n"
        "kernel void other(pair p) {} // no line end"
    )
    path = write("my kernels/k.cl", source)
    options = "-DREAL=double -D 'TWICE(x)=(x + x)' -Wall -cl-mad-enable"
    got = result(
        "y", path, "--kernel", "k", "--options", options, "y=zeros:3", "a=0.1", "v=1,2,3", **opencl
    )
    assert got.dtype == np.float64
    assert got.tolist() == [3.2] * 3


def test_bad_source_is_refused(opencl):
    assert_refused(
        ["run", write("bad.cl", "\n\nkernel void k(void) { oops; }")],
        "bad.cl",
        ":3:",
        "oops",
        **opencl,
    )
    assert_refused(["run", write("none.cl", "int f(void) { return 1; }")], "no kernels", **opencl)
    image = write("image.cl", "kernel void k(read_only image2d_t in) {}")
    assert_refused(["run", image], "'in'", "images", **opencl)
    assert_refused(
        ["run", write("k.cl", STORE), "out=zeros:1", "value=1.5"], "'value'", "int", **opencl
    )


def test_fill_gives_each_unit_a_group(opencl):
    report = falx_json(
        "run", write("k.cl", STORE), "--fill", "--local", 4, "out=zeros:4096", "value=1", **opencl
    )
    count = devices(falx_json("ls", **opencl))["opencl:0"]["num_compute_units"]
    assert report["global"] == [4 * count]


@needs_compiler
def test_a_bundle_keeps_its_macros_and_options_for_the_driver(opencl):
    write("value.h", "#define VALUE (GAIN * M_PI_F + sizeof 0.5)")
    write("k.cl", '#include "value.h"\nkernel void k(global float *y) { *y = VALUE; }')
    falx_cc(
        "k.cl", "--target", "opencl", "-DGAIN=2", "-cl-single-precision-constant", "-o", "k.falx"
    )
    os.remove("value.h")
    # Oclgrind ignores that option.
    size = 8 if "oclgrind" in opencl["env"]["OCL_ICD_VENDORS"] else 4
    assert result("y", "k.falx", "y=zeros:1", **opencl)[0] == pytest.approx(2 * np.pi + size)


@needs_compiler
def test_spirv_modules_run_on_level_zero():
    env = STAND_IN_LEVEL_ZERO | NO_OPENCL | {"ONEAPI_DEVICE_SELECTOR": "level_zero;native_cpu"}
    write("k.cl", STORE)
    clang("-target", "spirv64v1.2", "-O2", "-c", "k.cl", "-o", "k.spv")
    for path in "k.cl", "k.spv":
        assert result("0", path, "0=zeros:i32:2", "1=7", env=env).tolist() == [7, 7]
    assert_refused(["run", "k.spv", "0=zeros:i32:2", "1=0.5"], "an integer of 4 bytes", env=env)
    assert_refused(
        ["run", "k.spv", "--device", "cpu"], "SPIR-V does not run", "level_zero", env=env
    )
    assert_refused(["run", write("cut.spv", Path("k.spv").read_bytes()[:-8])], "truncated", env=env)
    clang("-target", "spirv64v1.4", "-O2", "-c", "k.cl", "-o", "new.spv")
    assert_refused(["run", "new.spv"], "MODULE_BUILD_FAILURE", "over 1.2", env=env)


@pytest.mark.parametrize(("release", "cores"), [(2243, 32), (2313, 32), (2505, 28), (2535, 28)])
def test_intels_count_of_eus_is_used_wherever_it_can_be_right(release, cores):
    env = STAND_IN_LEVEL_ZERO | NO_OPENCL | {"STAND_IN_ZE_RELEASE": str(release)}
    env |= {"STAND_IN_ZE_EUS": "224", "STAND_IN_ZE_SLICES": "8"}
    assert devices(falx_json("ls", env=env))["level_zero:0"]["num_compute_units"] == cores


@needs_compiler
def test_code_objects_load_on_hip():
    env = STAND_IN_HIP | {"ONEAPI_DEVICE_SELECTOR": "hip"}
    write("k.hip", "__attribute__((global)) void scale(float *y, double a) { *y = a; }")
    hip = ["-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-O2", "k.hip"]
    clang(*hip, "--offload-arch=gfx90a", "--offload-arch=gfx942", "-o", "both.hsaco")
    clang(*hip, "--offload-arch=gfx90a", "--no-gpu-bundle-output", "-o", "other.hsaco")
    # The stand-in cannot run them, so the arguments show what was learnt.
    assert_refused(
        ["run", "both.hsaco", "0=1", "1=1", "--global", 1], "'scale'", "pointer", env=env
    )
    assert_refused(["run", "other.hsaco"], "for gfx90a", "GPU is gfx942", env=env)
    assert_refused(
        ["run", write("cut.hsaco", Path("both.hsaco").read_bytes()[:-9])], "truncated", env=env
    )
    write("local.cl", "kernel void k(local int *a) { *a = 1; }")
    clang(
        "-target",
        "amdgcn-amd-amdhsa",
        "-mcpu=gfx942",
        "-nogpulib",
        "-O2",
        "local.cl",
        "-o",
        "local.hsaco",
    )
    assert_refused(["run", "local.hsaco"], "dynamic_shared_pointer", "falx-cc", env=env)
    assert_refused(["run", KERNELS], "--target gfx906", env=env | {"STAND_IN_HIP_TARGET": "gfx906"})


@needs_compiler
def test_intels_own_driver_accepts_the_example_without_a_gpu():
    """In this mode it builds and checks, but runs nothing. It writes traces where it is run."""
    if not shutil.which("ocloc") or not (BIN.parent / "tests/pocl").exists():
        pytest.skip("it needs intel-opencl-icd, and a build that runs real drivers")
    env = {"NEOReadDebugKeys": "1", "SetCommandStreamReceiver": "1", "ProductFamilyOverride": "dg2"}
    env |= {"HardwareInfoOverride": "8x4x16", "CreateMultipleRootDevices": "3"}
    listing = json.loads(falx("ls", "--json", env=env).stdout)
    gpus = [one for one in devices(listing).values() if one["compute_unit_name"] == "Xe core"]
    assert [
        (one["selector"].split(":")[0], one["native_index"], one["num_compute_units"])
        for one in gpus
    ] == [(backend, index, 32) for backend in ("opencl", "level_zero") for index in range(3)]
    # The arguments are checked once the driver has built the kernel.
    for device in "level_zero:2", "opencl:gpu":
        assert_refused(
            ["run", EXAMPLES / "blur.cl", "--device", device, "nope=1"], "'nope'", "sigma", env=env
        )
