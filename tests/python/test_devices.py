import json
import sys
from pathlib import Path

import falx
import pytest
from conftest import KERNELS, kernel, needs_compiler, python, run

COMMANDS = Path(sys.executable).parent


def test_devices_are_those_that_the_command_lists():
    listing = json.loads(run([COMMANDS / "falx", "ls", "--json"]).stdout)
    listed = [device for platform in listing["platforms"] for device in platform["devices"]]
    keys = ["selector", "name", "type", "index", "num_compute_units", "max_work_group_size"]
    assert [[getattr(device, key) for key in keys] for device in falx.devices()] == [
        [device[key] for key in keys] for device in listed
    ]


def test_index_and_selector_lead_back_to_the_device():
    for device in falx.devices():
        assert device.platform.device_at_index(device.index) == device
        assert {falx.device(device.selector), device} == {device}
        assert device in device.platform.default_context.devices
        assert device.backend == device.platform.backend
        assert device.parent is None
        assert device.selector in repr(device)


def test_a_part_has_a_parent_and_no_index():
    host = falx.device("native_cpu")
    parts = host.partition(host.num_compute_units)
    assert [(part.parent, part.num_compute_units) for part in parts] == [(host, 1)] * len(parts)
    with pytest.raises(falx.InvalidError, match="sub-device"):
        _ = parts[0].index
    with pytest.raises(falx.Error):
        host.partition(2**40)


def test_aspects_go_by_name():
    host = falx.device("native_cpu")
    assert host.has("fp64")
    assert host.platform.has("per_event_profiling")
    with pytest.raises(falx.InvalidError, match="fp65.*fp64"):
        host.has("fp65")


def test_facts_go_by_name():
    host = falx.device("native_cpu")
    assert host.query("address_bits") == 64
    assert max(host.sub_group_sizes) == host.default_sub_group_size == 32
    assert 0 < host.free_memory() <= host.global_mem_size
    with pytest.raises(falx.NotSupportedError, match="memory_bus_bits"):
        host.query("memory_bus_bits")
    with pytest.raises(falx.InvalidError, match="clock.*clock_mhz"):
        host.query("clock")


def test_ranks_spread_over_the_devices(cuda):
    gpus = cuda.device.platform.devices
    code = python("print(falx.device('cuda', for_local_rank=True).selector)")
    assert run(code, LOCAL_RANK="1").stdout.strip() == gpus[1 % len(gpus)].selector


def test_an_error_is_also_of_pythons_kind_and_has_the_librarys_message(cpu):
    with pytest.raises(LookupError, match="native_cpu:0") as caught:
        falx.device("native_cpu:7")
    assert isinstance(caught.value, falx.NotFoundError)
    with pytest.raises(MemoryError) as caught:
        cpu.empty(2**60, "uint8")
    assert isinstance(caught.value, falx.Error)
    with pytest.raises(falx.NotFoundError, match="saxpy"):
        kernel(cpu, "saxpi")
    with pytest.raises(falx.Error, match="absent.cl"):
        cpu.program(path="absent.cl")


def test_a_context_of_its_own_keeps_its_events(queue):
    context = falx.Context(queue.device)
    other = falx.Queue(context=context)
    assert (other.device, other.context) == (queue.device, context)
    assert context != queue.context
    event = context.event()
    other.signal(event)
    queue.wait_event(event)
    with pytest.raises(falx.InvalidError, match="another context"):
        queue.signal(event)
    with pytest.raises(falx.InvalidError, match="another context"):
        queue.fill(queue.empty(1), 0, signal=event)


def test_a_program_maps_names_to_kernels_that_outlive_it(cpu):
    program = cpu.program(image=KERNELS.read_bytes())
    assert "saxpy" in program
    assert len(program) == len(set(program))
    saxpy, shaped = program["saxpy"], program["shaped"]
    del program
    assert [(p.name, p.kind, p.read_only) for p in saxpy.params[1:3]] == [
        ("x", "pointer", True),
        ("y", "pointer", False),
    ]
    assert (saxpy.required_local_size, shaped.required_local_size) == (None, (4, 2, 1))
    assert saxpy.max_resident_groups(cpu, 64) >= 1


@needs_compiler
def test_source_is_built_with_options_and_an_error_has_the_log(cpu):
    source = "kernel void put(global int *out) { *out = VALUE; }"
    out = cpu.zeros(1, "int32")
    cpu.launch(cpu.program(source=source, options="-DVALUE=9")["put"], out, global_size=1)
    assert out.numpy()[0] == 9
    with pytest.raises(falx.BuildError, match="undeclared identifier 'VALUE'"):
        cpu.program(source=source)


def test_a_compiler_that_lacks_its_libraries_says_what_to_install():
    compiler = Path("falx-cc").resolve()
    said = "libLLVM.so: cannot open shared object file: No such file or directory"
    compiler.write_text(f"#!/bin/sh\necho '{said}' >&2\nexit 127\n")
    compiler.chmod(0o755)
    code = python("falx.Queue('native_cpu').program(source='kernel void f(void) {}')")
    message = run(code, status=1, FALX_CC=str(compiler)).stderr
    assert f"BuildError: {said}" in message
    assert "install clang-22" in message


@pytest.mark.parametrize(
    "call",
    [
        lambda q: falx.Queue(3),
        lambda q: falx.Queue(context=q),
        lambda q: falx.Context([q]),
        lambda q: falx.Event(),
        lambda q: falx.Kernel(),
        lambda q: falx.Array(),
        lambda q: q.program(),
        lambda q: q.program(path=KERNELS, source=""),
        lambda q: q.program(path=KERNELS, language="cuda"),
        lambda q: q.program(path=KERNELS)[0],
        lambda q: q.signal(None),
        lambda q: q.wait_event(q),
        lambda q: q.wait("soon"),
        lambda q: q.event().elapsed_ns(q),
        lambda q: q.host_task(),
        lambda q: q.host_task(3),
        lambda q: q.host_task(print, after=3),
        lambda q: q.launch("store", global_size=1),
        lambda q: q.empty(1.5),
    ],
)
def test_a_value_of_the_wrong_type_is_a_type_error(cpu, call):
    with pytest.raises(TypeError):
        call(cpu)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda q: q.program(source="", language="metal"), "metal.*opencl"),
        (lambda q: q.program(source="a\0b"), "null"),
        (lambda q: q.wait(-1), "timeout"),
        (lambda q: q.wait(float("nan")), "timeout"),
        (lambda q: q.empty(-1), "shape"),
        (lambda q: q.empty(1, "float"), "float32"),
        (lambda q: q.empty(1, memory="gpu"), "device"),
        (lambda q: falx.LocalMemory(-1), "nbytes"),
    ],
)
def test_a_senseless_value_is_a_value_error(cpu, call, message):
    with pytest.raises(ValueError, match=message):
        call(cpu)
