"""Streams and arrays of other libraries on CUDA. A second falx queue plays their owner."""

import falx
import pytest
from conftest import SLOW, kernel, python, run
from producers import CUDA, ByCapsule, ByExchange, ByInterface, Holder


def store_slowly(queue, cell, value):
    queue.launch(kernel(queue, "slow_store"), cell, value, SLOW, global_size=1)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda handle: Holder(cuda_stream=handle, device_index=0),
        lambda handle: Holder(ptr=handle, device_id=0),
        lambda handle: Holder(__cuda_stream__=lambda: (0, handle), device_id=0),
    ],
)
def test_an_adopted_stream_runs_both_sides_commands_in_order(cuda, wrap):
    adopted, cell = falx.Queue.adopt(wrap(cuda.native)), cuda.zeros(1, "int32")
    assert (adopted.device, adopted.native) == (cuda.device, cuda.native)
    add, seen = kernel(adopted, "add"), []
    store_slowly(cuda, cell, 5)
    adopted.launch(add, cell, 1, global_size=1)
    adopted.host_task(seen.append, 1)
    assert seen == [1]
    assert cell.numpy()[0] == 6


def test_adoption_says_what_it_lacks(cuda):
    with pytest.raises(TypeError, match="give adopt a device"):
        falx.Queue.adopt(cuda.native)
    with pytest.raises(TypeError, match="PyTorch or CuPy"):
        falx.Queue.adopt("stream")
    with pytest.raises(falx.NotFoundError, match="GPU 99"):
        falx.Queue.adopt(Holder(cuda_stream=0, device_index=99))
    with pytest.raises(falx.Error, match="native_cpu"):
        falx.Queue.adopt(0, device="native_cpu")


@pytest.mark.parametrize("protocol", ["interface", "exchange", "capsule"])
def test_a_kernel_follows_the_stream_that_its_array_is_made_on(cuda, protocol, monkeypatch):
    is_default = protocol == "capsule"
    owner = falx.Queue.adopt(0, device=cuda.device) if is_default else falx.Queue(cuda.device)
    cell, add = cuda.zeros(1, "int32"), kernel(cuda, "add")
    monkeypatch.setattr(ByExchange, "stream", owner.native)
    foreign = {
        "interface": ByInterface(cell.address, stream=owner.native),
        "exchange": ByExchange(cell.address, device=(CUDA, 0)),
        "capsule": ByCapsule(cell.address, device=(CUDA, 0)),
    }[protocol]
    for value in 10, 20:
        store_slowly(owner, cell, value)
        cuda.launch(add, foreign, 1, global_size=1)
        cuda.wait()
        assert cell.numpy()[0] == value + 1
    assert not is_default or foreign.stream_asked_for == 1


def test_an_export_makes_the_consumers_stream_wait(cuda):
    consumer, cell = falx.Queue(cuda.device), cuda.zeros(1, "int32")
    add = kernel(cuda, "add")
    assert cell.__dlpack_device__() == (CUDA, 0)
    store_slowly(cuda, cell, 5)
    cell.__dlpack__(stream=consumer.native)
    consumer.launch(add, cell, 1, global_size=1)
    assert cell.numpy()[0] == 6


def test_the_interface_describes_a_ready_array(cuda):
    cell, stored = cuda.zeros((1, 2), "int32"), cuda.event()
    cuda.launch(kernel(cuda, "slow_store"), cell, 1, SLOW, global_size=1, signal=stored)
    expected = ByInterface(cell.address, shape=(1, 2), strides=None, stream=None)
    assert cell.__cuda_array_interface__ == expected.__cuda_array_interface__
    assert stored.state == "complete"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"typestr": "<f4"}, "float32"),
        ({"typestr": ">i4"}, ">i4"),
        ({"shape": (2,), "strides": (8,)}, "not contiguous"),
        ({"shape": (2**40, 2**40)}, "larger than any memory"),
        ({"mask": object()}, "mask"),
        ({"data": None}, "needs data"),
        ({"data": (4096, False)}, "another platform"),
    ],
)
def test_an_unfit_interface_is_refused_by_name(cuda, changes, message):
    cell = cuda.empty(4, "int32")
    with pytest.raises(falx.ArgumentError, match=f"'out'.*{message}"):
        cuda.launch(kernel(cuda, "store"), ByInterface(cell.address, **changes), 1, global_size=1)


def test_an_array_on_a_gpu_is_refused_on_the_cpu(cuda, cpu):
    cell = cuda.empty(1, "int32")
    for foreign in ByInterface(cell.address), ByCapsule(cell.address, device=(CUDA, 0)):
        with pytest.raises(falx.ArgumentError, match="'out'.*queue is on native_cpu:0"):
            cpu.launch(kernel(cpu, "store"), foreign, 1, global_size=1)


def test_an_array_of_another_gpu_is_copied_but_not_an_argument(cuda):
    if len(cuda.device.platform.devices) < 2:
        pytest.skip("this needs two CUDA devices")
    second = falx.Queue("cuda:1")
    cell = second.empty(1, "int32")
    second.fill(cell, 9)
    for other in cell, ByInterface(cell.address), ByExchange(cell.address, device=(CUDA, 1)):
        with pytest.raises(falx.ArgumentError, match="'out'.*on cuda:1.*queue is on cuda:0"):
            cuda.launch(kernel(cuda, "store"), other, 1, global_size=1)
        assert cuda.array(other).numpy()[0] == 9
    with pytest.raises(falx.InvalidError, match="give adopt a device"):
        falx.Queue.adopt(Holder(ptr=second.native))


def test_a_lost_device_is_raised_and_stops_host_tasks(cuda):
    code = """
        queue = falx.Queue("cuda:0")
        kept = queue.zeros(1)
        try:
            queue.launch(queue.program(path=KERNELS)["fault"], None, global_size=1)
            queue.host_task(print, "ran")
            queue.wait()
        except falx.DeviceLostError:
            print("lost")
        """
    assert run(python(code)).stdout == "lost\n"
