"""The entry point of the self-contained app."""

import os
import sys

from photoanno.cli.main import main

if sys.platform == "linux":
    # The file manager and other programs that we start must load the system's libraries, not the bundle's.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # So our own worker processes set the path up again.

main()
