import gc
import json
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import falx
import numpy as np
import pytest
from conftest import PATIENCE, SLOW, Gate, eventually, host_ints, kernel


def test_a_timer_encloses_its_work_each_time(queue):
    out, slow, timer = queue.empty(1, "int32"), kernel(queue, "slow_store"), queue.timer()
    own = queue.event(profiling=True)
    for _ in range(2):
        before = time.monotonic_ns()
        with timer as entered:
            queue.launch(slow, out, 1, SLOW, global_size=1, signal=own)
            with pytest.raises(falx.InvalidError, match="after its `with` block"):
                _ = entered.elapsed_ns
        submit, start, end = own.times()
        assert timer.elapsed_ns == timer.start.elapsed_ns(timer.end) >= end - start > 0
        assert timer.end.elapsed_ns(timer.start) == -timer.elapsed_ns
        assert submit <= start
        assert abs(own.times().end_ns - before) < PATIENCE * 1e9


def test_timestamps_need_profiling_of_the_event_or_the_queue(queue):
    event = queue.event()
    queue.signal(event)
    with pytest.raises(falx.InvalidError, match="profiling=True"):
        event.times()
    falx.Queue(queue.device, profiling=True).fill(queue.empty(1), 0, signal=event)
    assert event.times().end_ns > 0


def test_an_event_orders_queues_of_different_devices(queue, cpu):
    cell, seen, event = host_ints(queue, 1), np.zeros(1, "i"), queue.event()
    for value in 1, 2, 3:
        queue.launch(kernel(queue, "slow_store"), cell, value, SLOW, global_size=1)
        queue.signal(event)
        cpu.wait_event(event)
        cpu.copy(seen, cell)
        cpu.wait()
        assert seen[0] == value


def test_a_wait_times_out_and_the_work_goes_on(queue):
    event = queue.event()
    assert event.state == "complete"
    with Gate(queue):
        queue.signal(event)
        for wait in event.wait, queue.wait:
            for timeout in 0, 0.05:
                with pytest.raises(falx.WaitTimeoutError):
                    wait(timeout=timeout)
        assert event.state == "submitted"
    event.wait()
    assert event.state == "complete"


def test_a_waiting_thread_keeps_its_signal_when_the_event_is_reused(cpu):
    with ThreadPoolExecutor() as pool, Gate(cpu) as gate:
        began = threading.Event()
        interval = sys.getswitchinterval()
        # The other thread then has the GIL until its wait lets go of it.
        sys.setswitchinterval(PATIENCE)
        waiting = pool.submit(lambda: began.set() or gate.passed.wait())
        began.wait()
        sys.setswitchinterval(interval)
        falx.Queue(cpu.device).signal(gate.passed)
        with pytest.raises(TimeoutError):
            waiting.result(0.1)


def test_a_host_task_runs_in_its_turn_and_may_use_falx(queue):
    cell, add, seen = host_ints(queue, 1), kernel(queue, "add"), []
    for _ in range(3):
        queue.launch(add, cell, 2, global_size=1)
        queue.host_task(lambda to: to.append(int(np.asarray(cell)[0])), seen)
    queue.host_task(lambda: seen.append(threading.get_ident()))
    queue.wait()
    assert seen[:3] == [2, 4, 6]
    assert seen[3] != threading.get_ident()


def test_a_callback_and_its_arguments_live_until_it_has_run(cpu):
    ran = []
    task = [lambda array: ran.append(array[0]), np.ones(1)]
    alive = [weakref.ref(part) for part in task]
    with Gate(cpu):
        cpu.host_task(*task)
        del task
        gc.collect()
        assert all(part() is not None for part in alive)
    cpu.wait()
    assert ran == [1]
    assert all(part() is None for part in alive)


def explode(message):
    raise KeyError(message)


def test_the_exception_of_a_host_task_is_raised_by_the_wait(queue):
    event, later = queue.event(profiling=True), []
    queue.host_task(explode, "first", signal=event)
    queue.host_task(later.append, 1)
    for wait in event.wait, event.times, queue.wait:
        with pytest.raises(KeyError, match="first") as caught:
            wait()
        assert caught.traceback[-1].name == "explode"
    assert later == [1]
    queue.wait()
    queue.signal(event)
    event.wait()


def test_an_exception_that_no_wait_raises_is_reported(monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", lambda got: reported.append(got.exc_value.args[0]))
    queue = falx.Queue("native_cpu")
    queue.host_task(explode, "raised")
    queue.host_task(explode, "hidden by the first")
    with pytest.raises(KeyError, match="raised"):
        queue.wait()
    queue.host_task(lambda _: explode("in a cycle"), queue)
    del queue
    eventually(lambda: reported == ["hidden by the first", "in a cycle"])


def test_a_host_task_cannot_wait_for_its_own_queue(cpu):
    cpu.host_task(cpu.wait)
    with pytest.raises(falx.InvalidError, match="host task"):
        cpu.wait(PATIENCE)


@pytest.mark.parametrize("shares_the_queue", [False, True])
def test_threads_submit_at_once(queue, shares_the_queue):
    add, calls = kernel(queue, "add"), []

    def count(_):
        own = queue if shares_the_queue else falx.Queue(queue.device)
        cell = own.zeros(1, "int32")
        for i in range(200):
            own.launch(add, cell, i, global_size=1)
            if i % 20 == 0:
                own.host_task(calls.append, i)
        return cell.numpy()[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, range(4))) == [sum(range(200))] * 4
    assert len(calls) == 40


def test_a_trace_has_the_commands_of_its_block(queue):
    store, out, path = kernel(queue, "store"), queue.empty(1, "int32"), Path("my trace.json")
    with falx.trace(path):
        queue.launch(store, out, 1, global_size=1)
        queue.wait()
    queue.launch(store, out, 1, global_size=1)
    events = json.loads(path.read_text())["traceEvents"]
    assert [event.get("name") for event in events].count("store") == 1
    with pytest.raises(OSError, match="absent"):
        falx.trace_start("absent/trace.json")


def test_a_long_run_keeps_no_objects(cpu):
    store, event = kernel(cpu, "store"), cpu.event(profiling=True)

    def work():
        for _ in range(500):
            out = cpu.zeros((1, 2), "int32")
            with cpu.timer() as timer:
                cpu.launch(store, out, 1000, global_size=[2], after=[event], signal=event)
                cpu.fill(np.from_dlpack(out).copy(), 3000)
                cpu.host_task(len, "", signal=event)
            assert timer.elapsed_ns >= 0 < event.times().end_ns
            assert all([store.params, cpu.device.platform.devices, out.numpy().all()])
            with pytest.raises(falx.ArgumentError):
                cpu.launch(store, out, "", global_size=1)
        cpu.wait()
        gc.collect()
        return sys.getallocatedblocks()

    warm = work()
    assert work() - warm < 250
