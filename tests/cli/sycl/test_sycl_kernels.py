"""What falx-c++ refuses in a kernel, and what a built program does beyond its values."""

import json
import re
import signal
import struct
import zlib
from pathlib import Path

import pytest
from bundles import find_embedded
from conftest import BIN, NO_OPENCL, call, needs_compiler, write
from cxx import ON_THE_CPU, falx_cxx, numbers, printing, source
from launches import spirv_device

pytestmark = needs_compiler

ON_CPU = NO_OPENCL | {"ONEAPI_DEVICE_SELECTOR": "native_cpu:*"}

# A comment gives the message that its line must get.
FORBIDDEN = """\
#include <sycl/sycl.hpp>
#include <cstdlib>
#include <vector>
int counter;
extern const int elsewhere[4];
const int at_run_time = std::rand();
int undefined(int);
struct shape { virtual int area() const = 0; };
int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); // note: the recursion is here
}
int inner(int n) { return undefined(n); } // 'undefined(int)', which has no body
int outer(int n) { return inner(n); } // note: called from here
void run(sycl::queue &q, int *p, shape *s, int (*f)(int), long double big, int number) {
    q.single_task([=] { *p = counter; }); // the host's variable 'counter'
    q.single_task([=] { *p = at_run_time; }); // the host's variable 'at_run_time'
    q.single_task([=] { *p = elsewhere[*p]; }); // 'elsewhere', whose value is in another file
    q.single_task([=] { static int calls; *p = ++calls; }); // the host's variable
    q.single_task([=] { *p = s->area(); }); // virtual function
    q.single_task([=] { *p = f(1); }); // pointer to a function
    q.single_task([=] { if (*p) throw 1; }); // cannot throw
    q.single_task([=] { *p = *new int[*p]; }); // cannot allocate
    q.single_task([=] { std::vector<int> v(*p); *p = v[1]; }); // cannot allocate
    q.single_task([=] { *p = big * *p; }); // long double
    q.single_task([=] { *p = std::rand(); }); // 'rand', which has no body
    q.single_task([p, &number] { *p = number; }); // capture it by value
    q.single_task([=] { *p = outer(*p); }); // note: called from here
    q.single_task([=] { *p = fibonacci(*p); }); // 'fibonacci(int)', which is recursive
}
"""


def build(text, *flags, status=0):
    return falx_cxx(write("a.cpp", text), *flags, status=status)


def test_each_forbidden_thing_is_an_error_at_its_line():
    log = build(FORBIDDEN, "-c", status=1).stderr
    for number, line in enumerate(FORBIDDEN.splitlines(), 1):
        if expected := line.partition(" // ")[2]:
            kind = expected if expected.startswith("note") else f"error: .*{re.escape(expected)}"
            assert re.search(rf"a\.cpp:{number}:\d+: {kind}", log), (line, log)
    assert not Path("a.o").exists()


def test_a_template_variable_of_the_host_is_refused():
    text = """#include <sycl/sycl.hpp>
        template <int N> int drawn = std::rand();
        void run(sycl::queue &q, int *p) { q.single_task([=] { *p = drawn<1>; }); }"""
    assert "capture a copy" in build(text, "-c", status=1).stderr


def test_a_capture_that_owns_host_memory_is_refused():
    text = """#include <sycl/sycl.hpp>
        void run(sycl::queue &q, int *p, std::vector<int> v)
        { q.single_task([=] { *p = v[0]; }); }"""
    assert "copied to the device as bytes" in build(text, "-c", status=1).stderr


PROGRAM = """\
#include <sycl/sycl.hpp>
#include <cassert>
template <int N> void launch(sycl::queue &q) {
    q.single_task([] { printf("%d %s\\n", N, "printed"); });
}
int main(int argc, char **) try {
    sycl::queue q{sycl::property::queue::in_order()};
    launch<1>(q), launch<2>(q);
    q.parallel_for<class checked>(8, [=](int i) { assert(argc == 1 || i != 5); }).wait();
    q.single_task([=] {
        sycl::ext::oneapi::experimental::printf("%.1f %.2f %3c %lx%%\\n", sycl::half(argc) / 2,
                                                0.25f * argc, 'a', 255ul << 32);
    }).wait();
    int *p = sycl::malloc_device<int>(1, q);
    q.single_task<class stores>([=] { *p = 1; }).wait();
} catch (const sycl::exception &error) {
    puts(error.what());
    return 3;
}
"""
PRINTED = "1 printed\n2 printed\n0.5 0.25   a ff00000000%\n"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    falx_cxx(write(folder / "a.cpp", PROGRAM), ON_THE_CPU, "-o", folder / "a")
    return folder / "a"


