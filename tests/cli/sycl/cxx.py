"""What the tests of falx-c++ share. Each SYCL source takes seconds, so they hold many cases."""

from pathlib import Path

import pytest
from conftest import BIN, IS_SANITISED, call, write

FALX_CXX = BIN / "falx-c++"
ON_THE_CPU = "-fsycl-targets=native_cpu"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]

HEADER = """\
#pragma once
#include <sycl/sycl.hpp>
#include <cstdio>
// What a kernel stores through the pointer that it is given.
template <typename Launch> int result_of(Launch launch)
{
    sycl::queue queue(sycl::cpu_selector_v);
    int *out = sycl::malloc_shared<int>(1, queue);
    launch(queue, out);
    queue.wait_and_throw();
    int result = *out;
    sycl::free(out, queue);
    return result;
}
#define ON_DEVICE(...) result_of([=](sycl::queue &queue, int *out) { \\
    queue.single_task([=] { *out = (__VA_ARGS__); }); })
"""


def falx_cxx(*words, **options):
    stops_early = {"-c", "-E", "-S", "-MM", "-fsyntax-only", "-###"} & set(words)
    has_input = any(not str(word).startswith("-") for word in words) or len(words) > 1
    if IS_SANITISED and has_input and not stops_early and "status" not in options:
        pytest.skip("a program would have to be sanitised as the library is")
    return call(FALX_CXX, *words, **options)


def source(name, text):
    """Its first line is the #include."""
    write(Path(name).parent / "common.hpp", HEADER)
    return write(name, '#include "common.hpp"\n' + text)


def printing(*expressions):
    return (
        "int main() {\n" + "".join(f'std::printf("%d ", {one});\n' for one in expressions) + "}\n"
    )


def numbers(program="./a.out", **options):
    only_cpu = {"ONEAPI_DEVICE_SELECTOR": "native_cpu"}
    return [int(word) for word in call(program, env=only_cpu, **options).stdout.split()]
