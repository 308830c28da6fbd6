"""Tells the layers above that a setting was changed, by hand or by a script."""

from collections.abc import Callable
from typing import Any

listeners: list[Callable[[Any, Any], None]] = []  # each takes the scene, and the setting's owner


def changed(settings: Any, context: Any) -> None:
    for listener in listeners:
        listener(context.scene, settings.id_data)
