"""`rakelight-cli`: everything that needs no display."""

import os
import sys
import traceback
from collections.abc import Sequence
from io import TextIOWrapper

ERROR, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit. No failure exits with Python's usual 1, which means that a part failed.

    So the commands are imported only here, and even a library's own wish to exit counts as an error.
    """
    code = ERROR
    try:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, TextIOWrapper):
                # A pipe on Windows would be in the local code page, which has no λ.
                chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
                stream.reconfigure(encoding=None if chosen else "utf-8", errors="replace")
        from rakelight.core.cli.commands import run

        code = run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        code = INTERRUPTED
    except SystemExit:  # as typer and rich raise when a pipe is closed
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        sys.exit(code)
