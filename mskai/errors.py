"""The two ways in which a run stops without a bug."""


class InputError(Exception):
    """The input is refused. The message gives the cause and the next step."""


class Cancelled(Exception):  # noqa: N818 - cancelling is not an error
    """The user stopped the run."""
