"""SYCL_EXTERNAL across files, archives and shared libraries."""

import os
from pathlib import Path

import pytest
from conftest import IS_SANITISED, LIBRARY, assert_refused, call, needs_compiler, write
from cxx import ON_THE_CPU, STRICT, falx_cxx, numbers, printing, source

pytestmark = needs_compiler

DECLARATIONS = """\
extern SYCL_EXTERNAL int outer(int);
extern "C" SYCL_EXTERNAL int in_c(int);
SYCL_EXTERNAL extern "C" int before_c(int);
unsigned long SYCL_EXTERNAL after_type(int);
template <typename T> SYCL_EXTERNAL T generic(T);
template <> SYCL_EXTERNAL char generic<char>(char);
SYCL_EXTERNAL int never_defined(int);
SYCL_EXTERNAL inline constexpr int table[] = {30, 40};
[[clang::annotate("of another tool")]] inline int first(int at) { return table[at]; }
struct counter {
    SYCL_EXTERNAL explicit counter(int);
    static SYCL_EXTERNAL int start();
    friend SYCL_EXTERNAL int peek(const counter &);
    int count;
};
SYCL_EXTERNAL int peek(const counter &);
"""
SOURCES = {
    "main": DECLARATIONS
    + "int second(); static int own() { return ON_DEVICE(outer(1)); }\n"
    + printing(
        "own()",
        "second()",
        "ON_DEVICE(before_c(in_c(1)))",
        "ON_DEVICE(after_type(1))",
        "ON_DEVICE(generic(2) + generic('a'))",
        "ON_DEVICE(peek(counter(3)))",
    ),
    # Its kernel has the name of one of main's.
    "outer": DECLARATIONS
    + """\
SYCL_EXTERNAL int inner(int);
static SYCL_EXTERNAL int helper(int x) { return x + 10; }
namespace { SYCL_EXTERNAL int hidden(int x) { return x; } }
template <typename F> inline SYCL_EXTERNAL int apply(F f) { return f(); }
int outer(int x) { return inner(hidden(helper(x))); }
int in_c(int x) { return apply([=] { return x + 1; }); }
int before_c(int x) { return x - 4; }
unsigned long after_type(int x) { return x + 2; }
template <typename T> T generic(T x) { return x * x; }
template SYCL_EXTERNAL int generic<int>(int);
template <> char generic<char>(char x) { return x + 1; }
counter::counter(int x) : count(start() + x) {}
int counter::start() { return first(0); }
int peek(const counter &c) { return c.count; }
SYCL_EXTERNAL int unreached(int x) { return x; }
static int own() { return ON_DEVICE(outer(2)); }
int second() { return own(); }
""",
    "inner": """\
static int helper(int x) { static const int table[] = {100, 200}; return table[x & 1]; }
SYCL_EXTERNAL int inner(int x) { return helper(x) + x; }
""",
    "plugin": """\
SYCL_EXTERNAL int inner(int);
extern "C" __attribute__((visibility("default"))) int run() { return ON_DEVICE(inner(5)); }
""",
}
EXPECTED = [211, 112, -2, 3, 4 + ord("b"), 33]
CALL_RUN = '#include <cstdio>\nextern "C" int run();\n' + printing("run()")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    sources = [source(folder / f"{name}.cpp", text) for name, text in SOURCES.items()]
    flags = ["-O1", "-fPIC", "-ffunction-sections", "-fdata-sections", ON_THE_CPU, *STRICT]
    falx_cxx("-c", *sources, *flags, cwd=folder)
    return folder


@pytest.fixture
def objects(compiled):
    if IS_SANITISED:
        pytest.skip("a program would have to be sanitised as the library is")
    for path in compiled.glob("*.o"):
        os.symlink(path, path.name)


@pytest.mark.usefixtures("objects")
@pytest.mark.parametrize("flags", [[], ["-fuse-ld=lld", "-Wl,--gc-sections", "-s"]])
def test_kernels_call_functions_of_other_objects(flags):
    falx_cxx("main.o", "outer.o", "inner.o", *flags)
    assert numbers() == EXPECTED


@pytest.mark.usefixtures("objects")
def test_a_member_of_an_archive_is_taken_for_the_device_alone():
    call("ar", "rcs", "libparts.a", "inner.o", "plugin.o", "main.o")
    falx_cxx(write("a.cpp", CALL_RUN), "-L.", "-lparts", "-Wl,--gc-sections")
    assert numbers() == [205]


@pytest.mark.usefixtures("objects")
def test_a_shared_library_serves_another():
    falx_cxx("-shared", "inner.o", "-o", "libinner.so")
    falx_cxx("-shared", "plugin.o", "-L.", "-linner", "-Wl,-rpath,$ORIGIN", "-o", "libplugin.so")
    call("c++", write("a.cpp", CALL_RUN), "./libplugin.so")
    assert numbers() == [205]


@pytest.mark.usefixtures("objects")
def test_a_library_can_be_opened_again():
    falx_cxx("-shared", "plugin.o", "inner.o", "-Wl,-z,defs", "-o", "plugin.so")
    loader = """\
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
    for (int i = 0; i < 2; i++) {
        void *library = dlopen("./plugin.so", RTLD_NOW);
        printf("%d ", ((int (*)(void))dlsym(library, "run"))());
        dlclose(library);
    }
}
"""
    call("cc", write("a.c", loader))
    assert numbers() == [205, 205]


@pytest.mark.usefixtures("objects")
def test_a_function_that_no_file_defines_is_an_error_at_its_call():
    words = [write("a.cpp", CALL_RUN), "plugin.o"]
    assert_refused(words, "plugin.cpp:3:", "'inner(int)'", "no file", run=falx_cxx, status=1)


@pytest.mark.usefixtures("objects")
def test_another_linker_gives_an_exception_that_names_the_way_out():
    command = [
        "c++",
        write("a.cpp", CALL_RUN),
        "plugin.o",
        "inner.o",
        LIBRARY,
        f"-Wl,-rpath,{LIBRARY.parent}",
    ]
    call(*command)
    assert "link it with falx-c++" in call("./a.out", status=-6).stderr
    falx_cxx("--link-with", *command)
    assert numbers() == [205]


def test_a_file_that_waits_for_the_link_is_still_checked():
    source(
        "a.cpp", "SYCL_EXTERNAL int good(); int bad();\n" + printing("ON_DEVICE(good() + bad())")
    )
    log = falx_cxx("-c", "a.cpp", status=1).stderr
    assert "'bad()'" in log
    assert "'good()'" not in log
    assert not Path("a.o").exists()
