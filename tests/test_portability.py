"""What other platforms and GPUs need, as far as Linux with no GPU can tell."""

import re
import shutil
import subprocess
import sys
from unittest import mock

import pytest

import environment
from waterworks.gpu_shaders import programs

PROGRAMS = {name: p for name, p in vars(programs).items() if isinstance(p, programs.Program)}
# The first lines, and glslang's options.
DIALECTS = {
    "OpenGL": ("#version 430 core\n", []),
    "OpenGL ES": ("#version 310 es\nprecision highp float;\nprecision highp int;\n", []),
    "Vulkan": ("#version 450\n", ["-V"]),
}
# On Metal, Blender compiles GLSL as C++, with Metal's words on top of that language's.
RESERVED = """half vertex fragment kernel device constant thread threadgroup sampler
    auto char class delete explicit friend long namespace new operator private protected public
    register short signed static template this typedef typename union unsigned using virtual
    and or not xor throw try catch goto mutable inline"""


def stages(program):
    """Each stage's whole text, declared from the calls that `build` makes to Blender."""
    with mock.patch.object(programs, "gpu") as gpu:
        programs.build(program)
    info, passed = gpu.types.GPUShaderCreateInfo(), gpu.types.GPUStageInterfaceInfo()

    def declared(method, form):
        return "".join(form.format(*c.args) + "\n" for c in method.call_args_list)

    shared = declared(info.typedef_source, "{}")
    shared += declared(
        info.uniform_buf, "layout(std140, binding = 9) uniform Block {{ {1} {2}; }};"
    )
    shared += declared(info.sampler, "layout(binding = {0}) uniform highp sampler2D {2};")
    varying = "".join(
        f"layout(location = {slot}) WAY {call.args[0].lower()} {call.args[1]};\n"
        for slot, call in enumerate(passed.smooth.call_args_list)
    )
    inputs = declared(info.vertex_in, "layout(location = {0}) in {1} {2};").lower()
    outputs = declared(info.fragment_out, "layout(location = {0}) out {1} {2};").lower()
    vertex = inputs + varying.replace("WAY", "out") + declared(info.vertex_source, "{}")
    fragment = outputs + varying.replace("WAY", "in") + declared(info.fragment_source, "{}")
    return {"vert": shared + vertex, "frag": shared + fragment}


def reserved_words(text):
    return set(re.findall(r"\w+", re.sub(r"//.*|(?s:/\*.*?\*/)", "", text))) & set(RESERVED.split())


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="glslang is not installed")
@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_glslang_accepts_the_shaders(tmp_path, name, dialect):
    start, options = DIALECTS[dialect]
    if dialect == "Vulkan":
        start += "#define gl_InstanceID gl_InstanceIndex\n"  # as Blender does
    for stage, text in stages(PROGRAMS[name]).items():
        (tmp_path / f"shader.{stage}").write_text(start + text, encoding="utf-8")
    line = ["glslangValidator", *options, "-l", "shader.vert", "shader.frag"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("name", PROGRAMS)
def test_no_shader_uses_a_word_that_metal_reserves(name):
    assert reserved_words("float half = 1.0; // a vertex") == {"half"}
    assert [reserved_words(text) for text in stages(PROGRAMS[name]).values()] == [set(), set()]


def test_an_intel_mac_gets_a_bpy_that_exists_for_it():
    with (
        mock.patch.multiple(sys, platform="darwin", version_info=(3, 13)),
        mock.patch("platform.machine", lambda: "x86_64"),
    ):
        assert environment.default_bpy() == "4.2"
        with pytest.raises(SystemExit, match="Intel Macs"):
            environment.for_bpy("5.2")
