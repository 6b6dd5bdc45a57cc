"""`plaquecp` and `python -m plaquecp`."""

import signal
import sys

from plaquecp.pipeline.workers import start_ahead


def main() -> None:
    """Run the command. For `extract`, a worker loads its libraries while the options are read."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        if sys.argv[1:2] == ["extract"] and {"-h", "--help", "--scheduler"}.isdisjoint(sys.argv):
            start_ahead("plaquecp.pipeline.rows")
        from plaquecp.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
