"""All that a user may do. Each action is a function of the user, with a weight in its module."""

from . import bodies, effects, files, objects, playing

WEIGHTS = {
    action: weight
    for module in (effects, objects, bodies, playing, files)
    for action, weight in module.WEIGHTS.items()
}
BY_NAME = {action.__name__: action for action in WEIGHTS}
ADDING = {
    effects.add, effects.fill, effects.boat, effects.send, effects.second_boat, objects.duplicate,
    objects.convert, bodies.own_body, bodies.own_joint, files.library, files.instance,
}  # fmt: skip
