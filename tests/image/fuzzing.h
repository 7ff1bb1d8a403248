// For a longer hunt than the everyday one, set VERSO_FUZZ_ROUNDS and VERSO_FUZZ_SEED.
#pragma once

#include <cstdlib>
#include <random>
#include <string>

namespace verso {

inline int fuzz_rounds(int usual) {
    const char* rounds = std::getenv("VERSO_FUZZ_ROUNDS");
    return rounds ? std::stoi(rounds) : usual;
}

inline uint32_t fuzz_seed() {
    const char* seed = std::getenv("VERSO_FUZZ_SEED");
    return seed ? std::stoul(seed) : 1;
}

} // namespace verso
