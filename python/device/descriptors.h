// The descriptors that stand inside others, or that several calls share. Python gives each as a dict, whose type is in
// verso/_descriptors.py. A call's own descriptor is beside the call.
#pragma once

#include "device/arrays.h"
#include "device/calls.h"
#include "device/enumerations.h"
#include "device/objects.h"

namespace verso::python {

template <>
inline constexpr auto fields_of<NativeWindow> = std::to_array<Field<NativeWindow>>({
    {"system", into<&NativeWindow::system>},
    {"display", into<&NativeWindow::display>},
    {"x11_window", into<&NativeWindow::x11_window>},
    {"wayland_surface", into<&NativeWindow::wayland_surface>},
    {"win32_window", into<&NativeWindow::win32_window>},
});

// Parts of textures.

template <>
inline constexpr auto fields_of<TexturePart> = std::to_array<Field<TexturePart>>({
    {"region", into<&TexturePart::region>, Passing::positional},
    {"level", into<&TexturePart::level>},
    {"layer", into<&TexturePart::layer>},
    {"aspect", into<&TexturePart::aspect>},
});

template <>
inline constexpr auto fields_of<TextureOrigin> = std::to_array<Field<TextureOrigin>>({
    {"x", into<&TextureOrigin::x>},
    {"y", into<&TextureOrigin::y>},
    {"level", into<&TextureOrigin::level>},
    {"layer", into<&TextureOrigin::layer>},
});

// Groups.

template <>
inline constexpr auto fields_of<Binding> = std::to_array<Field<Binding>>({
    {"buffer", into<&Binding::buffer>},
    {"offset", into<&Binding::offset>},
    {"size", into<&Binding::size>},
    {"texture", into<&Binding::texture>},
    {"sampler", into<&Binding::sampler>},
    {"first_level", into<&Binding::first_level>},
    {"levels", into<&Binding::levels>},
    {"layer", into<&Binding::layer>},
});

// Pipelines.

template <>
inline constexpr auto fields_of<VertexAttribute> = std::to_array<Field<VertexAttribute>>({
    {"location", into<&VertexAttribute::location>},
    {"format", into<&VertexAttribute::format>},
    {"offset", into<&VertexAttribute::offset>},
});

template <>
inline constexpr auto fields_of<VertexBufferLayout> = std::to_array<Field<VertexBufferLayout>>({
    {"stride", into<&VertexBufferLayout::stride>},
    {"attributes", into<&VertexBufferLayout::attributes>},
    {"per_instance", into<&VertexBufferLayout::per_instance>},
});

template <>
inline constexpr auto fields_of<BlendEquation> = std::to_array<Field<BlendEquation>>({
    {"source", into<&BlendEquation::source>},
    {"target", into<&BlendEquation::target>},
    {"op", into<&BlendEquation::op>},
});

template <>
inline constexpr auto fields_of<Blend> = std::to_array<Field<Blend>>({
    {"color", into<&Blend::color>},
    {"alpha", into<&Blend::alpha>},
});

template <>
inline constexpr auto fields_of<ColorTarget> = std::to_array<Field<ColorTarget>>({
    {"format", into<&ColorTarget::format>, Passing::positional},
    {"blend", into<&ColorTarget::blend>},
    {"write_mask", into<&ColorTarget::write_mask>},
});

template <>
inline constexpr auto fields_of<DepthState> = std::to_array<Field<DepthState>>({
    {"format", into<&DepthState::format>, Passing::positional},
    {"compare", into<&DepthState::compare>},
    {"write", into<&DepthState::write>},
    {"bias", into<&DepthState::bias>},
    {"slope_bias", into<&DepthState::slope_bias>},
    {"clamp", into<&DepthState::clamp>},
});

template <>
inline constexpr auto fields_of<StencilFace> = std::to_array<Field<StencilFace>>({
    {"compare", into<&StencilFace::compare>},
    {"fail", into<&StencilFace::fail>},
    {"depth_fail", into<&StencilFace::depth_fail>},
    {"pass_", into<&StencilFace::pass>},
});

template <>
inline constexpr auto fields_of<StencilState> = std::to_array<Field<StencilState>>({
    {"front", into<&StencilState::front>},
    {"back", into<&StencilState::back>},
    {"read_mask", into<&StencilState::read_mask>},
    {"write_mask", into<&StencilState::write_mask>},
});

// Passes.

template <>
inline constexpr auto fields_of<ColorAttachment> = std::to_array<Field<ColorAttachment>>({
    {"texture", into<&ColorAttachment::texture>, Passing::required},
    {"clear", into<&ColorAttachment::clear>},
    {"store", into<&ColorAttachment::store>},
    {"level", into<&ColorAttachment::level>},
    {"layer", into<&ColorAttachment::layer>},
    {"resolve", into<&ColorAttachment::resolve>},
    {"resolve_level", into<&ColorAttachment::resolve_level>},
    {"resolve_layer", into<&ColorAttachment::resolve_layer>},
});

template <>
inline constexpr auto fields_of<DepthAttachment> = std::to_array<Field<DepthAttachment>>({
    {"texture", into<&DepthAttachment::texture>, Passing::required},
    {"clear", into<&DepthAttachment::clear>},
    {"clear_stencil", into<&DepthAttachment::clear_stencil>},
    {"store", into<&DepthAttachment::store>},
    {"level", into<&DepthAttachment::level>},
    {"layer", into<&DepthAttachment::layer>},
    {"read_only", into<&DepthAttachment::read_only>},
});

template <>
inline constexpr auto fields_of<Viewport> = std::to_array<Field<Viewport>>({
    {"region", into<&Viewport::region>, Passing::required},
    {"min_depth", into<&Viewport::min_depth>},
    {"max_depth", into<&Viewport::max_depth>},
});

} // namespace verso::python
