"""The version of all that Waterworks stores: properties, attributes, node trees and helpers.

docs/architecture.md says what a new one takes.
"""

FORMAT_VERSION = 10
