"""The settings of a liquid, which jets and waters share."""

from typing import NamedTuple, Protocol, cast

from bpy.types import Context, PropertyGroup
from mathutils import Color

from ..physics.arrays import Array
from ..physics.liquids import WATER_VISCOSITY, liquid_from
from ..physics.water.optics import COLOR, PUREST
from .changes import changed
from .fields import choice, number


class Recipe(NamedTuple):
    label: str
    color: tuple[float, float, float]
    clarity: float  # m
    viscosity: float  # Pa·s
    density: float  # kg/m³
    fizz: float = 0
    head: float = 0


# Viscosities and densities are usual values at 20 °C. The rest are fitted by eye.
RECIPES = {
    "WATER": Recipe("Water", COLOR, PUREST, WATER_VISCOSITY, 1000),
    "MILK": Recipe("Milk", (0.93, 0.91, 0.83), 0.008, 0.002, 1030, head=0.15),
    "RED_WINE": Recipe("Red Wine", (0.007, 0.00085, 0.00105), 0.036, 0.0015, 990, head=0.03),
    "COLA": Recipe("Cola", (0.004, 0.001, 0.0004), 0.05, 0.0015, 1040, 1, 0.08),
    "BEER": Recipe("Beer", (0.03, 0.008, 0.001), 0.9, 0.0015, 1008, 0.5, 1),
    "COFFEE": Recipe("Coffee", (0.012, 0.005, 0.002), 0.014, 0.001, 1000, head=0.1),
    "OIL": Recipe("Oil", (0.012, 0.008, 0.0006), 0.4, 0.08, 915),
    "MUD": Recipe("Mud", (0.2, 0.12, 0.06), 0.003, 0.03, 1300),
}
NAMES = ("color", "clarity", "viscosity", "fizz", "head")  # the settings that make a liquid


class HasLiquid(Protocol):
    liquid: str
    color: Color
    clarity: float
    viscosity: float
    fizz: float
    head: float


def liquid_of(own: HasLiquid) -> Array:
    """As physics/liquids.py has it."""
    looks = own.color[:], own.clarity
    return liquid_from(own.liquid == "WATER", *looks, own.viscosity, own.fizz, own.head)


def _take_recipe(own: PropertyGroup, context: Context) -> None:
    recipe = RECIPES[cast(HasLiquid, own).liquid]
    for name in filter(own.bl_rna.properties.__contains__, (*NAMES, "density")):
        setattr(own, name, getattr(recipe, name))
    changed(own, context)


def liquid() -> str:
    items = [(name, each.label, f"Pour {each.label.lower()}") for name, each in RECIPES.items()]
    tip = "Sets its color, clarity, viscosity, fizz and head, which you can then change"
    return choice("Liquid", tip, items, _take_recipe)


def viscosity() -> float:
    return number(
        "Viscosity (Pa·s)", "Water has 0.001. From 0.05, as oil, it makes no spray",
        WATER_VISCOSITY, (WATER_VISCOSITY, 10), (WATER_VISCOSITY, 1), keyable=False,
    )  # fmt: skip


def fizz() -> float:
    return number(
        "Fizz", "Bubbles that rise in a vessel. 1 is a fresh cola",
        0, (0, 4), (0, 1), "share", keyable=False,
    )  # fmt: skip


def head() -> float:
    return number(
        "Head", "How well its foam lasts in a vessel. 1 is a lager",
        0, (0, 4), (0, 1), "share", keyable=False,
    )  # fmt: skip
