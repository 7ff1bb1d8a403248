#pragma once

#include "raster/limits.h"
#include "raster/watchdog.h"

#include <memory>
#include <vector>

namespace verso::raster {

struct GeometryScratch;
struct TileScratch;

/// One thread's state. It is the Batch that its shaders run on, so their callbacks can find the rest.
struct Worker : Batch {
    void bind(const DescriptorSets& bound_sets, const std::byte* bound_constants) {
        sets = bound_sets;
        constants = bound_constants;
    }

    Watchdog* watchdog = nullptr;
    Watchdog::Run watched_run;
    std::shared_ptr<std::byte> shader_scratch;
    size_t shader_scratch_bytes = 0;

    std::shared_ptr<GeometryScratch> geometry;
    std::shared_ptr<TileScratch> tile;

    std::array<std::vector<uint32_t>, 2> logs; ///< Empty unless shaders are debugged.
    std::array<Descriptor, 2> log_descriptors;
};

} // namespace verso::raster
