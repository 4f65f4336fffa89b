"""FALX_TRACE from outside the process, and `falx trace`."""

import json
import os
import random
import re
import resource
import subprocess
import time
from pathlib import Path

import pytest
from conftest import BIN, KERNELS, assert_refused, call, falx, falx_json, write

STORE = ["run", KERNELS, "--device", "cpu", "--kernel", "store", "out=zeros:64", "value=1"]
FORMATS = Path(__file__).resolve().parents[1] / "formats"


def load(path):
    return json.loads(Path(path).read_bytes().decode())


def named(path, name):
    return [event for event in load(path)["traceEvents"] if event["name"] == name]


def command(name, ts, dur, **more):
    return {
        "ph": "X",
        "cat": "kernel",
        "name": name,
        "pid": 7,
        "tid": 1,
        "ts": ts,
        "dur": dur,
    } | more


def trace(path, events, **header):
    return write(path, json.dumps({"otherData": {"falx_trace": 1} | header, "traceEvents": events}))


def counts(path):
    return {row["name"]: row["count"] for row in falx_json("trace", "summary", path)["commands"]}


def test_the_variable_traces_a_whole_run_into_a_file_for_the_rank():
    env = {"FALX_TRACE": "a b%%-%r-%x.json", "SLURM_PROCID": "12"}
    report = falx_json(*STORE, "--repeat", 5, env=env)
    assert os.listdir() == ["a b%-12-%x.json"]
    assert load("a b%-12-%x.json")["otherData"]["rank"] == 12
    timed = [round(event["dur"] * 1000) for event in named("a b%-12-%x.json", "store")[1:]]
    assert (len(timed), max(timed)) == (5, report["time_ns"]["max"])


def test_a_path_that_cannot_be_written_is_named():
    assert_refused(STORE, "FALX_TRACE", "no/t.json", status=1, env={"FALX_TRACE": "no/t.json"})


def test_names_stay_text():
    name = os.fsdecode(b'a"\\\n\x1b[2J\xc3\xa9\xff')
    os.symlink(BIN / "falx", name)
    call(Path(name).absolute(), *STORE, env={"FALX_TRACE": "t.json"})
    assert named("t.json", "process_name")[0]["args"]["name"].startswith('a"\\\n\x1b[2Jé\ufffd, ')
    assert "\x1b" not in falx("trace", "summary", "t.json").stdout


def test_a_running_process_keeps_its_trace_and_a_killed_one_leaves_it_readable():
    env = os.environ | {"FALX_TRACE": "t.json"}
    with subprocess.Popen([BIN / "falx", *STORE, "--repeat", "10000000"], env=env) as process:
        try:
            while not Path("t.json").exists() or Path("t.json").stat().st_size < 200_000:
                assert process.poll() is None
                time.sleep(0.002)
            process.send_signal(19)
            assert_refused(STORE, "another process", "%r", status=1, env=env)
        finally:
            process.kill()
    # If the signal fell into a write, merging mends the end.
    falx("trace", "merge", "whole.json", "t.json")
    assert len(named("whole.json", "store")) > 500


def test_a_full_disk_ends_the_trace_and_not_the_program():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    env = {"FALX_TRACE": "t.json", "FALX_LOG": "debug"}
    assert "ends early" in falx(*STORE, "--repeat", 20000, env=env, preexec_fn=limit).stderr
    assert 1000 < len(named("t.json", "store")) < 20000


def test_the_summary_adds_up_each_kernel_and_draws_each_track():
    events = [
        {"ph": "M", "name": "process_name", "pid": 7, "tid": 0, "args": {"name": "app"}},
        {
            "ph": "M",
            "name": "thread_name",
            "pid": 7,
            "tid": 1,
            "args": {"name": "q", "device": "d"},
        },
        command("late", 9e9 + 4500, 1500),
        command("a", 9e9, 1000.001),
        command("a", 9e9 + 1001, 499),
        command("copy", 9e9 + 3000, 0.5, tid=2, cat="copy", args={"bytes": 1000, "problem": "x"}),
        command("wait", 0, 0.001, cat="wait"),
    ]
    summary = falx_json("trace", "summary", trace("t.json", events))
    assert (summary["span_ns"], summary["waits"], summary["cut_short"]) == (6_000_000, 1, False)
    assert [row["name"] for row in summary["commands"]] == ["late", "a", "copy"]
    assert summary["commands"][1] == {
        "name": "a",
        "kind": "kernel",
        "device": "d",
        "count": 2,
        "total_ns": 1_499_001,
        "min_ns": 499_000,
        "max_ns": 1_000_001,
        "bytes": 0,
        "problems": 0,
    }
    assert [track["busy_ns"] for track in summary["tracks"]] == [2_999_001, 500]
    text = falx("trace", "summary", "t.json", env={"LC_ALL": "C"}).stdout
    picture = text.split("|")[1]
    assert picture[:14] + picture[16:44] + picture[46:] == "#" * 14 + " " * 28 + "#" * 14
    assert all(part in text for part in ("50% busy", "2 GB/s", "1 failed or unfinished"))


