"""The expressions of formula/, and that numpy, nodes and GLSL make the same of them."""

import math
import operator

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from support import offscreen
from support import scenes as s
from waterworks.formula import maths as m
from waterworks.formula.functions import Uniform, flattened, formula, inline
from waterworks.formula.graph import Op, ordered
from waterworks.formula.numeric import run
from waterworks.formula.values import (
    Condition,
    Index,
    Record,
    Scalar,
    Table,
    Vector,
    condition,
    scalar,
    vector,
)
from waterworks.gpu_shaders import glsl, programs
from waterworks.nodes.building import builder, groups
from waterworks.nodes.building.builder import NodeOp, node
from waterworks.nodes.building.maths import as_nodes
from waterworks.physics.water.waves import WaveSurface, gerstner
from waterworks.viewport import resources

COUNT = 16
UNIFORM_SCALAR, UNIFORM_VECTOR = 0.73, (-0.41, 1.27, 0.58)
ROWS = np.random.default_rng(0).uniform(-1, 1, (COUNT, 3)).astype(np.float32)


class Rows(Table):
    attribute = "rows"


class Pair(Record):
    number: Scalar
    arrow: Vector


@formula
def bent(pair: Pair, by: Scalar) -> Pair:
    """Long enough to be a node group."""
    half = m.sin(pair.number * by + 1) - m.length(pair.arrow) / 2
    return Pair(half, m.cross(pair.arrow, vector(by, 1, half)) / 2 + pair.arrow * half)


def both_ways(operation):
    return operation, lambda a, b: operation(b, a)


SUMS_AND_PRODUCTS = (operator.add, operator.sub, operator.mul)
# Each takes and gives values of about 1. Letters are the kinds: scalar, vector, condition, number.
STEPS = [
    *(
        (kinds, each)
        for operation in SUMS_AND_PRODUCTS
        for kinds in ("ss", "ss", "sn", "vv", "vs", "vn")
        for each in both_ways(operation)
    ),
    *((kinds, lambda a, b: a / (abs(b) + 0.5)) for kinds in ("ss", "ns", "vs", "vv", "sv")),
    *((kind, each) for kind in "sv" for each in (operator.neg, abs, m.sin, m.cos, lambda a: a / 3)),
    *((kinds, each) for kinds in ("ss", "vs", "vv") for each in (m.minimum, m.maximum)),
    *((kinds, m.mix) for kinds in ("sss", "nns", "vvs", "ssn")),
    *((kinds, m.where) for kinds in ("css", "csn", "cns", "cnn", "cvv", "cvn", "ccc")),
    *(("cc", each) for each in (operator.and_, operator.or_)),
    *(("v", each) for each in (m.length, m.largest, lambda a: a.x, lambda a: a.y, lambda a: a.z)),
    ("c", operator.invert),
    ("s", m.saturate),
    ("s", lambda a: a**2),
    ("s", lambda a: m.sqrt(abs(a) + 0.1)),
    ("s", lambda a: m.exp(-abs(a))),
    ("ss", lambda a, b: (abs(a) + 0.5) ** m.sin(b)),
    ("vv", m.dot),
    ("vv", m.cross),
    ("vv", lambda a, b: m.length(a - b)),
    ("v", lambda a: m.unit(abs(a) + 0.1)),
    ("sns", vector),
    ("svs", lambda a, b, by: bent(Pair(a, b), by).arrow),
    ("csv", lambda holds, a, b: m.where(holds, bent(Pair(a, b), a), Pair(a, b)).number),
]
NUMBERS = (0, 1, -1, 0.5, 2, -0.3)
recipes = st.lists(
    st.tuples(st.sampled_from(STEPS), st.lists(st.integers(0, 7), min_size=3, max_size=3)),
    min_size=12,
    max_size=30,
)


