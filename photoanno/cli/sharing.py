"""Commands that exchange tags with other programs."""

from pathlib import Path

import click

from photoanno.cli.common import PATH, Options, json_option, print_json, progress_job, tell
from photoanno.cli.finding import TAKES_A_QUERY
from photoanno.errors import UserError
from photoanno.names import readable

_direction = click.argument("direction", type=click.Choice(["export", "import"]))


@click.command()
@click.option("--style", type=click.Choice(["name.ext.xmp", "name.xmp"]), help="How to name new sidecars, from now on.")
@click.pass_obj
def sync(options: Options, style: str | None) -> None:
    """Merge the catalog with the XMP sidecars, both ways."""
    from photoanno.library.sync import sync_now

    with options.library_to_change() as library, progress_job() as job:
        if style:
            library.change_settings(sidecar_style=style)
        report = sync_now(library, job)
    if report.removed:
        tell("`photoanno removed` lists what other programs removed, and can restore it.")
    _conclude(report.problems, report.summary(), failed=bool(report.problems and report.pending))


@click.command()
@click.argument("numbers", metavar="[NUMBER]...", nargs=-1, type=int)
@click.option("--restore", is_flag=True, help="Put them back: the numbered entries, or all.")
@json_option
@click.pass_obj
def removed(options: Options, numbers: tuple[int, ...], restore: bool, as_json: bool) -> None:
    """List the tags and values that syncs have taken off photos."""
    from photoanno.library import sync

    with options.library_to_change() as library:
        chosen = [entry for entry in sync.removals(library) if not numbers or entry.id in numbers]
        if unknown := set(numbers) - {entry.id for entry in chosen}:
            raise UserError(f"There is no entry {min(unknown)} in the list.")
        if restore:
            sync.restore(library, [entry.id for entry in chosen])
            tell(f"Restored {len(chosen):,}.")
        elif as_json:
            print_json({"number": e.id, "path": str(e.path), "what": e.what, "when": e.when} for e in chosen)
        else:
            for entry in chosen:
                click.echo(f"{entry.id}\t{entry.when}\t{readable(entry.path)}\t{' '.join(entry.what.split())}")


@click.command(context_settings=TAKES_A_QUERY)
@click.argument("folder", type=PATH)
@click.argument("query", metavar="[QUERY]", nargs=-1)
@click.option("--size", metavar="N", type=click.IntRange(min=1), help="Upright sRGB JPEGs with this long side.")
@click.option("--private", is_flag=True, help="Include private tags.")
@click.option("--position", is_flag=True, help="Include where each photo was taken.")
@click.pass_obj
def export(
    options: Options, folder: Path, query: tuple[str, ...], size: int | None, private: bool, position: bool
) -> None:
    """Write tagged copies of the photos that QUERY finds, or of all."""
    from photoanno.library import exporting, finding

    with options.library() as library, progress_job() as job:
        found = finding.search(library, " ".join(query), job)
        report = exporting.export(library, found.best, folder, job, size, private, position)
    _conclude(report.problems, report.summary(), failed=len(report.problems) > report.unreadable)


@click.command()
@_direction
@click.argument("file", type=PATH)
@click.pass_obj
def decisions(options: Options, direction: str, file: Path) -> None:
    """Write all tags, rejections, ratings, captions and albums to a .csv or .json file, or read them from one."""
    from photoanno.library import exchange

    with options.library_to_change() as library, progress_job() as job:
        if direction == "export":
            tell(f"Exported the decisions on {exchange.export_decisions(library, file, job):,} photos.")
        else:
            report = exchange.import_decisions(library, file, job)
            for name in report.unknown:
                tell(f"{name}: It is not in the library.")
            tell(report.summary())


@click.command()
@_direction
@click.argument("file", type=PATH)
@click.pass_obj
def keywords(options: Options, direction: str, file: Path) -> None:
    """Write the tag tree as a Lightroom keyword list, or add one to it."""
    from photoanno.library import keyword_lists

    with options.library_to_change() as library:
        act = keyword_lists.export_list if direction == "export" else keyword_lists.import_list
        tell(f"{direction.title()}ed {act(library, file):,} keywords.")


def _conclude(problems: list[tuple[Path, str]], summary: str, *, failed: bool) -> None:
    """As in an import, a file that is merely unreadable is reported and does not fail the command."""
    for path, reason in problems:
        tell(f"{readable(path)}: {reason}")
    if failed:
        raise UserError(summary)
    tell(summary)
