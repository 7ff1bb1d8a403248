// Frames that stay on an NVIDIA card, until PyTorch or another library takes their arrays through DLPack.
#pragma once

#include "dlpack.h"
#include "frames.h"
#include "studio.h"

namespace verso::python {

/// On any other back end, its arrays are NumPy's, which speak DLPack too.
struct DeviceFrame : Frame {};

/// In the order of a Frame's outputs, and empty where not asked for.
using DeviceTensors = std::array<std::optional<dlpack::Tensor>, scene::output_count>;

/// In the studio's turn, on the CUDA back end. The tensors have memory of their own, which the card has yet to fill.
DeviceTensors draw_to_tensors(Studio& studio, const scene::Scene& scene, const scene::Batch& batch);
DeviceFrame frame_of(DeviceTensors tensors, const std::shared_ptr<Studio>& studio);

} // namespace verso::python
