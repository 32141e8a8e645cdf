"""Times scan and gate against kingfisher on PATH. The repositories are copied, never changed."""

import argparse
import random
import re
import shutil
import statistics
import tempfile
from pathlib import Path

from checkyourself.languages.files import shipped
from checkyourself.project.paths import PYTHON, SCRIPT
from tests.benchmarks.process import OURS, race, run
from tests.support.projects import project_of
from tests.support.repos import Repo, clean_environment

KINGFISHER = ("kingfisher", "scan", ".", "--no-validate", "--no-update-check", "--redact")
KINGFISHER_FILES = (*KINGFISHER, "--git-history", "none", "--exclude", ".git")
_RETURN = re.compile(rb"(?m)^([ \t]+)return\b")


def copy_of(source, scratch):
    """A packed clone, as a user's would be."""
    home = scratch / "home"
    home.mkdir(exist_ok=True)
    repo = Repo(scratch / source.name, clean_environment(home))
    shutil.copytree(source, repo.path, symlinks=True)
    return repo


def edit_sources(repo, count, rng):
    """Stages a new statement inside one function of some source files, and no other edit."""
    repo.git("reset", "--hard", "--quiet")
    paths = repo.git("ls-files", "-z").split("\0")
    sources = [p for p in paths if p.endswith((*SCRIPT, *PYTHON))]
    sources = list(shipped(project_of(dict.fromkeys(sources, "")), sources))
    chosen = []
    for path in rng.sample(sources, len(sources)):
        text = (repo.path / path).read_bytes()
        if len(chosen) < count and (returns := list(_RETURN.finditer(text))):
            at = rng.choice(returns)
            line = at[1] + (b"print(1)\n" if path.endswith(PYTHON) else b"console.log(1);\n")
            (repo.path / path).write_bytes(text[: at.start()] + line + text[at.start() :])
            chosen.append(path)
    repo.git("add", "--", *chosen)


def measure(repo, options):
    """Yields each job's name and its race."""
    rng, cache = random.Random(options.seed), Path(repo.env["HOME"], ".cache", "checkyourself")
    scans = (*OURS, "scan"), KINGFISHER_FILES
    hooks = (*OURS, "gate", "--staged"), (*KINGFISHER, "--staged")
    run(KINGFISHER_FILES, repo.path, repo.env)  # It compiles its rules once.
    jobs = {
        "scan, cold": (scans, 1, lambda: shutil.rmtree(cache, ignore_errors=True)),
        "scan, warm, 1 edit": (scans, options.rounds, lambda: edit_sources(repo, 1, rng)),
        "hook, warm, 5 edits": (hooks, options.rounds, lambda: edit_sources(repo, 5, rng)),
    }
    for job, (commands, rounds, before) in jobs.items():
        yield job, race(*commands, repo.path, rounds, repo.env, before)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1, help="chooses the files to edit")
    options = parser.parse_args()
    jobs = {}
    with tempfile.TemporaryDirectory() as scratch:
        for source in options.repositories:
            repo = copy_of(source.resolve(), Path(scratch))
            for job, result in measure(repo, options):
                jobs.setdefault(job, []).append(result)
                times = f"{result.first:.2f} s / {result.second:.2f} s = {result.ratio:.2f}"
                print(f"{source.name:36} {job:28} {times}  {result.megabytes:.0f} MB", flush=True)
            shutil.rmtree(repo.path)
    for job, results in jobs.items():
        ratios = [result.ratio for result in results]
        peak = max(result.megabytes for result in results)
        print(
            f"{job}: median {statistics.median(ratios):.2f}, worst {max(ratios):.2f}, {peak:.0f} MB"
        )


if __name__ == "__main__":
    main()
