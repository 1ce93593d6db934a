"""The `cellarium` command."""

import signal
import sys

from . import _native


def main() -> int:
    # The program has its own answer to Ctrl-C.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["cellarium", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
