"""The error that every kind of bad input raises."""


class InputError(ValueError):
    """Bad input. The message names the cause, and is all that the command line shows."""
