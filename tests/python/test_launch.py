import array
import ctypes
import sys

import falx
import numpy as np
import pytest
from conftest import kernel, needs_compiler
from producers import IS_COPIED, METAL, READ_ONLY, ByCapsule, ByExchange, ByLegacyCapsule

BY_DLPACK = [ByCapsule, ByLegacyCapsule, ByExchange]


def test_a_kernel_computes_on_each_device(queue):
    x = np.arange(1000, dtype=np.float32)
    y = queue.array(np.ones_like(x))
    saxpy = kernel(queue, "saxpy")
    queue.launch(saxpy, 2, queue.array(x), y, np.int64(999), global_size=1024, local_size=[64])
    assert y.numpy().tolist() == [*(2 * x[:999] + 1), 1]


def test_the_first_size_varies_fastest(cpu):
    out = np.zeros((2, 6, 29), np.uint32)
    cpu.launch(kernel(cpu, "describe"), out, global_size=(6, 2), local_size=np.array([3, 1]))
    cpu.wait()
    assert out[1, 4, [0, 1, 2, 4, 8, 9, 11]].tolist() == [2, 4, 6, 3, 1, 2, 1]


def test_local_memory_is_given_by_its_size(cpu):
    numbers, sums, reduce = np.arange(8, dtype="i"), np.zeros(2, "i"), kernel(cpu, "reduce")
    cpu.launch(reduce, numbers, sums, falx.LocalMemory(16), global_size=8, local_size=4)
    cpu.wait()
    assert sums.tolist() == [6, 22]
    with pytest.raises(falx.ArgumentError, match="'partial'.*LocalMemory"):
        cpu.launch(reduce, numbers, sums, 16, global_size=8)


LIMITS = [-128, 255, -(2**15), 2**16 - 1, -(2**31), 2**32 - 1, -(2**63), 2**64 - 1, 0.5, 1e300]


def test_numbers_arrive_whole(cpu):
    out = np.zeros(10)
    as_numpy = [np.dtype(code).type(n) for code, n in zip("bBhHiIlLfd", LIMITS, strict=True)]
    for numbers in LIMITS, as_numpy:
        out[:] = 0
        cpu.launch(kernel(cpu, "scalars"), out, *numbers, global_size=1)
        cpu.wait()
        assert out.tolist() == [float(number) for number in LIMITS]


@pytest.mark.parametrize(
    ("position", "value"),
    [(p, LIMITS[p] + (1 if p % 2 else -1)) for p in range(8)]
    + [(7, -1), (4, 1.5), (4, np.float32(1.5)), (4, "1"), (8, None), (8, "1"), (8, 1j)],
)
def test_a_number_that_does_not_fit_is_refused_by_name(cpu, position, value):
    scalars, numbers = kernel(cpu, "scalars"), LIMITS.copy()
    numbers[position] = value
    with pytest.raises(falx.ArgumentError, match=f"'{scalars.params[position + 1].name}'"):
        cpu.launch(scalars, np.zeros(10), *numbers, global_size=1)


class Mixed(ctypes.Structure):
    _fields_ = [("tag", ctypes.c_int8), ("weight", ctypes.c_double), ("values", ctypes.c_int * 5)]


def test_structs_and_vectors_go_by_value(cpu):
    out, index, aggregates = np.zeros(1, "f"), np.array([4], "i"), kernel(cpu, "aggregates")
    mixed, rest = Mixed(2, 4.0, (0, 0, 0, 0, 8)), [b"\0\x20", np.full(16, 64.0), index]
    cpu.launch(aggregates, out, 1, mixed, (0, 0, 16), *rest, global_size=1)
    cpu.wait()
    assert out[0] == 127
    with pytest.raises(falx.ArgumentError, match="'v'.*2 numbers"):
        cpu.launch(aggregates, out, 1, mixed, (0, 0), *rest, global_size=1)
    with pytest.raises(falx.ArgumentError, match="'r'"):
        cpu.launch(aggregates, out, 1, b"short", (0, 0, 0), *rest, global_size=1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.zeros((2, 2), np.int32),
        lambda: np.zeros((3, 1, 4), np.int32)[1],
        lambda: array.array("i", [0] * 4),
        lambda: (ctypes.c_int32 * 4)(),
        lambda: memoryview(bytearray(16)).cast("i"),
    ],
)
def test_a_buffer_is_written_in_place(cpu, make):
    out = make()
    cpu.launch(kernel(cpu, "store"), out, 7, global_size=4)
    cpu.wait()
    assert np.frombuffer(out, np.int32).tolist() == [7] * 4


@pytest.mark.parametrize("producer", BY_DLPACK)
def test_dlpack_is_written_in_place_and_released_once(cpu, producer):
    memory = np.zeros(4, np.int32)
    out = producer(memory.ctypes.data, 2, offset=4)
    cpu.launch(kernel(cpu, "store"), out, 7, global_size=2)
    cpu.wait()
    assert (memory.tolist(), out.lent) == ([0, 7, 7, 0], 0)


