"""The two ways in which a run stops without a bug."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """The input is refused. The message gives the cause and the next step."""


class Cancelled(Exception):  # noqa: N818 - cancelling is not an error
    """The user stopped the run."""


class Problems:
    """Collects what is wrong with a data set, so that the user can mend all of it in one go."""

    def __init__(self) -> None:
        self._found: list[str] = []

    def add(self, problem: str) -> None:
        self._found.append(problem)

    @contextmanager
    def noted(self, case: str) -> Iterator[None]:
        """Note a refusal and go on."""
        try:
            yield
        except InputError as error:
            self.add(f"{case}: {error}")

    def refuse_if_any(self) -> None:
        if self._found:
            raise InputError("\n- ".join([f"The data has {len(self._found)} problem(s):", *self._found]))
