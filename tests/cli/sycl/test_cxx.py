"""falx-c++ in the place of another compiler: flags, outputs and messages."""

import ctypes.util
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import ANY_CPU, IS_ARM, assert_refused, call, needs_compiler, write
from cxx import FALX_CXX, ON_THE_CPU, STRICT, falx_cxx, numbers, printing, source

pytestmark = needs_compiler

# The least that makes a source one of SYCL.
MARK = "#include <falx/sycl/kernel/device/device_pass.hpp>\n"
ANSWER = printing("ON_DEVICE(6 * 7)")
DEVICE_VALUE = """\
#ifdef __SYCL_DEVICE_ONLY__
#include "device.h"
#else
#define VALUE 0
#endif
"""


def command_of_falx_cc(*flags):
    """With /bin/false for falx-cc."""
    write("k.cpp", MARK)
    log = falx_cxx("-v", "-c", "k.cpp", *flags, status=1, env={"FALX_CC": "/bin/false"}).stderr
    return re.search(r"^ /bin/false .*", log, re.M)[0].split()


def test_sources_objects_and_response_files_make_one_program(tmp_path):
    source(
        "a b/it's.cpp",
        'extern "C" int in_c(); int plain();\n'
        + printing("ON_DEVICE(sizeof TEXT)", "in_c()", "plain()", "SYCL_LANGUAGE_VERSION > 0"),
    )
    call("cc", "-c", write("c.c", "int in_c(void) { return 2; }\n"))
    write("inner.rsp", """'-DTEXT="a $b"' "a b/it's.cpp" c.o""")
    write("outer.rsp", "-fsycl -O2 @inner.rsp --gcc-toolchain=")
    scratch = tmp_path / "temporary files"
    scratch.mkdir()
    done = falx_cxx(
        "@outer.rsp",
        *STRICT,
        "-x",
        "c++",
        "-",
        input="int plain() { return 3; }\n",
        env={"TMPDIR": str(scratch)},
    )
    assert done.stderr == ""
    assert numbers() == [5, 2, 3, 1]
    assert list(scratch.iterdir()) == []
    assert b".entry " in Path("a.out").read_bytes()


def test_language_flags_reach_the_device_and_the_hosts_tools_do_not():
    source(
        "a.cpp",
        """\
#include <cstring>
consteval int twice(int x) { return 2 * x; }
int fused(float x) { return ON_DEVICE([=] { float xx = x * x; return xx - 16785408.f; }()); }
"""
        + printing(
            "ON_DEVICE(char(200))",
            "ON_DEVICE(sizeof(wchar_t))",
            "ON_DEVICE(twice(4))",
            'ON_DEVICE([] { char to[4]; std::memcpy(to, "abc", 4); return to[1]; }())',
            "fused(4097)",
        ),
    )
    falx_cxx(
        "a.cpp",
        ON_THE_CPU,
        "-std=c++20",
        "-funsigned-char",
        "-fshort-wchar",
        "-O1",
        "-D_FORTIFY_SOURCE=3",
        "-fstack-protector-all",
        "-fsanitize=undefined",
        "-fsanitize-trap=undefined",
        "-fopenmp-simd",
        "-fp-model",
        "strict",
    )
    assert numbers() == [200, 2, 8, ord("b"), 0]


@pytest.mark.parametrize(
    ("flags", "gpus"),
    [
        ([], ["ptx"]),
        (["-fsycl-targets=native_cpu"], []),
        (["-fsycl-targets=spir64_gen", "-Xs", "-device pvc"], ["spirv"]),
        (["-fsycl-targets=nvidia_gpu_sm_80,amd_gpu_gfx90a,spir64"], ["ptx", "gfx90a", "spirv"]),
        (
            [
                "-fsycl-targets=nvptx64-nvidia-cuda",
                "-Xsycl-target-backend",
                "--cuda-gpu-arch=sm_70",
            ],
            ["ptx"],
        ),
        (
            [
                "-fsycl-targets=amdgcn-amd-amdhsa",
                "-Xsycl-target-backend=amdgcn-amd-amdhsa",
                "--offload-arch=gfx942:xnack-",
                "-fno-sycl-id-queries-fit-in-int",
            ],
            ["gfx942"],
        ),
        pytest.param(
            ["-xCORE-AVX512"],
            ["x86-64-v4", "ptx"],
            marks=pytest.mark.skipif(IS_ARM, reason="it is for x86-64"),
        ),
    ],
)
def test_targets_always_have_the_cpu(flags, gpus):
    words = command_of_falx_cc(*flags)
    cpu, *others = words[words.index("--target") + 1].split(",")
    assert cpu.startswith(ANY_CPU)
    assert others == gpus


