import atexit
import ctypes
import gc
import os
import shutil
import sys
import tempfile
import traceback
from contextlib import nullcontext

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

import waterworks
from support import library, scenes

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")
# Hypothesis also tries the constants of whichever modules are loaded, so runs would differ.
providers._get_local_constants = providers.Constants

# Markers for a test, or for every test of a file. pyproject.toml says what each means.
MARKED = {
    "test_a_played_body_can_be_deleted_by_any_route": ["long"],
    "test_the_users_bodies_play_on_when_the_last_effect_has_gone": ["long"],
    "test_undo_leaves_no_solver_of_any_scene_with_a_freed_body": ["long"],
    "test_a_short_run_of_random_actions_passes": ["long"],
    "test_blender_facts": ["poisoned"],
    "test_files": ["poisoned"],
    "test_guard": ["poisoned"],
    "test_migrations": ["poisoned", "builds_nodes"],
    "test_operators": ["poisoned"],
    "test_real_blender": ["long"],
    "test_users_work": ["poisoned"],
}


def pytest_addoption(parser):
    about = "run share K of N of the tests, and those marked every_version"
    parser.addoption("--share", nargs=2, type=int, default=(1, 1), metavar=("K", "N"), help=about)
    about = "run only the tests marked long, which otherwise run only if a path or -m names them"
    parser.addoption("--long", action="store_true", help=about)


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        folder = os.environ[library.FOLDER] = tempfile.mkdtemp(prefix="waterworks-library-")
        config.add_cleanup(lambda: shutil.rmtree(folder))


def pytest_itemcollected(item):
    for name in MARKED.get(item.path.stem, []) + MARKED.get(item.originalname, []):
        item.add_marker(name)


def pytest_collection_modifyitems(config, items):
    """Tests are dealt like cards, so that each share has some of every subject."""
    option = config.option
    if option.long or not (option.file_or_dir or option.markexpr):
        items[:] = [item for item in items if bool(item.get_closest_marker("long")) == option.long]
    share, count = option.share
    items[:] = [
        item
        for index, item in enumerate(items)
        if index % count == share - 1 or item.get_closest_marker("every_version")
    ]


def pytest_sessionfinish(exitstatus):
    """Once it has drawn, a bpy module that pytest still holds can hang in Mesa as it shuts down."""

    def leave():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(exitstatus)

    atexit.register(leave)


@pytest.fixture(scope="session", autouse=True)
def registered():
    waterworks.register()
    gc.freeze()  # or each collection walks all that was imported
    yield
    waterworks.unregister()


def poison(byte):
    """With glibc, a use after free then crashes at once. Under 128, freed counts read as large."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(-6, byte)  # M_PERTURB


@pytest.fixture(autouse=True)
def as_marked(request):
    is_poisoned = request.node.get_closest_marker("poisoned")
    poison(17 if is_poisoned else 0)
    with nullcontext() if request.node.get_closest_marker("builds_nodes") else library.in_use():
        yield
    if is_poisoned:
        scenes.reset()  # closing a file frees the rig


@pytest.fixture(autouse=True)
def empty_file(registered, as_marked, monkeypatch):
    """Blender only prints an exception in a handler, which here fails the test."""
    raised = []
    monkeypatch.setattr(sys, "excepthook", lambda *e: raised.extend(traceback.format_exception(*e)))
    scenes.reset()
    yield
    assert not raised, "".join(raised[:40])


@pytest.fixture
def gpu_context(empty_file):
    from support import offscreen

    offscreen.start()
