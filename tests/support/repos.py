"""Real git repositories in temporary folders, and the real command run on them."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.forked import can_fork, run_forked
from tests.support.systems import needs_file_name, needs_shell

ROOT = Path(__file__).parent.parent.parent
COMMAND = (sys.executable, "-m", "checkyourself")


def clean_environment(home):
    """The machine's environment, less whatever would tell git or the product where it runs."""
    hidden = ("GIT_", "GITHUB_", "INPUT_", "PRE_COMMIT", "CHECKYOURSELF_", "XDG_", "NO_COLOR")
    env = {k: v for k, v in os.environ.items() if not k.startswith(hidden)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # Each run would compile the package again.
    env.pop("PYTHONUTF8", None)
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Dev", f"GIT_{role}_EMAIL": "dev@example.invalid"}
    return env | {"HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1", "PYTHONPATH": str(ROOT)}


class Repo:
    def __init__(self, path, env):
        self.path = Path(path)
        self.env = dict(env)

    @classmethod
    def create(cls, path, env, *options):
        """An empty repository on `main`."""
        Path(path).mkdir(parents=True)
        repo = cls(path, env)
        repo.git("init", "--initial-branch=main", *options)
        return repo

    def run(self, *argv, env=None, input="", cwd=""):
        if argv[0] in ("sh", "bash"):
            needs_shell()
        return subprocess.run(
            list(map(str, argv)),
            cwd=self.path / cwd,
            env=self.env | (env or {}),
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )

    def git(self, *args):
        done = self.run("git", *args)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Writes text or bytes; None deletes."""
        for name, content in files.items():
            needs_file_name(name)
            target = self.path / name
            if content is None:
                target.unlink()
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def change(self, files):
        """Starts the branch `feature` with one commit."""
        self.git("switch", "--create", "feature")
        return self.commit(files)

    def cli(self, *args, env=None, input="", cwd=""):
        whole = self.env | (env or {})
        added = whole.items() - clean_environment("").items()
        if can_fork(name for name, _ in added):
            return run_forked(list(map(str, args)), self.path / cwd, whole, input)
        return self.run(*COMMAND, *args, env=env, input=input, cwd=cwd)

    def json(self, *args, **options):
        """The JSON result of a command that ran, whatever its verdict."""
        done = self.cli(*args, "--format", "json", **options)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)
