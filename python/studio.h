#pragma once

#include <verso/open/open_device.h>

#include "binding.h"
#include "lent_buffers.h"
#include "platform/process.h"

#include <mutex>

namespace verso::python {

/// A device and its renderer, which Python's threads take turns with.
class Studio {
public:
    Studio(const DeviceOptions& options, uint32_t samples)
        : device(open_device(options).value()),
          renderer(scene::Renderer::create(device, {.samples = samples, .threads = options.threads}).value()),
          threads(options.threads) {}

    /// Runs `work` without the GIL.
    template <class Work>
    auto take_turn(const Work& work) {
        refuse_if_inherited();
        const WithoutGil unlocked;
        const std::scoped_lock lock(mutex_);
        return work();
    }

    /// A fork leaves a device without its threads, so a child may neither use nor destroy one.
    bool is_inherited() const { return platform::process_id() != process_; }
    void refuse_if_inherited() const {
        if (is_inherited())
            throw Exception(
                {ErrorCode::unavailable, "this renderer was made before the process forked; make one in each worker"});
    }

    template <class T>
    void drop(std::unique_ptr<T>& part) {
        if (is_inherited()) return static_cast<void>(part.release());
        const std::scoped_lock lock(mutex_); // Its holder never waits for the GIL.
        part.reset();
    }

    Device device;
    scene::Renderer renderer;
    LentBuffers lent_buffers;
    const uint32_t threads;

private:
    std::mutex mutex_;
    uint64_t process_ = platform::process_id();
};

} // namespace verso::python