def test_a_program_needs_no_compiler_and_names_its_kernels_in_a_trace(program):
    done = call(program, env=ON_CPU | {"FALX_CC": "/missing", "FALX_TRACE": "t.json"})
    assert done.stdout == PRINTED
    names = {event["name"] for event in json.loads(Path("t.json").read_text())["traceEvents"]}
    assert {"a.cpp:4", "a.cpp:4 #2", "checked"} <= names


def test_a_failed_assertion_names_its_line_and_work_item(program):
    done = call(program, "fail", env=ON_CPU, status=-signal.SIGABRT)
    assert re.search(
        r"a\.cpp:9: .*\[5,0,0\]: Assertion `argc == 1 \|\| i != 5' failed", done.stderr
    )


def without_its_first_image(program):
    """Gives that image a kind that no reader knows, so that the CPU was not foreseen."""
    data = bytearray(program.read_bytes())
    bundle = memoryview(data)[find_embedded(data)[0]]
    struct.pack_into("<I", bundle, 28, 99)
    struct.pack_into("<I", bundle, 12, zlib.crc32(bundle[16:]))
    Path(write("unforeseen", bytes(data))).chmod(0o700)
    return "./unforeseen"


def test_a_device_that_was_not_foreseen_gets_its_code_once(program):
    unforeseen, env = without_its_first_image(program), ON_CPU | {"FALX_CACHE_DIR": "cache"}
    refused = call(unforeseen, env=env | {"FALX_CC": "/missing"}, status=3)
    assert "falx-cc" in refused.stdout
    counted = write("counted", f'#!/bin/sh\necho >> runs\nexec "{BIN}/falx-cc" "$@"\n')
    Path(counted).chmod(0o700)
    for _ in range(2):
        assert call(unforeseen, env=env | {"FALX_CC": "./counted"}).stdout == PRINTED
        assert Path("runs").read_text() == "\n"


def test_a_closure_with_pointers_is_refused_where_those_are_tokens(program):
    selector = spirv_device() or pytest.skip("no OpenCL driver takes SPIR-V")
    env = {"ONEAPI_DEVICE_SELECTOR": selector, "FALX_OPENCL_MEMORY": "buffers"}
    printed = call(program, env=env, status=3).stdout
    assert "2 printed" in printed
    assert "kernel 'stores' captures pointers" in printed


def test_openmps_variants_of_a_function_do_not_clash():
    text = """int where();
        #pragma omp begin declare variant match(device={kind(host)})
        static inline int where() { return 1; }
        #pragma omp end declare variant\n"""
    falx_cxx(source("a.cpp", text + printing("where()", "ON_DEVICE(2)")), ON_THE_CPU, "-fopenmp")
    assert numbers() == [1, 2]


def test_a_forced_header_is_read_once_where_the_passes_are_compared():
    source("a.cpp", "#ifdef __SYCL_DEVICE_ONLY__\n#endif\n" + printing("ON_DEVICE(7)"))
    falx_cxx("-include", "common.hpp", "a.cpp", ON_THE_CPU)
    assert numbers() == [7]


def test_files_share_a_device_global_unless_it_is_static():
    both = """template <typename T>
        using global = sycl::ext::oneapi::experimental::device_global<T>;
        extern global<int> common;
        SYCL_EXTERNAL int next();\n"""
    other = "global<int> common{100}; static global<int> own{20};\n"
    other += "SYCL_EXTERNAL int next() { return ++common + ++own; }\n"
    main = "static global<int> own{3};\n" + printing("ON_DEVICE(next() + own)", "ON_DEVICE(common)")
    falx_cxx(source("main.cpp", both + main), source("other.cpp", both + other), ON_THE_CPU)
    assert numbers() == [125, 101]
