#pragma once

#include "scene/files/flaws.h"

namespace verso::scene {

/// Counts something that an import makes. A few bytes of a file can ask for gigabytes, so ask here first.
class Budget {
public:
    /// `words` is the limit as a refusal states it.
    Budget(uint64_t limit, std::string words) : left_(limit), words_(std::move(words)) {}

    /// Spends nothing: for memory that is soon given back.
    void require(uint64_t count, uint64_t each, std::string_view purpose) const {
        if (each != 0 && count > left_ / each)
            refuse(ErrorCode::limit_exceeded, "{} takes the model past the limit of {}", purpose, words_);
    }
    void spend(uint64_t count, uint64_t each, std::string_view purpose) {
        require(count, each, purpose);
        left_ -= count * each;
    }

private:
    uint64_t left_;
    std::string words_;
};

/// Pays for a file, and then reads it. `what` names it in messages, unless it is the model itself.
std::vector<std::byte> read_whole_file(const std::string& path, std::string_view what, Budget& budget);

} // namespace verso::scene
