"""Undo in files with several scenes."""

import pytest

from support.processes import TESTS, python

pytestmark = pytest.mark.every_version


def test_undo_leaves_no_solver_of_any_scene_with_a_freed_body():
    paths = (TESTS, TESTS.parent / ".dev")
    assert "Survived" in python("-m", "support.undoing", paths=paths, MALLOC_PERTURB_="17")
