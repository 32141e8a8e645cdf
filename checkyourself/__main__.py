"""The `checkyourself` command."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() != "utf-8":
        _restart_in_utf8_mode()
    # A scan keeps nearly all that it makes, so frequent collections only cost time, and so does
    # a last one as the process ends.
    gc.set_threshold(1_000_000, 2, 2)
    atexit.register(gc.freeze)
    # A parent can leave it ignored. Then no child can be waited for, and git never seems to fail.
    if sys.platform != "win32" and signal.getsignal(signal.SIGCHLD) is signal.SIG_IGN:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        # Imported here so that Ctrl-C during start-up is as quiet as at any other time.
        from checkyourself.interface.dispatch import dispatch

        return dispatch(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        return INTERRUPTED


def _restart_in_utf8_mode() -> None:
    """Paths are UTF-8 in any locale, or waivers, imports and finding ids would depend on it."""
    if not sys.flags.utf8_mode and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
