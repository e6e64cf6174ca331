"""Options, file readers and the consent prompt that the `inspect` subcommands share."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from msgspec.structs import replace

from citepack.changes.records import Channel
from citepack.cli.options import Command, read_input
from citepack.cli.prompts import confirm
from citepack.core.errors import InputError
from citepack.core.text import one_line, well_formed
from citepack.core.user_settings import Endpoint
from citepack.inspection import limits
from citepack.inspection.demo import DEMOS
from citepack.inspection.endpoints import ENVELOPES, parse_endpoint
from citepack.inspection.lots import Upload
from citepack.inspection.models import Watch
from citepack.inspection.operations.scoring import UploadPreview
from citepack.inspection.records import InputText

ENDPOINT_HELP = "A URL, a name from your settings, or JSON"

positive_option = click.option(
    "--positive", metavar="LABEL", help="Classification: the label of a defect. [default: defect]"
)


def threshold_options(command: Command) -> Command:
    iou = click.option("--iou", default=0.5, show_default=True, help="The least overlap to match.")
    score = click.option(
        "--score", default=0.5, show_default=True, help="The least score to count."
    )
    return iou(score(command))


def endpoint_options(command: Command) -> Command:
    envelopes = click.Choice(ENVELOPES)
    for option in (
        click.option(
            "--timeout", type=float, metavar="SECONDS", help="For each image; 15 at most."
        ),
        click.option("--model", metavar="NAME", help="What to call the model in the evidence."),
        click.option("--token-env", metavar="NAME", help="The variable that holds a bearer token."),
        click.option("--image-field", metavar="NAME", help="The PNG's field. [default: image]"),
        click.option("--envelope", type=envelopes, help="[default: dataframe_records]"),
    ):
        command = option(command)
    return command


def chosen_model(typed: str, overrides: dict[str, object]) -> Endpoint | str:
    given = {name: value for name, value in overrides.items() if value is not None}
    if typed not in DEMOS:
        return replace(parse_endpoint(typed), **given)
    if given:
        option = f"--{next(iter(given)).replace('_', '-')}"
        raise InputError("bad_usage", f"{option} needs an --endpoint that isn't a demo.")
    return typed


def source(name: str) -> InputText:
    try:
        text = read_input(name, limits.MAX_INPUT_BYTES)
    except InputError as error:
        if error.code == "not_text":
            error.hint = "Give JSON or CSV. From a spreadsheet, save the sheet as CSV."
        raise
    return InputText("Standard input" if name == "-" else well_formed(name), text)


def optional_source(name: str | None) -> InputText | None:
    return None if name is None else source(name)


def upload(path: Path, limit: int, code: str) -> Upload:
    with click.open_file(str(path), "rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise limits.over(str(path), limit, code)
    return Upload(well_formed(str(path)), data)


def images_in(folder: str) -> tuple[Upload, ...]:
    """Read a folder's PNGs, skipping hidden files such as macOS's `._x.png`."""
    paths = sorted(
        path
        for path in Path(folder).iterdir()
        if path.suffix.lower() == ".png" and path.name[0] != "." and path.is_file()
    )
    limits.at_most(limits.MAX_IDS, len(paths), folder, "images", "lot_too_large")
    images = (upload(path, limits.MAX_PNG_BYTES, "image_too_large") for path in paths)
    size = sum(min(path.stat().st_size, limits.MAX_PNG_BYTES) for path in paths)
    limits.at_most(limits.MAX_LOT_PNG_BYTES, size, folder, "bytes of PNG", "lot_too_large")
    return tuple(images)


def consent(preview: UploadPreview, yes: bool) -> Channel | None:
    """Ask before sending. The destination is printed even with --yes, for the CI log."""
    if not preview.leaves:
        return None
    if yes:
        click.echo(one_line(preview.words), err=True)
    return confirm(yes, lambda: one_line(preview.words), "Send?")


@contextmanager
def watching() -> Iterator[Watch]:
    """Show progress. Ctrl+C or SIGTERM stops the run cleanly, so its result is kept."""

    def show(done: int, total: int) -> None:
        if sys.stderr.isatty():
            line = f"{done} of {total} images" if done < total else ""
            click.echo(f"\r{line:<20}\r", err=True, nl=False)

    watch = Watch(show)
    before = {
        number: signal.signal(number, lambda *_: watch.cancel())
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield watch
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
