"""Checks the direction of includes, and that each graphics API, asmjit and the system stays in its own room."""

import re
from collections.abc import Iterator
from pathlib import Path

# Lowest first. A layer includes only those in earlier rows.
LAYERS = [
    ["platform"],
    ["base"],
    ["pixels"],
    ["state", "bundle"],
    ["image"],
    ["spirv"],
    ["jit"],
    ["compiler", "core", "raster"],
    ["backends/bridge"],
    ["backends/fake", "backends/soft", "backends/cuda", "backends/vulkan", "backends/gles", "backends/webgpu"],
    ["open", "interop"],
    ["kit"],
    ["c", "conformance", "scene"],
    ["cli", "python", "examples", "bench"],
]
RANK = {layer: rank for rank, row in enumerate(LAYERS) for layer in row}

# The rooms of src/core, lowest first. Each includes only earlier ones, and the rest of the tree only the seam.
CORE_ROOMS = ["seam", "resources", "queue", "recording", "reads", "device"]

NATIVE_HEADERS = {
    "backends/vulkan": re.compile(r"vulkan/|volk\.[hc]"),
    "backends/gles": re.compile(r"(EGL|GLES\d?|GL|KHR|epoxy|webgl)/|emscripten/html5_webgl"),
    "backends/webgpu": re.compile(r"webgpu/|(webgpu|wgpu)\.h|emscripten/html5_webgpu"),
    "jit": re.compile(r"asmjit/"),
}
# They race native code, or hand its objects to Verso.
MAY_USE_NATIVE_HEADERS = re.compile(r"bench/|examples/|.*/interop/")

SYSTEM_HEADERS = re.compile(
    r"(sys|linux|asm|bits|net|netinet|arpa|mach|mach-o|X11|xcb)/|csignal$|(alloca|dirent|dlfcn|elf|execinfo|fcntl|grp|"
    r"io|link|malloc|poll|process|pthread|pwd|sched|semaphore|signal|spawn|strings|termios|time|ucontext|unistd|"
    r"wayland-[a-z-]+|[Ww]in[a-z0-9]*)\.h$"
)
PRODUCT = re.compile(r"(src|include|cli|python)/(?!platform/)")

# The rules decide every bit, for any number of lanes, so they see nothing of threads or of memory layout.
RULES = "src/raster/rules/"
RULES_MAY_INCLUDE = re.compile(r"raster/(rules/|simd/(lanes|one_lane|traced)\.h)|(verso/)?(state|pixels)/|[a-z_]+$")
# The engine is optional, and only the back ends that drive it may depend on it.
DRIVERS = {"backends/soft", "backends/cuda"}
ENGINE_USERS = {
    "jit": {"raster", "backends/bridge", *DRIVERS},
    "raster": {"backends/bridge", *DRIVERS},
    "backends/bridge": DRIVERS,
}

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"]+)[>"]', re.MULTILINE)


def layer_of(path: str) -> str | None:
    """The layer of a file in the tree, or of a header as an include names it."""
    inside = re.sub(r"^(include/verso|verso|src)/", "", path)
    if inside == "verso.h":
        return "open"
    return next((layer for layer in RANK if re.match(rf"{layer}(/|\.h$)", inside)), None)


def room_of(path: str) -> str | None:
    """The room of a file in src/core, or of one of its headers as an include names it."""
    found = re.match(rf"(?:src/)?core/({'|'.join(CORE_ROOMS)})/", path)
    return found[1] if found else None


def room_complaint(file: str, header: str) -> str | None:
    own, other = room_of(file), room_of(header)
    if other is None or CORE_ROOMS.index(other) <= CORE_ROOMS.index(own or "seam"):
        return None
    return f"core/{other} is not below core/{own}" if own else "only core/seam is open to the rest of the tree"


def complaint(file: str, header: str) -> str | None:
    if ".." in header.split("/"):
        return "name a header from include/ or src/, not through a parent folder"
    for backend, pattern in NATIVE_HEADERS.items():
        at_home = file.startswith((f"src/{backend}/", f"tests/{backend}/"))
        if pattern.match(header) and not at_home and not MAY_USE_NATIVE_HEADERS.match(file):
            return f"only src/{backend} may include it"
    if PRODUCT.match(file) and (SYSTEM_HEADERS.match(header) or re.match(r"platform/\w+/", header)):
        return "only src/platform knows the operating system"
    if file.startswith("include/verso/c/") and header not in ("stdint.h", "verso/base/api.h"):
        return "the C API's header must stay C99, and easy to bind"
    if file.startswith(RULES) and not RULES_MAY_INCLUDE.match(header):
        return "a rule uses only other rules, their vocabulary and plain values"

    own, other = layer_of(file), layer_of(header)
    if own is None or other is None:
        return None
    public = header.startswith("verso/")
    if file.startswith("include/") and not public:
        return "a public header includes only public ones"
    if own == other:
        return None
    if RANK[other] >= RANK[own]:
        return f"{other} is not below {own}"
    if other in ENGINE_USERS and own not in ENGINE_USERS[other]:
        return f"only {' and '.join(sorted(ENGINE_USERS[other]))} may include {other}"
    if RANK[own] > RANK["open"] and not public and other not in ("base", "platform"):
        return f"{own} uses only the public API"
    return None


def violations(root: Path, file: str) -> Iterator[str]:
    if file.startswith(("src/", "include/")) and layer_of(file) is None:
        yield f"{file}: its folder has no place among the layers of tools/lint/layers.py"
    if file.startswith("src/core/") and room_of(file) is None:
        yield f"{file}: it is in none of the rooms that tools/lint/layers.py lists"
    for header in INCLUDE.findall((root / file).read_text()):
        if reason := complaint(file, header) or room_complaint(file, header):
            yield f"{file}: includes {header}: {reason}"
