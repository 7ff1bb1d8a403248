#pragma once

#include "backends/gles/context.h"

#include <atomic>
#include <condition_variable>
#include <thread>

namespace verso::gles {

/// Runs jobs in order on one thread, so that a driver that blocks holds up no caller. Between jobs it collects.
class GlThread {
public:
    explicit GlThread(const Context::Collect& collect);
    GlThread(const GlThread&) = delete;
    GlThread& operator=(const GlThread&) = delete;
    /// Finishes its jobs first.
    ~GlThread();

    void post(Job job);
    void run(const Job& job);

private:
    void work();
    void wait_for_jobs();

    const Context::Collect& collect_;
    std::mutex mutex_;
    std::condition_variable posted_, ran_;
    std::vector<Job> jobs_;
    std::atomic<bool> has_jobs_ = false;
    bool stopping_ = false;
    std::thread thread_;
};

} // namespace verso::gles
