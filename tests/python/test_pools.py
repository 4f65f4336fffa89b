"""Arrays from pools."""

import threading

import falx
import numpy as np
import pytest
from conftest import SLOW, Gate, kernel


def test_freed_memory_serves_the_next_array_at_once(queue):
    pool, store = falx.Pool(queue), kernel(queue, "store")
    results, addresses = queue.zeros((5, 8), "i4"), set()
    with Gate(queue):
        for i in range(5):
            scratch = queue.malloc(8, "i4", pool=pool)
            assert pool.used_bytes == 32
            addresses.add(scratch.address)
            queue.launch(store, scratch, i, global_size=8)
            queue.copy(results[i], scratch)
            queue.free(scratch)
    assert results.numpy()[:, 0].tolist() == [0, 1, 2, 3, 4]
    assert (len(addresses), pool.used_bytes, pool.reserved_bytes) == (1, 0, 256)
    queue.wait()
    pool.trim()
    assert pool.reserved_bytes == 0


def test_a_free_follows_the_uses_on_other_queues(queue):
    pool, other = falx.Pool(queue), falx.Queue(queue.device)
    first = queue.malloc(1, "i4", pool=pool)
    other.launch(kernel(queue, "slow_store"), first, 1, SLOW, global_size=1)
    queue.free(first)
    second = queue.malloc(1, "i4", pool=pool)
    queue.fill(second, 2)
    other.wait()
    assert second.address == first.address
    assert second.numpy()[0] == 2


def test_the_host_sees_a_new_array_only_after_its_memorys_last_user(cpu):
    pool = cpu.default_pool("host")
    with Gate(cpu) as gate:
        first = cpu.malloc(1, "i4", pool=pool)
        cpu.fill(first, 1)
        cpu.free(first)
        second = cpu.malloc(1, "i4", pool=pool)
        threading.Timer(0.02, gate.opened.set).start()
        np.asarray(second)[0] = 2
    cpu.wait()
    assert (second.numpy()[0], second.memory, pool.device) == (2, "host", cpu.device)


def test_a_dropped_array_goes_back_to_its_pool(queue):
    pool = falx.Pool(queue, max_bytes=1000)
    kept = queue.malloc(250, pool=pool)
    with pytest.raises(falx.OutOfMemoryError, match="at most 1000"):
        queue.malloc(1, pool=pool)
    del kept
    queue.wait()
    assert queue.malloc(250, pool=pool).nbytes == 1000


def test_a_graph_has_scratch_memory_of_its_own(queue):
    pool, result = falx.Pool(queue), queue.zeros(1, "i4")
    with queue.record() as graph:
        scratch = queue.malloc(1, "i4", pool=pool)
        queue.fill(scratch, 3)
        queue.copy(result, scratch)
        queue.free(scratch)
    del scratch
    queue.replay(graph)
    queue.wait()
    assert (result.numpy()[0], pool.used_bytes) == (3, 4)
    del graph
    assert pool.used_bytes == 0


def test_what_cannot_be_freed_or_used_says_why(cpu):
    array = cpu.malloc(4)
    part, shared = array[1:], np.asarray(array)
    for refused, reason in (part, "view"), (cpu.empty(1), "not from"), (array, "shared"):
        with pytest.raises(falx.InvalidError, match=reason):
            cpu.free(refused)
    del shared
    with cpu.record() as graph:
        cpu.fill(part, 1)
    with pytest.raises(falx.InvalidError, match="graph"):
        cpu.free(array)
    del graph
    cpu.free(array)
    for use in part.numpy, lambda: cpu.fill(array, 1), lambda: cpu.free(array), part.__dlpack__:
        with pytest.raises(falx.Error, match="freed"):
            use()
