"""Waterworks: water jets, floating bodies and snow.

Imports stay inside the functions, so that `physics` can be imported without Blender.
"""


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
