// What the software back end adds to each resource: host memory, and who in the background is using it.
#pragma once

#include "backends/bridge/resources.h"
#include "jit/jit.h"
#include "raster/engine.h"
#include "raster/memory.h"
#include "raster/task_graph.h"

namespace verso::soft {

using bridge::catching_exhaustion;
using bridge::store_of;

struct HostBytes : bridge::LinearMemory {
    explicit HostBytes(uint64_t size) : LinearMemory(raster::allocate_zeroed(size)) {}
    explicit HostBytes(std::byte* imported) : LinearMemory(imported) {}

    raster::TaskGraph::Users users;
    std::shared_ptr<const std::byte> loan; ///< Download staging may hold a texture's own texels, in place of a copy.
};

struct TextureMemory : bridge::TextureMemory {
    explicit TextureMemory(const TextureInfo& info) : bridge::TextureMemory(info, raster::allocate_zeroed) {}

    raster::TaskGraph::Users users;
};

struct BindingTable : bridge::BindingTable {
    using bridge::BindingTable::BindingTable;

    uint64_t last_task = 0; ///< The last that is known to use all that it binds.
};

struct ComputeRoutine : core::Native {
    ComputeRoutine(const core::PipelineRecord& record, raster::Engine& engine)
        : routine(engine.compile(record.compute, record.desc.specialization)) {}

    std::shared_ptr<const jit::Routine> routine;
};

} // namespace verso::soft
