"""Compiles a program for every target, and checks its launches wherever they can run."""

import shutil

import numpy as np
from bundles import read_images
from conftest import KERNELS, call, devices, falx, falx_cc, falx_json, result, saved, write

HAS_GPU = "cuda:0" in devices(falx_json("ls"))


def spirv_device():
    for group in falx_json("ls")["platforms"]:
        for one in group["devices"] if group["backend"] == "opencl" else []:
            words = ["--device", one["selector"], "--kernel", "none"]
            done = falx("run", KERNELS.with_name("spirv_kernels.falx"), *words, status=2)
            if "no target" not in done.stderr:
                return one["selector"]
    return None


def word_for(index, argument):
    if isinstance(argument, bytes):
        argument = np.frombuffer(argument, np.uint8)
    is_array = isinstance(argument, np.ndarray)
    return f"{index}={saved(f'{index}.npy', argument) if is_array else argument}"


def assert_results(bundle, launches, device="native_cpu"):
    for launch in launches:
        words = [word_for(*one) for one in enumerate(launch.arguments, 1)]
        words += ["--device", device, "--global", launch.items, "--local", launch.group]
        words += [f"--kernel={launch.kernel}", f"out=zeros:{len(launch.expected)}"]
        assert list(result("out", bundle, *words)) == launch.expected, launch.kernel


def assert_right_everywhere(source, launches, *options, targets="cpu,ptx,gfx1100,spirv"):
    """Gives each target's code."""
    falx_cc(write("k.cl", source), "--target", targets, "-o", "k.falx", *options)
    images = read_images("k.falx")
    assert_results("k.falx", launches)
    if "ptx" in images and HAS_GPU:
        assert_results("k.falx", launches, "cuda:0")
    if "ptx" in images and shutil.which("ptxas"):
        call("ptxas", "-arch=sm_90", write("k.ptx", images["ptx"]), "-o", "k.cubin")
    if "spirv" in images:
        call("spirv-val", write("k.spv", images["spirv"]))
    return images
