"""printf in kernels, on the CPU and on a real NVIDIA GPU."""

import ctypes
import itertools
import json

import numpy as np
import pytest
from bundles import read_images
from conftest import (
    BIN,
    IS_SANITISED,
    KERNELS,
    assert_refused,
    call,
    devices,
    falx,
    falx_cc,
    falx_json,
    needs_compiler,
    write,
)

PRINTING = KERNELS.with_name("printing.falx")
DEVICES = [name for name in devices(falx_json("ls")) if name in ("native_cpu:0", "cuda:0")]


@pytest.mark.parametrize("device", DEVICES)
def test_conversions(device):
    words = ["--kernel", "formats", "status=zeros:1", "--save", "status=status.npy"]
    assert falx("run", PRINTING, "--device", device, *words).stdout.splitlines()[:5] == [
        "-7     7|ff  |010 z größe 100%",
        "-9223372036854775808 18446744073709551615 -56 4464",
        "1.50 1.000000e+10 0.25 3.1415926536",
        "1,-2,3,0 1.0,2.0,3.0 0xfa,0x1 0.500000,-1.000000 -1,1",
        "no arguments",
    ]
    assert np.load("status.npy") == [0]


@pytest.mark.parametrize("device", DEVICES)
def test_every_work_item_prints_whole_lines(device):
    words = ["--kernel", "every_item", "--global", 256, "--local", 32]
    lines = falx("run", PRINTING, "--device", device, *words).stdout.splitlines()
    assert set(lines[:512]) == {f"{step}.{item}" for step in range(2) for item in range(256)}


@pytest.mark.parametrize("device", DEVICES)
def test_what_a_kernel_prints_stays_out_of_the_json(device):
    words = ["--kernel", "every_item", "--global", 1, "--json"]
    done = falx("run", PRINTING, "--device", device, *words)
    assert json.loads(done.stdout)["kernel"] == "every_item"
    assert done.stderr == "0.0\n1.0\n" * 2


def as_c_prints(form, value):
    text = ctypes.create_string_buffer(512)
    ctypes.CDLL(None).snprintf(text, len(text), form.encode(), value)
    return text.value.decode()


def every_form():
    """Gives a conversion, its argument, and what the C library prints for its components."""
    integers = {"hh": "char", "h": "short", "hl": "int", "l": "long"}
    reals = {"hl": "float", "l": "double"}
    words = {"INFINITY": np.inf, "-INFINITY": -np.inf, "NAN": np.nan}
    numbers = itertools.cycle(["1.5", "INFINITY", "-0.0", "NAN", "1234567", "-INFINITY", "0.03125"])
    flags = itertools.cycle(["", "-", "+", " ", "#", "0", "+#0", "- "])
    sizes = itertools.cycle(["", "12", ".3", "14.0", "."])
    for letter, count in itertools.product("diouxXfFeEgGaA", [1, 1, 2, 3, 4, 8, 16]):
        is_real = letter in "fFeEgGaA"
        for length, name in (reals if is_real else integers).items():
            start = "%" + next(flags) + next(sizes)
            if is_real:
                texts = [next(numbers) for _ in range(count)]
                values = [ctypes.c_double(words.get(text) or float(text)) for text in texts]
            else:
                texts = [str(-77 + 13 * i) for i in range(count)]
                span = 2 ** (8 << list(integers).index(length))
                values = [ctypes.c_long(int(t) if letter in "di" else int(t) % span) for t in texts]
            form = start + "l" * (not is_real) + letter
            printed = ",".join(as_c_prints(form, value) for value in values)
            vector = str(count) * (count > 1)
            stated = f"v{count}{length}" if vector else length.replace("hl", "")
            yield start + stated + letter, f"({name}{vector})({', '.join(texts)})", printed
    yield from [("%c", "'a'", "a"), ("%-3c", "'a'", "a  "), ("%3c", "'a' + 256", "  a")]
    yield from [("%s", '""', ""), ("%5.2s", '"abc"', "   ab"), ("%-5s", '"%F"', "%F   ")]
    yield from [("%p", "(global int *)0xabc0", "0xabc0"), ("%%F%%%F", "NAN", "%F%NAN")]


