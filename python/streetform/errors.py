"""The error that every entry point raises for input that it cannot use."""


class InputError(ValueError):
    """The input is wrong or ambiguous. The message names the cause and, if it can, the fix."""
