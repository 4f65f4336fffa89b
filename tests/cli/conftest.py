"""Runs the commands as a user does. FALX_TEST_BIN is their folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

BIN = Path(os.environ["FALX_TEST_BIN"]).resolve()
LIBRARY = next(BIN.parent.glob("lib*/**/libfalx.so"))
CLANG = LIBRARY.parent / "falx/llvm/bin/clang"
# By the machine in the library's ELF header. These targets run on all such processors, and on most.
IS_ARM = LIBRARY.read_bytes()[18] == 183
ANY_CPU, LATER_CPU = ("aarch64", "aarch64-v8.1") if IS_ARM else ("x86-64", "x86-64-v3")
IS_SANITISED = b"san_" in LIBRARY.read_bytes()
STAND_INS = BIN.parent / "tests/stand-in"
NO_OPENCL = {"OCL_ICD_VENDORS": str(BIN.parent / "tests/no-drivers")}
STAND_IN = NO_OPENCL | {"LD_LIBRARY_PATH": str(STAND_INS / "cuda")}
STAND_IN_HIP = NO_OPENCL | {"LD_LIBRARY_PATH": f"{STAND_INS}/hip:{STAND_INS}/cuda"}
STAND_IN_OPENCL = {"OCL_ICD_VENDORS": str(STAND_INS / "opencl")}
STAND_IN_LEVEL_ZERO = {"ZE_ENABLE_ALT_DRIVERS": str(STAND_INS / "level_zero/libstand_in_ze.so.1")}
KERNELS = BIN.parent / "tests/kernels.falx"
EXAMPLES = Path(__file__).resolve().parents[2] / "examples/kernels"

needs_compiler = pytest.mark.skipif(
    "FALX_TEST_NO_COMPILER" in os.environ, reason="falx-cc cannot run here"
)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def call(program, *words, status=0, env=None, **options):
    done = subprocess.run(
        [program, *map(str, words)],
        capture_output=True,
        text=True,
        errors="replace",
        env=os.environ | (env or {}),
        check=False,
        **options,
    )
    assert done.returncode == status, done.stderr
    return done


def falx(*words, **options):
    return call(BIN / "falx", *words, **options)


def falx_cc(*words, **options):
    return call(BIN / "falx-cc", *words, **options)


def debug(command, *lines):
    """What gdb prints for these lines of input."""
    lines = ["set breakpoint pending on", "set debuginfod enabled off", *lines]
    return call(
        "gdb", "-nx", "-batch", *(f"--eval-command={line}" for line in lines), "--args", *command
    ).stdout


def falx_json(*words, **options):
    return json.loads(falx(*words, "--json", **options).stdout)


def devices(listing):
    return {one["selector"]: one for group in listing["platforms"] for one in group["devices"]}


def result(name, *words, **options):
    """What `falx run` leaves in an array."""
    falx("run", "--repeat=1", "--save", f"{name}=result.npy", *words, **options)
    return np.load("result.npy")


def assert_refused(words, *texts, run=falx, status=2, **options):
    """The command must fail with a message, and with no output and no new file."""
    before = set(os.listdir())
    done = run(*words, status=status, **options)
    for text in texts:
        assert text in done.stderr
    assert done.stdout == ""
    assert set(os.listdir()) == before


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def saved(name, array):
    np.save(name, array)
    return name
