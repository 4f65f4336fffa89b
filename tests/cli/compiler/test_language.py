"""Ordinary OpenCL C that a toolchain can trip over: `inline`, and names that others use too."""

import re

import pytest
from conftest import CLANG, call, falx, falx_cc, needs_compiler, write
from launches import assert_right_everywhere
from random_layouts import Launch

pytestmark = needs_compiler

INLINE_FORMS = [
    f"{storage} {word} {attribute}"
    for storage in ("", "static", "extern")
    for word in ("inline", "__inline", "__inline__")
    for attribute in ("", "__attribute__((noinline))", "__attribute__((always_inline))")
] + ["inline __attribute__((noinline, overloadable))", "inline __attribute__((optnone))"]

BUILT_IN = ["mix", "dot", "barrier", "get_work_dim"]
NAMES = [
    *["memcpy", "memset", "memmove", "printf", "vprintf", "malloc", "free", "abort", "fflush"],
    *["puts", "stdout", "sinf", "fmaf", *BUILT_IN, "add", "ret"],
    *["WARP_SZ", "A7", "function_name", "inlined_at", "generic_", "sm_90", "tid", "v0", "s1"],
    *["_", "__", "_end", "_DYNAMIC", "_Z3sinf", "__local_depot0", "add_param_0", "größe", "核"],
    *["$", "a$b", "a_b", "falx$local", "falx$data0", "falx$kernel0", "falx$cycle0", "falx_sinh"],
    *["falx$constant0", "falx$stamps", "falx$end"],
    *["falx_vprintf", "falx_vprintf_2", "falx_a_b", "falx__", "param0", "param1", "retval0"],
]


def inline_program():
    source = "".join(
        f"{form} int f{i}(int x) {{ return x * {i}; }}\n" for i, form in enumerate(INLINE_FORMS)
    )
    # Too large to be inlined twice, so that SPIR-V needs its definition.
    source += f"inline int large(int x) {{ {'x = x * x % 1009 + 1;' * 200} return x; }}\n"
    calls = "".join(f"out[{i}] = f{i}(two);" for i in range(len(INLINE_FORMS)))
    source += f"inline kernel void k(global uint *out, int two) {{ {calls}"
    source += "out[0] = large(two) - large(4 - two); }"
    return source, [Launch("k", [2 * i for i in range(len(INLINE_FORMS))], [2])]


def named_kernels(more=""):
    """Each has a constant, local memory, a copy and a fill, which need symbols of their own."""
    source = """constant uint table[] = {1, 2, 3};
    typedef struct { uint words[100]; } big;
    uint work(global big *data, local uint *cell) {
        data[1] = data[0], data[2] = (big){0};
        return table[*cell = data[1].words[0]];
    }
    """
    parameters = "global uint *out, local uint *cell"
    for i, name in enumerate(NAMES):
        source += f"kernel void {name}({parameters})"
        source += f"{{ *out = work((global big *)out, cell) + {i}; {more} }}\n"
    return source, [Launch(name, [1 + i] + [0] * 299, ["local:4"]) for i, name in enumerate(NAMES)]


@pytest.mark.parametrize("option", ["-Werror", "-cl-opt-disable"])
def test_every_form_of_inline_defines_its_function(option):
    assert_right_everywhere(*inline_program(), "-Wall", option)
    listing = call("spirv-dis", "k.spv").stdout
    assert " Import" not in listing


def test_a_driver_gets_a_definition_of_every_inline_function():
    text = assert_right_everywhere(*inline_program(), targets="cpu,opencl")["opencl"]
    words = ["-x", "cl", "-target", "spir64", "-O0", "-S", "-emit-llvm", "-o", "-"]
    code = call(CLANG, *words, write("driver.cl", text)).stdout
    assert "define dso_local spir_kernel void @k(" in code
    assert "declare " not in code


def test_a_source_may_define_inline_itself():
    source = "#define inline static inline\ninline int f(void) { return 3; }\n"
    source += "kernel void k(global uint *out) { *out = f(); }"
    assert_right_everywhere(source, [Launch("k", [3])], "-Werror", targets="cpu")


def test_any_name_finds_its_kernel():
    source, launches = named_kernels()
    images = assert_right_everywhere(source, launches, "-w")
    entries = re.findall(r"\.entry (\w+)\(", images["ptx"].decode())
    assert len(set(entries)) == len(NAMES)
    assert {"mix", "add", "abort"} < set(entries)


def test_a_kernel_of_any_name_can_print():
    source, _ = named_kernels('printf("<%u>\\n", *out);')
    assert_right_everywhere(source, [], "-w", targets="cpu,ptx")
    for name in ("printf", "vprintf", "stdout", "fflush"):
        words = ["--kernel", name, "--device=native_cpu", "--global=1", "cell=local:4"]
        printed = falx("run", "k.falx", *words, "out=zeros:300").stdout
        assert printed.startswith(f"<{NAMES.index(name) + 1}>\n")


def named_helpers(definition, use, taken):
    names = [name for name in NAMES if name not in taken]
    source = "".join(definition.format(name=name, i=i) for i, name in enumerate(names))
    source += "kernel void k(global uint *out, int one) { out[0] = sin(0.0f * one);"
    source += "".join(f"out[{i}] += {use.format(name=name)};" for i, name in enumerate(names))
    return source, [Launch("k", list(range(len(names))), [1])]


HELPERS = [
    ("constant int {name}[] = {{7, {i}}};\n", "{name}[one]", ["printf", "_Z3sinf", *BUILT_IN]),
    (
        "__attribute__((noinline)) float {name}(float x) {{ return x * {i}; }}\n",
        "{name}(1)",
        ["printf"],
    ),
]


@pytest.mark.parametrize("kind", HELPERS)
def test_variables_and_functions_may_have_any_name(kind):
    source, launches = named_helpers(*kind)
    assert_right_everywhere(source + "}", launches, "-w")
    falx_cc(write("k.cl", source + 'printf("done\\n"); }'), "-w", "-o", "k.falx")
    words = ["--device=native_cpu", "--global=1", "one=1", "out=zeros:99"]
    assert falx("run", "k.falx", *words).stdout.startswith("done\n")
