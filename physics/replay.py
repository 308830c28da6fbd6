"""Keeps a simulation in step with a scene that is played, scrubbed and edited.

A run is one pass over consecutive frames, and can show any of them again. Each frame remembers a
digest of what it was made from. Finding another digest on a later visit is how an edit is noticed,
whoever made it and however.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from .arrays import Array

State = TypeVar("State")
_NEVER = -(1 << 30)  # a frame before all others


@dataclass(eq=False)
class Run(Generic[State]):
    state: State  # the effect's own
    first: int
    last: int
    exact_until: int  # the last frame that it reached from the start of the shot with no gap
    digests: dict[int, int] = field(default_factory=dict)
    frames: dict[int, Array] = field(default_factory=dict)  # the numbers of those that have any
    nbytes: int = 0  # of `frames`. An array that repeats the one before it counts once

    def note(self, frame: int, digest: int | None, numbers: Array) -> None:
        if self.exact_until == self.last and frame == self.last + 1:
            self.exact_until = frame
        self.last = frame
        if digest is not None:
            self.digests[frame] = digest
        if len(numbers):
            self.nbytes += numbers.nbytes * (numbers is not self.frames.get(frame - 1))
            self.frames[frame] = numbers

    def drop_oldest(self) -> None:
        self.first = next(iter(self.frames)) + 1
        oldest = self.frames.pop(self.first - 1)
        self.nbytes -= oldest.nbytes * (oldest is not self.frames.get(self.first))


class Visit(NamedTuple, Generic[State]):
    """The frame that the scene has come to, and how to take a simulation there."""

    frame: int
    digest: int | None  # None if the scene has not been evaluated there, so that it is a guess
    start: Callable[[], State]
    advance: Callable[[State, int], Array]  # by so many frames, which is 0 for a new state
    max_skip: int  # frames that a run may be advanced by at once, though it is then not exact


class Replay(Generic[State]):
    """The runs of one effect on one object. `key` stands for all that bears on every frame."""

    def __init__(self, key: object, first: int) -> None:
        self.key, self.first = key, first
        self.played: Run[State] | None = None  # from the first frame, as far as it has come
        self.jumped: Run[State] | None = None  # from wherever the user last jumped to
        self._repeated: Run[State] | None = None  # from the first frame again, behind `played`
        self._shown: Run[State] | None = None
        self.is_edited = False  # since `played` began, in a way that its digests may not tell

    @property
    def runs(self) -> list[Run[State]]:
        return [run for run in (self.played, self._repeated, self.jumped) if run]

    @property
    def nbytes(self) -> int:
        """A repeat shares its frames with `played`."""
        return sum(run.nbytes for run in (self.played, self.jumped) if run)

    def run_at(self, frame: int) -> Run[State] | None:
        return next((run for run in self.runs if run.first <= frame <= run.last), None)

    def visit(self, visit: Visit[State], is_trusted: bool) -> bool:
        """Returns whether what was played turned out to be outdated.

        Unless that `is_trusted`, a pass from the first frame simulates anew, and is always right.
        """
        frame = visit.frame
        is_outdated = self._differs(self.played, visit, is_doubted=self.is_edited)
        if self.is_edited and self._shown is self.jumped:  # the edit shows only at this frame
            is_outdated |= self._differs(self.jumped, visit, is_doubted=False)
        if is_outdated:
            self.discard(frame)
        if self._differs(self._repeated, visit, is_doubted=True):
            self._repeated = None
        if self._differs(self.jumped, visit, is_doubted=True):
            self.jumped = None
        played = self.played
        is_whole = played and played.first == self.first and played.exact_until == played.last
        if frame == self.first and played and played.last == frame:
            self.is_edited = False  # nothing has followed from it yet
        elif frame == self.first and not (is_whole and is_trusted and not self.is_edited):
            if not (self._repeated and self._repeated.last == frame):
                self._repeated, self.jumped = self._started(visit, frame - 1), None
        elif self._repeated and frame == self._repeated.last + 1:
            self._advance(self._repeated, visit)
        if self._repeated and not (played and played.exact_until > self._repeated.last):
            self.played, self._repeated, self.is_edited = self._repeated, None, False
        if self.played and frame == self.played.last + 1:
            self._advance(self.played, visit)
        self._reach(visit, [self.played, self.jumped])
        return is_outdated

    def foresee(self, visit: Visit[State]) -> None:
        """For a frame that is a guess, which must not get into what has been played."""
        self._reach(visit, [self.jumped])

    def discard(self, frame: int) -> None:
        """Drops all runs but a repeat that has just been simulated up to this frame."""
        repeat = self._repeated
        is_fresh = repeat and repeat.last == frame - 1
        self.played, self._repeated, self.jumped = repeat if is_fresh else None, None, None

    def carry_on(self, frame: int) -> None:
        """Its past is outdated. A run that is under way goes on all the same, as a guess."""
        run = self._shown if self._shown in self.runs else None
        self.played = self._repeated = self.jumped = None
        if run and run.last == frame - 1:
            self.jumped = Run(run.state, frame, frame - 1, _NEVER)

    def _differs(self, run: Run[State] | None, visit: Visit[State], is_doubted: bool) -> bool:
        """A frame that the run has skipped has no digest, and differs if it `is_doubted`."""
        if run is None or not run.first <= visit.frame <= run.last:
            return False
        return run.digests.get(visit.frame, None if is_doubted else visit.digest) != visit.digest

    def _reach(self, visit: Visit[State], movable: list[Run[State] | None]) -> None:
        shown = self.run_at(visit.frame)
        for run in () if shown else filter(None, reversed(movable)):
            # Only the run that the user is watching may skip.
            if 0 < visit.frame - run.last <= (visit.max_skip if run is self._shown else 1):
                self._advance(shown := run, visit)
                break
        if shown is None:
            shown = self.jumped = self._started(visit, _NEVER)
        self._shown = shown

    def _started(self, visit: Visit[State], exact_until: int) -> Run[State]:
        run = Run(visit.start(), visit.frame, visit.frame - 1, exact_until)
        run.note(visit.frame, visit.digest, visit.advance(run.state, 0))
        return run

    def _advance(self, run: Run[State], visit: Visit[State]) -> None:
        numbers = visit.advance(run.state, visit.frame - run.last)
        if run is self._repeated and self.played and visit.frame in self.played.frames:
            self.played.frames[visit.frame] = numbers  # so that memory does not hold both
        run.note(visit.frame, visit.digest, numbers)
