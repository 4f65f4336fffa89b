"""The disk cache, seen through a falx-cc that counts its runs."""

import os
import resource
import shutil
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import (
    BIN,
    STAND_IN,
    assert_refused,
    falx,
    falx_json,
    needs_compiler,
    result,
    write,
)

pytestmark = needs_compiler
STORE = '#include "value.h"\nkernel void store(global int *out) { *out = VALUE + MORE; }\n'


def source(name, text):
    """A file whose time is not yet past could still be changing, and is not cached."""
    write(name, text)
    time.sleep(0.02)


def value(number, name="value.h"):
    source(name, f"#define VALUE {number}\n#ifndef MORE\n#define MORE 0\n#endif\n")


def counting_compiler(remark=""):
    write("cc", f'#!/bin/sh\n#{remark}\necho >> "{Path.cwd()}/runs"\nexec "{BIN}/falx-cc" "$@"\n')
    Path("cc").chmod(0o755)


@pytest.fixture(autouse=True)
def cold_cache(in_scratch_folder, monkeypatch):
    monkeypatch.setenv("FALX_CACHE_DIR", str(Path("the cache/falx").resolve()))
    monkeypatch.setenv("FALX_CC", str(Path("cc").resolve()))
    monkeypatch.setenv("ONEAPI_DEVICE_SELECTOR", "native_cpu")
    counting_compiler()
    write("runs", "")
    write("k.cl", STORE)
    value(1)


def compilations():
    return len(Path("runs").read_text())


def run(*words, **options):
    """Gives the kernel's value, and whether it was compiled."""
    before = compilations()
    return result("out", "k.cl", "out=zeros:1", *words, **options)[0], compilations() > before


def entries():
    return sorted(Path(os.environ["FALX_CACHE_DIR"]).glob("*.falx-cache*"))


def test_a_hit_starts_no_compiler_and_the_cache_is_private():
    assert [run(), run()] == [(1, True), (1, False)]
    (entry,) = entries()
    assert stat.S_IMODE(entry.stat().st_mode) == 0o600
    assert stat.S_IMODE(entry.parent.stat().st_mode) == 0o700


def test_the_source_the_options_and_the_compiler_count():
    run()
    assert run("--options", "-DMORE=5") == (6, True)
    assert run() == (1, False)
    source("k.cl", STORE.replace("+", "+ 2 +"))
    assert run() == (3, True)
    counting_compiler("a newer one")
    assert [run(), run()] == [(3, True), (3, False)]


def test_another_kind_of_device_has_its_own_entry():
    run()
    gpu = STAND_IN | {"ONEAPI_DEVICE_SELECTOR": "cuda"}
    # The stand-in knows only the tests' own kernels, so it is enough that this was compiled.
    call_on_gpu = ["run", "k.cl", "--kernel", "none"]
    falx(*call_on_gpu, env=gpu, status=2)
    assert (compilations(), len(entries())) == (2, 2)
    assert run() == (1, False)


