"""One short run of random actions, and what the stress test does with a run that fails."""

import math
import runpy

import pytest

from support.stress import __main__ as stress
from support.stress import runs
from support.stress.shrinking import shrink


@pytest.mark.every_version
def test_a_short_run_of_random_actions_passes():
    run = runs.make(1, [(step + 1, None) for step in range(100)])
    assert (run.failure, len(run.passed)) == ("", 100), runs.as_script(run)[-6000:]


def test_a_step_that_hangs_fails_its_run():
    run = runs.make(1, [(1, "library"), (2, "add"), (3, "bake")], patience=0.001)
    assert run.failure == "Hang"
    assert run.steps[-1].seconds is None


def failing_once_it_has(needed, tries):
    def fails(steps):
        tries.append(steps)
        return steps[: steps.index(max(needed)) + 1] if needed <= set(steps) else None

    return fails


@pytest.mark.parametrize("needed", [{299}, {0, 299}, {3, 4, 150, 299}, {7, 8, 9, 120, 121, 200}])
def test_shrinking_leaves_just_the_steps_that_matter(needed):
    tries = []
    steps = list(range(max(needed) + 1))
    assert shrink(steps, failing_once_it_has(needed, tries), math.inf) == sorted(needed)
    assert len(tries) <= 16 * len(needed)


def test_shrinking_stops_at_its_deadline():
    tries = []
    assert shrink([1, 2, 3], failing_once_it_has({3}, tries), deadline=0) == [1, 2, 3]
    assert not tries


def test_a_failure_is_written_as_a_short_script_that_replays_it(monkeypatch, tmp_path, capsys):
    def make(seed, steps, deadline):
        """Seed 2 crashes at step 9 if it made step 4, and else fails there in another way."""
        numbers = [number for number, _ in steps]
        made = [runs.Step(number, "edit", ["what it did"], 0.5) for number in numbers]
        if seed != 2 or 9 not in numbers:
            return runs.Run(seed, made, "", "")
        made[numbers.index(9) :] = [runs.Step(9, "undo")]
        return runs.Run(seed, made, "Crash" if 4 in numbers else "Hang", "Its last\nlines")

    monkeypatch.setattr(runs, "make", make)
    assert stress.main(["50", "--length", "20", "--output", str(tmp_path)]) == 1
    summary = capsys.readouterr().out.splitlines()[-1]
    assert summary.startswith("38 steps passed") and summary.endswith("1 of 3 runs failed: [2]")
    (script,) = tmp_path.iterdir()
    assert runpy.run_path(script)["STEPS"] == [(4, "edit"), (9, "undo")]
    assert stress.main(["--replay", str(script), "--output", str(tmp_path)]) == 1
    assert "1 steps in" in capsys.readouterr().out
