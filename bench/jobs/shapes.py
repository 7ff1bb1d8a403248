"""Writes one bumpy ring in each of OBJ's, PLY's and STL's forms, for the race to read."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def ring(around: int, across: int) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Its vertices, and twice as many triangles."""
    step, turn = np.divmod(np.arange(around * across), across)
    u, v = step * 2 * np.pi / around, turn * 2 * np.pi / across
    thickness = 0.4 + 0.04 * np.sin(9 * u) * np.sin(7 * v)
    reach = 1 + thickness * np.cos(v)
    vertices = np.column_stack([reach * np.cos(u), reach * np.sin(u), thickness * np.sin(v)])
    a, b, c, d = ((step + i) % around * across + (turn + j) % across for i, j in ((0, 0), (1, 0), (1, 1), (0, 1)))
    return vertices.astype(np.float32), np.column_stack([a, b, c, a, c, d]).reshape(-1, 3).astype(np.int32)


def lines(pattern: str, rows: NDArray[np.generic]) -> bytes:
    return (pattern * len(rows) % tuple(rows.ravel().tolist())).encode()


def write_rings(folder: Path, name: str, around: int, across: int) -> list[Path]:
    vertices, triangles = ring(around, across)
    corners = vertices[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facets = np.column_stack([normals / np.linalg.norm(normals, axis=1, keepdims=True), corners.reshape(-1, 9)])

    def padded(before: bytes, rows: NDArray[np.generic], after: bytes) -> bytes:
        ends = [np.tile(np.frombuffer(end, np.uint8), (len(rows), 1)) for end in (before, after)]
        return np.hstack([ends[0], rows.view(np.uint8), ends[1]]).tobytes()

    def ply(form: str) -> bytes:
        axes = "".join(f"property float {axis}\n" for axis in "xyz")
        faces = f"element face {len(triangles)}\nproperty list uchar int vertex_indices\n"
        return f"ply\nformat {form} 1.0\nelement vertex {len(vertices)}\n{axes}{faces}end_header\n".encode()

    facet = "facet normal %e %e %e\n  outer loop\n" + "    vertex %e %e %e\n" * 3 + "  endloop\nendfacet\n"
    files: dict[str, Callable[[], bytes]] = {
        "text.obj": lambda: lines("v %f %f %f\n", vertices) + lines("f %d %d %d\n", triangles + 1),
        "text.ply": lambda: ply("ascii") + lines("%f %f %f\n", vertices) + lines("3 %d %d %d\n", triangles),
        "binary.ply": lambda: ply("binary_little_endian") + vertices.tobytes() + padded(b"\3", triangles, b""),
        "text.stl": lambda: b"solid ring\n" + lines(facet, facets) + b"endsolid ring\n",
        "binary.stl": lambda: bytes(80) + len(facets).to_bytes(4, "little") + padded(b"", facets, bytes(2)),
    }
    for ending, contents in files.items():
        (folder / f"{name} as {ending}").write_bytes(contents())  # F3D would cut a name at a comma.
    return [folder / f"{name} as {ending}" for ending in files]
