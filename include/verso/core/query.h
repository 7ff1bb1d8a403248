#pragma once

#include <verso/core/handle.h>

#include <string_view>

namespace verso {

/// Each answer is a uint64_t: 1 or 0 for whether any sample passed, or nanoseconds. One never asked reads as 0.
enum class QueryType : uint8_t { occlusion, timestamp };

struct QuerySetDesc {
    QueryType type = QueryType::occlusion;
    uint32_t count = 1;
    std::string_view label{};
};

using QuerySetHandle = Handle<struct QuerySetKind>;
using QuerySet = Owned<QuerySetHandle>;

} // namespace verso
