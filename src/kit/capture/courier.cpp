#include "kit/capture/courier.h"

#include "base/fail.h"

#include <system_error>

namespace verso::kit {
namespace {

/// On a thread of ours, an exception would end the process.
Result<void> call(const CaptureSink& sink, const CapturedFrame& frame) try {
    return sink(frame);
} catch (const Exception& exception) {
    return Error{exception.code(), exception.what()};
} catch (const std::exception& exception) {
    return fail(ErrorCode::canceled, "The capture's sink threw on frame {}: {}", frame.tag, exception.what());
}

} // namespace

Courier::Courier(CaptureSink sink, uint32_t capacity, bool threaded) : sink_(std::move(sink)), ring_(capacity) {
    try {
        if (threaded) thread_ = std::thread([this] { serve(); });
    } catch (const std::system_error&) {
        return; // Past a limit on threads, the caller's runs the sink.
    }
}

Courier::~Courier() {
    if (!thread_.joinable()) return;
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void Courier::hand_over(const CapturedFrame& frame) {
    std::unique_lock lock(mutex_);
    ring_[handed_over_++ % ring_.size()] = frame;
    if (thread_.joinable())
        changed_.notify_all();
    else if (status_)
        deliver_next(lock);
}

void Courier::wait_until_delivered(uint64_t count) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return delivered_ >= count || !status_; });
}

uint64_t Courier::delivered() const {
    const std::lock_guard lock(mutex_);
    return delivered_;
}

Result<void> Courier::status() const {
    const std::lock_guard lock(mutex_);
    return status_;
}

void Courier::serve() {
    std::unique_lock lock(mutex_);
    while (status_) {
        changed_.wait(lock, [&] { return stopping_ || delivered_ < handed_over_; });
        if (stopping_) return;
        deliver_next(lock);
        changed_.notify_all();
    }
}

void Courier::deliver_next(std::unique_lock<std::mutex>& lock) {
    const CapturedFrame frame = ring_[delivered_ % ring_.size()];
    lock.unlock();
    Result<void> outcome = call(sink_, frame);
    lock.lock();
    if (outcome)
        ++delivered_;
    else
        status_ = std::move(outcome);
}

} // namespace verso::kit
