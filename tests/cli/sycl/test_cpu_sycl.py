"""What C++ gives the CPU's vectoriser: cpu_shapes.cpp compares its kernels with the host."""

from pathlib import Path

import pytest
from conftest import NO_OPENCL, call, needs_compiler
from cxx import falx_cxx

pytestmark = needs_compiler


def build_and_run(*words):
    """Gives what --explain says of each region."""
    source = Path(__file__).with_name("cpu_shapes.cpp")
    text = falx_cxx(source, "--explain", "-o", "shapes", *words).stderr
    call("./shapes", env=NO_OPENCL | {"ONEAPI_DEVICE_SELECTOR": "native_cpu:*"})
    return [line for line in text.splitlines() if "kernel 'cpu_shapes.cpp:" in line]


@pytest.mark.parametrize("target", ["x86-64", "cpu"])
def test_kernels_agree_with_the_host(target):
    regions = build_and_run(f"-fsycl-targets={target}", "--vectorise=always")
    # Six kernels have no barrier, one has two, and the reduction has one.
    assert len(regions) == 6 + 3 + 2
    assert all(line.endswith(" work-items at a time") for line in regions), regions


def test_kernels_past_the_budget_agree_too():
    regions = build_and_run("-fsycl-targets=cpu", "-DFILLERS=90")
    lean = "32 work-items at a time, always under masks, as the file has much code"
    assert sum(line.endswith(lean) for line in regions) >= 2, regions
