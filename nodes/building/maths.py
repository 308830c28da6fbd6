"""The node back end: which node does each operation."""

from collections.abc import Sequence
from enum import Enum

from ...formula.graph import Expression, Op, rewritten
from ...formula.numeric import folded
from ...formula.values import Vector, elementwise, scalar
from .builder import NodeOp, Socket, attribute, node
from .fusing import fused

_HALF = scalar(0.5)
_AXES: dict[Enum, int] = {Op.X: 0, Op.Y: 1, Op.Z: 2}
_OF_VECTORS = (Op.DOT, Op.LENGTH)  # whose results are scalars
# The operations of Math and Vector Math, where their names differ from ours.
_NAMES: dict[Enum, str] = {
    Op.SIN: "SINE",
    Op.COS: "COSINE",
    Op.EXP: "EXPONENT",
    Op.LESS: "LESS_THAN",
    Op.DOT: "DOT_PRODUCT",
    Op.CROSS: "CROSS_PRODUCT",
    Op.UNIT: "NORMALIZE",
}


def as_nodes(roots: Sequence[Expression], has_switch: bool) -> list[Expression]:
    """Expressions without calls, as only nodes, their outputs and constants."""
    before: dict[Expression, Expression] = {}  # the operation that each output stands for

    def rule(old: Expression, operands: list[Expression]) -> Expression:
        if old.op is NodeOp.UNIFORM:
            return operands[0]
        if old.op in (Op.CONSTANT, NodeOp.NODE, NodeOp.OUTPUT):
            return old.on(operands)
        operation = old.on(operands)
        source = before.get(operands[0], operands[0])
        output = _node(operation, source).output(_AXES.get(old.op, 0), type(old))
        before[output] = operation
        return output

    return rewritten(fused(roots, has_switch), rule)


def _node(operation: Expression, source: Expression) -> Socket:
    """`source` is the operation that gives its first operand. One node can do some pairs."""
    operands = operation.operands
    match operation.op:
        case Op.SATURATE if _is_math(source):
            return _math(source, use_clamp=True)
        case Op.SATURATE:
            return node("ShaderNodeMath", operands[0], 0, operation="ADD", use_clamp=True)
        case Op.LENGTH if source.op is Op.SUBTRACT:
            return node("ShaderNodeVectorMath", *source.operands, operation="DISTANCE")
        case Op.LENGTH if source.op is Op.ADD and source.operands[1].op is Op.CONSTANT:
            point, shift = source.operands
            origin = folded(elementwise(Op.SUBTRACT, 0, shift))
            return node("ShaderNodeVectorMath", point, origin, operation="DISTANCE")
        case Op.FLOOR if _is_math(source) and source.op is Op.ADD and source.operands[1] is _HALF:
            return node("ShaderNodeMath", source.operands[0], operation="ROUND")
        case Op.X | Op.Y | Op.Z:
            return node("ShaderNodeSeparateXYZ", *operands)
        case Op.VECTOR:
            return node("ShaderNodeCombineXYZ", *operands)
        case Op.WHERE:
            holds, then, otherwise = operands
            kind = {Vector: "VECTOR", Socket: "GEOMETRY"}.get(type(operation), "FLOAT")
            return node("GeometryNodeSwitch", holds, otherwise, then, input_type=kind)
        case Op.RANDOM:
            index, seed = operands
            return node("FunctionNodeRandomValue", data_type="FLOAT_VECTOR", ID=index, Seed=seed)
        case Op.ROW:
            mesh, number = operands
            column = attribute(str(operation.payload), Vector)
            return node("GeometryNodeSampleIndex", mesh, column, number, data_type="FLOAT_VECTOR")
    return _math(operation)


def _is_math(operation: Expression) -> bool:
    """Whether a Math node does it."""
    others = (*_OF_VECTORS, *_AXES, Op.WHERE, Op.SATURATE, Op.CONSTANT, NodeOp.OUTPUT)
    return not isinstance(operation, Vector) and operation.op not in others


def _math(operation: Expression, **settings: bool) -> Socket:
    name, operands = _NAMES.get(operation.op, operation.op.name), operation.operands
    if _is_math(operation):
        return node("ShaderNodeMath", *operands, operation=name, **settings)
    scalars = [each for each in operands if not isinstance(each, Vector)]
    if name == "MULTIPLY" and scalars:
        name, operands = "SCALE", operands[::-1] if scalars[0] is operands[0] else operands
    return node("ShaderNodeVectorMath", *operands, operation={"FRACT": "FRACTION"}.get(name, name))
