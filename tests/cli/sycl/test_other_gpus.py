"""SYCL for the GPUs that no test runs on: their vendors' tools must take the code."""

import shutil
from pathlib import Path

import pytest
from bundles import find_embedded, read_images
from conftest import IS_SANITISED, call, needs_compiler, write
from cxx import falx_cxx

pytestmark = [needs_compiler, pytest.mark.skipif(IS_SANITISED, reason="it takes too long")]
KERNELS = Path(__file__).resolve().parents[2] / "sycl/kernels"


@pytest.mark.parametrize("name", ["atomics", "extensions", "work_groups"])
def test_kernels_build_for_intel_and_amd(name):
    falx_cxx("-c", KERNELS / f"{name}.cpp", "-fsycl-targets=spirv,gfx942,gfx1100", "-o", "a.o")
    data = Path("a.o").read_bytes()
    images = read_images(write("a.falx", data[find_embedded(data)[0]]))
    assert images["gfx942"][:4] == images["gfx1100"][:4] == b"\x7fELF"
    call("spirv-val", write("a.spv", images["spirv"]))
    if not shutil.which("ocloc"):
        pytest.skip("ocloc is in intel-opencl-icd")
    call("ocloc", "compile", "-spirv_input", "-file", "a.spv", "-device", "pvc")
