"""Holds <verso/c/verso.h> to the C++ API, and to the numbers and layouts that programs were built against."""

import re
import subprocess
from pathlib import Path

import pytest
from declarations import ROOT, read_c, read_cpp

HEADER = "include/verso/c/verso.h"
PINNED = Path(__file__).with_name("pinned.txt")

# C++ names whose twins are not named by the rules in `twins`.
RENAMED = {
    "DeviceOptions::shader_timeout": "verso_device_options.shader_timeout_ms",
    "Shader::reflection": "verso_shader_reflect",
    "ShaderBundle::shaders": "verso_shader_bundle_count",
    "TextureHandle::info": "verso_info_of_texture",
    "TextureHandle::linear_view": "verso_texture_linear_view",
    "TextureHandle::srgb_view": "verso_texture_srgb_view",
    "info_of": "verso_info_of_format",
    "name_of": "verso_name_of_format",
}

# What C does without, and why. A type stands for all its members.
LEFT_OUT = {
    "coroutines": ["request_device", "BufferReader::resolve", "BufferReader::resolve_into"],
    "a status and a message stand for it": ["Error", "Exception", "is_busy", "retry_while_busy"],
    "a number or a pointer stands for it": ["Duration", "Features", "Image", "bytes_of", "mutable_bytes_of", "has"],
    "C can tell from what it has": [
        *["FormatInfo::is_compressed", "FormatInfo::is_depth", "FormatInfo::is_integer", "Region::size"],
        *["StencilState::enabled", "TextureHandle::format", "TextureHandle::size", "TextureInfo::layers_at"],
        *["all_formats", "feature_count", "format_count", "level_size", "readback_formats", "selectable_backends"],
        *["has_faces", "whole"],
    ],
    "only the shader compiler, which is C++, needs it": ["Shader::code", "ShaderBundle::save"],
}


def snake(name):
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


def twins(cpp):
    """For each C++ name: the C names that would do, and what to add if there is none."""
    for enumeration, names in cpp.enumerators.items():
        for name in names:
            twin = f"verso_{snake(enumeration).removesuffix('_code')}_{name}".upper()
            yield f"{enumeration}::{name}", [twin], f"add {twin}, with the next free number, to {HEADER}"
    for struct, names in cpp.fields.items():
        twin = f"verso_{snake(struct)}"
        for name in names:
            advice = f"add `{name}` to {twin} in {HEADER}, in room taken from its `reserved`, and translate it in src/c"
            yield f"{struct}::{name}", [f"{twin}.{name}", f"{twin}.no_{name}"], advice
    functions = [
        (f"{owner}::{name}", f"{snake(owner)}_{name}") for owner, names in cpp.methods.items() for name in names
    ]
    for name, twin in [*functions, *((name, name) for name in cpp.functions)]:
        yield name, [f"verso_{twin}"], f"declare verso_{twin} in {HEADER}, and define it beside its like in src/c"
    for name in cpp.constants:
        yield name, [f"VERSO_{name.upper()}", f"verso_{name}"], f"add VERSO_{name.upper()} to {HEADER}"


@pytest.fixture(scope="module")
def cpp():
    return read_cpp("verso.h", "kit/capture.h", "kit/mip_builder.h")


@pytest.fixture(scope="module")
def c():
    return read_c("c/verso.h")


def source_of(*patterns):
    return "".join(file.read_text() for pattern in patterns for file in (ROOT / "src/c").glob(pattern))


def expect_none(complaints):
    if complaints:
        pytest.fail("\n".join(complaints), pytrace=False)


def test_c_has_all_that_cpp_has(cpp, c):
    known = {*c.functions, *c.enumerators[""], *(f"{s}.{name}" for s, names in c.fields.items() for name in names)}
    excused = {name for names in LEFT_OUT.values() for name in names}
    complaints, seen = [], set()
    for name, candidates, advice in twins(cpp):
        spellings = {name, name.split("::")[0]}
        seen |= spellings
        if not spellings & excused and not known & {*candidates, RENAMED.get(name)}:
            complaints.append(f"C lacks {name}: {advice}. If C cannot use it, list it in this test's LEFT_OUT.")
    expect_none(complaints + [f"{name} is gone: take it out of this test." for name in {*excused, *RENAMED} - seen])


def test_each_enumerator_stands_for_its_namesake(cpp):
    tables = source_of("enumerators.h")
    pairs = [f"{{{twin[0]}, {name}}}" for name, twin, _ in twins(cpp) if name.split("::")[0] in cpp.enumerators]
    expect_none([f"Add {pair} to src/c/enumerators.h." for pair in pairs if pair not in tables])


def test_each_field_is_translated(c):
    """A function that reads or fills a struct names it, so each field must come up in such a function."""
    functions = re.split(r"\n\n(?=\S)", source_of("*.h", "*.cpp"))
    expect_none(
        [
            f"Nothing in src/c translates {struct}'s `{name}`."
            for struct, names in c.fields.items()
            if "reserved" in names
            for name in names
            if name != "reserved"
            and not any(re.search(rf"\b{struct}\b", text) and re.search(rf"\.{name}\b", text) for text in functions)
        ]
    )


def test_numbers_and_layouts_never_change(c, tmp_path):
    facts = {name: name for name in c.enumerators[""]}
    for struct, names in c.fields.items():
        if struct.startswith("verso_"):
            facts[struct] = f"sizeof({struct})"
            facts |= {f"{struct}.{name}": f"offsetof({struct}, {name})" for name in names if name != "reserved"}
    printing = "".join(f'printf("{name} %d\\n", (int){value});\n' for name, value in facts.items())
    source = f"#include <verso/c/verso.h>\n#include <stddef.h>\n#include <stdio.h>\nint main(void) {{\n{printing}}}\n"
    compiler = ["cc", "-xc", "-std=c99", "-pedantic-errors", f"-I{ROOT / 'include'}", "-o", tmp_path / "facts", "-"]
    subprocess.run(compiler, input=source, text=True, check=True)
    now = subprocess.check_output(tmp_path / "facts", text=True).splitlines()
    pinned = [line for line in PINNED.read_text().splitlines() if not line.startswith("#")]
    expect_none(
        [f"Programs were built against `{line}`, so it must hold." for line in pinned if line not in now]
        + [f"Add this line to tests/c/pinned.txt: {line}" for line in now if line not in pinned]
    )
