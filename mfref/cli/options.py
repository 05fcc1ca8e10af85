"""Options that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click

from mfref.errors import FileError, UsageError
from mfref.models.axes import AXES, SIDES
from mfref.models.common import INPUTS, Condition, Vy, omega, u, v
from mfref.words import quoted

Command = Callable[..., object]
Decorator = Callable[[Command], Command]


def together(*options: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


tyre_options = together(
    click.option("--variant", multiple=True, metavar="NAME", help="A variant of the equations; repeatable."),
    click.option("--axes", type=click.Choice(list(AXES), case_sensitive=False), help="Sign convention [default: iso]."),
    click.option("--side", type=click.Choice(SIDES, case_sensitive=False), help="Mirror if measured on the other."),
)

model_option = click.option("--model", metavar="NAME", help="The model of a .json or .mat TYRE that does not say.")


def _input_option(symbol: Condition) -> Decorator:
    text = symbol.meaning.capitalize() + ("." if symbol.name == "mu" else f", in {symbol.unit} or the like.")
    return click.option(f"--{symbol}", symbol.name, multiple=True, metavar="VALUE", help=text)


input_options = together(*map(_input_option, INPUTS.values()))
speed_options = together(_input_option(Vy), _input_option(omega))
deflection_options = together(_input_option(u), _input_option(v))

table_options = together(
    click.option("--unit", multiple=True, metavar="NAME=UNIT", help="The unit of a column that states none."),
    click.option("--carpet", metavar="OUTPUT", help="What a slip-by-load carpet holds, if it does not say."),
    click.option("--wheel", metavar="AXLE,SIDE", help="Which tyre of a CarSim file, if they differ."),
)


where_option = click.option(
    "--where", multiple=True, metavar="TEST", help='Only the rows with "time>60s", "p=83kPa" or the like; repeatable.'
)


def format_option(*formats: str) -> Decorator:
    choice = click.Choice(formats, case_sensitive=False)
    return click.option("--format", "style", type=choice, default=formats[0], show_default=True)


def names(listed: Iterable[str]) -> list[str]:
    """The names of a repeatable, comma-separated option."""
    return [name for text in listed for name in text.replace(",", " ").split()]


def pairs(listed: Iterable[str], option: str) -> dict[str, str]:
    """The NAME=TEXT values of a repeatable option."""
    found: dict[str, str] = {}
    for text in listed:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals or not name:
            raise UsageError(f"{option} {quoted(text)} needs the form NAME=VALUE.")
        if found.setdefault(name, value) != value:
            raise UsageError(f"{option} gives {name} twice.")
    return found


def refuse_overwriting(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """No command overwrites its own input, or writes two things to one file."""
    targets = [Path(output) for output in outputs if output]
    sources = [Path(source) for source in inputs if source]
    try:
        for target in targets:
            if target.is_file() and any(source.exists() and target.samefile(source) for source in sources):
                raise FileError(f"{target} is an input of this command. Write to another file.")
        if len({target.resolve() for target in targets}) < len(targets):
            raise FileError("Two outputs of this command name the same file.")
    except ValueError as error:
        raise FileError(f"A file name is not valid: {error}.") from None
