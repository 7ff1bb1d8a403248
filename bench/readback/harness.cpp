#include "harness.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace {
std::atomic<uint64_t> allocations = 0;
}

// Counts C++ allocations on every thread. Drivers that call malloc themselves are not seen.
[[gnu::noinline]] void* operator new(size_t bytes) {
    allocations.fetch_add(1, std::memory_order_relaxed);
    if (void* memory = std::malloc(std::max<size_t>(bytes, 1))) return memory;
    throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

namespace bench {
namespace {

double seconds_on(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return double(time.tv_sec) + double(time.tv_nsec) * 1e-9;
}

double now() { return seconds_on(CLOCK_MONOTONIC); }

template <class Step>
double time_of(const Step& step) {
    const double start = now();
    step();
    return now() - start;
}

double quantile(std::vector<double> values, double fraction) {
    std::ranges::sort(values);
    return values[size_t(fraction * double(values.size() - 1))];
}

/// What a pass spends in all.
struct Totals {
    static Totals so_far() {
        return {now(), seconds_on(CLOCK_THREAD_CPUTIME_ID), seconds_on(CLOCK_PROCESS_CPUTIME_ID), double(allocations)};
    }
    Totals operator-(const Totals& start) const {
        return {wall - start.wall, thread_cpu - start.thread_cpu, process_cpu - start.process_cpu,
                allocated - start.allocated};
    }
    double wall = 0, thread_cpu = 0, process_cpu = 0, allocated = 0;
};

} // namespace

struct Harness::Pass {
    Totals totals;
    double issue = 0, wait = 0, collect = 0;
    bool delivered = false;
    std::vector<double> latencies;

    double requests() const { return double(latencies.size()); }
    double rate() const { return requests() / totals.wall; }
};

Harness::Harness(const std::vector<std::string>& arguments) {
    for (size_t index = 0; index < arguments.size(); index += 2) {
        const bool has_value = index + 1 < arguments.size();
        if (has_value && arguments[index] == "--only")
            only_.push_back(arguments[index + 1]);
        else if (has_value && arguments[index] == "--seconds")
            seconds_ = std::stod(arguments[index + 1]);
        else
            fail("the options are --only TEXT and --seconds PER_PASS");
    }
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    std::puts("method\tjob\tdepth\treq/s\tspread%\tGB/s\tissue_us\twait_us\tcollect_us\tthread_cpu_us\tprocess_cpu_us\t"
              "latency_us\tlatency_p99_us\tallocations");
}

bool Harness::wanted(const std::string& row) const {
    return only_.empty() ||
           std::ranges::any_of(only_, [&](const std::string& text) { return row.find(text) != std::string::npos; });
}

void Harness::measure(const std::string& name, const Job& job, Method& method) {
    time_pass(method, job, 0, true);
    time_pass(method, job, seconds_, false);
    std::array<Pass, 5> passes;
    for (Pass& pass : passes) pass = time_pass(method, job, seconds_, false);
    std::ranges::sort(passes, {}, &Pass::rate);

    const Pass& median = passes[2];
    const double us = 1e6 / median.requests(), rate = median.rate();
    std::printf("%s\t%s\t%u\t%.1f\t%.0f\t%.2f\t%.1f\t%.1f\t%.1f\t%.1f\t%.1f\t%.1f\t%.1f\t%.3g\n", name.c_str(),
                job.label().c_str(), job.depth, job.task == Task::points ? rate * job.count : rate,
                (passes.back().rate() - passes.front().rate()) / rate * 100,
                median.delivered ? rate * double(job.moved_bytes()) * 1e-9 : 0, median.issue * us, median.wait * us,
                median.collect * us, median.totals.thread_cpu * us, median.totals.process_cpu * us,
                quantile(median.latencies, 0.5) * 1e6, quantile(median.latencies, 0.99) * 1e6,
                median.totals.allocated / median.requests());
}

/// Every frame is spot-checked. The last is checked in full, after the clocks have stopped.
Harness::Pass Harness::time_pass(Method& method, const Job& job, double seconds, bool check_everything) {
    Pass pass;
    pass.latencies.reserve(1 << 16);
    std::vector<double> issued_at(job.depth);
    const Totals start = Totals::so_far();
    const uint32_t first = next_frame_;
    const auto more = [&] { return next_frame_ - first < 2 * job.depth || now() - start.wall < seconds; };

    for (uint32_t oldest = first;; ++oldest) {
        for (; next_frame_ == oldest || (next_frame_ - oldest < job.depth && more()); ++next_frame_) {
            const uint32_t slot = next_frame_ % job.depth;
            issued_at[slot] = now();
            method.issue(slot, next_frame_);
            pass.issue += now() - issued_at[slot];
        }
        const uint32_t slot = oldest % job.depth;
        View view;
        pass.wait += time_of([&] { method.wait(slot); });
        pass.collect += time_of([&] { view = method.collect(slot); });
        pass.latencies.push_back(now() - issued_at[slot]);

        const bool last = oldest + 1 == next_frame_ && !more();
        if (last) {
            pass.totals = Totals::so_far() - start;
            pass.delivered = view.data != nullptr;
        }
        verify(job, oldest, view, check_everything || last);
        pass.collect += time_of([&] { method.release(slot); });
        if (last) return pass;
    }
}

void read_all(const uint8_t* data, size_t bytes) {
    uint64_t sum = 0;
    for (size_t offset = 0; offset + sizeof sum <= bytes; offset += sizeof sum) {
        uint64_t word = 0;
        std::memcpy(&word, data + offset, sizeof word);
        sum += word;
    }
    asm volatile("" : : "r"(sum));
}

constexpr size_t page_bytes = 4096;

Pages::Pages(size_t bytes)
    : size_((bytes + page_bytes - 1) / page_bytes * page_bytes),
      data_(static_cast<uint8_t*>(std::aligned_alloc(page_bytes, size_)), std::free) {
    std::memset(data_.get(), 0xcd, size_);
}

} // namespace bench
