"""Shows how time and memory grow with ten times the work."""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks import workloads
from tests.benchmarks.process import OURS, run
from tests.support.repos import Repo, clean_environment

SIZES = {"files": 10_000, "commits": 500, "handlers": 500, "routes": 300, "exports": 300}
SIZES |= {"migrations": 500, "findings": 5_000}


def measure(kind, count, rounds):
    with tempfile.TemporaryDirectory() as scratch:
        repo = Repo.create(Path(scratch) / "repo", clean_environment(scratch))
        repo.commit({"README.md": "# Demo\n"})
        command = (*OURS, *getattr(workloads, kind)(repo, count), "--no-cache")
        runs = sorted(run(command, repo.path, repo.env) for _ in range(rounds))
    if (median := runs[rounds // 2]).exit_code not in (0, 1):
        raise SystemExit(median.output)
    return median


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for kind in options.only:
        count = SIZES[kind]
        small, large = (measure(kind, size, options.rounds) for size in (count, count * 10))
        print(
            f"{kind}: {count:,} in {small.seconds:.2f} s, {count * 10:,} in {large.seconds:.2f} s "
            f"({large.seconds / small.seconds:.1f} times) and {large.megabytes:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
