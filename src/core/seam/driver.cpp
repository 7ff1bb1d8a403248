#include "core/seam/driver.h"

#include "base/fail.h"

#include <cstdio>

namespace verso::core {

NativeResult Driver::create(const SurfaceRecord& /*surface*/) {
    return fail(ErrorCode::unavailable, "The {} back end cannot present; open the device with another.",
                name_of(adapter.backend));
}

void Driver::drain([[maybe_unused]] Serial serial) {
#ifndef __EMSCRIPTEN__ // A browser cannot wait, and keeps alive whatever its queue still uses.
    for (Result<Serial> done = completed(); done && *done < serial; done = completed())
        wait(serial, std::chrono::milliseconds(100));
#endif
}

Callback<std::string_view> debug_listener(const DeviceOptions& options) {
    if (!options.driver_validation) return {};
    if (options.on_driver_message) return options.on_driver_message;
    return [](std::string_view message) { std::fprintf(stderr, "%.*s\n", int(message.size()), message.data()); };
}

} // namespace verso::core
