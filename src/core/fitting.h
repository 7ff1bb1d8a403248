// Whether groups and constants give a pipeline what its shaders want.
#pragma once

#include "core/resources.h"

namespace verso::core {

class DeviceState;

using BoundSets = std::array<const BindingSetRecord*, max_groups>;

/// The group as one of the pipeline's sets. It is checked and made once for each layout.
Result<const BindingSetRecord*> fit(DeviceState& device, GroupResource& group, const PipelineResource& pipeline,
                                    uint32_t set);
[[gnu::cold]] Error missing_group(const PipelineResource& pipeline, uint32_t set);

/// The checks that span groups: separate samplers against their textures, and bound ranges against each other.
Result<void> check_together(const AdapterInfo& adapter, const PipelineResource& pipeline, const BoundSets& sets);

[[gnu::cold]] Error wrong_constants(const PipelineResource& pipeline, size_t bytes);
inline Result<void> check_constants(const PipelineResource& pipeline, Bytes constants) {
    if (constants.size() >= pipeline.constants_bytes && constants.size() <= max_constants_bytes) return {};
    return wrong_constants(pipeline, constants.size());
}

} // namespace verso::core
