#pragma once

#include "scene/gltf/json.h"

namespace verso::scene::gltf {

/// Counts something that an import makes. A few bytes of JSON can ask for gigabytes, so ask here first.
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

} // namespace verso::scene::gltf
