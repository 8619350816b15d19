"""The command line: arguments in, library calls, exit code out.

Each command imports what it needs when it runs, so that the light ones start quickly.
"""

import gc
import io
import signal
import sys

import click

from proofbook import __version__
from proofbook.base.errors import InputError, describe
from proofbook.base.findings import EXIT_CODES as EXIT_CODES
from proofbook.base.phrases import printable
from proofbook.cli import cohorts, comparing, layers, running, seals
from proofbook.cli.shared import Pairs as Pairs
from proofbook.cli.shared import check_option as check_option
from proofbook.cli.shared import file_option as file_option
from proofbook.cli.shared import near as near
from proofbook.cli.shared import pairs_option as pairs_option
from proofbook.cli.shared import say


@click.group(
    commands=[each for family in (running, comparing, cohorts, seals, layers) for each in family.COMMANDS],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
@click.pass_context
def app(context: click.Context) -> None:
    """Notebook studies that leave a stamped report.

    Exit codes: 0 fine, 2 valid with an open question, 3 a check is red, 1 could not run.
    """
    if context.invoked_subcommand is None:
        say(context.get_help())


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # An optional import of jsonschema's, which spends over a second compiling grammars that no notebook uses.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(app(prog_name="proofbook", standalone_mode=False, windows_expand_args=False))
    except click.ClickException as error:
        message = f"{error.format_message()} See proofbook --help."
    except click.Abort as stop:
        carry_on = "stopped; finished runs are kept, and the same command carries on"
        message = str(stop.__cause__ or "") or carry_on
    except (InputError, OSError) as error:
        message = describe(error)
    finally:
        gc.freeze()  # Or Python would search every module for cycles on its way out.
    sys.exit(f"proofbook: {printable(message)}")
