"""Starts the runtimes, each in a process of its own, and takes their times in turns."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from kernel_set import Job

HERE = Path(__file__).resolve().parent
# Long enough for a runtime's threads to stop spinning before the next one's turn.
SETTLING_SECONDS = 0.01


class BenchmarkError(Exception):
    pass


@dataclass(frozen=True)
class Runtime:
    name: str
    command: tuple[str | Path, ...]
    environment: dict[str, str] = field(default_factory=dict)
    preamble: tuple[Path, ...] = ()
    runs_kernels: bool = True


class Contestant:
    """A process that answers the requests that serve.c lists."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.process = subprocess.Popen(
            runtime.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | runtime.environment,
        )
        self.description = self.read_line()

    def read_line(self) -> str:
        assert self.process.stdout
        line: str = self.process.stdout.readline()
        if not line:
            raise BenchmarkError(f"{self.runtime.name} ended with status {self.process.wait()}")
        return line.strip()

    def ask(self, *words: object) -> float:
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        return float(self.read_line())

    def build(self, source: Path) -> float:
        return self.ask("build", *self.runtime.preamble, source)

    def close(self) -> None:
        self.process.communicate()


@contextmanager
def started(runtimes: Sequence[Runtime], source: Path | None) -> Iterator[list[Contestant]]:
    with ExitStack() as stack:
        contestants = []
        for runtime in runtimes:
            contestants.append(Contestant(runtime))
            stack.callback(contestants[-1].close)
            if source:
                contestants[-1].build(source)
        yield contestants


Samples = dict[str, list[float]]


def take_turns(turns: Mapping[str, Callable[[], float]], rounds: int, into: Samples) -> None:
    """Each sample follows a warm-up. The order turns round, so that no one is always first."""
    names = list(turns)
    for number in range(rounds):
        for name in names[number % len(names) :] + names[: number % len(names)]:
            time.sleep(SETTLING_SECONDS)
            turns[name]()
            sample = turns[name]()
            if sample >= 0:
                into.setdefault(name, []).append(sample)


def medians(samples: Samples) -> dict[str, float]:
    return {name: statistics.median(values) for name, values in samples.items()}


def write_plan(kernel: str, job: Job, folder: Path) -> list[object]:
    words: list[object] = ["plan", kernel, *job.global_size, *job.local]
    for number, arg in enumerate(job.args):
        if isinstance(arg, np.ndarray):
            arg.tofile(folder / f"argument{number}")
            words.append(f"a:{folder}/argument{number}")
        else:
            words.append(f"{'f' if isinstance(arg, float) else 'i'}:{arg}")
    return words


def check_result(contestant: Contestant, kernel: str, job: Job, folder: Path) -> None:
    """After the plan's first launch."""
    contestant.ask("save", folder / "result")
    if not job.is_right(np.fromfile(folder / "result", np.asarray(job.args[0]).dtype)):
        raise BenchmarkError(f"{contestant.runtime.name} has a wrong result for {kernel}")
