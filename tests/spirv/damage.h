#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <vector>

namespace verso::test {

/// 0, unless the program is run with --gtest_random_seed=N.
inline uint32_t fuzz_seed() { return GTEST_FLAG_GET(random_seed); }

/// Changes a few words, mostly to values that are nearly right, since those get furthest.
inline std::vector<uint32_t> damaged(std::vector<uint32_t> words, std::mt19937& random) {
    const uint32_t id_bound = words[3];
    for (uint32_t count = 1 + random() % 2; count > 0; --count) {
        uint32_t& word = words[random() % words.size()];
        switch (random() % 6) {
        case 0: word ^= 1u << random() % 32; break;
        case 1: word = words[random() % words.size()]; break;
        case 2: word = random() % 2 == 0 ? 0 : ~0u; break;
        case 3: word += random() % 5 - 2; break;
        default: word = (word & 0xffff'0000) | random() % id_bound;
        }
    }
    return words;
}

} // namespace verso::test
