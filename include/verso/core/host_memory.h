#pragma once

#include <verso/core/handle.h>

namespace verso {

using HostMemoryHandle = Handle<struct HostMemoryKind>;
/// The caller's own memory, registered so that reads can be delivered into it. Free the memory only after this and
/// the tickets of those reads are gone.
using HostMemory = Owned<HostMemoryHandle>;

/// Registered memory from `offset` on, which is a multiple of 4. Registered memory converts to one.
struct HostSlice {
    HostSlice(const HostMemoryHandle& memory, uint64_t offset = 0) : memory(memory), offset(offset) {}

    HostMemoryHandle memory{};
    uint64_t offset{};
};

} // namespace verso
