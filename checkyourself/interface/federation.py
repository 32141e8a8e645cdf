"""Joins this tool's Cordon document with those of programs that the user names."""

import json
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from checkyourself.interface.cordon import HEADER, name_breaches
from checkyourself.interface.failures import safe_text
from checkyourself.interface.tool import NAME
from checkyourself.model.programs import find_program

TIMEOUT_SECONDS = 5.0
MAX_OUTPUT_BYTES = 8 * 1024 * 1024

ShapeCheck = Callable[[object], str]
"""Says what is wrong with a document's shape, or nothing."""


class _Unusable(Exception):
    """What a program did in place of describing itself."""


def federate(ours: Mapping[str, Any], programs: Iterable[str], check: ShapeCheck) -> dict[str, Any]:
    """A program that is not installed adds nothing. One that fails is listed with the reason."""
    endings = os.environ.get("PATHEXT") or ".exe"
    installed = {path: n for n in programs if (path := find_program(n, os.environ, endings))}
    owners = {ours["order"]: ours["name"]}
    siblings = []
    for path, name in installed.items():
        try:
            sibling = _description(path, check)
            if sibling["order"] in owners:
                order = sibling["order"]
                raise _Unusable(f"gave the order {order}, which {owners[order]} already has")
            owners[sibling["order"]] = sibling["name"]
        except _Unusable as reason:
            error = safe_text(f"`{name} --describe` {reason}.")
            sibling = {"ok": False, "name": safe_text(name), "error": error}
        siblings.append(sibling)
    ok = all(sibling["ok"] for sibling in siblings)
    return {**HEADER, "ok": ok, "repo": NAME, "tools": [ours], "siblings": siblings}


def _description(path: str, check: ShapeCheck) -> dict[str, Any]:
    try:
        document: dict[str, Any] = json.loads(_output(path))
        breach = check(document) or next(name_breaches(document), "")
    except OSError as error:
        raise _Unusable(f"could not start: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise _Unusable("did not print JSON") from error
    if breach:
        raise _Unusable(f"is not Cordon v4: {breach}")
    return document


def _output(path: str) -> bytes:
    process = subprocess.Popen(
        [path, "--describe"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    output = bytearray()

    def collect() -> None:
        assert process.stdout
        with process.stdout:
            output.extend(process.stdout.read(MAX_OUTPUT_BYTES + 1))
        process.wait()

    # `communicate` has a time limit too, but would hold any amount of output.
    reader = threading.Thread(target=collect, daemon=True)
    reader.start()
    try:
        reader.join(TIMEOUT_SECONDS)
        finished = not reader.is_alive()
    finally:
        if reader.is_alive():
            _kill(process)
    if len(output) > MAX_OUTPUT_BYTES:
        raise _Unusable(f"printed more than {MAX_OUTPUT_BYTES >> 20} MB")
    if not finished:
        raise _Unusable(f"did not finish in {TIMEOUT_SECONDS:g} seconds")
    if process.returncode:
        raise _Unusable(f"exited with {process.returncode}")
    return bytes(output)


def _kill(process: subprocess.Popen[bytes]) -> None:
    """Ends the program and, where the system has process groups, whatever it started."""
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
