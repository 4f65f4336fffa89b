"""PyTorch and CuPy themselves, on a real GPU."""

import contextlib
import statistics

import falx
import numpy as np
import pytest
from conftest import SLOW, kernel


class Torch:
    def __init__(self):
        self.module = torch = pytest.importorskip("torch")
        if not torch.cuda.is_available():
            pytest.skip("PyTorch sees no GPU")
        self.current_stream = torch.cuda.current_stream
        self.as_array = lambda array: torch.as_tensor(array, device="cuda")

    def ones(self, shape, dtype):
        return self.module.ones(shape, dtype=getattr(self.module, dtype), device="cuda")

    def side_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def event(self):
        return self.module.cuda.Event(enable_timing=True)

    def elapsed_ms(self, start, end):
        return start.elapsed_time(end)


class CuPy:
    def __init__(self):
        self.module = cupy = pytest.importorskip("cupy")
        if not cupy.cuda.is_available():
            pytest.skip("CuPy sees no GPU")
        self.current_stream, self.as_array = cupy.cuda.get_current_stream, cupy.asarray
        self.ones, self.event = cupy.ones, cupy.cuda.Event
        self.elapsed_ms = cupy.cuda.get_elapsed_time

    def side_stream(self):
        return self.module.cuda.Stream(non_blocking=True)


@pytest.fixture(params=[Torch, CuPy])
def library(request):
    return request.param()


@pytest.fixture(params=["default stream", "side stream"])
def adopted(request, library):
    with library.side_stream() if "side" in request.param else contextlib.nullcontext():
        yield falx.Queue.adopt(library.current_stream())


def late_ones(library, count):
    """Ones that are written only after a long matrix product."""
    matrix, ones = library.ones((4096, 4096), "float32"), library.ones(count, "int32")
    ones *= 0
    for _ in range(5):
        matrix @ matrix
    ones += 1
    return ones


def test_a_kernel_between_two_operations_needs_no_synchronisation(library, adopted):
    add, slow = kernel(adopted, "add"), kernel(adopted, "slow_store")
    states = []
    for _ in range(3):
        x, launched = late_ones(library, 256), adopted.event()
        adopted.launch(add, x, 2, global_size=256)
        adopted.launch(slow, x, 50, SLOW, global_size=1, signal=launched)
        tripled = 3 * x
        states.append(launched.state)
        assert tripled.tolist() == [150] + [9] * 255
    # In the first round, the library loads its kernels.
    assert "complete" not in states[1:]


def test_a_queue_of_its_own_follows_the_librarys_stream(library, adopted):
    own = falx.Queue(adopted.device)
    add, done = kernel(own, "add"), own.event()
    for _ in range(3):
        x = late_ones(library, 256)
        own.launch(add, x, 2, global_size=256, signal=done)
        adopted.wait_event(done)
        assert (3 * x).tolist() == [9] * 256


def test_events_agree_with_the_librarys_on_a_matrix_product(library, adopted):
    matrix, ratios = library.ones((8192, 8192), "float32"), []
    start, end, timer = library.event(), library.event(), adopted.timer()
    for _ in range(5):
        matrix @ matrix
        start.record()
        with timer:
            matrix @ matrix
        end.record()
        end.synchronize()
        ratios.append(timer.elapsed_ns / 1e6 / library.elapsed_ms(start, end))
    assert statistics.median(ratios) == pytest.approx(1, rel=0.02)


def test_an_array_goes_to_the_library_without_a_copy(library, adopted):
    own = falx.Queue(adopted.device)
    slow = kernel(own, "slow_store")
    for take in library.module.from_dlpack, library.as_array:
        for _ in range(2):
            array = own.zeros((1, 2), "int32")
            own.launch(slow, array, 5, SLOW, global_size=1)
            view = take(array)
            view += 1
            assert view.tolist() == array.numpy().tolist() == [[6, 1]]


def test_an_unfit_array_is_refused_by_name(library, adopted, cpu):
    square = library.ones((2, 2), "int32")
    for queue, array, message in [
        (adopted, library.ones(4, "float32"), "float32"),
        (adopted, square.T, "not contiguous"),
        (adopted, np.ones(4, "i"), "host's memory"),
        (cpu, square, "queue is on native_cpu"),
    ]:
        with pytest.raises(falx.ArgumentError, match=f"'out'.*{message}"):
            queue.launch(kernel(queue, "store"), array, 1, global_size=4)


