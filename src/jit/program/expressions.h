#pragma once

#include "jit/program/program.h"

namespace verso::jit {

/// Finds a node by what it computes. A long shader spends much of its translation here, so this is one small array,
/// probed in order, where a standard map would miss the cache at every step.
class Expressions {
public:
    static constexpr NodeId none = ~0u;

    /// The entry for nodes like `node`. If it is `none`, the caller must set it before calling again.
    NodeId& entry_for(const Program& program, const Node& node);

private:
    struct Entry {
        uint32_t hash = 0;
        NodeId node = none;
    };

    void grow();

    std::vector<Entry> entries_ = std::vector<Entry>(1024); ///< A power of two of them, at most half in use.
    size_t used_ = 0;
};

} // namespace verso::jit
