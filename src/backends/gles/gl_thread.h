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
    /// Passes on what the job throws.
    void run(const Job& job);
    /// For jobs: whether work that nobody waited for has run out of host memory.
    bool has_run_out() const { return has_run_out_; }

private:
    void work();
    template <class Step>
    void attempt(const Step& step);
    void wait_for_jobs();

    const Context::Collect& collect_;
    std::mutex mutex_;
    std::condition_variable posted_, ran_;
    std::vector<Job> jobs_, taken_;
    std::atomic<bool> has_jobs_ = false;
    bool stopping_ = false, has_run_out_ = false;
    std::thread thread_;
};

} // namespace verso::gles
