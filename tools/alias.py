"""Copied to .dev/waterworks.py, this imports the checkout as `waterworks`, whatever it is called.

A link would do the same, but an ordinary Windows user may not make one.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

_spec = spec_from_file_location(__name__, Path(__file__).resolve().parents[1] / "__init__.py")
sys.modules[__name__] = module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[__name__])
