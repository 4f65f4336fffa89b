"""What C++ gives the CPU's vectoriser: cpu_shapes.cpp compares its kernels with the host."""

from pathlib import Path

import pytest
from conftest import NO_OPENCL, call, needs_compiler
from cxx import falx_cxx

pytestmark = needs_compiler


@pytest.mark.parametrize("target", ["x86-64", "cpu"])
def test_kernels_agree_with_the_host(target):
    source = Path(__file__).with_name("cpu_shapes.cpp")
    words = [f"-fsycl-targets={target}", "--vectorise=always", "--explain", "-o", "shapes"]
    regions = falx_cxx(source, *words).stderr.splitlines()
    # Six kernels of one region, and one that has two barriers.
    assert len(regions) == 6 + 3
    assert all(line.endswith(" work-items at a time") for line in regions), regions
    call("./shapes", env=NO_OPENCL | {"ONEAPI_DEVICE_SELECTOR": "native_cpu:*"})
