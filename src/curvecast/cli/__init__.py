"""The command line. Its modules import the library inside their functions, so that `--help` answers at once."""

import atexit
import gc
from typing import Annotated

import typer

from .. import __version__
from .backtest import backtest
from .fit import fit
from .forecast import forecast
from .inspect import inspect
from .option_groups import with_option_groups
from .predict import predict
from .revise import transfer, update
from .select import select
from .terminal import with_plain_messages
from .validate import validate

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (inspect, select, fit, predict, validate, update, transfer, forecast, backtest):
    app.command(no_args_is_help=True)(with_option_groups(with_plain_messages(command)))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"curvecast {__version__}")
        raise typer.Exit


@app.callback()
def _curvecast(
    version: Annotated[
        bool,
        typer.Option(
            "--version", metavar="", callback=_show_version, is_eager=True, help="Show the version."
        ),
    ] = False,
) -> None:
    """Predict from curves: calibrate spectra and forecast seasonal series.

    \b
    curvecast fit examples/tecator.csv --target fat -o fat.model
    curvecast predict fat.model examples/tecator.csv
    curvecast forecast examples/elnino.csv --horizon 12 --report sea.html
    curvecast backtest examples/elnino.csv --horizon 12
    """


def main() -> None:
    # A short run is mostly imports, whose objects all live on: searching them for garbage, during the run and
    # again at exit, would take a fifth of its time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    app(prog_name="curvecast")
