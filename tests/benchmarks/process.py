"""Times whole processes."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

OURS = (str(Path(sys.executable).with_name("checkyourself")),)
OFFLINE = ("unshare", "-n" if os.geteuid() == 0 else "-rn")


class Run(NamedTuple):
    seconds: float
    # The resident peak of the largest process.
    megabytes: float
    exit_code: int
    output: str


def run(argv, folder, env=None, *, most_seconds=600, most_megabytes=None):
    """Runs a command with no network, under caps on processor time and memory."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))
        if most_megabytes:
            resource.setrlimit(resource.RLIMIT_DATA, (most_megabytes * 2**20,) * 2)

    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            [*OFFLINE, *map(str, argv)],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            preexec_fn=cap,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read(4000).decode(errors="replace")
    return Run(seconds, usage.ru_maxrss / 1024, process.returncode, text)


class Race(NamedTuple):
    first: float
    second: float
    ratio: float
    # Of the first command's largest process.
    megabytes: float


def race(first, second, folder, rounds, env=None, before=lambda: None):
    """Medians of two commands run in turn. `before` sets each round up."""
    pairs = []
    for _ in range(rounds):
        before()
        pairs.append((run(first, folder, env), run(second, folder, env)))
    for done in pairs[0]:
        # A peer says "findings" with an exit code of 200 or more.
        if 1 < done.exit_code < 200 or done.exit_code < 0:
            raise SystemExit(f"A command failed in {folder}:\n{done.output}")
    return Race(
        statistics.median(a.seconds for a, _ in pairs),
        statistics.median(b.seconds for _, b in pairs),
        statistics.median(a.seconds / b.seconds for a, b in pairs),
        max(a.megabytes for a, _ in pairs),
    )
