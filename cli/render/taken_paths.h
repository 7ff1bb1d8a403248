#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace verso::cli {

/// The files that a job's outputs have gone to. A run of numbered files takes one entry, however long it is.
class TakenPaths {
public:
    /// False if it was taken already.
    bool take(const std::string& path);

private:
    /// By a path with its last number blanked out and the first number of a run, the number after that run.
    std::map<std::pair<std::string, uint64_t>, uint64_t> runs_;
};

} // namespace verso::cli
