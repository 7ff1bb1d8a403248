#pragma once

#include "bundle/shader_code.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <random>

namespace verso::test {

using ByteVector = std::vector<std::byte>;

constexpr size_t version_at = 8, checksum_at = 24, header_bytes = 32;

inline ByteVector bytes_in(const char* path) {
    std::ifstream file(path, std::ios::binary);
    const std::string text(std::istreambuf_iterator<char>(file), {});
    return {bytes_of(text).begin(), bytes_of(text).end()};
}

// These files are never baked again.

/// The compiler's test shaders, as the first release baked them.
inline ByteVector version_1() { return bytes_in("tests/bundle/version_1.bundle"); }
/// The conformance suite's sized.comp, bases.vert and shared_slot.frag, which use what this version added.
inline ByteVector version_2() { return bytes_in("tests/bundle/version_2.bundle"); }

/// Makes the checksum right again, as someone editing a bundle on purpose would.
inline void reseal(ByteVector& bytes) {
    uint64_t sum = 0;
    for (size_t at = version_at; at < bytes.size(); at = std::max(at + 8, header_bytes)) {
        uint64_t word = 0;
        std::memcpy(&word, &bytes[at], std::min<size_t>(8, bytes.size() - at));
        sum = (sum ^ word) * 0x9e3779b97f4a7c15;
        sum = (sum ^ sum >> 32) * 0x9e3779b97f4a7c15;
    }
    std::memcpy(&bytes[checksum_at], &sum, 8);
}

/// A bundle of one shader, with a few bytes before its code changed, mostly to small numbers, which get furthest.
inline ByteVector with_damaged_reflection(const Shader& shader, std::mt19937& random) {
    ByteVector bytes = ShaderBundle({shader}).save();
    const auto code = std::ranges::search(bytes, bytes_of(shader.code().spirv[0])).begin();
    const size_t reach = size_t(code - bytes.begin()) - header_bytes;
    for (uint32_t count = 1 + random() % 3; count > 0; --count) {
        const uint32_t bound = random() % 4 == 0 ? 256 : 4;
        bytes[header_bytes + random() % reach] = std::byte(random() % bound);
    }
    reseal(bytes);
    return bytes;
}

} // namespace verso::test
