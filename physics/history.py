"""What something was at each frame that has been played."""

from itertools import count, takewhile
from typing import TypeVar

Value = TypeVar("Value")


class FrameHistory(dict[int, Value]):
    """Values by frame. With `keep`, only the last so many frames that were played in a row."""

    def __init__(self, keep: int | None = None) -> None:
        super().__init__()
        self.latest: int | None = None  # the frame that was noted last
        self._keep = keep

    def note(self, frame: int, value: Value) -> None:
        if self._keep is not None:
            if self.latest not in (frame, frame - 1):
                self.clear()
            self.pop(frame - self._keep, None)
        self[frame], self.latest = value, frame

    def cut(self, frame: int) -> None:
        """Drops this frame and all after it, as they followed from something that has changed."""
        for later in [each for each in self if each >= frame]:
            del self[later]

    def recent(self) -> list[Value]:
        """From the latest frame backward, up to the first gap."""
        frames = () if self.latest is None else count(self.latest, -1)
        return [self[frame] for frame in takewhile(self.__contains__, frames)]
