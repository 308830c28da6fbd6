"""The known answers of floating bodies hold on water that ripples too."""

import runpy
from pathlib import Path

import pytest

from support import scenes as s

CASES = {
    "floating_statics": {
        "a_dropped_slab_floats_level_and_half_under": (),
        "sphere_draft": (250, 0.3264),
        "weight_to_one_side_heels_the_slab": ("ballast",),
        "an_open_boat_displaces_up_to_its_rim": (0,),
        "catamaran_is_not_its_convex_hull": (),
    },
    "floating_dynamics": {
        "sphere_heaves_as_in_the_tank": (24,),
        "light_and_small_bodies_never_jump": (24, (0.04, 0.04, 0.01), {"density": 200}, 2e-3, 1e-3),
        "a_current_carries_a_slab": (),
        "played_frames_scrub_in_any_order": (),
    },
    "water": {"a_raft_rides_an_ocean_modifier": ()},
}


@pytest.mark.parametrize(("page", "name"), [(page, name) for page in CASES for name in CASES[page]])
def test_with_ripples(page, name, monkeypatch):
    monkeypatch.setattr(s, "RIPPLES", 1)
    runpy.run_path(Path(__file__).with_name(f"test_{page}.py"))[f"test_{name}"](*CASES[page][name])
