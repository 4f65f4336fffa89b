"""Recording and replaying."""

import gc
import weakref

import falx
import numpy as np
import pytest
from conftest import PATIENCE, SLOW, Gate, eventually, kernel


def test_recording_runs_nothing_and_a_replay_everything(queue):
    add, calls = kernel(queue, "add"), []
    total, scratch, seen = queue.zeros(4, "i4"), queue.zeros(4, "i4"), np.zeros(4, "i4")
    with queue.record() as graph:
        queue.fill(scratch, 7)
        queue.launch(add, scratch, 1, global_size=4)
        queue.launch(add, total, 10, global_size=4)
        queue.copy(seen, scratch)
        queue.host_task(lambda: calls.append(seen.tolist()))
    assert graph.nodes == ["fill", "add", "add", "copy", "host_task"]
    assert not calls
    assert not total.numpy().any()
    for _ in range(3):
        queue.replay(graph)
    assert total.numpy().tolist() == [30] * 4
    assert calls == [[8] * 4] * 3


def test_reading_an_array_waits_for_its_replays(queue):
    cell = queue.zeros(2, "i4")
    with queue.record() as graph:
        queue.launch(kernel(queue, "slow_store"), cell[1:], 5, SLOW, global_size=1)
    queue.replay(graph)
    assert cell.numpy().tolist() == [0, 5]


def test_other_queues_join_by_an_event_or_by_name(queue):
    joining, named = falx.Queue(queue.device), falx.Queue(queue.device, out_of_order=True)
    add, forked, joined = kernel(queue, "add"), queue.event(), queue.event()
    cell, other = queue.zeros(1, "i4"), queue.zeros(1, "i4")
    with queue.record(named) as graph:
        queue.launch(kernel(queue, "slow_store"), cell, 1, SLOW, global_size=1, signal=forked)
        joining.launch(add, cell, 10, global_size=1, after=forked, signal=joined)
        named.launch(add, other, 3, global_size=1)
        for waited in queue, joining, named, joined:
            with pytest.raises(falx.InvalidError, match="record"):
                waited.wait()
    joining.wait()
    named.replay(graph)
    joined.wait()
    assert (cell.numpy()[0], other.numpy()[0], len(graph.nodes)) == (11, 3, 3)


def test_a_timer_in_a_graph_times_each_replay(queue):
    cell, slow = queue.zeros(1, "i4"), kernel(queue, "slow_store")
    with queue.record() as graph, queue.timer() as timer:
        queue.launch(slow, cell, 1, SLOW, global_size=1)
    queue.replay(graph)
    first = timer.end.times().end_ns
    queue.replay(graph)
    assert timer.elapsed_ns > 100_000
    assert timer.start.times().end_ns >= first


def test_an_update_reaches_only_later_replays(queue):
    store, old = kernel(queue, "store"), queue.zeros(1, "i4")
    with queue.record() as graph:
        queue.fill(queue.empty(1), 0)
        queue.launch(store, old, 1, global_size=1)
    new, reference = queue.zeros(1, "i4"), weakref.ref(old)
    with Gate(queue):
        queue.replay(graph)
        graph.update(0, new, 2)
        del old
        assert reference() is not None
        queue.replay(graph)
    assert new.numpy()[0] == 2
    eventually(lambda: reference() is None)
    with pytest.raises(IndexError, match="no launch 1"):
        graph.update(1, new, 2)
    with pytest.raises(falx.ArgumentError, match="argument 0"):
        graph.update(0, queue.zeros(1, "f8"), 2)
    with pytest.raises(falx.ArgumentError, match="missing"):
        graph.update(0, new)


def test_a_graph_and_its_replay_keep_all_alive(queue):
    cell, result, calls = queue.zeros(1, "i4"), np.zeros(1, "i4"), []
    with queue.record() as graph:
        queue.launch(kernel(queue, "store"), cell, 4, global_size=1)
        queue.copy(result, cell)
        queue.host_task(calls.append, "ran")
    reference = weakref.ref(cell)
    del cell
    with Gate(queue):
        queue.replay(graph)
        del graph
        gc.collect()
        assert reference() is not None
    queue.wait(PATIENCE)
    assert (result[0], calls) == (4, ["ran"])
    eventually(lambda: reference() is None)


def test_a_graph_that_its_own_task_names_is_collected(cpu):
    def make():
        with cpu.record() as graph:
            cpu.host_task(lambda: graph)
        cpu.replay(graph)
        cpu.wait()
        return weakref.ref(graph)

    reference = make()
    eventually(lambda: reference() is None)


def test_each_replay_raises_anew_on_its_own_queue(cpu):
    other = falx.Queue("native_cpu")
    with cpu.record() as graph:
        cpu.host_task(lambda: 1 / 0)
    for replaying in other, cpu:
        replaying.replay(graph)
        with pytest.raises(ZeroDivisionError):
            replaying.wait()
        replaying.wait()


def test_a_replay_can_be_recorded_and_updated(queue):
    add, cell = kernel(queue, "add"), queue.zeros(1, "i4")
    with queue.record() as inner:
        queue.launch(add, cell, 1, global_size=1)
    with queue.record() as outer:
        queue.replay(inner)
        queue.launch(add, cell, 10, global_size=1)
    del inner
    outer.update(1, cell, 20)
    queue.replay(outer)
    assert cell.numpy()[0] == 21


def test_an_exception_ends_the_recording(cpu):
    with pytest.raises(falx.InvalidError, match="after its `with`"), cpu.record() as graph:
        cpu.replay(graph)
    with cpu.record(), pytest.raises(falx.InvalidError, match="another graph"), graph:
        pass
    cpu.wait()
    with pytest.raises(TypeError, match="queues"):
        cpu.record(1)
