"""Times scan and gate against peers on PATH. The repositories are copied, never changed."""

import argparse
import json
import random
import shutil
import statistics
import tempfile
from pathlib import Path

from checkyourself.languages.files import shipped
from checkyourself.project.paths import PYTHON, SCRIPT
from tests.benchmarks.process import OURS, race
from tests.support.projects import project_of
from tests.support.repos import Repo, clean_environment

KINGFISHER = ("kingfisher", "scan", ".", "--no-validate", "--no-update-check", "--redact")
KINGFISHER_FILES = (*KINGFISHER, "--git-history", "none", "--exclude", ".git")
SEMGREP = ("semgrep", "scan", "--metrics=off", "--disable-version-check", "--oss-only", "-q")
# Three small rules, so that semgrep parses the same languages and little else.
SEMGREP_RULES = [
    {"id": "script", "languages": ["javascript", "typescript"], "pattern": "eval(...)"},
    {"id": "python", "languages": ["python"], "pattern": "eval(...)"},
    {"id": "token", "languages": ["regex"], "pattern-regex": r"sk_live_\w{24}"},
]


def copy_of(source, scratch):
    """A packed clone, as a user's would be."""
    home = scratch / "home"
    home.mkdir(exist_ok=True)
    repo = Repo(scratch / source.name, clean_environment(home))
    shutil.copytree(source, repo.path, symlinks=True)
    return repo


def edit_sources(repo, count, seed):
    """Stages an edit inside one definition of some source files, drawn at random."""
    paths = repo.git("ls-files", "-z").split("\0")
    sources = [p for p in paths if p.endswith((*SCRIPT, *PYTHON))]
    sources = list(shipped(project_of(dict.fromkeys(sources, "")), sources))
    chosen = random.Random(seed).sample(sources, min(count, len(sources)))
    for path in chosen:
        lines = (repo.path / path).read_bytes().split(b"\n")
        indented = [n for n, line in enumerate(lines) if line.startswith((b"  ", b"\t"))] or [0]
        lines[indented[len(indented) // 2]] += b" "
        (repo.path / path).write_bytes(b"\n".join(lines))
    repo.git("add", "--", *chosen)


def measure(repo, options, scratch):
    """Yields each job's name and its race."""
    scan, rounds = (*OURS, "scan"), options.rounds
    yield "scan / kingfisher", race(scan, KINGFISHER_FILES, repo.path, rounds, repo.env)
    if options.semgrep:
        rules = [rule | {"message": "Found", "severity": "ERROR"} for rule in SEMGREP_RULES]
        (scratch / "rules.yml").write_text(json.dumps({"rules": rules}))
        semgrep = (*SEMGREP, f"--config={scratch / 'rules.yml'}")
        yield "scan / semgrep", race(scan, semgrep, repo.path, 1, repo.env)

    edit_sources(repo, 5, options.seed)
    staged = (*OURS, "gate", "--staged"), (*KINGFISHER, "--staged")
    yield "gate --staged / kingfisher", race(*staged, repo.path, rounds, repo.env)

    repo.git("restore", "--staged", "--worktree", "--", *changed(repo))
    edit_sources(repo, 20, options.seed)
    repo.git("commit", "--no-verify", "--message=Change")
    yield "gate --base / scan", race((*OURS, "gate", "--base=HEAD~"), scan, repo.path, rounds)


def changed(repo):
    return repo.git("diff", "--cached", "--name-only", "-z").split("\0")[:-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1, help="chooses the files to edit")
    parser.add_argument("--semgrep", action="store_true", help="time semgrep too")
    options = parser.parse_args()
    jobs = {}
    with tempfile.TemporaryDirectory() as scratch:
        for source in options.repositories:
            repo = copy_of(source.resolve(), Path(scratch))
            for job, result in measure(repo, options, Path(scratch)):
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
