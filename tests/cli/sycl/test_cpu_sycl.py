"""What C++ gives the CPU's vectoriser: cpu_shapes.cpp compares its kernels with the host."""

from pathlib import Path

import pytest
from conftest import ANY_CPU, NO_OPENCL, call, needs_compiler
from cxx import ON_THE_CPU, falx_cxx, numbers, printing, source

pytestmark = needs_compiler


def build_and_run(*words):
    """Gives what --explain says of each region."""
    source = Path(__file__).with_name("cpu_shapes.cpp")
    text = falx_cxx(source, "--explain", "-o", "shapes", *words).stderr
    call("./shapes", env=NO_OPENCL | {"ONEAPI_DEVICE_SELECTOR": "native_cpu:*"})
    return [line for line in text.splitlines() if "kernel 'cpu_shapes.cpp:" in line]


@pytest.mark.parametrize("target", [ANY_CPU, "cpu"])
def test_kernels_agree_with_the_host(target):
    regions = build_and_run(f"-fsycl-targets={target}", "--vectorise=always")
    # Six kernels have no barrier, one has two, and the reduction has one.
    assert len(regions) == 6 + 3 + 2
    assert all(line.endswith(" work-items at a time") for line in regions), regions


def test_kernels_past_the_budget_agree_too():
    regions = build_and_run("-fsycl-targets=cpu", "-DFILLERS=90")
    lean = "32 work-items at a time, always under masks, as the file has much code"
    assert sum(line.endswith(lean) for line in regions) >= 2, regions


def test_a_sub_group_passes_a_fence_in_step():
    """One work-item unlocks a word that a later one has just written."""
    text = """void rewrite(sycl::queue &queue, int *out) {
        int *words = sycl::malloc_device<int>(32, queue);
        queue.parallel_for(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> item) {
            unsigned id = item.get_local_id(0) & 31;
            int word = sycl::group_broadcast(item.get_sub_group(), id, 7);
            if (id == 31) word = 100 / word;
            else if (id == 30) word = word * 2 + 1;
            else if (id == 28) word = 200 / word;
            else if (id != 29) word = 0;
            words[31 - id] = word;
            sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device);
            if (id == 1)
                sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(
                    words[1]) &= ~1;
        }).wait();
        queue.copy(words + 1, out, 1).wait();
        sycl::free(words, queue);
    }\n"""
    falx_cxx(source("a.cpp", text + printing("result_of(rewrite)")), ON_THE_CPU)
    assert numbers() == [14]
