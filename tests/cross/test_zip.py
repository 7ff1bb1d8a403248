"""Uses the Windows zip under Wine, and compares what it makes with what Linux's programs make."""

import json
import os
import re
import shutil
import struct
import subprocess
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
LINUX = ROOT / "build/release/bin"
DATA = ROOT / os.environ.get("VERSO_TEST_DATA", "../shared/data")
MODEL = "模型 ❤/Größe 🎨.gltf"
SMALL = ["--backend", "soft", "--size", "200x150"]


def from_data(pattern):
    missing = pytest.param(None, marks=pytest.mark.skip(reason="VERSO_TEST_DATA does not name the models' folder"))
    return [pytest.param(path.resolve(), id=path.name) for path in sorted(DATA.glob(pattern))] or [missing]


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip") / "Mes téléchargements"
    with zipfile.ZipFile(max(ROOT.glob("build/windows/*.zip"), key=os.path.getmtime)) as archive:
        archive.extractall(folder)
    (unpacked,) = folder.iterdir()
    return unpacked


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """A textured triangle, in three files whose names no one code page holds."""
    path = tmp_path_factory.mktemp("model") / MODEL
    path.parent.mkdir()
    (path.parent / "данные.bin").write_bytes(struct.pack("9f", 0, 0, 0, 1, 0, 0, 0, 1, 0))
    subprocess.run([LINUX / "verso", "render", "sample", *SMALL, "-o", path.parent / "♻.png"], check=True)
    accessor = {"bufferView": 0, "componentType": 5126, "count": 3}
    gltf = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 36, "uri": "данные.bin"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12}],
        "accessors": [accessor | {"type": "VEC3"}, accessor | {"type": "VEC2"}],
        "images": [{"uri": "%E2%99%BB.png"}],
        "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    path.write_text(json.dumps(gltf))
    return path


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def wine(prefix, tmp_path):
    def run(program, *words, status=0, cwd=tmp_path):
        words = [windows_path(word) if isinstance(word, Path) else word for word in words]
        command = ["wine", prefix / f"bin/{program}.exe", *words]
        done = subprocess.run(command, cwd=cwd, capture_output=True, timeout=900)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def on_both(wine, tmp_path):
    """Runs a command on each system, holds them to the same files and output, and gives those."""

    def run(program, *words):
        linux, windows = tmp_path / "linux", tmp_path / "windows"
        linux.mkdir()
        windows.mkdir()
        output = subprocess.check_output([LINUX / program, *words], cwd=linux)
        assert wine(program, *words, cwd=windows).stdout == output
        expected, actual = files_in(linux), files_in(windows)
        assert [name for name in expected | actual if expected.get(name) != actual.get(name)] == []
        assert expected or output
        return expected, output

    return run


def test_it_needs_only_what_windows_has(prefix):
    programs = list((prefix / "bin").iterdir())
    system = r"(kernel32|msvcrt|user32|gdi32|dwmapi|shell32|advapi32|api-ms-win-core-synch-l1-2-0)\.dll"
    dump = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", *programs], text=True)
    needed = {name.lower() for name in re.findall(r"DLL Name: (.*)", dump)} - {path.name for path in programs}
    assert "kernel32.dll" in needed
    assert [name for name in needed if not re.fullmatch(system, name)] == []


@pytest.mark.parametrize("options", ["soft", "soft --background", "vulkan"])
def test_it_conforms(wine, options):
    wine("verso", "conform", "--backend", *options.split())


@pytest.mark.parametrize("output", ["a.png", "a.jpg", "a.exr"])
def test_each_kind_of_file_is_linuxs(on_both, output):
    on_both(
        "verso", "render", "sample", *SMALL, "-o", output, "--depth", "d.npy", "--ids", "i.npy", "--normals", "n.npy"
    )


def test_the_oldest_instruction_set_draws_the_same(on_both, monkeypatch):
    monkeypatch.setenv("VERSO_SIMD", "sse4")
    on_both("verso", "render", "sample", *SMALL, "-o", "a.exr")


def test_names_may_be_in_any_script(on_both, model):
    files, _ = on_both("verso", "render", model, *SMALL, "-o", "出力/")
    assert list(files) == [Path("出力/Größe 🎨.png")]


@pytest.mark.parametrize("path", from_data("models/*/*.gl[tb]*"))
def test_real_models_are_drawn_as_on_linux(on_both, path):
    on_both("verso", "render", path, *SMALL, "-o", "a.png")


@pytest.mark.parametrize("path", from_data("environments/*.exr")[:1] + from_data("environments/*.hdr")[:1])
def test_real_environments_light_as_on_linux(on_both, path):
    on_both("verso", "render", "sample", *SMALL, "--env", path, "--background", "sky", "-o", "a.exr")


