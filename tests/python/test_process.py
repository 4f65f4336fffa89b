"""Import, Ctrl-C, fork and exit, each in an interpreter of its own."""

import signal
import subprocess
import sys
import time

import pytest
from conftest import PATIENCE, python, run


def test_import_loads_no_driver_and_starts_no_thread():
    code = """if True:
        import os, sys
        def look():
            with open("/proc/self/maps") as maps:
                files = {line.split("/")[-1].split(".")[0] for line in maps if "/" in line}
            return files, set(sys.modules), os.listdir("/proc/self/task")
        before = look()
        import falx
        after = look()
        assert after[0] - before[0] == {"_falx", "libfalx"}, after[0] - before[0]
        assert after[1] - before[1] <= {"falx", "falx._falx", "atexit"}, after[1] - before[1]
        assert after[2] == before[2]
        """
    run([sys.executable, "-c", code])


ENDLESS_KERNEL = """
        queue = falx.Queue("native_cpu")
        flags, event = queue.zeros(2, "int32", memory="host"), queue.event(profiling=True)
        view = memoryview(flags)
        with queue.timer() as timer:
            queue.launch(queue.program(path=KERNELS)["hold"], flags, global_size=1, signal=event)
"""


@pytest.mark.parametrize(
    "wait",
    [
        "queue.wait()",
        "event.wait(1000)",
        "event.times()",
        "event.elapsed_ns(event)",
        "timer.elapsed_ns",
        "flags.numpy()",
        "flags.__dlpack__()",
        "memoryview(flags)",
        "queue.array(flags)",
    ],
)
def test_a_wait_lets_other_threads_run_and_answers_ctrl_c(wait):
    code = f"""{ENDLESS_KERNEL}
        # The other thread runs only once this one gives up the GIL by itself.
        sys.setswitchinterval(1000)
        waits = threading.Event()
        threading.Thread(target=lambda: waits.wait() and print("waiting", flush=True)).start()
        try:
            waits.set()
            {wait}
        except KeyboardInterrupt:
            view[1] = 1
            queue.wait()
            print("still usable")
        """
    with subprocess.Popen(
        python(code),
        stdout=subprocess.PIPE,
        text=True,
        # A background job starts with the signal ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        try:
            assert child.stdout.readline() == "waiting\n"
            time.sleep(0.05)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=PATIENCE)[0] == "still usable\n"
        finally:
            child.kill()


def test_exit_leaves_an_endless_kernel_behind():
    done = run(python(ENDLESS_KERNEL + "        sys.exit(3)"), status=3)
    assert done.stderr == ""


def test_exit_is_clean_with_a_backlog_and_a_busy_thread(queue):
    code = """
        import array
        queue = falx.Queue(sys.argv[1])
        add, cell = queue.program(path=KERNELS)["add"], queue.zeros(1, "int32")
        for _ in range(300):
            queue.launch(add, cell, 1, global_size=1)
            queue.copy(array.array("i", [0]), cell)
            queue.host_task(time.sleep, 0.001)
        threading.Thread(target=queue.wait, daemon=True).start()
        time.sleep(0.01)
        """
    for _ in range(3):
        assert run([*python(code), queue.device.selector]).stderr == ""


@pytest.mark.parametrize("task", ["threading.Event().wait()", "all(iter(lambda: 1, 0))"])
def test_exit_gives_up_on_a_host_task_that_never_ends(task):
    code = f"""
        began = threading.Event()
        falx.Queue("native_cpu").host_task(lambda: began.set() or {task})
        began.wait()
        """
    assert run(python(code)).stderr == ""


def test_exit_reports_an_exception_that_no_wait_raised():
    code = """
        queue = falx.Queue("native_cpu")
        event = queue.event()
        queue.host_task(lambda: 1 / 0)
        queue.signal(event)
        event.wait()
        """
    assert "ZeroDivisionError" in run(python(code)).stderr


def test_a_forked_child_gets_an_error_and_the_parent_goes_on():
    code = """
        import os
        queue, opened = falx.Queue("native_cpu"), threading.Event()
        out = queue.empty(1)
        queue.host_task(opened.wait)
        queue.fill(out, 2)
        if os.fork() == 0:
            try:
                queue.wait()
            except falx.InvalidError as error:
                sys.exit(print(error))
        assert os.wait()[1] == 0
        opened.set()
        assert memoryview(out)[0] == 2
        """
    assert "fork" in run(python(code)).stdout
