"""Holds the device's Python names to the C++ headers, and its stubs to the module."""

import ast
import enum
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import verso
from declarations import read_cpp

NATIVE = sys.modules["verso._native_device"]
STUBS = ast.parse(Path(verso.__file__).with_name("_native_device.pyi").read_text())
DECLARED = {node.name: node for node in STUBS.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}

# The descriptors whose fields are a call's keywords. Each other one is a dict or a named tuple of its own name.
KEYWORDS_OF = {
    "DeviceOptions": verso.open_device,
    "CompileOptions": verso.compile_glsl,
    "BufferDesc": verso.Device.create_buffer,
    "TextureDesc": verso.Device.create_texture,
    "TexturePixels": verso.Device.create_texture_from_pixels,
    "CubePixels": verso.Device.create_cube_texture_from_pixels,
    "SamplerDesc": verso.Device.create_sampler,
    "GroupDesc": verso.Device.create_group,
    "PipelineDesc": verso.Device.create_pipeline,
    "ComputePipelineDesc": verso.Device.create_compute_pipeline,
    "QuerySetDesc": verso.Device.create_query_set,
    "SurfaceDesc": verso.Device.create_surface,
    "PassDesc": verso.Device.begin_pass,
    "Draw": verso.RenderPass.draw,
    "Mesh": verso.RenderPass.draw,
    "Dispatch": verso.Device.dispatch,
    "TexturePart": verso.Device.read_texels,
}
RENAMED = {"Backend::automatic": "auto", "StencilFace::pass": "pass_", "TextureHandle": "Texture"}

# What Python does without, and why. A type stands for all its members.
LEFT_OUT = {
    "verso.Error stands for it": ["Error", "ErrorCode", "ErrorKind", "Exception"],
    "a number, a tuple, a set or a dict stands for it": [
        *["Binding::slot", "BufferSlice", "Color", "Draw::mesh", "Duration", "Features", "HostSlice", "Region"],
        *["ResourceId", "Size", "Specialization"],
    ],
    "an array stands for it": [
        *["Compression", "Encoding", "FormatInfo", "Image", "ImageView", "IndirectDraw", "IndirectIndexedDraw"],
        *["IndirectDispatch", "Readback::share", "Readback::use_bytes"],
    ],
    "its fields are the keywords of an overload, which has no signature to check": ["SaveTextureOptions"],
    "Python can tell from what it has": ["StencilState::enabled", "TextureInfo::layers_at"],
    "it is for C++ or a browser": [
        "Backend::fake",
        "CompileOptions::on_include",
        "NativeWindow::canvas",
        "Shader::code",
    ],
}


def members_of(name):
    if name in KEYWORDS_OF:
        return list(inspect.signature(KEYWORDS_OF[name]).parameters)
    found = getattr(verso, RENAMED.get(name, name), None)
    return [*getattr(found, "__annotations__", ()), *getattr(found, "__members__", ()), *dir(found)]


@pytest.fixture(scope="module")
def cpp():
    return read_cpp("verso.h", "compiler/compile.h", "kit/save_texture.h")


def test_python_has_what_cpp_has(cpp):
    left_out = {name for names in LEFT_OUT.values() for name in names}
    missing = [
        f"{owner}::{name}"
        for members in (cpp.enumerators, cpp.fields, cpp.methods)
        for owner, names in members.items()
        for name in names
        if not {owner, f"{owner}::{name}"} & left_out and RENAMED.get(f"{owner}::{name}", name) not in members_of(owner)
    ]
    assert missing == [], "bind these in python/device, and declare them in python/verso"


def test_enumerations_are_in_the_order_of_their_numbers(cpp):
    for owner, names in cpp.enumerators.items():
        if hasattr(verso, owner):
            bound = list(getattr(verso, owner).__members__)
            assert bound == [RENAMED.get(f"{owner}::{name}", name) for name in names if name != "fake"]


def test_the_package_gives_all_of_the_device():
    modules = [NATIVE, verso._descriptors]
    given = {name for name in verso.__all__ if not hasattr(verso._native, name)}
    defined = {name for module in modules for name in dir(module) if not name.startswith("_")}
    assert given == defined - {"annotations", "Sequence", "TypedDict"}


def parameters_of(function):
    """As (name, whether it needs its keyword, whether it has a default)."""
    if not isinstance(function, ast.FunctionDef):
        found = inspect.signature(function).parameters.values()
        return [(it.name, it.kind == it.KEYWORD_ONLY, it.default is not it.empty) for it in found]
    given = function.args
    required = len(given.args) - len(given.defaults)
    by_position = [(it.arg, False, index >= required) for index, it in enumerate(given.args)]
    return by_position + [(it.arg, True, True) for it in given.kwonlyargs]


@pytest.mark.parametrize("name", [name for name in dir(NATIVE) if not name.startswith("_")])
def test_the_stubs_declare_what_the_module_has(name):
    actual, node = getattr(NATIVE, name), DECLARED[name]
    if isinstance(node, ast.FunctionDef):
        assert parameters_of(node) == parameters_of(actual)
    elif issubclass(actual, enum.Enum):
        assert [line.targets[0].id for line in node.body] == list(actual.__members__)
    elif issubclass(actual, tuple):
        assert tuple(line.target.id for line in node.body) == actual._fields
    else:
        methods = {it.name: it for it in node.body if isinstance(it, ast.FunctionDef) and not it.name.startswith("_")}
        assert set(methods) == {member for member in dir(actual) if not member.startswith("_")}
        for method in methods.values():
            if not method.decorator_list:
                assert parameters_of(method) == parameters_of(getattr(actual, method.name))


def test_the_stubs_declare_nothing_more():
    assert [name for name in DECLARED if not name.startswith("_") and not hasattr(NATIVE, name)] == []


def test_the_dicts_have_the_keys_that_the_module_reads():
    tables = (Path(__file__).parents[2] / "python/device/descriptors.h").read_text()
    found = dict(re.findall(r"fields_of<(\w+)> = (.*?)\n}\);", tables, re.S))
    for name in found.keys() - KEYWORDS_OF.keys():
        assert re.findall(r'{"(\w+)"', found[name]) == list(getattr(verso, name).__annotations__)


def test_mypy_takes_the_manual_and_finds_mistakes(tmp_path):
    page = (Path(__file__).parents[2] / "docs/python-device.md").read_text()
    code = "\n".join(re.findall(r"^```python\n(.*?)^```", page, re.S | re.M))
    (tmp_path / "page.py").write_text(code + "device.begin_pass([{'texture': target, 'claer': 0}])\n")
    command = [sys.executable, "-m", "mypy", "--strict", "page.py"]
    environment = os.environ | {"MYPYPATH": str(Path(__file__).parents[2] / "python"), "PYTHONPATH": ""}
    report = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert set(re.findall(r"^(\S+): error", report, re.M)) == {f"page.py:{code.count(chr(10)) + 1}"}, report
