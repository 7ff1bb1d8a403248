// What each system's PendingFile shares.
#pragma once

#include "platform/paths.h"

#include <random>

namespace verso::platform {

inline std::filesystem::path folder_of(const std::string& path) { return path_of(path).parent_path() / "."; }

inline std::string temporary_path_beside(const std::string& path) {
    std::random_device random;
    return text_of(folder_of(path) /
                   path_of(".verso-" + std::to_string(uint64_t(random()) << 32 | random()) + ".part"));
}

} // namespace verso::platform