def formula_of(recipe):
    """Each step takes some of the latest values. All that no step takes add up to the result."""

    @formula
    def computed(index: Index, number: Uniform[Scalar], arrow: Uniform[Vector], rows: Rows) -> Pair:
        chance, other = m.random(index, scalar(5)), m.random(index, m.ceil(number) + 1)
        # What jumps is applied only here, where rounding cannot put a value on the other side.
        jumps = m.floor(3 * chance) + m.fract(2 * other) - m.ceil(chance * 2)
        jump = m.nearest(2 * chance.z) - m.fract(3 * other.z) + m.floor(index / 8)
        made = {
            Scalar: [scalar(0.25), jump, number, chance.x, other.y],
            Vector: [vector(1, -2, 0.5), rows.row(15.5 - index), jumps, arrow, chance],
            Condition: [condition(True), condition(False), number < 1, chance.y > other.x],
        }
        pools = {"s": made[Scalar], "v": made[Vector], "c": made[Condition], "n": NUMBERS}
        for (kinds, step), picks in recipe:
            taken = (
                pools[k][~(pick % len(pools[k]))] for k, pick in zip(kinds, picks, strict=False)
            )
            value = step(*taken)
            made[type(value)].append(value)
        values = [each for pool in made.values() for each in pool]
        used = {operand for each in ordered(values) for operand in each.operands}
        left = {kind: [each for each in pool if each not in used] for kind, pool in made.items()}
        numbers = left[Scalar] + [m.where(each, 1, 0) for each in left[Condition]]
        return Pair(sum(numbers, index / 16), sum(left[Vector], other))

    return computed


def in_numpy(tested):
    found = run(tested, np.arange(COUNT), np.array(UNIFORM_SCALAR), np.array(UNIFORM_VECTOR), ROWS)
    return np.column_stack([found["arrow"], found["number"]])


def in_nodes(tested):
    def geometry():
        mesh = groups.INPUTS.socket("Geometry")
        number = builder.sample(mesh, builder.POSITION.x, 0)
        arrow = builder.sample(mesh, builder.POSITION, 1)
        found = tested(builder.INDEX, number, arrow, groups.INPUTS.output("Geometry", Rows))
        return builder.store(mesh, arrow=found.arrow, number=found.number)

    obj = s.mesh("Points", [(UNIFORM_SCALAR, 0, 0)] + [UNIFORM_VECTOR] * (COUNT - 1), [])
    obj.data.attributes.new("ww_rows", "FLOAT_VECTOR", "POINT").data.foreach_set(
        "vector", ROWS.ravel()
    )
    obj.modifiers.new("Tested", "NODES").node_group = groups.geometry_group("Tested", geometry)
    found = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes
    pairs = zip(found["arrow"].data, found["number"].data, strict=True)
    rows = np.array([(*arrow.vector, number.value) for arrow, number in pairs])
    bpy.data.batch_remove([obj, *bpy.data.node_groups])
    return rows


def program_of(tested):
    return programs.Program(("main",), "", ("pixel", "number"), ("arrow",), ("table",), (tested,))


def in_glsl(tested):
    found = f"{tested.name}(index, u_number, u_arrow, table)"
    values = {"number": UNIFORM_SCALAR, "arrow": UNIFORM_VECTOR}
    table = resources.texture(np.pad(ROWS, ((0, 0), (0, 1))).reshape(2, -1, 4))
    expression = f"vec4({found}.arrow, {found}.number)"
    return offscreen.evaluate(program_of(tested), expression, COUNT, values, (table,))


def assert_close(found, expected):
    """To float32's rounding, which follows the largest value on the way."""
    assert found == approx(expected, abs=2e-5 * max(abs(expected).max(), 1))


EVERY_STEP = [(step, [number % 5, number % 3, number % 4]) for number, step in enumerate(STEPS)]


@pytest.mark.every_version
@pytest.mark.parametrize("first", range(0, len(STEPS), 20))
def test_every_operation_is_the_same_in_numpy_nodes_and_glsl(gpu_context, first):
    tested = formula_of(EVERY_STEP[first : first + 20])
    assert_close(in_nodes(tested), in_numpy(tested))
    assert_close(in_glsl(tested), in_numpy(tested))


def test_those_steps_leave_no_operation_out():
    assert {each.op for each in ordered([formula_of(EVERY_STEP).body])} == set(Op)


@settings(max_examples=100)
@given(recipes)
def test_random_expressions_are_the_same_in_nodes(recipe):
    tested = formula_of(recipe)
    assert_close(in_nodes(tested), in_numpy(tested))