def printing_program():
    forms = list(every_form())
    calls = "".join(f'printf("<{form}>\\n", {argument});\n' for form, argument, _ in forms)
    # Each work-item has INF in another place.
    source = f"""kernel void all(void) {{ {calls} }}
    kernel void each(void) {{
        int i = get_global_id(0);
        printf("%d %F %5F\\n", i, 1.0f / i, 1.0f / (i - 1));
    }}"""
    each = ["0 INF -1.000000", "1 1.000000   INF", "2 0.500000 1.000000"]
    return source, [f"<{printed}>" for _, _, printed in forms], each


@needs_compiler
@pytest.mark.parametrize("device", DEVICES)
def test_every_conversion_with_flags_lengths_and_vectors(device):
    source, lines, each = printing_program()
    falx_cc(write("k.cl", source), "-w", "-o", "k.falx")
    words = ["run", "k.falx", "--device", device, "--kernel"]
    assert falx(*words, "all", "--global=1").stdout.splitlines()[: len(lines)] == lines
    assert sorted(falx(*words, "each", "--global=3").stdout.splitlines()[:3]) == each


@needs_compiler
def test_cuda_gets_no_capital_f():
    write("k.cl", 'kernel void k(float x) { printf("%%F %+F", x); }')
    falx_cc("k.cl", "--target=ptx", "-o", "k.falx")
    assert ", ".join(map(str, b"%%F %+f")) in read_images("k.falx")["ptx"].decode()


@needs_compiler
@pytest.mark.parametrize(
    ("arguments", "target", "text"),
    [
        ('"%d %d", 1', "cpu", "too few arguments"),
        ('"%s", 1', "cpu", "argument 1 of printf does not fit '%s'"),
        ('"%d %f", 1, 2', "cpu", "argument 2 of printf does not fit '%f'"),
        ('"%v4hld", (int2)1', "cpu", "not a vector of 4"),
        ('"%n", 0', "cpu", "no conversion '%n'"),
        ('"%"', "cpu", "no conversion '%'"),
        ("text", "cpu", "string literal"),
        ('"%v16hld %v16hld %d", (int16)1, (int16)1, 1', "ptx", "32 values"),
        ('"x"', "gfx942", "printf"),
    ],
)
def test_what_cannot_be_printed_is_explained(arguments, target, text):
    write("k.cl", f"kernel void k(constant char *text) {{ printf({arguments}); }}")
    assert_refused(["k.cl", "--target", target, "-o", "k.falx"], "k.cl", text, run=falx_cc)


def build_sycl(body, *flags, status=0):
    source = f"""#include <sycl/sycl.hpp>
    int main() {{
        sycl::queue q;
        char *text = strcpy(sycl::malloc_shared<char>(8, q), "shared");
        q.single_task([=] {{ {body} }}).wait();
    }}"""
    return call(BIN / "falx-c++", write("a.cpp", source), "-w", *flags, status=status)


@needs_compiler
@pytest.mark.skipif(IS_SANITISED, reason="a program would have to be sanitised as the library is")
def test_sycl_prints_as_c_does():
    body = r"""const char own[] = "%s %*d|%-*d|%.*f\n";
        static const char fixed[] = "%lld %zu %td %jx %lf %hhd\n";
        printf(own, text + 1, 4, 42, 3, 7, 2, 1.234f);
        int count = printf(fixed, -(1LL << 40), sizeof(long), ptrdiff_t(-3), 255L, 0.5, 300);
        printf("%d\n", count);"""
    build_sycl(body, "-o", "a")
    lines = ["hared   42|7  |1.23", "-1099511627776 8 -3 ff 0.500000 44"]
    for device in DEVICES:
        printed = call("./a", env={"ONEAPI_DEVICE_SELECTOR": device}).stdout.splitlines()
        assert printed[:2] == lines
        # CUDA's printf gives the number of its values.
        assert device == "cuda:0" or printed[2] == str(len(lines[1]) + 1)


@needs_compiler
def test_sycl_cannot_print_a_long_double():
    assert "cast it to double" in build_sycl('printf("%Lf", 1.0);', "-c", status=1).stderr
