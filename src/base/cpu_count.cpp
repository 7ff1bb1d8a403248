#include <verso/base/thread_pool.h>

#if defined(__EMSCRIPTEN__)

uint32_t verso::usable_cpu_count() { return 1; }

#else

#include "base/ranges.h"

#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace verso {
namespace {

constexpr uint32_t unlimited = UINT32_MAX;

/// Both kinds of control group give microseconds of CPU per period; "max" and -1 mean no limit.
uint32_t cores_allowed(std::istream& quota_text, std::istream& period_text) {
    int64_t quota = 0, period = 0;
    quota_text >> quota;
    period_text >> period;
    return quota > 0 && period > 0 ? uint32_t(divide_up(uint64_t(quota), uint64_t(period))) : unlimited;
}

uint32_t container_quota() {
    const std::filesystem::path root = "/sys/fs/cgroup";
    std::ifstream v1_quota(root / "cpu/cpu.cfs_quota_us"), v1_period(root / "cpu/cpu.cfs_period_us");
    uint32_t cores = cores_allowed(v1_quota, v1_period);

    std::ifstream memberships("/proc/self/cgroup");
    for (std::string line; std::getline(memberships, line);) {
        if (!line.starts_with("0::/")) continue;
        // A limit on any ancestor binds too.
        for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
            std::ifstream limit(root / group / "cpu.max");
            cores = std::min(cores, cores_allowed(limit, limit));
            if (group.empty()) break;
        }
    }
    return cores;
}

} // namespace

uint32_t usable_cpu_count() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
    return std::min(uint32_t(CPU_COUNT(&allowed)), container_quota());
}

} // namespace verso

#endif