@pytest.mark.parametrize(
    ("flag", "text"),
    [
        ("-fsycl-targets=opencl", "'opencl' is not a target"),
        ("-fsycl-targets=amdgcn-amd-amdhsa", "needs the GPU's name"),
        ("-fsycl-host-compiler=g++", "only clang"),
        ("-Xsycl-target-backend", "needs a value"),
        ("-fno-such-flag", "unknown argument"),
        ("missing.cpp", "no such file"),
        ("@self.rsp", "names itself"),
    ],
)
def test_bad_usage_is_refused(flag, text):
    write("self.rsp", "@self.rsp")
    assert_refused([write("a.cpp", "int main() {}\n"), flag], text, run=falx_cxx, status=1)


@pytest.mark.parametrize("flag", ["-fshort-enums", "-fpack-struct=4"])
def test_a_layout_that_the_library_lacks_is_refused(flag):
    write("a.cpp", "#include <falx/sycl/runtime/program/embedded.hpp>\n")
    assert_refused(["-c", "a.cpp", flag], "without -fshort-enums", run=falx_cxx, status=1)


def test_a_toolchain_that_is_not_there_gives_way_to_the_systems():
    done = falx_cxx("-c", write("a.cpp", "#include <cstddef>\n"), "--gcc-toolchain=missing")
    assert "'missing' does not exist" in done.stderr
    assert Path("a.o").exists()


def test_questions_get_clangs_answers():
    assert falx_cxx("-dumpversion").stdout.startswith("22.")
    assert Path(falx_cxx("-print-resource-dir").stdout.strip()).is_dir()
    assert re.search(r"clang version 22.*\nfalx-c\+\+ \d", falx_cxx("--version").stdout, re.S)
    assert "libfalx.so" in falx_cxx("-###", write("a.cpp", "int main() {}\n")).stderr
    assert os.listdir() == ["a.cpp"]


def test_a_program_without_sycl_needs_no_device_pass_and_no_library():
    falx_cxx(write("a.cpp", "int main() {}\n"), env={"FALX_CC": "/bin/false"})
    assert "libfalx" not in call("objdump", "-p", "a.out").stdout


def test_objects_are_reproducible_and_depend_on_what_the_device_reads(tmp_path):
    write("device.h", "#define VALUE 5\n")
    source("a.cpp", DEVICE_VALUE + printing("ON_DEVICE(VALUE)"))
    made = []
    for _ in range(2):
        falx_cxx("-c", "a.cpp", ON_THE_CPU, "-g", "-MMD", "-MP")
        made.append(Path("a.o").read_bytes())
    assert made[0] == made[1]
    assert b"falx-c++." not in made[0]
    rule = Path("a.d").read_text()
    assert set(re.findall(r"[^\s\\:]+", rule)) == {"a.o", "a.cpp", "common.hpp", "device.h"}
    assert falx_cxx("-MM", "-MP", "a.cpp").stdout == rule


def test_preprocessed_text_compiles_later():
    write("device.h", "#define VALUE 5\n")
    source("a.cpp", DEVICE_VALUE + printing("ON_DEVICE(VALUE)", "VALUE"))
    write("a.ii", falx_cxx("-E", "a.cpp").stdout)
    falx_cxx("-E", "-P", "a.cpp", "-o", "bare.ii")
    os.remove("device.h")
    falx_cxx("-S", "a.ii", ON_THE_CPU, "-Werror")
    falx_cxx("a.s")
    assert numbers() == [5, 0]
    assert_refused(["-c", "bare.ii"], "no text for the device", run=falx_cxx, status=1)


@pytest.mark.skipif(not ctypes.util.find_library("omp"), reason="there is no OpenMP runtime")
def test_openmp_threads_launch_kernels():
    loop = "int sum = 0;\n#pragma omp parallel for reduction(+ : sum) num_threads(2)\n"
    loop += "for (int i = 1; i <= 4; i++) sum += ON_DEVICE(i * i);\nreturn sum;"
    source("a.cpp", f"int total() {{ {loop} }}\n" + printing("total()", "_OPENMP > 0"))
    falx_cxx("a.cpp", ON_THE_CPU, "-qopenmp")
    assert numbers() == [30, 1]


