"""Runs piglit's OpenCL execution tests through `falx run`, from where Debian installs them."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from cases import mismatches, parse_argument, read_file

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from bundles import read_images

# piglit passes these, as it ignores what lies outside a buffer and accepts anything for NaN.
FAULTY = {
    "amdgcn-f32-inline-immediates.cl": "expects a denormal to be flushed",
    "builtin-float-copysign-1.0.generated.cl": "expects copysign(-4, NaN) to be NaN, not 4",
    "builtin-float-fmod-1.0.generated.cl": "expects fmod(3, inf) to be NaN, not 3",
    "builtin-float-lgamma-1.0.generated.cl": "expects lgamma(0) to be NaN, not inf",
    "builtin-float-lgamma_r-1.0.generated.cl": "expects lgamma_r(0) to be NaN, not inf",
    "builtin-float-pow-1.0.generated.cl": "expects pow(2147483647, -inf) to be inf, not 0",
    "builtin-float-tgamma-1.0.generated.cl": "expects tgamma(0) to be NaN, not inf",
    "clz-optimizations.cl": "writes past a buffer",
    "constant-load.cl": "gives an int2 parameter a buffer of one int",
    "fdiv-modifiers-f32.cl": "expects 4 / 0 to be NaN, not inf",
    "fdiv-modifiers-f64.cl": "expects 4 / 0 to be NaN, not inf",
    "program-tester-check-local-size-test-should-skip.cl": "asks for a range that is too large",
    "pyrit-wpa-psk.cl": "writes past a buffer",
}
# These give the right results, but the checked mode finds their bugs.
FOUND = {"bswap.cl": "launches 24 work-items on buffers of 8"}


def find_files(root):
    folders = [root / "tests/cl/program/execute", root / "generated_tests/cl"]
    paths = (path for folder in folders for path in sorted(folder.rglob("*")))
    return [path for path in paths if path.suffix in (".cl", ".program_test")]


def reason_to_skip(settings, cases):
    if not cases:
        return "has no cases"
    if "need_image_support" in settings:
        return "needs images"
    if "device_regex" in settings:
        return "is for AMD's GPUs only"
    if any(set(case.sizes("global_offset", "0")) - set("0,") for case in cases):
        return "needs a global offset"
    return None


def run(command):
    return subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)


def validate_spirv(bundle, folder):
    """Gives spirv-val's complaint, or None."""
    code = read_images(bundle).get("spirv")
    if code is None:
        return None
    (folder / "k.spv").write_bytes(code)
    done = run(["spirv-val", folder / "k.spv"])
    return done.stderr if done.returncode else None


