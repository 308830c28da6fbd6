"""Makes a run in a process of its own, and tells how it went."""

import json
import math
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from support.processes import TESTS

PATIENCE = 120  # s, after which a step counts as hung


@dataclass
class Step:
    number: int
    action: str
    said: list[str] = field(default_factory=list)
    seconds: float | None = None  # of processor time. None if the step failed


@dataclass
class Run:
    seed: int
    steps: list[Step]  # that it began
    failure: str  # in a few words, which are the same for the same fault. Empty if it passed
    output: str

    @property
    def passed(self):
        return [step for step in self.steps if step.seconds is not None]

    @property
    def plan(self):
        return [(step.number, step.action) for step in self.steps]


def make(seed, steps, deadline=math.inf, patience=PATIENCE):
    """`steps` holds each one's number, and its action or None. None begins after `deadline`."""
    plan = {"seed": seed, "steps": steps, "deadline": deadline, "patience": patience}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "plan.json").write_text(json.dumps(plan))
        (log := folder / "log.jsonl").touch()
        (profile := folder / "profile").mkdir()
        variables = {
            "PYTHONPATH": os.pathsep.join(map(str, (TESTS, TESTS.parent / ".dev"))),
            "PYTHONUNBUFFERED": "1", "PYTHONHASHSEED": "0", "MALLOC_PERTURB_": "17",
            "BLENDER_USER_RESOURCES": str(profile), "TMPDIR": str(folder),
        }  # fmt: skip
        done = subprocess.run(
            [sys.executable, "-m", "support.stress.worker", folder], env=os.environ | variables,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace",
        )  # fmt: skip
        entries = map(json.loads, log.read_text().replace(f"{folder}/", "").splitlines())
    run = Run(seed, [], "Hang" if "\nTimeout (" in f"\n{done.stdout}" else "Crash", done.stdout)
    for entry in entries:
        if "step" in entry:
            run.steps.append(Step(entry["step"], entry["action"]))
        elif "said" in entry:
            run.steps[-1].said.append(entry["said"])
        elif "seconds" in entry:
            run.steps[-1].seconds = entry["seconds"]
        else:
            run.failure = entry["end"]
    return run


def as_script(run):
    """Lists the steps, with what each did."""
    lines = [
        f'"""{run.failure}. Replay it with `python3 tools/run.py stress --replay FILE`."""',
        "",
        f"SEED = {run.seed}",
        "STEPS = [",
    ]
    for step in run.steps:
        lines.append(f'    ({step.number}, "{step.action}"),')
        lines += (f"    # {text}" for text in step.said)
    ending = (f"# {line}".rstrip() for line in run.output.splitlines()[-40:])
    return "\n".join([*lines, "]", "", *ending, ""])
