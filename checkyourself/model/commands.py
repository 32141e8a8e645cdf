"""The words in which commands are declared, and in which their descriptions are checked."""

from typing import Literal

CORDON_VERSION = 4

Effect = Literal["read", "local_write", "vault_write", "remote_write", "deploy"]
"""The most that a command can do, from least to most. From `remote_write` up it asks first."""

Kind = Literal["flag", "choice", "integer", "text", "ref", "project", "document", "file"]
"""What an argument takes."""
