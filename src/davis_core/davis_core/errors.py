"""The error that the command line shows without a traceback."""


class DavisError(Exception):
    """Something that the user can put right; the message names the cause."""