def test_merging_puts_hosts_on_one_clock_and_keeps_processes_and_arrows_apart():
    def events(name):
        arrow = {"name": "event", "id": 1, "pid": 7, "tid": 1, "ts": 100.001}
        return [command(name, 100.001, 9.95), arrow | {"ph": "s"}, arrow | {"ph": "f"}]

    # b's wall clock was read later than a's, but they share a host. c's host started 5 s earlier.
    trace("a.json", events("a"), rank=1, boot="one", epoch_ns="1700000005000000001")
    trace("b.json", events("b"), rank=2, boot="one", epoch_ns="1700000005000000777")
    trace("c.json", events("c"), rank=0, boot="two", epoch_ns="1700000000000000000")
    falx("trace", "merge", "ab.json", "b.json", "a.json")
    for inputs in (["a.json", "b.json", "c.json"], ["c.json", "ab.json"]):
        assert falx("trace", "merge", "all.json", *inputs).stderr == ""
        found = [named("all.json", name)[0] for name in "cab"]
        assert [(event["pid"], event["ts"], event["dur"]) for event in found] == [
            (1, 100.001, 9.95),
            (2, 5000100.002, 9.95),
            (3, 5000100.002, 9.95),
        ]
        arrows = {(event["id"], event["pid"]) for event in named("all.json", "event")}
        assert len(arrows) == len(dict(arrows)) == 3


def test_merging_never_replaces_a_process_s_trace_or_leaves_half_a_file():
    before = Path(trace("a.json", [command("a", 1, 1)], epoch_ns="1")).read_text()
    trace("b.json", [], epoch_ns="1")
    write("bad.json", before[:-2] + ", 17, 18, 19, 20]}")
    assert_refused(["trace", "merge", "a.json", "b.json"], "would be lost")
    assert_refused(["trace", "merge", "a.json", "a.json", "b.json"], "both the output and an input")
    assert_refused(["trace", "merge", "new.json", "a.json", "bad.json"], "'bad.json' is damaged")
    assert_refused(["trace", "merge", "no/new.json", "a.json"], "cannot write", status=1)
    assert Path("a.json").read_text() == before


def test_a_trace_of_version_1_opens_however_it_was_saved_again():
    stored = load(FORMATS / "trace-1.json")
    expected = falx_json("trace", "summary", FORMATS / "trace-1.json")
    assert counts(FORMATS / "trace-1.json") == {"saxpy": 10, "fill": 1, "copy": 1}
    header_last = {"version": 2.5, "traceEvents": stored["traceEvents"]} | stored
    for text in (
        "\ufeff" + json.dumps(stored, indent=1).replace("\n", "\r\n"),
        json.dumps(header_last),
    ):
        assert falx_json("trace", "summary", write("t.json", text)) == expected
        assert falx("trace", "merge", "m.json", "t.json").stderr == ""
        assert falx_json("trace", "summary", "m.json") == expected
    write("t.json", json.dumps(stored["traceEvents"]))
    assert "stay as they are" in falx("trace", "merge", "m.json", "t.json").stderr


def test_a_trace_that_is_cut_anywhere_gives_its_whole_events():
    whole = (FORMATS / "trace-1.json").read_bytes()
    rng = random.Random(1)
    for _ in range(12):
        kept = whole[: rng.randrange(whole.index(b"[") + 1, len(whole) - 4)]
        write("t.json", kept + rng.choice([b"", b"\n"]))
        assert "cut short" in falx("trace", "merge", "m.json", "t.json").stderr
        lines = [line.rstrip(b",") for line in kept.split(b"\n")[1:]]
        count = sum(line.count(b"{") == line.count(b"}") > 0 for line in lines)
        *events, last = load("m.json")["traceEvents"]
        assert (len(events), last["name"]) == (count, "falx_missing")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("{}".encode("utf-16"), "UTF-8"),
        ('{"devices": []}', "traceEvents"),
        ('{"otherData": {"falx_trace": 2}, "traceEvents": []}', "later version"),
        (json.dumps([command("a", 1e300, 1)]), '"ts" is not a time'),
        (json.dumps([command("a", 1, "long")]), '"dur" is not a time'),
    ],
)
def test_what_is_no_trace_is_named(text, message):
    assert_refused(["trace", "summary", write("t.json", text)], "t.json", message)


