"""Keeps marks that build up from frame to frame in step with a scene that is scrubbed and edited.

A run holds all its past, so going back needs no work. Each frame remembers a digest of what it was
made from, and finding that different on a later visit is how an edit is noticed. Playing from the
first frame always starts a run anew, so it is always right.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Run = TypeVar("Run")


@dataclass
class _Played(Generic[Run]):
    run: Run
    frame: int  # the last that it has been taken to
    exact_until: int  # the last that it reached from the first with no gap
    digests: dict[int, int] = field(default_factory=dict)

    @property
    def is_exact(self) -> bool:
        return self.frame == self.exact_until


class Runs(Generic[Run]):
    def __init__(self) -> None:
        self._lead: _Played[Run] | None = None  # the one that has come furthest
        self._latest: _Played[Run] | None = None  # one from the first frame that is behind it

    @property
    def lead(self) -> Run | None:
        """The one to show."""
        return self._lead.run if self._lead else None

    def is_exact_at(self, frame: int) -> bool:
        """Whether that is what playing from the start would give."""
        return self._lead is None or frame <= self._lead.exact_until

    def visit(
        self,
        frame: int,
        first: int,
        digest: int,
        start: Callable[[], Run],
        advance: Callable[[Run, int], None],
    ) -> None:
        """`advance` takes a run to this frame, and is told how many it has skipped."""

        def take_on(played: _Played[Run]) -> None:
            advance(played.run, frame - played.frame - 1)
            if played.is_exact and frame == played.frame + 1:
                played.exact_until = frame
            played.frame, played.digests[frame] = frame, digest

        lead, latest = (
            each if each and each.digests.get(frame, digest) == digest else None
            for each in (self._lead, self._latest)
        )
        if frame == first and not any(each and each.frame == first for each in (lead, latest)):
            latest = _Played(start(), first - 1, first - 1)
        if latest and frame == latest.frame + 1:
            take_on(latest)
        if latest and not (lead and lead.exact_until > latest.frame):
            lead, latest = latest, None
        lead = lead or _Played(start(), first - 1, first - 1)
        if frame > lead.frame:
            take_on(lead)
        self._lead, self._latest = lead, latest
