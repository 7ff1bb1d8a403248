#pragma once

#include <verso/bundle/shader.h>

namespace verso {

/// A C++ header with a namespace for each shader, inside `scope`. Each has a struct for every block, whose offsets are
/// asserted, and a constant for every set, slot, location and specialization constant.
std::string types_header(const std::string& scope, std::span<const Shader> shaders);

} // namespace verso