@pytest.mark.usefixtures("gpu_context")
@given(recipes)
def test_random_expressions_are_the_same_in_glsl(recipe):
    tested = formula_of(recipe)
    assert_close(in_glsl(tested), in_numpy(tested))


def test_numpy_gives_known_answers_in_the_shapes_of_its_inputs():
    pair = {"number": np.array([0.0, math.pi / 2 - 1]), "arrow": np.array([0.0, 0, 4])}
    found = run(bent, pair, np.array([[0.0], [1.0], [1.0]]))
    assert found["number"][:2] == approx(np.sin([[1, 1], [1, math.pi / 2]]) - 2)
    assert found["arrow"].shape == (3, 2, 3)
    assert found["arrow"][2, 1] == approx((-2, 2, -4))


def test_a_python_number_does_not_widen_float32():
    pair = {"number": np.ones(2, np.float32), "arrow": ROWS[:2]}
    assert run(bent, pair, 0.1)["number"].dtype == np.float32


X, Y, Z = (node("GeometryNodeInputIndex", label=name).scalar() for name in "xyz")
P, Q = (node("GeometryNodeInputPosition", label=name).vector() for name in "pq")
U, W = (Scalar.of(NodeOp.UNIFORM, node("ShaderNodeValue", label=name).scalar()) for name in "uw")


def spelled(value):
    """The nodes that an expression becomes, as nested calls."""
    if value.op is Op.CONSTANT:
        return f"{value.payload}".replace(".0", "")
    if value.op is NodeOp.OUTPUT:
        return spelled(value.operands[0])
    setup = dict(value.payload.settings)
    name = setup.get("label") or setup.get("operation", value.payload.kind).lower()
    inputs = f"({', '.join(map(spelled, value.operands))})" if value.operands else ""
    return "clamped " * setup.get("use_clamp", False) + name + inputs


@pytest.mark.parametrize(
    ("value", "nodes"),
    [
        (X * Y + Z, "multiply_add(x, y, z)"),
        (Z + X * Y + Y * Z, "multiply_add(y, z, multiply_add(x, y, z))"),
        (1 - 0.5 * X, "multiply_add(x, -0.5, 1)"),
        (Z - X * Y, "subtract(z, multiply(x, y))"),
        (X * Y / Z + 1, "multiply_add(divide(x, z), y, 1)"),
        (m.mix(2, 5, X), "multiply_add(x, 3, 2)"),
        (m.where(X < Y, 0.5, 1), "multiply_add(less_than(x, y), -0.5, 1)"),
        (P * X * Y * 2, "scale(p, multiply(multiply(x, y), 2))"),
        (m.saturate((1 - X) / 0.25), "clamped multiply_add(x, -4, 4)"),
        (m.saturate(X) + X, "add(x, clamped add(x))"),
        (m.saturate(X * Y) / (X * Y), "divide(clamped multiply(x, y), multiply(x, y))"),
        (m.length(P - Q), "distance(p, q)"),
        (m.length(P - vector(1, 2, -3)), "distance(p, (1, 2, -3))"),
        (m.nearest(X), "round(x)"),
        # Constants fold.
        (2 * (X * 3) + 1 + scalar(4) ** 0.5, "multiply_add(x, 6, 3)"),
        (X * 1 + Y * 0 - 0, "x"),
        (m.where(condition(False) & (X < Y), Y, Z), "z"),
        (m.dot(vector(1, 2, 3), vector(1, 1, 2)) + vector(X, Y, Z).y, "add(y, 9)"),
        # What is uniform is done once, and one node is left for each point.
        (U * X * W * 2, "multiply(x, multiply(multiply(u, w), 2))"),
        (U + X + W, "add(x, add(w, u))"),
        (X / U + Y, "multiply_add(x, divide(1, u), y)"),
        ((U - X) * 20, "multiply_add(x, -20, multiply(u, 20))"),
    ],
)
def test_known_expressions_become_the_fewest_nodes(value, nodes):
    assert spelled(*as_nodes([value], has_switch=True)) == nodes


def test_what_is_used_twice_is_made_once():
    twice = [m.sin(X * Y) + X * Y, m.sin(X * Y) * Z]
    made = [each for each in ordered(as_nodes(twice, True)) if each.op is NodeOp.NODE]
    names = sorted(spelled(each).partition("(")[0] for each in made if each.operands)
    assert names == ["add", "multiply", "multiply", "sine"]


