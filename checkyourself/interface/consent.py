"""The runtime gate: a command that can change something beyond this machine asks first."""

import os
import sys
from typing import get_args

from checkyourself.interface.declaration import Command
from checkyourself.interface.streams import is_terminal, write_message
from checkyourself.interface.tool import ASSUME_YES
from checkyourself.model.commands import Effect
from checkyourself.model.errors import UserError

_LADDER = get_args(Effect)


def needs_consent(effect: str) -> bool:
    return _LADDER.index(effect) >= _LADDER.index("remote_write")


def require_consent(command: Command) -> None:
    if not needs_consent(command.effect) or os.environ.get(ASSUME_YES) == "1":
        return
    warning = f"'{command.name}' can change things beyond this machine (effect: {command.effect})."
    if not (is_terminal(sys.stdin) and is_terminal(sys.stderr)):
        raise UserError(
            f"{warning} Run it at a terminal, or set {ASSUME_YES}=1 to allow it.", "not-confirmed"
        )
    write_message(f"{warning} Go on? [y/N] ")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise UserError("Not confirmed, so nothing was done.", "not-confirmed")
