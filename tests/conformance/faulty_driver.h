// The software back end with one mistake planted at the seam, of the kinds that real back ends make.
#pragma once

#include <verso/verso.h>

namespace verso {

enum class Fault : uint8_t {
    none,
    flipped_rows,
    swapped_red_and_blue,
    late_copy,
    swapped_faces,
    mirrored_face,
    swapped_levels,
    leaked_scissor,
    driver_message,
    never_done,
};

Result<Device> open_faulty_device(Fault fault, const DeviceOptions& options = {});

} // namespace verso