def test_a_shader_tree_chooses_without_a_switch():
    chosen = flattened([m.where(X < 1, Y, Z)], inline)
    assert spelled(*as_nodes(chosen, True)) == "geometrynodeswitch(less_than(x, 1), z, y)"
    assert spelled(*as_nodes(chosen, False)) == "multiply_add(subtract(y, z), less_than(x, 1), z)"


def test_a_long_formula_is_one_group_however_often_it_is_called():
    def geometry():
        twice = bent(bent(Pair(builder.FRAME, builder.POSITION), scalar(1)), scalar(2))
        return builder.placed(groups.INPUTS.socket("Geometry"), twice.arrow)

    tree = groups.geometry_group("Tested", geometry)
    assert [each.node_tree.name for each in tree.nodes if each.type == "GROUP"] == [
        ".Waterworks Bent"
    ] * 2
    assert len(bpy.data.node_groups) == 2


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: max(X, Y),
        lambda: (X < 1) and (Y < 1),
        lambda: (X < 1) * Y,
        lambda: X + (Y < 1),
        lambda: m.dot(X, P),
        lambda: m.saturate(P),
        lambda: m.where(X == 1, Y, Z),
        lambda: m.where(X < 1, Y, P),
        lambda: Pair(P, X),
        lambda: Pair(X),
        lambda: bent(X, Y),
    ],
)
def test_a_value_of_the_wrong_kind_is_refused(mistake):
    with pytest.raises(TypeError):
        mistake()


def test_two_formulas_cannot_share_a_name():
    def gerstner(value: Scalar) -> Scalar:
        return value

    with pytest.raises(ValueError, match=r"has the name of .*waves\.gerstner"):
        formula(gerstner)


def test_glsl_has_the_names_and_the_lines_of_the_python():
    @formula
    def swung(length: Scalar, time: Scalar) -> Scalar:
        half = time / 2
        half = half - (length - 1)
        return -m.sin(half) * m.sin(half)

    line = swung.code.co_firstlineno
    assert glsl.library([swung]) == (
        "float swung(float length_2, float time)\n{\n"
        f"  float half_2 = time / 2.0; /* test_formula.py:{line + 2} */\n"
        f"  float half_3 = half_2 - (length_2 - 1.0); /* test_formula.py:{line + 3} */\n"
        f"  float term = sin(half_3); /* test_formula.py:{line + 4} */\n"
        f"  return -term * term; /* test_formula.py:{line + 4} */\n"
        "}\n"
    )


def test_bodies_feel_the_sum_of_the_waves_formula():
    """`WaveSurface.sample` is written by hand, for speed."""
    waves = np.array([[0.6, 0.2, 1], [-0.5, 1.1, 2], [1.9, -0.7, 4]])
    wavenumber = np.hypot(*waves[:, :2].T)
    amplitude, frequency = np.array([0.4, 0.15, 0.06]), np.sqrt(9.81 * wavenumber)
    orbits = np.column_stack([-waves[:, :2] * (amplitude / wavenumber)[:, None], amplitude])
    surface = WaveSurface(np.eye(4), 100, 0, 1000, np.zeros(3), 0, waves, orbits, frequency)
    rest = np.random.default_rng(1).uniform(-10, 10, (200, 3)) * (1, 1, 0)

    def particles(time=0.0, shift=(0, 0, 0)):
        later = waves - np.outer(frequency * time, (0, 0, 1))
        return rest + shift + run(gerstner, (rest + shift)[:, None], later, orbits).sum(axis=1)

    step, now = 1e-3, particles()
    flow = surface.sample(now.T)
    assert flow.height == approx(now[:, 2], abs=2e-4)
    before, after = particles(-step).T, particles(step).T
    assert flow.velocity == approx((after - before) / (2 * step), abs=0.03)
    assert flow.acceleration == approx((after - 2 * now.T + before) / step**2, abs=0.1)
    normal = np.cross(particles(0, (step, 0, 0)) - now, particles(0, (0, step, 0)) - now).T
    assert flow.slope == approx(-normal[:2] / normal[2], abs=0.03)
