"""Timing methods, accumulating timers, ranges and bench(). No test here is about a speed."""

import json
import time
from pathlib import Path

import falx
import pytest
from conftest import SLOW, Gate, kernel, needs_compiler


def slow_launch(queue, rounds=SLOW):
    slow, out = kernel(queue, "slow_store"), queue.zeros(1, "int32")
    return lambda **order: queue.launch(slow, out, 1, rounds, global_size=1, **order)


def test_an_event_says_how_it_was_timed(queue):
    event = queue.event(profiling=True)
    with pytest.raises(falx.InvalidError, match="never signalled"):
        event.timing()
    slow_launch(queue, 1)(signal=event)
    expected = {"native_cpu": ["host_clock"], "cuda": ["kernel_stamps", "events"]}
    assert event.timing().method in expected.get(queue.device.backend, ["events"])
    assert event.timing().error_ns > 0
    queue.host_task(int, signal=event)
    assert event.timing().method == "host_clock"


def test_an_accumulating_timer_never_waits_and_leaves_out_the_pauses(queue):
    timer = queue.timer(accumulate=True)
    assert (timer.count, timer.total_ns) == (0, 0)
    began = time.monotonic_ns()
    with Gate(queue) as gate:
        for block in range(200):
            with timer as entered:
                if block % 50 == 0:
                    queue.host_task(time.sleep, 0.01)
            if block == 100:
                queue.host_task(time.sleep, 0.1)
        assert (entered, timer.count) == (timer, 200)
        assert gate.passed.state != "complete"
    total = timer.total_ns
    assert 35e6 < total < time.monotonic_ns() - began - 95e6
    with pytest.raises(KeyError), timer:
        raise KeyError
    assert timer.count == 201
    assert timer.total_ns >= total


def test_an_accumulating_timer_uses_its_events_again(cpu):
    timer = cpu.timer(accumulate=True)
    for _ in range(1000):
        with timer:
            pass
        cpu.wait()
    assert len(timer._left) + len(timer._spare) <= 64


def test_ranges_cover_their_work_in_a_trace_and_need_none(queue):
    launch, name = slow_launch(queue), 'a "step"\n\\ é'
    with queue.annotate("before"), falx.trace("t.json"), queue.annotate(name):
        launch()
        with pytest.raises(ZeroDivisionError), queue.annotate("inner"):
            launch() or 1 / 0
    events = [one for one in json.loads(Path("t.json").read_text())["traceEvents"] if "dur" in one]
    assert [one["name"] for one in events] == ["slow_store", "slow_store", "inner", name]
    first, second, inner, outer = ((one["ts"], one["ts"] + one["dur"]) for one in events)
    assert outer[0] <= first[0] < inner[0] <= second[0] < second[1] <= inner[1] + 0.01
    assert inner[1] <= outer[1] + 0.01


def test_a_range_needs_a_name_and_is_entered_once_at_a_time(cpu):
    with pytest.raises(TypeError, match="name"):
        cpu.annotate(3)
    step = cpu.annotate("step")
    for _ in range(2):
        with step, pytest.raises(falx.InvalidError, match="'step' is open"), step:
            pass


def test_bench_gives_the_runs_and_their_summary(queue):
    launch, calls = slow_launch(queue), []
    found = falx.bench(lambda: calls.append(launch()), queue=queue, repeat=5)
    ordered = sorted(found.samples_ns)
    assert len(calls) > found.count == 5
    assert [found.min_ns, found.median_ns, found.max_ns] == ordered[::2]
    assert found.spread_ns == ordered[3] - ordered[1]
    assert found.noise == found.spread_ns / found.median_ns
    # Six dependent steps for each of its rounds cannot be faster.
    assert found.min_ns > SLOW / 4
    assert not found.is_stable
    assert f"5 runs, not stable, by {found.method}" in repr(found)


def test_bench_ends_when_it_is_stable_or_out_of_time(cpu):
    assert falx.bench(slow_launch(cpu), queue=cpu, seconds=0, cold=True).count == 3
    found = falx.bench(lambda: None, queue=cpu, seconds=3600)
    assert found.is_stable or found.count == 2000
    assert falx.Measurement([1000, 1090] * 5, "events", 0).is_stable
    assert falx.Measurement([100_000, 101_900] * 5, "events", 0).is_stable
    assert not falx.Measurement([100_000, 102_100] * 5, "events", 0).is_stable
    assert falx.Measurement([1000] * 90 + [9_000_000] * 10, "events", 0).is_stable


def test_bench_survives_work_that_waits_or_raises(queue):
    launch = slow_launch(queue, 1)
    found = falx.bench(lambda: (launch(), queue.wait()), queue=queue, repeat=3)
    assert found.method in ("events", "host_clock")
    with pytest.raises(ZeroDivisionError):
        falx.bench(lambda: 1 / 0, queue=queue)
    with pytest.raises(falx.InvalidError, match="repeat"):
        falx.bench(launch, queue=queue, repeat=0)
    with pytest.raises(TypeError, match="adopt"):
        falx.bench(launch, queue=0)


def test_bench_sees_pytorchs_work():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch sees no GPU")
    queue = falx.Queue.adopt(torch.cuda.current_stream())
    found = falx.bench(lambda: torch.cuda._sleep(1_000_000), queue=queue, cold=True)
    assert found.method == "corrected_events"
    # No GPU counts so many cycles at 5 GHz.
    assert found.min_ns > 200_000


@needs_compiler
def test_a_program_keeps_its_warnings(cpu):
    source = "#warning mind the gap\nkernel void k(void) {}"
    assert "mind the gap" in cpu.program(source=source).build_log
    assert cpu.program(source="kernel void k(void) {}").build_log == ""


def test_a_kernel_tells_its_registers_where_the_driver_does(queue):
    large, backend = kernel(queue, "large_private"), queue.device.backend
    assert (large.registers is None) == (backend not in ("cuda", "hip"))
    if backend == "cuda":
        assert large.spill_bytes >= 65536
        assert kernel(queue, "store").spill_bytes == 0