class Runner:
    def __init__(self, options):
        self.options = options

    def compile(self, path, settings, folder):
        """Gives the bundle, and the compiler's log if it failed."""
        name = "-".join(path.relative_to(self.options.root).parts) + ".falx"
        bundle = (self.options.bundles or folder) / name
        if bundle.exists():
            return bundle, None
        source = path.parent / settings.get("program_source_file", path.name)
        is_later = int(settings.get("clc_version_min", 10)) >= 20
        done = run(
            [self.options.bin / "falx-cc", source, "-o", bundle, "--target", self.options.target]
            + ["-cl-std=CL2.0"] * is_later
            + ["-g"] * self.options.check
            + ["--options", settings.get("build_options", "")]
        )
        return bundle, done.stderr if done.returncode else None

    def launch(self, bundle, case, arguments, saved, folder):
        """piglit passes untyped bytes, so where falx names the type it needs, that is used."""
        views, local = {}, {index for index, one in arguments.items() if one.is_null}
        while True:
            command = [self.options.bin / "falx", "run", bundle, "--device", self.options.device]
            command += ["--kernel", case.settings["kernel_name"], "--repeat=1"]
            command += ["--check"] * self.options.check
            command += ["--global", case.sizes("global_size", "1 1 1")]
            command += ["--local", case.sizes("local_size", "0 0 0")]
            for index, one in arguments.items():
                path = folder / f"{index}.npy"
                np.save(path, one.values.ravel().view(views.get(index, one.values.dtype)))
                value = f"local:{one.values.nbytes}" if index in local else path
                command.append(f"{index}={value}")
            for index in saved:
                command += ["--save", f"{index}={folder}/{index}.npy"]
            done = run(command)
            needs = re.search(r"argument (\d+).* and needs (\w+);", done.stderr)
            not_local = re.search(r"argument (\d+).* got local memory", done.stderr)
            if needs and int(needs[1]) not in views:
                views[int(needs[1])] = needs[2]
            elif not_local:
                local.remove(int(not_local[1]))
            else:
                return done

    def check(self, bundle, case, folder):
        """Gives what went wrong, or None."""
        expected = [parse_argument(text) for text in case.outputs]
        arguments = {one.index: one for one in map(parse_argument, case.outputs)}
        for one in arguments.values():
            # What the kernel leaves unwritten must not pass by chance.
            one.values.view("u1")[:] ^= 0x5A
        arguments |= {one.index: one for one in map(parse_argument, case.inputs)}
        done = self.launch(bundle, case, arguments, [one.index for one in expected], folder)
        if done.returncode:
            return done.stderr.strip()
        for one in expected:
            got = np.load(folder / f"{one.index}.npy").view(one.values.dtype)
            got = got[: one.values.size].reshape(one.values.shape)
            wrong = np.argwhere(mismatches(got, one))
            if len(wrong):
                at = tuple(wrong[0])
                return f"argument {one.index} at {at} is {got[at]!r}, not {one.values[at]!r}"
        return None

    def test(self, path):
        """Gives the outcome, the number of cases run, and lines to print."""
        settings, cases = read_file(path)
        faulty = FAULTY | FOUND if self.options.check else FAULTY
        reason = faulty.get(path.name) or reason_to_skip(settings, cases)
        if reason:
            return "skipped", 0, [f"skipped {path.name}: it {reason}"]
        cases = cases if self.options.cases is None else cases[::-1][: self.options.cases]
        with tempfile.TemporaryDirectory() as name:
            bundle, log = self.compile(path, settings, Path(name))
            if log is None:
                log = validate_spirv(bundle, Path(name))
            if log is not None:
                return "failed", 0, [f"FAILED {path.name}: {log}"]
            faults = [(case, self.check(bundle, case, Path(name))) for case in cases]
        lines = [
            f"FAILED {path.name}, '{case.settings.get('name')}': {fault}"
            for case, fault in faults
            if fault
        ]
        return "failed" if lines else "passed", len(cases), lines


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    installed = next(Path("/usr/lib").glob("*/piglit"), Path("/usr/lib/piglit"))
    parser.add_argument("bin", type=Path, help="the folder with falx and falx-cc")
    parser.add_argument("--root", type=Path, default=installed, help="piglit's folder")
    parser.add_argument("--device", default="native_cpu")
    parser.add_argument("--target", default="cpu", help="falx-cc's targets")
    parser.add_argument("--bundles", type=Path, help="keep bundles here, and use those found here")
    parser.add_argument("--check", action="store_true", help="run in the checked mode")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth file")
    parser.add_argument(
        "--cases", type=int, help="take only a file's last N cases; 0 just compiles"
    )
    parser.add_argument("--match", default="", help="take only files with this in their name")
    return parser.parse_args()


def main():
    options = parse_options()
    paths = [path for path in find_files(options.root) if options.match in path.name]
    if not paths:
        sys.exit(f"no piglit tests in {options.root}; install the package piglit")
    totals, case_count = {"passed": 0, "failed": 0, "skipped": 0}, 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for outcome, cases, lines in pool.map(Runner(options).test, paths[:: options.every]):
            totals[outcome] += 1
            case_count += cases
            for line in lines:
                print(line, flush=True)
    print(f"{case_count} cases ran on {options.device}")
    print("files: " + ", ".join(f"{count} {outcome}" for outcome, count in totals.items()))
    sys.exit(1 if totals["failed"] or not totals["passed"] else 0)


if __name__ == "__main__":
    main()
