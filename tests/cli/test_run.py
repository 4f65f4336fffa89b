"""falx run, on the machine's best device."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest
from conftest import (
    EXAMPLES,
    KERNELS,
    assert_refused,
    falx,
    falx_cc,
    falx_json,
    needs_compiler,
    result,
    saved,
    write,
)

SAXPY = [KERNELS, "--kernel", "saxpy"]
STORE = [KERNELS, "--kernel", "store", "out=zeros:4"]


def test_results_are_of_one_run_whatever_the_repeat():
    x = np.arange(12, dtype="f4").reshape(3, 4)
    y = result("y", *SAXPY, "--repeat", 5, "a=2", f"1={saved('x.npy', x)}", "y=x.npy", "n=12")
    np.testing.assert_array_equal(y, 3 * x)


@needs_compiler
def test_the_blur_example_matches_numpy():
    photo = np.random.default_rng(1).random((24, 64), dtype="f4")
    weights = np.exp(-(np.arange(-3, 4) ** 2) / (2 * 1.5**2))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(photo, 3, "edge"), (7, 7))
    expected = (windows @ weights @ weights / weights.sum() ** 2).astype("f4")
    report = falx_json(
        "run", EXAMPLES / "blur.cl", "--global", "64,24", f"in={saved('in.npy', photo)}",
        "out=zeros:24x64", "sigma=1.5", "--expect", f"out={saved('out.npy', expected)}",
    )  # fmt: skip
    assert (report["kernel"], report["global"], report["local"]) == ("blur", [64, 24], [32, 8])


def test_the_report_has_the_device_the_range_and_the_times():
    words = ["run", *STORE, "value=1", "--repeat=7", "--local", 2]
    report = falx_json(*words)
    assert (report["global"], report["local"], report["repeat"]) == ([4], [2], 7)
    assert 0 < report["time_ns"]["min"] <= report["time_ns"]["median"] <= report["time_ns"]["max"]
    lines = falx(*words, env={"LC_ALL": "C"}).stdout.splitlines()
    assert report["device"] in lines[0]
    assert "median" in lines[2]
    assert sum(int(line.split()[-1]) for line in lines if line.startswith(" ")) == 7
    assert all(line.isascii() for line in lines)


def test_numbers_reach_their_limits():
    values = [
        -128,
        255,
        -32768,
        65535,
        -(2**31),
        "0xffffffff",
        -(2**63),
        2**64 - 1,
        "2.5f",
        "-1e300",
    ]
    words = [f"{index + 1}={value}" for index, value in enumerate(values)]
    out = result("out", KERNELS, "--kernel", "scalars", "--global", 1, "out=zeros:10", *words)
    assert list(out) == [*values[:5], 2**32 - 1, -(2.0**63), 2.0**64, 2.5, -1e300]


@pytest.mark.parametrize("text", ["1.5e3", "15E+2", "1_500", "1'500", "1500.0", "+1500", " 1500 "])
def test_a_count_is_read_as_people_write_it(text):
    words = [KERNELS, "--kernel", "store", f"out=zeros:{text}", f"value={text}", "--global", text]
    assert result("out", *words).tolist() == [1500] * 1500


def test_single_counts_may_also_have_commas_or_be_hexadecimal():
    words = ["run", KERNELS, "--kernel", "reduce", "in=zeros:4", "sums=zeros:1", "--local", "4e0"]
    for size, repeat, count in ("1,024", "1e1", 10), ("1.024e3", "0x10", 16), ("0x400", "1_2", 12):
        assert falx_json(*words, f"partial=local:{size}", "--repeat", repeat)["repeat"] == count


@pytest.mark.parametrize("form", ["{}x{}", "{}X{}", "{}×{}", "{} x {}", "{},{}", "({}, {})"])
def test_sizes_take_any_separator(form):
    words = [KERNELS, "--kernel", "store", "value=1", "out=zeros:" + form.format("2e1", 6)]
    ranges = ["--global", form.format(6, "2_0"), "--local", form.format(3, 2)]
    report = falx_json("run", *words, *ranges, "--save", "out=out.npy")
    assert (report["global"], report["local"]) == ([6, 20], [3, 2])
    assert np.load("out.npy").shape == (20, 6)


@needs_compiler
def test_a_type_is_spelled_as_in_numpy_or_opencl():
    source = "kernel void any(global void *a) {} kernel void longs(global long *a) {}"
    falx_cc("-", "-o", "k.falx", "--target", "cpu", input=source)
    spellings = {
        "float32": "f32 f4 <f4 f float32 single np.float32 torch.float float",
        "float64": "np.float double",
        "float16": "f16 half float16",
        "int32": "intc int i4",
        "int8": "i8 char int8",
        "int64": "<i8 numpy.int",
        "uint8": "u8 |u1 uchar",
        "bool": "? bool np.bool_",
        "complex64": "c8",
    }
    words = ["k.falx", "--device", "native_cpu", "--kernel"]
    for name, texts in spellings.items():
        for text in texts.split():
            made = result("a", *words, "any", f"a=random:{text}:(9,)")
            assert (made.dtype, made.shape, made.any()) == (name, (9,), True), text
    assert result("a", *words, "any", "a=zeros:float3:5").shape == (5, 4)
    for text in "i8", "int":
        assert result("a", *words, "longs", f"a=zeros:{text}:1").dtype == "int64"


def test_no_imaginary_part_is_dropped():
    words = ["x=random:1", "y=zeros:1", "n=1"]
    assert result("y", *SAXPY, "a=2+0j", *words) == 2 * result("x", *SAXPY, "a=0", *words)
    for value in "2j", "2+1j", saved("a.npy", np.complex64(1j)):
        assert_refused(["run", *SAXPY, f"a={value}", *words], "'a'")


def test_vectors_and_structs_go_by_value():
    layout = np.dtype([("tag", "i1"), ("weight", "f8"), ("values", "i4", 5)], align=True)
    record = np.array([(2, 0.5, [30, 0, 0, 0, 0])], layout)
    out = result(
        "out", KERNELS, "--kernel", "aggregates", "out=zeros:2", "first=1",
        f"r={saved('r.npy', record)}", "v=0,0,400", "pair=0,200", "wide=" + "0," * 15 + "5000",
        "index=zeros:1",
    )  # fmt: skip
    assert list(out) == [5633.5, 5634.5]


def test_local_memory_and_random_arrays():
    words = [KERNELS, "--kernel", "reduce", "--local", 64, "in=random:4x64", "sums=zeros:i32:4"]
    values = result("in", *words, "partial=local:256")
    assert 0 <= values.min() < values.max() < 100
    np.testing.assert_array_equal(result("sums", *words, "partial=local:256"), values.sum(1))
    floats = result("x", *SAXPY, "a=1", "x=random:1000", "y=zeros:1000", "n=0")
    assert 0 <= floats.min() < 0.1
    assert 0.9 < floats.max() < 1


def test_fill_gives_every_compute_unit_its_groups():
    report = falx_json("run", KERNELS, "--kernel", "nothing", "--fill", "--local", 64)
    listed = [one for group in falx_json("ls")["platforms"] for one in group["devices"]]
    units = next(one["num_compute_units"] for one in listed if one["selector"] == report["device"])
    assert report["global"][0] >= 64 * units
    assert report["global"][0] % (64 * units) == 0


def test_a_mismatch_is_shown_and_exits_with_1():
    expected = np.full((2, 2), 7, "i4")
    expected[1, 0] = 8
    words = ["run", KERNELS, "--kernel", "store", "out=zeros:2x2", "value=7", "--expect"]
    words.append(f"out={saved('e.npy', expected)}")
    message = falx(*words, status=1).stderr
    assert "out[1, 0] is 7, expected 8" in message
    assert "1 of 4" in message
    assert falx_json(*words, status=1)["expect"][0]["mismatches"] == 1
    falx(*words, "--atol", 1)


@pytest.mark.parametrize(
    ("got", "expected", "options", "status"),
    [
        (1, 1.000001, [], 0),
        (1, 1.001, [], 1),
        (1, 1.001, ["--rtol", 0.01], 0),
        (np.nan, np.nan, [], 0),
        (np.nan, 1, ["--atol", 1e30], 1),
        (1, np.inf, [], 1),
    ],
)
def test_tolerances(got, expected, options, status):
    saved("got.npy", np.float32([got]))
    saved("expected.npy", np.float32([expected]))
    words = ["a=0", "x=got.npy", "y=got.npy", "n=0", "--expect", "y=expected.npy"]
    falx("run", *SAXPY, *words, *options, status=status)


@pytest.mark.parametrize(
    ("words", "texts"),
    [
        ([], ["kernel 'store', argument 1 'value': missing"]),
        (["value=1", "more=2"], ["no argument 'more'", "value (int)"]),
        (["value=1", "1=2"], ["'value'", "twice"]),
        (["value=1.5"], ["'value'", "floating-point", "int"]),
        (["value=2147483648"], ["'value'", "does not fit"]),
        (["value=1.2345e3"], ["'value'", "floating-point"]),
        (["value=1.000"], ["'value'", "thousands or decimals"]),
        (["value=1e10"], ["'value'", "does not fit"]),
        (["value=1,000"], ["'value'", "1_000"]),
        (["value=1+2j"], ["'value'", "complex"]),
        (["value=1", "--global", "2.5"], ["--global", "not whole"]),
        (["value=1", "--global", "1e-9999"], ["--global", "not whole"]),
        (["value=1", "--global", "4.000"], ["--global", "thousands or decimals"]),
        (["value=1", "--global", "0x4"], ["--global", "hexadecimal"]),
        (["value=1", "--global", "1,024x768"], ["--global", "both commas and x"]),
        (["value=1", "--global", "4k"], ["--global", "'4k' is not a number"]),
        (["value=1", "--repeat", "1,5"], ["--repeat"]),
        (["value=1,2"], ["'value'", "2 numbers"]),
        (["value=abc"], ["'value'", "'abc' is not a number"]),
        (["value=zeros:2"], ["'value'", "8 bytes", "4 bytes"]),
        (["value=local:4"], ["'value'", "local memory"]),
        (["value"], ["NAME=VALUE"]),
        (["value=1", "--local", 3], ["does not divide"]),
        (["value=1", "--local", "2,2"], ["2 dimensions"]),
        (["value=1", "--global", "1,000"], ["--global '1,000'"]),
        (["value=1", "--global", "-4"], ["--global"]),
        (["value=1", "--global", "1,1,1,1"], ["--global"]),
        (["value=1", "--global", 2**64], ["--global"]),
        (["value=1", "--global", 4, "--fill"], ["--fill"]),
        (["value=1", "--repeat", 0], ["--repeat"]),
        (["value=1", "--rtol", "nan"], ["--rtol"]),
        (["value=1", "--save", "value=v.npy"], ["not an array"]),
        (["value=1", "--expect", "out=none.npy"], ["none.npy"]),
        (["value=1", "--kernel", "stor"], ["no kernel 'stor'", "store"]),
        (["value=1", "--device", "cpu:0"], ["'cpu' is not a back end"]),
        (["value=1", "--device"], ["--device needs a value"]),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(words, texts):
    assert_refused(["run", *STORE, "--save", "out=out.npy", *words], *texts)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("5", "got a number, but the parameter is global int*"),
        ("zeros:4x", "not a shape"),
        ("zeros:1,000", "a comma separates dimensions"),
        ("zeros:1.5", "not whole"),
        ("zeros:inf", "too large"),
        ("zeros:f32:4", "needs int32"),
        ("zeros:q8:4", "not an element type"),
        ("zeros:99999999999x99999999999", "larger than any memory"),
    ],
)
def test_a_bad_array_is_named(value, text):
    assert_refused(["run", KERNELS, "--kernel", "store", "value=1", f"out={value}"], "'out'", text)


def test_an_expected_array_must_have_the_type_and_shape():
    words = ["run", *STORE, "value=0", "--expect", "out=e.npy"]
    saved("e.npy", np.zeros(4))
    assert_refused(words, "float64", "int32")
    saved("e.npy", np.zeros(5, "i4"))
    assert_refused(words, "shape 5")


def test_writing_outside_an_array_fails_the_job():
    words = ["run", *STORE, "value=1", "--save", "out=out.npy", "--global"]
    assert_refused([*words, 8], "'out'", "past the end", status=1)


def test_a_crashing_kernel_fails_the_job():
    words = ["run", KERNELS, "--kernel", "large_private", "out=zeros:2", "stride=2000000000"]
    assert_refused(words, "falx: ", status=1)


def test_files_are_saved_whole_or_not_at_all():
    write("y.npy", "old")
    words = ["run", *SAXPY, "a=1", "x=zeros:100000", "y=zeros:100000", "n=1", "--save", "y=y.npy"]
    assert_refused([*words, "--save", "x=none/x.npy"], "none/x.npy", status=1)
    assert_refused(
        words,
        "'y.npy'",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300000, 300000)),
    )
    assert Path("y.npy").read_text() == "old"
    os.symlink("y.npy", "link.npy")
    falx(*words[:-1], "y=link.npy")
    assert np.load("y.npy").shape == (100000,)


def test_a_truncated_bundle_is_refused():
    write("cut.falx", KERNELS.read_bytes()[:-100])
    assert_refused(["run", "cut.falx"], "cut.falx", "truncated")
    assert_refused(["run", "none.falx"], "none.falx", "No such file")
    assert_refused(["run", "."], "directory")


def test_a_missing_compiler_is_named():
    words = ["run", EXAMPLES / "saxpy.cl"]
    assert_refused(words, "falx-cc", "FALX_CC", "/no/such", env={"FALX_CC": "/no/such"})
    assert_refused(words, "gave no bundle", env={"FALX_CC": "/bin/false"})
