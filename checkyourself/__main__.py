"""The `checkyourself` command."""

import atexit
import gc
import signal
import sys
from collections.abc import Sequence

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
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


if __name__ == "__main__":
    sys.exit(main())
