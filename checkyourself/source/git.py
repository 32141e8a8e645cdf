"""Runs git. Only plumbing commands are used, so no filter, hook or pager of the user's runs."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from checkyourself.model.errors import UserError
from checkyourself.model.programs import find_program

# A file-system monitor is a program named in the config, and a replacement ref could make an
# object look like another. A lazy fetch would use the network.
_OPTIONS = ("--no-replace-objects", "--no-optional-locks", "-c", "core.fsmonitor=false")
_ENVIRONMENT = {"LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
# Git gives these to a hook relative to the folder that the hook starts in.
_PATH_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
_OBJECT_ID = re.compile(r"[0-9a-f]{40}([0-9a-f]{24})?")


class Git:
    """Git, run in one folder with one environment."""

    def __init__(self, folder: Path, env: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.env = {**(os.environ if env is None else env), **_ENVIRONMENT}
        for name in _PATH_VARIABLES:
            if self.env.get(name):
                self.env[name] = os.path.abspath(self.env[name])
        if "GIT_DIR" in self.env:
            self.env.setdefault("GIT_WORK_TREE", os.getcwd())

    def start(self, *args: str, stderr: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        if not (program := find_program("git", self.env)):
            message = "git is not installed, or not on PATH. Install git and run this again."
            raise UserError(message, "git-missing")
        return subprocess.Popen(
            [program, *_OPTIONS, *args],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        with self.start(*args) as process:
            try:
                stdout, stderr = process.communicate(stdin)
            except BaseException:
                process.kill()
                raise
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if done.returncode:
            raise failure(args[0], done.stderr)
        return done.stdout

    def ask(self, *args: str) -> str | None:
        """The answer of a command that exits 1 for "there is none"."""
        done = self.attempt(*args)
        if done.returncode not in (0, 1):
            raise failure(args[0], done.stderr)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def commit(self, ref: str) -> str | None:
        """The commit that `ref` names, if this repository has it."""
        done = self.attempt("rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if done.returncode < 0:
            raise failure("rev-parse", done.stderr)
        found = done.stdout.decode().strip()
        return found if _OBJECT_ID.fullmatch(found) else None

    def parents(self, commit: str) -> list[str]:
        """A commit's parents, even where a shallow clone hides them."""
        header = self.run("cat-file", "commit", commit).split(b"\n\n", 1)[0]
        return [line[7:].decode() for line in header.split(b"\n") if line.startswith(b"parent ")]


def failure(command: str, stderr: bytes) -> UserError:
    lines = stderr.decode(errors="replace").strip().splitlines()
    said = lines[-1].removeprefix("fatal: ").rstrip(".") if lines else "it stopped with no message"
    return UserError(
        f"git {command} failed: {said}. Check the repository with `git fsck` and run this again.",
        "git-failed",
    )