def test_the_furthest_times_do_not_overflow():
    events = [command("a", ts, 2e15) for ts in (0, 2e15, -2e15) * 3]
    assert falx_json("trace", "summary", trace("t.json", events))["span_ns"] == 6 * 10**18
    assert "busy" in falx("trace", "summary", "t.json").stdout


@pytest.mark.parametrize("form", ["{}.0", "{}0e-1", "{}.000E+0"])
def test_an_integer_may_be_written_as_a_real(form):
    arrow = {"name": "event", "ph": "s", "id": 3, "pid": 7, "tid": 1, "ts": 1}
    events = [
        command("copy", 1, 2, args={"bytes": 16384}),
        command("copy", 2, 2, tid=2),
        command("copy", 3, 2, pid=8),
        arrow,
    ]
    whole = Path(trace("whole.json", events, rank=1, epoch_ns="5")).read_text()
    write("real.json", re.sub(r"(?<= )\d+", lambda found: form.format(found[0]), whole))
    summary = falx_json("trace", "summary", "real.json")
    assert summary == falx_json("trace", "summary", "whole.json")
    assert (summary["commands"][0]["bytes"], len(summary["tracks"])) == (16384, 3)
    for name in "whole", "real":
        falx("trace", "merge", f"all-{name}.json", f"{name}.json", f"{name}.json")
    assert load("all-real.json") == load("all-whole.json")
    assert len({event["id"] for event in named("all-real.json", "event")}) == 2


def test_a_count_that_is_not_whole_is_named():
    events = [command("copy", 1, 2, args={"bytes": 1.5})]
    assert_refused(["trace", "summary", trace("t.json", events)], '"bytes" is not a whole number')


def test_commands_that_were_left_out_are_told_also_after_merging():
    def missing(count):
        return {"ph": "M", "name": "falx_missing", "pid": 7, "tid": 0, "args": {"commands": count}}

    def told(path):
        summary = falx_json("trace", "summary", path)
        return summary["cut_short"], summary["missing_commands"]

    trace("whole.json", [command("a", 1, 1)], epoch_ns="1")
    trace("a.json", [missing(2), command("a", 1, 1), missing(3.0)], epoch_ns="1")
    write("b.json", json.dumps({"traceEvents": [missing(1)], "otherData": {"falx_trace": 1}}))
    assert [told(f"{name}.json") for name in ("whole", "a", "b")] == [
        (False, 0),
        (True, 5),
        (True, 1),
    ]
    assert "cut short" not in falx("trace", "summary", "whole.json").stdout
    assert "timeline lack 5 commands" in falx("trace", "summary", "a.json").stdout
    message = falx("trace", "merge", "all.json", "a.json", "whole.json", "b.json").stderr
    assert "'a.json' is cut short; it lacks 5 commands" in message
    assert told("all.json") == (True, 6)
    write("cut.json", Path("whole.json").read_text()[:-2])
    trace("killed.json", [command("a", 1, 1), missing(0)], epoch_ns="1")
    for name in "cut.json", "killed.json":
        assert told(name) == (True, 0)
        assert "may lack commands" in falx("trace", "summary", name).stdout
        assert f"'{name}' is cut short" in falx("trace", "merge", "all.json", name).stderr
        assert told("all.json") == (True, 0)


def test_numbers_may_be_texts():
    trace("t.json", [command("copy", "1", "2.5", args={"bytes": "16384"})])
    (row,) = falx_json("trace", "summary", "t.json")["commands"]
    assert (row["total_ns"], row["bytes"]) == (2500, 16384)


def test_ranges_are_summed_apart_from_commands():
    step = {"ph": "X", "cat": "range", "name": "step", "pid": 1, "tid": 9, "ts": 0, "dur": 5}
    kernel = step | {"cat": "kernel", "name": "k", "tid": 1, "dur": 2}
    events = [kernel, step, step]
    write("t.json", json.dumps({"otherData": {"falx_trace": 1}, "traceEvents": events}))
    summary = falx_json("trace", "summary", "t.json")
    assert [(row["name"], row["total_ns"]) for row in summary["ranges"]] == [("step", 10000)]
    assert [row["name"] for row in summary["commands"]] == ["k"]
    assert [track["busy_ns"] for track in summary["tracks"]] == [2000]
    assert falx("trace", "summary", "t.json").stdout.startswith("range ")
