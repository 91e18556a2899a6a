"""One module for each `davis` subcommand, with `add_arguments(parser)` and `run(args) -> int`."""
