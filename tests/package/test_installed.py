"""The installed prefix, the Debian package and the tarball."""

import re
import shlex

import pages
import pytest


@pytest.fixture(params=["moved_prefix", "unpacked_deb", "moved_tarball"])
def prefix(request):
    return request.getfixturevalue(request.param)


def test_the_program_renders(workspace, prefix, tmp_path, expect_sample):
    workspace.run(prefix / "bin/verso", "render", "sample", "--size", "192x192", "-o", tmp_path / "out.png")
    expect_sample(tmp_path / "out.png")


def test_a_cmake_project_finds_it(workspace, prefix, project, tmp_path, expect_sample):
    workspace.configure(project, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    workspace.run("cmake", "--build", tmp_path)

    assert workspace.run(tmp_path / "triangle") == "center is 0 255 0\n"
    workspace.run(tmp_path / "thumbnail", cwd=tmp_path)
    expect_sample(tmp_path / "thumbnail.png")
    printed = workspace.run(tmp_path / "tools")
    assert "'missing'" in printed and "absent.hdr" in printed
    assert "check pass" in printed and "check fail" not in printed
    assert "of no size" in workspace.run(tmp_path / "own-new")

    (tmp_path / "thumbnail.png").unlink()
    workspace.run(tmp_path / "static-thumbnail", cwd=tmp_path)
    expect_sample(tmp_path / "thumbnail.png")
    assert "libverso" not in workspace.run("ldd", tmp_path / "static-thumbnail", tmp_path / "libplugin.so")


def test_a_c_project_finds_it(workspace, prefix, project, tmp_path):
    source = pages.ROOT / "tests/package/c_project"
    workspace.configure(source, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DEXAMPLE={project / 'c'}")
    workspace.run("cmake", "--build", tmp_path)
    for program in "pick-c", "pick-static":
        assert workspace.run(tmp_path / program).startswith("picked 8\n")


@pytest.mark.parametrize("package", ["verso-scene", "verso-static"])
def test_pkg_config_gives_working_flags(workspace, prefix, project, tmp_path, expect_sample, package):
    flags = workspace.run("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    workspace.run("c++", "-std=c++20", project / "thumbnail/main.cpp", *shlex.split(flags), cwd=tmp_path)
    workspace.run(tmp_path / "a.out", cwd=tmp_path, LD_LIBRARY_PATH=prefix / "lib")
    expect_sample(tmp_path / "thumbnail.png")


@pytest.mark.parametrize("command", pages.commands("compiler"))
def test_the_manuals_compiler_command(workspace, moved_prefix, project, command):
    folder, lib = project / "guide", moved_prefix / "lib"
    workspace.run("bash", "-c", command, cwd=folder, PKG_CONFIG_PATH=lib / "pkgconfig")
    assert "red is 255" in workspace.run(folder / "a.out", LD_LIBRARY_PATH=lib)


def test_every_header_compiles_without_the_sources(workspace, unpacked_deb, tmp_path):
    source = tmp_path / "all.cpp"
    source.write_text("".join(f'#include "{header}"\n' for header in unpacked_deb.glob("include/**/*.h")))
    imgui = workspace.run("pkg-config", "--cflags", "imgui").split()
    workspace.run("c++", "-std=c++20", "-fsyntax-only", *imgui, "-I", unpacked_deb / "include", source)


def test_only_what_the_headers_declare_is_exported(workspace, unpacked_deb):
    words = {word for header in unpacked_deb.glob("include/**/*.h") for word in re.findall(r"\w+", header.read_text())}
    libraries = list(unpacked_deb.glob("lib/*.so"))
    assert len(libraries) == 7
    for library in libraries:
        symbols = workspace.run("nm", "--dynamic", "--defined-only", "--demangle", "-j", library).splitlines()
        assert symbols
        for symbol in symbols:
            name = re.search(r"^(?:[\w<>:, ]+ )?verso::([\w:]+)", symbol) or re.match(r"(verso_\w+)$", symbol)
            assert name and set(re.findall(r"\w+", name[1])) <= words | {"operator"}, f"{library.name}: {symbol}"


def test_readback_alone_loads_no_codecs_or_gltf(workspace, unpacked_deb):
    loaded = workspace.run("ldd", unpacked_deb / "lib/libverso.so")
    assert "libstdc++" in loaded and not re.search("draco|simdjson|meshopt|OpenEXR|spng|jpeg", loaded)


def test_no_library_is_sought_outside_the_prefix(workspace, prefix):
    inside = {"$ORIGIN", "$ORIGIN/../lib"}
    for binary in [*prefix.glob("bin/*"), *prefix.glob("lib/*.so")]:
        assert set(re.findall(r"r(?:un)?path: \[(.*)\]", workspace.run("readelf", "-d", binary))) <= inside
        assert b"/libwgpu_native.so" not in binary.read_bytes()


def test_the_deb_depends_on_what_it_links_and_includes(workspace, packages):
    depends = workspace.run("dpkg-deb", "--field", *packages.glob("*.deb"), "Depends")
    for package in ["libstdc++6", "libfmt", "libopenexr", "libdraco", "libglm-dev"]:
        assert package in depends
