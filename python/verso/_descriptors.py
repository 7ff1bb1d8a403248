"""The types of the dicts that the device's calls take. A key that is left out has the C++ field's default."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from ._native_device import (
    BlendFactor,
    BlendOp,
    Buffer,
    Compare,
    Format,
    Sampler,
    StencilOp,
    Store,
    Texture,
    VertexFormat,
    WindowSystem,
)


class NativeWindow(TypedDict, total=False):
    """A window of any toolkit. Pointers are given as their addresses."""

    system: WindowSystem | str
    display: int
    x11_window: int
    wayland_surface: int
    win32_window: int


class TextureOrigin(TypedDict, total=False):
    """The top left corner of a copy's destination."""

    x: int
    y: int
    level: int
    layer: int


class Binding(TypedDict, total=False):
    """A part of a buffer or of a texture, at one slot of a group."""

    buffer: Buffer
    offset: int
    size: int
    texture: Texture
    sampler: Sampler
    first_level: int
    levels: int
    layer: int | None


class VertexAttribute(TypedDict, total=False):
    location: int
    format: VertexFormat | str
    offset: int


class VertexBufferLayout(TypedDict, total=False):
    stride: int
    attributes: Sequence[VertexAttribute]
    per_instance: bool


class BlendEquation(TypedDict, total=False):
    source: BlendFactor | str
    target: BlendFactor | str
    op: BlendOp | str


class Blend(TypedDict, total=False):
    color: BlendEquation
    alpha: BlendEquation


class ColorTarget(TypedDict, total=False):
    format: Format | str
    blend: Blend | None
    write_mask: int


class DepthState(TypedDict, total=False):
    format: Format | str
    compare: Compare | str
    write: bool
    bias: int
    slope_bias: float
    clamp: bool


class StencilFace(TypedDict, total=False):
    compare: Compare | str
    fail: StencilOp | str
    depth_fail: StencilOp | str
    pass_: StencilOp | str


class StencilState(TypedDict, total=False):
    front: StencilFace
    back: StencilFace
    read_mask: int
    write_mask: int


class ColorAttachment(TypedDict, total=False):
    """`clear` is four channels, or one number for all. Without it, the contents are loaded."""

    texture: Texture
    clear: Sequence[float] | float | None
    store: Store | str
    level: int
    layer: int
    resolve: Texture | None
    resolve_level: int
    resolve_layer: int


class DepthAttachment(TypedDict, total=False):
    texture: Texture
    clear: float | None
    clear_stencil: int | None
    store: Store | str
    level: int
    layer: int
    read_only: bool


class Viewport(TypedDict, total=False):
    region: tuple[int, int, int, int]
    min_depth: float
    max_depth: float


def _for_color_and_alpha(target: BlendFactor) -> Blend:
    return Blend(color=BlendEquation(target=target), alpha=BlendEquation(target=target))


blend_over = _for_color_and_alpha(BlendFactor.one_minus_source_alpha)  # For premultiplied color.
blend_add = _for_color_and_alpha(BlendFactor.one)
