// Blocks as plain words. ESSL can state no offset or stride, and Vulkan 1.1 takes only some, so a block that is laid
// out in another way becomes an array of words, and each load and store is spelled out at its offset.
#pragma once

#include "compiler/module.h"

#include <verso/base/result.h>

#include <set>

namespace verso::compiler {

enum class Language : uint8_t { spirv, essl };

/// The types of the storage blocks that share a slot, as views of one buffer.
std::set<Id> blocks_with_views(const Module& module);

/// Flattens the uniform blocks that are not std140, and the storage blocks that are not std430. The views of a buffer
/// become one array, and so do the push-constant blocks, in the form that `language` needs. The module must be one
/// function, and needs optimizing afterward. Returns whether anything changed.
Result<bool> flatten_blocks(Module& module, Language language, std::string_view path);

} // namespace verso::compiler
