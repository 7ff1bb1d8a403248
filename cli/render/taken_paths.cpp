#include "render/taken_paths.h"

#include "platform/paths.h"

#include <utility>

namespace verso::cli {

bool TakenPaths::take(const std::string& path) {
    std::error_code unknown;
    const std::filesystem::path file = std::filesystem::absolute(platform::path_of(path), unknown);
    std::string pattern = unknown ? path : platform::text_of(file.lexically_normal());

    constexpr uint64_t largest_place = 1'000'000'000;
    uint64_t number = 0;
    size_t end = pattern.find_last_of("0123456789") + 1;
    for (uint64_t place = 1; end > 0 && pattern[end - 1] >= '0' && pattern[end - 1] <= '9' && place <= largest_place;
         place *= 10)
        number += place * uint64_t(std::exchange(pattern[--end], '\0') - '0');

    if (const auto later = runs_.upper_bound({pattern, number}); later != runs_.begin()) {
        auto& [start, after] = *std::prev(later);
        if (start.first == pattern && number < after) return false;
        if (start.first == pattern && number == after) return ++after, true;
    }
    runs_[{std::move(pattern), number}] = number + 1;
    return true;
}

} // namespace verso::cli
