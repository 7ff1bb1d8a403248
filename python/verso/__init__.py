"""Draws glTF, OBJ, PLY and STL models and NumPy meshes to NumPy arrays, on a GPU or without one."""

from ._native import (
    Camera,
    Cameras,
    Comparison,
    DeviceArray,
    DeviceFrame,
    Error,
    Frame,
    FrameStream,
    Mesh,
    Renderer,
    Scene,
    View,
    __version__,
    compare,
    load_image,
    save_image,
)

__all__ = [
    "Camera",
    "Cameras",
    "Comparison",
    "DeviceArray",
    "DeviceFrame",
    "Error",
    "Frame",
    "FrameStream",
    "Mesh",
    "Renderer",
    "Scene",
    "View",
    "__version__",
    "compare",
    "load_image",
    "save_image",
]
