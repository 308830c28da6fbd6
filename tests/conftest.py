import atexit
import os
import sys
import traceback

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

import waterworks
from support import scenes

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")
# Hypothesis also tries the constants of whichever modules are loaded, so runs would differ.
providers._get_local_constants = providers.Constants


def pytest_addoption(parser):
    about = "run share K of N of the tests, and those marked every_version"
    parser.addoption("--share", nargs=2, type=int, default=(1, 1), metavar=("K", "N"), help=about)


def pytest_collection_modifyitems(config, items):
    """Tests are dealt like cards, so that each share has some of every subject."""
    share, count = config.getoption("share")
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
    yield
    waterworks.unregister()


@pytest.fixture(autouse=True)
def empty_file(registered, monkeypatch):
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
