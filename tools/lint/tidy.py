"""Runs clang-tidy once on each source, and remembers clean results by content."""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from extensions import PRODUCT
from layers import INCLUDE

# They run in this order, and the second hides what the first has to see.
PLUGIN_SOURCES = [Path(__file__).resolve().with_name(name) for name in ("narrow_paths.cpp", "skip_system_headers.cpp")]
PLUGIN_FLAGS = ["-std=c++20", "-isystem", "/usr/lib/llvm-19/include"]


@functools.cache
def included_by(file: Path, search_path: tuple[Path, ...]) -> list[Path]:
    """The project's headers that a file names. Those in a branch that is compiled out count too, which is safe."""
    found = []
    for name in INCLUDE.findall(file.read_text()):
        candidates = (folder / name for folder in (file.parent, *search_path))
        if header := next(filter(Path.is_file, candidates), None):
            found.append(header.resolve())
    return found


@dataclass
class Source:
    path: Path
    flags: list[str]

    @functools.cached_property
    def inputs(self) -> set[Path]:
        search_path = tuple(Path(flag[2:]) for flag in self.flags if flag.startswith("-I"))
        seen, pending = {self.path}, [self.path]
        while pending:
            new = set(included_by(pending.pop(), search_path)) - seen
            seen |= new
            pending += new
        return seen


def implied_flags(compiler: Path) -> list[str]:
    """What Emscripten's wrapper tells Clang, for the sources that only the browser build compiles."""
    if compiler.name != "em++":
        return []
    sysroot = compiler.parent / "cache/sysroot"
    # Without atomics, Clang takes statics to be unguarded, and a check then objects even to constant ones.
    target = ["--target=wasm32-unknown-emscripten", "-matomics", "-mbulk-memory"]
    return [*target, f"--sysroot={sysroot}", f"-isystem{sysroot}/include/compat"]


def compiled_sources(build: Path) -> dict[Path, Source]:
    """A source that is built for several instruction sets is taken with the flags of the first."""
    sources = {path: Source(path, PLUGIN_FLAGS) for path in PLUGIN_SOURCES}
    for database in filter(Path.exists, [folder / "compile_commands.json" for folder in (build, build / "../browser")]):
        for entry in json.loads(database.read_text()):
            path, words = Path(entry["file"]).resolve(), shlex.split(entry["command"])
            if path.exists() and not path.is_relative_to(build.parent):
                flags = [*implied_flags(Path(words[0])), *words[1 : words.index("-o")]]
                sources.setdefault(path, Source(path, flags))
    return sources


class Tidy:
    def __init__(self, root: Path, build: Path) -> None:
        user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self.root = root
        self.sources = compiled_sources(build)
        self.cache = Path(os.environ.get("VERSO_LINT_CACHE") or user_cache / "verso" / "lint")
        self.cache.mkdir(parents=True, exist_ok=True)
        version = subprocess.check_output(["clang-tidy-19", "--version"]).splitlines()[0]
        self.tool_digest = hashlib.sha256(version + b"".join(map(Path.read_bytes, PLUGIN_SOURCES))).hexdigest()

    def stamp(self, source: Source) -> Path:
        """The file that exists once this source, as it is now, has been found clean in any checkout."""
        digest = hashlib.sha256(self.tool_digest.encode())
        for part in [*source.flags, *(f"{file}\n{file.read_text()}" for file in sorted(source.inputs))]:
            digest.update(part.replace(str(self.root), "").encode() + b"\0")
        digest.update((self.root / ".clang-tidy").read_bytes())
        return self.cache / digest.hexdigest()

    def plugin(self) -> Path:
        library = self.cache / f"{self.tool_digest}.so"
        if not library.exists():
            with tempfile.TemporaryDirectory(dir=self.cache) as folder:
                built = Path(folder) / library.name
                command = ["g++", *PLUGIN_FLAGS, "-shared", "-fPIC", *map(str, PLUGIN_SOURCES), "-o", str(built)]
                subprocess.run(command, check=True)
                built.replace(library)
        return library

    def source_for(self, file: Path) -> Source | None:
        """A header is checked through a source that includes it: a clean one if there is one, else a light one."""
        if file in self.sources:
            return self.sources[file]
        users = [source for source in self.sources.values() if file in source.inputs]
        users.sort(key=lambda user: (not self.stamp(user).exists(), len(user.inputs)))
        return users[0] if users else None

    def findings(self, files: list[Path]) -> Iterator[str]:
        chosen = {file: self.sources[file] for file in files if file in self.sources}
        for file in files:
            if any(file in source.inputs for source in chosen.values()):
                continue
            if user := self.source_for(file):
                chosen[user.path] = user
            else:
                print(f"skip clang-tidy on {file.relative_to(self.root)}: this build does not compile it")

        stale = [(source, stamp) for source in chosen.values() if not (stamp := self.stamp(source)).exists()]
        print(f"clang-tidy: {len(stale)} sources to check, {len(chosen) - len(stale)} known to be clean", flush=True)
        if not stale:
            return
        command = ["clang-tidy-19", "--quiet", f"--load={self.plugin()}"]

        def check(source: Source, stamp: Path) -> str:
            flags = [
                *source.flags,
                "-Wno-unknown-warning-option",
                "-Wno-ignored-optimization-argument",
                "-Qunused-arguments",
            ]
            if PRODUCT.match(source.path.relative_to(self.root).as_posix()):
                flags.append("-fplugin-arg-narrowpaths-on")
            run = subprocess.run([*command, str(source.path), "--", *flags], capture_output=True, text=True)
            if run.returncode != 0:
                return run.stdout or f"{source.path}: {run.stderr}"
            stamp.touch()
            return ""

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            yield from filter(None, pool.map(lambda job: check(*job), stale))
