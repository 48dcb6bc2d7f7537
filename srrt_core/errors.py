"""Failures that a user can mend. Bad arguments and bad files raise `ValueError`."""


class SetupError(RuntimeError):
    """Something that the settings ask for is missing here: a device, weights or a package."""