@pytest.mark.parametrize("name", ["inner.h", "a b/$x #é.h"])
def test_an_included_file_counts_by_its_contents(name):
    value(1, name)
    source("value.h", f'#include "{name}"\n')
    assert [run(), run()] == [(1, True), (1, False)]
    old = os.stat(name)
    value(2, name)
    os.utime(name, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert run() == (2, True)
    os.remove(name)
    assert_refused(["run", "k.cl", "out=zeros:1"], "file not found")


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_new_header_that_comes_first_is_seen(by_variable, monkeypatch):
    os.remove("value.h")
    os.mkdir("first")
    value(3, "second/value.h")
    options = [] if by_variable else ["--options", "-Ifirst -Isecond"]
    monkeypatch.setenv("CPATH", "first:second" if by_variable else "")
    assert [run(*options), run(*options)] == [(3, True), (3, False)]
    value(2, "first/value.h")
    assert run(*options) == (2, True)
    value(1)
    assert run(*options) == (1, True)


def test_a_source_that_asks_whether_a_file_exists_is_not_kept():
    source("k.cl", '#if __has_include("more.h")\n#define MORE 1\n#endif\n' + STORE)
    assert run() == (1, True)
    write("more.h", "")
    assert run() == (2, True)
    assert entries() == []


@pytest.mark.parametrize("at", [0, 0.5, 0.999])
@pytest.mark.parametrize("cut", [False, True])
def test_a_damaged_entry_is_replaced(at, cut):
    run()
    (entry,) = entries()
    data = bytearray(entry.read_bytes())
    data[int(at * len(data))] ^= 1
    entry.write_bytes(data[: int(at * len(data))] if cut else data)
    assert [run(), run()] == [(1, True), (1, False)]


def test_an_entry_that_others_could_write_is_not_run():
    run()
    entries()[0].chmod(0o666)
    assert [run(), run()] == [(1, True), (1, False)]


def test_twenty_processes_share_a_cold_cache():
    def one(index):
        words = ["--options", f"-DMORE={index % 2}", "--save", f"out={index}.npy"]
        falx("run", "k.cl", "out=zeros:1", *words)
        return np.load(f"{index}.npy")[0]

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(one, range(20))) == [1, 2] * 10
    assert len(entries()) == 2
    assert run("--options", "-DMORE=1") == (2, False)


# Permissions would not stop root.
@pytest.mark.parametrize("folder", ["/proc/sys", "k.cl/cache", "x" * 5000], ids=lambda s: s[:10])
def test_an_unusable_folder_costs_only_time(folder):
    env = {"FALX_CACHE_DIR": folder}
    assert [run(env=env), run(env=env)] == [(1, True), (1, True)]


def test_no_room_for_the_entry_costs_only_time():
    # The entry records every file that it came from, so this makes it the largest file written.
    for index in range(200):
        write(f"h/{index}.h", "")
    source("k.cl", "".join(f'#include "h/{index}.h"\n' for index in range(200)) + STORE)
    run()
    size = entries()[0].stat().st_size - 1
    falx("cache", "clear")
    assert run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))[0] == 1
    assert entries() == []


def test_the_least_recently_used_entries_make_room():
    run()
    (kept,) = entries()
    old = [kept.with_name(digit * 64 + ".falx-cache") for digit in "01"]
    for age, path in enumerate(old):
        path.write_bytes(bytes(600_000))
        os.utime(path, (2000 + age, 2000 + age))
    os.utime(kept, (1000, 1000))
    env = {"FALX_CACHE_MIB": "1"}
    assert run(env=env) == (1, False)
    run("--options", "-DMORE=1", env=env)
    assert [path.exists() for path in (kept, *old)] == [True, False, True]


def test_a_size_of_zero_turns_it_off():
    run()
    assert run(env={"FALX_CACHE_MIB": "0"}) == (1, True)


def test_info_and_clear_touch_only_entries():
    folder = os.environ["FALX_CACHE_DIR"]
    empty = {"folder": folder, "entries": 0, "bytes": 0, "limit_bytes": 512 << 20}
    assert falx_json("cache", "info") == empty
    run()
    size = entries()[0].stat().st_size
    shutil.copy("k.cl", folder)
    assert falx_json("cache", "info") == empty | {"entries": 1, "bytes": size}
    assert "1 program," in falx("cache", "info").stdout
    assert falx_json("cache", "clear")["removed_entries"] == 1
    assert os.listdir(folder) == ["k.cl"]
    assert run() == (1, True)
    assert_refused(["cache"], "info or clear")
    assert_refused(["cache", "claer"], "'claer'")


@pytest.mark.parametrize(("xdg", "folder"), [("/x", "/x/falx"), ("relative", "/h/.cache/falx")])
def test_the_default_folder_follows_xdg(xdg, folder):
    env = {"FALX_CACHE_DIR": "", "XDG_CACHE_HOME": xdg, "HOME": "/h"}
    assert falx_json("cache", "info", env=env)["folder"] == folder
