"""CUDA C, PTX and cubins. Running them takes a real GPU."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import (
    EXAMPLES,
    STAND_IN,
    assert_refused,
    call,
    falx,
    falx_json,
    result,
    saved,
    write,
)

GPU = next(
    (group["devices"][0] for group in falx_json("ls")["platforms"] if group["backend"] == "cuda"),
    None,
)
needs_gpu = pytest.mark.skipif(not GPU, reason="there is no NVIDIA GPU")
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not on PATH")
X = np.arange(1000, dtype="f4")


def nvcc(kind, architecture=None):
    architecture = architecture or (GPU["architecture"] if GPU else "sm_90")
    call("nvcc", f"-{kind}", f"-arch={architecture}", EXAMPLES / "saxpy.cu", "-o", f"k.{kind}")
    return f"k.{kind}"


def test_cuda_code_is_refused_on_the_cpu():
    assert_refused(["run", EXAMPLES / "saxpy.cu", "--device", "cpu"], "only on a cuda device")
    assert_refused(["run", write("k.ptx", ".version 7.0"), "--device", "cpu"], "PTX", "cuda")


@needs_nvcc
def test_nvrtc_gives_its_log_and_the_parameters_names():
    # With PTX, the stand-in driver gets as far as the arguments.
    words = ["--options", "-arch=compute_90"]
    bad = write("bad.cu", "\ufeff__global__ void k()\n{ oops; }")
    assert_refused(["run", bad, *words], "bad.cu(2)", "oops", "1 error", env=STAND_IN)
    texts = ["'saxpy'", "a (float), x (const float*), y (float*)"]
    assert_refused(["run", EXAMPLES / "saxpy.cu", *words], *texts, env=STAND_IN)


@needs_nvcc
def test_a_truncated_cubin_never_reaches_the_driver():
    write("cut.cubin", Path(nvcc("cubin")).read_bytes()[:-200])
    assert_refused(["run", "cut.cubin"], "truncated", env=STAND_IN)


@needs_gpu
def test_cuda_c_runs_with_named_and_checked_arguments():
    words = [EXAMPLES / "saxpy.cu", f"x={saved('x.npy', X)}", "y=zeros:1000"]
    np.testing.assert_array_equal(result("y", *words, "a=2"), 2 * X)
    saved("x.npy", X.astype("f8"))
    assert_refused(["run", *words, "a=2"], "'x'", "float64", "float32")


@needs_gpu
def test_cuda_c_has_includes_options_halves_and_dynamic_shared_memory():
    write("in folder/size.h", "#define LAST (blockDim.x - 1)\n")
    source = """\ufeff#include <cuda_fp16.h>
        #include "size.h"
        extern "C" __global__ void reverse(float *data, __half scale) {
            extern __shared__ float shared[];
            shared[threadIdx.x + FAR] = data[threadIdx.x];
            __syncthreads();
            data[threadIdx.x] = shared[LAST - threadIdx.x + FAR] * __half2float(scale);
        }"""
    words = [write("in folder/k.cu", source), f"data={saved('x.npy', X)}", "scale=0.5"]
    words += ["--local", 1000, "--local-bytes", 64000, "--options", "-DFAR=15000"]
    np.testing.assert_array_equal(result("data", *words), X[::-1] / 2)


@needs_gpu
@needs_nvcc
@pytest.mark.parametrize("kind", ["ptx", "cubin"])
def test_nvccs_images_run_by_position(kind):
    words = [nvcc(kind), "--kernel", "saxpy", "0=2.0", f"1={saved('x.npy', X)}"]
    np.testing.assert_array_equal(result("2", *words, "2=zeros:f32:1000"), 2 * X)
    assert_refused(["run", *words], "argument 2: missing")


@needs_gpu
@needs_nvcc
def test_the_driver_explains_an_image_that_it_refuses():
    other = "sm_80" if GPU["architecture"] == "sm_75" else "sm_75"
    assert_refused(["run", nvcc("cubin", other)], "NO_BINARY_FOR_GPU", GPU["architecture"])
    write("bad.ptx", Path(nvcc("ptx")).read_text().replace("fma.rn", "fmo.rn"))
    assert_refused(["run", "bad.ptx"], "INVALID_PTX", "fmo")


@needs_gpu
def test_a_faulting_kernel_fails_the_job():
    write("k.cu", "__global__ void k(int *p) { p[1LL << 40] = 1; }")
    assert "device is lost" in falx("run", "k.cu", "p=zeros:1", status=1).stderr