@pytest.mark.parametrize("producer", [ByCapsule, ByExchange])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"stride": 2}, "not contiguous"),
        ({"flags": READ_ONLY}, "read-only"),
        ({"flags": IS_COPIED}, "read-only"),
        ({"device": (METAL, 0)}, "type 8"),
        ({"major": 2}, "DLPack 2"),
    ],
)
def test_refused_dlpack_is_released_too(cpu, producer, fault, message):
    memory = np.zeros(4, np.int32)
    out = producer(memory.ctypes.data, 2, **fault)
    with pytest.raises(falx.ArgumentError, match=f"'out'.*{message}"):
        cpu.launch(kernel(cpu, "store"), out, 7, global_size=2)
    assert out.lent == 0


def frozen(count):
    return np.frombuffer(bytes(4 * count), np.float32)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.zeros(4), "float64.*float32"),
        (np.zeros(4, np.int32), "int32.*float32"),
        (np.zeros(4, "f,f"), "no plain numbers"),
        (np.zeros(4, ">f"), "big-endian"),
        (np.zeros(4, object), "objects"),
        (np.zeros(8, "f")[::2], "not contiguous"),
        (np.zeros(4, "f")[::-1], "not contiguous"),
        (np.zeros((2, 2), "f").T, "not contiguous"),
        (frozen(4), "read-only"),
        ([0.0] * 4, "takes an array, not list"),
        (4096, "takes an array, not int"),
    ],
)
def test_an_unfit_array_is_refused_by_name_and_nothing_is_held(cpu, y, message):
    x, event = frozen(4), cpu.event(profiling=True)
    cpu.signal(event)
    references, times = sys.getrefcount(x), event.times()
    with pytest.raises(falx.ArgumentError, match=f"kernel 'saxpy', argument 2 'y': .*{message}"):
        cpu.launch(kernel(cpu, "saxpy"), 1, x, y, 4, global_size=4, signal=event)
    assert (sys.getrefcount(x), event.times()) == (references, times)


def test_null_empty_and_const_arrays_pass(cpu):
    saxpy, y = kernel(cpu, "saxpy"), np.ones(4, "f")
    cpu.launch(saxpy, 1, None, np.zeros((0, 3), "f"), 0, global_size=4)
    cpu.launch(saxpy, 1, frozen(4), y, 4, global_size=4)
    cpu.launch(saxpy, 1, y, y, 4, global_size=0)
    cpu.wait()
    assert y.tolist() == [1] * 4


@needs_compiler
def test_a_pointer_to_vectors_takes_whole_padded_groups(cpu):
    put = cpu.program(source="kernel void put(global float3 *p) { p[1] = 1; }")["put"]
    points = np.zeros((4, 4), "f")
    cpu.launch(put, points, global_size=1)
    cpu.wait()
    assert points[:2, :3].tolist() == [[0] * 3, [1] * 3]
    with pytest.raises(falx.ArgumentError, match="groups of 4"):
        cpu.launch(put, np.zeros((4, 3), "f"), global_size=1)


def test_an_array_elsewhere_is_refused(queue, cpu):
    if queue.device == cpu.device:
        pytest.skip("this needs a second device")
    store = kernel(queue, "store")
    with pytest.raises(falx.ArgumentError, match="'out'.*host's memory.*queue.array"):
        queue.launch(store, np.zeros(1, "i"), 1, global_size=1)
    with pytest.raises(falx.ArgumentError, match="'out'.*on native_cpu:0"):
        queue.launch(store, cpu.empty(1, "int32"), 1, global_size=1)
    with pytest.raises(falx.ArgumentError, match=f"'out'.*on {queue.device.selector}"):
        cpu.launch(kernel(cpu, "store"), queue.empty(1, "int32"), 1, global_size=1)


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({}, TypeError, "global_size"),
        ({"global_size": 4, "value": 1}, TypeError, "by position"),
        ({"global_size": ()}, ValueError, "dim"),
        ({"global_size": (1, 1, 1, 1)}, ValueError, "global_size"),
        ({"global_size": -4}, ValueError, "global_size"),
        ({"global_size": 2**64}, ValueError, "global_size"),
        ({"global_size": 4.0}, TypeError, "global_size"),
        ({"global_size": (2, 2), "local_size": 2}, falx.RangeError, "dimensions"),
        ({"global_size": 4, "local_size": 3}, falx.RangeError, "3"),
    ],
)
def test_a_bad_range_is_refused(cpu, keywords, error, message):
    with pytest.raises(error, match=message):
        cpu.launch(kernel(cpu, "store"), np.zeros(4, "i"), 1, **keywords)


@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_wrong_count_of_arguments_is_refused(cpu, count):
    with pytest.raises(falx.ArgumentError, match="store"):
        cpu.launch(kernel(cpu, "store"), *[np.zeros(4, "i"), 1, 2][:count], global_size=1)
