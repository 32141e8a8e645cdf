"""What some systems lack. A test that meets one of these there is skipped, with the reason."""

import re
import sys

import pytest

WINDOWS = sys.platform == "win32"


def skip_on_windows(reason):
    if WINDOWS:
        pytest.skip(f"Windows {reason}")


def needs_shell():
    skip_on_windows("has no POSIX shell")


def needs_symlinks():
    skip_on_windows("makes symlinks only with a privilege, and git may store them as files")


def needs_file_name(name):
    if re.search(r'[<>:"|?*\\\x00-\x1f]|[. ](?:/|$)', name):
        skip_on_windows(f"forbids the file name {name!a}")
    if sys.platform != "linux" and re.search(r"[\ud800-\udfff]", name):
        pytest.skip("Only Linux has file names that are not UTF-8")