def test_standard_output_is_binary(on_both):
    size = ["--size", "200x10"]  # The header then holds a line feed.
    _, video = on_both("verso", "render", "sample", "--backend", "soft", *size, "--frames", "3", "-o", "-")
    assert b"\n" in video


def test_wildcards_are_expanded(wine, model, tmp_path):
    shutil.copytree(model.parent, tmp_path / "in")
    shutil.copy(model, tmp_path / "in/b.gltf")
    wine("verso", "render", "in\\*.gltf", *SMALL, "-o", "out\\")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"Größe 🎨.png", "b.png"}


def test_a_failure_names_its_file_and_keeps_the_old_output(wine, tmp_path):
    (tmp_path / "a.png").write_text("old")
    assert "なし.glb" in wine("verso", "render", "なし.glb", "-o", "a.png", status=1).stderr.decode()
    assert files_in(tmp_path) == {Path("a.png"): b"old"}


@pytest.mark.parametrize("output", ["in/♻.png", "IN\\♻.PNG"])
def test_an_input_is_not_overwritten_under_any_spelling(wine, model, tmp_path, output):
    shutil.copytree(model.parent, tmp_path / "in")
    before = files_in(tmp_path)
    assert b"inputs" in wine("verso", "render", "in/" + model.name, *SMALL, "-o", output, status=1).stderr
    assert b"overwrite" in wine("verso", "compare", "in/♻.png", "in/♻.png", "--diff", output, status=2).stderr
    assert files_in(tmp_path) == before


def test_a_model_reaches_no_file_outside_its_folder(wine, model, tmp_path):
    shutil.copytree(model.parent, tmp_path / "in")
    outside = (tmp_path / "in/данные.bin").rename(tmp_path / "outside.bin")
    for uri in ["..\\outside.bin", windows_path(outside), "\\\\?\\" + windows_path(outside)]:
        gltf = json.loads(model.read_text())
        gltf["buffers"][0]["uri"] = uri
        (tmp_path / "in/a.gltf").write_text(json.dumps(gltf))
        assert b"outside.bin" in wine("verso", "render", "in/a.gltf", *SMALL, "-o", "a.png", status=1).stderr


def test_shaders_bake_to_the_same_bundle(on_both):
    on_both("verso-bake", *sorted(ROOT.glob("bench/raster/shaders/pbr.*")), "-o", "a.bundle")


def test_a_shader_is_not_baked_over(wine, tmp_path):
    source = Path(shutil.copy(ROOT / "examples/guide/triangle.vert", tmp_path / "三角.vert"))
    before = source.read_bytes()
    assert b"source" in wine("verso-bake", source.name, "-o", source, status=1).stderr
    assert source.read_bytes() == before


def test_a_project_finds_the_libraries_and_runs(prefix, tmp_path):
    shutil.copytree(ROOT / "tests/package/project", tmp_path, dirs_exist_ok=True)
    for example in ("guide", "thumbnail"):
        shutil.copytree(ROOT / "examples" / example, tmp_path / example)
    options = [f"-DCMAKE_FIND_ROOT_PATH={prefix}", f"-DVERSO_HOST_BAKE={LINUX / 'verso-bake'}"]
    programs = ["triangle", "tools", "thumbnail"]
    toolchain = ["--toolchain", ROOT / "cmake/windows.cmake"]
    subprocess.run(["cmake", "-B", "build", "-G", "Ninja", *toolchain, *options], cwd=tmp_path, check=True)
    subprocess.run(["cmake", "--build", "build", "--target", *programs], cwd=tmp_path, check=True)
    with_libraries = os.environ | {"WINEPATH": windows_path(prefix / "bin")}
    for program in programs:
        subprocess.run(["wine", f"build/{program}.exe"], cwd=tmp_path, env=with_libraries, check=True)


def xdotool(*words):
    return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout.strip()


def colors_on_screen(window):
    dump = subprocess.check_output(["xwd", "-silent", "-nobdrs", "-id", window])
    width, height = np.frombuffer(dump, ">u4", 2, 16)
    return len(np.unique(np.frombuffer(dump[-4 * width * height :], np.uint32)))


@pytest.mark.parametrize("backend", ["soft", "vulkan"])
def test_the_viewer_shows_a_model_and_closes(prefix, backend):
    with subprocess.Popen(["wine", prefix / "bin/verso.exe", "view", "sample", "--backend", backend]) as viewer:
        try:
            deadline = time.monotonic() + 120
            while not (window := xdotool("search", "--name", f" ms - {backend}")) or colors_on_screen(window) < 5000:
                assert viewer.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            xdotool("windowfocus", "--sync", window, "key", "Escape")
            assert viewer.wait(60) == 0
        finally:
            viewer.kill()
