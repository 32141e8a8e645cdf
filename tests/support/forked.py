"""Runs the command in a process of its own, forked from one that has imported the product.

That saves each test the start-up. Tests of start-up itself run `COMMAND` with `Repo.run`.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_STREAMS = ("stdin", "stdout", "stderr")
# The interpreter reads these as it starts.
_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ", "TMP")


def can_fork(added_variables):
    is_usual = not any(name.startswith(_READ_AT_START) for name in added_variables)
    return sys.platform == "linux" and is_usual


def run_forked(arguments, cwd, env, input):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.preloaded"])
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in _STREAMS]
        for file, text in zip(files, (input, "", ""), strict=True):
            file.write_bytes(text.encode(errors="replace"))
        process = context.Process(target=_command, args=(arguments, cwd, env, files))
        process.start()
        process.join(300)
        process.kill()
        output = (file.read_text("utf-8", "replace") for file in files[1:])
        return subprocess.CompletedProcess(arguments, process.exitcode, *output)


def _command(arguments, cwd, env, files):
    from checkyourself.__main__ import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, (name, file) in enumerate(zip(_STREAMS, files, strict=True)):
        os.dup2(os.open(file, os.O_RDWR), number)
        stream = open(number, "w" if number else "r", encoding="utf-8", closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
    sys.exit(main(arguments))