def test_cuda_c_takes_the_librarys_arrays(library, adopted):
    source = """extern "C" __global__ void scale(float *x, float by, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) x[i] *= by;
    }"""
    scale, x = adopted.program(source=source, language="cuda")["scale"], library.ones(3, "float32")
    adopted.launch(scale, x, 1.5, 2, global_size=32, local_size=32)
    assert x.tolist() == [1.5, 1.5, 1]
    with pytest.raises(falx.ArgumentError, match="argument 0.*float64"):
        adopted.launch(scale, library.ones(3, "float64"), 1.5, 2, global_size=32)


def test_pytorchs_tensors_on_the_host_run_on_the_cpu(cpu):
    torch = pytest.importorskip("torch")
    x, y = torch.ones(4, requires_grad=True), torch.ones(4)
    cpu.launch(kernel(cpu, "saxpy"), 2, x.detach(), y, 4, global_size=4)
    cpu.wait()
    assert y.tolist() == [3] * 4
    assert torch.from_dlpack(cpu.zeros(2, torch.bfloat16)).dtype == torch.bfloat16


def test_views_go_both_ways(library, adopted):
    theirs = library.ones((4, 6), "int32")
    ours = adopted.array(np.arange(24, dtype="i4").reshape(4, 6))
    adopted.copy(theirs[:, ::2], ours[:, 3:])
    adopted.wait()
    assert theirs[1].tolist() == [9, 1, 10, 1, 11, 1]
    assert library.as_array(ours[1:3, ::5]).tolist() == [[6, 11], [12, 17]]
    assert library.module.from_dlpack(ours[::3, 1]).tolist() == [1, 19]


def test_a_replay_follows_the_stream_that_is_then_current(library, cuda):
    add, cells = kernel(cuda, "add"), library.ones(8, "int32")
    with cuda.record() as graph:
        for _ in range(2):
            cuda.launch(add, cells, 10, global_size=8)
    library.as_array(cells).tolist()
    with library.side_stream():
        cells += late_ones(library, 8)
        cuda.replay(graph)
    cuda.wait()
    assert cells.tolist() == [22] * 8


def test_launches_join_pytorchs_capture():
    torch = Torch().module
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    queue, elsewhere = falx.Queue.adopt(stream), falx.Queue.adopt(torch.cuda.default_stream())
    add, own = kernel(queue, "add"), queue.zeros(8, "int32")
    cells = torch.zeros(8, dtype=torch.int32, device="cuda")
    for _ in range(20):
        queue.launch(add, cells, 0, global_size=8)
    with torch.cuda.graph(graph, stream=stream):
        cells += 1
        queue.launch(add, cells, 10, global_size=8)
        falx.Queue.adopt(torch.cuda.current_stream()).copy(own, cells)
        cells *= 2
        with pytest.raises(falx.Error, match="adopt on that stream"):
            elsewhere.launch(add, cells, 10, global_size=8)
        with pytest.raises(falx.NotSupportedError, match="captured"):
            queue.wait()
    assert not cells.any()
    for _ in range(2):
        graph.replay()
    assert cells.tolist() == [66] * 8
    assert own.numpy().tolist() == [33] * 8


def test_launches_join_cupys_capture():
    cupy = CuPy().module
    cells = cupy.zeros(8, "int32")
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        queue = falx.Queue.adopt(stream)
        add = kernel(queue, "add")
        stream.begin_capture()
        queue.launch(add, cells, 10, global_size=8)
        graph = stream.end_capture()
        for _ in range(2):
            graph.launch()
        assert cells.tolist() == [20] * 8


def test_a_new_array_at_an_old_ones_address_is_not_taken_for_it(library, adopted):
    store = kernel(adopted, "store")
    whole = library.ones(64, "int32")
    for i in range(64):
        adopted.launch(store, whole[i : i + 1], i, global_size=1)
        adopted.wait()
    assert whole.tolist() == list(range(64))
    with pytest.raises(falx.ArgumentError, match="float32"):
        adopted.launch(store, library.ones(1, "float32"), 0, global_size=1)
