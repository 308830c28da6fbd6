"""The type of every array, here and in the layers above. Comments give the shapes."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]  # type: ignore[explicit-any]