def test_the_package_of_openmp_is_named_where_it_may_be_missing():
    write("header.cpp", "#include <omp.h>\n")
    write("call.cpp", 'extern "C" void __kmpc_absent();\nint main() { __kmpc_absent(); }\n')
    for words in (["-c", "header.cpp", "-nostdinc"], ["call.cpp"]):
        assert "install libomp-22-dev" in falx_cxx(*words, "-fopenmp", status=1).stderr


def test_the_sycl_header_can_be_precompiled():
    source("a.cpp", ANSWER)
    falx_cxx("-x", "c++-header", "common.hpp", "-fpch-instantiate-templates", "-o", "common.pch")
    falx_cxx("-include-pch", "common.pch", "a.cpp", ON_THE_CPU, *STRICT)
    assert numbers() == [42]


def test_without_sycl_a_lambda_is_a_loop_on_the_host():
    falx_cxx(source("a.cpp", ANSWER), "-fsycl", "-fno-sycl", env={"FALX_CC": "/bin/false"})
    assert numbers() == [42]


def test_each_warning_comes_once_and_none_is_for_a_hint():
    source(
        "a.cpp",
        """\
#warning mind this
void run(sycl::queue queue) {
    int unused;
    queue.single_task([]() [[sycl::device_has(), intel::kernel_args_restrict]] {});
    queue.single_task([]() [[sycl::reqd_subgroup_size(8)]] {});
}
""",
    )
    log = falx_cxx("-fsyntax-only", "-Wall", "a.cpp", ON_THE_CPU).stderr
    lines = re.findall(r"^a\.cpp:(\d+):\d+: warning", log, re.M)
    assert sorted(lines) == ["2", "4", "6"]
    assert log.count("warning:") == 3


@pytest.mark.parametrize("guard", ["#if 1", "#ifdef __SYCL_DEVICE_ONLY__"])
def test_an_error_comes_once_with_the_sources_own_macros(guard):
    write("a.o", "stale")
    source(
        "a.cpp", f"#define GET(x) x.missing\n{guard}\nint f() {{ return    GET(1L); }}\n#endif\n"
    )
    log = falx_cxx("-c", "a.cpp", status=1).stderr
    assert log.count("error:") == 1
    assert "a.cpp:4:" in log
    assert "expanded from macro 'GET'" in log
    assert not Path("a.o").exists()


@pytest.mark.parametrize(
    ("use", "text"), [("1", "17"), ("std::setw(3)", "  7"), ('std::quoted("a")', '"a"7')]
)
def test_a_standard_header_that_the_source_forgets_is_supplied(use, text):
    """falx-c++ foresees the need for one header, then for two, and finds the last by failing."""
    source("a.cpp", f"#warning once\nint main() {{ std::cout << {use} << ON_DEVICE(7); }}\n")
    assert falx_cxx("a.cpp", ON_THE_CPU).stderr.count("warning:") == 1
    assert call("./a.out").stdout == text


@pytest.mark.parametrize("failing", ["falx-cc", "host"])
def test_a_failure_of_one_pass_leaves_nothing_of_the_other(tmp_path, failing):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    write("k.cpp", MARK + "void f() { int unused; }\n")
    env = {"TMPDIR": str(scratch)} | ({"FALX_CC": "/bin/false"} if failing == "falx-cc" else {})
    flags = STRICT if failing == "host" else []
    log = falx_cxx("-c", "-MD", "k.cpp", *flags, status=1, env=env).stderr
    assert log.count("error: unused variable") == (failing == "host")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["k.cpp", "scratch"]


def test_a_misplaced_requirement_is_not_dropped():
    source("a.cpp", "void f(int x [[sycl::reqd_sub_group_size(8)]]) {}\n")
    assert_refused(["-c", "a.cpp"], "a.cpp:2:", "belongs on a kernel", run=falx_cxx, status=1)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_leaves_no_files(tmp_path, ending):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    source("a.cpp", ANSWER)
    running = subprocess.Popen(
        [FALX_CXX, "a.cpp"],
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),
    )
    while running.poll() is None and not list(scratch.glob("*/device.ii")):
        time.sleep(0.005)
    running.send_signal(ending)
    assert running.wait() == -ending
    assert list(scratch.iterdir()) == []
    assert not Path("a.out").exists()
