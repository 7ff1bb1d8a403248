// webgpu.h as wgpu-native has it. The back end is written to these names.
#pragma once

#include <wgpu.h>

#include <string>

#define VERSO_WEBGPU_PLATFORM_FUNCTIONS(X) X(AdapterRequestDevice) X(CreateInstance) X(InstanceEnumerateAdapters)

namespace verso::webgpu {

constexpr bool in_browser = false;

inline WGPUStringView view_of(const char* text) { return {text, WGPU_STRLEN}; }
inline WGPUStringView view_of(const std::string& text) { return {text.data(), text.size()}; }
inline std::string text_of(WGPUStringView view) {
    if (!view.data) return {};
    return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

inline void unclip_depth(WGPUPrimitiveState& primitive) { primitive.unclippedDepth = true; }

} // namespace verso::webgpu
