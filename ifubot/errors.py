"""Expected failures. Each carries one message, with its remedy, and an exit status."""


class IfubotError(Exception):
    exit_status = 4


class NeedsPersonError(IfubotError):
    """Nothing is wrong with the input, but only a person can go on."""

    exit_status = 1


class InputError(IfubotError):
    """Bad arguments, policy or input."""

    exit_status = 2


class ExternalError(IfubotError):
    """Git, the network or GitHub failed."""

    exit_status = 3
