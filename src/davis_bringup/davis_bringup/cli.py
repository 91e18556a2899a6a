"""The `davis` command: finds the subcommand, runs it and reports a user's error without a traceback."""

import argparse
import ast
import importlib
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from davis_bringup import __version__
from davis_core.errors import DavisError

COMMANDS = Path(__file__).parent / "commands"


def descriptions() -> dict[str, str]:
    """Return each subcommand's docstring, read without importing it so that help is instant."""
    return {
        path.stem: ast.get_docstring(ast.parse(path.read_bytes())) or "" for path in sorted(COMMANDS.glob("[a-z]*.py"))
    }


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Parse a command line, importing only the subcommand that it names."""
    parser = argparse.ArgumentParser(prog="davis", description="Humanoid soccer skills from one head depth camera.")
    parser.add_argument("--version", action="version", version=f"davis {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, description in descriptions().items():
        command = commands.add_parser(
            name,
            help=description.partition("\n")[0],
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name in argv[:1]:
            module = importlib.import_module(f"davis_bringup.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(entry_point=module.run)
    return parser.parse_args(argv or ["--help"])


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    try:
        args = parse(sys.argv[1:] if argv is None else argv)
        return args.entry_point(args)
    except (DavisError, OSError) as error:
        print(f"davis: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
