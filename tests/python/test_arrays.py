import gc
import threading
import weakref

import falx
import numpy as np
import pytest
from conftest import PATIENCE, SLOW, Gate, eventually, host_ints, kernel
from producers import CPU, CUDA, IS_COPIED, ByInterface, managed_in

DTYPES = [np.dtype(code).name for code in "?bBhHiIlLefdFD"]


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_goes_there_and_back(queue, dtype):
    original = np.arange(6).reshape(2, 3).astype(dtype)
    there = queue.array(original)
    assert (there.shape, there.dtype, there.nbytes) == ((2, 3), dtype, original.nbytes)
    assert (there.device, there.memory) == (queue.device, "device")
    assert there.numpy().dtype == dtype
    assert np.array_equal(there.numpy(), original)
    value = 3 - 2j if "complex" in dtype else 3
    queue.fill(there, value)
    assert np.array_equal(there.numpy(), np.full((2, 3), value, dtype))


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1, 5)])
def test_odd_shapes_work(queue, shape):
    assert np.array_equal(queue.zeros(shape, np.int16).numpy(), np.zeros(shape))
    assert np.array_equal(queue.array(np.ones(shape)).numpy(), np.ones(shape))


def test_a_copy_or_fill_that_would_lose_something_is_refused(queue):
    target = queue.empty(4, np.dtype("uint8"))
    for source in np.zeros(3, "B"), np.zeros(1, "f"):
        with pytest.raises(falx.ArgumentError, match="converts nothing"):
            queue.copy(target, source)
    with pytest.raises(falx.ArgumentError, match="target.*read-only"):
        queue.copy(b"four", target)
    for value in 256, -1, 0.5, b"ab":
        with pytest.raises(falx.ArgumentError, match="fill's value"):
            queue.fill(target, value)


@pytest.mark.parametrize("take", [np.asarray, np.from_dlpack, falx.Array.__array__])
def test_an_export_follows_the_commands_shares_the_memory_and_keeps_it(queue, take):
    own = host_ints(queue, (1, 2))
    queue.launch(kernel(queue, "slow_store"), own, 5, SLOW, global_size=1)
    view, address, alive = take(own), own.address, weakref.ref(own)
    assert view.tolist() == [[5, 0]]
    queue.wait()
    del own
    gc.collect()
    assert view.ctypes.data == address == alive().address
    del view
    eventually(lambda: alive() is None)


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_an_unused_capsule_lets_go(cpu, version):
    own = cpu.empty(1)
    capsule, alive = own.__dlpack__(max_version=version), weakref.ref(own)
    assert ("versioned" in repr(capsule)) == (version is not None)
    del own
    assert alive()
    del capsule
    assert not alive()


def on_host(array, **keywords):
    """NumPy 1 passes no keywords on."""

    class Producer:
        def __dlpack__(self, **_):
            return array.__dlpack__(dl_device=(CPU, 0), **keywords)

    return np.from_dlpack(Producer())


@pytest.mark.parametrize("memory", ["device", "host", "shared"])
def test_dlpack_brings_any_array_to_the_host_and_copies_only_if_it_must(queue, memory):
    if memory != "device" and not queue.device.has(f"usm_{memory}"):
        pytest.skip("the device has no such memory")
    own = queue.zeros((1, 2), "int32", memory=memory)
    queue.launch(kernel(queue, "slow_store"), own, 5, SLOW, global_size=1)
    copy, either, alive = on_host(own, copy=True), on_host(own), weakref.ref(own)
    if memory == "device" and queue.device.backend != "native_cpu":
        with pytest.raises(BufferError, match="copy=False"):
            on_host(own, copy=False)
    else:
        assert either.ctypes.data == on_host(own, copy=False).ctypes.data == own.address
    assert either.tolist() == [[5, 0]]
    queue.fill(own, 9)
    queue.wait()
    del own, either
    eventually(lambda: alive() is None)
    assert copy.tolist() == [[5, 0]]


@pytest.mark.parametrize("shape", [(), (0, 2), (3,)])
def test_a_copy_says_that_it_is_one(cpu, shape):
    own = cpu.array(np.full(shape, 3, "i"))
    assert np.array_equal(on_host(own, copy=True), np.full(shape, 3))
    for copy, flags in (True, IS_COPIED), (False, 0), (None, 0):
        capsule = own.__dlpack__(copy=copy, max_version=(2, 0))
        assert (managed_in(capsule).flags, managed_in(capsule).version[0]) == (flags, 1)
    with pytest.raises(BufferError, match="ask for the host"):
        own.__dlpack__(dl_device=(CUDA, 0))


@pytest.mark.parametrize(("memory", "copy"), [("device", True), ("host", None), ("shared", True)])
def test_dlpack_gives_a_copy_on_the_gpu(cuda, memory, copy):
    own, where = cuda.array(np.int32([1, 2]), memory=memory), (CUDA, cuda.device.native_index)
    capsule = own.__dlpack__(dl_device=where, copy=copy, stream=1, max_version=(1, 0))
    tensor = managed_in(capsule).tensor
    cuda.fill(own, 9)
    cuda.wait()
    assert tuple(tensor.device) == where
    assert cuda.array(ByInterface(tensor.data, shape=(2,))).numpy().tolist() == [1, 2]


