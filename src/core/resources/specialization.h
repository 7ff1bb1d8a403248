// The rules for specialization constants, and for the sizes that they decide.
#pragma once

#include "core/resources/resources.h"

namespace verso::core {

/// Checks the pipeline's constants against its shaders. A shader in which they size something is replaced by a copy
/// whose reflection has those sizes, and the sizes join the constants. So nothing that follows need tell the two apart.
Result<void> specialize(PipelineResource& pipeline);

} // namespace verso::core
