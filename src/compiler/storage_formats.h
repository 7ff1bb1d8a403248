// What each language calls the formats of storage images.
#pragma once

#include <verso/pixels/format.h>

#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <array>

namespace verso::compiler {

struct StorageFormat {
    Format format = Format::none;
    spv::ImageFormat spirv = spv::ImageFormatUnknown;
    std::string_view glsl, wgsl;
};

constexpr std::array<StorageFormat, 20> storage_format_names{{
    {Format::r8, spv::ImageFormatR8, "r8", "r8unorm"},
    {Format::rg8, spv::ImageFormatRg8, "rg8", "rg8unorm"},
    {Format::rgba8, spv::ImageFormatRgba8, "rgba8", "rgba8unorm"},
    {Format::rgb10a2, spv::ImageFormatRgb10A2, "rgb10_a2", "rgb10a2unorm"},
    {Format::r16f, spv::ImageFormatR16f, "r16f", "r16float"},
    {Format::rg16f, spv::ImageFormatRg16f, "rg16f", "rg16float"},
    {Format::rgba16f, spv::ImageFormatRgba16f, "rgba16f", "rgba16float"},
    {Format::r32f, spv::ImageFormatR32f, "r32f", "r32float"},
    {Format::rg32f, spv::ImageFormatRg32f, "rg32f", "rg32float"},
    {Format::rgba32f, spv::ImageFormatRgba32f, "rgba32f", "rgba32float"},
    {Format::rg11b10f, spv::ImageFormatR11fG11fB10f, "r11f_g11f_b10f", "rg11b10ufloat"},
    {Format::r8ui, spv::ImageFormatR8ui, "r8ui", "r8uint"},
    {Format::rgba8ui, spv::ImageFormatRgba8ui, "rgba8ui", "rgba8uint"},
    {Format::r16ui, spv::ImageFormatR16ui, "r16ui", "r16uint"},
    {Format::rgba16ui, spv::ImageFormatRgba16ui, "rgba16ui", "rgba16uint"},
    {Format::r32ui, spv::ImageFormatR32ui, "r32ui", "r32uint"},
    {Format::rg32ui, spv::ImageFormatRg32ui, "rg32ui", "rg32uint"},
    {Format::rgba32ui, spv::ImageFormatRgba32ui, "rgba32ui", "rgba32uint"},
    {Format::r32i, spv::ImageFormatR32i, "r32i", "r32sint"},
    {Format::rgba32i, spv::ImageFormatRgba32i, "rgba32i", "rgba32sint"},
}};

// Both give an empty row for any other format.

constexpr StorageFormat storage_format_of(uint32_t image_format) {
    const auto* row = std::ranges::find(storage_format_names, spv::ImageFormat(image_format), &StorageFormat::spirv);
    return row == storage_format_names.end() ? StorageFormat() : *row;
}

constexpr StorageFormat names_of(Format format) {
    const auto* row = std::ranges::find(storage_format_names, format, &StorageFormat::format);
    return row == storage_format_names.end() ? StorageFormat() : *row;
}

} // namespace verso::compiler