def test_the_host_gets_no_view_of_a_gpus_memory(cuda):
    own = cuda.empty(4)
    for take in memoryview, np.asarray:
        with pytest.raises(BufferError, match=r"numpy\(\)"):
            take(own)


def test_making_and_reading_arrays_does_not_wait_for_other_work(queue):
    with Gate(queue):
        assert queue.array(queue.zeros(2)).numpy().tolist() == [0, 0]


@pytest.mark.parametrize("out_of_order", [False, True])
@pytest.mark.parametrize("waits", [False, True])
def test_arrays_live_until_their_command_ends(queue, out_of_order, waits):
    own = falx.Queue(queue.device, out_of_order=out_of_order)
    arrays, result, event = (
        [np.full(1, 3, "i"), own.empty(1, "int32")],
        np.zeros(1, "i"),
        own.event(),
    )
    alive = [weakref.ref(array) for array in arrays]
    with Gate(queue) as gate:
        own.copy(arrays[1], arrays[0], after=gate.passed, signal=event)
        own.launch(kernel(own, "add"), arrays[1], 4, global_size=1, after=event, signal=event)
        own.copy(result, arrays[1], after=[event], signal=event)
        del arrays, own
        gc.collect()
        with pytest.raises(TimeoutError):
            event.wait(0.01)
        assert all(array() is not None for array in alive)
    if waits:
        event.wait(PATIENCE)
    else:
        eventually(lambda: all(array() is None for array in alive))
    assert all(array() is None for array in alive)
    assert result[0] == 7


def test_only_the_arrays_of_ended_commands_are_let_go(cpu):
    add, ended, alive = kernel(cpu, "add"), cpu.event(), []

    def launch(count):
        for _ in range(count):
            array = np.zeros(1, "i")
            alive.append(weakref.ref(array))
            cpu.launch(add, array, 1, global_size=1)

    for early, late in (1, 1), (2, 9), (37, 5), (64, 64):
        alive.clear()
        with Gate(cpu):
            launch(early)
            cpu.signal(ended)
            second = Gate(cpu)
            launch(late)
        with second:
            ended.wait()
            assert [array() is not None for array in alive] == [False] * early + [True] * late


def test_a_buffer_cannot_move_while_a_command_uses_it(cpu):
    target = bytearray(4)
    with Gate(cpu):
        cpu.fill(target, 1)
        with pytest.raises(BufferError):
            target.append(2)
    cpu.wait()
    target.append(2)
    assert target == b"\1\1\1\1\2"


def finished_queues(count, released):
    """Queues whose work has ended unseen. `released` learns which thread lets go of each array."""
    queues = [falx.Queue("native_cpu") for _ in range(count)]
    events = [queue.event() for queue in queues]
    with Gate(queues[0]) as gate:
        for index, (queue, event) in enumerate(zip(queues, events, strict=True)):
            array = np.zeros(1, "i")
            weakref.finalize(array, lambda i=index: released.update({i: threading.get_ident()}))
            queue.fill(array, 1, after=gate.passed, signal=event)
        del array
    while any(event.state != "complete" for event in events):
        pass
    return queues, events


@pytest.mark.parametrize("call", ["queue", "event", "fill", "empty", "numpy"])
def test_a_call_looks_at_few_other_queues_and_the_rest_are_let_go_all_the_same(cpu, call):
    own, released = cpu.zeros(1), {}
    queues, events = finished_queues(200, released)
    {
        "queue": queues[100].wait,
        "event": events[100].wait,
        "fill": lambda: cpu.fill(own, 1),
        "empty": lambda: cpu.empty(1),
        "numpy": own.numpy,
    }[call]()
    assert 100 in released or call not in ("queue", "event")
    assert list(released.values()).count(threading.get_ident()) <= 5
    del queues, events
    eventually(lambda: len(released) == 200)


def test_a_wait_lets_go_of_what_its_queue_depended_on(cpu):
    other, target, filled = falx.Queue(cpu.device), bytearray(1), cpu.event()
    other.fill(target, 1, signal=filled)
    cpu.wait_event(filled)
    cpu.wait()
    target.append(2)
    assert target == b"\1\2"


def test_an_event_does_not_keep_its_queue(cpu):
    other, event = falx.Queue(cpu.device), cpu.event()
    other.signal(event)
    alive = weakref.ref(other)
    del other
    assert alive() is None
    event.wait()


@pytest.mark.parametrize("out_of_order", [False, True])
def test_reading_an_array_follows_its_commands_on_every_queue(cpu, out_of_order):
    arrays, add = [cpu.zeros(1, "int32") for _ in range(3)], kernel(cpu, "add")
    queues, turn = (
        [falx.Queue(cpu.device, out_of_order=out_of_order) for _ in range(4)],
        cpu.event(),
    )
    for rounds in range(1, 4):
        cpu.launch(kernel(cpu, "slow_store"), cpu.empty(1, "int32"), 0, SLOW, global_size=1)
        cpu.signal(turn)
        for step in range(24):
            queues[step % 4].launch(
                add, arrays[step % 3], 1, global_size=1, after=turn, signal=turn
            )
        assert [array.numpy()[0] for array in arrays] == [8 * rounds] * 3
