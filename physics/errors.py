"""The one exception that users are meant to see, and how its text names things."""

from collections.abc import Iterable

_MOST_NAMES = 5


class Refusal(Exception):
    """Input that Waterworks cannot use. The text names the cause, and nothing has changed."""


def quoted(names: Iterable[str]) -> str:
    listed = [f'"{name}"' for name in names]
    return ", ".join(listed[:_MOST_NAMES]) + (" and more" if listed[_MOST_NAMES:] else "")
