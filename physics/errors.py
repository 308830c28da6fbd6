"""The one exception that users are meant to see."""


class Refusal(Exception):
    """Input that Waterworks cannot use. The text names the cause, and nothing has changed."""
