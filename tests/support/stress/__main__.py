"""Makes random user actions in many short runs, and shrinks each run that fails to a script."""

import argparse
import math
import os
import runpy
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import waterworks
from support import crashes, library
from support.processes import TESTS
from support.stress import runs
from support.stress.shrinking import shrink


def options(arguments):
    parser = argparse.ArgumentParser(prog="stress", description=__doc__)
    add = parser.add_argument
    add("steps", type=int, nargs="?", default=20_000, help="in all (20000)")
    add("seed", type=int, nargs="?", default=1, help="of the first run; each has the next (1)")
    add("--length", type=int, default=300, help="the steps of one run (300)")
    add("--jobs", type=int, default=os.cpu_count(), help="runs at a time (one for each core)")
    add("--minutes", type=float, default=math.inf, help="begin no step after this long")
    add("--shrink", type=float, default=180, metavar="SECONDS", help="for each failure (180)")
    add("--output", type=Path, default=TESTS.parent / ".dev" / "stress", help="for the scripts")
    add("--replay", type=Path, metavar="SCRIPT", help="make that run, and shrink it further")
    add("--profile", action="store_true", help="list the time that each action took")
    add("--crashes", action="store_true", help="replay Blender's own crashes, with no add-on")
    return parser.parse_args(arguments)


def plans(chosen):
    if chosen.replay:
        script = runpy.run_path(str(chosen.replay))
        return [(script["SEED"], script["STEPS"])]
    lengths = (min(chosen.length, left) for left in range(chosen.steps, 0, -chosen.length))
    return [
        (seed, [(step + 1, None) for step in range(length)])
        for seed, length in enumerate(lengths, chosen.seed)
    ]


def shrunk(run, deadline):
    """The shortest run that fails in the same way."""
    failures = [run]

    def fails(steps):
        again = runs.make(run.seed, steps, deadline)
        if again.failure != run.failure:
            return None
        failures.append(again)
        return again.plan

    shrink(run.plan, fails, deadline)
    return failures[-1]


def attempt(seed, steps, chosen, deadline):
    if time.time() > deadline:
        return None
    run = runs.make(seed, steps, deadline)
    seconds = sum(step.seconds for step in run.passed)
    line = f"Seed {seed}: {len(run.passed)} steps in {seconds:.0f} s"
    print(f"{line}, then {run.failure}" if run.failure else line, flush=True)
    if run.failure:
        shortest = shrunk(run, min(deadline, time.time() + chosen.shrink))
        chosen.output.mkdir(parents=True, exist_ok=True)
        (path := chosen.output / f"seed_{seed}.py").write_text(runs.as_script(shortest), "utf-8")
        print(f"Seed {seed}: {path} replays that in {len(shortest.steps)} steps", flush=True)
    return run


def print_profile(made):
    times = defaultdict(list)
    steps = [(step.seconds, run.seed, step) for run in made for step in run.passed]
    for seconds, _, step in steps:
        times[step.action].append(seconds)
    for action, each in sorted(times.items(), key=lambda item: -sum(item[1])):
        print(f"{action:18}{len(each):6} times{sum(each):8.1f} s{sum(each) / len(each):8.3f} each")
    for seconds, seed, step in sorted(steps, key=lambda item: -item[0])[:10]:
        print(f"{seconds:5.1f} s: seed {seed}, step {step.number}, {step.action}", *step.said[:1])


def main(arguments=None):
    chosen = options(arguments)
    if chosen.crashes:
        return crashes.main()
    deadline = time.time() + 60 * chosen.minutes
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(chosen.jobs) as pool:
        os.environ.setdefault(library.FOLDER, folder)
        made = list(filter(None, pool.map(lambda p: attempt(*p, chosen, deadline), plans(chosen))))
    if chosen.profile:
        print_profile(made)
    times = [step.seconds for run in made for step in run.passed]
    failed = [run.seed for run in made if run.failure]
    print(
        f"{len(times)} steps passed, at {sum(times) / max(len(times), 1):.3f} s of processor time "
        f"each. {len(failed)} of {len(made)} runs failed{f': {failed}' if failed else ''}"
    )
    return int(bool(failed))


if __name__ == "__main__":
    waterworks.register()  # or bpy crashes at exit, and the command fails: see exit_cleanly
    sys.exit(main())
