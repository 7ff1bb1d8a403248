#pragma once

#include <verso/kit/capture.h>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace verso::kit {

/// Carries frames to a sink in order, at once or on a thread of its own. It touches no ticket, since an adopted device
/// lets only its host's thread do that.
class Courier {
public:
    Courier(CaptureSink sink, uint32_t capacity, bool threaded);
    Courier(const Courier&) = delete;
    Courier& operator=(const Courier&) = delete;
    /// Waits only for the frame that the sink has.
    ~Courier();

    /// The bytes must last until `delivered()` has counted the frame. At most `capacity` may be undelivered.
    void hand_over(const CapturedFrame& frame);
    /// Returns early if the sink fails.
    void wait_until_delivered(uint64_t count);

    uint64_t delivered() const;
    /// The sink's error, after which it gets nothing more.
    Result<void> status() const;

private:
    void serve();
    void deliver_next(std::unique_lock<std::mutex>& lock);

    CaptureSink sink_;
    std::vector<CapturedFrame> ring_;
    uint64_t handed_over_ = 0, delivered_ = 0;
    Result<void> status_;
    bool stopping_ = false;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::thread thread_;
};

} // namespace verso::kit
