// The limits that keep a short shader from becoming an enormous one.
#pragma once

#include "compiler/module.h"

#include <verso/base/result.h>

namespace verso::compiler {

/// Of the scalars and vectors in arrays and structs, counted each time that one is declared or copied.
constexpr uint64_t max_elements = 1 << 20;

/// `limit` is a whole number of MiB.
Result<void> check_bytes(uint64_t bytes, uint64_t limit, std::string_view path);

/// Refuses a module that would be too large once its calls are inlined, without inlining them. It need not be valid.
Result<void> check_size(const Module& module, std::string_view path);

} // namespace verso::compiler
