#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace verso::cli {

/// A bar on standard error, or a line for each tenth where that is no terminal. A job of one step shows nothing.
class Progress {
public:
    Progress(uint64_t steps, std::string_view unit);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// For a job whose steps are known only once it has begun.
    void recount(uint64_t steps, std::string_view unit) { steps_ = steps, unit_ = unit; }
    void advance_to(uint64_t done);
    /// Prints a message clear of the bar.
    void report(std::string_view message);

private:
    using Clock = std::chrono::steady_clock;

    uint64_t steps_, done_ = 0;
    std::string_view unit_;
    bool terminal_, bar_shown_ = false;
    Clock::time_point started_ = Clock::now(), shown_at_;
};

} // namespace verso::cli
