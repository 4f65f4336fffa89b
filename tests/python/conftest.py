"""Tests the installed package. FALX_TEST_BUNDLE is the bundle of the C tests."""

import gc
import os
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import falx
import pytest

ROOT = Path(__file__).resolve().parents[2]
KERNELS = Path(os.environ["FALX_TEST_BUNDLE"]).resolve()
# Rounds of slow_store: some milliseconds on any device.
SLOW = 2_000_000
# Long enough that only a hang reaches it.
PATIENCE = 60

needs_compiler = pytest.mark.skipif(
    "FALX_TEST_NO_COMPILER" in os.environ, reason="falx-cc cannot run here"
)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=[platform.devices[0].selector for platform in falx.platforms()])
def queue(request):
    """A queue on each platform."""
    made = falx.Queue(request.param)
    yield made
    made.wait(PATIENCE)


@pytest.fixture
def cpu():
    return falx.Queue("native_cpu")


@pytest.fixture
def cuda():
    try:
        return falx.Queue("cuda:0")
    except falx.NotFoundError:
        pytest.skip("there is no CUDA device")


def kernel(queue, name):
    return queue.program(path=KERNELS)[name]


def host_ints(queue, shape):
    if not queue.device.has("usm_host"):
        pytest.skip("the device has no host memory")
    return queue.zeros(shape, "int32", memory="host")


class Gate:
    """Holds up a queue until the end of a `with` block."""

    def __init__(self, queue):
        self.opened = threading.Event()
        self.passed = queue.event()
        queue.host_task(self.opened.wait, signal=self.passed)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.opened.set()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        gc.collect()
        time.sleep(0.005)


def python(code):
    prelude = f"import falx, sys, threading, time\nKERNELS = {str(KERNELS)!r}\n"
    return [sys.executable, "-c", prelude + textwrap.dedent(code)]


def run(command, status=0, **variables):
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=PATIENCE, env=os.environ | variables
    )
    assert done.returncode == status, done.stderr
    return done
