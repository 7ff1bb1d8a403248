#pragma once

#include <verso/bundle/shader.h>

#include <functional>

namespace verso::compiler {

/// Runs `compile` on a thread with room for the deepest recursion that the limits allow, and waits for it. SPIRV-Cross
/// takes 5 KiB of stack for each branch in a row, and glslang recurses for each term of a sum.
Result<Shader> on_deep_stack(std::string_view path, const std::function<Result<Shader>()>& compile);

} // namespace verso::compiler
