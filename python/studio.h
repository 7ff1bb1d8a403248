#pragma once

#include <verso/open/open_device.h>

#include "binding.h"
#include "device/shared_device.h"
#include "lent_buffers.h"
#include "platform/process.h"

#include <mutex>

namespace verso::python {

/// A device and its renderer, which Python's threads take turns with.
class Studio {
public:
    /// Opens a device of its own unless it is given one.
    Studio(std::shared_ptr<SharedDevice> given, const DeviceOptions& options, uint32_t samples)
        : shared_device(given ? std::move(given) : std::make_shared<SharedDevice>(options)),
          device(shared_device->get()),
          renderer(scene::Renderer::create(device, {.samples = samples, .threads = options.threads}).value()),
          threads(options.threads) {}

    /// Runs `work` without the GIL.
    template <class Work>
    auto take_turn(const Work& work) {
        refuse_if_inherited();
        return shared_device->run([&](Device&) {
            const std::scoped_lock lock(mutex_);
            return work();
        });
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

    const std::shared_ptr<SharedDevice> shared_device;
    Device& device;
    scene::Renderer renderer;
    LentBuffers lent_buffers;
    const uint32_t threads;

private:
    std::mutex mutex_;
    uint64_t process_ = platform::process_id();
};

} // namespace verso::python
