"""Opens the window. Qt is imported only once it is known that it can start."""

import sys
from pathlib import Path

from photoanno.ui.startup import system


def launch(catalog: Path, model: str | None, paths: list[Path]) -> int:
    """Returns the exit status."""
    if obstacle := system.obstacle():
        print(obstacle, file=sys.stderr)
        system.show_without_qt(obstacle)
        return 1
    from photoanno.ui.startup.session import run

    return run(catalog, model, paths)
