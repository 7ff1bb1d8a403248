#pragma once

#include <verso/base/bytes.h>
#include <verso/core/handle.h>
#include <verso/core/usage.h>

#include <string_view>

namespace verso {

struct BufferDesc {
    uint64_t size = 0; ///< 0 takes the size of `contents`.
    Usage usage = Usage::none;
    Bytes contents{}; ///< The first bytes. The rest are zero.
    std::string_view label{};
};

using BufferHandle = Handle<struct BufferKind>;
using Buffer = Owned<BufferHandle>;

/// A buffer from `offset` on. A buffer converts to one.
struct BufferSlice {
    BufferSlice() = default;
    BufferSlice(const BufferHandle& buffer, uint64_t offset = 0) : buffer(buffer), offset(offset) {}

    BufferHandle buffer{};
    uint64_t offset = 0;
};

} // namespace verso
