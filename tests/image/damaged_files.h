#pragma once

#include "image/fuzzing.h"
#include "image/made_files.h"

#include <gtest/gtest.h>

namespace verso {

/// Damages each file once a round, and expects a whole texture or a refusal.
inline int count_that_decode_when_damaged(const std::vector<std::string>& seeds, int rounds) {
    std::mt19937 random(fuzz_seed());
    int decoded = 0;
    for (int round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
        for (std::string file : seeds) {
            for (uint32_t i = 0; i <= round % 3u; ++i)
                file[random() % file.size()] = char(random() % 2 ? random() : random() % 9);
            const Octets exact(file.begin(), file.end() - (round % 7 == 0 ? ptrdiff_t(random() % file.size()) : 0));
            const Result<TextureImage> texture =
                decode_texture(bytes_of(exact), {.limits = {.decoded_bytes = 1 << 20}});
            decoded += texture.has_value();
            if (texture)
                EXPECT_EQ(texture->bytes.size(), texture->offset_of(texture->levels));
            else
                EXPECT_EQ(kind_of(texture.error().code), ErrorKind::refusal) << texture.error().message;
        }
    }
    return decoded;
}

} // namespace verso
